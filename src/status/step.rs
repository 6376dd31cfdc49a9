//! The status of a step that has an error.

use super::evidence::{Evidence, same_message};
use super::rules;
use crate::model::{Detail, Status, TestError};

/// The step with the deciding error has the attempt's status. One whose error was caught is a WARNING.
pub fn of_failed_step(error: &TestError, step: usize, attempt: Status, detail: &Detail) -> Status {
    let is_it =
        |ending: &TestError| same_message(ending, error) || (!error.stack.is_empty() && ending.stack == error.stack);
    let follows_timeout = || rules::is_timeout(&Evidence::raised_by(&detail.errors[0], None, detail));
    match detail.errors.iter().position(is_it) {
        None => Status::Warning,
        Some(0) if attempt.is_failure() => attempt,
        Some(1) if attempt.is_failure() && follows_timeout() => attempt,
        Some(_) => rules::status_of(&Evidence::raised_by(error, Some(step), detail), detail),
    }
}
