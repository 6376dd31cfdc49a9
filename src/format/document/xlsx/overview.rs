//! A chart for the summary sheet of a report that brings none.

use indexmap::IndexMap;

use crate::model::Status;
use crate::report::{Cell, Chart, ChartKind, ReportData, Series, Table, Unit};

const MOST_BARS: usize = 25;

pub fn chart(data: &ReportData) -> Option<Chart> {
    counts_by_row(&data.table).or_else(|| rows_by_status(&data.table)).or_else(|| counted_metrics(data))
}

/// For a table with columns such as Passed and Failed; else for one without statuses, its first column of figures.
fn counts_by_row(table: &Table) -> Option<Chart> {
    let columns = table.columns();
    let rows =
        table.rows.iter().filter(|row| row.first().is_some_and(|name| !name.text().eq_ignore_ascii_case("total")));
    let rows: Vec<_> = rows.collect();
    let series =
        columns.iter().enumerate().skip(1).filter(|(_, column)| column.numeric).map(|(index, column)| Series {
            name: column.header.into(),
            status: Status::from_name(column.header),
            values: rows
                .iter()
                .take(MOST_BARS)
                .map(|row| if let Some(Cell::Number(count)) = row.get(index) { Some(*count) } else { None })
                .collect(),
        });
    let (statuses, others): (Vec<_>, Vec<_>) = series
        .filter(|series| series.values.iter().flatten().any(|value| *value > 0.0))
        .partition(|series| series.status.is_some());
    let (subject, series) = match others.into_iter().next() {
        _ if !statuses.is_empty() => ("Results".to_owned(), statuses),
        Some(first) if status_column(table).is_none() => (first.name.clone(), vec![first]),
        _ => return None,
    };
    let cut = if rows.len() > MOST_BARS { format!(" (first {MOST_BARS})") } else { String::new() };
    let categories = rows.iter().take(MOST_BARS).map(|row| row[0].text().into_owned()).collect();
    let title = format!("{subject} by {}{cut}", columns[0].header);
    Some(Chart { title, kind: ChartKind::Bars, unit: Unit::Count, categories, series })
}

fn rows_by_status(table: &Table) -> Option<Chart> {
    let column = status_column(table)?;
    let mut counts: IndexMap<&str, f64> = Status::ALL.iter().map(|status| (status.name(), 0.0)).collect();
    for row in &table.rows {
        if let Some(Cell::Status(name)) = row.get(column) {
            *counts.entry(name).or_default() += 1.0;
        }
    }
    bars(
        "Rows by status",
        counts.into_iter().filter(|(_, count)| *count > 0.0).map(|(name, count)| (name.to_uppercase(), count)),
    )
}

fn counted_metrics(data: &ReportData) -> Option<Chart> {
    let counts = data.metrics.iter().filter_map(|metric| match metric.value {
        Cell::Number(count) if count >= 0.0 => Some((metric.label.clone()?, count)),
        _ => None,
    });
    bars("Figures", counts).filter(|chart| chart.categories.len() > 1 && chart.highest() > 0.0)
}

fn bars(title: &str, counts: impl Iterator<Item = (String, f64)>) -> Option<Chart> {
    let (categories, values): (Vec<_>, _) = counts.take(MOST_BARS).map(|(name, count)| (name, Some(count))).unzip();
    let series = vec![Series { name: "Count".into(), status: None, values }];
    (!categories.is_empty()).then(|| Chart {
        title: title.into(),
        kind: ChartKind::Bars,
        unit: Unit::Count,
        categories,
        series,
    })
}

fn status_column(table: &Table) -> Option<usize> {
    table.rows.iter().find_map(|row| row.iter().position(|cell| matches!(cell, Cell::Status(_))))
}
