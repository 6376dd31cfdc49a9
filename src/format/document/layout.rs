//! What a document shows, and in which order, whatever its format.

use std::borrow::Cow;

use crate::report::{Block, Cell, Chart, ChartKind, Link, Notice, ReportData, Section, Table, Unit};
use crate::text;

/// Stands in for a table without rows.
pub const NO_ROWS: &str = "Nothing to list.";

/// One piece of a document's body.
#[derive(Clone, Debug)]
pub enum Part<'a> {
    Notice(&'a Notice),
    Links(&'a [Link]),
    Metrics(Vec<(&'a str, &'a Cell)>),
    Heading { text: &'a str, new_page: bool },
    Text(&'a str),
    Code(&'a str),
    Facts(&'a [(String, Cell)]),
    Table(&'a Table),
    Chart(&'a Chart),
}

/// Everything below the title and subtitle.
pub fn body(data: &ReportData) -> Vec<Part<'_>> {
    let mut parts: Vec<Part> = data.notices.iter().map(Part::Notice).collect();
    if !data.links.is_empty() {
        parts.push(Part::Links(&data.links));
    }
    let metrics: Vec<_> =
        data.metrics.iter().filter_map(|metric| Some((metric.label.as_deref()?, &metric.value))).collect();
    if !metrics.is_empty() {
        parts.push(Part::Metrics(metrics));
    }
    parts.extend(data.lead.iter().flat_map(section));
    if data.table.width() > 0 {
        // Without a heading of its own, the table would read as part of the section above it.
        let caption = data.table.caption.as_deref().or((!data.lead.is_empty()).then_some("Details"));
        parts.extend(caption.map(|text| Part::Heading { text, new_page: false }));
        parts.push(Part::Table(&data.table));
    }
    parts.extend(data.sections.iter().flat_map(section));
    parts
}

/// Whether its pages should lie on their side: it is mainly a table that an upright page would cramp.
pub fn is_wide(data: &ReportData) -> bool {
    let widths = super::widths::of_columns(&data.table);
    // A report that sets its own pages, as for a sign-off, has laid them out upright.
    !data.lead.iter().any(|section| section.new_page)
        && widths.iter().map(|width| width.best.min(30.0)).sum::<f64>() > 125.0
}

fn section(section: &Section) -> impl Iterator<Item = Part<'_>> {
    let heading = Part::Heading { text: &section.heading, new_page: section.new_page };
    let blocks = section.blocks.iter().filter_map(|block| match block {
        Block::Text(text) => Some(Part::Text(text)),
        Block::Code(text) => Some(Part::Code(text)),
        Block::Facts(facts) => (!facts.is_empty()).then_some(Part::Facts(facts)),
        Block::Table(table) => Some(Part::Table(table)),
        Block::Chart(chart) => (!chart.categories.is_empty() && !chart.series.is_empty()).then_some(Part::Chart(chart)),
    });
    (!section.heading.is_empty()).then_some(heading).into_iter().chain(blocks)
}

impl Table {
    /// The number of columns. A plug-in's rows may be longer or shorter than its headers.
    pub(super) fn width(&self) -> usize {
        self.rows.iter().map(Vec::len).fold(self.headers.len(), usize::max)
    }

    /// One description for each column.
    pub(super) fn columns(&self) -> Vec<Column<'_>> {
        let column = |index| {
            let mut cells = self.rows.iter().filter_map(|row| row.get(index)).filter(|cell| !is_blank(cell)).peekable();
            Column {
                header: self.headers.get(index).map_or("", String::as_str),
                numeric: cells.peek().is_some() && cells.all(is_numeric),
            }
        };
        (0..self.width()).map(column).collect()
    }
}

pub struct Column<'a> {
    pub header: &'a str,
    /// Figures are set flush right.
    pub numeric: bool,
}

/// The row's cells, padded to `width`.
pub fn padded(row: &[Cell], width: usize) -> impl Iterator<Item = &Cell> {
    row.iter().chain(std::iter::repeat(&Cell::Empty)).take(width)
}

fn is_blank(cell: &Cell) -> bool {
    matches!(cell, Cell::Empty) || matches!(cell, Cell::Text(text) if text.is_empty() || text == "-")
}

fn is_numeric(cell: &Cell) -> bool {
    matches!(cell, Cell::Number(_) | Cell::Percent(_) | Cell::Duration(_))
}

/// Plain text that fits a spreadsheet's cell, which holds 32,767 characters.
pub fn sheet_text(text: &str) -> Cow<'_, str> {
    match text::plain(text) {
        plain if plain.len() > 32_000 && plain.encode_utf16().count() > 32_000 => {
            text::cut_middle(&plain, 32_000).into_owned().into()
        }
        plain => plain,
    }
}

impl Chart {
    pub(super) fn value(&self, series: usize, category: usize) -> Option<f64> {
        self.series[series].values.get(category).copied().flatten().filter(|value| value.is_finite())
    }

    /// The length of a category's stacked bar.
    pub(super) fn total(&self, category: usize) -> f64 {
        (0..self.series.len()).filter_map(|series| self.value(series, category)).sum()
    }

    /// How far the longest bar or the highest point reaches.
    pub(super) fn highest(&self) -> f64 {
        let reach = |category| match self.kind {
            ChartKind::Line => {
                (0..self.series.len()).filter_map(|series| self.value(series, category)).fold(0.0, f64::max)
            }
            ChartKind::Bars | ChartKind::Columns => self.total(category),
        };
        (0..self.categories.len()).map(reach).fold(0.0, f64::max)
    }

    /// A value with its unit.
    pub(super) fn spell(&self, value: f64) -> String {
        let rounded = (value * 100.0).round() / 100.0;
        match self.unit {
            Unit::Count if value >= 1000.0 => text::number(value as usize),
            Unit::Count => rounded.to_string(),
            Unit::Percent => format!("{rounded}%"),
            Unit::Millis => text::duration(value as u64),
        }
    }
}
