//! Execution reports: one Markdown file for each test. A report never changes a result.

mod built_in;
mod claims;
mod format;
mod frames;
mod model;
mod names;
mod outline;
mod policy;
mod reply;
mod reports;
mod screenshots;
mod shelf;
mod spell;
mod steps;

pub use format::{DEFAULT_FORMAT, FORMAT_FILE};
pub use model::{ModelWriter, Pending, Wanted, interrupt};
pub use names::{FOLDER, report_file};
pub use policy::{DEFAULT_REPORTING, REPORTING_FILE};
pub use reports::{Destination, Reports};
pub use shelf::ask_for;
