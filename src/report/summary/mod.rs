//! A run on one screen, fit for a pull request: the report behind `summary.md`.

mod room;

use anyhow::Result;
use itertools::Itertools;

use super::history::parts::{comparison, first_seen, test_name, test_place, trace};
use super::{Block, Cell, Context, Link, Metric, Notice, Report, ReportData, Section};
use crate::history::{CauseGroup, Change, TestTriage, Triage};
use crate::model::{RunHeader, Status, Test};
use crate::store::StoredRun;
use crate::text;
use room::{Room, left_out, short};

const ERROR_LINES: usize = 20;
const ERROR_CHARACTERS: usize = 1200;
const SHOWN_CAUSES: usize = 20;
const LONG_LIST: usize = 50;
const SHORT_LIST: usize = 20;

pub struct Summary;

impl Report for Summary {
    fn name(&self) -> &str {
        "summary"
    }

    fn description(&self) -> &str {
        "A run's verdict, new failures and causes, short enough for a pull request"
    }

    fn collect(&self, context: &Context) -> Result<ReportData> {
        let view = View { run: context.run()?, triage: context.triage()? };
        let header = &view.run.header;
        let mut data = head(header, view.triage);
        // The shares add up to 54,000 bytes, which leaves enough for headings, figures and the tables' heads.
        let mut room = Room::default();
        fit_head(&mut data, room.grant(6_000));
        data.lead.extend(run_errors(header, room.grant(5_000)));
        data.lead.extend(view.new_failures(room.grant(7_000)));
        let causes = view.causes();
        if !causes.is_empty() {
            data.lead.push(view.cause_list(&causes, room.grant(5_000)));
        }
        // The lists come last, but must not be crowded out by the errors.
        let lists = view.lists(&mut room);
        data.sections = view.failures(&causes, room.grant(19_000));
        data.sections.extend(lists);
        Ok(data)
    }
}

fn head(run: &RunHeader, triage: &Triage) -> ReportData {
    let build = &run.build;
    let start = text::time(run.start);
    let subtitle = [Some(start.as_str()), run.plan.as_deref(), build.branch.as_deref(), build.short_commit()];
    let problems = run.problems.iter().map(|problem| Notice { serious: true, text: format!("Incomplete: {problem}") });
    let notes = run.notes.iter().chain(&triage.notes).map(|note| Notice { serious: false, text: note.clone() });
    let links = [("Endform report", &run.endform_report_url), ("CI run", &build.ci_url)];
    let links = links.into_iter().filter_map(|(text, url)| Some(Link { text: text.into(), url: url.clone()? }));
    let counts = run.counts;
    let mut metrics = vec![Metric::new("total", "Tests", counts.total)];
    metrics.extend(Status::ALL.map(|status| Metric::new(status.name(), &status.to_string(), counts.of(status))));
    metrics.extend((counts.quarantined > 0).then(|| Metric::new("quarantined", "Quarantined", counts.quarantined)));
    metrics.push(Metric::new("passRate", "Pass rate", counts.pass_rate()));
    metrics.push(Metric::new("duration", "Duration", Cell::Duration(run.duration)));
    ReportData {
        title: "Test run".into(),
        subtitle: Some(subtitle.into_iter().flatten().join(" · ")),
        verdict: Some(run.status),
        notices: problems.chain(notes).collect(),
        links: links.collect(),
        metrics,
        ..ReportData::default()
    }
}

fn fit_head(data: &mut ReportData, room: &mut Room) {
    data.subtitle = data.subtitle.as_deref().map(short);
    let notices = data.notices.len();
    data.notices.iter_mut().for_each(|notice| notice.text = text::cut_end(&notice.text, 600).into_owned());
    let fitting = data.notices.iter().take(SHORT_LIST / 2).take_while(|notice| room.take([&*notice.text])).count();
    if fitting < notices {
        let serious = data.notices.drain(fitting..).any(|notice| notice.serious);
        let text =
            format!("{} left out here; the full report has all.", text::plural(notices - fitting, "more notice"));
        data.notices.push(Notice { serious, text });
    }
    data.links.retain(|link| room.take_link(link));
}

