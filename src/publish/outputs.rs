//! The files of a report folder, each a report in a format.

use std::io::Write;

use anyhow::{Context as _, Result, bail};
use itertools::Itertools;

use crate::error::{Usage, unknown};
use crate::format::{self, Format};
use crate::report::{BareResults, Context, Report, Results, Summary};
use crate::settings::Settings;

/// A value of `--format`, the file that it gives, and that file's report and format.
const CHOICES: [(&str, &str, &dyn Report, &str); 9] = [
    ("html", super::INDEX, &Summary, "page"),
    ("md", "summary.md", &Summary, "md"),
    ("json", "results.json", &BareResults, "results"),
    ("junit", "junit.xml", &BareResults, "junit"),
    ("csv", "results.csv", &Results, "csv"),
    ("xlsx", "results.xlsx", &Results, "xlsx"),
    ("docx", "results.docx", &Results, "docx"),
    ("pdf", "summary.pdf", &Summary, "pdf"),
    ("ctrf", "ctrf.json", &BareResults, "ctrf"),
];
const DEFAULTS: [&str; 4] = ["html", "md", "json", "junit"];

pub struct Output {
    /// Relative to the report folder, with `/`.
    pub file: String,
    report: &'static dyn Report,
    format: Box<dyn Format>,
}

impl Output {
    /// Asked before anything is recorded, so that a misspelt format costs no merge.
    pub fn chosen_by(settings: &Settings) -> Result<Vec<Self>> {
        let names = settings.format.iter().flat_map(|names| names.split(',')).map(|name| name.trim().to_lowercase());
        let names = names.unique().collect_vec();
        if names.is_empty() {
            return DEFAULTS.into_iter().map(Self::named).collect();
        }
        names.iter().map(|name| Self::named(name)).collect()
    }

    pub(super) fn page() -> Result<Self> {
        Self::named("html")
    }

    fn named(name: &str) -> Result<Self> {
        let Some((_, file, report, format)) = CHOICES.into_iter().find(|choice| choice.0 == name) else {
            bail!(Usage(unknown("format", name, CHOICES.map(|choice| choice.0))));
        };
        let format = format::built_in().into_iter().find(|built_in| built_in.name() == format);
        Ok(Self { file: file.into(), report, format: format.context("no such format")? })
    }

    pub fn write(&self, context: &Context, out: &mut (dyn Write + Send)) -> Result<()> {
        self.format.render(&self.report.collect(context)?, context, None, out)
    }
}
