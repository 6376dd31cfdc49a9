//! The summary sheet: the report laid out as a page, on a grid of narrow columns.

use std::ops::Range;

use anyhow::Result;
use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Url, Worksheet};

use super::cells::{self, Look};
use super::overview;
use super::tables::{self, LINE_HEIGHT, MOST_LINES};
use crate::format::document::layout::{self, NO_ROWS, Part, padded};
use crate::format::document::office::chart;
use crate::format::document::palette::{ACCENT, MUTED, Tone, WASH, counted_status};
use crate::format::document::widths;
use crate::model::Status;
use crate::report::{Cell, Chart, ReportData, Table};
use crate::text;

const COLUMNS: u16 = 48;
const COLUMN_PIXELS: u32 = 18;
const ROW_PIXELS: u32 = 20;
/// How many characters a column of the grid holds.
const COLUMN_WIDTH: f64 = COLUMN_PIXELS as f64 / 7.0;
const ROOM: f64 = COLUMNS as f64 * COLUMN_WIDTH;
const WHOLE: Range<u16> = 0..COLUMNS;
/// Excel's limit, in points.
const TALLEST_ROW: f64 = 409.0;
/// A table that is longer, or too wide or tall for the page, is only on a sheet of its own. The main table always has one.
const SMALL_TABLE: usize = 15;

struct Summary<'a> {
    data: &'a ReportData,
    sheet: Worksheet,
    row: u32,
    /// The height that the current row needs so far: Excel does not fit rows to merged cells.
    height: f64,
    heading: Option<&'a str>,
    page_breaks: Vec<u32>,
    tables: Vec<Worksheet>,
    chart_data: Worksheet,
    chart_rows: u32,
}

/// All sheets of the workbook, the summary first.
pub fn sheets(data: &ReportData) -> Result<Vec<Worksheet>> {
    let mut summary = Summary {
        data,
        sheet: tables::printable_sheet("Summary", &data.title)?,
        row: 0,
        height: 0.0,
        heading: None,
        page_breaks: Vec::new(),
        tables: Vec::new(),
        chart_data: Worksheet::new(),
        chart_rows: 0,
    };
    summary.chart_data.set_name("Chart data")?.set_hidden(true);
    summary.sheet.set_column_range_width_pixels(0, COLUMNS - 1, COLUMN_PIXELS)?;
    summary.title()?;
    let mut parts = layout::body(data);
    let has_chart = parts.iter().any(|part| matches!(part, Part::Chart(_)));
    let overview = if has_chart { None } else { overview::chart(data) };
    let top =
        parts.iter().take_while(|part| matches!(part, Part::Notice(_) | Part::Links(_) | Part::Metrics(_))).count();
    parts.splice(top..top, overview.as_ref().map(Part::Chart));
    for part in &parts {
        summary.part(part)?;
    }
    summary.sheet.set_page_breaks(&summary.page_breaks[..summary.page_breaks.len().min(1000)])?;
    summary.sheet.set_print_area(0, 0, summary.row, COLUMNS - 1)?;
    let chart_data = (summary.chart_rows > 0).then_some(summary.chart_data);
    Ok([summary.sheet].into_iter().chain(summary.tables).chain(chart_data).collect())
}

impl<'a> Summary<'a> {
    fn title(&mut self) -> Result<()> {
        let ruled = |format: Format| {
            format
                .set_bold()
                .set_align(FormatAlign::VerticalCenter)
                .set_border_bottom(FormatBorder::Medium)
                .set_border_bottom_color(ACCENT)
        };
        let end = if self.data.verdict.is_some() { COLUMNS - 8 } else { COLUMNS };
        self.place(0..end, &self.data.title.as_str().into(), 20.0, |_| ruled(prose().set_font_color(ACCENT)))?;
        if let Some(verdict) = self.data.verdict {
            self.place(end..COLUMNS, &verdict.into(), 14.0, |format| {
                ruled(format).set_indent(0).set_align(FormatAlign::Center)
            })?;
        }
        self.end_row()?;
        if let Some(subtitle) = &self.data.subtitle {
            self.line(&subtitle.as_str().into(), |_| prose().set_align(FormatAlign::Bottom).set_font_color(MUTED))?;
        }
        self.gap()
    }

