//! The settings of the shared history and of the hand-offs.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use regex::Regex;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Settings, from_json, one_or_many};

/// Where the shared history is.
#[derive(Clone, Debug, PartialEq)]
pub enum Remote {
    /// Relative to the project folder.
    Folder(PathBuf),
    Bucket {
        cloud: Cloud,
        name: String,
        prefix: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cloud {
    S3,
    Google,
    Azure,
}

impl Cloud {
    fn scheme(self) -> &'static str {
        match self {
            Self::S3 => "s3",
            Self::Google => "gs",
            Self::Azure => "az",
        }
    }
}

impl FromStr for Remote {
    type Err = &'static str;

    /// An error never quotes the address, which may hold a key.
    fn from_str(written: &str) -> Result<Self, Self::Err> {
        const FORMS: &str = "write it as s3://bucket/prefix, gs://bucket/prefix, az://container/prefix or a folder's \
                             path; endpoints and credentials come from the environment";
        let written = written.trim();
        let Some((scheme, place)) = written.split_once("://") else {
            let is_mistyped = ["s3:", "gs:", "az:"].iter().any(|scheme| written.starts_with(scheme));
            return if written.is_empty() || is_mistyped { Err(FORMS) } else { Ok(Self::Folder(written.into())) };
        };
        let clouds = [Cloud::S3, Cloud::Google, Cloud::Azure];
        let cloud = clouds.into_iter().find(|cloud| cloud.scheme().eq_ignore_ascii_case(scheme)).ok_or(FORMS)?;
        let (name, prefix) = place.split_once('/').unwrap_or((place, ""));
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
        if !is_name || prefix.contains(['?', '@']) {
            return Err(FORMS);
        }
        Ok(Self::Bucket { cloud, name: name.into(), prefix: prefix.trim_matches('/').into() })
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(path) => path.display().fmt(f),
            Self::Bucket { cloud, name, prefix } => write!(f, "{}://{name}/{prefix}", cloud.scheme()),
        }
    }
}

/// What a run hands to GitHub Actions.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Github {
    pub summary: bool,
    pub annotations: bool,
    pub comment: bool,
}

impl Default for Github {
    fn default() -> Self {
        Self { summary: true, annotations: true, comment: false }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Webhook {
    #[serde(rename = "type")]
    pub kind: WebhookKind,
    /// The name of the environment variable that holds the address.
    pub url_env: String,
    #[serde(default)]
    pub when: When,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum WebhookKind {
    Slack,
    Teams,
    Json,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum When {
    Always,
    #[default]
    Failure,
    NewFailure,
}

impl Webhook {
    /// A secret: it must reach no file and no log.
    pub fn address(&self) -> Option<String> {
        std::env::var(&self.url_env).ok().map(|url| url.trim().to_owned()).filter(|url| !url.is_empty())
    }
}

impl Settings {
    /// The `mask` setting, and the webhooks' addresses.
    pub fn secret_patterns(&self) -> Vec<Regex> {
        let addresses = self.webhooks.iter().filter_map(Webhook::address).filter(|url| crate::text::is_web_url(url));
        self.mask.iter().cloned().chain(addresses.filter_map(|url| Regex::new(&regex::escape(&url)).ok())).collect()
    }
}

/// An address is refused before serde sees it, since serde's errors quote values.
pub(super) fn webhooks<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Webhook>, D::Error> {
    let is_variable = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let read = |written: Value| {
        if written.to_string().contains('/') || !written["urlEnv"].as_str().is_none_or(is_variable) {
            return Err(D::Error::custom(
                "a webhook's address is a secret: put it in an environment variable, and give that variable's name as `urlEnv`",
            ));
        }
        from_json(written).map_err(D::Error::custom)
    };
    one_or_many(deserializer)?.into_iter().map(read).collect()
}
