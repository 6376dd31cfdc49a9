//! Adds cell styles to a template's, in the template's own font.

use foldhash::HashMap;

use crate::format::document::office::package::Package;
use crate::format::document::office::xml::{Element, Node};
use crate::format::document::palette::RULE;
use crate::format::document::xlsx::cells::Look;

/// The lists of a style sheet, in their order.
const LISTS: [&str; 6] = ["numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs"];
const FIRST_CUSTOM_FORMAT: usize = 164;
const TEXT_FORMAT: usize = 49;

pub struct Styles {
    root: Element,
    part: String,
    made: HashMap<(usize, Look, bool), usize>,
}

impl Styles {
    pub fn new(root: Element, part: String) -> Self {
        Self { root, part, made: HashMap::default() }
    }

    pub fn save(&self, package: &mut Package) {
        package.put_xml(&self.part, &self.root);
    }

    /// The style `base`, with `format` unless the template chose a number format.
    pub fn with_number_format(&mut self, base: usize, format: &str) -> usize {
        let style = self.entry("cellXfs", base);
        let id = style.number("numFmtId").unwrap_or(0);
        if format == "General" || ![0, TEXT_FORMAT].contains(&id) && self.format_id("General") != Some(id) {
            return base;
        }
        let id = self.number_format(format);
        self.add("cellXfs", style.with("numFmtId", id).with("applyNumberFormat", 1))
    }

    /// The style of a table's cell, in the font of the style `base`. A `base` with a fill is the header's style.
    pub fn of(&mut self, base: usize, look: Look, wraps: bool) -> usize {
        if let Some(made) = self.made.get(&(base, look, wraps)) {
            return *made;
        }
        let marker = self.entry("cellXfs", base);
        // Fills 0 and 1 are always there, and mean none.
        let is_header_style = marker.number("fillId").is_some_and(|fill: usize| fill > 1);
        let mut style = match look {
            Look::Header { .. } if is_header_style => marker,
            _ => self.drawn(marker.number("fontId").unwrap_or_default(), look),
        };
        let alignment =
            Element::new("alignment").with("horizontal", if look.is_flush_right() { "right" } else { "left" });
        style.remove(|child| child.is("alignment"));
        let alignment = alignment.with("vertical", "top").with("wrapText", u8::from(wraps)).with("indent", 1);
        style.children.insert(0, Node::Element(alignment));
        let made = self.add("cellXfs", style.with("applyAlignment", 1));
        self.made.insert((base, look, wraps), made);
        made
    }

    fn drawn(&mut self, base_font: usize, look: Look) -> Element {
        let colour = |name: &str, colour: u32| format!("<{name} rgb=\"FF{colour:06X}\"/>");
        let (ink, ground) = look.colours();
        let base_font = self.entry("fonts", base_font);
        let kept = |names: &[&str]| -> String {
            base_font.elements().filter(|child| names.contains(&child.local_name())).map(Element::to_string).collect()
        };
        let font = [
            if look.is_bold() { "<b/>".into() } else { String::new() },
            if look == Look::Link { "<u/>".into() } else { String::new() },
            kept(&["sz"]),
            ink.map(|ink| colour("color", ink)).unwrap_or_default(),
            kept(&["name", "family", "charset", "scheme"]),
        ];
        let fill = ground
            .map(|ground| format!("<patternFill patternType=\"solid\">{}</patternFill>", colour("fgColor", ground)));
        let border =
            format!("<left/><right/><top/><bottom style=\"thin\">{}</bottom><diagonal/>", colour("color", RULE));
        let raw = |name: &str, markup: String| Element { children: vec![Node::Raw(markup)], ..Element::new(name) };
        let style = Element::new("xf")
            .with("numFmtId", if let Look::Number(format) = look { self.number_format(format) } else { 0 })
            .with("fontId", self.add("fonts", raw("font", font.concat())))
            .with("fillId", fill.map_or(0, |fill| self.add("fills", raw("fill", fill))))
            .with("borderId", self.add("borders", raw("border", border)))
            .with("xfId", 0);
        ["applyNumberFormat", "applyFont", "applyFill", "applyBorder"]
            .iter()
            .fold(style, |style, name| style.with(name, 1))
    }

    fn number_format(&mut self, code: &str) -> usize {
        self.format_id(code).unwrap_or_else(|| {
            let taken =
                self.root.find_all("numFmt").into_iter().filter_map(|format| format.number::<usize>("numFmtId"));
            let id = taken.map(|id| id.saturating_add(1)).fold(FIRST_CUSTOM_FORMAT, usize::max);
            self.add("numFmts", Element::new("numFmt").with("numFmtId", id).with("formatCode", code));
            id
        })
    }

    fn format_id(&self, code: &str) -> Option<usize> {
        let mut formats = self.root.child("numFmts").into_iter().flat_map(Element::elements);
        let listed =
            formats.find(|format| format.get("formatCode") == Some(code)).and_then(|format| format.number("numFmtId"));
        listed.or((code == "General").then_some(0))
    }

    fn entry(&self, list: &str, index: usize) -> Element {
        self.root.child(list).and_then(|list| list.elements().nth(index)).cloned().unwrap_or_else(|| Element::new("xf"))
    }

    /// Its index in the list, to which it is added unless it is there.
    fn add(&mut self, list: &str, entry: Element) -> usize {
        let earlier: Vec<_> = LISTS.into_iter().take_while(|other| *other != list).collect();
        let list = self.root.child_or_insert(list, &earlier);
        let found = list.elements().position(|other| *other == entry);
        found.unwrap_or_else(|| {
            let index = list.elements().count();
            list.push(entry);
            list.set("count", index + 1);
            index
        })
    }
}
