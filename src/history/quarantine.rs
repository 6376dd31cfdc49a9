//! How tests have fared since they were quarantined.

use foldhash::{HashMap, HashSet};

use super::History;
use crate::model::{Key, RunHeader, Status};
use crate::store::Outcome;

const LEAST_CLEAN_PASSES: usize = 5;

/// A test's present time in quarantine.
#[derive(Debug, Default)]
pub struct Stay {
    /// The start of its first run.
    pub since: i64,
    pub executed_runs: usize,
    pub passes: usize,
    /// How many of the last results are passes with no retry and no warning.
    pub clean_passes: usize,
    /// The longest row of those that lay between two other results.
    longest_lull: usize,
    /// The row being counted; `None` until the last row has ended.
    lull: Option<usize>,
}

impl Stay {
    /// A test that failed now and then must stay well for much longer than it used to.
    pub fn can_be_released(&self) -> bool {
        self.clean_passes >= LEAST_CLEAN_PASSES && self.clean_passes > 2 * self.longest_lull
    }

    fn add_earlier(&mut self, outcome: &Outcome, start: i64) {
        self.since = start;
        if !outcome.executed {
            return;
        }
        self.executed_runs += 1;
        self.passes += usize::from(outcome.status.is_pass());
        match (outcome.status, &mut self.lull) {
            (Status::Passed, None) => self.clean_passes += 1,
            (Status::Passed, Some(lull)) => *lull += 1,
            _ => self.longest_lull = self.longest_lull.max(self.lull.replace(0).unwrap_or_default()),
        }
    }
}

/// The tests that the last of these runs to have them has in quarantine. A stay may begin before these runs.
pub fn stays(history: &History, runs: &[&RunHeader]) -> HashMap<Key, Stay> {
    let before = history.earlier.iter().filter(|run| runs.first().is_some_and(|first| run.start < first.start));
    let mut stays = HashMap::<Key, Stay>::default();
    // The tests that a later run had outside quarantine.
    let mut settled = HashSet::default();
    for (newer, run) in runs.iter().copied().rev().chain(before.rev()).enumerate() {
        let is_before = newer >= runs.len();
        if is_before && stays.keys().all(|key| settled.contains(key)) {
            break;
        }
        for outcome in history.outcomes(run).unwrap_or_default() {
            // Endform marks attempts, so a test that did not run says nothing about its quarantine.
            if outcome.executed && !outcome.quarantined {
                settled.insert(outcome.key);
            } else if outcome.quarantined
                && !settled.contains(&outcome.key)
                && (!is_before || stays.contains_key(&outcome.key))
            {
                stays.entry(outcome.key).or_default().add_earlier(&outcome, run.start);
            }
        }
    }
    stays
}
