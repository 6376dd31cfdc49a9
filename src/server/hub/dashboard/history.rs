//! The stored runs, and each plan's trends and flaky tests.

use anyhow::Result;
use itertools::Itertools;
use maud::{Markup, PreEscaped, html};

use super::{badge, table, tally};
use crate::format::document::Html;
use crate::history::{History, flakiness};
use crate::model::RunHeader;
use crate::report::{ReportData, Section, trend};
use crate::server::hub::Hub;
use crate::text;

const RECENT_RUNS: usize = 10;
const LISTED_RUNS: usize = 200;
const LISTED_PLANS: usize = 5;
const LISTED_TESTS: usize = 15;

pub fn sections(hub: &Hub) -> Result<Markup> {
    let listing = hub.store.list()?;
    let newest_first = listing.runs.iter().rev().take(LISTED_RUNS).collect_vec();
    let (recent, earlier) = newest_first.split_at(RECENT_RUNS.min(newest_first.len()));
    let latest = newest_first.iter().unique_by(|run| &run.plan).take(LISTED_PLANS).collect_vec();
    let names_plans = latest.iter().any(|run| run.plan.is_some());
    Ok(html! {
        h2 { "Runs" }
        @if !listing.damaged.is_empty() {
            p.report-notice.is-broken { (text::plural(listing.damaged.len(), "stored run")) " cannot be read; see " code { "runform runs" } "." }
        }
        @if recent.is_empty() {
            p.quiet { "No run is stored yet. Give the reporter this address as its " code { "server" } " option." }
        } @else {
            (runs("Runs", recent, names_plans))
        }
        @if !earlier.is_empty() {
            details { summary { (text::plural(earlier.len(), "earlier run")) } (runs("Earlier runs", earlier, names_plans)) }
        }
        @for run in latest { (plan(hub, run, names_plans)?) }
    })
}

fn runs(label: &str, runs: &[&RunHeader], names_plans: bool) -> Markup {
    let headers = ["Run", "Status", "Tests", "Pass rate", "Duration", "Code", "Plan"];
    let rows = html! {
        @for run in runs {
            tr {
                td.whole { a href={ "runs/" (run.id) "/" } { "@tr-" (run.number) " · " (text::time(run.start)) } }
                td { (badge(run.status)) }
                td.tally {
                    (tally(&run.counts, run.counts.total))
                    @if let Some(problem) = run.problems.first() { p.problem { "Incomplete: " (text::cut_end(problem, 200)) } }
                }
                td { @if let Some(rate) = run.counts.pass_rate() { (rate) } }
                td.whole { (text::duration(run.duration)) }
                td.long { @if let Some(branch) = &run.build.branch { (branch) " " } code { (run.build.short_commit().unwrap_or_default()) } }
                @if names_plans { td { (run.plan_name()) } }
            }
        }
    };
    table(label, &headers[..headers.len() - usize::from(!names_plans)], rows)
}

fn plan(hub: &Hub, latest: &RunHeader, is_named: bool) -> Result<Markup> {
    let heading = |topic: &str| if is_named { format!("{topic} of {}", latest.plan_name()) } else { topic.into() };
    // One damaged run is no reason to show nothing else.
    let Ok(run) = hub.store.open(&latest.id) else { return Ok(Markup::default()) };
    let history = History::up_to(&run, &hub.store, &hub.project.settings)?;
    let window = history.window(history.runs());
    let found = flakiness(&history, &window);
    let flaky = run.tests.iter().filter_map(|test| Some((test, found.get(&test.key)?)));
    let flaky = flaky.sorted_by_key(|(_, found)| std::cmp::Reverse((found.flaky_runs, found.cost))).collect_vec();
    Ok(html! {
        @if window.len() > 1 { div.trends { (PreEscaped(Html::fragment(&trends(heading("Trends"), &window))?)) } }
        h2 { (heading("Flaky tests")) }
        p.quiet {
            (text::plural(flaky.len(), "test")) " gave different results for the same code in the last "
            (text::plural(window.len(), "run")) "."
        }
        @if !flaky.is_empty() {
            (table(&heading("Flaky tests"), &["Test", "File", "Flaky in", "Time lost", "Last"], html! {
                @for (test, found) in flaky.iter().take(LISTED_TESTS) {
                    tr {
                        td.long { a href={ "runs/" (latest.id) "/#test/" (test.key) } { (text::plain(&test.name())) } }
                        td.long { code { (test.file) ":" (test.line) } }
                        td.whole { (found.flaky_runs) " of " (text::plural(found.executed_runs as usize, "run")) }
                        td.whole { (text::duration(found.cost)) }
                        td.whole { (text::time(found.last)) }
                    }
                }
            }))
        }
    })
}

/// The charts of the `trend` report.
fn trends(heading: String, runs: &[&RunHeader]) -> ReportData {
    let charts = trend::charts(&runs.iter().map(|run| (*run, run.counts)).collect_vec());
    ReportData { lead: vec![Section::new(heading, charts)], ..ReportData::default() }
}
