//! Widens the table's columns, except those whose width the template sets.

use anyhow::Result;

use super::{Book, anchors};
use crate::format::document::office::xml::{Element, Node};
use crate::format::document::widths;
use crate::report::Table;

const EXCEL_DEFAULT: f64 = 9.14;
/// A template has its page set up already, which very wide columns would overrun.
const WIDEST: f64 = 45.0;

/// Gives the widths that the table's columns end up with.
pub fn fit(book: &mut Book, index: usize, first: u32, table: &Table) -> Result<Vec<f64>> {
    let sheet = &mut book.sheets[index];
    let default =
        sheet.root.child("sheetFormatPr").and_then(|format| format.number("defaultColWidth")).unwrap_or(EXCEL_DEFAULT);
    let old: Vec<Element> = sheet.root.child("cols").into_iter().flat_map(Element::elements).cloned().collect();
    let width = |all: &[Element], column| entry(all, column).and_then(|entry| entry.number("width")).unwrap_or(default);
    let mut new = old.clone();
    let columns = first..first + table.width() as u32;
    for (column, wanted) in columns.clone().zip(widths::of_columns(table)) {
        let (current, wanted) = (entry(&new, column).cloned(), wanted.best.min(WIDEST) + 1.0);
        let is_set = current.as_ref().is_some_and(|entry| matches!(entry.get("customWidth"), Some("1" | "true")));
        if is_set || wanted <= width(&new, column) {
            continue;
        }
        // An entry may cover many columns, which count from 1 here.
        let (number, (min, max)) = (column + 1, current.as_ref().map_or((column + 1, column + 1), span));
        new.retain(|entry| Some(entry) != current.as_ref());
        let part = |min: u32, max: u32| {
            current.clone().unwrap_or_else(|| Element::new("col")).with("min", min).with("max", max)
        };
        new.extend((min < number).then(|| part(min, number - 1)));
        new.extend((number < max).then(|| part(number + 1, max)));
        new.push(part(number, number).with("width", format!("{wanted:.1}")).with("customWidth", 1));
    }
    if new != old {
        new.sort_by_key(span);
        let list = sheet.root.child_or_insert("cols", &["sheetPr", "dimension", "sheetViews", "sheetFormatPr"]);
        list.children = new.iter().cloned().map(Node::Element).collect();
        for drawing in book.package.related(&sheet.part, "drawing")? {
            book.package.edit(&drawing, |root| {
                anchors::keep_widths(root, |column| width(&old, column), |column| width(&new, column));
                Ok(())
            })?;
        }
    }
    Ok(columns.map(|column| width(&new, column)).collect())
}

fn span(entry: &Element) -> (u32, u32) {
    (entry.number("min").unwrap_or_default(), entry.number("max").unwrap_or_default())
}

fn entry(all: &[Element], column: u32) -> Option<&Element> {
    all.iter().find(|entry| (span(entry).0..=span(entry).1).contains(&(column + 1)))
}
