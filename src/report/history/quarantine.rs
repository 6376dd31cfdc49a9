//! `quarantine`: how the quarantined tests really fare, and which can be released.

use anyhow::Result;

use super::parts::{key, naming_columns};
use super::period::{self, ranked};
use crate::history::stays;
use crate::model::Rate;
use crate::query::Item;
use crate::report::parts::{Column, item_table};
use crate::report::{Block, Cell, Context, Metric, Report, ReportData, Section, Table};

const DAY: i64 = 86_400_000;
const MEANING: &str = "Statuses are the true ones. A test can be released once it has passed at the first attempt five \
                       times in a row, and more than twice as long as it ever did between two failures in quarantine.";

pub struct Quarantine;

impl Report for Quarantine {
    fn name(&self) -> &str {
        "quarantine"
    }

    fn aliases(&self) -> &[&str] {
        &["quarantined"]
    }

    fn description(&self) -> &str {
        "Quarantined tests with their true results, their time in quarantine, and which can be released"
    }

    fn collect(&self, context: &Context) -> Result<ReportData> {
        period::report("Quarantine", context, None, |period, data| {
            let stays = stays(period.history, &period.runs);
            let items =
                ranked(period.tests(stays.keys().copied())?, &stays, |stay| (!stay.can_be_released(), stay.since));
            let of = |item: &Item| &stays[&key(item)];
            let end = period.history.run.header.start;
            let failing = items.iter().filter(|item| item.verdict().is_some_and(|status| status.is_failure()));
            data.metrics = vec![
                Metric::new("quarantined", "Quarantined", items.len()),
                Metric::new("failing", "Failing", failing.count()),
                Metric::new(
                    "releasable",
                    "Can be released",
                    items.iter().filter(|item| of(item).can_be_released()).count(),
                ),
            ];
            let mut columns =
                vec![Column::new("Advice", |item| if of(item).can_be_released() { "Release" } else { "Keep" })];
            columns.extend(naming_columns());
            columns.extend([
                Column::status(),
                Column::quarantine(),
                Column::new("Since", |item| Cell::Time(of(item).since)),
                Column::new("Days", |item| ((end - of(item).since) / DAY) as usize),
                Column::new("Runs", |item| of(item).executed_runs),
                Column::new("Pass Rate", |item| Rate::of(of(item).passes, of(item).executed_runs)),
                Column::new("Passes in a Row", |item| of(item).clean_passes),
                Column::reason(),
            ]);
            data.lead = vec![Section::new("", vec![Block::Text(MEANING.into())])];
            data.table = Table { caption: Some("Tests".into()), ..item_table(period.context, &items, columns, false)? };
            data.results = Some(items.clone());
            Ok(())
        })
    }
}
