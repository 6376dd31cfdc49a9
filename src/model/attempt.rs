//! The summary of one attempt, which stays in memory.

use serde::{Deserialize, Serialize};

use super::{Location, Status};

/// One judged and masked execution of a test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    pub retry: u32,
    pub start: i64,
    pub duration: u64,
    pub status: Status,
    /// One plain line.
    pub reason: String,
    /// How Playwright saw it end, before any quarantine.
    pub ending: Ending,
    /// An index into the run's sources.
    pub source: usize,
    /// Which of that source's parallel workers ran it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worker: Option<u32>,
    /// Set when the status is FAILED or BROKEN.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Box<Failure>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quarantine: Option<Box<Quarantine>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace_url: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub otel_trace_url: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    pub detail: DetailRef,
}

/// Playwright's status of an attempt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Ending {
    #[default]
    Passed,
    Failed,
    TimedOut,
    Skipped,
    Interrupted,
}

/// What lists and documents show of the deciding error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// Plain text, cut to a few thousand characters; the attempt's detail has all of it.
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    pub cause: Cause,
}

/// What failures with one root cause share. The id is the same in every run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    pub id: super::Key,
    pub title: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quarantine {
    /// Endform's rule id, or `@quarantine` for the tag.
    pub rule: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attachment {
    pub name: String,
    pub content_type: String,
    /// Its name in the store's attachments and in a report folder's `attachments/`; `None` if it never arrived.
    pub file: Option<String>,
    pub size: u64,
}

/// Where an attempt's [`Detail`](super::Detail) is: a line of one of the run's compressed batches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DetailRef {
    pub batch: u32,
    pub line: u32,
}
