//! Testform's `ReportStats`.

use foldhash::HashSet;

use super::Item;
use crate::model::{Counts, Rate};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    /// By the five-way verdict; `total` also counts results that have none.
    pub counts: Counts,
    pub pending: usize,
    pub blocked: usize,
    pub undefined: usize,
    pub ambiguous: usize,
    /// Cases with any other status.
    pub unexecuted: usize,
}

impl Stats {
    /// Counts the cases among the items.
    pub fn of<'a>(items: impl IntoIterator<Item = &'a Item>) -> Self {
        let mut stats = Self::default();
        for item in items.into_iter().filter(|item| item.is_case()) {
            if let Some(verdict) = item.verdict() {
                stats.counts.add(verdict, item.quarantine().is_some());
                continue;
            }
            stats.counts.total += 1;
            *match item.status() {
                "pending" => &mut stats.pending,
                "blocked" => &mut stats.blocked,
                "undefined" => &mut stats.undefined,
                "ambiguous" => &mut stats.ambiguous,
                _ => &mut stats.unexecuted,
            } += 1;
        }
        stats
    }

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

    /// The counts of the statuses that only Testform has.
    pub fn without_verdict(&self) -> [(&'static str, usize); 5] {
        [
            ("pending", self.pending),
            ("blocked", self.blocked),
            ("undefined", self.undefined),
            ("ambiguous", self.ambiguous),
            ("unexecuted", self.unexecuted),
        ]
    }
}

/// The runs and plans that items belong to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RunStats {
    pub runs: usize,
    /// Runs whose issue is open, or that have results still pending.
    pub active: usize,
    pub closed: usize,
    pub plans: usize,
}

impl RunStats {
    pub fn of<'a>(items: impl IntoIterator<Item = &'a Item> + Clone) -> Self {
        let runs = super::runs_of(items.clone());
        let is_active = |run: &super::Resource| match run.text("state").or(run.text("status")) {
            Some("open") => true,
            Some("closed") => false,
            _ => run.results().any(|(_, status)| status.eq_ignore_ascii_case("pending")),
        };
        let active = runs.iter().filter(|run| is_active(run)).count();
        let named = items.into_iter().filter(|item| item.scope() == super::Scope::Plan).filter_map(Item::resource);
        let plans: HashSet<&str> = runs.iter().flat_map(|run| &run.plans).chain(named).map(|plan| &*plan.id).collect();
        Self { runs: runs.len(), active, closed: runs.len() - active, plans: plans.len() }
    }
}