    fn part(&mut self, part: &Part<'a>) -> Result<()> {
        match part {
            Part::Notice(notice) => self.line(&notice.text.as_str().into(), |format| match notice.serious {
                true => Look::Status(Status::Failed).format().set_text_wrap(),
                false => format.set_background_color(WASH),
            })?,
            Part::Links(links) => {
                links.iter().try_for_each(|link| self.line(&Cell::link(&link.text, &link.url), unruled))?;
            }
            Part::Metrics(metrics) => self.metrics(metrics)?,
            Part::Heading { text, new_page } => {
                self.heading = Some(text);
                self.page_breaks.extend(new_page.then_some(self.row));
                self.place(WHOLE, &(*text).into(), 13.0, |_| prose().set_bold().set_font_color(ACCENT))?;
                return self.end_row();
            }
            Part::Text(text) => self.line(&(*text).into(), |_| prose())?,
            Part::Code(text) => self.line(&Cell::Code((*text).into()), |format| format.set_background_color(WASH))?,
            Part::Facts(facts) => {
                let split = (widths::of_labels(facts).min(ROOM * 0.4) / COLUMN_WIDTH).ceil() as u16;
                for (label, value) in *facts {
                    self.place(0..split, &label.as_str().into(), 11.0, |format| format.set_font_color(MUTED))?;
                    self.place(split..COLUMNS, value, 11.0, |format| format.set_align(FormatAlign::Left))?;
                    self.end_row()?;
                }
            }
            Part::Table(table) => self.table(table)?,
            Part::Chart(chart) => self.chart(chart)?,
        }
        self.gap()
    }

    fn metrics(&mut self, metrics: &[(&str, &Cell)]) -> Result<()> {
        for (tiles, shares) in widths::tiles(metrics, ROOM) {
            for is_figure in [false, true] {
                for ((label, value), span) in tiles.iter().zip(spans(&shares)) {
                    let tone = counted_status(label, value).map(Tone::of);
                    let tile = |format: Format| {
                        let format = format.set_border(FormatBorder::Thick).set_border_color(0xFFFFFF);
                        let format = format
                            .set_align(FormatAlign::Left)
                            .set_background_color(tone.map_or(WASH, |tone| tone.wash));
                        let format = tone.map(|tone| tone.ink).into_iter().fold(format, Format::set_font_color);
                        if is_figure {
                            format.set_bold().set_border_top(FormatBorder::None)
                        } else {
                            format.set_border_bottom(FormatBorder::None)
                        }
                    };
                    match is_figure {
                        // A whole run reads better in minutes than in the seconds that columns are summed in.
                        true if matches!(value, Cell::Duration(_)) => {
                            self.place(span, &value.text().into_owned().into(), 16.0, tile)?
                        }
                        true => self.place(span, value, 16.0, tile)?,
                        false => {
                            self.place(span, &(*label).into(), 10.0, |format| tile(format.set_font_color(MUTED)))?
                        }
                    }
                }
                self.end_row()?;
            }
        }
        Ok(())
    }

