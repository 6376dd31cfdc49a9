//! Formats: each renders [`ReportData`] into a writer, as Testform's `IReportFormat` does.

mod ctrf;
pub mod document;
mod junit;
pub mod page;
mod raw_json;
mod results_json;
mod test_results;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};

pub use ctrf::Ctrf;
pub use junit::Junit;
pub use raw_json::RawJson;

use crate::error::Usage;
use crate::report::{Context, ReportData};

/// Testform's `IReportFormat`.
pub trait Format: Send + Sync {
    fn name(&self) -> &str;

    fn aliases(&self) -> &[&str] {
        &[]
    }

    /// With its dot.
    fn extension(&self) -> &str;

    /// The format under whose name its templates are declared and found.
    fn template_format(&self) -> &str {
        self.name()
    }

    /// Binary output never goes to stdout.
    fn is_binary(&self) -> bool {
        false
    }

    fn render(
        &self,
        data: &ReportData,
        context: &Context,
        template: Option<&Template>,
        out: &mut (dyn Write + Send),
    ) -> Result<()>;
}

/// A user's template, already found and read.
#[derive(Clone, Debug)]
pub struct Template {
    /// Where it came from, for messages.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

/// For a format that shows the whole run, and so would pass on what a filter was meant to leave out.
fn refuse_filters(format: &dyn Format, context: &Context) -> Result<()> {
    let message = format!("the format `{}` always holds the whole run; use html or json with -filter", format.name());
    ensure!(context.filters().is_empty(), Usage(message));
    Ok(())
}

/// Every built-in format, in the order they are listed.
pub fn built_in() -> Vec<Box<dyn Format>> {
    vec![
        Box::new(document::Markdown),
        Box::new(document::Json),
        Box::new(document::Csv),
        Box::new(document::Html),
        Box::new(document::Xlsx),
        Box::new(document::Docx),
        Box::new(document::Pdf),
        Box::new(Junit),
        Box::new(Ctrf),
        Box::new(page::Page),
        Box::new(results_json::ResultsJson),
    ]
}
