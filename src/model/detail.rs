//! The bulky part of an attempt. It is compressed once, kept on disk and read on demand.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

use super::is_default;

/// Everything that happened in one attempt. Its texts may hold colour codes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Detail {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<TestError>,
    /// In the order they began, so a parent precedes its children.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    /// The distinct errors of the steps, caught ones included.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub step_errors: Vec<TestError>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub output: Vec<Output>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub annotations: Vec<Annotation>,
    /// The text of text attachments, by their index in the attempt, cut in the middle when long.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub previews: BTreeMap<usize, String>,
}

impl Detail {
    /// The step at `index`, then its parent, and so on up.
    pub fn lineage(&self, index: usize) -> impl Iterator<Item = &Step> {
        std::iter::successors(self.steps.get(index), |step| self.steps.get(step.parent?))
    }

    pub fn error_of(&self, step: &Step) -> Option<&TestError> {
        self.step_errors.get(step.error?)
    }
}

/// One step. Runs hold millions, hence the one-letter names in JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    #[serde(rename = "t")]
    pub title: String,
    #[serde(rename = "c")]
    pub category: Category,
    /// Usually the locator or the address.
    #[serde(rename = "s", skip_serializing_if = "Option::is_none")]
    pub subtitle: Option<String>,
    #[serde(rename = "l", skip_serializing_if = "Option::is_none", serialize_with = "as_list")]
    pub location: Option<Location>,
    /// The index of an earlier step.
    #[serde(rename = "p", skip_serializing_if = "Option::is_none")]
    pub parent: Option<usize>,
    /// Since the attempt began.
    #[serde(rename = "b")]
    pub begin: u64,
    /// `None` if the step never ended.
    #[serde(rename = "d", skip_serializing_if = "Option::is_none")]
    pub duration: Option<u64>,
    /// An index into [`Detail::step_errors`].
    #[serde(rename = "e", skip_serializing_if = "Option::is_none")]
    pub error: Option<usize>,
    #[serde(rename = "k", skip_serializing_if = "is_default")]
    pub skipped: bool,
    /// Indexes into the attempt's attachments.
    #[serde(rename = "a", skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<usize>,
}

/// Without the field names, which serde does not need to read it back.
fn as_list<S: Serializer>(location: &Option<Location>, serializer: S) -> Result<S::Ok, S::Error> {
    location.as_ref().map(|Location { file, line, column }| (file, line, column)).serialize(serializer)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    Hook,
    Fixture,
    /// A call of Playwright's API.
    Action,
    Expect,
    /// A `test.step`.
    Step,
    Attach,
    #[default]
    Other,
}

/// A place in the tests' source. Once recorded, `file` is relative to their root folder and uses `/`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestError {
    pub message: String,
    /// The stack's frames, without the message.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stack: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// The source around `location`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snippet: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Box<TestError>>,
}

/// A stretch of what the test printed to one stream.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Output {
    #[serde(skip_serializing_if = "is_default")]
    pub stderr: bool,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Annotation {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}