fn run_errors(run: &RunHeader, room: &mut Room) -> Option<Section> {
    let messages = run.errors.iter().take(SHORT_LIST).map(|error| match &error.error.location {
        Some(place) => format!("{}\n\nat {}", excerpt(&error.error.message), short(&place.to_string())),
        None => excerpt(&error.error.message),
    });
    let mut blocks: Vec<_> = messages.take_while(|message| room.take([&**message])).map(Block::Code).collect();
    blocks.extend((blocks.len() < run.errors.len()).then(|| left_out(run.errors.len() - blocks.len())));
    (!run.errors.is_empty())
        .then(|| Section::new(format!("{} outside tests", text::plural(run.errors.len(), "error")), blocks))
}

fn excerpt(message: &str) -> String {
    let message = text::plain(message);
    let mut lines = message.trim().lines();
    let start = lines.by_ref().take(ERROR_LINES).join("\n");
    text::cut_end(&if lines.next().is_some() { start + "\n…" } else { start }, ERROR_CHARACTERS).into_owned()
}

struct View<'a> {
    run: &'a StoredRun,
    triage: &'a Triage,
}

/// A cause with its tests outside quarantine, the new failures first.
struct Problem<'a> {
    cause: &'a CauseGroup,
    tests: Vec<(&'a Test, &'a TestTriage)>,
    new_failures: usize,
}

fn is_new_failure(triage: &TestTriage) -> bool {
    triage.change == Some(Change::NewFailure)
}

impl<'a> View<'a> {
    fn tests(&self, wanted: impl Fn(&Test, &TestTriage) -> bool) -> Vec<(&'a Test, &'a TestTriage)> {
        self.run.tests.iter().zip(&self.triage.tests).filter(|(test, triage)| wanted(test, triage)).collect()
    }

