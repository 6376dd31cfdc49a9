//! An XML tree that keeps whatever it does not understand. Names are matched without their prefix.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use quick_xml::escape::{partial_escape, unescape};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::text;

const DEEPEST: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Element(Element),
    Text(String),
    /// Finished markup, which spares a large table the cost of a tree.
    Raw(String),
}

/// Users' text, fit for an element or an attribute.
pub fn escape(text: &str) -> Cow<'_, str> {
    quick_xml::escape::escape(text::plain(text))
}

impl Element {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn parse(xml: &str) -> Result<Self> {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let mut open: Vec<Self> = Vec::new();
        loop {
            let node = match reader.read_event()? {
                Event::Start(start) => {
                    ensure!(open.len() < DEEPEST, "elements are nested more than {DEEPEST} deep");
                    open.push(Self::of(&start)?);
                    continue;
                }
                Event::End(_) => match open.pop().context("an end tag has no start")? {
                    root if open.is_empty() => return Ok(root),
                    element => Node::Element(element),
                },
                Event::Text(text) => Node::Text(text.xml10_content().into()),
                Event::CData(text) => Node::Text(text.xml10_content().into()),
                Event::GeneralRef(name) => Node::Text(unescape(&format!("&{};", &*name))?.into()),
                Event::Eof => bail!("the XML ends early"),
                _ => continue,
            };
            if let Some(parent) = open.last_mut() {
                parent.children.push(node);
            }
        }
    }

    fn of(start: &BytesStart) -> Result<Self> {
        let mut element = Self::new(start.name().0);
        for attribute in start.attributes() {
            let attribute = attribute?;
            element
                .attributes
                .push((attribute.key.0.into(), attribute.normalized_value(XmlVersion::Implicit1_0)?.into()));
        }
        Ok(element)
    }

    pub fn local_name(&self) -> &str {
        local(&self.name)
    }

    pub fn is(&self, name: &str) -> bool {
        self.local_name() == name
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| local(key) == name).map(|(_, value)| value.as_str())
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.parse().ok()
    }

    /// `name` is written as given, with its prefix.
    pub fn set(&mut self, name: &str, value: impl Display) {
        match self.attributes.iter_mut().find(|(key, _)| key == name) {
            Some((_, old)) => *old = value.to_string(),
            None => self.attributes.push((name.into(), value.to_string())),
        }
    }

    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        self.set(name, value);
        self
    }

    pub fn unset(&mut self, name: &str) {
        self.attributes.retain(|(key, _)| key != name);
    }

    pub fn text(&self) -> String {
        self.children
            .iter()
            .filter_map(|node| if let Node::Text(text) = node { Some(text.as_str()) } else { None })
            .collect()
    }

    pub fn set_text(&mut self, text: impl Display) {
        self.children = vec![Node::Text(text.to_string())];
    }

    pub fn elements(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter_map(|node| if let Node::Element(element) = node { Some(element) } else { None })
    }

    pub fn elements_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        self.children.iter_mut().filter_map(|node| if let Node::Element(element) = node { Some(element) } else { None })
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.elements().find(|element| element.is(name))
    }

    pub fn child_mut(&mut self, name: &str) -> Option<&mut Self> {
        self.elements_mut().find(|element| element.is(name))
    }

    /// The child of that name. A missing one is added after those that its schema puts `earlier`.
    pub fn child_or_insert(&mut self, name: &str, earlier: &[&str]) -> &mut Self {
        if self.child(name).is_none() {
            let is_earlier =
                |node: &Node| matches!(node, Node::Element(other) if earlier.contains(&other.local_name()));
            let place = self.children.iter().rposition(is_earlier).map_or(0, |last| last + 1);
            let prefix = &self.name[..self.name.len() - self.local_name().len()];
            self.children.insert(place, Node::Element(Self::new(&format!("{prefix}{name}"))));
        }
        self.child_mut(name).expect("it was just added")
    }

    pub fn push(&mut self, element: Self) {
        self.children.push(Node::Element(element));
    }

    pub fn remove(&mut self, mut unwanted: impl FnMut(&Self) -> bool) {
        self.children.retain(|node| !matches!(node, Node::Element(element) if unwanted(element)));
    }

    /// Visits this element, then everything in it.
    pub fn visit(&mut self, visitor: &mut impl FnMut(&mut Self)) {
        visitor(self);
        self.elements_mut().for_each(|child| child.visit(visitor));
    }

    /// The outermost elements of that name in this one.
    pub fn find_all(&mut self, name: &str) -> Vec<&mut Self> {
        self.elements_mut().flat_map(|child| if child.is(name) { vec![child] } else { child.find_all(name) }).collect()
    }
}

fn local(name: &str) -> &str {
    name.split_once(':').map_or(name, |(_, local)| local)
}

impl Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}", self.name)?;
        for (key, value) in &self.attributes {
            write!(f, " {key}=\"{}\"", quick_xml::escape::escape(value).replace('\n', "&#10;"))?;
        }
        if self.children.is_empty() {
            return f.write_str("/>");
        }
        f.write_str(">")?;
        for child in &self.children {
            match child {
                Node::Element(element) => element.fmt(f)?,
                Node::Text(text) => f.write_str(&partial_escape(text))?,
                Node::Raw(markup) => f.write_str(markup)?,
            }
        }
        write!(f, "</{}>", self.name)
    }
}
