//! The five statuses: of an error, of an attempt, of a test and of a run. `docs/statuses.md` mirrors these rules.

/// A pattern that is compiled once.
macro_rules! pattern {
    ($pattern:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a valid pattern"));
        &*PATTERN
    }};
}

mod attempt;
pub mod cause;
mod evidence;
mod headline;
mod rules;
mod step;
mod test;

pub use attempt::{Judgement, judge};
pub use headline::headline;
pub use step::of_failed_step;
pub use test::{Verdict, verdict};

use crate::model::{Status, Test};

/// In words, for `utils/status.md` and for models.
pub const DEFINITIONS: &str = include_str!("definitions.md");

/// `troubled` is for a run-level error or missing input.
pub fn of_run(tests: &[Test], troubled: bool) -> Status {
    let any_outside_quarantine = |status| tests.iter().any(|test| test.status == status && !test.is_quarantined());
    if any_outside_quarantine(Status::Failed) {
        Status::Failed
    } else if any_outside_quarantine(Status::Broken) || troubled || tests.is_empty() {
        Status::Broken
    } else if tests.iter().any(|test| test.status <= Status::Warning) {
        Status::Warning
    } else if tests.iter().all(|test| test.status == Status::Skipped) {
        Status::Skipped
    } else {
        Status::Passed
    }
}
