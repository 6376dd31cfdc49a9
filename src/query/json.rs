//! Items and stats in Testform's JSON shapes, for plug-ins and the `raw` report.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Item, RunStats, Stats};
use crate::store::state;
use crate::text;

impl Item {
    /// Testform's `QueryResultItem`, with what Runform knows besides. Members without a value are left out.
    pub fn to_json(&self) -> Value {
        let resource = self.resource().map(|resource| &resource.original);
        let assignees = self.assignees().collect_vec();
        let mut item = json!({
            "id": self.id(),
            "type": resource.and_then(|own| own["type"].as_str()).unwrap_or(self.scope().name()),
            "canonicalScope": self.scope().name(),
            "title": text::plain(&self.title()),
            "status": self.status(),
            "verdict": self.verdict(),
            "labels": self.labels().collect_vec(),
            "assignee": assignees.first(),
            "assignees": assignees,
            "milestone": self.attribute("milestone"),
            "testRunId": self.run.as_ref().map(|run| &run.id),
            "testPlanId": self.plans().first().map(|plan| &plan.id),
            "issueNumber": self.issue_number(),
            "remoteId": self.attribute("remoteId"),
            "createdAt": self.attribute("createdAt"),
            "updatedAt": self.attribute("updatedAt"),
            "lastApplied": resource.or(self.run.as_ref().map(|run| &run.original)).map(|own| &own["lastApplied"]),
            "tainted": resource.map(|own| &own["tainted"]),
            "custom_fields": self.fields(),
            "defects": self.defects(),
            "requirements": self.requirements(),
            "file": self.path(),
            "quarantined": self.quarantine().is_some(),
            "quarantineRule": self.quarantine(),
        });
        let members = item.as_object_mut().expect("an object");
        if let Some(test) = self.test() {
            let attempts = test.attempts.iter().map(|attempt| {
                json!({
                    "retry": attempt.retry,
                    "status": attempt.status,
                    "reason": attempt.reason,
                    "start": text::iso_time(attempt.start),
                    "duration": attempt.duration,
                    "traceUrl": attempt.trace_url,
                    "otelTraceUrl": attempt.otel_trace_url,
                    "attachments": attempt.attachments,
                })
            });
            let deciding = test.deciding_attempt();
            let recorded = [
                ("key", json!(test.key)),
                ("line", json!(test.line)),
                ("project", json!(test.project)),
                ("environment", json!(test.environment)),
                ("suite", json!(test.suite)),
                ("reason", json!(test.reason)),
                ("flaky", json!(test.flaky)),
                ("duration", json!(test.duration())),
                ("annotations", json!(test.annotations)),
                ("error", json!(test.failure.as_ref().map(|failure| &failure.message))),
                ("cause", json!(test.failure.as_ref().map(|failure| &failure.cause))),
                ("traceUrl", json!(deciding.map(|attempt| &attempt.trace_url))),
                ("otelTraceUrl", json!(deciding.map(|attempt| &attempt.otel_trace_url))),
                ("attempts", attempts.collect()),
            ];
            members.extend(recorded.map(|(name, value)| (name.to_owned(), value)));
        }
        members.retain(|_, value| !value.is_null());
        item
    }

    /// Its resource, as a state has it.
    pub fn original_resource(&self) -> Value {
        match (self.resource(), self.recorded()) {
            (Some(resource), _) => match &resource.stored {
                Some(run) => json!(state::run_resource(&run.header, &run.tests)),
                None => resource.original.clone(),
            },
            (None, Some((run, index))) => {
                json!(state::case_resource(&run.tests[index], &text::iso_time(run.header.start)))
            }
            (None, None) => Value::Null,
        }
    }
}

/// Testform's `ReportStats` of the items.
pub fn stats_json<'a>(items: impl IntoIterator<Item = &'a Item> + Clone) -> Value {
    let (stats, runs) = (Stats::of(items.clone()), RunStats::of(items));
    let mut json = json!({
        "total": stats.counts.total,
        "passed": stats.passed(),
        "failed": stats.failed(),
        "skipped": stats.counts.skipped,
        "warning": stats.counts.warning,
        "broken": stats.counts.broken,
        "quarantined": stats.counts.quarantined,
        "passRate": stats.pass_rate().map(|rate| rate.percent()),
        "totalRuns": runs.runs,
        "activeRuns": runs.active,
        "closedRuns": runs.closed,
        "totalPlans": runs.plans,
    });
    for (name, count) in stats.without_verdict() {
        json[name] = count.into();
    }
    json
}
