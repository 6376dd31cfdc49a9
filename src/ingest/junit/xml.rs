//! An XML document as a tree. Only XML's own five entities are known, so a document can make none expand.

use std::borrow::Cow;

use anyhow::{Context, Result, bail, ensure};
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

const DEPTH_LIMIT: usize = 100;

#[derive(Default)]
pub struct Element<'a> {
    pub name: Box<str>,
    attributes: Vec<(Box<str>, Box<str>)>,
    pub text: Cow<'a, str>,
    pub children: Vec<Element<'a>>,
    /// Its end was read.
    pub is_whole: bool,
}

impl<'a> Element<'a> {
    /// `None` if it is absent or empty.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, value)| **key == *name && !value.is_empty()).map(|(_, value)| &**value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.attributes.iter().any(|(key, _)| **key == *name)
    }

    pub fn all(&self, names: &[&str]) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(|child| names.contains(&&*child.name))
    }

    fn opened_by(start: &BytesStart) -> Result<Self> {
        let attributes = start.attributes().map(|attribute| {
            let attribute = attribute?;
            Ok((attribute.key.0.into(), attribute.normalized_value(XmlVersion::Implicit1_0)?.into()))
        });
        let attributes = attributes.collect::<Result<_>>()?;
        Ok(Self { name: start.local_name().into_inner().into(), attributes, ..Self::default() })
    }

    fn append(&mut self, text: Cow<'a, str>) {
        if self.text.is_empty() {
            self.text = text;
        } else {
            self.text.to_mut().push_str(&text);
        }
    }
}

/// A nameless element that holds the root, as far as that could be read, and what stopped the reading.
pub fn parse(xml: &str) -> (Element<'_>, Result<()>) {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let (mut current, mut parents, mut position) = (Element::default(), Vec::new(), 0);
    let mut read = || loop {
        position = reader.buffer_position() as usize;
        match reader.read_event()? {
            Event::Start(start) => {
                ensure!(parents.len() < DEPTH_LIMIT, "elements are nested deeper than the limit of {DEPTH_LIMIT}");
                parents.push(std::mem::replace(&mut current, Element::opened_by(&start)?));
            }
            Event::End(_) => {
                let ended = std::mem::replace(&mut current, parents.pop().context("nothing is open that could end")?);
                current.children.push(Element { is_whole: true, ..ended });
            }
            Event::Text(text) => current.append(text.xml10_content()),
            Event::CData(text) => current.append(text.xml10_content()),
            Event::GeneralRef(reference) => current.append(match reference.resolve_char_ref()? {
                Some(character) => character.to_string().into(),
                None => resolve_xml_entity(&reference)
                    .with_context(|| format!("Runform expands no entity such as `&{};`", &*reference))?
                    .into(),
            }),
            Event::Eof if !parents.is_empty() => bail!("it ends inside <{}>", current.name),
            Event::Eof if current.children.is_empty() => bail!("it holds no XML element"),
            Event::Eof => return Ok(()),
            _ => {}
        }
    };
    let outcome = read().map_err(|error| {
        let line = memchr::memchr_iter(b'\n', &xml.as_bytes()[..position.min(xml.len())]).count() + 1;
        // quick-xml repeats each cause in its message.
        anyhow::anyhow!("line {line}: {error}")
    });
    while let Some(mut parent) = parents.pop() {
        parent.children.push(current);
        current = parent;
    }
    (current, outcome)
}

/// The name of the first element, if `start` reaches that far.
pub fn root_name(start: &str) -> Option<String> {
    let mut reader = Reader::from_str(start);
    loop {
        match reader.read_event().ok()? {
            Event::Start(root) | Event::Empty(root) => return Some(root.local_name().into_inner().into()),
            Event::Eof => return None,
            _ => {}
        }
    }
}
