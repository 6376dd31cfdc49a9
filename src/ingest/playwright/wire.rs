//! The JSON shapes. Most fields came without a new version number, so nearly all are optional.

use std::borrow::Cow;
use std::path::PathBuf;

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use crate::model::{Annotation, Category, Ending, Location, Route, RunEnding, Shard, TestError};
use crate::settings::Overrides;

pub const METHODS: [&str; 14] = [
    "hello",
    "onBlobReportMetadata",
    "onConfigure",
    "onProject",
    "onBegin",
    "onTestBegin",
    "onStepBegin",
    "onStepEnd",
    "onAttach",
    "onStdIO",
    "onTestEnd",
    "attempt",
    "onError",
    "onEnd",
];

/// `hello` and `attempt` are the shim's own; the rest are Playwright's.
#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Line<'a> {
    Hello(Box<Hello>),
    OnBlobReportMetadata(Box<BlobMetadata>),
    OnConfigure {
        config: Box<Config>,
    },
    OnProject {
        project: Box<Project>,
    },
    OnBegin,
    OnTestBegin {
        test_id: String,
        result: ResultStart,
    },
    OnStepBegin {
        result_id: Id,
        step: StepStart,
    },
    OnStepEnd {
        result_id: Id,
        step: StepEnd,
    },
    OnAttach {
        result_id: Id,
        #[serde(borrow)]
        attachments: Vec<WireAttachment<'a>>,
    },
    OnStdIO(Chunk<'a>),
    OnTestEnd {
        test: Box<TestEnd>,
        result: Box<ResultEnd<'a>>,
    },
    Attempt(Box<WholeAttempt<'a>>),
    OnError {
        error: WireError,
    },
    OnEnd {
        result: RunEnd,
    },
}

/// How the shim was started.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hello {
    pub route: Route,
    /// The reporter's options.
    #[serde(default)]
    pub options: Overrides,
    pub config_dir: PathBuf,
    pub cwd: PathBuf,
    /// Under `merge-reports`, what followed that word on the command line.
    #[serde(default)]
    pub merge_args: Vec<String>,
    #[serde(default)]
    pub watch: bool,
    pub bot_name: Option<String>,
    /// Node's `process.platform`.
    pub platform: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BlobMetadata {
    pub version: u32,
    #[serde(default)]
    pub user_agent: String,
    pub name: Option<String>,
    pub shard: Option<Shard>,
    pub path_separator: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Config {
    pub root_dir: String,
    pub config_file: Option<String>,
    pub metadata: Value,
    pub max_failures: usize,
    pub tags: Vec<String>,
    pub shard: Option<Shard>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Project {
    pub name: String,
    pub dependencies: Vec<String>,
    pub teardown: Option<String>,
    pub suites: Vec<Entry>,
}

/// A file, a group or, with a `test_id`, a test. Format 1 has `suites` and `tests` for `entries`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Entry {
    pub test_id: Option<String>,
    pub title: String,
    pub location: Option<Location>,
    pub repeat_each_index: u32,
    pub retries: u32,
    pub tags: Option<Vec<String>>,
    pub annotations: Vec<WireAnnotation>,
    pub entries: Vec<Entry>,
    pub suites: Vec<Entry>,
    pub tests: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResultStart {
    pub id: Id,
    pub retry: u32,
    pub parallel_index: Option<i64>,
    pub start_time: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StepStart {
    pub id: Id,
    pub parent_step_id: Option<Id>,
    #[serde(default)]
    pub title: String,
    pub subtitle: Option<String>,
    #[serde(default, deserialize_with = "category")]
    pub category: Category,
    pub start_time: Option<f64>,
    pub location: Option<Location>,
}

/// Borrowed where it can be, which a bare `Cow` is only as a field.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

fn borrowed_if_present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Cow<'de, str>>, D::Error> {
    Ok(Option::<Text>::deserialize(deserializer)?.map(|text| text.0))
}

/// The hash of a result's or a step's id, which only ties its events together.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Id(u64);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(xxh3_64(Text::deserialize(deserializer)?.0.as_bytes())))
    }
}

fn category<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Category, D::Error> {
    Ok(match &*Text::deserialize(deserializer)?.0 {
        "pw:api" => Category::Action,
        // 1.52 files `expect.poll` and `toPass` under `step`.
        "expect" | "step" => Category::Expect,
        "test.step" => Category::Step,
        "hook" => Category::Hook,
        "fixture" => Category::Fixture,
        "test.attach" | "attach" => Category::Attach,
        _ => Category::Other,
    })
}

#[derive(Deserialize)]
pub struct StepEnd {
    pub duration: Option<f64>,
    #[serde(default)]
    pub error: Option<Box<WireError>>,
    #[serde(default)]
    pub attachments: Vec<usize>,
    #[serde(default)]
    pub annotations: Vec<WireAnnotation>,
    #[serde(default)]
    pub id: Id,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WireAttachment<'a> {
    pub name: String,
    pub content_type: String,
    pub path: Option<String>,
    #[serde(borrow, deserialize_with = "borrowed_if_present")]
    pub base64: Option<Cow<'a, str>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Chunk<'a> {
    #[serde(rename = "type", borrow)]
    pub stream: Cow<'a, str>,
    pub result_id: Option<Id>,
    #[serde(borrow)]
    pub data: Cow<'a, str>,
    #[serde(default)]
    pub is_base64: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TestEnd {
    pub test_id: String,
    pub expected_status: Ending,
    pub timeout: Option<f64>,
    pub annotations: Vec<WireAnnotation>,
}

#[derive(Deserialize)]
pub struct ResultEnd<'a> {
    #[serde(default)]
    pub id: Id,
    pub status: Ending,
    pub duration: Option<f64>,
    #[serde(default)]
    pub errors: Vec<WireError>,
    #[serde(default)]
    pub annotations: Vec<WireAnnotation>,
    #[serde(borrow, default)]
    pub attachments: Vec<WireAttachment<'a>>,
}

/// All of an attempt's events in one, which spares the shim a write for every step.
#[derive(Deserialize)]
pub struct WholeAttempt<'a> {
    pub test: TestEnd,
    pub start: ResultStart,
    pub steps: Vec<WholeStep>,
    #[serde(borrow)]
    pub output: Vec<Chunk<'a>>,
    pub result: ResultEnd<'a>,
}

/// Sent as a list in this order, since writing the names would double what the reporter costs Playwright.
#[derive(Deserialize)]
pub struct WholeStep {
    /// The index of an earlier step.
    pub parent: Option<usize>,
    pub title: String,
    pub subtitle: Option<String>,
    #[serde(deserialize_with = "category")]
    pub category: Category,
    /// Since the attempt began.
    pub begin: Option<f64>,
    pub location: Option<Location>,
    pub end: StepEnd,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunEnd {
    pub status: RunEnding,
    pub start_time: Option<f64>,
    #[serde(default)]
    pub duration: f64,
}

#[derive(Clone, Deserialize)]
pub struct WireAnnotation {
    #[serde(rename = "type", default)]
    pub kind: Value,
    #[serde(default)]
    pub description: Value,
}

/// Tests can put any value where Playwright's types say string.
fn as_text(value: Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    }
}

impl From<WireAnnotation> for Annotation {
    fn from(wire: WireAnnotation) -> Self {
        Self { kind: as_text(wire.kind).unwrap_or_default(), description: as_text(wire.description) }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WireError {
    message: Value,
    stack: Value,
    /// Of something thrown that is no `Error`.
    value: Value,
    location: Option<Location>,
    snippet: Option<String>,
    cause: Option<Box<WireError>>,
}

impl From<WireError> for TestError {
    fn from(wire: WireError) -> Self {
        let mut message = as_text(wire.message).or(as_text(wire.value)).unwrap_or_default();
        let stack = as_text(wire.stack).unwrap_or_default();
        // Up to 1.40 only the stack names the kind of error.
        if let Some((kind, rest)) = stack.split_once(": ")
            && !kind.contains(char::is_whitespace)
            && !stack.starts_with(&message)
            && rest.starts_with(&message)
        {
            message = format!("{kind}: {message}");
        }
        let after_message = stack.strip_prefix(&message).unwrap_or(&stack);
        let frames = after_message.find("\n    at ").map_or("", |start| &after_message[start + 1..]);
        Self {
            stack: frames.to_owned(),
            message,
            location: wire.location,
            snippet: wire.snippet,
            cause: wire.cause.map(|cause| Box::new((*cause).into())),
        }
    }
}
