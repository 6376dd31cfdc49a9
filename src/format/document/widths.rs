//! How wide columns should be, in characters, for formats that have no layout engine to ask.

use unicode_width::UnicodeWidthStr;

use crate::report::{Cell, Table};

/// A large table is judged by this many rows, spread evenly.
const SAMPLE: usize = 2000;
/// A longer word is broken, and a longer line wrapped.
const LONGEST_WORD: f64 = 22.0;
const LONGEST_LINE: f64 = 64.0;
const SHORTEST_LINE: f64 = 18.0;
const PADDING: f64 = 2.5;

#[derive(Clone, Copy, Debug)]
pub struct Width {
    /// Keeps words whole.
    pub least: f64,
    /// Keeps lines whole.
    pub best: f64,
}

pub fn of_columns(table: &Table) -> Vec<Width> {
    let of_column = |index: usize| {
        let header = table.headers.get(index).map_or("", String::as_str);
        let mut width = Width { least: widest(header.split_whitespace()), best: 0.0 };
        for cell in table.rows.iter().step_by(table.rows.len() / SAMPLE + 1).filter_map(|row| row.get(index)) {
            let text = cell.text();
            let line = widest(text.lines()) * scale(cell);
            let wraps = matches!(cell, Cell::Text(_) | Cell::Code(_) | Cell::Link(_));
            width.least = width.least.max(if wraps { widest(text.split_whitespace()) * scale(cell) } else { line });
            width.best = width.best.max(line);
        }
        // Single words stray furthest from the average letter's width, and sentences need room for a few words.
        let least = (width.least * 1.15).max(width.least + 1.2).max(width.best.min(SHORTEST_LINE)).min(LONGEST_WORD);
        Width {
            least: least + PADDING,
            best: width.best.max(widest(header.lines()) * 1.1).clamp(least, LONGEST_LINE) + PADDING,
        }
    };
    (0..table.width()).map(of_column).collect()
}

/// Divides `room` among the columns: first so that words stay whole, then by how much more each could use.
pub fn share(widths: &[Width], room: f64) -> Vec<f64> {
    let least: f64 = widths.iter().map(|width| width.least).sum();
    let best: f64 = widths.iter().map(|width| width.best).sum();
    if best <= room {
        return widths.iter().map(|width| width.best * room / best).collect();
    }
    if least < room {
        let met = (room - least) / (best - least);
        return widths.iter().map(|width| width.least + (width.best - width.least) * met).collect();
    }
    // Too tight: the widest give way, so that figures and statuses stay on one line.
    let mut cap = LONGEST_WORD + PADDING;
    while widths.iter().map(|width| width.least.min(cap)).sum::<f64>() > room.max(1.0) {
        cap *= 0.98;
    }
    widths.iter().map(|width| width.least.min(cap)).collect()
}

/// About how many lines a cell takes in a column of that width.
pub fn lines(cell: &Cell, width: f64) -> usize {
    let room = ((width - 1.5) / scale(cell)).max(1.0);
    let wrapped = |line: &str| match line.width() as f64 {
        length if length <= room => 1,
        // Wrapping at words leaves part of each line empty.
        length => (length / (room * 0.9)).ceil() as usize,
    };
    cell.text().lines().map(wrapped).sum::<usize>().max(1)
}

fn widest<'a>(texts: impl Iterator<Item = &'a str>) -> f64 {
    texts.map(UnicodeWidthStr::width).max().unwrap_or_default() as f64
}

/// Bold capitals and fixed-width letters are wider than ordinary ones.
fn scale(cell: &Cell) -> f64 {
    match cell {
        Cell::Status(_) => 1.25,
        Cell::Code(_) => 1.1,
        _ => 1.0,
    }
}

/// The width that the names of facts need.
pub fn of_labels(facts: &[(String, Cell)]) -> f64 {
    widest(facts.iter().map(|(label, _)| label.as_str())) + 2.0 * PADDING
}

type Metrics<'a> = &'a [(&'a str, &'a Cell)];

/// Metrics in even rows of tiles that fit `room`, each row with the widths of its tiles.
pub fn tiles(metrics: Metrics<'_>, room: f64) -> Vec<(Metrics<'_>, Vec<f64>)> {
    let of_tile = |(label, value): &(&str, &Cell)| {
        // The figure is set half as large again.
        let best = (label.width() as f64).max(widest(value.text().lines()) * 1.6 * scale(value)).max(7.0) + 3.0;
        Width { least: best.min(LONGEST_WORD), best: best.min(LONGEST_LINE) }
    };
    let fits =
        |size: &usize| metrics.chunks(*size).all(|row| row.iter().map(|tile| of_tile(tile).best).sum::<f64>() <= room);
    let size = (1..=metrics.len()).map(|rows| metrics.len().div_ceil(rows)).find(fits).unwrap_or(1);
    metrics.chunks(size).map(|row| (row, share(&row.iter().map(of_tile).collect::<Vec<_>>(), room))).collect()
}
