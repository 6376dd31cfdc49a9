//! The files of a report folder, each a report in a format.

use std::io::Write;

use anyhow::{Context as _, Result};

use crate::error::{Usage, unknown};
use crate::format::{self, Format};
use crate::report::{self, Context, Report};
use crate::settings::Settings;

/// A value of `--format`, the file that it gives, and that file's report and format.
const CHOICES: [[&str; 4]; 9] = [
    ["html", "index.html", "summary", "page"],
    ["md", "summary.md", "summary", "md"],
    ["json", "results.json", "summary", "results"],
    ["junit", "junit.xml", "results", "junit"],
    ["csv", "results.csv", "results", "csv"],
    ["xlsx", "results.xlsx", "results", "xlsx"],
    ["docx", "results.docx", "results", "docx"],
    ["pdf", "summary.pdf", "summary", "pdf"],
    ["ctrf", "ctrf.json", "results", "ctrf"],
];
const DEFAULTS: usize = 4;

pub struct Output {
    /// Relative to the report folder, with `/`.
    pub file: String,
    report: Box<dyn Report>,
    format: Box<dyn Format>,
}

impl Output {
    /// Asked before anything is recorded, so that a misspelt format costs no merge.
    pub fn chosen_by(settings: &Settings) -> Result<Vec<Self>> {
        let names: Vec<&str> = settings.format.iter().flat_map(|names| names.split(',')).map(str::trim).collect();
        let is_named = |choice: &[&str; 4]| names.iter().any(|name| name.eq_ignore_ascii_case(choice[0]));
        if let Some(name) = names.iter().find(|name| !CHOICES.iter().any(|choice| name.eq_ignore_ascii_case(choice[0])))
        {
            return Err(Usage(unknown("format", name, CHOICES.map(|choice| choice[0]))).into());
        }
        let chosen = CHOICES
            .iter()
            .enumerate()
            .filter(|(index, choice)| if names.is_empty() { *index < DEFAULTS } else { is_named(choice) });
        chosen.map(|(_, [_, file, report, format])| Self::built_in(file, report, format)).collect()
    }

    pub(super) fn page() -> Result<Self> {
        let [_, file, report, format] = CHOICES[0];
        Self::built_in(file, report, format)
    }

    fn built_in(file: &str, report: &str, format: &str) -> Result<Self> {
        Ok(Self {
            file: file.into(),
            report: report::built_in()
                .into_iter()
                .find(|built_in| built_in.name() == report)
                .context("no such report")?,
            format: format::built_in()
                .into_iter()
                .find(|built_in| built_in.name() == format)
                .context("no such format")?,
        })
    }

    pub fn write(&self, context: &Context, out: &mut (dyn Write + Send)) -> Result<()> {
        self.format.render(&self.report.collect(context)?, context, None, out)
    }
}
