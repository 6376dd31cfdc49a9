//! The few events that every source of results is reduced to.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Annotation, Build, Detail, Ending, Quarantine, Shard, Status, TestError};

/// One source sends `Begin`, then attempts and errors, then `End`. Errors may precede `Begin`.
#[derive(Debug)]
pub enum Event {
    Begin(Box<Begin>),
    Attempt(Box<FinishedAttempt>),
    Error(TestError),
    End(End),
}

/// Where a source ran and what it planned to run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Begin {
    pub route: Route,
    pub bot_name: Option<String>,
    pub config_tags: Vec<String>,
    /// `Linux`, `macOS` or `Windows`.
    pub system: Option<String>,
    pub shard: Option<Shard>,
    /// The tests' root folder where they ran, with `/`. Empty if the source does not tell.
    pub root: String,
    /// `root` relative to the folder of Playwright's config.
    pub test_folder: String,
    pub max_failures: usize,
    pub endform_report_url: Option<String>,
    /// What the source itself says of the build.
    pub build: Build,
    pub projects: Vec<PlannedProject>,
}

/// How the events reached Runform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    #[default]
    File,
    /// From the run itself.
    Live,
    /// Replayed by `playwright merge-reports`, which joins blobs and hides their shard numbers.
    Replay,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlannedProject {
    pub name: Arc<str>,
    pub dependencies: Vec<String>,
    /// The project that cleans up after this one.
    pub teardown: Option<String>,
    pub tests: Vec<PlannedTest>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlannedTest {
    /// As attempts name it, with the suffix that Playwright's merge gives to an id that recurs.
    pub id: String,
    pub title: String,
    pub groups: Vec<Arc<str>>,
    pub file: Arc<str>,
    pub line: u32,
    pub repeat: u32,
    /// How often Playwright may try it again.
    pub retries: u32,
    pub tags: Vec<Arc<str>>,
    pub annotations: Vec<Annotation>,
}

impl PlannedTest {
    /// Playwright's id is two hashes of 20 digits around a dash; whatever follows was added by its merge.
    pub fn original_id(&self) -> &str {
        let is_playwrights = self.id.as_bytes().get(20) == Some(&b'-');
        self.id.get(..41).filter(|_| is_playwrights).unwrap_or(&self.id)
    }
}

/// An attempt as it arrives: neither judged nor masked.
#[derive(Debug, Default)]
pub struct FinishedAttempt {
    pub test_id: String,
    pub retry: u32,
    pub start: i64,
    pub duration: u64,
    pub worker: Option<u32>,
    pub ending: Ending,
    pub expected: Ending,
    /// FAILED or BROKEN, where the source itself says which.
    pub stated: Option<Status>,
    /// Zero if none is set.
    pub timeout: u64,
    pub detail: Detail,
    pub attachments: Vec<RawAttachment>,
    pub quarantine: Option<Quarantine>,
    /// Why the result from before the quarantine could not be read.
    pub unreadable_original: Option<String>,
    pub trace_url: Option<String>,
    pub otel_trace_url: Option<String>,
}

#[derive(Debug)]
pub struct RawAttachment {
    pub name: String,
    pub content_type: String,
    pub content: Content,
}

#[derive(Debug)]
pub enum Content {
    Inline(Vec<u8>),
    /// A path that only the source knows how to open: an entry of its zip, or a file on this machine.
    Path(PathBuf),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct End {
    pub ending: RunEnding,
    pub start: Option<i64>,
    pub duration: u64,
}

/// Playwright's status of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunEnding {
    #[default]
    Passed,
    Failed,
    TimedOut,
    Interrupted,
}
