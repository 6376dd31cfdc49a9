//! The styles that inserted blocks use. Where the template has one of the same name, that one wins.

use std::collections::HashMap;

use anyhow::{Context, Result};

use crate::format::document::office::package::Package;
use crate::format::document::office::xml::{self, Element};
use crate::format::document::palette::{ACCENT, LINK, MUTED, RULE, Tone, WASH};
use crate::model::Status;

/// From our ids to the template's, which Word translates: `Heading1` is `Ttulo1` in Spanish.
pub struct Styles(HashMap<String, String>);

impl Styles {
    /// Adds those that the document lacks.
    pub fn install(package: &mut Package, main: &str) -> Result<Self> {
        let part = package.related(main, "styles")?.pop().context("it has no styles; save it again with Word")?;
        let mut theirs = package.xml(&part)?;
        let name = |style: &Element| Some(style.child("name")?.get("val")?.to_lowercase());
        let id_of = |styles: &Element, wanted: Option<String>| {
            styles.elements().find(|style| name(style) == wanted)?.get("styleId").map(str::to_owned)
        };
        let mut ids: HashMap<_, _> =
            HashMap::from_iter(id_of(&theirs, Some("normal".into())).map(|id| ("Normal".to_owned(), id)));
        for style in ours()?.elements_mut() {
            let id = style.get("styleId").unwrap_or_default().to_owned();
            let existing = id_of(&theirs, name(style));
            if existing.is_none() && !theirs.elements().any(|other| other.get("styleId") == Some(&id)) {
                for reference in style.elements_mut().filter(|child| child.is("basedOn") || child.is("next")) {
                    if let Some(translated) = reference.get("val").and_then(|id| ids.get(id)) {
                        reference.set("w:val", translated);
                    }
                }
                theirs.push(style.clone());
            }
            ids.insert(id.clone(), existing.unwrap_or(id));
        }
        package.put_xml(&part, &theirs);
        Ok(Self(ids.into_iter().map(|(ours, id)| (ours, xml::escape(&id).into_owned())).collect()))
    }

    pub fn id(&self, ours: &str) -> &str {
        &self.0[ours]
    }
}

fn ours() -> Result<Element> {
    let alert = Tone::of(Status::Failed);
    let colours = [
        ("{accent}", ACCENT),
        ("{muted}", MUTED),
        ("{wash}", WASH),
        ("{rule}", RULE),
        ("{link}", LINK),
        ("{alert}", alert.ink),
        ("{alert-wash}", alert.wash),
    ];
    let source = include_str!("styles.xml").to_owned();
    Element::parse(&colours.iter().fold(source, |xml, (name, colour)| xml.replace(name, &format!("{colour:06X}"))))
}
