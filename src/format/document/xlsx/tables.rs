//! A table on a sheet of its own, ready to be filtered and printed.

use anyhow::{Result, ensure};
use foldhash::HashMap;
use rust_xlsxwriter::Worksheet;

use super::cells::{self, Look, MOST_LINKS, MOST_ROWS, Value};
use crate::format::document::layout::{padded, sheet_text};
use crate::format::document::widths;
use crate::report::{Cell, Table};
use crate::text;

/// In points.
pub const LINE_HEIGHT: f64 = 15.0;
/// A row grows to show this many lines; the rest of a long text is in the formula bar.
pub const MOST_LINES: usize = 8;
/// The filter's button covers the end of a header.
const FILTER_BUTTON: f64 = 2.5;
/// In characters: what a laptop's screen shows, and a page still prints legibly.
const SCREEN: f64 = 160.0;
const A4: u8 = 9;

pub fn sheet(table: &Table, name: &str, title: &str) -> Result<Worksheet> {
    let rows = table.rows.len();
    ensure!(rows < MOST_ROWS as usize, "the table has {}, more than a sheet holds; use csv", text::plural(rows, "row"));
    let mut sheet = printable_sheet(name, title)?;
    let columns = table.columns();
    let widths = column_widths(table);
    for (index, (column, width)) in columns.iter().zip(&widths).enumerate() {
        // Flush left even above figures, where the filter's button would hide it.
        let header = Value::Text(sheet_text(column.header));
        cells::write(&mut sheet, (0, u16::try_from(index)?), header, None, &Look::Header { numeric: false }.format())?;
        sheet.set_column_width(index as u16, *width)?;
    }
    let (mut formats, mut links) = (HashMap::default(), 0);
    for (row, number) in table.rows.iter().zip(1..) {
        for (cell, column) in padded(row, columns.len()).zip(0..) {
            let (value, look) = cells::typed(cell);
            let url = cells::url(cell).filter(|_| links < MOST_LINKS);
            links += usize::from(url.is_some());
            cells::write(
                &mut sheet,
                (number, column),
                value,
                url,
                formats.entry(look).or_insert_with(|| look.format()),
            )?;
        }
        if let Some(height) = row_height(row, &widths) {
            sheet.set_row_height(number, height)?;
        }
    }
    let headers: Vec<Cell> = columns.iter().map(|column| column.header.into()).collect();
    let beside_buttons: Vec<f64> = widths.iter().map(|width| width - FILTER_BUTTON).collect();
    sheet
        .set_row_height(0, row_height(&headers, &beside_buttons).unwrap_or(LINE_HEIGHT) + 7.0)?
        .set_freeze_panes(1, 0)?
        .set_repeat_rows(0, 0)?;
    sheet.autofilter(0, 0, rows as u32, columns.len().saturating_sub(1) as u16)?;
    if widths.iter().sum::<f64>() > 100.0 {
        sheet.set_landscape();
    }
    Ok(sheet)
}

fn column_widths(table: &Table) -> Vec<f64> {
    let widths = widths::of_columns(table);
    let (least, best) = widths.iter().fold((0.0, 0.0), |(least, best), width| (least + width.least, best + width.best));
    widths::share(&widths, SCREEN.max(least * 1.25).min(best)).iter().map(|width| width + FILTER_BUTTON).collect()
}

/// The height of a row whose text wraps. Not every program fits rows, and Excel would let one fill the screen.
pub fn row_height(row: &[Cell], widths: &[f64]) -> Option<f64> {
    let lines = |(cell, width): (&Cell, &f64)| match cell {
        Cell::Text(text) | Cell::Code(text) if text.len() as f64 * 1.2 < *width && !text.contains('\n') => 1,
        Cell::Text(_) | Cell::Code(_) | Cell::Link(_) => widths::lines(cell, *width),
        _ => 1,
    };
    let most = row.iter().zip(widths).map(lines).max().filter(|lines| *lines > 1)?;
    Some(most.min(MOST_LINES) as f64 * LINE_HEIGHT)
}

/// An empty sheet that prints one page wide, with the title and page numbers at the foot.
pub fn printable_sheet(name: &str, title: &str) -> Result<Worksheet> {
    let mut sheet = Worksheet::new();
    let title = text::cut_end(&text::one_line(title), 80).replace('&', "&&").replace('[', "(").replace(']', ")");
    sheet.set_name(name)?.set_screen_gridlines(false).set_paper_size(A4).set_print_fit_to_pages(1, 0);
    sheet.set_margins(0.55, 0.55, 0.6, 0.7, 0.3, 0.3).set_footer(format!("&R&8 {title} · Page &P of &N"));
    Ok(sheet)
}

/// A name that Excel accepts and that is not among `taken`.
pub fn sheet_name(wanted: &str, taken: &[String]) -> String {
    let words = text::one_line(wanted).replace(['[', ']', ':', '*', '?', '/', '\\', '\''], " ");
    let mut units = 0;
    let fitting = words.trim().chars().take_while(|character| {
        units += character.len_utf16();
        units <= 27
    });
    let fitting: String = fitting.collect();
    let stem = Some(fitting.trim_end()).filter(|stem| !stem.is_empty()).unwrap_or("Table");
    // Excel keeps the name `History` for itself.
    let is_free = |name: &String| {
        taken.iter().map(String::as_str).chain(["History"]).all(|other| other.to_lowercase() != name.to_lowercase())
    };
    let numbered = (2..=taken.len() + 2).map(|number| format!("{stem} {number}"));
    [stem.to_owned()].into_iter().chain(numbered).find(is_free).expect("there are more names than sheets")
}
