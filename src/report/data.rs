//! What a report collects and a format renders: Testform's `ReportData`, with sections.
//!
//! A document shows, in this order: title, subtitle, notices, links, metrics, `lead`, `table`, `sections`.
//! Texts are raw: escaping them, and dropping colour codes, is each format's job.

use std::borrow::Cow;

use crate::model::{Rate, Status};
use crate::query::Item;
use crate::text;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReportData {
    pub title: String,
    /// What the report covers: the run, its time, branch and commit.
    pub subtitle: Option<String>,
    /// The one status that the report comes to, shown beside the title.
    pub verdict: Option<Status>,
    pub notices: Vec<Notice>,
    pub links: Vec<Link>,
    pub metrics: Vec<Metric>,
    /// Sections before the main table.
    pub lead: Vec<Section>,
    /// Testform's `headers` and `rows`: all that CSV holds, and what `${table}` stands for.
    pub table: Table,
    /// Sections after the main table.
    pub sections: Vec<Section>,
    pub metadata: serde_json::Map<String, serde_json::Value>,
    /// In a report of test results, those results: what JUnit and CTRF render.
    pub results: Option<Vec<Item>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    /// It changes what the figures mean, as missing input does, so it must not be overlooked.
    pub serious: bool,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub text: String,
    /// Formats link it only if [`text::is_web_url`] holds.
    pub url: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Metric {
    /// Its name in JSON and in `${report.metrics.<key>}`.
    pub key: String,
    /// Its name for people; `None` keeps it out of documents.
    pub label: Option<String>,
    pub value: Cell,
}

impl Metric {
    pub fn new(key: &str, label: &str, value: impl Into<Cell>) -> Self {
        Self { key: key.into(), label: Some(label.into()), value: value.into() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub heading: String,
    /// In paged formats it starts a page.
    pub new_page: bool,
    pub blocks: Vec<Block>,
}

impl Section {
    pub fn new(heading: impl Into<String>, blocks: Vec<Block>) -> Self {
        Self { heading: heading.into(), new_page: false, blocks }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Text(String),
    /// Set in a fixed-width face with its line breaks, as an error is.
    Code(String),
    /// Named values, one to a line.
    Facts(Vec<(String, Cell)>),
    Table(Table),
    Chart(Chart),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// The heading of a main table that other sections surround.
    pub caption: Option<String>,
    pub headers: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new<H: Into<String>>(headers: impl IntoIterator<Item = H>, rows: Vec<Vec<Cell>>) -> Self {
        Self { caption: None, headers: headers.into_iter().map(Into::into).collect(), rows }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    pub title: String,
    pub kind: ChartKind,
    pub unit: Unit,
    pub categories: Vec<String>,
    pub series: Vec<Series>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChartKind {
    /// Horizontal, with the series stacked. A category that names a status takes that status's colour.
    Bars,
    /// Vertical, with the series stacked.
    Columns,
    Line,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Count,
    /// From 0 to 100.
    Percent,
    Millis,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub name: String,
    /// The status whose colour it takes.
    pub status: Option<Status>,
    /// One for each category; `None` leaves a gap.
    pub values: Vec<Option<f64>>,
}

/// A typed value, so that a sheet can sum it and a page can colour it.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cell {
    #[default]
    Empty,
    Text(String),
    /// Text in a fixed-width face: a path, a commit, an error.
    Code(String),
    Number(f64),
    Percent(Rate),
    /// In milliseconds.
    Duration(u64),
    /// In epoch milliseconds.
    Time(i64),
    /// One of the five statuses or of Testform's others (`pending`, `blocked`, `open`), in lower case.
    Status(Cow<'static, str>),
    Link(Box<Link>),
}

impl Cell {
    pub fn link(text: impl Into<String>, url: impl Into<String>) -> Self {
        Self::Link(Box::new(Link { text: text.into(), url: url.into() }))
    }

    /// As people read it; not yet escaped.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Empty => "".into(),
            Self::Text(text) | Self::Code(text) => text.into(),
            Self::Number(number) => number.to_string().into(),
            Self::Percent(rate) => rate.to_string().into(),
            Self::Duration(millis) => text::duration(*millis).into(),
            Self::Time(time) => text::time(*time).into(),
            Self::Status(name) => name.to_uppercase().into(),
            Self::Link(link) => link.text.as_str().into(),
        }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<Rate> for Cell {
    fn from(rate: Rate) -> Self {
        Self::Percent(rate)
    }
}

impl From<Status> for Cell {
    fn from(status: Status) -> Self {
        Self::Status(status.name().into())
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}
