//! Makes room for rows: everything in the workbook that points below them moves down.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use itertools::Itertools;
use regex::{Captures, Regex};

use super::references::{Insertion, Stretch, cell_name};
use super::{Book, anchors, values};
use crate::format::document::office::xml::Element;
use crate::format::document::xlsx::cells::MOST_ROWS;

const FORMULAS: [&str; 7] =
    ["f", "formula", "formula1", "formula2", "definedName", "calculatedColumnFormula", "totalsRowFormula"];

pub fn make(book: &mut Book, index: usize, insertion: &Insertion) -> Result<()> {
    for sheet in &mut book.sheets {
        move_formulas(&mut sheet.root, Some(&sheet.name), insertion);
    }
    let sheet = &mut book.sheets[index];
    move_rows(&mut sheet.root, insertion)?;
    move_areas(&mut sheet.root, insertion);
    anchors::move_down(&mut sheet.root, insertion);
    let package = &mut book.package;
    for related in package.relations(&sheet.part)? {
        match related.kind.as_str() {
            "vmlDrawing" => package.put(&related.part, move_notes(&package.text(&related.part)?, insertion)),
            "drawing" | "table" | "comments" | "threadedComment" | "pivotTable" => {
                package.edit(&related.part, |root| {
                    anchors::move_down(root, insertion);
                    move_areas(root, insertion);
                    move_formulas(root, Some(&sheet.name), insertion);
                    Ok(())
                })?
            }
            _ => {}
        }
    }
    let others = [".chart+xml", ".chartex+xml", ".pivotCacheDefinition+xml"].map(|ending| package.of_type(ending));
    for part in others.into_iter().flatten_ok().chain([Ok(book.main.clone())]) {
        package.edit(&part?, |root| {
            move_formulas(root, None, insertion);
            if root.is("pivotCacheDefinition") {
                root.set("refreshOnLoad", 1);
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn move_rows(sheet: &mut Element, insertion: &Insertion) -> Result<()> {
    for row in sheet.child_mut("sheetData").into_iter().flat_map(Element::elements_mut) {
        let number = row.number("r").unwrap_or_default();
        ensure!(
            number + insertion.count <= MOST_ROWS || !row.elements().any(values::has_content),
            "its last rows would not fit"
        );
        let number = insertion.moved(number);
        row.set("r", number);
        for cell in row.elements_mut().filter(|cell| cell.is("c")) {
            cell.set("r", cell_name((number, values::position(cell).1)));
        }
    }
    // LibreOffice saves empty rows at the very end of a sheet, and these have been pushed off it.
    if let Some(rows) = sheet.child_mut("sheetData") {
        rows.remove(|row| row.number("r") == Some(MOST_ROWS) && !row.elements().any(values::has_content));
    }
    for page_break in sheet.child_mut("rowBreaks").into_iter().flat_map(Element::elements_mut) {
        page_break.set("id", insertion.moved_index(page_break.number("id").unwrap_or_default()));
    }
    for pane in sheet.child_mut("sheetViews").into_iter().flat_map(|views| views.find_all("pane")) {
        // Frozen rows follow a notice above them, but never take in a whole table.
        let frozen =
            pane.number::<u32>("ySplit").filter(|_| pane.get("state").is_some_and(|state| state.starts_with("frozen")));
        if let Some(frozen) = frozen.filter(|rows| *rows > 0 && insertion.columns.is_none()) {
            pane.set("ySplit", insertion.moved(frozen));
            move_attribute(pane, "topLeftCell", Some(&insertion.sheet), Stretch::Never, insertion);
        }
    }
    Ok(())
}

/// Formulas, which may point into the sheet from anywhere.
fn move_formulas(root: &mut Element, home: Option<&str>, insertion: &Insertion) {
    root.visit(&mut |element| match element.local_name() {
        name if FORMULAS.contains(&name) && element.elements().next().is_none() && !element.children.is_empty() => {
            let mut insertion = insertion.clone();
            // A notice above the first row is printed with it.
            if insertion.below == 0 && element.get("name") == Some("_xlnm.Print_Area") {
                (insertion.columns, insertion.spare_row) = (Some(0..=u32::MAX), true);
            }
            element.set_text(insertion.formula(&element.text(), home, Stretch::Range));
        }
        "hyperlink" => move_attribute(element, "location", home, Stretch::Never, insertion),
        "cfvo" => move_attribute(element, "val", home, Stretch::Range, insertion),
        "worksheetSource" => {
            let sheet = element.get("sheet").map(str::to_owned);
            move_attribute(element, "ref", sheet.as_deref(), Stretch::Range, insertion);
        }
        _ => {}
    });
}

/// The areas that the sheet's own features cover.
fn move_areas(root: &mut Element, insertion: &Insertion) {
    let home = Some(insertion.sheet.as_str());
    root.visit(&mut |element| {
        let stretch = match element.local_name() {
            "conditionalFormatting" | "dataValidation" => Stretch::Cell,
            "table" | "autoFilter" | "sortState" | "sortCondition" | "ignoredError" | "protectedRange" => {
                Stretch::Range
            }
            _ => Stretch::Never,
        };

        move_attribute(element, "ref", home, stretch, insertion);
        move_attribute(element, "sqref", home, stretch, insertion);
        if let Some(area) = element.child_mut("sqref") {
            area.set_text(insertion.formula(&area.text(), home, stretch));
        }
    });
}

fn move_attribute(element: &mut Element, name: &str, home: Option<&str>, stretch: Stretch, insertion: &Insertion) {
    if let Some(moved) = element.get(name).map(|formula| insertion.formula(formula, home, stretch)) {
        element.set(name, moved);
    }
}

/// The boxes of notes, whose old format need not be well-formed XML. Its rows count from 0.
fn move_notes(drawing: &str, insertion: &Insertion) -> String {
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(<\w+:(?:Row|Anchor)>)([0-9,\s]+)").expect("a valid pattern"));
    let moved = PLACE.replace_all(drawing, |found: &Captures| {
        let mut numbers: Vec<u32> = found[2].split(',').filter_map(|number| number.trim().parse().ok()).collect();
        match numbers.as_mut_slice() {
            [row] => *row = insertion.moved_index(*row),
            [_, _, top, _, _, _, bottom, _] if *top >= insertion.below => {
                (*top, *bottom) = (insertion.moved_index(*top), insertion.moved_index(*bottom))
            }
            _ => {}
        }
        format!("{}{}", &found[1], numbers.iter().join(", "))
    });
    moved.into_owned()
}
