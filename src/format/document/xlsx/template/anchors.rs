//! Keeps logos, charts and shapes in their place and size while rows and columns change.

use super::references::Insertion;
use crate::format::document::office::xml::Element;

/// What starts below the insertion moves down whole; what stands beside it stays.
pub fn move_down(root: &mut Element, insertion: &Insertion) {
    root.visit(&mut |anchor| {
        // These rows count from 0.
        if read(anchor, "from", "row").is_some_and(|row| row >= f64::from(insertion.below)) {
            for corner in ["from", "to"] {
                if let Some(row) = read(anchor, corner, "row") {
                    write(anchor, corner, "row", row + f64::from(insertion.count));
                }
            }
        }
    });
}

/// Keeps each drawing's width when the columns under it change from `old` to `new` widths, in characters.
pub fn keep_widths(root: &mut Element, old: impl Fn(u32) -> f64, new: impl Fn(u32) -> f64) {
    const EMU_PER_CHARACTER: f64 = 7.0 * 9525.0;
    root.visit(&mut |anchor| {
        let corner = |name| Some((read(anchor, name, "col")?.min(16_383.0) as u32, read(anchor, name, "colOff")?));
        let Some(((first, _), (last, offset))) = corner("from").zip(corner("to")) else { return };
        if (first..=last).all(|column| old(column) == new(column)) {
            return;
        }
        let mut rest = (first..last).map(&old).sum::<f64>() * EMU_PER_CHARACTER + offset;
        let mut column = first;
        while column < last && rest >= new(column) * EMU_PER_CHARACTER {
            rest -= new(column) * EMU_PER_CHARACTER;
            column += 1;
        }
        write(anchor, "to", "col", column.into());
        write(anchor, "to", "colOff", rest.round());
    });
}

fn read(anchor: &Element, corner: &str, name: &str) -> Option<f64> {
    anchor.child(corner)?.child(name)?.text().trim().parse().ok()
}

fn write(anchor: &mut Element, corner: &str, name: &str, value: f64) {
    if let Some(element) = anchor.child_mut(corner).and_then(|corner| corner.child_mut(name)) {
        element.set_text(value);
    }
}
