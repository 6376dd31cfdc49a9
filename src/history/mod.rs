//! A run seen against the runs before it.

mod triage;

pub use triage::{Baseline, CauseGroup, Change, FirstSeen, Flakiness, Past, TestTriage, Triage};
