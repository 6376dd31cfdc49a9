//! Testform's JSON shape of a report, followed by what Runform adds to it.

use std::io::Write;

use anyhow::Result;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Map, Value, json};

use crate::format::{Format, Template};
use crate::report::{Block, Cell, Chart, ChartKind, Context, ReportData, Section, Unit};
use crate::text::{self, plain};

pub struct Json;

impl Format for Json {
    fn name(&self) -> &str {
        "json"
    }

    fn extension(&self) -> &str {
        ".json"
    }

    fn render(&self, data: &ReportData, _: &Context, _: Option<&Template>, out: &mut (dyn Write + Send)) -> Result<()> {
        serde_json::to_writer_pretty(&mut *out, &Document(data)).map_err(std::io::Error::from)?;
        Ok(writeln!(out)?)
    }
}

struct Document<'a>(&'a ReportData);

impl Serialize for Document<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let data = self.0;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("title", &plain(&data.title))?;
        map.serialize_entry("metrics", &named(data.metrics.iter().map(|metric| (&metric.key, &metric.value))))?;
        map.serialize_entry("headers", &texts(&data.table.headers))?;
        map.serialize_entry("rows", &Rows(&data.table.rows))?;
        map.serialize_entry("metadata", &data.metadata)?;
        let notices = data.notices.iter().map(|notice| json!({"serious": notice.serious, "text": plain(&notice.text)}));
        let links = data.links.iter().map(|link| json!({"text": plain(&link.text), "url": link.url}));
        let additions = [
            ("subtitle", json!(data.subtitle.as_deref().map(plain))),
            ("verdict", json!(data.verdict)),
            ("notices", notices.collect()),
            ("links", links.collect()),
            ("sections", data.lead.iter().chain(&data.sections).map(section).collect()),
        ];
        for (key, value) in additions {
            if !value.is_null() && value != json!([]) {
                map.serialize_entry(key, &value)?;
            }
        }
        map.end()
    }
}

/// Written row by row, so that a large table is never held twice.
struct Rows<'a>(&'a [Vec<Cell>]);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|row| row.iter().map(value).collect::<Vec<_>>()))
    }
}

/// A string or a number, as in Testform's rows.
fn value(cell: &Cell) -> Value {
    match cell {
        Cell::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => json!(*number as i64),
        Cell::Number(number) => json!(number),
        Cell::Duration(millis) => json!(millis),
        Cell::Time(time) => text::iso_time(*time).into(),
        Cell::Link(link) => plain(&link.url).into(),
        Cell::Status(name) => plain(name).into(),
        Cell::Empty | Cell::Text(_) | Cell::Code(_) | Cell::Percent(_) => plain(&cell.text()).into(),
    }
}

fn named<'a>(values: impl Iterator<Item = (&'a String, &'a Cell)>) -> Map<String, Value> {
    values.map(|(name, cell)| (name.clone(), value(cell))).collect()
}

fn texts(texts: &[String]) -> Value {
    texts.iter().map(|text| plain(text)).collect()
}

fn section(section: &Section) -> Value {
    let blocks = section.blocks.iter().map(|block| match block {
        Block::Text(text) => json!({"type": "text", "text": plain(text)}),
        Block::Code(text) => json!({"type": "code", "text": plain(text)}),
        Block::Facts(facts) => json!({"type": "facts", "facts": named(facts.iter().map(|(name, cell)| (name, cell)))}),
        Block::Table(table) => json!({"type": "table", "headers": texts(&table.headers), "rows": Rows(&table.rows)}),
        Block::Chart(block) => chart(block),
    });
    json!({"heading": plain(&section.heading), "blocks": blocks.collect::<Value>()})
}

fn chart(chart: &Chart) -> Value {
    let kind = match chart.kind {
        ChartKind::Bars => "bars",
        ChartKind::Columns => "columns",
        ChartKind::Line => "line",
    };
    let unit = match chart.unit {
        Unit::Count => "count",
        Unit::Percent => "percent",
        Unit::Millis => "millis",
    };
    let series = chart.series.iter().map(|series| json!({"name": plain(&series.name), "values": series.values}));
    json!({
        "type": "chart",
        "title": plain(&chart.title),
        "kind": kind,
        "unit": unit,
        "categories": texts(&chart.categories),
        "series": series.collect::<Value>(),
    })
}
