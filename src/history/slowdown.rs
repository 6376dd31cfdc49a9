//! How long tests usually take, and which have become slower.

use foldhash::HashMap;

use super::History;
use crate::model::{Key, RunHeader};

/// How many of the last passes stand for the present.
const RECENT_PASSES: usize = 3;
/// Less than this is noise, however short the test.
const LEAST_SLOWDOWN: u32 = 250;

/// Of a test's passing attempts. A failed one says little, since it may have waited for a timeout or stopped early.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    pub passes: usize,
    /// The median of the older half.
    pub usual: u32,
    /// The median of the last few.
    pub recent: u32,
    pub is_slower: bool,
}

/// The pace of each test that passed in these runs, which are in order.
pub fn paces(history: &History, runs: &[&RunHeader]) -> HashMap<Key, Pace> {
    let mut durations = HashMap::<Key, Vec<u32>>::default();
    // A laptop's times say nothing about a CI machine's.
    for run in runs.iter().filter(|run| run.build.ci == history.run.header.build.ci) {
        for outcome in history.outcomes(run).unwrap_or_default().iter().filter(|outcome| outcome.status.is_pass()) {
            durations.entry(outcome.key).or_default().push(outcome.duration);
        }
    }
    durations.into_iter().map(|(key, durations)| (key, Pace::of(durations))).collect()
}

impl Pace {
    fn of(mut durations: Vec<u32>) -> Self {
        let passes = durations.len();
        let (older, newer) = durations.split_at_mut(passes.div_ceil(2));
        let recent = newer.len().saturating_sub(RECENT_PASSES);
        let recent = &mut newer[recent..];
        older.sort_unstable();
        recent.sort_unstable();
        let median = |sorted: &[u32]| sorted.get(sorted.len().saturating_sub(1) / 2).copied();
        let usual = median(older).unwrap_or_default();
        let now = median(recent).unwrap_or(usual);
        // One slow run is no trend, nor is a time that the test has often taken before.
        let is_slower = recent.len() > 1
            && now >= usual.saturating_add((usual / 2).max(LEAST_SLOWDOWN))
            && now > older[older.len() * 9 / 10];
        Self { passes, usual, recent: now, is_slower }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lasting_and_unusual_rise_is_a_slowdown() {
        let is_slower = |durations: &[u32]| Pace::of(durations.to_vec()).is_slower;
        assert!(is_slower(&[1000, 1100, 900, 1000, 2000, 2100]));
        assert!(!is_slower(&[1000, 1100, 900, 1000, 1000, 9000]), "one slow run");
        assert!(!is_slower(&[1000, 3000, 900, 1000, 2000, 2100]), "it has always varied");
        assert!(!is_slower(&[10, 11, 9, 90, 95, 99]), "too short to tell");
        assert!(!is_slower(&[1000]));
    }
}
