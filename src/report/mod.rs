//! Reports: each collects [`ReportData`] from a [`Context`], as Testform's `IReport` does.

mod context;
mod data;
mod history;
mod summary;

use anyhow::Result;

pub use context::Context;
pub use data::{Block, Cell, Chart, ChartKind, Link, Metric, Notice, ReportData, Section, Series, Table, Unit};
pub use summary::Summary;

/// Testform's `IReport`.
pub trait Report: Send + Sync {
    fn name(&self) -> &str;

    fn aliases(&self) -> &[&str] {
        &[]
    }

    /// One line, for the list of reports.
    fn description(&self) -> &str;

    fn collect(&self, context: &Context) -> Result<ReportData>;
}

/// Every built-in report, in the order they are listed.
pub fn built_in() -> Vec<Box<dyn Report>> {
    vec![Box::new(Summary)]
}
