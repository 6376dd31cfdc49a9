//! The few bytes that history keeps of each test in each run.

use serde::{Deserialize, Serialize};

use crate::model::{Key, Status, Test};

/// Stored with postcard, so the fields' order is the format.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub key: Key,
    pub status: Status,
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
    /// Sorted by key.
    pub fn of_tests(tests: &[Test]) -> Vec<Self> {
        let mut outcomes: Vec<Self> = tests.iter().map(Self::of).collect();
        outcomes.sort_unstable_by_key(|outcome| outcome.key);
        outcomes
    }

    pub fn of(test: &Test) -> Self {
        let deciding = test.deciding_attempt().map_or(0, |attempt| attempt.duration);
        let capped = |millis: u64| u32::try_from(millis).unwrap_or(u32::MAX);
        Self {
            key: test.key,
            status: test.status,
            flaky: test.flaky,
            quarantined: test.is_quarantined(),
            duration: capped(deciding),
            retry_duration: capped(test.duration() - deciding),
            cause: test.failure.as_ref().map(|failure| failure.cause.id),
        }
    }
}
