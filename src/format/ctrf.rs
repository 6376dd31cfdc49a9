//! CTRF, the Common Test Report Format: JSON that many CI tools read.

use std::io::Write;

use anyhow::Result;
use itertools::Itertools;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::test_results::{Failures, RunFault, results_for, run_faults};
use super::{Format, Template};
use crate::model::{Attempt, Status};
use crate::query::Item;
use crate::report::{Context, ReportData};
use crate::text::{self, one_line, plain};

pub struct Ctrf;

impl Format for Ctrf {
    fn name(&self) -> &str {
        "ctrf"
    }

    fn extension(&self) -> &str {
        ".ctrf.json"
    }

    fn render(
        &self,
        data: &ReportData,
        context: &Context,
        _: Option<&Template>,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        let results = results_for(self.name(), data)?;
        let tests = Tests { results, faults: run_faults(context)?, failures: Failures::read(results)?, context };
        let document = Document {
            report_format: "CTRF",
            spec_version: "0.0.0",
            generated_by: "runform",
            results: Results {
                tool: json!({"name": "runform", "version": env!("CARGO_PKG_VERSION")}),
                summary: summary(&tests)?,
                environment: environment(data, context)?,
                tests,
            },
        };
        serde_json::to_writer(&mut *out, &document).map_err(std::io::Error::from)?;
        Ok(writeln!(out)?)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    report_format: &'static str,
    spec_version: &'static str,
    generated_by: &'static str,
    results: Results<'a>,
}

#[derive(Serialize)]
struct Results<'a> {
    tool: Value,
    summary: Value,
    environment: Value,
    tests: Tests<'a>,
}

/// Written one by one, so that a large run is never held twice.
struct Tests<'a> {
    results: &'a [Item],
    faults: Vec<RunFault>,
    failures: Failures,
    context: &'a Context,
}

impl Serialize for Tests<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let faults = self.faults.iter().map(|fault| {
            let name = one_line(&fault.title);
            json!({"name": name, "status": "failed", "duration": 0, "rawStatus": "broken", "suite": ["Run"], "message": name, "trace": plain(&fault.text)})
        });
        serializer.collect_seq(faults.chain(self.results.iter().map(|item| self.test(item))))
    }
}

impl Tests<'_> {
    fn test(&self, item: &Item) -> Value {
        let (title, variant) = (item.title(), item.variant());
        let suite = [&*variant, item.path()].into_iter().filter(|part| !part.is_empty()).map(one_line).collect_vec();
        let mut entry = json!({
            "name": Some(one_line(&title)).filter(|name| !name.is_empty()).unwrap_or("(untitled)".into()),
            "status": status(item),
            "duration": 0,
            "rawStatus": item.shown_status(),
            "suite": Some(suite).filter(|suite| !suite.is_empty()),
            "filePath": item.path(),
            "tags": item.labels().collect_vec(),
        });
        let mut extra = json!({"quarantine": item.quarantine(), "testRun": item.run.as_ref().map(|run| &run.id)});
        if let Some(test) = item.test() {
            let deciding = test.deciding_attempt();
            let others = test.attempts.iter().enumerate().filter(|(index, _)| Some(*index) != test.deciding);
            let others = others.map(|(index, attempt)| {
                let start = json!({"attempt": index + 1, "status": attempt.status.testform_name(), "duration": attempt.duration});
                joined([start, self.attempt(item, attempt), json!({"extra": joined([links(attempt)])})])
            });
            let own = json!({
                "duration": test.duration(),
                "line": test.line,
                "flaky": test.flaky,
                "retries": test.attempts.len().saturating_sub(1),
                "retryAttempts": Some(others.collect_vec()).filter(|others| !others.is_empty()),
                "message": (test.status != Status::Passed).then(|| plain(&test.reason)),
            });
            entry = joined([entry, own, deciding.map(|attempt| self.attempt(item, attempt)).into()]);
            extra = joined([extra, json!({"key": test.key, "reason": test.reason}), deciding.map(links).into()]);
        }
        joined([entry, json!({"extra": joined([extra])})])
    }

    /// The members that a test and a retry have in common.
    fn attempt(&self, item: &Item, attempt: &Attempt) -> Value {
        let attachments = attempt.attachments.iter().filter_map(|attachment| {
            let path = self.context.attachment_path(attachment.file.as_ref()?)?;
            Some(json!({"name": attachment.name, "contentType": attachment.content_type, "path": path}))
        });
        let evidence = self.failures.of(item, attempt);
        json!({
            "start": attempt.start,
            "stop": attempt.start.saturating_add_unsigned(attempt.duration),
            "message": attempt.failure.as_ref().map(|failure| plain(&failure.message)),
            "trace": evidence.map(|evidence| &evidence.errors),
            "stdout": evidence.map(|evidence| evidence.stdout.lines().collect_vec()),
            "stderr": evidence.map(|evidence| evidence.stderr.lines().collect_vec()),
            "attachments": Some(attachments.collect_vec()).filter(|attachments| !attachments.is_empty()),
        })
    }
}

/// As in JUnit, a quarantined failure fails no build.
fn status(item: &Item) -> &'static str {
    match item.verdict() {
        Some(verdict) if verdict.is_failure() && item.quarantine().is_some() => "skipped",
        Some(verdict) => verdict.testform_name(),
        None if item.status() == "pending" => "pending",
        None => "other",
    }
}

fn links(attempt: &Attempt) -> Value {
    json!({"traceUrl": attempt.trace_url, "otelTraceUrl": attempt.otel_trace_url})
}

fn summary(tests: &Tests) -> Result<Value> {
    let counts = tests.results.iter().map(status).chain(tests.faults.iter().map(|_| "failed")).counts();
    let runs =
        || Ok::<_, anyhow::Error>(tests.context.runs()?.iter().filter_map(|run| Some(&run.stored.as_ref()?.header)));
    let mut summary = json!({
        "tests": tests.results.len() + tests.faults.len(),
        "flaky": tests.results.iter().filter_map(Item::test).filter(|test| test.flaky).count(),
        "start": runs()?.map(|run| run.start).min().unwrap_or(0),
        "stop": runs()?.map(|run| run.start.saturating_add_unsigned(run.duration)).max().unwrap_or(0),
    });
    for name in ["passed", "failed", "skipped", "pending", "other"] {
        summary[name] = counts.get(name).copied().unwrap_or(0).into();
    }
    Ok(summary)
}

fn environment(data: &ReportData, context: &Context) -> Result<Value> {
    let of_run = context.runs()?.iter().exactly_one().ok().map(|run| {
        let field = |name: &str| run.fields.get(name);
        let extra = joined([json!({"run": field("run"), "endformReportUrl": field("endform")})]);
        json!({"buildUrl": field("ci"), "commit": field("commit"), "branchName": field("branch"), "extra": extra})
    });
    Ok(joined([json!({"reportName": text::one_line(&data.title)}), of_run.into()]))
}

/// The members of these objects in one, but for nulls, which CTRF's schema forbids.
fn joined<const N: usize>(objects: [Value; N]) -> Value {
    let members =
        objects.into_iter().flat_map(|object| if let Value::Object(members) = object { members } else { Map::new() });
    Value::Object(members.filter(|(_, value)| !value.is_null()).collect())
}
