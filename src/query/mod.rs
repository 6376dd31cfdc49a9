//! Testform's `StateQuery`: selecting and counting results.

use crate::model::{Counts, Rate};

/// Testform's `ReportStats`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    /// By the five-way verdict; `total` also counts results that have none.
    pub counts: Counts,
    pub pending: usize,
}

impl Stats {
    /// In Testform's terms, so with the warnings.
    pub fn passed(&self) -> usize {
        self.counts.passed + self.counts.warning
    }

    /// In Testform's terms, so with the broken tests.
    pub fn failed(&self) -> usize {
        self.counts.failed + self.counts.broken
    }

    pub fn pass_rate(&self) -> Option<Rate> {
        self.counts.pass_rate()
    }
}
