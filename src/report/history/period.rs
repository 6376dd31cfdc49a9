//! The runs that a report on the history covers, and the tests in them.

use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use serde::Deserialize;

use super::parts::{add_notes, day, key, selection};
use crate::error::{Usage, unknown};
use crate::history::History;
use crate::model::{Key, RunHeader};
use crate::query::{self, Item, Target};
use crate::report::{Context, Notice, ReportData, framed};
use crate::settings::Reach;
use crate::store::StoredRun;
use crate::text;

const DAY: i64 = 86_400_000;

pub struct Period<'a> {
    /// Its run is the last of the period.
    pub context: &'a Context,
    pub history: &'a History<'a>,
    /// Oldest first.
    pub runs: Vec<&'a RunHeader>,
    /// In the period, but not to be counted.
    pub excluded: Vec<&'a RunHeader>,
}

/// The options of `runform report` that choose runs.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Options {
    from: Option<String>,
    to: Option<String>,
    branch: Option<String>,
    exclude: Vec<String>,
}

/// Frames what `collect` makes of the period. `usual` is its reach if neither `window` nor `from` says.
pub fn report(
    title: &str,
    context: &Context,
    usual: Option<Reach>,
    collect: impl FnOnce(&Period, &mut ReportData) -> Result<()>,
) -> Result<ReportData> {
    let options = Options::deserialize(serde_json::Value::Object(context.request.options.clone()))?;
    let from = options.from.as_deref().map(|date| start_of_day("from", date)).transpose()?;
    let until = options.to.as_deref().map(|date| start_of_day("to", date)).transpose()?.map(|start| start + DAY);
    let excluded =
        options.exclude.iter().flat_map(|names| names.split(',')).map(|name| context.store.find(name.trim()));
    let excluded: Vec<String> = excluded.map_ok(|run| run.id).try_collect()?;
    let is_in_period = |run: &&RunHeader| {
        from.is_none_or(|from| run.start >= from)
            && until.is_none_or(|until| run.start < until)
            && (options.branch.is_none() || run.build.branch == options.branch)
    };
    let is_counted = |run: &&RunHeader| !excluded.contains(&run.id);

    selection(context)?;
    let whole = History::up_to(context.run()?, &context.store, &context.project.settings)?;
    let last =
        whole.runs().into_iter().filter(is_in_period).rfind(is_counted).ok_or_else(|| no_run(&whole, &options))?;
    let earlier_context = (last.id != whole.run.header.id).then(|| ending_with(context, last)).transpose()?;
    let context = earlier_context.as_ref().unwrap_or(context);
    let earlier_history = match &earlier_context {
        Some(context) => Some(History::up_to(context.run()?, &context.store, &context.project.settings)?),
        None => None,
    };
    let history = earlier_history.as_ref().unwrap_or(&whole);

    let (counted, left_out): (Vec<_>, Vec<_>) = whole.runs().into_iter().filter(is_in_period).partition(is_counted);
    let runs = history.within(from.map(|_| Reach::All).or(context.project.settings.window).or(usual), counted);
    let start = from.unwrap_or(runs[0].start);
    let period =
        Period { context, history, excluded: left_out.into_iter().filter(|run| run.start >= start).collect(), runs };

    let mut data = framed(title, context)?;
    let branch = options.branch.map(|branch| format!(" on {branch}")).unwrap_or_default();
    let days = [day(start), day(until.map_or(last.start, |until| until - 1))].into_iter().dedup().join(" to ");
    let last_run = data.subtitle.take().unwrap_or_default();
    data.subtitle = Some(format!("{}{branch}, {days} · Last: {last_run}", text::plural(period.runs.len(), "run")));
    let incomplete = period.runs.iter().rev().skip(1).filter(|run| !run.is_complete()).count();
    data.notices.extend((incomplete > 0).then(|| Notice {
        serious: false,
        text: format!("Input was missing from {}; what arrived is counted.", text::plural(incomplete, "earlier run")),
    }));
    collect(&period, &mut data)?;
    add_notes(&mut data, &history.notes());
    Ok(data)
}

