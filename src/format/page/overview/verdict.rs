//! The run's status, its counts, and the build that it tested.

use maud::{Markup, html};

use super::{Entry, Subject};
use crate::format::page::marks::{colour, dotted, icon, list_link, web_link};
use crate::model::{Counts, RunHeader, Status};
use crate::text;

pub fn render(subject: &Subject, entries: &[Entry]) -> Markup {
    let header = &subject.run.header;
    html! {
        section.verdict {
            h1 {
                span class={ "word " (header.status.name()) } {
                    span aria-hidden="true" { (icon(header.status)) } " " (header.status)
                }
                " " span.headline { (headline(header, entries)) }
            }
            p.facts { (dotted(facts(header))) }
            (counts(&header.counts))
            (shares(&header.counts))
        }
    }
}

/// Why the run has its status.
fn headline(header: &RunHeader, entries: &[Entry]) -> String {
    let count = |is: fn(&Entry) -> bool| entries.iter().filter(|entry| is(entry)).count();
    let Counts { total, passed, warning, skipped, .. } = header.counts;
    let (failing, new) = (count(|entry| entry.test.fails_the_run()), count(|entry| entry.is_new_failure()));
    let quarantined = header.counts.failed + header.counts.broken - failing;
    let all = text::plural(total, "test");
    let lead = match total {
        0 => "No tests ran".to_owned(),
        _ if failing > 0 => format!("{} of {all} failing", text::number(failing)),
        _ if skipped == total => format!("{all} skipped"),
        _ if passed + warning + skipped == total => format!("{} passed", text::plural(passed + warning, "test")),
        _ => format!("{} of {all} passed", text::number(passed + warning)),
    };
    let held = if failing > 0 { "more" } else { "failing" };
    let remarks = [
        (new > 0).then(|| format!("{} new", text::number(new))),
        (failing == 0 && warning > 0).then(|| format!("{} with a warning", text::number(warning))),
        (failing == 0 && (1..total).contains(&skipped)).then(|| format!("{} skipped", text::number(skipped))),
        (quarantined > 0).then(|| format!("{} {held} in quarantine", text::number(quarantined))),
        (!header.errors.is_empty()).then(|| format!("{} outside tests", text::plural(header.errors.len(), "error"))),
        (!header.is_complete()).then(|| "results missing".to_owned()),
    ];
    remarks.into_iter().flatten().fold(lead, |line, remark| format!("{line}, {remark}"))
}

fn facts(header: &RunHeader) -> impl Iterator<Item = Markup> {
    let build = &header.build;
    let commit = build.short_commit().map(|commit| {
        let hash = html! { code { (commit) } };
        html! {
            (web_link(build.commit_url.as_deref(), &hash).unwrap_or(hash))
            @if let Some(subject) = &build.commit_subject { " " (text::cut_end(&text::one_line(subject), 72)) }
            @if build.dirty { " (with local changes)" }
        }
    });
    let facts = [
        Some(html! { time datetime=(text::iso_time(header.start)) { (text::time(header.start)) } }),
        Some(html! { (text::duration(header.duration)) }),
        build.branch.as_ref().map(|branch| html! { b { (text::one_line(branch)) } }),
        commit,
        web_link(build.pull_request_url.as_deref(), "Pull request"),
        web_link(build.ci_url.as_deref(), "CI job"),
        web_link(header.endform_report_url.as_deref(), "Endform report"),
    ];
    facts.into_iter().flatten()
}

fn counts(counts: &Counts) -> Markup {
    html! {
        ul.counts {
            @for status in Status::ALL {
                li.none[counts.of(status) == 0] {
                    (list_link(&format!("q=status:{}", status.name()), html! {
                        b { (text::number(counts.of(status))) } " "
                        span { span aria-hidden="true" { (icon(status)) } " " (status) }
                    }))
                }
            }
            li.rate {
                div title="(passed + warning) ÷ (total − skipped)" {
                    b { (counts.pass_rate().map_or("–".to_owned(), |rate| rate.to_string())) } " " span { "Pass rate" }
                }
            }
        }
    }
}

/// One bar of all tests, in which even a single failure among thousands shows.
fn shares(counts: &Counts) -> Markup {
    let width = |status| match counts.of(status) {
        0 => 0,
        count => (count * 1000 / counts.total).max(4),
    };
    let mut end = 0;
    let parts = Status::ALL.map(|status| {
        end += width(status);
        (status, end - width(status))
    });
    html! {
        @if counts.total > 0 {
            svg.shares width="100%" height="6" viewBox={ "0 0 " (end) " 1" } preserveAspectRatio="none" aria-hidden="true" {
                @for (status, x) in parts {
                    rect class=(status.name()) x=(x) width=(width(status)) height="1" fill=(colour(status)) {}
                }
            }
        }
    }
}
