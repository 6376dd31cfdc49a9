//! The answers that a run's reports lead with: what changed, which causes there are, what is flaky.

use anyhow::Result;
use foldhash::HashMap;
use itertools::Itertools;

use super::{Baseline, Before, CauseGroup, Change, Flakiness, History, baseline, causes, flakiness};
use crate::model::{Key, RunHeader, Status};
use crate::settings::Settings;
use crate::store::{Store, StoredRun};

const TREND_RUNS: usize = 30;

#[derive(Debug, Default)]
pub struct Triage {
    /// `None` if there is nothing to compare with.
    pub baseline: Option<Baseline>,
    /// One for each of the run's tests, in their order.
    pub tests: Vec<TestTriage>,
    /// Largest first.
    pub causes: Vec<CauseGroup>,
    /// The recent runs that led up to this one, oldest first and ending with it: the baseline's and its own branch's.
    pub trend: Vec<RunHeader>,
    /// What readers should know about the history, such as a damaged run that was skipped.
    pub notes: Vec<String>,
}

#[derive(Debug, Default)]
pub struct TestTriage {
    pub change: Option<Change>,
    pub before: Option<Before>,
    /// One for each run of the trend; `None` where the test was not in it.
    pub past: Vec<Option<Past>>,
    /// Set if the test was flaky in the window.
    pub flakiness: Option<Flakiness>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Past {
    pub status: Status,
    pub duration: u32,
}

impl Triage {
    pub fn of(run: &StoredRun, store: &Store, settings: &Settings) -> Result<Self> {
        let history = History::up_to(run, store, settings)?;
        let candidates = baseline::candidates(&history);
        let (baseline, comparisons) = baseline::compare(&history, &candidates).unzip();
        let mut comparisons = comparisons.into_iter().flatten();
        let flaky = flakiness(&history, &history.window(history.runs()));
        let tests = run.tests.iter().map(|test| {
            let (change, before) = comparisons.next().unwrap_or_default();
            TestTriage { change, before, past: Vec::new(), flakiness: flaky.get(&test.key).copied() }
        });
        let mut tests = tests.collect_vec();
        let trend = add_pasts(&history, &leading_up(&history, &candidates), &mut tests);
        let causes = causes::group(&history);
        Ok(Self { baseline, tests, causes, trend, notes: history.notes() })
    }
}

/// Other people's pull requests are left out: their failures are no part of this run's past.
fn leading_up<'a>(history: &'a History, baseline: &[&RunHeader]) -> Vec<&'a RunHeader> {
    let branches =
        baseline.iter().copied().chain([&history.run.header]).map(|run| &run.build.branch).unique().collect_vec();
    let runs = history.runs().into_iter().filter(|run| branches.contains(&&run.build.branch)).collect();
    history.window(runs).into_iter().tail(TREND_RUNS).collect()
}

/// Returns the runs that could be read.
fn add_pasts(history: &History, runs: &[&RunHeader], tests: &mut [TestTriage]) -> Vec<RunHeader> {
    let indexes: HashMap<Key, usize> = history.run.tests.iter().map(|test| test.key).zip(0..).collect();
    let mut read = Vec::new();
    tests.iter_mut().for_each(|test| test.past = vec![None; runs.len()]);
    for &run in runs {
        let Some(outcomes) = history.outcomes(run) else { continue };
        for outcome in outcomes {
            if let Some(&index) = indexes.get(&outcome.key) {
                let duration = outcome.duration.saturating_add(outcome.retry_duration);
                tests[index].past[read.len()] = Some(Past { status: outcome.status, duration });
            }
        }
        read.push(run.clone());
    }
    tests.iter_mut().for_each(|test| test.past.truncate(read.len()));
    read
}
