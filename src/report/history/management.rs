//! `management`: AskUI's Management Report, whose first page is a sign-off.

use anyhow::Result;
use foldhash::HashMap;
use itertools::Itertools;

use super::parts::{commit_cell, first_seen, run_cell, selection};
use super::period::{self, Period};
use super::test_history::{record_columns, worst_first};
use super::trend::{Counted, counted_runs, days, pass_rate_chart, runs_table, status_chart, sum};
use crate::history::{Problem, Record, records};
use crate::model::{Counts, Key, Rate, Status};
use crate::query::Item;
use crate::report::parts::{hidden_metric, item_table};
use crate::report::{Block, Cell, Chart, ChartKind, Context, Metric, Report, ReportData, Section, Series, Table, Unit};
use crate::settings::Reach;
use crate::{status, text};

const THIRTY_DAYS: Reach = Reach::Hours(30 * 24);
/// So that the sign-off stays on one page.
const OPEN_PROBLEMS: usize = 5;
const CHARTED_TESTS: usize = 20;
const TITLE_LIMIT: usize = 110;
/// The variables that the sign-off shows if they are set, with their labels.
const COVER: [(&str, &str); 5] = [
    ("version", "Software version"),
    ("author", "Author"),
    ("recipient", "Recipient"),
    ("reference", "Reference"),
    ("remarks", "Remarks"),
];
const FORMULA: &str = "The pass rate is (passed + warning) ÷ (passed + warning + failed + broken). \
                       Skipped tests are listed and not counted. Quarantined tests count under their true status.";

pub struct Management;

impl Report for Management {
    fn name(&self) -> &str {
        "management"
    }

    fn aliases(&self) -> &[&str] {
        &["management-report", "sign-off"]
    }

    fn description(&self) -> &str {
        "A sign-off page, then the figures of every test and run in a date range"
    }

    fn collect(&self, context: &Context) -> Result<ReportData> {
        period::report("Management Report", context, Some(THIRTY_DAYS), |period, data| {
            let (runs, records) = (counted_runs(period)?, records(period.history, &period.runs));
            let items = worst_first(period, &records)?;
            let verdict = verdict(period)?;
            data.verdict = Some(verdict);
            data.metrics = metrics(sum(&runs), runs.len(), items.len());
            data.metadata.extend([("kind".into(), "management-report".into()), ("schemaVersion".into(), 1.into())]);
            data.metadata.insert("allGreen".into(), (sum(&runs).pass_rate() == Rate::of(1, 1)).into());

            let mut figures = vec![Block::Text(FORMULA.into())];
            figures.extend(failure_rates(&items, &records));
            figures.push(status_chart("Tests per day", &days(&runs), &Status::ALL));
            data.lead = vec![
                sign_off(period, verdict, &runs),
                open_problems(period)?,
                Section { new_page: true, ..Section::new("Overview", figures) },
                Section::new("Runs", vec![Block::Table(all_runs(period, &runs))]),
            ];
            let table = item_table(period.context, &items, record_columns(&records), false)?;
            data.table = Table { caption: Some("Tests".into()), ..table };
            data.results = Some(items.clone());
            Ok(())
        })
    }
}

/// Of the last run, as far as its tests are selected.
fn verdict(period: &Period) -> Result<Status> {
    let run = &period.history.run.header;
    if !period.is_narrowed()? {
        return Ok(run.status);
    }
    let tests = period.context.selected_tests()?.filter_map(|(_, item)| item.test().cloned()).collect_vec();
    Ok(status::of_run(&tests, !run.is_complete() || !run.errors.is_empty()))
}

/// Under AskUI's keys, in which `passed` includes the warnings.
fn metrics(counts: Counts, runs: usize, tests: usize) -> Vec<Metric> {
    vec![
        Metric::new("runs", "Runs", runs),
        Metric::new("tests", "Tests", tests),
        Metric::new("executed", "Executions", counts.total - counts.skipped),
        hidden_metric("passed", counts.passed + counts.warning),
        Metric::new("verdict_passed", "Passed", counts.passed),
        Metric::new("failed", "Failed", counts.failed),
        Metric::new("warnings", "Warning", counts.warning),
        Metric::new("broken", "Broken", counts.broken),
        Metric::new("notCounted", "Skipped", counts.skipped),
        Metric::new("passRate", "Pass rate", counts.pass_rate()),
    ]
}

