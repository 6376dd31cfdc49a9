//! GitHub-flavoured Markdown.

mod escape;

use std::io::{self, Write};

use anyhow::Result;
use itertools::Itertools;

pub use escape::{code, code_block, destination, escape, link};

use super::layout::{self, NO_ROWS, Part, padded};
use super::placeholders::{Filling, Placeholders, template_text};
use crate::format::{Format, Template};
use crate::model::Status;
use crate::report::{Cell, Chart, ChartKind, Context, ReportData, Table, Unit};
use crate::text;

/// More metrics than this are listed, because one row of them would not fit a screen.
const METRICS_IN_A_ROW: usize = 10;
const BAR_LENGTH: f64 = 20.0;

pub struct Markdown;

impl Format for Markdown {
    fn name(&self) -> &str {
        "md"
    }

    fn aliases(&self) -> &[&str] {
        &["markdown", "text", "txt"]
    }

    fn extension(&self) -> &str {
        ".md"
    }

    fn render(
        &self,
        data: &ReportData,
        context: &Context,
        template: Option<&Template>,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        if let Some(template) = template {
            return fill(template, &Placeholders::new(data, context), out);
        }
        let verdict = data.verdict.map(|verdict| format!(": {}", cell(&verdict.into()))).unwrap_or_default();
        writeln!(out, "# {}{verdict}", escape(&text::one_line(&data.title)))?;
        if let Some(subtitle) = &data.subtitle {
            writeln!(out, "\n{}", escape(subtitle))?;
        }
        Ok(write_parts(&layout::body(data), out)?)
    }
}

/// The sign that goes before a status's name.
pub fn icon(status: Status) -> &'static str {
    match status {
        Status::Passed => "✅",
        Status::Failed => "❌",
        Status::Warning => "⚠️",
        Status::Broken => "💥",
        Status::Skipped => "⏭️",
    }
}

/// A value as one line of Markdown.
pub fn cell(cell: &Cell) -> String {
    match cell {
        Cell::Text(text) => escape(text),
        Cell::Code(text) => code(text),
        Cell::Link(target) => link(&target.text, &target.url),
        Cell::Status(name) => match Status::from_name(name) {
            Some(status) => format!("{} {status}", icon(status)),
            None => escape(&cell.text()),
        },
        Cell::Empty | Cell::Number(_) | Cell::Percent(_) | Cell::Duration(_) | Cell::Time(_) => cell.text().into(),
    }
}

fn fill(template: &Template, placeholders: &Placeholders, out: &mut dyn Write) -> Result<()> {
    let filled = placeholders.replace(&template_text(template)?, |filling| match filling {
        // So that `[Build](${var.url})` works.
        Filling::Value(Cell::Text(url)) if text::is_web_url(&url) => Ok(destination(&url)),
        Filling::Value(value) => Ok(escape(&value.text())),
        Filling::Marker(marker) => {
            let mut blocks = Vec::new();
            write_parts(&placeholders.parts(marker), &mut blocks)?;
            Ok(String::from_utf8(blocks)?)
        }
    })?;
    for notice in placeholders.unplaced_notices() {
        write_part(&notice, out)?;
        writeln!(out)?;
    }
    placeholders.warn_of_unknown(template);
    Ok(out.write_all(filled.as_bytes())?)
}

fn write_parts(parts: &[Part], out: &mut dyn Write) -> io::Result<()> {
    parts.iter().try_for_each(|part| writeln!(out).and_then(|()| write_part(part, out)))
}

fn write_part(part: &Part, out: &mut dyn Write) -> io::Result<()> {
    match part {
        Part::Notice(notice) => {
            writeln!(out, "> [!{}]\n> {}", if notice.serious { "CAUTION" } else { "NOTE" }, escape(&notice.text))
        }
        Part::Links(links) => writeln!(out, "{}", links.iter().map(|to| link(&to.text, &to.url)).join(" · ")),
        Part::Metrics(metrics) if metrics.len() <= METRICS_IN_A_ROW => {
            let values = metrics.iter().map(|(_, value)| (*value).clone()).collect();
            write_table(&Table::new(metrics.iter().map(|(label, _)| *label), vec![values]), out)
        }
        Part::Metrics(metrics) => metrics.iter().try_for_each(|(label, value)| write_fact(label, value, out)),
        Part::Heading { text, .. } => writeln!(out, "## {}", escape(&text::one_line(text))),
        Part::Text(text) => writeln!(out, "{}", escape(text)),
        Part::Code(text) => writeln!(out, "{}", code_block(text)),
        Part::Facts(facts) => facts.iter().try_for_each(|(label, value)| write_fact(label, value, out)),
        Part::Table(table) if table.rows.is_empty() => writeln!(out, "{NO_ROWS}"),
        Part::Table(table) => write_table(table, out),
        Part::Chart(chart) => {
            if !chart.title.is_empty() {
                writeln!(out, "### {}\n", escape(&text::one_line(&chart.title)))?;
            }
            write_table(&chart_table(chart), out)
        }
    }
}

fn write_fact(label: &str, value: &Cell, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "- **{}**: {}", escape(label), cell(value))
}

fn write_table(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let columns = table.columns();
    writeln!(out, "| {} |", columns.iter().map(|column| escape(column.header)).format(" | "))?;
    writeln!(out, "| {} |", columns.iter().map(|column| if column.numeric { "--:" } else { "---" }).format(" | "))?;
    table.rows.iter().try_for_each(|row| writeln!(out, "| {} |", padded(row, columns.len()).map(cell).format(" | ")))
}

/// The chart's figures beside bars of block characters, which read in any viewer and in the raw file.
fn chart_table(chart: &Chart) -> Table {
    let length = |category| match chart.kind {
        ChartKind::Line => chart.value(0, category).unwrap_or_default(),
        ChartKind::Bars | ChartKind::Columns => chart.total(category),
    };
    let floor = if chart.unit == Unit::Percent { 100.0 } else { f64::MIN_POSITIVE };
    let longest = chart.highest().max(floor);
    let rows = chart.categories.iter().enumerate().map(|(category, name)| {
        let values =
            (0..chart.series.len()).map(|series| chart.value(series, category).map(|value| chart.spell(value)));
        let bar = "█".repeat((length(category) / longest * BAR_LENGTH).ceil() as usize);
        [name.as_str().into()].into_iter().chain(values.map(Cell::from)).chain([bar.into()]).collect()
    });
    let names = chart.series.iter().map(|series| series.name.as_str());
    Table::new([""].into_iter().chain(names).chain([""]), rows.collect())
}
