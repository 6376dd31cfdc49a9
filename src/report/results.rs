//! `results`: every test of a run.

use anyhow::Result;

use super::parts::{Column, item_table, overview, status_metrics};
use super::{Cell, Context, Metric, Report, ReportData, Table, framed};
use crate::model::{Attempt, Status};
use crate::query::Item;

pub struct Results;

impl Report for Results {
    fn name(&self) -> &str {
        "results"
    }

    fn description(&self) -> &str {
        "Every test of a run with its status, reason, duration and links, failures first"
    }

    fn collect(&self, context: &Context) -> Result<ReportData> {
        let (results, stats, runs) = (context.results()?, context.stats()?, context.runs()?);
        let only_run = if let [run] = runs { Some(run) } else { None };
        let is_whole = |total| total == stats.counts.total;
        let header =
            only_run.and_then(|run| Some(&run.stored.as_ref()?.header)).filter(|run| is_whole(run.counts.total));

        let mut metrics = vec![Metric::new("total", "Tests", stats.counts.total)];
        metrics.extend(status_metrics(&stats));
        metrics.push(Metric::new("tasa_exito", "Pass rate", stats.pass_rate()));
        metrics.extend(header.map(|run| Metric::new("duration", "Duration", Cell::Duration(run.duration))));

        let mut worst_first = results.to_vec();
        worst_first.sort_by_key(|item| {
            let verdict = item.verdict().unwrap_or(Status::Skipped);
            (!verdict.is_failure(), verdict.is_failure() && item.quarantine().is_some(), verdict)
        });
        let table = item_table(context, &worst_first, columns(runs.len() > 1), false)?;
        Ok(ReportData {
            verdict: header.map(|run| run.status),
            metrics,
            lead: overview(context, results)?,
            table: Table { caption: Some("Tests".into()), ..table },
            ..BareResults.collect(context)?
        })
    }
}

/// The same results without the table and chart, for the formats that would not show them.
pub struct BareResults;

impl Report for BareResults {
    fn name(&self) -> &str {
        Results.name()
    }

    fn description(&self) -> &str {
        Results.description()
    }

    fn collect(&self, context: &Context) -> Result<ReportData> {
        Ok(ReportData { results: Some(context.results()?.to_vec()), ..framed("Test Results", context)? })
    }
}

fn columns(of_several_runs: bool) -> Vec<Column<'static>> {
    let file = |item: &Item| match item.test() {
        Some(test) if test.line > 0 => format!("{}:{}", test.file, test.line),
        _ => item.path().to_owned(),
    };
    let link = |header: &'static str, url: fn(&Attempt) -> Option<&String>| {
        let of_item = move |item: &Item| {
            let test = item.test()?;
            let url = test.deciding_attempt().and_then(url).or_else(|| test.attempts.iter().rev().find_map(url))?;
            Some(Cell::link(header, url))
        };
        Column::new(header, of_item).optional()
    };
    let columns = [
        Column::status(),
        Column::new("Test", |item| item.title().into_owned()),
        Column::reason(),
        Column::project(),
        Column::new("File", file),
        Column::new("Duration", |item| item.test().map(|test| Cell::Duration(test.duration()))),
        Column::new("Attempts", |item| item.test().map(|test| test.attempts.len())),
        Column::quarantine(),
        link("Trace", |attempt| attempt.trace_url.as_ref()),
        link("OTel trace", |attempt| attempt.otel_trace_url.as_ref()),
    ];
    columns.into_iter().chain(of_several_runs.then(Column::run)).collect()
}
