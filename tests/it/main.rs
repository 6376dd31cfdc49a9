//! One test binary, so that the crate is linked once.

mod architecture;
mod assembly;
mod blob;
mod damaged_input;
mod documents;
mod explain;
mod faults;
mod fuzz;
mod handoffs;
mod history;
mod mock_server;
mod properties;
mod report_folder;
mod reports;
mod result_files;
mod running;
mod serve;
mod settings;
mod shared_history;
mod statuses;
mod store;
mod support;
mod watch;
