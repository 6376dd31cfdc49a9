//! `runform gate`.

use std::io::Write;

use anyhow::{Context as _, Result};
use itertools::Itertools;
use serde::Serialize;

use super::history_flags::{HistoryFlags, readable_as};
use super::{Exit, overrides, project};
use crate::error::unknown;
use crate::history::Triage;
use crate::history::gate::{self, Check};
use crate::ingest::build;
use crate::model::{RunHeader, Status};
use crate::publish::terminal::{listed, safe, style};
use crate::settings::{Gate, Percent};
use crate::store::{Listing, Store, StoredRun};
use crate::text;

/// Fail a CI job, with exit code 4, on the recorded results
#[derive(clap::Args, Serialize)]
#[command(after_help = "Examples:\n  runform gate\n  runform gate --only-new --max-flaky 3")]
pub struct Args {
    /// The run: its id or a part of it, or @tr-N [default: the latest, which in CI must be from this CI run]
    #[serde(skip)]
    run: Option<String>,

    /// Take the latest run of this plan
    #[arg(long, value_name = "NAME")]
    plan: Option<String>,

    #[command(flatten)]
    gate: GateFlags,

    #[command(flatten)]
    #[serde(flatten)]
    history: HistoryFlags,
}

/// Serialised as the keys of the `gate` setting.
#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "Gate")]
#[serde(rename_all = "camelCase")]
pub struct GateFlags {
    /// Allow the failures that the baseline has too
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    only_new: Option<bool>,

    /// Allow failures down to this pass rate
    #[arg(long, value_name = "PERCENT", value_parser = readable_as::<Percent>)]
    min_pass_rate: Option<String>,

    /// Fail if more tests than this passed only on a retry
    #[arg(long, value_name = "COUNT")]
    max_flaky: Option<usize>,

    /// Judge quarantined tests like any other
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    count_quarantined: Option<bool>,
}

impl GateFlags {
    pub fn any_given(&self) -> bool {
        self.only_new.or(self.count_quarantined).is_some() || self.min_pass_rate.is_some() || self.max_flaky.is_some()
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let project = project(overrides(&args)?)?;
    let (store, settings) = (Store::of(&project.root), &project.settings);
    let (header, checks) = match args.run.filter(|name| !name.eq_ignore_ascii_case("latest")) {
        Some(name) => (store.find(&name)?, Vec::new()),
        None => latest(&store, settings.plan.as_deref())?,
    };
    let run = store.open(&header.id)?;
    let triage = Triage::of(&run, &store, settings)?;
    Ok(if passes(&run, &triage, &settings.gate, checks) { Exit::Done } else { Exit::GateFailed })
}

/// The run to judge, and the checks that it is the one that was just recorded.
fn latest(store: &Store, plan: Option<&str>) -> Result<(RunHeader, Vec<Check>)> {
    let listing = store.list()?;
    let Listing { runs, .. } = &listing;
    if runs.is_empty() {
        store.find("latest")?;
    }
    let of_plan = runs.iter().rev().filter(|run| plan.is_none_or(|plan| run.plan_name() == plan)).collect_vec();
    let plans = || unknown("plan", plan.unwrap_or_default(), runs.iter().map(RunHeader::plan_name).unique());
    let newest = of_plan.first().with_context(plans)?;
    // Pipelines that share a history overlap, so the newest of all may be another's.
    let job = build::from_ci();
    let own = job.as_ref().and_then(|job| of_plan.iter().find(|run| gate::is_from(run, job).holds));
    let run = own.unwrap_or(newest);

    let mut checks = Vec::from_iter(job.map(|job| gate::is_from(run, &job)));
    // Ids begin with the run's time.
    let is_later = |id: &String| id.starts_with(|c: char| c.is_ascii_digit()) && *id > run.id;
    if let Some(id) = store.unlisted(&listing).into_iter().rfind(is_later) {
        checks.push(Check::new("The run is the latest", false, format!("the later run {id} is damaged")));
    }
    Ok(((*run).clone(), checks))
}

/// Prints each rule with its figure, after any checks that the caller made.
pub fn passes(run: &StoredRun, triage: &Triage, settings: &Gate, mut checks: Vec<Check>) -> bool {
    checks.extend(gate::check(run, triage, settings));
    let mark = |holds: bool, word: &str| {
        let style = style(if holds { Status::Passed } else { Status::Failed });
        format!("{style}{word}{style:#}")
    };
    let header = &run.header;
    let mut lines = vec![format!("Gate on the run {}, {}", header.id, text::time(header.start))];
    for Check { rule, holds, figure, offenders } in &checks {
        lines.push(format!("  {}  {rule}: {}", mark(*holds, if *holds { "ok  " } else { "FAIL" }), safe(figure)));
        lines.extend(listed(offenders.iter().map(|line| safe(line))).iter().map(|line| format!("        {line}")));
    }
    lines
        .extend(listed(header.notes.iter().chain(&triage.notes).map(|note| format!("note  {}", text::one_line(note)))));
    let passes = checks.iter().all(|check| check.holds);
    lines.push(mark(passes, if passes { "Gate passed" } else { "Gate failed" }));
    // A reader that has gone must not turn a failed gate into a quiet success.
    let _ = writeln!(anstream::stdout(), "{}", lines.join("\n"));
    passes
}
