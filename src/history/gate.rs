//! The rules by which a run passes or fails a CI job.

use itertools::Itertools;

use super::{Change, Triage};
use crate::model::{Build, Counts, RunHeader, Test};
use crate::settings::{Gate, Percent};
use crate::store::{Outcome, StoredRun};
use crate::text;

/// One rule, applied.
#[derive(Debug)]
pub struct Check {
    pub rule: String,
    pub holds: bool,
    /// What was found.
    pub figure: String,
    /// The tests or problems that break the rule, a line for each.
    pub offenders: Vec<String>,
}

impl Check {
    pub fn new(rule: impl Into<String>, holds: bool, figure: impl Into<String>) -> Self {
        Self { rule: rule.into(), holds, figure: figure.into(), offenders: Vec::new() }
    }

    fn at_most(rule: impl Into<String>, allowed: usize, noun: &str, found: Vec<String>) -> Self {
        let check = Self::new(rule, found.len() <= allowed, text::plural(found.len(), noun));
        if check.holds { check } else { Self { offenders: found, ..check } }
    }
}

pub fn check(run: &StoredRun, triage: &Triage, gate: &Gate) -> Vec<Check> {
    let header = &run.header;
    let counts = |test: &Test| gate.count_quarantined || !test.is_quarantined();
    let scope = match header.counts.quarantined {
        0 => "",
        _ if gate.count_quarantined => ", in quarantine too",
        _ => " outside quarantine",
    };
    let lines = |wanted: &dyn Fn(&Test, Option<Change>) -> bool| {
        let tests = run.tests.iter().zip(&triage.tests).filter(|(test, triage)| wanted(test, triage.change));
        tests.map(|(test, _)| format!("{} {} ({})", test.status, test.name(), test.place())).collect_vec()
    };

    let mut checks = Vec::new();
    if gate.only_new {
        let new =
            lines(&|test, change| counts(test) && test.status.is_failure() && change != Some(Change::StillFailing));
        let mut check = Check::at_most(format!("No new failure{scope}"), 0, "test", new);
        check.figure += &match &triage.baseline {
            Some(baseline) => format!(", compared with {}", baseline.name),
            None => "; with no baseline every failure is new".into(),
        };
        checks.push(check);
    } else if gate.min_pass_rate.is_none() {
        let failures = lines(&|test, _| counts(test) && test.status.is_failure());
        checks.push(Check::at_most(format!("No FAILED or BROKEN test{scope}"), 0, "test", failures));
    }
    checks
        .extend(gate.min_pass_rate.map(|least| pass_rate(run.tests.iter().filter(|test| counts(test)), least, scope)));
    checks.extend(gate.max_flaky.map(|most| {
        let rule = format!("At most {}{scope}", text::plural(most, "flaky test"));
        Check::at_most(rule, most, "test", lines(&|test, _| counts(test) && test.flaky))
    }));

    let errors = header.errors.iter().map(|error| error.title.clone()).collect();
    let executed = run.tests.iter().filter(|test| Outcome::of(test).executed).count();
    let of_all = format!("{} of {}", text::number(executed), text::plural(run.tests.len(), "test"));
    let stopped = lines(&|test, _| test.status.is_failure() && !Outcome::of(test).executed);
    checks.extend([
        Check::at_most("No error outside tests", 0, "error", errors),
        Check::at_most("No failed setup project", 0, "test", lines(&|test, _| test.setup && test.status.is_failure())),
        Check::new("A test was executed", executed > 0, of_all),
        Check::at_most("The run is complete", 0, "problem", header.problems.clone()),
    ]);
    // Tests that never finished must not slip through as old failures, or as a small share.
    if gate.only_new || gate.min_pass_rate.is_some() {
        checks.push(Check::at_most("No test was cut short", 0, "test", stopped));
    }
    checks
}

fn pass_rate<'a>(tests: impl Iterator<Item = &'a Test>, Percent(least): Percent, scope: &str) -> Check {
    let mut counts = Counts::default();
    tests.for_each(|test| counts.add(test.status, test.is_quarantined()));
    let (passed, executed) = (counts.passed + counts.warning, counts.total - counts.skipped);
    let figure = match counts.pass_rate() {
        Some(rate) => format!("{rate} ({} of {})", text::number(passed), text::number(executed)),
        None => "no test to count".into(),
    };
    // Unrounded, so that 94.96% does not pass for 95%.
    let holds = executed == 0 || passed as f64 * 100.0 / executed as f64 >= least;
    Check::new(format!("A pass rate of at least {least}%{scope}"), holds, figure)
}

/// Whether the run was recorded by the CI run that `job` belongs to, and not merely restored from its cache.
pub fn is_from(run: &RunHeader, job: &Build) -> Check {
    let build = &run.build;
    let ours = |kind: &str, recorded: Option<&str>, own: &str| match recorded {
        Some(recorded) if recorded == own => (true, format!("{kind} {own}")),
        Some(recorded) => (false, format!("it is from {kind} {recorded}, and this is {kind} {own}")),
        None => (false, format!("it names no {kind}, and this is {kind} {own}")),
    };
    let (holds, figure) = match (&job.ci_run, &job.commit) {
        (Some(own), commit) if build.ci_run.is_some() || commit.is_none() => {
            ours("CI run", build.ci_run.as_deref(), own)
        }
        _ if !build.ci => (false, "it was recorded outside CI".into()),
        (_, Some(own)) => ours("commit", build.commit.as_deref(), own),
        (_, None) => (true, "not checked, since this CI names neither its run nor its commit".into()),
    };
    Check::new("The run is from this CI run", holds, figure)
}
