//! What Endform adds to an attempt: two links, and the true result of a quarantined one.

use std::io::Read;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::Files;
use super::playwright::{WireAnnotation, WireError, without_lone_surrogates};
use crate::model::{Annotation, Content, Ending, FinishedAttempt, Quarantine};
use crate::text;

const TRACE_URL: &str = "endformTestAttemptTraceURL";
const OTEL_TRACE_URL: &str = "endformTestAttemptOtelTraceURL";
const QUARANTINED: &str = "endform-quarantined";
const ORIGINAL_RESULT: &str = "endform-quarantined-original-result";
const ORIGINAL_RESULT_LIMIT: u64 = 64 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Original {
    #[serde(default)]
    quarantine_rule_id: serde_json::Value,
    status: Ending,
    #[serde(default)]
    expected_status: Ending,
    #[serde(default)]
    errors: Vec<WireError>,
    #[serde(default)]
    annotations: Vec<WireAnnotation>,
}

/// Endform passes a quarantined attempt off as passed. This puts its own result back.
pub fn restore(attempt: &mut FinishedAttempt, files: &mut dyn Files) {
    let marked = attempt.detail.annotations.iter().find(|annotation| annotation.kind == QUARANTINED).cloned();
    let attached = attempt.attachments.iter().position(|attachment| attachment.name == ORIGINAL_RESULT);
    if marked.is_some() || attached.is_some() {
        let mut rule = marked.and_then(|annotation| annotation.description).unwrap_or_else(|| "Endform".into());
        let content = attached.map(|index| &attempt.attachments[index].content);
        match content.context("it is not attached").and_then(|content| read_original(content, files)) {
            Ok(original) => {
                match original.quarantine_rule_id {
                    serde_json::Value::Null => {}
                    serde_json::Value::String(id) => rule = id,
                    id => rule = id.to_string(),
                }
                attempt.ending = original.status;
                attempt.expected = original.expected_status;
                attempt.detail.errors = original.errors.into_iter().map(Into::into).collect();
                for annotation in original.annotations.into_iter().map(Annotation::from) {
                    if !attempt.detail.annotations.contains(&annotation) {
                        attempt.detail.annotations.push(annotation);
                    }
                }
            }
            // Endform rewrites no attempt that did not end as passed.
            Err(_) if attempt.ending != Ending::Passed => {}
            Err(error) => attempt.unreadable_original = Some(format!("{error:#}")),
        }
        attempt.quarantine = Some(Quarantine { rule });
    }
    attempt.trace_url = link(&attempt.detail.annotations, TRACE_URL);
    attempt.otel_trace_url = link(&attempt.detail.annotations, OTEL_TRACE_URL);
    attempt
        .detail
        .annotations
        .retain(|annotation| ![TRACE_URL, OTEL_TRACE_URL, QUARANTINED].contains(&&*annotation.kind));
}

fn link(annotations: &[Annotation], kind: &str) -> Option<String> {
    let annotation = annotations.iter().rfind(|annotation| annotation.kind == kind)?;
    annotation.description.clone().filter(|url| text::is_web_url(url))
}

fn read_original(content: &Content, files: &mut dyn Files) -> Result<Original> {
    let mut json = Vec::new();
    match content {
        Content::Inline(bytes) => json.extend(bytes),
        Content::Path(path) => {
            files.open(path).context("its file is missing")?.take(ORIGINAL_RESULT_LIMIT).read_to_end(&mut json)?;
        }
    }
    Ok(serde_json::from_str(&without_lone_surrogates(&json))?)
}
