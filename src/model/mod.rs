//! The plain types that every stage shares. Times are epoch milliseconds, durations milliseconds.

mod attempt;
mod detail;
mod event;
mod run;
mod status;
mod test;

pub use attempt::{Attachment, Attempt, Cause, DetailRef, Ending, Failure, Quarantine};
pub use detail::{Annotation, Category, Detail, Location, Output, Step, TestError};
pub use event::{
    Begin, Content, End, Event, FinishedAttempt, PlannedProject, PlannedTest, RawAttachment, Route, RunEnding,
};
pub use run::{Build, RunError, RunHeader, Shard, Source};
pub use status::{Counts, Rate, Status};
pub use test::{Key, Test};

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
