//! `trend`: how the runs' figures have moved.

use anyhow::Result;
use foldhash::HashMap;
use itertools::Itertools;

use super::parts::{commit_cell, day, key, run_cell, run_tag};
use super::period::{self, Period};
use crate::model::{Counts, Key, Rate, RunHeader, Status};
use crate::query::Item;
use crate::report::parts::{group_cell, group_header, sorted_groups, title_case};
use crate::report::{Block, Cell, Chart, ChartKind, Context, Metric, Report, ReportData, Section, Series, Table, Unit};

/// With more runs than this, a chart has a point for each day.
const CHARTED_RUNS: usize = 31;

pub struct Trend;

impl Report for Trend {
    fn name(&self) -> &str {
        "trend"
    }

    fn aliases(&self) -> &[&str] {
        &["trends"]
    }

    fn description(&self) -> &str {
        "The pass rate, counts and duration of each run over time"
    }

    fn collect(&self, context: &Context) -> Result<ReportData> {
        period::report("Trend", context, None, |period, data| {
            let runs = counted_runs(period)?;
            let rate = |run: Option<&Counted>| run.and_then(|(_, counts)| counts.pass_rate());
            data.metrics = vec![
                Metric::new("runs", "Runs", runs.len()),
                Metric::new("first_pass_rate", "First pass rate", rate(runs.first())),
                Metric::new("last_pass_rate", "Last pass rate", rate(runs.last())),
                Metric::new("pass_rate", "Overall pass rate", sum(&runs).pass_rate()),
            ];
            data.lead = vec![Section::new("", charts(&runs))];
            data.table = Table { caption: Some("Runs".into()), ..grouped(period, &runs)?.without_empty_columns() };
            Ok(())
        })
    }
}

pub fn charts(runs: &[Counted]) -> Vec<Block> {
    let points = points(runs);
    let durations = points
        .iter()
        .map(|(_, runs)| Some(runs.iter().map(|(run, _)| run.duration as f64).sum::<f64>() / runs.len() as f64));
    let duration = Series { name: "Duration".into(), status: None, values: durations.collect() };
    let troubles = [Status::Failed, Status::Broken, Status::Warning];
    vec![
        pass_rate_chart(runs),
        status_chart("Tests that did not pass cleanly", &points, &troubles),
        chart("Duration of a run", ChartKind::Line, Unit::Millis, &points, vec![duration]),
    ]
}

/// A run with the counts of its selected tests.
pub type Counted<'a> = (&'a RunHeader, Counts);

pub fn counted_runs<'a>(period: &Period<'a>) -> Result<Vec<Counted<'a>>> {
    if !period.is_narrowed()? {
        return Ok(period.runs.iter().map(|run| (*run, run.counts)).collect());
    }
    Ok(count_groups(period, &[period.all_tests()?.iter().collect()]).concat())
}

/// For each group of tests, its counts in each run that can be read.
fn count_groups<'a>(period: &Period<'a>, groups: &[Vec<&Item>]) -> Vec<Vec<Counted<'a>>> {
    let mut groups_of = HashMap::<Key, Vec<usize>>::default();
    for (group, items) in groups.iter().enumerate() {
        items.iter().for_each(|item| groups_of.entry(key(item)).or_default().push(group));
    }
    let mut counted = vec![Vec::new(); groups.len()];
    for &run in &period.runs {
        let Some(outcomes) = period.history.outcomes(run) else { continue };
        let mut counts = vec![Counts::default(); groups.len()];
        for outcome in outcomes {
            let groups = groups_of.get(&outcome.key).into_iter().flatten();
            groups.for_each(|group| counts[*group].add(outcome.status, outcome.quarantined));
        }
        counted.iter_mut().zip(counts).for_each(|(counted, counts)| counted.push((run, counts)));
    }
    counted
}

fn grouped(period: &Period, runs: &[Counted]) -> Result<Table> {
    let Some(field) = period.context.group_by()? else { return Ok(runs_table(runs)) };
    let items = period.all_tests()?;
    let (names, groups): (Vec<_>, Vec<_>) = sorted_groups(&field, &items).into_iter().unzip();
    let mut table = runs_table(&[]);
    table.headers.insert(0, group_header(&field));
    for (name, runs) in names.iter().zip(count_groups(period, &groups)) {
        table.rows.extend(runs_table(&runs).rows.into_iter().map(|row| [vec![group_cell(&field, name)], row].concat()));
    }
    Ok(table)
}

/// A row for each run, the newest first. Its last column is for notes.
pub fn runs_table(runs: &[Counted]) -> Table {
    let statuses = Status::ALL.map(|status| title_case(status.name()));
    let headers = ["Run", "Time", "Branch", "Commit", "Verdict"].into_iter().chain(statuses.iter().map(String::as_str));
    let rows = runs.iter().rev().map(|(run, counts)| {
        let build = &run.build;
        let mut row = vec![run_cell(run), Cell::Time(run.start), build.branch.as_deref().into(), commit_cell(build)];
        row.push((*counts == run.counts).then_some(run.status).into());
        row.extend(Status::ALL.map(|status| counts.of(status).into()));
        row.extend([
            counts.pass_rate().into(),
            Cell::Duration(run.duration),
            (!run.is_complete()).then_some("Incomplete").into(),
        ]);
        row
    });
    Table::new(headers.chain(["Pass Rate", "Duration", "Note"]), rows.collect())
}

pub fn sum(runs: &[Counted]) -> Counts {
    runs.iter().map(|(_, counts)| *counts).sum()
}

/// A category of a chart, and its runs.
type Point<'a> = (String, &'a [Counted<'a>]);

pub fn days<'a>(runs: &'a [Counted]) -> Vec<Point<'a>> {
    runs.chunk_by(|(a, _), (b, _)| day(a.start) == day(b.start)).map(|runs| (day(runs[0].0.start), runs)).collect()
}

fn points<'a>(runs: &'a [Counted]) -> Vec<Point<'a>> {
    match days(runs) {
        days if days.len() == runs.len() || (runs.len() > CHARTED_RUNS && days.len() > 3) => days,
        _ => runs.chunks(1).map(|run| (run_tag(run[0].0.number), run)).collect(),
    }
}

pub fn pass_rate_chart(runs: &[Counted]) -> Block {
    let points = points(runs);
    let values = points.iter().map(|(_, runs)| sum(runs).pass_rate().map(Rate::percent)).collect();
    let series = Series { name: "Pass rate".into(), status: Some(Status::Passed), values };
    chart("Pass rate", ChartKind::Line, Unit::Percent, &points, vec![series])
}

pub fn status_chart(title: &str, points: &[Point], statuses: &[Status]) -> Block {
    let series = statuses.iter().map(|&status| Series {
        name: status.to_string(),
        status: Some(status),
        values: points.iter().map(|(_, runs)| Some(sum(runs).of(status) as f64)).collect(),
    });
    chart(title, ChartKind::Columns, Unit::Count, points, series.collect())
}

fn chart(title: &str, kind: ChartKind, unit: Unit, points: &[Point], series: Vec<Series>) -> Block {
    let categories = points.iter().map(|(name, _)| name.clone()).collect_vec();
    Block::Chart(Chart { title: title.into(), kind, unit, categories, series })
}
