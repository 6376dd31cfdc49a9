//! Fills a Word template, and leaves all else in it as it is.

use anyhow::{Context, Result};

use super::blocks::{Blocks, run_text};
use super::styles::Styles;
use crate::format::document::office::package::{Package, RELATIONS_NAMESPACE};
use crate::format::document::office::runs;
use crate::format::document::office::xml::{Element, Node};
use crate::format::document::placeholders::Placeholders;

const DOCUMENT: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml";
/// The 22 inches that Word allows a page.
const WIDEST: f64 = 31_680.0;
/// The width of the text where a template does not give its page size, in twentieths of a point.
const USUAL_WIDTH: f64 = 9000.0;

pub fn fill(mut package: Package, placeholders: &Placeholders) -> Result<Package> {
    let main = package.open_as(DOCUMENT, "Word")?;
    let styles = Styles::install(&mut package, &main)?;
    runs::fill_shapes_and_properties(&mut package, placeholders)?;
    let margins = package.relations(&main)?.into_iter();
    let margins =
        margins.filter(|related| ["header", "footer", "footnotes", "endnotes"].contains(&related.kind.as_str()));
    for part in margins.map(|related| related.part).chain([main.clone()]) {
        let mut root = package.xml(&part)?;
        if part != main && !root.find_all("t").iter().any(|run| run.text().contains('$')) {
            continue;
        }
        let mut blocks = Blocks { relations: package.new_relations(&part)?, package: &mut package, styles: &styles };
        fill_within(&mut root, USUAL_WIDTH, placeholders, &mut blocks)?;
        if part == main {
            let notices = blocks.markup(&placeholders.unplaced_notices(), USUAL_WIDTH)?;
            root.child_mut("body").context("it has no body")?.children.insert(0, Node::Raw(notices));
        }
        let relations = blocks.relations;
        package.relate(&part, relations)?;
        if root.get("r").is_none() {
            root.set("xmlns:r", RELATIONS_NAMESPACE);
        }
        package.put_xml(&part, &root);
    }
    Ok(package)
}

fn fill_within(parent: &mut Element, mut width: f64, placeholders: &Placeholders, blocks: &mut Blocks) -> Result<()> {
    let mut filled = Vec::new();
    // Backwards, because a section's page size is stated at its end.
    for mut node in std::mem::take(&mut parent.children).into_iter().rev() {
        let Node::Element(element) = &mut node else {
            filled.push(node);
            continue;
        };
        width = section_width(element).unwrap_or(width);
        fill_within(element, cell_width(element).unwrap_or(width), placeholders, blocks)?;
        if element.name != "w:p" {
            filled.push(node);
            continue;
        }
        let taken = runs::fill(element, placeholders, |run, text| {
            run.set("xml:space", "preserve");
            run.children = vec![Node::Raw(run_text(text).into_owned())];
        })?;
        let Some(first) = taken.first() else {
            filled.push(node);
            continue;
        };
        let parts: Vec<_> = taken.iter().flat_map(|taken| placeholders.parts(taken.marker)).collect();
        let inserted = Node::Raw(blocks.markup(&parts, width.min(WIDEST))?);
        if is_bare(element) && !parts.is_empty() {
            filled.push(inserted);
        } else if first.after_text && section_width(element).is_none() {
            filled.extend([inserted, node]);
        } else {
            filled.extend([node, inserted]);
        }
    }
    parent.children = filled.into_iter().rev().collect();
    Ok(())
}

/// Whether a paragraph can go: it holds no text, picture, break, bookmark or end of a section.
fn is_bare(paragraph: &mut Element) -> bool {
    let is_blank = |node: &Node| matches!(node, Node::Text(text) | Node::Raw(text) if text.trim().is_empty());
    let is_plain_run =
        |run: &Element| run.elements().all(|part| ["rPr", "t", "lastRenderedPageBreak"].contains(&part.local_name()));
    runs::texts(paragraph).iter().all(|run| run.children.iter().all(is_blank))
        && paragraph.elements().all(|child| match child.local_name() {
            "pPr" => child.child("sectPr").is_none() && child.child("pageBreakBefore").is_none(),
            "r" => is_plain_run(child),
            name => name == "proofErr",
        })
}

/// The width of the text in the section that `element` ends.
fn section_width(element: &Element) -> Option<f64> {
    let section = if element.is("sectPr") { element } else { element.child("pPr")?.child("sectPr")? };
    let margins = section.child("pgMar")?;
    let width =
        section.child("pgSz")?.number::<f64>("w")? - margins.number::<f64>("left")? - margins.number::<f64>("right")?;
    let columns = section.child("cols").and_then(|columns| columns.number::<f64>("num")).unwrap_or(1.0).max(1.0);
    Some((width - (columns - 1.0) * 720.0) / columns)
}

fn cell_width(element: &Element) -> Option<f64> {
    let width = element.child("tcPr")?.child("tcW").filter(|width| width.get("type") == Some("dxa"))?;
    width.number::<f64>("w").map(|width| width - 220.0).filter(|width| *width > 0.0)
}
