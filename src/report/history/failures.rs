//! `failures`: a run's failures by cause.

use anyhow::Result;
use foldhash::HashMap;
use itertools::Itertools;

use super::parts::{comparison, error_of, first_seen, framed_run, naming_columns, selection, test_column, trace};
use crate::history::{Change, Problem};
use crate::report::parts::{Column, item_table};
use crate::report::{Block, Cell, Context, Metric, Report, ReportData, Section, Table};

/// Beyond these, the errors would bury the table of tests.
const ERRORS_SHOWN: usize = 30;

pub struct Failures;

impl Report for Failures {
    fn name(&self) -> &str {
        "failures"
    }

    fn aliases(&self) -> &[&str] {
        &["causes"]
    }

    fn description(&self) -> &str {
        "A run's FAILED and BROKEN tests by root cause, with where each cause first appeared"
    }

    fn collect(&self, context: &Context) -> Result<ReportData> {
        let (run, triage, selected) = (context.run()?, context.triage()?, selection(context)?);
        let problems = triage.problems_among(|index| selected[index].is_some());
        let indexes = problems.iter().flat_map(|problem| &problem.tests).copied().collect_vec();
        let items = indexes.iter().filter_map(|index| selected[*index].cloned()).collect_vec();
        let quarantined = |tests: &[usize]| tests.iter().filter(|index| run.tests[**index].is_quarantined()).count();
        let new = |count: usize| triage.baseline.as_ref().map(|_| count);

        let causes = problems.iter().zip(1_usize..).map(|(Problem { cause, tests, new: count }, number)| {
            vec![
                number.into(),
                cause.title.as_str().into(),
                tests.len().into(),
                new(*count).into(),
                Some(quarantined(tests)).filter(|count| *count > 0).into(),
                first_seen(cause, &run.header).into(),
                Cell::Code(cause.id.to_string()),
            ]
        });
        let causes = Table::new(["No.", "Cause", "Tests", "New", "Quarantined", "First Seen", "Id"], causes.collect());
        let mut lead = vec![Section::new(
            "Causes",
            vec![Block::Text(comparison(triage)), Block::Table(causes.without_empty_columns())],
        )];
        lead.extend(problems.iter().zip(1..).take(ERRORS_SHOWN).map(|(Problem { cause, tests, .. }, number)| {
            let test = &run.tests[tests[0]];
            let blocks = vec![Block::Text(format!("The error of {}:", test.name())), Block::Code(error_of(test))];
            Section::new(format!("Cause {number}: {}", cause.title), blocks)
        }));

        let numbers: HashMap<_, usize> = problems.iter().map(|problem| problem.cause.id).zip(1..).collect();
        let mut columns = vec![
            test_column("Cause", |test| test.failure.as_ref().map(|failure| numbers[&failure.cause.id])),
            Column::status(),
        ];
        columns.extend(naming_columns());
        columns.extend([
            Column::new("Change", |item| triage.tests[item.recorded()?.1].change.map(Change::label)).optional(),
            Column::reason(),
            Column::quarantine(),
            test_column("Trace", trace).optional(),
        ]);
        Ok(ReportData {
            metrics: vec![
                Metric::new("failures", "Failures", items.len()),
                Metric::new("causes", "Causes", problems.len()),
                Metric::new("new_failures", "New failures", new(problems.iter().map(|problem| problem.new).sum())),
                Metric::new("quarantined", "Quarantined", quarantined(&indexes)),
            ],
            lead,
            table: Table { caption: Some("Tests".into()), ..item_table(context, &items, columns, false)? },
            results: Some(items),
            ..framed_run("Failures by Cause", context)?
        })
    }
}
