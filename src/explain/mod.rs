//! Execution reports: one Markdown file for each test. A report never changes a result.

mod built_in;
mod format;
mod frames;
mod names;
mod outline;
mod policy;
mod reports;
mod screenshots;
mod spell;
mod steps;

pub use format::{DEFAULT_FORMAT, FORMAT_FILE};
pub use names::{FOLDER, report_file};
pub use policy::{DEFAULT_REPORTING, REPORTING_FILE};
pub use reports::{Destination, Reports};
