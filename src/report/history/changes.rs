//! `changes`: what differs from the baseline.

use anyhow::Result;
use itertools::Itertools;

use super::parts::{comparison, framed_run, naming_columns, run_tag, selection, test_column, trace};
use crate::history::Change;
use crate::query::Item;
use crate::report::parts::{Column, item_table};
use crate::report::{Context, Metric, Notice, Report, ReportData};

/// In the order that they are listed, with their metrics' keys and labels.
const KINDS: [(Change, &str, &str); 4] = [
    (Change::NewFailure, "new_failures", "New failures"),
    (Change::Fixed, "fixed", "Fixed"),
    (Change::StillFailing, "still_failing", "Still failing"),
    (Change::New, "new", "New tests"),
];

pub struct Changes;

impl Report for Changes {
    fn name(&self) -> &str {
        "changes"
    }

    fn description(&self) -> &str {
        "What a run broke, fixed and added, compared with its baseline"
    }

    fn collect(&self, context: &Context) -> Result<ReportData> {
        let (triage, selected) = (context.triage()?, selection(context)?);
        let of_kind = |kind: Change| {
            let tests = triage.tests.iter().zip(&selected).filter(|(test, _)| test.change == Some(kind));
            tests.filter_map(|(_, item)| item.cloned()).collect_vec()
        };
        let groups = KINDS.map(|(kind, ..)| of_kind(kind));
        let metrics = KINDS.iter().zip(&groups).map(|((_, key, label), items)| Metric::new(key, label, items.len()));
        let items = groups.concat();

        let of = |item: &Item| Some(&triage.tests[item.recorded()?.1]);
        let has_other_cause = |item: &Item| {
            let (before, now) = (of(item)?.before?.cause?, item.test()?.failure.as_ref()?.cause.id);
            (before != now).then_some("It had another cause")
        };
        let mut columns = vec![Column::new("Change", |item| of(item)?.change.map(Change::label)), Column::status()];
        columns.extend(naming_columns());
        columns.extend([
            Column::new("Before", |item| Some(of(item)?.before?.status)),
            Column::new("In Run", |item| Some(run_tag(of(item)?.before?.run))),
            Column::reason(),
            Column::new("Note", has_other_cause).optional(),
            Column::quarantine(),
            test_column("Trace", trace).optional(),
        ]);

        let mut data = framed_run("Changes", context)?;
        data.notices.push(Notice { serious: triage.baseline.is_none(), text: comparison(triage) });
        data.metadata.insert("baseline".into(), triage.baseline.as_ref().map(|baseline| baseline.run.as_str()).into());
        let table = item_table(context, &items, columns, false)?;
        Ok(ReportData { metrics: metrics.collect(), table, results: Some(items), ..data })
    }
}
