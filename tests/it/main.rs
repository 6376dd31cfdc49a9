//! One test binary, so that the crate is linked once.

mod architecture;
mod assembly;
mod blob;
mod damaged_input;
mod documents;
mod faults;
mod history;
mod report_folder;
mod reports;
mod statuses;
mod store;
mod support;
