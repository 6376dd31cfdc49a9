//! What the formats for CI systems, JUnit and CTRF, share.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use anyhow::{Result, bail};
use itertools::Itertools;

use crate::error::Usage;
use crate::model::{Attempt, DetailRef, TestError};
use crate::query::Item;
use crate::report::{Context, ReportData};
use crate::store::StoredRun;
use crate::text;

/// CI systems refuse large files, and XML parsers large texts.
const TEXT_LIMIT: usize = 64 * 1024;

/// The report's results, if it has any to give to this format.
pub fn results_for<'a>(format: &str, data: &'a ReportData) -> Result<&'a [Item]> {
    match &data.results {
        Some(results) => Ok(results),
        None => bail!(Usage(format!(
            "the {format} format is for reports of test results, such as `results`; \"{}\" is not one",
            data.title
        ))),
    }
}

/// Something wrong with a run that no test shows.
pub struct RunFault {
    pub title: String,
    pub text: String,
}

/// Missing input, errors outside the tests, and runs without tests.
pub fn run_faults(context: &Context) -> Result<Vec<RunFault>> {
    let plain = |title: String| RunFault { text: title.clone(), title };
    let mut faults: Vec<_> =
        context.query()?.damaged.iter().map(|damage| plain(format!("Damaged run: {damage}"))).collect();
    for run in context.runs()? {
        let before = faults.len();
        faults.extend(run.list("problems").map(|problem| plain(format!("Incomplete run: {problem}"))));
        match &run.stored {
            Some(stored) => {
                let errors = stored.header.errors.iter();
                faults.extend(
                    errors.map(|error| RunFault { title: error.title.clone(), text: errors_text([&error.error]) }),
                );
                faults
                    .extend((stored.tests.is_empty() && faults.len() == before).then(|| plain("No tests ran".into())));
            }
            None => faults.extend(run.list("errors").map(|title| plain(title.into()))),
        }
    }
    Ok(faults)
}

/// What a failed attempt left, as plain text.
#[derive(Default)]
pub struct Evidence {
    /// Every error with its source and stack.
    pub errors: String,
    pub stdout: String,
    pub stderr: String,
}

/// The evidence of the failed attempts of some results. Passing attempts' details stay on the disk.
pub struct Failures(BTreeMap<(*const StoredRun, DetailRef), Evidence>);

impl Failures {
    pub fn read(results: &[Item]) -> Result<Self> {
        let mut evidence = BTreeMap::default();
        for (key, tests) in &results.iter().filter_map(Item::recorded).chunk_by(|(run, _)| Arc::as_ptr(run)) {
            let tests: Vec<_> = tests.collect();
            let attempts = tests.iter().flat_map(|(run, index)| &run.tests[*index].attempts);
            let mut reader = tests[0].0.details.reader();
            for attempt in
                attempts.filter(|attempt| attempt.status.is_failure()).sorted_by_key(|attempt| attempt.detail)
            {
                let detail = reader.get(attempt.detail)?;
                let printed = |stderr: bool| {
                    let stream = detail.output.iter().filter(|output| output.stderr == stderr);
                    limited(&stream.map(|output| &output.text).join(""))
                };
                let errors = match &attempt.failure {
                    Some(failure) if detail.errors.is_empty() => failure.message.clone(),
                    _ => errors_text(&detail.errors),
                };
                evidence
                    .insert((key, attempt.detail), Evidence { errors, stdout: printed(false), stderr: printed(true) });
            }
        }
        Ok(Self(evidence))
    }

    pub fn of(&self, item: &Item, attempt: &Attempt) -> Option<&Evidence> {
        self.0.get(&(Arc::as_ptr(item.recorded()?.0), attempt.detail)).filter(|_| attempt.status.is_failure())
    }
}

fn errors_text<'a>(errors: impl IntoIterator<Item = &'a TestError>) -> String {
    let mut text = String::new();
    for error in errors {
        for (depth, error) in std::iter::successors(Some(error), |error| error.cause.as_deref()).enumerate() {
            let _ = write!(text, "{}{}\n\n", if depth > 0 { "Caused by: " } else { "" }, error.message.trim_end());
            let place =
                error.location.as_ref().filter(|_| error.stack.is_empty()).map(|place| format!("    at {place}"));
            let parts = [error.snippet.as_deref(), Some(&error.stack), place.as_deref()];
            parts
                .into_iter()
                .flatten()
                .filter(|part| !part.is_empty())
                .for_each(|part| text.extend([part.trim_end(), "\n\n"]));
        }
    }
    limited(text.trim_end())
}

fn limited(text: &str) -> String {
    text::cut_middle(&text::plain(text), TEXT_LIMIT).into_owned()
}
