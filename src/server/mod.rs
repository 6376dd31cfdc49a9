//! Runform over HTTP.

pub mod hub;
pub mod loopback;
pub mod report_files;
pub mod trace_viewer;
pub mod viewer;
