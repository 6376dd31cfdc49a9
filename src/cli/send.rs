//! `runform send`.

use anyhow::{Context, Result};
use serde::Serialize;

use super::{Exit, overrides, project};
use crate::client::Server;
use crate::error::{Usage, notice};
use crate::record::Outbox;
use crate::store::Store;

/// Send a server the results that it could not take when they were recorded
#[derive(clap::Args, Serialize)]
#[command(after_help = "Example:\n  runform send --server https://runform.example.com")]
pub struct Args {
    /// The address of `runform serve` [default: the `server` setting, or RUNFORM_SERVER]
    #[arg(long, value_name = "URL")]
    server: Option<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = project(overrides(&args)?)?;
    let server = Server::of(&project)?.context(Usage("no server is named; give its address with --server".into()))?;
    let outboxes = Outbox::left_over(&Store::of(&project.root))?;
    if outboxes.is_empty() {
        notice("no results are waiting to be sent");
    }
    let mut exit = Exit::Done;
    for error in outboxes.into_iter().filter_map(|outbox| server.send(outbox).err()) {
        notice(format_args!("{error:#}"));
        exit = Exit::CouldNotFinish;
    }
    Ok(exit)
}
