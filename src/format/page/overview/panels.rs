//! The short lists that answer first: what newly broke, why, what is flaky and what is in quarantine.

use std::cmp::Reverse;

use itertools::Itertools;
use maud::{Markup, html};

use super::{Entry, Subject};
use crate::format::page::marks::{dotted, icon, list_link};
use crate::history::{CauseGroup, Change};
use crate::model::Status;
use crate::text;

const LISTED: usize = 5;

pub fn render(subject: &Subject, entries: &[Entry]) -> Markup {
    let new = those(entries, |entry| entry.is_new_failure());
    let (comparison, nothing_new) = match comparison(subject, entries) {
        remark if new.is_empty() => (None, remark),
        remark => (remark, None),
    };
    let new_failures = comparison.map(|remark| {
        let panel = Panel { heading: "New failures", params: "q=change:new-failure+-is:quarantined", remark };
        panel.of(&new, |entry| test_row(entry, "", &entry.test.reason))
    });
    let panels = [new_failures, causes(subject), flaky(entries), quarantined(entries)];
    let fillers = [warnings(entries), slowest(entries)];
    html! {
        @if let Some(remark) = nothing_new.filter(|_| !entries.is_empty()) {
            p.note { b { "No new failures" } " " (remark) }
        }
        div.panels { @for panel in panels.into_iter().chain(fillers).flatten().take(4) { (panel) } }
    }
}

struct Panel<'a> {
    heading: &'a str,
    /// Finds all of its tests in the list.
    params: &'a str,
    remark: Markup,
}

impl Panel<'_> {
    fn of<T>(self, items: &[T], row: impl Fn(&T) -> Markup) -> Markup {
        // One more row takes little more room than a link to it.
        let listed = if items.len() == LISTED + 1 { items.len() } else { LISTED };
        html! {
            section.panel {
                header {
                    h2 { (self.heading) " " span.count { (text::number(items.len())) } }
                    p.muted { (self.remark) }
                }
                ul { @for item in items.iter().take(listed) { li { (row(item)) } } }
                @if items.len() > listed {
                    p.more { (list_link(self.params, format!("and {} more", text::number(items.len() - listed)))) }
                }
            }
        }
    }
}

fn test_row(entry: &Entry, figure: &str, remark: &str) -> Markup {
    let (title, address) = (entry.test.full_title(), format!("#{}", entry.anchor()));
    html! {
        (icon(entry.test.status)) " "
        span.lines title=(text::plain(format!("{title}\n{remark}").trim_end())) {
            a href=[entry.test.status.is_failure().then_some(&address)] data-href=(address) { (text::one_line(&title)) }
            " " small { (entry.place()) @if !remark.is_empty() { " · " (text::one_line(remark)) } }
        }
        @if !figure.is_empty() { " " span.figure { (figure) } }
    }
}

fn those<'a>(entries: &[Entry<'a>], is: impl Fn(&Entry) -> bool) -> Vec<Entry<'a>> {
    entries.iter().copied().filter(is).collect()
}

/// Names the baseline, and what else changed.
fn comparison(subject: &Subject, entries: &[Entry]) -> Option<Markup> {
    let baseline = subject.triage.baseline.as_ref()?;
    let others = [(Change::StillFailing, "still failing"), (Change::Fixed, "fixed"), (Change::New, "new")];
    let others = others.into_iter().filter_map(|(change, words)| {
        let count = entries.iter().filter(|entry| entry.triage.change == Some(change)).count();
        let params = format!("q=change:{}", words.replace(' ', "-"));
        (count > 0).then(|| list_link(&params, format!("{} {words}", text::number(count))))
    });
    Some(dotted([html! { "against " (text::one_line(&baseline.name)) }].into_iter().chain(others)))
}

