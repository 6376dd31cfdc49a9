//! Word documents. The default one is a small template of our own, filled like any other.

mod blocks;
mod charts;
mod default;
mod fill;
mod styles;

use std::io::Write;

use anyhow::{Context as _, Result};

use super::office::package::Package;
use super::placeholders::Placeholders;
use crate::format::{Format, Template};
use crate::report::{Context, ReportData};

pub struct Docx;

impl Format for Docx {
    fn name(&self) -> &str {
        "docx"
    }

    fn aliases(&self) -> &[&str] {
        &["word", "doc", "document"]
    }

    fn extension(&self) -> &str {
        ".docx"
    }

    fn is_binary(&self) -> bool {
        true
    }

    fn render(
        &self,
        data: &ReportData,
        context: &Context,
        template: Option<&Template>,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        let placeholders = Placeholders::new(data, context);
        let Some(template) = template else {
            return fill::fill(default::template(data, context)?, &placeholders)?.write(out);
        };
        let filled = Package::read(&template.bytes).and_then(|package| fill::fill(package, &placeholders));
        let filled = filled.with_context(|| format!("cannot use the template {}", template.path.display()))?;
        placeholders.warn_of_unknown(template);
        filled.write(out)
    }
}
