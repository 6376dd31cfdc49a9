//! `test-history`: each test's results over the runs.

use anyhow::Result;
use foldhash::HashMap;
use itertools::Itertools;

use super::parts::{commit_cell, key, naming_columns, run_cell};
use super::period::{self, Period, ranked};
use crate::history::{Record, records};
use crate::model::{Key, Rate, RunHeader, Status, Test};
use crate::query::Item;
use crate::report::parts::{Column, item_table, title_case};
use crate::report::{Block, Cell, Context, Metric, Report, ReportData, Section, Table};

const RECENT_RESULTS: usize = 20;
/// Up to this many tests are also shown run by run.
const DETAILED_TESTS: usize = 20;
const LEGEND: &str = "Recent results run from old to new, each as the first letter of its status. \
                      Choose a few tests with -target or -filter to see them run by run.";

pub struct TestHistory;

impl Report for TestHistory {
    fn name(&self) -> &str {
        "test-history"
    }

    fn aliases(&self) -> &[&str] {
        &["history"]
    }

    fn description(&self) -> &str {
        "Each test's results over the runs, the least reliable first"
    }

    fn collect(&self, context: &Context) -> Result<ReportData> {
        period::report("Test History", context, None, |period, data| {
            let records = records(period.history, &period.runs);
            let items = worst_first(period, &records)?;
            let of = |item: &Item| &records[&key(item)];
            let letters = |item: &Item| {
                let recent = of(item).statuses.iter().tail(RECENT_RESULTS);
                Cell::Code(recent.filter_map(|status| status.name().chars().next()).collect::<String>().to_uppercase())
            };
            let mut columns = record_columns(&records);
            columns.extend([Column::new("Since", |item| Cell::Time(of(item).since)), Column::new("Recent", letters)]);
            data.metrics = vec![
                Metric::new("tests", "Tests", items.len()),
                Metric::new("runs", "Runs", period.runs.len()),
                Metric::new(
                    "ever_failed",
                    "Failed at least once",
                    items.iter().filter(|item| of(item).statuses.iter().any(|status| status.is_failure())).count(),
                ),
            ];
            data.lead = vec![Section::new("", vec![Block::Text(LEGEND.into())])];
            data.table = Table { caption: Some("Tests".into()), ..item_table(period.context, &items, columns, false)? };
            if items.len() <= DETAILED_TESTS {
                data.sections = run_by_run(period, &items);
            }
            Ok(())
        })
    }
}

pub fn worst_first(period: &Period, records: &HashMap<Key, Record>) -> Result<Vec<Item>> {
    Ok(ranked(period.tests(records.keys().copied())?, records, |record| {
        let counts = record.counts;
        (counts.pass_rate().or(Rate::of(1, 1)), std::cmp::Reverse(counts.warning))
    }))
}

/// Which test it is, how often it had each status, and its last.
pub fn record_columns(records: &HashMap<Key, Record>) -> Vec<Column<'_>> {
    let of = |item: &Item| &records[&key(item)];
    let mut columns = Vec::from(naming_columns());
    columns.push(Column::new("Runs", move |item| of(item).statuses.len()));
    columns.extend(
        Status::ALL.map(|status| Column::new(title_case(status.name()), move |item| of(item).counts.of(status))),
    );
    columns.push(Column::new("Pass Rate", move |item| of(item).counts.pass_rate()));
    columns.push(Column::new("Last Status", move |item| of(item).statuses.last().copied()));
    columns
}

fn run_by_run(period: &Period, items: &[Item]) -> Vec<Section> {
    let mut rows: HashMap<Key, Vec<Vec<Cell>>> = items.iter().map(|item| (key(item), Vec::new())).collect();
    let mut titles = HashMap::default();
    for run in period.runs.iter().rev() {
        for outcome in period.history.outcomes(run).unwrap_or_default() {
            let Some(rows) = rows.get_mut(&outcome.key) else { continue };
            let cause = outcome.cause.map(|cause| {
                titles
                    .entry(cause)
                    .or_insert_with(|| cause_title(period, run, outcome.key).unwrap_or(cause.to_string()))
                    .clone()
            });
            let notes = [
                outcome.flaky.then(|| "Passed on a retry".into()),
                cause,
                outcome.quarantined.then(|| "Quarantined".into()),
            ];
            rows.push(vec![
                run_cell(run),
                Cell::Time(run.start),
                run.build.branch.as_deref().into(),
                commit_cell(&run.build),
                outcome.status.into(),
                Cell::Duration(outcome.total_duration()),
                notes.into_iter().flatten().reduce(|notes, note| format!("{notes}; {note}")).into(),
            ]);
        }
    }
    let section = |test: &Test| {
        let headers = ["Run", "Time", "Branch", "Commit", "Status", "Duration", "Cause or Note"];
        let table = Table::new(headers, rows.remove(&test.key).unwrap_or_default());
        Section::new(test.name(), vec![Block::Table(table.without_empty_columns())])
    };
    items.iter().filter_map(Item::test).map(section).collect()
}

fn cause_title(period: &Period, run: &RunHeader, test: Key) -> Option<String> {
    let run = period.history.open(run)?;
    Some(run.tests.into_iter().find(|found| found.key == test)?.failure?.cause.title)
}
