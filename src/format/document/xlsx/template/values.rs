//! The placeholders in a sheet's cells, header and footer.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use super::references::{Area, Position, cell_name, rewrite};
use super::styles::Styles;
use crate::format::document::layout::sheet_text;
use crate::format::document::office::package::Package;
use crate::format::document::office::runs;
use crate::format::document::office::xml::Element;
use crate::format::document::placeholders::{Filling, Placeholders};
use crate::format::document::xlsx::cells::{self, Look, Value};
use crate::report::Cell;

/// Where a cell is, once [`spell_out`] has run.
pub fn position(cell: &Element) -> Position {
    cell.get("r").and_then(Area::parse).map_or((0, 0), |area| (*area.rows().start(), *area.columns().start()))
}

pub fn has_content(cell: &Element) -> bool {
    cell.elements().next().is_some()
}

/// Gives every row and cell its address and every cell its own formula, so that each can be moved alone.
/// Drops the results of formulas, which would be those of the empty template.
pub fn spell_out(sheet: &mut Element) {
    let mut shared: HashMap<String, (Position, String)> = HashMap::new();
    let mut number = 0;
    for row in sheet.child_mut("sheetData").into_iter().flat_map(Element::elements_mut) {
        number = row.number("r").filter(|row| *row <= cells::MOST_ROWS).unwrap_or(number + 1);
        row.set("r", number);
        row.unset("spans");
        let mut next = 0;
        for cell in row.elements_mut().filter(|cell| cell.is("c")) {
            let column = if cell.get("r").is_some() { position(cell).1 } else { next };
            next = column + 1;
            cell.set("r", cell_name((number, column)));
            let Some(formula) = cell.child_mut("f") else { continue };
            if formula.get("t") == Some("shared") {
                let group = formula.get("si").unwrap_or_default().to_owned();
                let (origin, text) = shared.entry(group).or_insert(((number, column), formula.text()));
                let (down, across) = (number as i32 - origin.0 as i32, column as i32 - origin.1 as i32);
                formula.set_text(rewrite(text, |_, area| area.copy_by(down, across)));
                formula.attributes.clear();
            }
            cell.remove(|child| child.is("v"));
            cell.unset("t");
        }
    }
}

/// Fills in the values, and says where the table goes.
pub fn fill(
    sheet: &mut Element,
    strings: &[&Element],
    placeholders: &Placeholders,
    styles: &mut Styles,
) -> Result<Option<Position>> {
    for line in sheet.child_mut("headerFooter").into_iter().flat_map(Element::elements_mut) {
        runs::fill_text(line, placeholders, |value| value.replace('&', "&&"))?;
    }
    let mut marker = None;
    for cell in sheet.child_mut("sheetData").into_iter().flat_map(|rows| rows.find_all("c")) {
        let string = match cell.get("t") {
            Some("s") => {
                cell.child("v").and_then(|index| strings.get(index.text().trim().parse::<usize>().ok()?).copied())
            }
            _ => cell.child("is"),
        };
        let Some(mut string) = string.cloned() else { continue };
        let text = runs::joined_text(&mut string);
        match placeholders.find(text.trim())?.as_slice() {
            [] => continue,
            // Alone in its cell, a figure is a number that formulas and charts can use.
            [(range, Filling::Value(value))] if range.len() == text.trim().len() && set_number(cell, value, styles) => {
                continue;
            }
            _ => {}
        }
        let taken = runs::fill(&mut string, placeholders, |run, text| {
            run.set("xml:space", "preserve");
            run.set_text(sheet_text(text));
        })?;
        if !taken.is_empty() {
            ensure!(
                marker.is_none() && taken.len() == 1,
                "it has a second ${{table}} in {}, and a sheet takes one",
                cell_name(position(cell))
            );
            marker = Some(position(cell));
        }
        cell.children.clear();
        cell.unset("t");
        if !runs::joined_text(&mut string).trim().is_empty() {
            cell.set("t", "inlineStr");
            cell.push(Element { name: "is".into(), ..string });
        }
    }
    Ok(marker)
}

/// An Excel table repeats its headers in its own part, and Excel calls the file damaged if they differ.
pub fn fill_column_names(package: &mut Package, placeholders: &Placeholders) -> Result<()> {
    package.of_type(".table+xml")?.iter().try_for_each(|part| {
        package.edit(part, |table| {
            for column in table.find_all("tableColumn") {
                column
                    .set("name", runs::fill_line(column.get("name").unwrap_or_default(), placeholders, str::to_owned)?);
            }
            Ok(())
        })
    })
}

fn set_number(cell: &mut Element, value: &Cell, styles: &mut Styles) -> bool {
    let (Value::Number(number), Look::Number(format)) = cells::typed(value) else { return false };
    let mut content = Element::new("v");
    content.set_text(number);
    cell.children.clear();
    cell.push(content);
    cell.unset("t");
    cell.set("s", styles.with_number_format(cell.number("s").unwrap_or_default(), format));
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_formula_becomes_each_cells_own() {
        let rows = r#"<row r="2"><c r="B2"><f t="shared" ref="B2:C3" si="0">A2*$A$1+A$2</f><v>1</v></c></row>
            <row><c/><c/><c t="str"><f t="shared" si="0"/><v>old</v></c></row>"#;
        let mut sheet = Element::parse(&format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")).unwrap();
        spell_out(&mut sheet);
        assert!(sheet.to_string().contains(r#"<c r="C3"><f>B3*$A$1+B$2</f></c>"#), "{sheet}");
    }
}