fn start_of_day(option: &str, date: &str) -> Result<i64> {
    let parsed = date.trim().parse::<jiff::civil::Date>().ok();
    let start = parsed.and_then(|date| jiff::tz::TimeZone::UTC.to_timestamp(date.into()).ok());
    Ok(start
        .with_context(|| Usage(format!("`{option}` takes a date such as 2026-09-22, not `{date}`")))?
        .as_millisecond())
}

fn no_run(history: &History, options: &Options) -> anyhow::Error {
    let runs = history.runs();
    let branches = runs.iter().filter_map(|run| run.build.branch.as_deref()).unique().collect_vec();
    match options.branch.as_deref() {
        Some(branch) if !branches.contains(&branch) => anyhow!(unknown("branch", branch, branches)),
        _ => anyhow!(
            "no run is left to report on; the plan `{}` has runs from {} to {}",
            history.run.header.plan_name(),
            day(runs[0].start),
            day(history.run.header.start)
        ),
    }
}

/// The same request, about an earlier run.
fn ending_with(context: &Context, run: &RunHeader) -> Result<Context> {
    let later = &context.run()?.header;
    let mut request = context.request.clone();
    request.targets.retain(|target| !Target::new(target).names_run(later));
    let run = Arc::new(context.store.open(&run.id)?);
    let mut earlier = Context::of_run(context.project.clone(), run).asking(request);
    earlier.variables.clone_from(&context.variables);
    Ok(earlier)
}

impl Period<'_> {
    /// Those of the tests with these keys that are selected, each as the last run that had it knows it.
    pub fn tests(&self, keys: impl IntoIterator<Item = Key>) -> Result<Vec<Item>> {
        let mut wanted: HashSet<Key> = keys.into_iter().collect();
        let selected = self.context.selected_tests()?.map(|(_, item)| item);
        let mut items = selected.filter(|item| wanted.contains(&key(item))).cloned().collect_vec();
        self.history.run.tests.iter().for_each(|test| _ = wanted.remove(&test.key));
        for header in self.runs.iter().rev().skip(1) {
            if wanted.is_empty() {
                break;
            }
            let has_any = self.history.outcomes(header).into_iter().flatten().any(|found| wanted.contains(&found.key));
            let Some(run) = has_any.then(|| self.history.open(header)).flatten().map(Arc::new) else { continue };
            let selected = self.context.select_from(&run)?.into_iter().filter(|item| wanted.contains(&key(item)));
            // Only these few tests are kept, or a long history would hold every run that was the last for one of them.
            let tests = selected.filter_map(|item| item.test().cloned()).collect();
            run.tests.iter().for_each(|test| _ = wanted.remove(&test.key));
            let few = StoredRun { header: run.header.clone(), tests, details: Default::default() };
            items.extend(query::tests_of(&Arc::new(few))?);
        }
        if !wanted.is_empty() {
            let tests = text::plural(wanted.len(), "test");
            self.history.note(format!("Not listed: {tests} that only runs whose detail is gone can name."));
        }
        Ok(items)
    }

    /// Whether targets or filters leave out any test.
    pub fn is_narrowed(&self) -> Result<bool> {
        Ok(!self.context.filters().is_empty() || self.context.selected_tests()?.count() < self.history.run.tests.len())
    }

    /// Every selected test of the period.
    pub fn all_tests(&self) -> Result<Vec<Item>> {
        let outcomes = self.runs.iter().flat_map(|run| self.history.outcomes(run).unwrap_or_default());
        self.tests(outcomes.map(|outcome| outcome.key))
    }
}

/// The items in the order of what `found` holds for their tests.
pub fn ranked<T, R: Ord>(mut items: Vec<Item>, found: &HashMap<Key, T>, rank: impl Fn(&T) -> R) -> Vec<Item> {
    items.sort_by_cached_key(|item| found.get(&key(item)).map(&rank));
    items
}
