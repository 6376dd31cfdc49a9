//! Writes new rows into a template's sheet: the table at its marker, and notices at the top.

use std::fmt::Write;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex::Regex;

use super::references::{Area, Insertion, Position, cell_name};
use super::values::{has_content, position};
use super::{Book, columns, room};
use crate::format::document::layout::{padded, sheet_text};
use crate::format::document::office::xml::{self, Element, Node};
use crate::format::document::xlsx::cells::{self, Look, MOST_LINKS, MOST_ROWS, Value};
use crate::format::document::xlsx::tables::row_height;
use crate::model::Status;
use crate::report::{Notice, Table};
use crate::text;

const BEFORE_LINKS: [&str; 14] = [
    "sheetData",
    "sheetCalcPr",
    "sheetProtection",
    "protectedRanges",
    "scenarios",
    "autoFilter",
    "sortState",
    "dataConsolidate",
    "customSheetViews",
    "mergeCells",
    "phoneticPr",
    "conditionalFormatting",
    "dataValidations",
    "hyperlinks",
];

pub fn insert_notices(book: &mut Book, index: usize, notices: &[&Notice]) -> Result<()> {
    let sheet = book.sheets[index].name.clone();
    room::make(
        book,
        index,
        &Insertion { sheet, below: 0, count: notices.len() as u32, columns: None, spare_row: false },
    )?;
    let style = book.styles.of(0, Look::Status(Status::Failed), false);
    let mut rows = String::new();
    for (notice, row) in notices.iter().zip(1..) {
        write!(rows, "<row r=\"{row}\" s=\"{style}\" customFormat=\"1\">")?;
        write_cell((row, 0), style, &Value::Text(sheet_text(&text::one_line(&notice.text))), &mut rows)?;
        rows += "</row>";
    }
    let root = &mut book.sheets[index].root;
    root.remove(|child| child.is("dimension"));
    root.child_mut("sheetData").context("it has no cells")?.children.insert(0, Node::Raw(rows));
    Ok(())
}

pub fn insert_table(book: &mut Book, index: usize, marker: Position, table: &Table) -> Result<()> {
    let (marker_row, first) = marker;
    let Some(last) = (table.width() as u32).checked_sub(1).map(|more| first + more) else { return Ok(()) };
    ensure!(last < 16_384, "the table has too many columns to fit");
    let columns = first..=last;
    let lists = excel_tables(book, index)?;
    let around = lists.iter().find(|list| list.rows().contains(&marker_row) && list.columns().contains(&first));
    ensure!(
        around.is_none_or(|list| *list.rows().start() < marker_row),
        "${{table}} is in the header of an Excel table; put it in the row below"
    );
    // An Excel table has a header of its own.
    let header = around.is_none();
    let root = &book.sheets[index].root;
    let is_free = |row| cells_in(root, row, &columns).all(|cell| !has_content(cell));
    // What shares the marker's row is kept, and the table starts below it.
    let top = marker_row + u32::from(!is_free(marker_row));
    let end = top + u32::from(header) + u32::try_from(table.rows.len())?;
    ensure!(end <= MOST_ROWS, "the table has {}, more than fit", text::plural(table.rows.len(), "row"));
    let base = cells_in(root, marker_row, &(first..=first)).find_map(|cell| cell.number("s")).unwrap_or_default();
    let insertion = Insertion {
        sheet: book.sheets[index].name.clone(),
        below: marker_row,
        count: end.saturating_sub(marker_row + 1),
        columns: Some(columns.clone()),
        spare_row: header && is_free(marker_row + 1),
    };
    room::make(book, index, &insertion)?;
    let widths = columns::fit(book, index, first, table)?;

    let Book { package, sheets, styles, .. } = book;
    let sheet = &mut sheets[index];
    let (mut relations, mut links) = (package.new_relations(&sheet.part)?, Vec::new());
    let (mut in_marker_row, mut new_rows) = (String::new(), String::new());
    for (number, row) in (top..).zip(header.then_some(None).into_iter().chain(table.rows.iter().map(Some))) {
        let out = if number == marker_row { &mut in_marker_row } else { &mut new_rows };
        match row.and_then(|row| row_height(row, &widths)) {
            Some(height) => write!(out, "<row r=\"{number}\" ht=\"{height}\" customHeight=\"1\">")?,
            None => write!(out, "<row r=\"{number}\">")?,
        }
        for (heading, column) in row.is_none().then(|| table.columns()).iter().flatten().zip(first..) {
            let style = styles.of(base, Look::Header { numeric: heading.numeric }, true);
            write_cell((number, column), style, &Value::Text(sheet_text(heading.header)), out)?;
        }
        for (cell, column) in row.iter().flat_map(|row| padded(row, widths.len())).zip(first..) {
            let (value, look) = cells::typed(cell);
            write_cell((number, column), styles.of(base, look, matches!(value, Value::Text(_))), &value, out)?;
            if let Some(url) = cells::url(cell).filter(|_| links.len() < MOST_LINKS) {
                let link = Element::new("hyperlink").with("ref", cell_name((number, column)));
                links.push(Node::Element(link.with("r:id", relations.link(url))));
            }
        }
        out.push_str("</row>");
    }
    if !in_marker_row.is_empty() {
        unmerge(&mut sheet.root, marker_row, &columns);
    }
    if !links.is_empty() {
        sheet.root.child_or_insert("hyperlinks", &BEFORE_LINKS).children.extend(links);
    }
    // It is optional, and readers that trust it would stop short of the new rows.
    sheet.root.remove(|child| child.is("dimension"));
    let rows = &mut sheet.root.child_mut("sheetData").context("it has no cells")?.children;
    let at = rows.iter().position(|row| matches!(row, Node::Element(row) if row.number("r") == Some(marker_row)));
    let at = at.context("the row of ${table} is missing")?;
    if let Node::Element(row) = &mut rows[at]
        && !in_marker_row.is_empty()
    {
        row.remove(|cell| columns.contains(&position(cell).1));
        row.children.extend(Element::parse(&in_marker_row)?.children);
        row.children.sort_by_key(|cell| if let Node::Element(cell) = cell { position(cell).1 } else { u32::MAX });
    }
    rows.insert(at + 1, Node::Raw(new_rows));
    package.relate(&sheet.part, relations)
}

