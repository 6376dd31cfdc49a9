//! `runform runs prune`.

use std::io::Write;

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use serde::Serialize;

use super::history_flags::readable_as;
use super::{Exit, overrides, project};
use crate::error::{Usage, notice};
use crate::settings::{Keep, Reach, Size};
use crate::store::{Pruning, Removed, Store};
use crate::text;

/// Remove old attachments, detail and runs; without limits, those of the `keep` setting apply
#[derive(clap::Args, Serialize)]
#[command(after_help = "Examples:\n  runform runs prune --runs 500 --detail 30 --attachments 7d\n  \
                        runform runs prune --size 2GB --dry-run")]
pub struct Args {
    /// Keep this many runs of each plan, or those up to an age such as 90d
    #[arg(long, visible_alias = "keep", value_name = "RUNS|AGE", value_parser = readable_as::<Reach>)]
    runs: Option<String>,

    /// Keep tests, errors and steps that far back; older runs still count in the history
    #[arg(long, value_name = "RUNS|AGE", value_parser = readable_as::<Reach>)]
    detail: Option<String>,

    /// Keep attachments that far back
    #[arg(long, value_name = "RUNS|AGE", value_parser = readable_as::<Reach>)]
    attachments: Option<String>,

    /// Keep at most this much, such as 2GB: attachments go first, then detail, then runs
    #[arg(long, value_name = "SIZE", value_parser = readable_as::<Size>)]
    size: Option<String>,

    /// Remove the runs that cannot be read
    #[arg(long)]
    #[serde(skip)]
    damaged: bool,

    /// Say what would be removed, and remove nothing
    #[arg(long)]
    #[serde(skip)]
    dry_run: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let limits = overrides(&args)?;
    let project = project([("keep".to_owned(), limits.into())].into_iter().collect())?;
    let settings = &project.settings;
    ensure!(
        args.damaged || settings.keep != Keep::default(),
        Usage("say what to keep, with --runs, --detail, --attachments or --size, or with `keep` in runform.yml".into())
    );
    let now = jiff::Timestamp::now().as_millisecond();
    let pruning = Pruning { now, spare: None, damaged: args.damaged, dry_run: args.dry_run };
    let removed = Store::of(&project.root).prune(settings, &pruning)?;
    writeln!(std::io::stdout(), "{}", describe(&removed, args.dry_run))?;
    if removed.attachments_wait {
        notice("a run is being recorded and may need any attachment, so the next pruning removes those");
    } else if settings.keep.size.is_some_and(|Size(most)| removed.bytes_left > most) {
        notice("that is over the limit, because the latest run of each plan is always kept whole");
    }
    Ok(Exit::Done)
}

fn describe(removed: &Removed, is_dry_run: bool) -> String {
    let size = |bytes| ByteSize(bytes).display().si();
    format!(
        "{} {}, the detail of {} and {}: {}, leaving {}.",
        if is_dry_run { "Would remove" } else { "Removed" },
        text::plural(removed.runs, "run"),
        text::plural(removed.details, "run"),
        text::plural(removed.attachments, "attachment"),
        size(removed.bytes),
        size(removed.bytes_left)
    )
}
