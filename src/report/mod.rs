//! Reports: each collects [`ReportData`] from a [`Context`], as Testform's `IReport` does.

mod context;
mod data;
mod frame;
mod history;
pub mod parts;
mod results;
mod summary;
mod testform;
mod variables;

use anyhow::Result;

pub use context::{Context, Request};
pub use data::{Block, Cell, Chart, ChartKind, Link, Metric, Notice, ReportData, Section, Series, Table, Unit};
pub use frame::framed;
pub use history::trend;
pub use results::{BareResults, Results};
pub use summary::Summary;
pub use variables::read_variables;

use crate::query::Coverage;

/// Testform's `IReport`.
pub trait Report: Send + Sync {
    fn name(&self) -> &str;

    fn aliases(&self) -> &[&str] {
        &[]
    }

    /// One line, for the list of reports.
    fn description(&self) -> &str;

    /// What it is about when no target is given.
    fn coverage(&self) -> Coverage {
        Coverage::Run
    }

    fn collect(&self, context: &Context) -> Result<ReportData>;
}

/// Every built-in report, in the order they are listed.
pub fn built_in() -> Vec<Box<dyn Report>> {
    let mut reports: Vec<Box<dyn Report>> = vec![Box::new(Results), Box::new(Summary)];
    reports.extend(history::built_in());
    reports.extend(testform::built_in());
    reports
}
