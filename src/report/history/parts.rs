//! Cells and sentences that the summary and the history reports share.

use crate::history::{CauseGroup, Triage};
use crate::model::{RunHeader, Test};
use crate::report::Cell;
use crate::text;

/// The test's title, with whatever tells it from its namesakes.
pub fn test_name(test: &Test) -> String {
    match test.variant() {
        variant if variant.is_empty() => test.full_title(),
        variant => format!("{} [{variant}]", test.full_title()),
    }
}

pub fn test_place(test: &Test) -> Cell {
    Cell::Code(format!("{}:{}", test.file, test.line))
}

/// Endform's trace of the attempt that failed, else of the one that decided.
pub fn trace(test: &Test) -> Cell {
    let failed = test.attempts.iter().filter(|attempt| attempt.failure.is_some());
    let deciding = test.deciding_attempt();
    let mut attempts = deciding.filter(|attempt| attempt.failure.is_some()).into_iter().chain(failed).chain(deciding);
    attempts.find_map(|attempt| attempt.trace_url.as_ref()).map(|url| Cell::link("Trace", url)).into()
}

pub fn comparison(triage: &Triage) -> String {
    match &triage.baseline {
        Some(baseline) => format!("Compared with {}.", baseline.name),
        None => "There is no baseline to compare with.".into(),
    }
}

pub fn first_seen(cause: &CauseGroup, run: &RunHeader) -> String {
    let first = &cause.first_seen;
    match &first.commit {
        _ if first.run == run.id => "this run".into(),
        Some(commit) => format!("{} at {}", text::time(first.start), commit.get(..8).unwrap_or(commit)),
        None => text::time(first.start),
    }
}
