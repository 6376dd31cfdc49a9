//! `runform watch`.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::folder_flags::FolderFlags;
use super::label_flags::LabelFlags;
use super::{Exit, overrides, project};

/// Merge blob reports as they land in a folder, and keep the run's reports up to date
#[derive(clap::Args, Serialize)]
#[command(after_help = "Example:\n  runform watch blob-report/")]
pub struct Args {
    /// The folder to watch, with its subfolders. It need not exist yet
    #[arg(value_name = "DIR")]
    #[serde(skip)]
    dir: PathBuf,

    #[command(flatten)]
    #[serde(flatten)]
    labels: LabelFlags,

    #[command(flatten)]
    #[serde(flatten)]
    folder: FolderFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    crate::watch::run(project(overrides(&args)?)?, &args.dir)?;
    Ok(Exit::Done)
}
