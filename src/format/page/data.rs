//! What the page's script is told. `scripts/types.d.ts` describes the same shapes.

use std::sync::Arc;

use serde::Serialize;

use super::Subject;
use crate::history::{Change, TestTriage};
use crate::model::{self, Annotation, Ending, Key, Source, Status, is_default};
use crate::text;

pub const TESTS_PER_BLOCK: usize = 1000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Run<'a> {
    start: i64,
    tests: usize,
    tests_per_block: usize,
    has_details: bool,
    single_file: bool,
    baseline: Option<&'a str>,
    sources: &'a [Source],
    causes: Vec<Cause<'a>>,
    trend: Vec<PastRun<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Cause<'a> {
    id: Key,
    title: &'a str,
    count: usize,
    first_seen: i64,
}

#[derive(Serialize)]
struct PastRun<'a> {
    start: i64,
    branch: Option<&'a str>,
    commit: Option<&'a str>,
}

impl<'a> Run<'a> {
    pub fn of(subject: &Subject<'a>) -> Self {
        let Subject { run, triage, .. } = subject;
        let causes = triage.causes.iter().map(|cause| Cause {
            id: cause.id,
            title: &cause.title,
            count: cause.tests.len(),
            first_seen: cause.first_seen.start,
        });
        let trend = triage.trend.iter().map(|past| PastRun {
            start: past.start,
            branch: past.build.branch.as_deref(),
            commit: past.build.short_commit(),
        });
        Self {
            start: run.header.start,
            tests: run.tests.len(),
            tests_per_block: TESTS_PER_BLOCK,
            has_details: run.details.batch_count() > 0,
            single_file: subject.single_file,
            baseline: triage.baseline.as_ref().map(|baseline| baseline.name.as_str()),
            sources: &run.header.sources,
            causes: causes.collect(),
            trend: trend.collect(),
        }
    }
}

#[derive(Serialize)]
pub struct Test<'a> {
    key: Key,
    title: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    groups: &'a [Arc<str>],
    file: &'a str,
    line: u32,
    project: &'a str,
    #[serde(skip_serializing_if = "is_default")]
    environment: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    suite: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    repeat: u32,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    tags: &'a [Arc<str>],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    annotations: &'a [Annotation],
    status: Status,
    reason: &'a str,
    #[serde(skip_serializing_if = "is_default")]
    flaky: bool,
    #[serde(skip_serializing_if = "is_default")]
    quarantine: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    cause: Option<Key>,
    #[serde(skip_serializing_if = "is_default")]
    change: Option<Change>,
    /// Flaky runs, then executed runs.
    #[serde(skip_serializing_if = "is_default")]
    flakiness: Option<[u32; 2]>,
    /// For each run of the trend, the status's first letter, or `-`.
    past: String,
    #[serde(skip_serializing_if = "is_default")]
    deciding: usize,
    attempts: Vec<Attempt<'a>>,
    /// The file of its execution report.
    #[serde(skip_serializing_if = "is_default")]
    report: Option<&'a str>,
}

impl<'a> Test<'a> {
    pub fn of(test: &'a model::Test, triage: &TestTriage, subject: &Subject<'a>) -> Self {
        Self {
            key: test.key,
            title: &test.title,
            groups: &test.groups,
            file: &test.file,
            line: test.line,
            project: &test.project,
            environment: test.environment.as_deref(),
            suite: test.suite.as_deref(),
            repeat: test.repeat,
            tags: &test.tags,
            annotations: &test.annotations,
            status: test.status,
            reason: &test.reason,
            flaky: test.flaky,
            quarantine: test.quarantine.as_ref().map(|quarantine| quarantine.rule.as_str()),
            cause: test.failure.as_ref().map(|failure| failure.cause.id),
            change: triage.change,
            flakiness: triage.flakiness.map(|flakiness| [flakiness.flaky_runs, flakiness.executed_runs]),
            past: triage.past.iter().map(|past| past.map_or("-", |past| &past.status.name()[..1])).collect(),
            deciding: test.deciding.unwrap_or_default(),
            attempts: test.attempts.iter().map(|attempt| Attempt::of(attempt, test, subject)).collect(),
            report: subject.execution_reports.get(&test.key).filter(|_| !subject.single_file).map(|file| &**file),
        }
    }
}

/// One for each run of the trend; zero where the test was not in it.
pub fn past_durations(triage: &TestTriage) -> Vec<u32> {
    // Digits that the page does not show would only cost room.
    let as_shown = |millis: u32| if millis < 1000 { millis } else { millis / 100 * 100 };
    triage.past.iter().map(|past| past.map_or(0, |past| as_shown(past.duration))).collect()
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Attempt<'a> {
    /// Since the run began.
    start: i64,
    duration: u64,
    /// Left out where it is the test's, as `reason` is.
    #[serde(skip_serializing_if = "is_default")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "is_default")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    ending: Ending,
    source: usize,
    #[serde(skip_serializing_if = "is_default")]
    worker: Option<u32>,
    /// For searching, and for showing once the detail has been pruned.
    #[serde(skip_serializing_if = "is_default")]
    message: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    trace_url: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    otel_trace_url: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attachments: Vec<Attachment<'a>>,
    /// The batch, then the line.
    detail: [u32; 2],
}

impl<'a> Attempt<'a> {
    fn of(attempt: &'a model::Attempt, test: &model::Test, subject: &Subject) -> Self {
        let attachments = attempt.attachments.iter().map(|attachment| {
            let file = subject.file_of(attachment);
            let model::Attachment { name, content_type, size, .. } = attachment;
            Attachment { name, content_type, size: *size, file, media: file.and_then(Media::of) }
        });
        Self {
            start: attempt.start.saturating_sub(subject.run.header.start),
            duration: attempt.duration,
            status: Some(attempt.status).filter(|status| *status != test.status),
            reason: Some(attempt.reason.as_str()).filter(|reason| *reason != test.reason),
            ending: attempt.ending,
            source: attempt.source,
            worker: attempt.worker,
            message: attempt.failure.as_ref().map(|failure| failure.message.as_str()),
            trace_url: attempt.trace_url.as_deref().filter(|url| text::is_web_url(url)),
            otel_trace_url: attempt.otel_trace_url.as_deref().filter(|url| text::is_web_url(url)),
            attachments: attachments.collect(),
            detail: [attempt.detail.batch, attempt.detail.line],
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Attachment<'a> {
    name: &'a str,
    content_type: &'a str,
    size: u64,
    /// `None` if it is absent.
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    media: Option<Media>,
}

/// What a browser can show in place.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Media {
    Image,
    Video,
}

impl Media {
    /// By the stored name, not the declared type: an SVG image is stored as text.
    pub fn of(file: &str) -> Option<Self> {
        match file.rsplit_once('.')?.1 {
            "png" | "jpg" | "gif" | "webp" => Some(Self::Image),
            "webm" | "mp4" => Some(Self::Video),
            _ => None,
        }
    }
}
