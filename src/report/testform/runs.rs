//! The reports about runs and plans.

use std::sync::Arc;

use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;

use super::{assignee_column, id_column, level_column, title_column, was_executed};
use crate::model::Rate;
use crate::query::{Item, Resource, RunStats, Scope, Stats, runs_of};
use crate::report::parts::{Column, grouped_table, item_table, overview, status_metrics, tally_cells, tally_headers};
use crate::report::{Cell, Context, Metric, ReportData, Table, framed};

/// A run's status is the first of these that any of its results has.
const WORST_FIRST: [&str; 7] = ["failed", "ambiguous", "undefined", "blocked", "pending", "skipped", "passed"];

pub fn run_summary(context: &Context) -> Result<ReportData> {
    let items = of_runs(context, Scope::Run)?;
    let (whole, runs) = (Stats::of(items.iter().copied()), RunStats::of(items.iter().copied()));
    let row = |(run, results): (&Resource, Vec<&Item>)| {
        let stats = Stats::of(results.iter().copied());
        let ending = vec![stats.pass_rate().into(), run_status(run)];
        [vec![run.id.as_str().into()], tally_cells(&stats, &whole), ending].concat()
    };
    let headers = [vec!["Test Run".into()], tally_headers(&whole), vec!["Pass Rate".into(), "Status".into()]].concat();
    let rows = |items: &[&Item]| results_under(items, |item| item.run.as_slice()).map(row).collect();
    let mut metrics = vec![
        Metric::new("Total Test Runs", "Test runs", runs.runs),
        Metric::new("active_runs", "Active runs", runs.active),
        Metric::new("closed_runs", "Closed runs", runs.closed),
        Metric::new("total_cases", "Results", whole.counts.total),
    ];
    metrics.extend(status_metrics(&whole));
    Ok(ReportData {
        metrics,
        table: grouped_table(context, items, headers, rows)?,
        ..framed("Test Run Summary", context)?
    })
}

pub fn run_details(context: &Context) -> Result<ReportData> {
    let results = context.results()?.iter().filter(|item| item.run.is_some()).cloned().collect_vec();
    let columns = vec![
        Column::run(),
        id_column("Test Case ID"),
        title_column(),
        Column::status(),
        level_column("Priority"),
        assignee_column(),
        Column::project(),
        Column::quarantine(),
    ];
    let mut metrics = vec![
        Metric::new("total_runs", "Test runs", runs_of(&results).len()),
        Metric::new("total_cases", "Results", results.len()),
    ];
    metrics.extend(status_metrics(&Stats::of(&results)));
    Ok(ReportData {
        metrics,
        lead: overview(context, &results)?,
        table: Table { caption: Some("Results".into()), ..item_table(context, &results, columns, true)? },
        results: Some(results),
        ..framed("Test Run Detailed Report", context)?
    })
}

pub fn plan_summary(context: &Context) -> Result<ReportData> {
    fn plans_of(item: &Item) -> &[Arc<Resource>] {
        item.resource().filter(|own| own.scope == Scope::Plan).map_or(item.plans(), std::slice::from_ref)
    }
    let mut items = of_runs(context, Scope::Plan)?;
    items.retain(|item| !plans_of(item).is_empty());
    let whole = Stats::of(items.iter().copied());
    let row = |(plan, results): (&Resource, Vec<&Item>)| {
        let settled = results.iter().filter(|item| was_executed(item) || item.status() == "skipped").count();
        let start = vec![plan.id.as_str().into(), plan.title().into(), runs_of(results.iter().copied()).len().into()];
        let progress = Rate::of(settled, results.len());
        let stats = Stats::of(results);
        [start, tally_cells(&stats, &whole), vec![stats.pass_rate().into(), progress.into()]].concat()
    };
    let (before, after) =
        (["Plan ID", "Title", "Linked Runs"].map(String::from), ["Pass Rate", "Progress"].map(String::from));
    let headers = [&before[..], &tally_headers(&whole), &after].concat();
    let mut metrics = vec![
        Metric::new("total_plans", "Test plans", RunStats::of(items.iter().copied()).plans),
        Metric::new("total_cases", "Results", whole.counts.total),
    ];
    metrics.extend(status_metrics(&whole));
    let table = grouped_table(context, items, headers, |items| results_under(items, plans_of).map(row).collect())?;
    Ok(ReportData { metrics, table, ..framed("Test Plan Summary", context)? })
}

/// The selected results that are in a run. Runs or plans that have no result at all stand for themselves.
fn of_runs(context: &Context, scope: Scope) -> Result<Vec<&Item>> {
    let with_results = runs_of(context.query()?.items.iter().filter(|item| item.is_case()));
    let has_results = |own: &Arc<Resource>| {
        with_results.iter().flat_map(|run| run.plans.iter().chain([*run])).any(|other| Arc::ptr_eq(own, other))
    };
    let is_empty = |item: &Item| item.scope() == scope && !item.resource().is_some_and(has_results);
    Ok(context.items()?.iter().filter(|item| (item.is_case() && item.run.is_some()) || is_empty(item)).collect())
}

/// Each run or plan that `owners` names, with the results under it.
fn results_under<'a>(
    items: &[&'a Item],
    owners: impl Fn(&'a Item) -> &'a [Arc<Resource>],
) -> impl Iterator<Item = (&'a Resource, Vec<&'a Item>)> {
    let mut under = IndexMap::new();
    for item in items {
        for owner in owners(item) {
            let (_, results) = under.entry(&owner.id).or_insert((&**owner, Vec::new()));
            results.extend(item.is_case().then_some(*item));
        }
    }
    under.into_values()
}

/// Of the whole run. A managed run's stored status can contradict its results, so they decide.
fn run_status(run: &Resource) -> Cell {
    if let Some(verdict) = run.verdict() {
        return verdict.into();
    }
    let worst =
        WORST_FIRST.into_iter().find(|worst| run.results().any(|(_, status)| status.eq_ignore_ascii_case(worst)));
    Cell::Status(worst.map_or_else(|| run.status().into(), Into::into))
}
