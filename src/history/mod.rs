//! A run seen against the runs before it.
//!
//! Nothing here is stored. All is worked out from the runs' headers and outcomes in the order of their events, so it
//! does not matter when a run was merged or how often its reports are written.

mod baseline;
mod causes;
mod flakiness;
pub mod gate;
mod quarantine;
mod reader;
mod records;
mod slowdown;
mod triage;

pub use baseline::{Baseline, Before, Change};
pub use causes::{CauseGroup, FirstSeen, Problem};
pub use flakiness::{Flakiness, flakiness};
pub use quarantine::{Stay, stays};
pub use reader::{DEFAULT_WINDOW, History};
pub use records::{Record, records};
pub use slowdown::{Pace, paces};
pub use triage::{Past, TestTriage, Triage};
