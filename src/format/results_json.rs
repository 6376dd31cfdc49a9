//! `results.json`: the run as data, for scripts.

use std::io::Write;
use std::sync::Arc;

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Format, Template};
use crate::history::{Change, Triage};
use crate::model::{Annotation, Attempt, Key, Location, Status, Test};
use crate::report::{Context, ReportData};
use crate::store::Attachments;
use crate::text;

const VERSION: u32 = 1;

pub struct ResultsJson;

impl Format for ResultsJson {
    fn name(&self) -> &str {
        "results"
    }

    fn extension(&self) -> &str {
        ".json"
    }

    fn render(
        &self,
        _: &ReportData,
        context: &Context,
        _: Option<&Template>,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        super::refuse_filters(self, context)?;
        #[derive(Serialize)]
        struct Results<'a> {
            version: u32,
            run: serde_json::Value,
            counts: crate::model::Counts,
            causes: Vec<serde_json::Value>,
            tests: Tests<'a>,
        }
        let (run, triage) = (context.run()?, context.triage()?);
        let header = &run.header;
        let errors = header
            .errors
            .iter()
            .map(|error| json!({ "title": error.title, "message": text::plain(&error.error.message) }));
        let causes = triage.causes.iter().map(|cause| {
            let first_seen = json!({ "run": cause.first_seen.run, "commit": cause.first_seen.commit });
            json!({ "id": cause.id, "title": cause.title, "count": cause.tests.len(), "firstSeen": first_seen })
        });
        let results = Results {
            version: VERSION,
            run: json!({
                "id": header.id,
                "status": header.status,
                "complete": header.is_complete(),
                "problems": header.problems,
                "notes": header.notes,
                "errors": errors.collect::<Vec<_>>(),
                "plan": header.plan,
                "startedAt": text::iso_time(header.start),
                "duration": header.duration,
                "passRate": header.counts.pass_rate().map(|rate| rate.percent()),
                "baseline": triage.baseline.as_ref().map(|baseline| &baseline.name),
                "endformReportUrl": header.endform_report_url,
                "build": header.build,
            }),
            counts: header.counts,
            causes: causes.collect(),
            tests: Tests { tests: &run.tests, triage, attachments: &context.store.attachments },
        };
        let mut out = std::io::BufWriter::with_capacity(1 << 16, out);
        serde_json::to_writer(&mut out, &results)?;
        writeln!(out)?;
        Ok(out.flush()?)
    }
}

struct Tests<'a> {
    tests: &'a [Test],
    triage: &'a Triage,
    attachments: &'a Attachments,
}

impl Serialize for Tests<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.tests.iter().zip(&self.triage.tests).map(|(test, triage)| TestResult {
            key: test.key,
            id: &test.id,
            title: &test.title,
            groups: &test.groups,
            file: &test.file,
            line: test.line,
            project: &test.project,
            environment: test.environment.as_deref(),
            suite: test.suite.as_deref(),
            tags: &test.tags,
            annotations: &test.annotations,
            status: test.status,
            reason: &test.reason,
            flaky: test.flaky,
            quarantined: test.is_quarantined(),
            quarantine_rule: test.quarantine.as_ref().map(|quarantine| &*quarantine.rule),
            cause: test.failure.as_ref().map(|failure| failure.cause.id),
            change: triage.change,
            duration: test.duration(),
            attempts: test.attempts.iter().map(|attempt| AttemptResult::of(attempt, self.attachments)).collect(),
        }))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TestResult<'a> {
    key: Key,
    id: &'a str,
    title: &'a str,
    groups: &'a [Arc<str>],
    file: &'a str,
    line: u32,
    project: &'a str,
    environment: Option<&'a str>,
    suite: Option<&'a str>,
    tags: &'a [Arc<str>],
    annotations: &'a [Annotation],
    status: Status,
    reason: &'a str,
    flaky: bool,
    quarantined: bool,
    quarantine_rule: Option<&'a str>,
    cause: Option<Key>,
    change: Option<Change>,
    duration: u64,
    attempts: Vec<AttemptResult<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AttemptResult<'a> {
    status: Status,
    retry: u32,
    started_at: String,
    duration: u64,
    error: Option<ErrorResult<'a>>,
    trace_url: Option<&'a str>,
    otel_trace_url: Option<&'a str>,
    attachments: Vec<AttachmentResult<'a>>,
}

#[derive(Serialize)]
struct ErrorResult<'a> {
    message: &'a str,
    location: Option<&'a Location>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AttachmentResult<'a> {
    name: &'a str,
    content_type: &'a str,
    /// Relative to the report folder; `None` if the file is absent.
    path: Option<String>,
}

impl<'a> AttemptResult<'a> {
    fn of(attempt: &'a Attempt, stored: &Attachments) -> Self {
        let attachments = attempt.attachments.iter().map(|attachment| AttachmentResult {
            name: &attachment.name,
            content_type: &attachment.content_type,
            path: attachment
                .file
                .as_ref()
                .filter(|file| stored.find(file).is_some())
                .map(|file| format!("attachments/{file}")),
        });
        Self {
            status: attempt.status,
            retry: attempt.retry,
            started_at: text::iso_time(attempt.start),
            duration: attempt.duration,
            error: attempt
                .failure
                .as_ref()
                .map(|failure| ErrorResult { message: &failure.message, location: failure.location.as_ref() }),
            trace_url: attempt.trace_url.as_deref(),
            otel_trace_url: attempt.otel_trace_url.as_deref(),
            attachments: attachments.collect(),
        }
    }
}