    fn table(&mut self, table: &Table) -> Result<()> {
        let is_main = std::ptr::eq(table, &self.data.table);
        let widths = widths::of_columns(table);
        let is_small = table.rows.len() <= SMALL_TABLE
            && widths.iter().map(|width| width.least).sum::<f64>() <= ROOM
            && table.rows.iter().flatten().all(|cell| widths::lines(cell, ROOM) <= MOST_LINES);
        if table.rows.is_empty() {
            self.line(&NO_ROWS.into(), |_| prose())?;
        } else if is_small {
            let columns = table.columns();
            let spans = spans(&widths::share(&widths, ROOM));
            for (column, span) in columns.iter().zip(&spans) {
                self.place(span.clone(), &column.header.into(), 11.0, |_| {
                    Look::Header { numeric: column.numeric }.format()
                })?;
            }
            self.end_row()?;
            for row in &table.rows {
                padded(row, columns.len())
                    .zip(&spans)
                    .try_for_each(|(cell, span)| self.place(span.clone(), cell, 11.0, |format| format))?;
                self.end_row()?;
            }
        }
        if is_main || !is_small {
            let taken: Vec<_> =
                [&self.sheet, &self.chart_data].into_iter().chain(&self.tables).map(Worksheet::name).collect();
            let name = tables::sheet_name(self.heading.unwrap_or("Results"), &taken);
            self.tables.push(tables::sheet(table, &name, &self.data.title)?);
            if !is_small && !table.rows.is_empty() {
                let words = format!("{} on the sheet “{name}”", text::plural(table.rows.len(), "row"));
                let (link, format) =
                    (Url::new(format!("internal:'{name}'!A1")).set_text(words), unruled(Look::Link.format()));
                self.sheet.merge_range(self.row, 0, self.row, COLUMNS - 1, "", &format)?;
                self.sheet.write_url_with_format(self.row, 0, link, &format)?;
                self.row += 1;
            }
        }
        Ok(())
    }

    fn chart(&mut self, chart: &Chart) -> Result<()> {
        let mut native = chart::native(chart, &mut self.chart_data, self.chart_rows)?;
        self.chart_rows += chart.categories.len() as u32 + 2;
        self.sheet.insert_chart(self.row, 0, native.set_width(u32::from(COLUMNS) * COLUMN_PIXELS - 2))?;
        for _ in 0..chart::height(chart).div_ceil(ROW_PIXELS) {
            self.sheet.set_row_height_pixels(self.row, ROW_PIXELS)?;
            self.row += 1;
        }
        Ok(())
    }

    fn line(&mut self, cell: &Cell, adapt: impl FnOnce(Format) -> Format) -> Result<()> {
        self.place(WHOLE, cell, 11.0, adapt)?;
        self.end_row()
    }

    /// Puts a cell across `span` of the current row, in letters of `size` points.
    fn place(&mut self, span: Range<u16>, cell: &Cell, size: f64, adapt: impl FnOnce(Format) -> Format) -> Result<()> {
        let (value, look) = cells::typed(cell);
        let format = adapt(look.format()).set_font_size(if look == Look::Code { size - 1.0 } else { size });
        if span.len() > 1 {
            self.sheet.merge_range(self.row, span.start, self.row, span.end - 1, "", &format)?;
        }
        let scale = size / 11.0;
        let wraps = matches!(look, Look::Text | Look::Code | Look::Link);
        let lines = if wraps { widths::lines(cell, span.len() as f64 * COLUMN_WIDTH / scale) } else { 1 };
        self.height = self.height.max(lines as f64 * LINE_HEIGHT * scale + 3.0);
        cells::write(&mut self.sheet, (self.row, span.start), value, cells::url(cell), &format)
    }

    fn end_row(&mut self) -> Result<()> {
        self.sheet.set_row_height(self.row, std::mem::take(&mut self.height).min(TALLEST_ROW))?;
        self.row += 1;
        Ok(())
    }

    fn gap(&mut self) -> Result<()> {
        self.height = 9.0;
        self.end_row()
    }
}

fn prose() -> Format {
    Format::new().set_text_wrap().set_align(FormatAlign::Top)
}

fn unruled(format: Format) -> Format {
    format.set_border_bottom(FormatBorder::None).set_indent(0)
}

/// The columns of the grid that each of these widths takes.
fn spans(widths: &[f64]) -> Vec<Range<u16>> {
    let (total, mut edge, mut start) = (widths.iter().sum::<f64>(), 0.0, 0);
    let span = |width: &f64| {
        edge += width;
        let end = ((edge / total * f64::from(COLUMNS)).round() as u16).max(start + 1);
        std::mem::replace(&mut start, end)..end
    };
    widths.iter().map(span).collect()
}
