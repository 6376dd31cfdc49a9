//! `runform render`.

use anyhow::Result;

use super::folder_flags::FolderFlags;
use super::{Exit, overrides, project};
use crate::publish::{self, Output};
use crate::remote;
use crate::store::Store;

/// Write a stored run's reports again
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  runform render\n  runform render @tr-12 --out reports/{run} --format html,docx")]
pub struct Args {
    /// The run: its id or a part of it, or @tr-N
    #[arg(default_value = "latest")]
    run: String,

    #[command(flatten)]
    folder: FolderFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = project(overrides(&args.folder)?)?;
    let outputs = Output::chosen_by(&project.settings)?;
    let store = Store::of(&project.root);
    let header = store.find(&args.run)?;
    remote::complete(&project, &header)?;
    let run = store.open(&header.id)?;
    store.restore_state()?;
    Exit::after(&publish::rendered(project, run, &outputs)?)
}
