//! The reports that list cases.

use anyhow::Result;
use itertools::Itertools;

use super::{assignee_column, by_case, id_column, is_automated, level_column, title_column};
use crate::model::Rate;
use crate::query::Item;
use crate::report::parts::{Column, item_table, joined, overview, status_metrics};
use crate::report::{Cell, Context, Metric, Notice, ReportData, Table, framed};
use crate::text;

const ACTIVITY_ROWS: usize = 50;

pub fn summary(context: &Context) -> Result<ReportData> {
    let (results, stats) = (context.results()?, context.stats()?);
    let mut columns = vec![
        id_column("ID"),
        title_column(),
        Column::new("Labels", |item| joined(item.labels())),
        Column::status(),
        assignee_column(),
        Column::project(),
        Column::quarantine(),
    ];
    columns.extend((context.runs()?.len() > 1).then(Column::run));
    let mut metrics = vec![Metric::new("total", "Total", stats.counts.total)];
    metrics.extend(status_metrics(&stats));
    metrics.push(Metric::new("tasa_exito", "Pass rate", stats.pass_rate()));
    Ok(ReportData {
        metrics,
        lead: overview(context, results)?,
        table: Table { caption: Some("Test cases".into()), ..item_table(context, results, columns, true)? },
        results: Some(results.to_vec()),
        ..framed("Test Case Summary", context)?
    })
}

pub fn activity(context: &Context) -> Result<ReportData> {
    let cases = by_case(context.results()?);
    let automated = cases.iter().filter(|results| is_automated(results)).count();
    let modified = |item: &Item| {
        let time = item.attribute("updatedAt").or(item.attribute("createdAt"))?;
        Some(time.parse::<jiff::Timestamp>().ok()?.as_millisecond())
    };
    let latest = cases.iter().map(|results| results.iter().find(|item| item.is_automated()).unwrap_or(&results[0]));
    let latest = latest.sorted_by_cached_key(|item| std::cmp::Reverse(modified(item))).take(ACTIVITY_ROWS);
    let columns = vec![
        id_column("ID"),
        title_column(),
        level_column("Priority"),
        Column::new("Automated", |item| if item.is_automated() { "Yes" } else { "No" }),
        Column::new("Modified", |item| modified(item).map(Cell::Time)),
        assignee_column(),
        Column::project(),
    ];
    let mut data = ReportData {
        metrics: vec![
            Metric::new("total_casos", "Cases", cases.len()),
            Metric::new("automatizados", "Automated", automated),
            Metric::new("no_automatizados", "Not automated", cases.len() - automated),
            Metric::new("tasa_automatizacion", "Automation rate", Rate::of(automated, cases.len())),
        ],
        table: item_table(context, &latest.map(|item| (*item).clone()).collect_vec(), columns, true)?,
        ..framed("Test Case Activity & Automation", context)?
    };
    if cases.len() > ACTIVITY_ROWS {
        let text = format!("Lists {ACTIVITY_ROWS} of {}; the figures count all.", text::plural(cases.len(), "case"));
        data.notices.push(Notice { serious: false, text });
    }
    Ok(data)
}

pub fn raw(context: &Context) -> Result<ReportData> {
    let items = context.items()?;
    let columns = vec![
        id_column("ID"),
        title_column(),
        Column::status(),
        Column::new("Labels", |item| joined(item.labels())),
        Column::new("Assignees", |item| joined(item.assignees())),
        Column::new("Milestone", |item| joined(item.attribute("milestone"))),
        Column::new("TestRun", |item| joined(item.run.as_ref().map(|run| &run.id))),
        Column::new("IssueNumber", |item| item.issue_number().map(|number| number as usize)),
        Column::new("Type", |item| item.scope().name()),
        Column::project(),
        Column::quarantine(),
    ];
    Ok(ReportData {
        metrics: vec![Metric::new("total_recursos", "Items", items.len())],
        table: item_table(context, items, columns, true)?,
        results: Some(context.results()?.to_vec()),
        ..framed("Raw Data Export", context)?
    })
}
