//! The status of a test, from the attempts of one execution.

use crate::model::{Attempt, Ending, Status};
use crate::text;

#[derive(Debug, PartialEq)]
pub struct Verdict {
    pub status: Status,
    pub reason: String,
    pub flaky: bool,
    /// An index into the attempts.
    pub deciding: usize,
}

/// `tries` are indexes into `attempts`, in order, without the unrun ones. `None` if there are none.
pub fn verdict(attempts: &[Attempt], tries: &[usize]) -> Option<Verdict> {
    let finished = || tries.iter().copied().filter(|index| attempts[*index].ending != Ending::Interrupted);
    let of = |deciding: usize| Verdict {
        status: attempts[deciding].status,
        reason: attempts[deciding].reason.clone(),
        flaky: false,
        deciding,
    };
    let last_failure = finished().rfind(|index| attempts[*index].status.is_failure());
    let worst_pass =
        finished().rev().filter(|index| attempts[*index].status.is_pass()).min_by_key(|index| attempts[*index].status);
    let last = finished().next_back().or(tries.last().copied())?;
    let warning = |reason: String, deciding| Verdict { status: Status::Warning, reason, flaky: false, deciding };
    Some(match (worst_pass, last_failure) {
        (Some(pass), Some(failure)) => {
            let failures = finished().filter(|index| attempts[*index].status.is_failure()).count();
            let attempts_in_all = text::plural(finished().count(), "attempt");
            Verdict {
                flaky: true,
                ..warning(format!("Flaky, {failures} of {attempts_in_all} failed: {}", attempts[failure].reason), pass)
            }
        }
        (Some(pass), None) => of(pass),
        (None, Some(failure)) if attempts[last].status == Status::Skipped => {
            warning(format!("Failed, then skipped itself on the retry: {}", attempts[failure].reason), last)
        }
        (None, _) => of(last),
    })
}
