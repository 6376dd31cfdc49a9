//! A run on one screen, fit for a pull request: the report behind `summary.md`.

mod room;

use anyhow::Result;
use itertools::Itertools;

use super::history::parts::{comparison, error_of, excerpt, first_seen, framed_run, selection, test_place, trace};
use super::parts::status_metrics;
use super::{Block, Cell, Context, Metric, Notice, Report, ReportData, Section};
use crate::history::{Change, Problem, TestTriage, Triage};
use crate::model::{RunHeader, Status, Test};
use crate::query::Item;
use crate::store::StoredRun;
use crate::text;
use room::{Room, left_out, short};

const NOTICES: usize = 10;
const NOTICE_CHARACTERS: usize = 600;
const CAUSES: usize = 20;
const ROWS: usize = 20;
/// Shared between the causes.
const FAILURE_ROWS: usize = 100;

pub struct Summary;

impl Report for Summary {
    fn name(&self) -> &str {
        "summary"
    }

    fn description(&self) -> &str {
        "A run's verdict, new failures and causes, short enough for a pull request"
    }

    fn collect(&self, context: &Context) -> Result<ReportData> {
        let view = View { run: context.run()?, triage: context.triage()?, selected: selection(context)? };
        let (header, stats) = (&view.run.header, context.stats()?);
        let is_whole = stats.counts.total == header.counts.total;
        let mut data = ReportData { verdict: is_whole.then_some(header.status), ..framed_run("Test Run", context)? };
        data.metrics.push(Metric::new("total", "Tests", stats.counts.total));
        data.metrics.extend(status_metrics(&stats));
        data.metrics.push(Metric::new("tasa_exito", "Pass rate", stats.pass_rate()));
        data.metrics.extend(is_whole.then(|| Metric::new("duration", "Duration", Cell::Duration(header.duration))));

        // The shares add up to 60,000 bytes, which leaves enough for the figures, headings and heads of tables.
        let mut room = Room::default();
        fit_head(&mut data, room.grant(7_000));
        data.lead.extend(run_errors(header, room.grant(5_000)));
        let problems =
            view.triage.problems_among(|index| view.is_selected(index) && view.run.tests[index].fails_the_run());
        data.lead.extend(view.new_failures(&problems, room.grant(7_000)));
        data.lead.extend(view.causes(&problems, room.grant(6_000)));
        // The lists come last, but must not be crowded out by the errors.
        let lists = view.lists(&mut Room::default());
        data.sections = view.failures(&problems, room.grant(21_000));
        data.sections.extend(lists);
        Ok(data)
    }
}

fn fit_head(data: &mut ReportData, room: &mut Room) {
    data.subtitle = data.subtitle.as_deref().map(short);
    let notices = data.notices.len();
    data.notices
        .iter_mut()
        .for_each(|notice| notice.text = text::cut_end(&notice.text, NOTICE_CHARACTERS).into_owned());
    let fitting = data.notices.iter().take(NOTICES).take_while(|notice| room.take([&*notice.text])).count();
    if fitting < notices {
        let serious = data.notices.drain(fitting..).any(|notice| notice.serious);
        let text =
            format!("{} left out here; the full report has all.", text::plural(notices - fitting, "more notice"));
        data.notices.push(Notice { serious, text });
    }
    data.links.retain(|link| room.take_link(link));
}

/// The notices name these errors; this adds what they say beyond their first line.
fn run_errors(run: &RunHeader, room: &mut Room) -> Option<Section> {
    run.errors.iter().find(|error| error.error.location.is_some() || error.error.message.trim().contains('\n'))?;
    let messages = run.errors.iter().take(ROWS).map(|error| match &error.error.location {
        Some(place) => format!("{}\n\nat {}", excerpt(&error.error.message), short(&place.to_string())),
        None => excerpt(&error.error.message),
    });
    let mut blocks: Vec<_> = messages.take_while(|message| room.take([&**message])).map(Block::Code).collect();
    blocks.extend((blocks.len() < run.errors.len()).then(|| left_out(run.errors.len() - blocks.len())));
    Some(Section::new(format!("{} outside tests", text::plural(run.errors.len(), "error")), blocks))
}

struct View<'a> {
    run: &'a StoredRun,
    triage: &'a Triage,
    selected: Vec<Option<&'a Item>>,
}

/// A row that starts with which test it is about.
fn row<const N: usize>(test: &Test, rest: [Cell; N]) -> Vec<Cell> {
    [test.status.into(), test.name().into(), test_place(test)].into_iter().chain(rest).collect()
}

