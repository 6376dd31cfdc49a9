//! `flaky`: the tests that cannot be trusted, by the time that they cost.

use std::cmp::Reverse;

use anyhow::Result;

use super::parts::{key, naming_columns, ranking};
use super::period::{self, ranked};
use crate::history::{Flakiness, flakiness};
use crate::model::Rate;
use crate::query::Item;
use crate::report::parts::{Column, item_table};
use crate::report::{Block, Cell, Context, Metric, Report, ReportData, Section, Table};

const MEANING: &str = "A test is flaky in a run if it passes on a retry, or fails at a commit that it also passes at. \
                       Its cost is the time that those failed attempts took.";

pub struct Flaky;

impl Report for Flaky {
    fn name(&self) -> &str {
        "flaky"
    }

    fn aliases(&self) -> &[&str] {
        &["flakiness"]
    }

    fn description(&self) -> &str {
        "The tests that pass on retries or differ at one commit, by the time they cost"
    }

    fn collect(&self, context: &Context) -> Result<ReportData> {
        period::report("Flaky Tests", context, None, |period, data| {
            let found = flakiness(period.history, &period.runs);
            let items =
                ranked(period.tests(found.keys().copied())?, &found, |found| Reverse((found.cost, found.flaky_runs)));
            let of = |item: &Item| found[&key(item)];
            let count = |header, count: fn(Flakiness) -> u32| Column::new(header, move |item| count(of(item)) as usize);
            let mut columns = Vec::from(naming_columns());
            columns.extend([
                Column::new("Cost", |item| Cell::Duration(of(item).cost)),
                count("Flaky Runs", |found| found.flaky_runs),
                count("Runs", |found| found.executed_runs),
                Column::new("Rate", |item| Rate::of(of(item).flaky_runs as usize, of(item).executed_runs as usize)),
                count("On Retry", |found| found.retried_runs),
                count("At One Commit", |found| found.flaky_runs - found.retried_runs),
                Column::new("Last Flaky", |item| Cell::Time(of(item).last)),
                Column::quarantine(),
            ]);
            data.metrics = vec![
                Metric::new("flaky", "Flaky tests", items.len()),
                Metric::new(
                    "flaky_runs",
                    "Flaky results",
                    items.iter().map(|item| of(item).flaky_runs as usize).sum::<usize>(),
                ),
                Metric::new("cost", "Time lost", Cell::Duration(items.iter().map(|item| of(item).cost).sum())),
                Metric::new("runs", "Runs", period.runs.len()),
            ];
            let chart = ranking("The costliest", "Time lost", &items, |item| of(item).cost);
            data.lead = vec![Section::new("", vec![Block::Text(MEANING.into()), chart])];
            data.table = Table { caption: Some("Tests".into()), ..item_table(period.context, &items, columns, false)? };
            Ok(())
        })
    }
}