/// The areas that were made tables with Excel's Insert > Table.
fn excel_tables(book: &Book, index: usize) -> Result<Vec<Area>> {
    let parts = book.package.related(&book.sheets[index].part, "table")?;
    let tables: Vec<Element> = parts.iter().map(|part| book.package.xml(part)).collect::<Result<_>>()?;
    Ok(tables.iter().filter_map(|table| Area::parse(table.get("ref")?)).collect())
}

fn cells_in<'a>(
    sheet: &'a Element,
    number: u32,
    columns: &'a RangeInclusive<u32>,
) -> impl Iterator<Item = &'a Element> {
    let rows = sheet.child("sheetData").into_iter().flat_map(Element::elements);
    let cells = rows.filter(move |row| row.number("r") == Some(number)).flat_map(Element::elements);
    cells.filter(|cell| columns.contains(&position(cell).1))
}

/// A merged cell would hide the headers under it.
fn unmerge(sheet: &mut Element, row: u32, columns: &RangeInclusive<u32>) {
    if let Some(merges) = sheet.child_mut("mergeCells") {
        merges.remove(|merge| {
            merge
                .get("ref")
                .and_then(Area::parse)
                .is_some_and(|area| area.rows().contains(&row) && area.touches(columns))
        });
        merges.set("count", merges.elements().count());
    }
    sheet.remove(|child| child.is("mergeCells") && child.elements().next().is_none());
}

fn write_cell(position: Position, style: usize, value: &Value, out: &mut String) -> std::fmt::Result {
    // Excel reads `_x0041_` as the character of that number.
    static CHARACTER_CODE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("_x[0-9A-Fa-f]{4}_").expect("a valid pattern"));
    write!(out, "<c r=\"{}\" s=\"{style}\"", cell_name(position))?;
    match value {
        Value::Number(number) => write!(out, "><v>{number}</v></c>"),
        Value::Text(text) if text.is_empty() => out.write_str("/>"),
        Value::Text(text) => {
            let text = CHARACTER_CODE.replace_all(text, "_x005F$0");
            write!(out, " t=\"inlineStr\"><is><t xml:space=\"preserve\">{}</t></is></c>", xml::escape(&text))
        }
    }
}
