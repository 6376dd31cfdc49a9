//! `slowest`: where a run's time goes, and which tests have become slower.

use std::cmp::Reverse;

use anyhow::Result;
use itertools::Itertools;

use super::parts::{key, naming_columns, ranking, test_column};
use super::period::{self, ranked};
use crate::history::paces;
use crate::model::{Rate, Test};
use crate::query::Item;
use crate::report::parts::{Column, item_table};
use crate::report::{Block, Cell, Context, Metric, Report, ReportData, Section, Table};

const LISTED: usize = 100;
const MEANING: &str = "Their last few passes took at least half as long again as those in the older half of the runs.";

pub struct Slowest;

impl Report for Slowest {
    fn name(&self) -> &str {
        "slowest"
    }

    fn aliases(&self) -> &[&str] {
        &["slow"]
    }

    fn description(&self) -> &str {
        "A run's slowest tests, and those that have become slower"
    }

    fn collect(&self, context: &Context) -> Result<ReportData> {
        period::report("Slowest Tests", context, None, |period, data| {
            let paces = paces(period.history, &period.runs);
            let duration = |item: &Item| item.test().map_or(0, Test::duration);
            let items = period.context.selected_tests()?.map(|(_, item)| item.clone());
            let items = items
                .filter(|item| duration(item) > 0)
                .sorted_by_cached_key(|item| Reverse(duration(item)))
                .collect_vec();
            let total: u64 = items.iter().map(duration).sum();
            let slower = period.tests(paces.iter().filter(|(_, pace)| pace.is_slower).map(|(key, _)| *key))?;
            let slower = ranked(slower, &paces, |pace| Reverse(pace.recent - pace.usual));
            data.metrics = vec![
                Metric::new("tests", "Tests", items.len()),
                Metric::new("total", "Time in tests", Cell::Duration(total)),
                Metric::new("median", "Median", items.get(items.len() / 2).map(duration).map(Cell::Duration)),
                Metric::new("slower", "Become slower", slower.len()),
            ];

            let pace = |item: &Item| paces.get(&key(item)).filter(|pace| pace.passes > 1);
            let usual = || Column::new("Usual", |item| Some(Cell::Duration(pace(item)?.usual.into()))).optional();
            if !slower.is_empty() {
                let mut columns = Vec::from(naming_columns());
                columns.extend([
                    usual(),
                    Column::new("Now", |item| Some(Cell::Duration(pace(item)?.recent.into()))),
                    Column::new("Slower By", |item| {
                        pace(item).map(|pace| Cell::Duration((pace.recent - pace.usual).into()))
                    }),
                    Column::new("Passes", |item| Some(pace(item)?.passes)),
                ]);
                let table = item_table(period.context, &slower, columns, false)?;
                data.lead.push(Section::new(
                    "Tests that have become slower",
                    vec![Block::Text(MEANING.into()), Block::Table(table)],
                ));
            }
            let chart = ranking("The slowest", "Duration", &items, duration);
            data.lead.push(Section::new("", vec![chart]));

            let mut columns = Vec::from(naming_columns());
            columns.extend([
                Column::status(),
                Column::new("Duration", |item| Cell::Duration(duration(item))),
                Column::new("Share", |item| Rate::of(duration(item) as usize, total as usize)),
                test_column("Attempts", |test| test.attempts.len()),
                usual(),
            ]);
            let caption = if items.len() > LISTED { format!("The {LISTED} slowest tests") } else { "Tests".into() };
            let table = item_table(period.context, &items[..items.len().min(LISTED)], columns, false)?;
            data.table = Table { caption: Some(caption), ..table };
            Ok(())
        })
    }
}
