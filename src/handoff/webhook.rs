//! Slack, Teams and plain webhooks.

use anyhow::{Context as _, Result, ensure};
use itertools::Itertools;
use serde_json::{Value, json};

use super::message::Message;
use super::{Failing, failures, http};
use crate::model::{Key, RunHeader};
use crate::report::Context;
use crate::settings::{Webhook, WebhookKind, When};
use crate::text;

const LISTED: usize = 100;

/// Tells each webhook of a run once, however often that run is merged into this store.
pub fn call(hook: &Webhook, context: &Context) -> Result<()> {
    let (header, failures) = (&context.run()?.header, failures(context)?);
    let receipt = format!("told-{}", Key::of([&*hook.url_env, &format!("{:?}", hook.kind), header.status.name()]));
    let receipt = context.store.run_folder(&header.id).join(receipt);
    let is_part_of_another = header.number == 0;
    if is_part_of_another || !is_due(hook.when, header, &failures) || receipt.exists() {
        return Ok(());
    }
    let address = hook.address().context("that variable is not set")?;
    ensure!(text::is_web_url(&address), "that variable holds no http:// or https:// address");
    let body = match hook.kind {
        WebhookKind::Slack => Message::of(context, &failures)?.for_slack(),
        WebhookKind::Teams => Message::of(context, &failures)?.for_teams(),
        WebhookKind::Json => plain(header, &failures),
    };
    let status = http::send(http::client()?.post(address).json(&body))?.status();
    ensure!(status.is_success(), "it answered {status}");
    // Without the receipt, the worst that follows is a second message.
    let _ = std::fs::write(receipt, "");
    Ok(())
}

fn is_due(when: When, run: &RunHeader, failures: &[Failing]) -> bool {
    match when {
        When::Always => true,
        When::Failure => run.status.is_failure(),
        When::NewFailure => {
            failures.iter().any(Failing::is_new)
                || !run.errors.is_empty()
                || !run.is_complete()
                || run.counts.total == 0
        }
    }
}

fn plain(run: &RunHeader, failures: &[Failing]) -> Value {
    let listed = failures.iter().take(LISTED).map(|Failing { test, change }| {
        json!({
            "key": test.key, "title": test.full_title(), "file": test.file, "project": test.project,
            "environment": test.environment, "status": test.status, "reason": test.reason, "change": change,
        })
    });
    json!({
        "version": 1,
        "run": {
            "id": run.id, "status": run.status, "complete": run.is_complete(), "problems": run.problems,
            "notes": run.notes, "errors": run.errors.iter().map(|error| &error.title).collect_vec(), "plan": run.plan,
            "start": text::iso_time(run.start), "duration": run.duration, "build": run.build,
            "endformReportUrl": run.endform_report_url,
        },
        "counts": run.counts,
        "newFailures": failures.iter().filter(|failing| failing.is_new()).count(),
        "failures": listed.collect_vec(),
    })
}
