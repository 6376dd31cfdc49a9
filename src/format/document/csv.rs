//! The main table as comma-separated values.

use std::borrow::Cow;
use std::io::Write;

use anyhow::Result;

use super::layout::{padded, sheet_text};
use crate::format::{Format, Template};
use crate::report::{Cell, Context, ReportData};
use crate::text;

pub struct Csv;

impl Format for Csv {
    fn name(&self) -> &str {
        "csv"
    }

    fn extension(&self) -> &str {
        ".csv"
    }

    fn render(&self, data: &ReportData, _: &Context, _: Option<&Template>, out: &mut (dyn Write + Send)) -> Result<()> {
        let columns = data.table.columns();
        // Without a byte-order mark, Excel misreads accents.
        let mut writer = csv::Writer::from_writer(Vec::from("\u{feff}"));
        writer.write_record(columns.iter().map(|column| inert(column.header).into_owned()))?;
        for row in &data.table.rows {
            for cell in padded(row, columns.len()) {
                writer.write_field(field(cell).as_bytes())?;
            }
            writer.write_record(None::<&[u8]>)?;
        }
        Ok(out.write_all(&writer.into_inner()?)?)
    }
}

fn field(cell: &Cell) -> Cow<'_, str> {
    match cell {
        Cell::Text(text) | Cell::Code(text) => inert(text),
        Cell::Status(name) => inert(name),
        Cell::Link(link) => inert(&link.url),
        Cell::Duration(millis) => millis.to_string().into(),
        Cell::Time(time) => text::iso_time(*time).into(),
        Cell::Empty | Cell::Number(_) | Cell::Percent(_) => cell.text(),
    }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
fn inert(text: &str) -> Cow<'_, str> {
    let text = sheet_text(text);
    let start = text.trim_start();
    let is_formula = match start.chars().next() {
        Some('=') => true,
        Some('+' | '-') => start.len() > 1 && start.parse::<f64>().is_err(),
        // Tags and Testform's ids start with `@`, and call nothing.
        Some('@') => start.contains(['(', '|', '!']),
        _ => false,
    };
    if is_formula { format!("'{text}").into() } else { text }
}
