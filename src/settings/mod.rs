//! The project folder and its `runform.yml`.

mod create_report;
mod history;
mod reports;
mod sharing;
mod values;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use regex::{Captures, Regex};
use serde_json::{Map, Value};

pub use create_report::CreateReport;
pub use history::{Gate, Keep, Percent, Reach, Size, USUAL_DEFAULT_BRANCHES, parsed};
pub use reports::ReportOptions;
pub use sharing::{Cloud, Github, Remote, Webhook, WebhookKind, When};
pub use values::{Rule, Settings, from_json, one_or_many};

use crate::files;

const SETTINGS_FILES: [&str; 2] = ["runform.yml", "runform.yaml"];
const PLAYWRIGHT_CONFIG_EXTENSIONS: [&str; 6] = ["ts", "js", "mts", "mjs", "cts", "cjs"];

/// Settings given as flags or reporter options, under their names in `runform.yml`.
pub type Overrides = Map<String, Value>;

#[derive(Clone, Debug)]
pub struct Project {
    pub root: PathBuf,
    pub settings: Settings,
}

impl Project {
    /// The nearest folder from `start` upward with `runform.yml` or a Playwright config, else `start`.
    pub fn root_above(start: &Path) -> PathBuf {
        let is_root = |folder: &&Path| {
            settings_file(folder).is_some()
                || PLAYWRIGHT_CONFIG_EXTENSIONS
                    .iter()
                    .any(|end| folder.join(format!("playwright.config.{end}")).is_file())
        };
        start.ancestors().find(is_root).unwrap_or(start).to_owned()
    }

    /// Finds the project that `start` is in, and lays `overrides` over its settings.
    pub fn find(start: &Path, overrides: Overrides) -> Result<Self> {
        let root = Self::root_above(start);
        let mut values = match settings_file(&root) {
            Some(path) => read_settings(&path)?,
            None => Map::new(),
        };
        overlay(&mut values, overrides);
        Ok(Self { root, settings: from_json(Value::Object(values)).context("wrong option")? })
    }
}

/// A YAML file's text. No-break spaces before a value, as copying from a web page leaves them, become spaces.
pub fn yaml_text(path: &Path) -> Result<String> {
    static LINE_START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^[ \xA0-]*(?:[\w.-]+:[ \xA0]*)?").expect("a valid pattern"));
    Ok(LINE_START.replace_all(&files::read_text(path)?, |start: &Captures| start[0].replace('\u{a0}', " ")).into())
}

/// Reads a YAML file as the JSON value that it stands for.
pub fn read_yaml(path: &Path) -> Result<Value> {
    let text = yaml_text(path)?;
    serde_saphyr::from_str(&text).with_context(|| format!("{} is not valid YAML", path.display()))
}

pub fn settings_file(folder: &Path) -> Option<PathBuf> {
    SETTINGS_FILES.iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

fn read_settings(path: &Path) -> Result<Overrides> {
    let mut values = Map::new();
    match read_yaml(path)? {
        Value::Null => {}
        Value::Object(written) => overlay(&mut values, written),
        _ => bail!("{} must hold lines of `key: value`", path.display()),
    }
    // Checked alone first, so that a fault is blamed on the file and not on the options.
    from_json::<Settings>(Value::Object(values.clone())).with_context(|| format!("cannot use {}", path.display()))?;
    Ok(values)
}

/// Maps are joined key by key; a key without a value counts as not given.
fn overlay(base: &mut Overrides, top: Overrides) {
    for (key, value) in top {
        match (base.get_mut(&key), value) {
            (_, Value::Null) => {}
            (Some(Value::Object(below)), Value::Object(above)) => overlay(below, above),
            (_, Value::Object(above)) => {
                let mut given = Map::new();
                overlay(&mut given, above);
                base.insert(key, given.into());
            }
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
