//! The `${…}` placeholders of templates, whatever their format.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use itertools::Itertools;
use regex::Regex;

use super::layout::{self, Part};
use crate::format::Template;
use crate::report::{Cell, Context, ReportData};
use crate::{error, text};

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{([^{}\n]+)\}").expect("a valid pattern"));

const MARKERS: [(&str, Marker); 3] =
    [("table", Marker::Table), ("report.table", Marker::Table), ("body", Marker::Body)];

const FIGURES: [&str; 10] =
    ["total", "passed", "failed", "pending", "warning", "broken", "skipped", "quarantined", "tasa_exito", "pass_rate"];

/// A placeholder that stands for tables and paragraphs, not for a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    Table,
    Body,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Filling {
    Value(Cell),
    Marker(Marker),
}

/// Fills one template. Values are never searched for placeholders in their turn.
pub struct Placeholders<'a> {
    data: &'a ReportData,
    context: &'a Context,
    values: IndexMap<String, Cell>,
    met: RefCell<BTreeSet<String>>,
}

impl<'a> Placeholders<'a> {
    pub fn new(data: &'a ReportData, context: &'a Context) -> Self {
        let own = [
            ("title", data.title.as_str().into()),
            ("report.title", data.title.as_str().into()),
            ("subtitle", data.subtitle.as_deref().into()),
            ("verdict", data.verdict.into()),
            ("notices", data.notices.iter().map(|notice| &notice.text).join("\n").into()),
            ("date", context.now.strftime("%d/%m/%Y").to_string().into()),
        ];
        let variables = context.variables.iter().map(|(name, value)| (format!("var.{name}"), value.as_str().into()));
        let metrics =
            data.metrics.iter().map(|metric| (format!("report.metrics.{}", metric.key), metric.value.clone()));
        let values = own.into_iter().map(|(name, value)| (name.to_owned(), value)).chain(variables).chain(metrics);
        Self { data, context, values: values.collect(), met: RefCell::default() }
    }

    /// The known placeholders in `text`, in order. Unknown ones stay as they are.
    pub fn find(&self, text: &str) -> Result<Vec<(Range<usize>, Filling)>> {
        let mut found = Vec::new();
        for placeholder in PLACEHOLDER.captures_iter(text) {
            let written = placeholder[1].trim();
            // Word and Excel capitalise what people type.
            let name = self
                .names()
                .find(|name| *name == written)
                .or_else(|| self.names().find(|name| name.to_lowercase() == written.to_lowercase()));
            self.met.borrow_mut().insert(name.unwrap_or(written).to_owned());
            if let Some(name) = name {
                found.push((placeholder.get_match().range(), self.filling(name)?));
            }
        }
        Ok(found)
    }

    /// `text` with each placeholder replaced by what `spell` makes of it.
    pub fn replace(&self, text: &str, mut spell: impl FnMut(Filling) -> Result<String>) -> Result<String> {
        let (mut filled, mut done) = (String::new(), 0);
        for (range, filling) in self.find(text)? {
            filled += &text[done..range.start];
            filled += &spell(filling)?;
            done = range.end;
        }
        Ok(filled + &text[done..])
    }

    /// What a marker stands for.
    pub fn parts(&self, marker: Marker) -> Vec<Part<'a>> {
        match marker {
            Marker::Table => vec![Part::Table(&self.data.table)],
            Marker::Body => layout::body(self.data),
        }
    }

    /// The serious notices, if the text searched so far has no place for them: no template may hide them.
    pub fn unplaced_notices(&self) -> Vec<Part<'a>> {
        let placed = ["notices", "body"].iter().any(|name| self.met.borrow().contains(*name));
        self.data.notices.iter().filter(|notice| notice.serious && !placed).map(Part::Notice).collect()
    }

    pub fn warn_of_unknown(&self, template: &Template) {
        for name in self.met.borrow().iter().filter(|met| !self.names().contains(met.as_str())) {
            let advice = match name.strip_prefix("var.") {
                Some(variable) => format!("set it with -var {variable}=…"),
                None => format!("did you mean `${{{}}}`?", text::nearest(name, self.names()).unwrap_or_default()),
            };
            error::notice(format!(
                "{}: unknown placeholder `${{{name}}}` is left as it is; {advice}",
                template.path.display()
            ));
        }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str).chain(FIGURES).chain(MARKERS.map(|(name, _)| name))
    }

    fn filling(&self, name: &str) -> Result<Filling> {
        if let Some((_, marker)) = MARKERS.iter().find(|(marker, _)| *marker == name) {
            return Ok(Filling::Marker(*marker));
        }
        if let Some(value) = self.values.get(name) {
            return Ok(Filling::Value(value.clone()));
        }
        let stats = self.context.stats()?;
        Ok(Filling::Value(match name {
            "total" => stats.counts.total.into(),
            "passed" => stats.passed().into(),
            "failed" => stats.failed().into(),
            "pending" => stats.pending.into(),
            "warning" => stats.counts.warning.into(),
            "broken" => stats.counts.broken.into(),
            "skipped" => stats.counts.skipped.into(),
            "quarantined" => stats.counts.quarantined.into(),
            _ => stats.pass_rate().map_or("n/a".into(), Cell::from),
        }))
    }
}

/// The text of a Markdown or HTML template.
pub fn template_text(template: &Template) -> Result<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&template.bytes);
    ensure!(!malformed, "the template {} is not UTF-8 text; save it as UTF-8", template.path.display());
    ensure!(!text.trim().is_empty(), "the template {} is empty", template.path.display());
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
