//! Runform turns Playwright's events and blob reports into recorded results and reports.
//!
//! The modules are listed in the order that data flows; none uses one that is listed after it.

pub mod text;

pub mod error;

pub mod model;

pub mod files;

pub mod settings;

pub mod mask;

pub mod ingest;

pub mod status;

pub mod store;

pub mod record;

pub mod history;

pub mod query;

pub mod report;

pub mod format;

pub mod plugin;

pub mod explain;

pub mod remote;

pub mod handoff;

pub mod publish;

pub mod client;

pub mod shutdown;

pub mod daemon;

pub mod watch;

pub mod server;

pub mod cli;
