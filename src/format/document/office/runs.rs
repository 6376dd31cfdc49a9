//! Placeholders in text that is split into runs, as Word does at every edit and spelling mark.

use anyhow::Result;

use super::package::Package;
use super::xml::Element;
use crate::format::document::placeholders::{Filling, Marker, Placeholders};
use crate::text;

/// A marker that was taken out of a paragraph.
pub struct Taken {
    pub marker: Marker,
    pub after_text: bool,
}

/// The elements that hold a paragraph's own text: not that of a text box in it, nor a reading aid.
pub fn texts(paragraph: &mut Element) -> Vec<&mut Element> {
    let own = paragraph.elements_mut().filter(|child| !child.is("p") && !child.is("rPh"));
    own.flat_map(|child| if child.is("t") { vec![child] } else { texts(child) }).collect()
}

pub fn joined_text(paragraph: &mut Element) -> String {
    texts(paragraph).iter().map(|run| run.text()).collect()
}

/// Puts each value into the run where its placeholder starts, and so in that run's style. `write` sets a run's text.
pub fn fill(paragraph: &mut Element, placeholders: &Placeholders, write: fn(&mut Element, &str)) -> Result<Vec<Taken>> {
    let whole = joined_text(paragraph);
    let found = placeholders.find(&whole)?;
    let (mut taken, mut start) = (Vec::new(), 0);
    for run in texts(paragraph) {
        let end = start + run.text().len();
        let (mut filled, mut done) = (String::new(), start);
        for (range, filling) in found.iter().filter(|(range, _)| range.start < end && range.end > start) {
            if range.start >= start {
                filled += &whole[done..range.start];
                match filling {
                    Filling::Value(value) => filled += &text::plain(&value.text()),
                    Filling::Marker(marker) => {
                        taken.push(Taken { marker: *marker, after_text: !whole[..range.start].trim().is_empty() });
                    }
                }
            }
            done = range.end.min(end);
        }
        if done > start {
            write(run, &(filled + &whole[done..end]));
        }
        start = end;
    }
    Ok(taken)
}

/// Fills the values in shapes, chart titles and the file's properties.
pub fn fill_shapes_and_properties(package: &mut Package, placeholders: &Placeholders) -> Result<()> {
    for part in [package.of_type(".drawing+xml")?, package.of_type(".chart+xml")?].concat() {
        package.edit(&part, |root| {
            let write = |run: &mut Element, filled: &str| run.set_text(text::one_line(filled));
            root.find_all("p").into_iter().try_for_each(|paragraph| fill(paragraph, placeholders, write).map(drop))
        })?;
    }
    for part in package.of_type(".core-properties+xml")? {
        package.edit(&part, |root| {
            root.elements_mut().try_for_each(|property| fill_text(property, placeholders, str::to_owned))
        })?;
    }
    Ok(())
}

pub fn fill_line(line: &str, placeholders: &Placeholders, escape: fn(&str) -> String) -> Result<String> {
    placeholders.replace(line, |filling| match filling {
        Filling::Value(value) => Ok(escape(&text::one_line(&value.text()))),
        Filling::Marker(_) => Ok(String::new()),
    })
}

/// Fills the values in an element that holds nothing but one line of text.
pub fn fill_text(element: &mut Element, placeholders: &Placeholders, escape: fn(&str) -> String) -> Result<()> {
    let before = element.text();
    let filled = fill_line(&before, placeholders, escape)?;
    if filled != before {
        element.set_text(filled);
    }
    Ok(())
}
