//! Every failure with its error, and the errors that belong to no test.

use maud::{Markup, html};

use super::{Entry, Subject};
use crate::format::page::marks::{dotted, icon, list_link, web_link};
use crate::model::{Attempt, RunError, Status};
use crate::text;

/// Beyond these, a run has a few causes rather than so many failures, and the page would be slow to open.
const LISTED: usize = 1000;
const LINES_SHOWN: usize = 12;

pub fn render(subject: &Subject, entries: &[Entry]) -> Markup {
    let mut failures: Vec<&Entry> = entries.iter().filter(|entry| entry.test.status.is_failure()).collect();
    failures.sort_by_key(|entry| (entry.test.is_quarantined(), !entry.is_new_failure(), entry.test.status));
    html! {
        @if !failures.is_empty() {
            section.failures {
                h2 { "Failures " span.count { (text::number(failures.len())) } }
                ol { @for entry in failures.iter().take(LISTED) { (failure(subject, entry)) } }
                @if failures.len() > LISTED {
                    p.unscripted { "The other " (text::number(failures.len() - LISTED)) " are in " code { "results.json" } "." }
                }
                p.more.scripted hidden { (list_link("q=is:failing", "All failures in the test list")) }
            }
        }
    }
}

pub fn outside_tests(errors: &[RunError]) -> Markup {
    html! {
        @if !errors.is_empty() {
            section.run-errors {
                h2 { "Errors outside tests " span.count { (text::number(errors.len())) } }
                ol {
                    @for RunError { title, error } in errors.iter().take(LISTED) {
                        @let parts = [&*error.message, error.snippet.as_deref().unwrap_or_default(), &error.stack];
                        li {
                            h3 { (icon(Status::Broken)) " " (text::one_line(title)) }
                            (message(&parts.join("\n\n")))
                        }
                    }
                }
            }
        }
    }
}

fn failure(subject: &Subject, entry: &Entry) -> Markup {
    let test = entry.test;
    let place = html! { b class=(test.status.name()) { (test.status) } " " (entry.place()) };
    let evidence = test.deciding_attempt().map(|attempt| evidence(subject, attempt)).unwrap_or_default();
    html! {
        li id=(entry.anchor()) {
            h3 {
                span aria-hidden="true" { (icon(test.status)) } " "
                a data-href={ "#" (entry.anchor()) } { (text::one_line(&test.full_title())) }
                @if entry.is_new_failure() { " " span.badge.new-failure { "new failure" } }
                @if test.is_quarantined() { " " span.badge { "quarantined" } }
            }
            p.muted { (dotted([place].into_iter().chain(evidence))) }
            (message(test.failure.as_ref().map_or(&test.reason, |failure| &failure.message)))
        }
    }
}

fn evidence(subject: &Subject, attempt: &Attempt) -> Vec<Markup> {
    let files = attempt.attachments.iter().filter(|_| !subject.single_file).filter_map(|attachment| {
        let file = subject.file_of(attachment)?;
        Some(html! { a href={ "attachments/" (file) } { (text::one_line(&attachment.name)) } })
    });
    let traces = [(&attempt.trace_url, "Endform trace"), (&attempt.otel_trace_url, "OpenTelemetry trace")];
    traces.into_iter().filter_map(|(url, name)| web_link(url.as_deref(), name)).chain(files.take(8)).collect()
}

/// The first lines, with the rest folded.
fn message(message: &str) -> Markup {
    let message = text::plain(message);
    let message = message.trim_end();
    let fold = message.match_indices('\n').nth(LINES_SHOWN).map_or(message.len(), |(at, _)| at);
    let (shown, rest) = message.split_at(fold);
    html! {
        pre { (shown.trim_end()) }
        @if !rest.is_empty() {
            details { summary { (text::plural(rest.lines().count() - 1, "more line")) } pre { (rest) } }
        }
    }
}
