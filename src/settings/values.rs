//! The keys of `runform.yml`, which reporter options and flags share.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use regex::Regex;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::CreateReport;
use super::history::{self, Gate, Keep, Reach};
use super::reports::{self, ReportOptions};
use super::sharing::{self, Github, Remote, Webhook};
use crate::error::unknown;
use crate::model::Status;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    /// The report folder; `{run}` stands for the run's id.
    pub out: Option<PathBuf>,
    /// Which files the report folder gets.
    #[serde(deserialize_with = "one_or_many")]
    pub format: Vec<String>,
    /// Further reports for the report folder.
    #[serde(deserialize_with = "reports::entries")]
    pub reports: Vec<ReportOptions>,
    /// The seconds that one call of a plug-in may take.
    pub plugin_timeout: Option<NonZeroU32>,
    /// Embeds screenshots in `index.html`, so that it can be sent alone.
    pub single_file: bool,
    /// Which tests get an execution report. It overrules `utils/reporting.json`, but not a plan's file.
    pub create_report: Option<CreateReport>,
    /// Keeps a separate history, such as `smoke` or `nightly`.
    pub plan: Option<String>,
    /// Tells this suite's tests from those of others that share the store.
    pub suite: Option<String>,
    /// Takes a later blob of the same tests as further attempts.
    pub rerun: bool,
    /// The address of a `runform serve` that gets the results too.
    pub server: Option<String>,
    /// What the shards that a server is to join have in common. By default, the CI's run.
    #[serde(deserialize_with = "history::parsed")]
    pub run_id: Option<String>,
    /// The branch, commit or run to compare with, or `previous`.
    #[serde(deserialize_with = "history::parsed")]
    pub baseline: Option<String>,
    /// For where neither the CI nor git tells it.
    pub default_branch: Option<String>,
    /// How far back flakiness, durations and trends look.
    #[serde(deserialize_with = "history::parsed")]
    pub window: Option<Reach>,
    pub gate: Gate,
    #[serde(deserialize_with = "history::keep")]
    pub keep: Keep,
    /// The bucket or folder of the shared history.
    #[serde(deserialize_with = "history::parsed")]
    pub remote: Option<Remote>,
    /// Lets `remote` ask the machine's metadata service for credentials.
    pub instance_credentials: bool,
    pub github: Github,
    #[serde(deserialize_with = "sharing::webhooks")]
    pub webhooks: Vec<Webhook>,
    /// The Chromium, Chrome or Edge that prints PDF.
    pub browser: Option<PathBuf>,
    /// Move errors between FAILED and BROKEN; the first that matches decides.
    pub rules: Vec<Rule>,
    /// Patterns of further secrets to mask.
    #[serde(deserialize_with = "patterns")]
    pub mask: Vec<Regex>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// Searched for in the deciding error's message.
    #[serde(rename = "match", deserialize_with = "pattern")]
    pub pattern: Regex,
    #[serde(deserialize_with = "failed_or_broken")]
    pub status: Status,
}

/// Reads settings of any kind. An error names the key, and the nearest valid one for a key that is unknown.
pub fn from_json<T: DeserializeOwned>(value: Value) -> Result<T> {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| Regex::new("`([^`]*)`").expect("a valid pattern"));
    serde_path_to_error::deserialize(value).map_err(|error| {
        let (path, message) = (error.path().to_string(), error.inner().to_string());
        // serde quotes the unknown name first, then the valid ones.
        let mut names = QUOTED.captures_iter(&message).map(|found| found.extract::<1>().1[0]);
        if message.starts_with("unknown field") {
            anyhow!(unknown("key", &path, names.skip(1)))
        } else if message.starts_with("unknown variant") {
            anyhow!("`{path}`: {}", unknown("value", names.next().unwrap_or_default(), names))
        } else {
            anyhow!("`{path}`: {message}")
        }
    })
}

/// Reads a list, or a single value as a list of one.
pub fn one_or_many<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let values = match Value::deserialize(deserializer)? {
        Value::Array(values) => values,
        value => vec![value],
    };
    values.into_iter().map(|value| T::deserialize(value).map_err(D::Error::custom)).collect()
}

/// Text copied from a web page has no-break spaces where the original had either kind.
fn compile(pattern: &str) -> Result<Regex, regex::Error> {
    Regex::new(&pattern.replace('\u{a0}', r"[\x20\xA0]"))
}

fn pattern<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Regex, D::Error> {
    compile(&String::deserialize(deserializer)?).map_err(D::Error::custom)
}

fn patterns<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Regex>, D::Error> {
    let sources: Vec<String> = one_or_many(deserializer)?;
    sources.iter().map(|source| compile(source).map_err(D::Error::custom)).collect()
}

fn failed_or_broken<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Status, D::Error> {
    let name = String::deserialize(deserializer)?;
    let status = Status::from_name(&name).filter(|status| status.is_failure());
    status.ok_or_else(|| D::Error::unknown_variant(&name, &["failed", "broken"]))
}