impl View<'_> {
    fn is_selected(&self, index: usize) -> bool {
        self.selected[index].is_some()
    }

    fn new_failures(&self, problems: &[Problem], room: &mut Room) -> Option<Section> {
        self.triage.baseline.as_ref()?;
        let tests = problems.iter().flat_map(Problem::new_failures).map(|index| &self.run.tests[*index]).collect_vec();
        let rows = tests.iter().map(|test| row(test, [test.reason.as_str().into()]));
        let mut blocks = vec![Block::Text(short(&comparison(self.triage)))];
        blocks.extend(room.table(&["Status", "Test", "File", "Reason"], rows, ROWS));
        let heading =
            if tests.is_empty() { "No new failures".into() } else { text::plural(tests.len(), "new failure") };
        Some(Section::new(heading, blocks))
    }

    fn causes(&self, problems: &[Problem], room: &mut Room) -> Option<Section> {
        problems.first()?;
        let rows = problems.iter().enumerate().map(|(index, Problem { cause, tests, new })| {
            let since = (self.triage.trend.len() > 1).then(|| first_seen(cause, &self.run.header));
            let new = self.triage.baseline.as_ref().map(|_| *new);
            vec![(index + 1).into(), cause.title.as_str().into(), tests.len().into(), new.into(), since.into()]
        });
        Some(Section::new(
            Problem::count(problems),
            room.table(&["No.", "Cause", "Tests", "New", "First Seen"], rows, CAUSES),
        ))
    }

    /// A section for each cause: the error of its first test, then its tests.
    fn failures(&self, problems: &[Problem], room: &mut Room) -> Vec<Section> {
        let most_rows = (FAILURE_ROWS / problems.len().max(1)).max(5);
        let mut sections = Vec::new();
        for (index, Problem { cause, tests, .. }) in problems.iter().enumerate().take(CAUSES) {
            let heading = format!("Cause {}: {}", index + 1, short(&cause.title));
            let error = error_of(&self.run.tests[tests[0]]);
            if !room.take_section([&*heading, &error]) {
                break;
            }
            let reasons_differ = !tests.iter().map(|index| &self.run.tests[*index].reason).all_equal();
            let rows = tests.iter().map(|&index| {
                let (test, change) = (&self.run.tests[index], self.triage.tests[index].change);
                row(
                    test,
                    [change.map(Change::label).into(), reasons_differ.then_some(&*test.reason).into(), trace(test)],
                )
            });
            // One large cause must leave room for the errors of the others.
            let causes_left = (problems.len().min(CAUSES) - index).min(5);
            let table = room.share(causes_left, |room| {
                room.table(&["Status", "Test", "File", "Change", "Reason", "Trace"], rows, most_rows)
            });
            sections.push(Section::new(heading, [Block::Code(error)].into_iter().chain(table).collect()));
        }
        let rest = &problems[sections.len()..];
        if !rest.is_empty() {
            let line = format!("Left out here: {}. The full report has all.", Problem::count(rest));
            sections.push(Section::new("Other causes", vec![Block::Text(line)]));
        }
        sections
    }

    fn lists(&self, room: &mut Room) -> Vec<Section> {
        type Wanted = fn(&Test, &TestTriage) -> bool;
        let lists: [(&str, usize, Wanted); 5] = [
            ("Flaky", 4_500, |test, _| test.flaky && !test.is_quarantined()),
            ("Quarantined", 4_000, |test, _| test.is_quarantined()),
            ("Warnings", 2_000, |test, _| test.status == Status::Warning && !test.flaky && !test.is_quarantined()),
            ("Fixed", 2_000, |test, triage| triage.change == Some(Change::Fixed) && !test.is_quarantined()),
            ("Skipped", 1_500, |test, _| test.status == Status::Skipped && !test.is_quarantined()),
        ];
        let section = |(name, share, wanted): (&str, usize, Wanted)| {
            let tests = self.run.tests.iter().zip(&self.triage.tests).enumerate();
            let tests = tests.filter(|(index, (test, triage))| self.is_selected(*index) && wanted(test, triage));
            let tests = tests.map(|(_, pair)| pair).sorted_by_key(|(test, _)| test.status).collect_vec();
            let rows = tests.iter().map(|(test, triage)| {
                let flakiness = triage.flakiness.filter(|flakiness| test.flaky && flakiness.executed_runs > 1);
                let often = flakiness.map(|found| format!("{} of {} runs", found.flaky_runs, found.executed_runs));
                row(test, [(test.status != Status::Passed).then_some(&*test.reason).into(), often.into(), trace(test)])
            });
            let blocks =
                room.grant(share).table(&["Status", "Test", "File", "Reason", "Flaky In", "Trace"], rows, ROWS);
            (!tests.is_empty()).then(|| Section::new(format!("{name} ({})", text::number(tests.len())), blocks))
        };
        lists.into_iter().filter_map(section).collect()
    }
}
