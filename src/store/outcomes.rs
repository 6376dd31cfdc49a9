//! The few bytes that history keeps of each test in each run.

use anyhow::{Context, Result};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::model::{Ending, Key, Status, Test};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    pub key: Key,
    pub status: Status,
    /// It ran to its end. A skipped, interrupted or unrun test says nothing about the code.
    pub executed: bool,
    /// It passed in the end, but an attempt had failed.
    pub flaky: bool,
    pub quarantined: bool,
    /// Of the deciding attempt.
    pub duration: u32,
    /// Of all other attempts together.
    pub retry_duration: u32,
    pub cause: Option<Key>,
}

impl Outcome {
    pub fn of(test: &Test) -> Self {
        let deciding = test.deciding_attempt();
        let duration = deciding.map_or(0, |attempt| attempt.duration);
        let capped = |millis: u64| u32::try_from(millis).unwrap_or(u32::MAX);
        Self {
            key: test.key,
            status: test.status,
            executed: test.status != Status::Skipped
                && deciding.is_some_and(|attempt| attempt.ending != Ending::Interrupted),
            flaky: test.flaky,
            quarantined: test.is_quarantined(),
            duration: capped(duration),
            retry_duration: capped(test.duration() - duration),
            cause: test.failure.as_ref().map(|failure| failure.cause.id),
        }
    }

    /// Of all attempts together.
    pub fn total_duration(&self) -> u64 {
        u64::from(self.duration) + u64::from(self.retry_duration)
    }
}

/// A run's outcomes as postcard stores them, so the order of the fields is the format.
#[derive(Serialize, Deserialize)]
pub(super) struct Packed {
    /// First, so that they can be read alone.
    causes: Vec<Key>,
    /// Sorted by key.
    rows: Vec<Row>,
}

#[derive(Serialize, Deserialize)]
struct Row {
    key: Key,
    /// The status in the lowest three bits, then the three flags, then the cause's number from 1.
    bits: u32,
    duration: u32,
    retry_duration: u32,
}

const STATUSES: [Status; 5] = [Status::Failed, Status::Broken, Status::Warning, Status::Passed, Status::Skipped];
const STATUS: u32 = 0b111;
const EXECUTED: u32 = 1 << 3;
const FLAKY: u32 = 1 << 4;
const QUARANTINED: u32 = 1 << 5;
const CAUSE_SHIFT: u32 = 6;

impl Packed {
    pub fn of(tests: &[Test]) -> Self {
        let mut causes = IndexSet::new();
        let rows = tests.iter().map(Outcome::of).map(|outcome| {
            let cause = outcome.cause.map_or(0, |cause| causes.insert_full(cause).0 as u32 + 1);
            let flags = (u32::from(outcome.executed) * EXECUTED)
                | (u32::from(outcome.flaky) * FLAKY)
                | (u32::from(outcome.quarantined) * QUARANTINED);
            let bits = outcome.status as u32 | flags | cause << CAUSE_SHIFT;
            Row { key: outcome.key, bits, duration: outcome.duration, retry_duration: outcome.retry_duration }
        });
        let mut rows: Vec<Row> = rows.collect();
        rows.sort_unstable_by_key(|row| row.key);
        Self { causes: causes.into_iter().collect(), rows }
    }

    pub fn unpack(self) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::with_capacity(self.rows.len());
        for Row { key, bits, duration, retry_duration } in self.rows {
            let cause = (bits >> CAUSE_SHIFT).checked_sub(1);
            outcomes.push(Outcome {
                key,
                status: *STATUSES.get((bits & STATUS) as usize).context("it holds an unknown status")?,
                executed: bits & EXECUTED != 0,
                flaky: bits & FLAKY != 0,
                quarantined: bits & QUARANTINED != 0,
                duration,
                retry_duration,
                cause: cause.and_then(|index| self.causes.get(index as usize).copied()),
            });
        }
        Ok(outcomes)
    }
}
