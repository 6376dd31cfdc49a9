//! The pipeline from a report's name to its output, with users' plug-ins and templates.

mod answers;
mod catalog;
mod data;
mod host;
mod job;
mod script;
mod template;

pub use catalog::{Catalog, Listed};
pub use job::Job;