fn causes(subject: &Subject) -> Option<Markup> {
    let Subject { run, triage, .. } = subject;
    let failures: usize = triage.causes.iter().map(|cause| cause.tests.len()).sum();
    let row = |cause: &CauseGroup| {
        let tests = || cause.tests.iter().map(|index| &run.tests[*index]);
        let files = tests().map(|test| &test.file).unique().collect_vec();
        html! {
            (icon(tests().map(|test| test.status).min().unwrap_or(Status::Failed))) " "
            span.lines title=(text::one_line(&cause.title)) {
                (list_link(&format!("q=cause:{}", cause.id), text::one_line(&cause.title))) " "
                small {
                    @if let [file] = files[..] { (text::one_line(file)) } @else { (text::plural(files.len(), "file")) }
                    @if cause.first_seen.run != run.header.id {
                        " · first seen " (text::time(cause.first_seen.start))
                    } @else if triage.trend.len() > 1 {
                        " · first seen in this run"
                    }
                }
            }
            " " span.figure { (text::plural(cause.tests.len(), "test")) }
        }
    };
    let remark = html! {
        "of " (text::plural(failures, "failure"))
        @if triage.baseline.is_none() { ", with no earlier run to compare" }
    };
    (failures > 0)
        .then(|| Panel { heading: "Causes", params: "q=is:failing&group=cause", remark }.of(&triage.causes, row))
}

fn flaky(entries: &[Entry]) -> Option<Markup> {
    let mut tests = those(entries, |entry| entry.test.flaky || entry.triage.flakiness.is_some());
    tests.sort_by_key(|entry| Reverse((entry.test.flaky, entry.triage.flakiness.map(|past| past.flaky_runs))));
    let now = tests.iter().filter(|entry| entry.test.flaky).count();
    let remark = html! {
        @match (now, tests.len() - now) {
            (_, 0) => "in this run",
            (0, _) => "in recent runs, none in this one",
            (now, before) => { (text::number(now)) " in this run, " (text::number(before)) " in recent ones" }
        }
    };
    let row = |entry: &Entry| {
        let past = entry.triage.flakiness.filter(|past| past.executed_runs > 1);
        let figure = past.map(|past| format!("{} of {} runs", past.flaky_runs, past.executed_runs));
        test_row(entry, &figure.unwrap_or_default(), if entry.test.flaky { &entry.test.reason } else { "" })
    };
    (!tests.is_empty()).then(|| Panel { heading: "Flaky", params: "q=is:flaky", remark }.of(&tests, row))
}

fn quarantined(entries: &[Entry]) -> Option<Markup> {
    let mut tests = those(entries, |entry| entry.test.is_quarantined());
    tests.sort_by_key(|entry| entry.test.status);
    let remark = html! { "shown with their true status; they do not fail the run" };
    let row = |entry: &Entry| test_row(entry, "", entry.test.quarantine.as_ref().map_or("", |held| &held.rule));
    (!tests.is_empty()).then(|| Panel { heading: "Quarantined", params: "q=is:quarantined", remark }.of(&tests, row))
}

fn warnings(entries: &[Entry]) -> Option<Markup> {
    let tests = those(entries, |entry| entry.test.status == Status::Warning && !entry.test.flaky);
    let panel = Panel { heading: "Warnings", params: "q=status:warning", remark: html! { "other than flaky tests" } };
    (!tests.is_empty()).then(|| panel.of(&tests, |entry| test_row(entry, "", &entry.test.reason)))
}

/// Only where no failure has a better claim to the room.
fn slowest(entries: &[Entry]) -> Option<Markup> {
    let ran = entries.iter().filter(|entry| entry.test.status != Status::Skipped);
    let tests = ran.k_largest_by_key(LISTED, |entry| entry.test.duration()).collect_vec();
    let total: u64 = entries.iter().map(|entry| entry.test.duration()).sum();
    let remark = html! { "of " (text::duration(total)) " in all tests together" };
    let is_wanted = !tests.is_empty() && !entries.iter().any(|entry| entry.test.fails_the_run());
    let row = |entry: &&Entry| test_row(entry, &text::duration(entry.test.duration()), "");
    is_wanted.then(|| Panel { heading: "Slowest", params: "sort=slowest", remark }.of(&tests, row))
}
