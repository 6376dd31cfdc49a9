//! The providers that the user has set up on this machine. Nothing here is read from a project.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use reqwest::Url;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::api::Api;
use crate::error::{notice, unknown};
use crate::explain::policy::{Policy, REPORTING_FILE};
use crate::files;
use crate::settings::{from_json, parsed};

/// Its key in the user's settings, and how its environment variables begin.
type Slot = (&'static str, &'static str);
const USUAL: Slot = ("provider", "RUNFORM_PROVIDER_");
const FOR_REPORTS: Slot = ("reportProvider", "RUNFORM_REPORT_PROVIDER_");

/// It has no `Debug`, so that the key cannot be printed by accident.
pub struct Provider {
    pub api: Api,
    pub url: Url,
    pub key: Option<String>,
    pub model: String,
    pub key_header: Option<String>,
    pub api_version: Option<String>,
    pub token_field: Option<String>,
    pub max_tokens: u32,
    pub max_images: usize,
    pub max_calls: usize,
    pub concurrency: usize,
    /// Of one call.
    pub timeout: Duration,
    /// For all that is unfinished when the tests have ended.
    pub max_wait: Duration,
}

/// As the user wrote it. Every value is text, since variables have nothing else.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Described {
    api: Option<Api>,
    url: Option<String>,
    api_key: Option<String>,
    model: Option<String>,
    best_model: Option<String>,
    key_header: Option<String>,
    api_version: Option<String>,
    token_field: Option<String>,
    #[serde(deserialize_with = "parsed")]
    max_tokens: Option<NonZeroU32>,
    #[serde(deserialize_with = "parsed")]
    max_images: Option<usize>,
    #[serde(deserialize_with = "parsed")]
    max_calls: Option<usize>,
    #[serde(deserialize_with = "parsed")]
    concurrency: Option<NonZeroUsize>,
    #[serde(deserialize_with = "parsed")]
    timeout: Option<NonZeroU32>,
    #[serde(deserialize_with = "parsed")]
    max_wait: Option<NonZeroU32>,
}

impl Provider {
    /// `None` unless the user has set up the one that the project asks for.
    pub fn chosen_by(policy: &Policy) -> Result<Option<Self>> {
        let is_separate = policy.byom_same_as_runs == Some(false);
        let Some((origin, values)) = values_of(if is_separate { FOR_REPORTS } else { USUAL })? else {
            if is_separate && values_of(USUAL)?.is_some() {
                notice(format_args!(
                    "{REPORTING_FILE} asks for a separate provider, and there is no `{}`, so no model is used",
                    FOR_REPORTS.0
                ));
            }
            return Ok(None);
        };
        let provider = from_json(Value::Object(values)).and_then(|described| Self::new(described, policy));
        provider.map(Some).with_context(|| format!("cannot use {origin}"))
    }

    fn new(described: Described, policy: &Policy) -> Result<Self> {
        let api = described.api.context("`api` is missing; it is `openai` or `anthropic`")?;
        let url = Url::parse(&described.url.context("`url` is missing")?).ok();
        let url = url.filter(|url| ["http", "https"].contains(&url.scheme())).context("`url` is no http(s) address")?;
        let wanted = policy.model_id.as_deref().map(str::trim).filter(|id| !id.is_empty()).unwrap_or("same-as-runs");
        let model = match wanted.to_lowercase().as_str() {
            "same-as-runs" => described.model.context("`model` is missing")?,
            "best" => {
                described.best_model.context("`bestModel` is missing, and the project asks for the best model")?
            }
            _ => wanted.to_owned(),
        };
        let seconds =
            |given: Option<NonZeroU32>, usual| Duration::from_secs(given.map_or(usual, NonZeroU32::get).into());
        Ok(Self {
            url: api.endpoint(url),
            api,
            model,
            key: described.api_key,
            key_header: described.key_header,
            api_version: described.api_version,
            token_field: described.token_field,
            max_tokens: described.max_tokens.map_or(8192, NonZeroU32::get),
            max_images: described.max_images.unwrap_or(8),
            max_calls: described.max_calls.unwrap_or(50),
            concurrency: described.concurrency.map_or(4, NonZeroUsize::get).min(64),
            timeout: seconds(described.timeout, 120),
            max_wait: seconds(described.max_wait, 180),
        })
    }
}

/// With where they come from. Variables overrule the file, but the file's key never goes to a variable's address.
fn values_of((section, prefix): Slot) -> Result<Option<(String, Map<String, Value>)>> {
    let of_variables = variables(prefix);
    let mut origins = Vec::from_iter((!of_variables.is_empty()).then(|| format!("the variables {prefix}*")));
    let mut values = Map::new();
    if let Some(path) = settings_file().filter(|path| path.exists() && !of_variables.contains_key("url")) {
        values =
            section_of(&files::read_text(&path)?, section).with_context(|| format!("cannot use {}", path.display()))?;
        origins.extend((!values.is_empty()).then(|| format!("`{section}` in {}", path.display())));
    }
    values.extend(of_variables);
    values.entry("api").and_modify(|api| *api = api.as_str().map(str::to_lowercase).into());
    Ok((!values.is_empty()).then(|| (origins.join(" with "), values)))
}

fn settings_file() -> Option<PathBuf> {
    let named = std::env::var_os(if cfg!(windows) { "APPDATA" } else { "XDG_CONFIG_HOME" }).map(PathBuf::from);
    let folder = named.filter(|folder| folder.is_absolute()).or_else(|| Some(std::env::home_dir()?.join(".config")))?;
    Some(folder.join("runform").join("providers.yml")).filter(|path| path.is_absolute())
}

/// `RUNFORM_PROVIDER_API_KEY` is `apiKey`. An empty one, as CI gives for a secret that is withheld, is not set.
fn variables(prefix: &str) -> Map<String, Value> {
    let entry = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        let name = name.to_str()?.strip_prefix(prefix)?.to_ascii_lowercase();
        let capitalised = |word: &str| word.get(..1).map(|first| first.to_ascii_uppercase() + &word[1..]);
        let mut words = name.split('_');
        let key = words.next()?.to_owned() + &words.filter_map(capitalised).collect::<String>();
        Some((key, value.to_str().map(str::trim).filter(|value| !value.is_empty())?.into()))
    };
    std::env::vars_os().filter_map(entry).collect()
}

/// No error quotes the file, since any line of it may hold a key.
fn section_of(text: &str, section: &str) -> Result<Map<String, Value>> {
    let not_yaml = |error: serde_saphyr::Error| match error.location() {
        Some(location) => anyhow!("line {} is not valid YAML", location.line()),
        None => anyhow!("it is not valid YAML"),
    };
    let entries = |value: Value, name: &str| match value {
        Value::Null => Ok(Map::new()),
        Value::Object(entries) => Ok(entries),
        _ => Err(anyhow!("{name} must hold lines of `key: value`")),
    };
    let mut sections = entries(serde_saphyr::from_str(text).map_err(not_yaml)?, "it")?;
    let known = [USUAL.0, FOR_REPORTS.0];
    if let Some(other) = sections.keys().find(|key| !known.contains(&key.as_str())) {
        bail!(unknown("key", other, known));
    }
    let given = entries(sections.remove(section).unwrap_or_default(), &format!("`{section}`"))?.into_iter();
    let as_text = |value: Value| value.as_str().map_or_else(|| value.to_string(), |text| text.trim().into()).into();
    Ok(given.filter(|(_, value)| !value.is_null() && value != "").map(|(key, value)| (key, as_text(value))).collect())
}
