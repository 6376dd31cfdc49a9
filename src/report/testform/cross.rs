//! The reports with one row for each group.

use anyhow::Result;
use itertools::Itertools;

use super::{by_case, is_automated};
use crate::model::{Rate, Status};
use crate::query::{Field, Item, Stats};
use crate::report::parts::{
    group_cell, group_header, hidden_metric, sorted_groups, status_counts, tally_cells, tally_headers, title_case,
};
use crate::report::{Block, Cell, Chart, ChartKind, Context, Metric, ReportData, Section, Series, Table, Unit, framed};

/// Wider tables are unreadable, and soon more than a sheet holds.
const MOST_COLUMNS: usize = 200;

pub fn coverage(context: &Context) -> Result<ReportData> {
    let (field, whole) = (key_or(context, &["label"])?, context.stats()?);
    let table = per_group(context, &field, [tally_headers(&whole), vec!["Coverage".into()]].concat(), |items| {
        let stats = Stats::of(items.iter().copied());
        [tally_cells(&stats, &whole), vec![Rate::of(stats.passed(), stats.counts.total).into()]].concat()
    })?;
    Ok(ReportData {
        metrics: vec![
            Metric::new("total_etiquetas", if field.name() == "label" { "Labels" } else { "Groups" }, table.rows.len()),
            Metric::new("total_casos", "Results", whole.counts.total),
        ],
        table,
        ..framed(format!("Coverage by {}", group_header(&field)), context)?
    })
}

pub fn bidimensional(context: &Context) -> Result<ReportData> {
    let (results, whole) = (context.results()?, context.stats()?);
    let down = key_or(context, &["squad", "module", "label"])?;
    let across = context.group_field(context.request.secondary_group_by.as_deref().unwrap_or("status"))?;
    let by_status = across.name() == "verdict";
    let mut names = sorted_groups(&across, results).into_iter().map(|(name, _)| name).collect_vec();
    if by_status {
        let usual = status_counts(&whole, &whole).into_iter().map(|(name, _)| name);
        let usual = usual.filter(|name| *name != "unexecuted").map(Into::into);
        names = usual.chain(names).unique().collect();
    }
    anyhow::ensure!(
        names.len() <= MOST_COLUMNS,
        "`{}` has {} values, and the table at most {MOST_COLUMNS} columns; give that key to -groupBy instead",
        across.name(),
        names.len()
    );
    let counts = |items: &[&Item]| -> Vec<Cell> {
        let groups = across.group(items.iter().copied());
        names.iter().map(|name| groups.get(name).map_or(0, Vec::len)).chain([items.len()]).map(Cell::from).collect()
    };
    let headers = names.iter().map(|name| if by_status { title_case(name) } else { name.to_string() });
    let mut table = per_group(context, &down, headers.chain(["Total".into()]), counts)?;
    let metrics = vec![
        hidden_metric("agrupado_por_principal", down.name()),
        hidden_metric("agrupado_por_secundario", if by_status { "status" } else { across.name() }),
        hidden_metric("total_filas", table.rows.len()),
        hidden_metric("total_columnas", names.len()),
        Metric::new("total_general", "Results", results.len()),
        Metric::new("tasa_exito", "Pass rate", whole.pass_rate()),
    ];
    let lead = chart(&table).map(|chart| Section::new("Overview", vec![Block::Chart(chart)])).into_iter().collect();
    table.rows.push([vec!["Total".into()], counts(&results.iter().collect_vec())].concat());
    let title = format!("Results by {} and {}", group_header(&down), group_header(&across));
    Ok(ReportData { metrics, lead, table, ..framed(title, context)? })
}

/// The counts as stacked bars, if they are few enough to tell apart.
fn chart(table: &Table) -> Option<Chart> {
    let last = table.headers.len() - 1;
    let series = table.headers[..last].iter().enumerate().skip(1).map(|(column, name)| {
        let values =
            table.rows.iter().map(|row| if let Cell::Number(count) = row[column] { Some(count) } else { None });
        Series { name: name.clone(), status: Status::from_name(name), values: values.collect() }
    });
    ((1..=20).contains(&table.rows.len()) && last <= 10).then(|| Chart {
        title: format!("Results by {}", table.headers[0].to_lowercase()),
        kind: ChartKind::Bars,
        unit: Unit::Count,
        categories: table.rows.iter().map(|row| row[0].text().into_owned()).collect(),
        series: series.collect(),
    })
}

