//! Excel workbooks: a summary sheet, then a sheet for each large table.

mod cells;
mod overview;
mod summary;
mod tables;
mod template;

use std::io::Write;

use anyhow::{Context as _, Result};
use rust_xlsxwriter::{DocProperties, Workbook};

use super::office::package::{COMPRESSION, Package};
use super::placeholders::Placeholders;
use crate::format::{Format, Template};
use crate::report::{Context, ReportData};
use crate::text;

pub struct Xlsx;

impl Format for Xlsx {
    fn name(&self) -> &str {
        "xlsx"
    }

    fn aliases(&self) -> &[&str] {
        &["excel", "xls", "spreadsheet"]
    }

    fn extension(&self) -> &str {
        ".xlsx"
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
        if let Some(template) = template {
            let placeholders = Placeholders::new(data, context);
            let filled =
                Package::read(&template.bytes).and_then(|package| template::fill(package, data, &placeholders));
            let filled = filled.with_context(|| format!("cannot use the template {}", template.path.display()))?;
            placeholders.warn_of_unknown(template);
            return filled.write(out);
        }
        let mut workbook = Workbook::new();
        workbook.set_zip_compression_level(COMPRESSION);
        workbook.set_properties(&DocProperties::new().set_title(text::one_line(&data.title)));
        for sheet in summary::sheets(data)? {
            workbook.push_worksheet(sheet);
        }
        Ok(out.write_all(&workbook.save_to_buffer()?)?)
    }
}
