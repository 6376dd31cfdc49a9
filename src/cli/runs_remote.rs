//! `runform runs push` and `runform runs pull`.

use anyhow::Result;
use serde::Serialize;

use super::{Exit, overrides, project};
use crate::error::notice;
use crate::remote::{Moved, SharedHistory};
use crate::store::Store;
use crate::text;

#[derive(clap::Args, Serialize)]
pub struct RemoteFlag {
    /// The shared history: s3://BUCKET/PREFIX, gs://…, az://… or a folder, relative to the project folder
    #[arg(long, value_name = "PLACE")]
    remote: Option<String>,
}

/// Upload the stored runs that the shared history lacks
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runform runs push --remote s3://test-history/shop")]
pub struct Push {
    #[command(flatten)]
    remote: RemoteFlag,
}

/// Download the shared history's runs that the store lacks
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  runform runs pull\n  runform runs pull @tr-12 --remote s3://test-history/shop")]
pub struct Pull {
    /// Runs whose titles, errors and steps to fetch too [default: each plan's latest]
    #[arg(value_name = "RUN")]
    runs: Vec<String>,

    #[command(flatten)]
    remote: RemoteFlag,
}

pub fn push(args: Push) -> Result<Exit> {
    let shared = SharedHistory::open(&project(overrides(&args.remote)?)?)?;
    Ok(tell("pushed", shared.push_all()?))
}

pub fn pull(args: Pull) -> Result<Exit> {
    let project = project(overrides(&args.remote)?)?;
    let (shared, store) = (SharedHistory::open(&project)?, Store::of(&project.root));
    let exit = tell("pulled", shared.pull_all()?);
    args.runs.iter().try_for_each(|name| shared.pull_detail(&store.find(name)?))?;
    Ok(exit)
}

fn tell(done: &str, moved: Moved) -> Exit {
    notice(format_args!("{done} {}", text::plural(moved.runs, "run")));
    if moved.faults == 0 { Exit::Done } else { Exit::Incomplete }
}
