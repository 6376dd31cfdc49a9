//! The five statuses, their counts and the pass rate.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One of AskUI's five statuses, ordered worst first. Stored outcomes depend on this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Failed,
    Broken,
    Warning,
    Passed,
    Skipped,
}

impl Status {
    /// In the order that reports list them.
    pub const ALL: [Status; 5] = [Self::Passed, Self::Failed, Self::Warning, Self::Broken, Self::Skipped];

    /// Lower case, for data. `Display` is upper case, for people.
    pub fn name(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Broken => "broken",
            Self::Warning => "warning",
            Self::Passed => "passed",
            Self::Skipped => "skipped",
        }
    }

    /// Reads a name in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|status| status.name().eq_ignore_ascii_case(name))
    }

    /// The status in Testform's terms, which have no WARNING or BROKEN.
    pub fn testform_name(self) -> &'static str {
        match self {
            Self::Failed | Self::Broken => "failed",
            Self::Warning | Self::Passed => "passed",
            Self::Skipped => "skipped",
        }
    }

    /// FAILED or BROKEN.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Broken)
    }

    /// PASSED or WARNING.
    pub fn is_pass(self) -> bool {
        matches!(self, Self::Passed | Self::Warning)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name().to_uppercase())
    }
}

/// Tests by status. A quarantined test also counts under its true status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub total: usize,
    pub passed: usize,
    pub failed: usize,
    pub warning: usize,
    pub broken: usize,
    pub skipped: usize,
    pub quarantined: usize,
}

impl Counts {
    pub fn add(&mut self, status: Status, quarantined: bool) {
        self.total += 1;
        self.quarantined += usize::from(quarantined);
        *match status {
            Status::Failed => &mut self.failed,
            Status::Broken => &mut self.broken,
            Status::Warning => &mut self.warning,
            Status::Passed => &mut self.passed,
            Status::Skipped => &mut self.skipped,
        } += 1;
    }

    pub fn of(&self, status: Status) -> usize {
        match status {
            Status::Failed => self.failed,
            Status::Broken => self.broken,
            Status::Warning => self.warning,
            Status::Passed => self.passed,
            Status::Skipped => self.skipped,
        }
    }

    /// (passed + warning) ÷ (total − skipped); `None` when nothing was executed.
    pub fn pass_rate(&self) -> Option<Rate> {
        Rate::of(self.passed + self.warning, self.total - self.skipped)
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            total: a.total + b.total,
            passed: a.passed + b.passed,
            failed: a.failed + b.failed,
            warning: a.warning + b.warning,
            broken: a.broken + b.broken,
            skipped: a.skipped + b.skipped,
            quarantined: a.quarantined + b.quarantined,
        })
    }
}

/// A share in tenths of a percent. Only all of the whole is 100%, and only none of it is 0%.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rate(u16);

impl Rate {
    /// `None` for an empty whole.
    pub fn of(part: usize, whole: usize) -> Option<Self> {
        let tenths = match part {
            _ if whole == 0 => return None,
            0 => 0,
            _ if part >= whole => 1000,
            _ => ((part * 1000 + whole / 2) / whole).clamp(1, 999),
        };
        Some(Self(tenths as u16))
    }

    /// From 0 to 100.
    pub fn percent(self) -> f64 {
        f64::from(self.0) / 10.0
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}%", self.percent()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_never_rounds_to_all_or_nothing() {
        let spelt = |part, whole| Rate::of(part, whole).unwrap().to_string();
        assert_eq!([spelt(99_999, 100_000), spelt(1, 100_000)], ["99.9%", "0.1%"]);
        assert_eq!([spelt(17, 20), spelt(2, 3), spelt(3, 3)], ["85%", "66.7%", "100%"]);
    }

    #[test]
    fn the_pass_rate_counts_warnings_and_leaves_out_skips() {
        let mut counts = Counts::default();
        counts.add(Status::Skipped, false);
        assert_eq!(counts.pass_rate(), None);
        for status in Status::ALL {
            counts.add(status, false);
        }
        assert_eq!(counts.pass_rate(), Rate::of(1, 2));
    }
}
