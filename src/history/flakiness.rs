//! Which tests give different results for the same code, and what that costs.

use foldhash::HashMap;
use itertools::Itertools;

use super::History;
use crate::model::{Key, RunHeader};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Flakiness {
    /// Runs in which it passed on a retry, or failed at a commit that it also passed at.
    pub flaky_runs: u32,
    /// Those of them in which it passed on a retry.
    pub retried_runs: u32,
    pub executed_runs: u32,
    /// The time spent on its failed attempts in those runs.
    pub cost: u64,
    /// The start of the last of them.
    pub last: i64,
}

#[derive(Default)]
struct Tally {
    found: Flakiness,
    /// The commits that it passed at, and its failures, as far as other runs have the same commit.
    passed_at: Vec<u32>,
    failures: Vec<Failed>,
    /// How often it has failed since it last passed, and how many of `failures` came before that.
    failing_for: u32,
    failures_before: usize,
}

struct Failed {
    commit: u32,
    cost: u64,
    start: i64,
}

/// The tests that were flaky in these runs, which are in order.
pub fn flakiness(history: &History, runs: &[&RunHeader]) -> HashMap<Key, Flakiness> {
    let repeated = runs.iter().filter_map(|run| tested_commit(run)).duplicates();
    let repeated: HashMap<&str, u32> = repeated.zip(0..).collect();
    let mut tallies = HashMap::<Key, Tally>::default();
    for run in runs {
        let commit = tested_commit(run).and_then(|commit| repeated.get(commit).copied());
        for outcome in history.outcomes(run).unwrap_or_default().iter().filter(|outcome| outcome.executed) {
            let tally = tallies.entry(outcome.key).or_default();
            tally.found.executed_runs += 1;
            if outcome.status.is_failure() {
                tally.failing_for += 1;
                tally.failures.extend(commit.map(|commit| Failed {
                    commit,
                    cost: outcome.total_duration(),
                    start: run.start,
                }));
                continue;
            }
            (tally.failing_for, tally.failures_before) = (0, tally.failures.len());
            tally.passed_at.extend(commit.filter(|commit| tally.passed_at.last() != Some(commit)));
            if outcome.flaky {
                tally.found.retried_runs += 1;
                tally.found.add(outcome.retry_duration.into(), run.start);
            }
        }
    }
    let found = tallies.into_iter().map(|(key, tally)| (key, tally.finish()));
    found.filter(|(_, found)| found.flaky_runs > 0).collect()
}

fn tested_commit(run: &RunHeader) -> Option<&str> {
    run.build.commit.as_deref().filter(|_| run.build.is_as_committed())
}

impl Tally {
    fn finish(mut self) -> Flakiness {
        // What broke and stayed broken is not flaky, even if no commit came between.
        if self.failing_for > 1 {
            self.failures.truncate(self.failures_before);
        }
        for failure in self.failures.iter().filter(|failure| self.passed_at.contains(&failure.commit)) {
            self.found.add(failure.cost, failure.start);
        }
        self.found
    }
}

impl Flakiness {
    fn add(&mut self, cost: u64, start: i64) {
        self.flaky_runs += 1;
        self.cost += cost;
        self.last = self.last.max(start);
    }
}