/// Of failing, not passing, so that the worst tests have the longest bars. Tests that never failed are left out.
fn failure_rates(worst_first: &[Item], records: &HashMap<Key, Record>) -> Option<Block> {
    let tests = worst_first.iter().filter_map(Item::test);
    let rates = tests.filter_map(|test| {
        let counts = records[&test.key].counts;
        let failures = counts.failed + counts.broken;
        let rate = Rate::of(failures, counts.total - counts.skipped).filter(|_| failures > 0)?;
        Some((test.name(), Some(rate.percent())))
    });
    let (categories, values): (Vec<_>, _) = rates.take(CHARTED_TESTS).unzip();
    let series = vec![Series { name: "Failed or broken".into(), status: Some(Status::Failed), values }];
    let title = "Failure rate per test, worst first".into();
    let chart = Chart { title, kind: ChartKind::Bars, unit: Unit::Percent, categories, series };
    (!chart.categories.is_empty()).then_some(Block::Chart(chart))
}

fn sign_off(period: &Period, verdict: Status, runs: &[Counted]) -> Section {
    let run = &period.history.run.header;
    let counts = runs.last().map(|(_, counts)| *counts).unwrap_or_default();
    let passed = counts.pass_rate().map(|rate| {
        let (passed, executed) = (counts.passed + counts.warning, counts.total - counts.skipped);
        format!("{} of {} passed ({rate})", text::number(passed), text::plural(executed, "executed test"))
    });
    let commit = commit_cell(&run.build);
    let build = [run.build.branch.as_deref().unwrap_or_default(), &commit.text()]
        .into_iter()
        .filter(|part| !part.is_empty())
        .join(" at ");
    let mut facts: Vec<(&str, Cell)> = vec![
        ("Verdict of the last run", verdict.into()),
        ("Last run", format!("{}, {}", run_cell(run).text(), passed.unwrap_or("no test executed".into())).into()),
        ("Build", Some(build).filter(|build| !build.is_empty()).into()),
    ];
    facts.extend(COVER.map(|(name, label)| (label, period.context.variables.get(name).map(String::as_str).into())));
    let facts =
        facts.into_iter().filter(|(_, value)| *value != Cell::Empty).map(|(label, value)| (label.into(), value));
    let trend = (runs.len() > 1).then(|| pass_rate_chart(runs));
    Section::new("Sign-off", [Block::Facts(facts.collect())].into_iter().chain(trend).collect())
}

fn open_problems(period: &Period) -> Result<Section> {
    let (run, triage, selected) = (period.history.run, period.context.triage()?, selection(period.context)?);
    let problems = triage.problems_among(|index| selected[index].is_some() && run.tests[index].fails_the_run());
    let rows = problems.iter().take(OPEN_PROBLEMS).map(|Problem { cause, tests, .. }| {
        vec![
            (*text::cut_end(&cause.title, TITLE_LIMIT)).into(),
            tests.len().into(),
            first_seen(cause, &run.header).into(),
        ]
    });
    let table =
        (!problems.is_empty()).then(|| Block::Table(Table::new(["Cause", "Tests", "First Seen"], rows.collect())));

    let tests = || selected.iter().flatten().filter_map(|item| item.test());
    let mut summary = match problems.len() {
        0 => "No test fails the last run".to_owned(),
        1..=OPEN_PROBLEMS => format!("The last run has {}", Problem::count(&problems)),
        _ => format!("The last run has {}, of which these are the first {OPEN_PROBLEMS}", Problem::count(&problems)),
    };
    let asides = [
        (tests().filter(|test| test.is_quarantined() && test.status.is_failure()).count(), "failed in quarantine"),
        (tests().filter(|test| test.flaky).count(), "passed only on a retry"),
    ];
    let asides = asides
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{} {what}", text::plural(*count, "test")));
    summary += &match asides.collect_vec().join(", and ") {
        asides if asides.is_empty() => ".".into(),
        asides => format!(". Besides, {asides}."),
    };
    Ok(Section::new("Open problems", [Block::Text(summary)].into_iter().chain(table).collect()))
}

/// With the excluded runs, which are marked.
fn all_runs(period: &Period, counted: &[Counted]) -> Table {
    let excluded = period.excluded.iter().map(|run| (*run, run.counts));
    let runs = counted.iter().copied().chain(excluded).sorted_by_key(|(run, _)| run.start).collect_vec();
    let mut table = runs_table(&runs);
    for (row, (run, _)) in table.rows.iter_mut().zip(runs.iter().rev()) {
        if let Some(note) = row.last_mut().filter(|_| period.excluded.contains(run)) {
            *note = "Excluded".into();
        }
    }
    table.without_empty_columns()
}
