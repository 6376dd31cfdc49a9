//! The reports that see runs against their history.

mod changes;
mod failures;
mod flaky;
mod management;
pub(super) mod parts;
mod period;
mod quarantine;
mod slowest;
mod test_history;
pub mod trend;

use super::Report;

pub fn built_in() -> Vec<Box<dyn Report>> {
    vec![
        Box::new(failures::Failures),
        Box::new(changes::Changes),
        Box::new(flaky::Flaky),
        Box::new(slowest::Slowest),
        Box::new(trend::Trend),
        Box::new(test_history::TestHistory),
        Box::new(quarantine::Quarantine),
        Box::new(management::Management),
    ]
}
