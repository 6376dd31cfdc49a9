//! One resource of a state, read alike from all three of Testform's generations.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use crate::model::Status;
use crate::store::StoredRun;

/// Scalar attributes with a meaning of their own; the others are user fields.
const STANDARD_ATTRIBUTES: [&str; 12] = [
    "title",
    "body",
    "milestone",
    "localHash",
    "remoteId",
    "issueNumber",
    "createdAt",
    "updatedAt",
    "status",
    "state",
    "testcase",
    "testrun",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Case,
    Run,
    Plan,
    Bug,
}

impl Scope {
    pub const ALL: [Self; 4] = [Self::Case, Self::Run, Self::Plan, Self::Bug];

    pub fn name(self) -> &'static str {
        match self {
            Self::Case => "testcase",
            Self::Run => "testrun",
            Self::Plan => "testplan",
            Self::Bug => "bug",
        }
    }
}

pub struct Resource {
    pub scope: Scope,
    /// The address or identity, with forward slashes.
    pub id: String,
    pub path: String,
    /// Such as `@tc-01`; empty in the oldest files.
    pub tag: String,
    /// Names are in lower case, and no value is empty.
    pub fields: BTreeMap<String, String>,
    /// The plans that a run is part of.
    pub plans: Vec<Arc<Resource>>,
    /// The recorded run that it stands for.
    pub stored: Option<Arc<StoredRun>>,
    /// As the state has it.
    pub original: Value,
}

impl Resource {
    /// `None` for a type that Testform does not report either.
    pub fn read(original: Value) -> Option<Self> {
        let kind = original["type"].as_str()?;
        let bare_kind = kind.split_once('_').map_or(kind, |(_provider, rest)| rest);
        let scope = Scope::ALL.into_iter().find(|scope| scope.name() == bare_kind)?;
        let id = original["address"].as_str().or(original["identity"].as_str())?.replace('\\', "/");
        let (path, tag) = split_address(&id);
        let path = original["path"].as_str().unwrap_or(path).replace('\\', "/");
        let tag = original["tag"].as_str().unwrap_or(tag).to_owned();

        let attributes = &original["attributes"];
        let loose = attributes.as_object().into_iter().flatten();
        let loose = loose.filter(|(name, _)| !STANDARD_ATTRIBUTES.contains(&name.as_str()));
        let declared = ["fields", "custom_fields", "metadata"].map(|name| attributes[name].as_object());
        let fields = loose.chain(declared.into_iter().flatten().flatten());
        let fields = fields.filter_map(|(name, value)| Some((name.to_lowercase(), scalar_text(value)?)));
        let fields = fields.filter(|(_, value)| !value.is_empty()).collect();
        Some(Self { scope, id, path, tag, fields, plans: Vec::new(), stored: None, original })
    }

    pub fn attribute(&self, name: &str) -> &Value {
        &self.original["attributes"][name]
    }

    /// A text attribute, unless it is empty.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.attribute(name).as_str().filter(|text| !text.is_empty())
    }

    /// The texts of a list attribute.
    pub fn list(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.attribute(name).as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    pub fn title(&self) -> &str {
        self.text("title").unwrap_or(&self.id)
    }

    pub fn issue_number(&self) -> Option<u64> {
        let number = self.attribute("issueNumber");
        number.as_u64().or_else(|| number.as_str()?.trim().parse().ok())
    }

    /// A run's case keys with their statuses.
    pub fn results(&self) -> impl Iterator<Item = (&str, &str)> {
        let map = self.attribute("testcases").as_object().or(self.attribute("testcaseStatuses").as_object());
        map.into_iter().flatten().map(|(key, status)| (key.as_str(), status.as_str().unwrap_or("unexecuted")))
    }

    /// Its own status, in lower case.
    pub fn status(&self) -> String {
        let unset = if self.scope != Scope::Case && self.issue_number().is_some() { "active" } else { "unexecuted" };
        self.text("status").unwrap_or(unset).to_lowercase()
    }

    /// A run that Runform recorded, whether it comes from the store or from a state file.
    pub fn is_recorded_run(&self) -> bool {
        self.attribute("verdicts").is_object()
    }

    /// The five-way status of a recorded run.
    pub fn verdict(&self) -> Option<Status> {
        Status::from_name(self.fields.get("verdict").filter(|_| self.is_recorded_run())?)
    }
}

/// The path and the tag of `path.@tag` or `path::@tag`; either may be empty.
pub fn split_address(address: &str) -> (&str, &str) {
    match address.rfind('@').map(|at| address.split_at(at)) {
        Some((path, tag)) if !tag.contains('/') && (path.is_empty() || path.ends_with(['.', ':'])) => {
            (path.trim_end_matches(['.', ':']), tag)
        }
        _ => (address, ""),
    }
}

/// A string, number or boolean as text.
pub fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}
