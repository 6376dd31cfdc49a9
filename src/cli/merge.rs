//! `runform merge`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use itertools::Itertools;
use serde::Serialize;

use super::folder_flags::FolderFlags;
use super::gate::{self, GateFlags};
use super::label_flags::LabelFlags;
use super::runs_remote::RemoteFlag;
use super::{Exit, overrides, project};
use crate::client::Delivery;
use crate::error::notice;
use crate::ingest::{self, Input, kept_events};
use crate::publish::{self, Output};
use crate::record;

/// A bar that only flashes up is noise.
const QUIET_FOR: Duration = Duration::from_millis(700);

/// Merge blob reports and result files into one run, store it and write its reports
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Examples:\n  runform merge blob-report/\n  runform merge shard-*.zip --plan nightly --format html,xlsx"
)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    /// Blob zips, JUnit XML files, Playwright JSON reports, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    #[serde(skip)]
    inputs: Vec<PathBuf>,

    #[command(flatten)]
    #[serde(flatten)]
    labels: LabelFlags,

    /// Also send the results to this `runform serve`, which then counts the shards
    #[arg(long, value_name = "URL")]
    server: Option<String>,

    /// What the shards that the server is to join have in common [default: the CI's run]
    #[arg(long, value_name = "ID", alias = "runId")]
    run_id: Option<String>,

    /// Then apply the gate, and exit with 4 if it fails; any of the gate's flags implies it
    #[arg(long = "gate")]
    #[serde(skip)]
    apply_gate: bool,

    #[command(flatten)]
    #[serde(flatten)]
    folder: FolderFlags,

    #[command(flatten)]
    #[serde(flatten)]
    remote: RemoteFlag,

    #[command(flatten)]
    gate: GateFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let inputs = ingest::find_inputs(&args.inputs, publish::is_report_folder)?;
    ensure!(
        !inputs.is_empty(),
        "there is no blob report (*.zip), JUnit XML file or Playwright JSON report in {}",
        args.inputs.iter().map(|path| path.display()).join(", ")
    );
    let kept = inputs.iter().filter(|input| input.is_kept_events()).flat_map(|input| kept_events::options(&input.path));
    let flags = overrides(&args)?.into_iter().filter(|(_, value)| !value.is_null());
    let project = project(kept.chain(flags).collect())?;
    let outputs = Output::chosen_by(&project.settings)?;
    let delivery = Delivery::start(&project)?;

    let bar =
        ProgressBar::with_draw_target(Some(inputs.iter().map(|input| input.size).sum()), ProgressDrawTarget::hidden());
    bar.set_style(ProgressStyle::with_template("Merging {wide_bar} {percent}%, {eta} left")?);
    let committed = record::merge(&inputs, &project, delivery.as_ref().map(|delivery| &delivery.outbox), |size| {
        if bar.is_hidden() && bar.elapsed() > QUIET_FOR {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.inc(size);
    });
    bar.finish_and_clear();
    let published = committed.and_then(|committed| {
        remove_kept_events(&inputs, &committed.run.header.problems);
        publish::recorded(project, committed, &outputs)
    });
    let is_delivered = delivery.is_none_or(Delivery::finish);
    // The process is about to end, and freeing a large run piece by piece takes a while.
    let published = std::mem::ManuallyDrop::new(published?);
    let context = &published.context;
    if (args.apply_gate || args.gate.any_given())
        && !gate::passes(context.run()?, context.triage()?, &context.project.settings.gate, Vec::new())
    {
        return Ok(Exit::GateFailed);
    }
    let lacks_only_shards = context.run()?.header.problems.iter().all(|problem| problem.starts_with("Shard"));
    Ok(match Exit::after(&published)? {
        _ if !is_delivered => Exit::CouldNotFinish,
        Exit::Incomplete if args.server.is_some() && lacks_only_shards => Exit::Done,
        exit => exit,
    })
}

/// They are unmasked, so they go as soon as the store has all of them.
fn remove_kept_events(inputs: &[Input], problems: &[String]) {
    let was_damaged =
        |input: &Input| problems.iter().any(|problem| problem.starts_with(&format!("Damaged input, {}", input.name)));
    for input in inputs.iter().filter(|input| input.is_kept_events() && !was_damaged(input)) {
        if let Err(error) = kept_events::remove(&input.path) {
            notice(format_args!("cannot remove {}, which may hold secrets: {error}", input.path.display()));
        }
    }
}