    /// Those with new failures first.
    fn causes(&self) -> Vec<Problem<'a>> {
        let problems = self.triage.causes.iter().map(|cause| {
            let tests = cause.tests.iter().map(|&index| (&self.run.tests[index], &self.triage.tests[index]));
            let tests = tests.filter(|(test, _)| test.fails_the_run());
            let tests = tests.sorted_by_key(|(_, triage)| !is_new_failure(triage)).collect_vec();
            Problem { cause, new_failures: tests.iter().filter(|(_, triage)| is_new_failure(triage)).count(), tests }
        });
        problems
            .filter(|problem| !problem.tests.is_empty())
            .sorted_by_key(|problem| problem.new_failures == 0)
            .collect()
    }

    fn new_failures(&self, room: &mut Room) -> Option<Section> {
        self.triage.baseline.as_ref()?;
        let tests = self.tests(|test, triage| test.fails_the_run() && is_new_failure(triage));
        let rows = tests.iter().map(|(test, _)| {
            vec![test.status.into(), test_name(test).into(), test_place(test), test.reason.as_str().into()]
        });
        let mut blocks = vec![Block::Text(short(&comparison(self.triage)))];
        blocks.extend(room.table(&["Status", "Test", "File", "Reason"], rows, SHORT_LIST));
        let heading =
            if tests.is_empty() { "No new failures".into() } else { text::plural(tests.len(), "new failure") };
        Some(Section::new(heading, blocks))
    }

    fn cause_list(&self, problems: &[Problem], room: &mut Room) -> Section {
        let compared = self.triage.baseline.is_some();
        let rows = problems.iter().enumerate().map(|(index, Problem { cause, tests, new_failures })| {
            let since = (self.triage.trend.len() > 1).then(|| first_seen(cause, &self.run.header));
            let title = cause.title.as_str().into();
            vec![(index + 1).into(), title, tests.len().into(), compared.then_some(*new_failures).into(), since.into()]
        });
        let failures = problems.iter().map(|problem| problem.tests.len()).sum();
        Section::new(
            format!("{} from {}", text::plural(failures, "failure"), text::plural(problems.len(), "cause")),
            room.table(&["No.", "Cause", "Tests", "New", "First seen"], rows, SHOWN_CAUSES),
        )
    }

    /// A section for each cause: the error of its first test, then its tests.
    fn failures(&self, problems: &[Problem], room: &mut Room) -> Vec<Section> {
        /// What a section needs beside its texts and rows.
        const FRAME: [&str; 12] = [""; 12];
        let most_rows = (2 * LONG_LIST / problems.len().max(1)).clamp(5, LONG_LIST);
        let mut sections = Vec::new();
        for (index, Problem { cause, tests, .. }) in problems.iter().enumerate().take(SHOWN_CAUSES) {
            let heading = format!("Cause {}: {}", index + 1, short(&cause.title));
            let error = tests[0].0.failure.as_ref().map(|failure| excerpt(&failure.message)).unwrap_or_default();
            if !room.take([&*heading, &error].into_iter().chain(FRAME)) {
                break;
            }
            let reasons_differ = !tests.iter().map(|(test, _)| &test.reason).all_equal();
            let rows = tests.iter().map(|(test, triage)| {
                let (change, reason) = (triage.change.map(Change::label), reasons_differ.then_some(&*test.reason));
                vec![
                    test.status.into(),
                    test_name(test).into(),
                    test_place(test),
                    change.into(),
                    reason.into(),
                    trace(test),
                ]
            });
            let table = room.table(&["Status", "Test", "File", "Change", "Reason", "Trace"], rows, most_rows);
            sections.push(Section::new(heading, [Block::Code(error)].into_iter().chain(table).collect()));
        }
        let rest = &problems[sections.len()..];
        if !rest.is_empty() {
            let failures = text::plural(rest.iter().map(|problem| problem.tests.len()).sum(), "failure");
            let line = format!("Left out here, with {failures}; the full report has all.");
            sections.push(Section::new(text::plural(rest.len(), "more cause"), vec![Block::Text(line)]));
        }
        sections
    }

    fn lists(&self, room: &mut Room) -> Vec<Section> {
        let outside = |wanted: fn(&Test, &TestTriage) -> bool| {
            self.tests(|test, triage| !test.is_quarantined() && wanted(test, triage))
        };
        let mut quarantined = self.tests(|test, _| test.is_quarantined());
        quarantined.sort_by_key(|(test, _)| test.status);
        let lists = [
            ("Flaky", 3_500, outside(|test, _| test.flaky)),
            ("Quarantined", 3_500, quarantined),
            ("Warnings", 2_000, outside(|test, _| test.status == Status::Warning && !test.flaky)),
            ("Fixed", 1_500, outside(|_, triage| triage.change == Some(Change::Fixed))),
            ("Skipped", 1_500, outside(|test, _| test.status == Status::Skipped)),
        ];
        let section = |(name, share, tests): (&str, usize, Vec<(&Test, &TestTriage)>)| {
            let rows = tests.iter().map(|(test, triage)| {
                let flakiness = triage.flakiness.filter(|flakiness| test.flaky && flakiness.executed_runs > 1);
                let often = flakiness.map(|found| format!("{} of {} runs", found.flaky_runs, found.executed_runs));
                let reason = (test.status != Status::Passed).then_some(&*test.reason);
                vec![
                    test.status.into(),
                    test_name(test).into(),
                    test_place(test),
                    reason.into(),
                    often.into(),
                    trace(test),
                ]
            });
            let headers = ["Status", "Test", "File", "Reason", "Flaky in", "Trace"];
            let blocks = room.grant(share).table(&headers, rows, SHORT_LIST);
            (!tests.is_empty()).then(|| Section::new(format!("{name} ({})", text::number(tests.len())), blocks))
        };
        lists.into_iter().filter_map(section).collect()
    }
}
