//! The root cause of a failure.

use crate::model::{Cause, Detail, Failure, Key, TestError};

/// Of the masked `error`, which the step at that index raised.
pub fn of(error: &TestError, _step: Option<usize>, _detail: &Detail, reason: &str) -> Cause {
    let place = error.location.as_ref().map(ToString::to_string).unwrap_or_default();
    let words: String = reason.chars().filter(|c| !c.is_ascii_digit()).collect();
    Cause { id: Key::of([words, place]), title: reason.to_owned() }
}

/// For a failure that has only a reason: an interruption, an unexpected pass, a test that never ran.
pub fn without_error(reason: &str) -> Failure {
    Failure {
        message: reason.to_owned(),
        location: None,
        cause: Cause { id: Key::of([reason]), title: reason.to_owned() },
    }
}
