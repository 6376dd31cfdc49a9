//! Reading the `ReportData` that a plug-in returns.

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use serde_json::{Map, Value};

use crate::model::Status;
use crate::query::{Stats, scalar_text};
use crate::report::parts::joined;
use crate::report::{Block, Cell, Chart, ChartKind, Metric, ReportData, Section, Series, Table, Unit};

/// Lays what was returned over `frame`. An error names the member that is wrong.
pub fn read(returned: &Value, frame: ReportData) -> Result<ReportData> {
    if !returned.is_object() {
        bail!("it must be an object with `title`, `headers` and `rows`, not {}", kind(returned));
    }
    let metric = |(key, value): (String, Cell)| Metric::new(&key, &key, value);
    let sections = optional_list(&returned["sections"], "sections")?.iter().enumerate();
    Ok(ReportData {
        title: text(&returned["title"], "title")?,
        subtitle: returned["subtitle"].as_str().map(String::from).or(frame.subtitle),
        metrics: named_cells(&returned["metrics"], "metrics")?.into_iter().map(metric).collect(),
        table: table(returned, "")?,
        sections: sections.map(|(index, value)| section(value, &format!("sections[{index}]"))).try_collect()?,
        metadata: optional_map(&returned["metadata"], "metadata")?,
        ..frame
    })
}

fn table(value: &Value, path: &str) -> Result<Table> {
    let row = |(index, row): (usize, &Value)| -> Result<Vec<Cell>> {
        let cells = row.as_array().with_context(|| wrong(&format!("{path}rows[{index}]"), "an array", row))?;
        cells
            .iter()
            .enumerate()
            .map(|(column, value)| cell(value, || format!("{path}rows[{index}][{column}]")))
            .collect()
    };
    let headers = texts(&value["headers"], &format!("{path}headers"))?;
    Ok(Table::new(headers, list(&value["rows"], &format!("{path}rows"))?.iter().enumerate().map(row).try_collect()?))
}

/// A status gets its colour and a web address its link, as in built-in reports.
fn cell(value: &Value, path: impl Fn() -> String) -> Result<Cell> {
    let names_status = |text: &str| {
        let of_testform = Stats::default().without_verdict().map(|(name, _)| name);
        text != "undefined" && Status::ALL.map(Status::name).iter().chain(&of_testform).contains(&text)
    };
    Ok(match value {
        Value::String(text) if names_status(text) => Cell::Status(text.clone().into()),
        Value::Number(number) => number.as_f64().map(Cell::Number).into(),
        Value::Array(values) if values.iter().all(|value| scalar_text(value).is_some()) => {
            joined(values.iter().filter_map(scalar_text))
        }
        Value::Array(_) | Value::Object(_) => bail!(wrong(&path(), "a string or a number", value)),
        _ => joined(scalar_text(value)),
    })
}

fn section(value: &Value, path: &str) -> Result<Section> {
    let blocks = list(&value["blocks"], &format!("{path}.blocks"))?.iter().enumerate();
    let blocks = blocks.map(|(index, value)| block(value, &format!("{path}.blocks[{index}].")));
    Ok(Section::new(text(&value["heading"], &format!("{path}.heading"))?, blocks.try_collect()?))
}

fn block(value: &Value, path: &str) -> Result<Block> {
    Ok(match value["type"].as_str() {
        Some("text") => Block::Text(text(&value["text"], &format!("{path}text"))?),
        Some("code") => Block::Code(text(&value["text"], &format!("{path}text"))?),
        Some("facts") => Block::Facts(named_cells(&value["facts"], &format!("{path}facts"))?),
        Some("table") => Block::Table(table(value, path)?),
        Some("chart") => Block::Chart(chart(value, path)?),
        _ => bail!("`{path}type` must be text, code, facts, table or chart"),
    })
}

fn chart(value: &Value, path: &str) -> Result<Chart> {
    let series = |series: &Value| {
        let name = text(&series["name"], &format!("{path}series[].name"))?;
        let values = list(&series["values"], &format!("{path}series[].values"))?.iter().map(Value::as_f64).collect();
        anyhow::Ok(Series { status: Status::from_name(&name), name, values })
    };
    Ok(Chart {
        title: text(&value["title"], &format!("{path}title"))?,
        kind: match value["kind"].as_str() {
            None | Some("bars") => ChartKind::Bars,
            Some("columns") => ChartKind::Columns,
            Some("line") => ChartKind::Line,
            Some(_) => bail!("`{path}kind` must be bars, columns or line"),
        },
        unit: match value["unit"].as_str() {
            None | Some("count") => Unit::Count,
            Some("percent") => Unit::Percent,
            Some("millis") => Unit::Millis,
            Some(_) => bail!("`{path}unit` must be count, percent or millis"),
        },
        categories: texts(&value["categories"], &format!("{path}categories"))?,
        series: list(&value["series"], &format!("{path}series"))?.iter().map(series).try_collect()?,
    })
}

fn named_cells(value: &Value, path: &str) -> Result<Vec<(String, Cell)>> {
    let named = |(name, value): (String, Value)| Ok((name.clone(), cell(&value, || format!("{path}.{name}"))?));
    optional_map(value, path)?.into_iter().map(named).collect()
}

fn text(value: &Value, path: &str) -> Result<String> {
    scalar_text(value).with_context(|| wrong(path, "a string", value))
}

fn texts(value: &Value, path: &str) -> Result<Vec<String>> {
    list(value, path)?.iter().enumerate().map(|(index, value)| text(value, &format!("{path}[{index}]"))).collect()
}

fn list<'a>(value: &'a Value, path: &str) -> Result<&'a [Value]> {
    value.as_array().map(Vec::as_slice).with_context(|| wrong(path, "an array", value))
}

fn optional_list<'a>(value: &'a Value, path: &str) -> Result<&'a [Value]> {
    if value.is_null() { Ok(&[]) } else { list(value, path) }
}

fn optional_map(value: &Value, path: &str) -> Result<Map<String, Value>> {
    let absent = || value.is_null().then(Map::new);
    value.as_object().cloned().or_else(absent).with_context(|| wrong(path, "an object", value))
}

fn wrong(path: &str, expected: &str, value: &Value) -> String {
    format!("`{path}` must be {expected}, not {}", kind(value))
}

fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "undefined",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "an array",
        Value::Object(_) => "an object",
    }
}
