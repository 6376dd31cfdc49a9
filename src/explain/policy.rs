//! What the project asks for: `utils/reporting.json`, and the plan that may overrule it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::files;
use crate::settings::{CreateReport, Project, from_json, read_yaml};

pub const REPORTING_FILE: &str = "utils/reporting.json";
pub const DEFAULT_REPORTING: &str =
    "{\n  \"createReport\": \"always\",\n  \"modelId\": \"same-as-runs\",\n  \"byomSameAsRuns\": true\n}\n";

/// It has no key for an endpoint or a secret: those are the user's to name, never a repository's.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Policy {
    pub create_report: Option<CreateReport>,
    pub model_id: Option<String>,
    pub byom_same_as_runs: Option<bool>,
}

/// The rest of a plan file is AskUI's.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PlanFile {
    create_report: Option<CreateReport>,
}

impl Policy {
    pub fn read(project: &Project, plan: Option<&str>) -> Result<Self> {
        let path = project.root.join(REPORTING_FILE);
        let mut policy: Self = if path.exists() { settings_in(&path, read_json(&path)?)? } else { Self::default() };
        let of_plan = plan.map(|plan| plan_setting(&project.root, plan)).transpose()?.flatten();
        policy.create_report = of_plan.or(project.settings.create_report).or(policy.create_report);
        Ok(policy)
    }
}

fn plan_setting(root: &Path, plan: &str) -> Result<Option<CreateReport>> {
    let is_the_plans = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.strip_suffix(".yaml").or(name.strip_suffix(".yml")) == Some(&plan.to_lowercase())
    };
    let paths = std::fs::read_dir(root.join("plans")).into_iter().flatten().flatten().map(|entry| entry.path());
    let Some(path) = paths.filter(|path| is_the_plans(path)).min() else { return Ok(None) };
    Ok(settings_in::<PlanFile>(&path, read_yaml(&path)?)?.create_report)
}

fn read_json(path: &Path) -> Result<Value> {
    match files::read_text(path)?.trim() {
        "" => Ok(Value::Null),
        text => serde_json::from_str(text).with_context(|| format!("{} is not valid JSON", path.display())),
    }
}

fn settings_in<T: DeserializeOwned + Default>(path: &Path, value: Value) -> Result<T> {
    if value.is_null() {
        return Ok(T::default());
    }
    ensure!(value.is_object(), "{} must hold keys with their values", path.display());
    from_json(value).with_context(|| format!("cannot use {}", path.display()))
}