pub fn automation(context: &Context) -> Result<ReportData> {
    let headers = [
        "Total Cases",
        "Manual",
        "Automated",
        "Automation Rate",
        "Auto Passed",
        "Auto Failed",
        "Manual Passed",
        "Manual Failed",
    ];
    let table = per_group(context, &key_or(context, &["module", "squad"])?, headers, |items| {
        let (cases, automated) = count_cases(items.iter().copied(), is_automated);
        let of_kind = |kind| Stats::of(items.iter().copied().filter(|item| item.is_automated() == kind));
        let results = [true, false].map(of_kind).into_iter().flat_map(|stats| [stats.passed(), stats.failed()]);
        let counts = [cases, cases - automated, automated].map(Cell::from);
        counts.into_iter().chain([Rate::of(automated, cases).into()]).chain(results.map(Cell::from)).collect()
    })?;
    let (cases, automated) = count_cases(context.results()?, is_automated);
    let metrics = vec![
        Metric::new("total_casos", "Cases", cases),
        Metric::new("total_manual", "Manual", cases - automated),
        Metric::new("total_automatizado", "Automated", automated),
        Metric::new("tasa_automatizacion", "Automation rate", Rate::of(automated, cases)),
    ];
    Ok(ReportData { metrics, table, ..framed("Manual vs Automated", context)? })
}

pub fn planning(context: &Context) -> Result<ReportData> {
    let is_planned = |results: &[&Item]| results.iter().any(|item| item.run.is_some());
    let headers = ["Total Cases", "Planned", "Unplanned (Backlog)", "Planning Rate"];
    let table = per_group(context, &key_or(context, &["module", "squad"])?, headers, |items| {
        let (cases, planned) = count_cases(items.iter().copied(), is_planned);
        vec![cases.into(), planned.into(), (cases - planned).into(), Rate::of(planned, cases).into()]
    })?;
    let (cases, planned) = count_cases(context.results()?, is_planned);
    let metrics = vec![
        Metric::new("total_casos", "Cases", cases),
        Metric::new("planeados", "Planned", planned),
        Metric::new("no_planeados", "Unplanned", cases - planned),
        Metric::new("tasa_planificacion", "Planning rate", Rate::of(planned, cases)),
    ];
    Ok(ReportData { metrics, table, ..framed("Planned vs Unplanned", context)? })
}

/// The key of `-groupBy`; else the first of these that any result has a value for; else the file.
fn key_or(context: &Context, usual: &[&str]) -> Result<Field> {
    let results = context.results()?;
    let is_used = |field: &Field| usual.len() == 1 || results.iter().any(|item| !field.values(item).is_empty());
    let first_used = || usual.iter().map(|key| Field::new(key)).find(is_used);
    Ok(context.group_by()?.or_else(first_used).unwrap_or_else(|| Field::new("file")))
}

fn per_group(
    context: &Context,
    field: &Field,
    headers: impl IntoIterator<Item = impl Into<String>>,
    cells: impl Fn(&[&Item]) -> Vec<Cell>,
) -> Result<Table> {
    let groups = sorted_groups(field, context.results()?);
    let rows = groups.iter().map(|(name, items)| [vec![group_cell(field, name)], cells(items)].concat()).collect();
    Ok(Table::new([group_header(field)].into_iter().chain(headers.into_iter().map(Into::into)), rows))
}

/// How many cases the results are of, and for how many of them the test holds.
fn count_cases<'a>(results: impl IntoIterator<Item = &'a Item>, holds: impl Fn(&[&Item]) -> bool) -> (usize, usize) {
    let cases = by_case(results);
    (cases.len(), cases.iter().filter(|results| holds(results)).count())
}
