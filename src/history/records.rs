//! Each test's statuses over a row of runs.

use foldhash::HashMap;

use super::History;
use crate::model::{Counts, Key, RunHeader, Status};

#[derive(Debug, Default)]
pub struct Record {
    /// Of the runs that had the test, oldest first.
    pub statuses: Vec<Status>,
    /// The start of the run since which it has had its last status.
    pub since: i64,
    pub counts: Counts,
}

/// Of every test in these runs, which are in order.
pub fn records(history: &History, runs: &[&RunHeader]) -> HashMap<Key, Record> {
    let mut records = HashMap::<Key, Record>::default();
    for run in runs {
        for outcome in history.outcomes(run).unwrap_or_default() {
            let record = records.entry(outcome.key).or_default();
            if record.statuses.last() != Some(&outcome.status) {
                record.since = run.start;
            }
            record.statuses.push(outcome.status);
            record.counts.add(outcome.status, outcome.quarantined);
        }
    }
    records
}
