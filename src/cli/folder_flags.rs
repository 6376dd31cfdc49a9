//! The flags of every command that writes a report folder, and the writing itself.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::Exit;
use crate::publish::{self, Output};
use crate::report::Context;
use crate::settings::Project;
use crate::store::StoredRun;

/// Serialised under the names of the settings that they override.
#[derive(clap::Args, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FolderFlags {
    /// The report folder; {run} stands for the run's id [default: runform-report]
    #[arg(long, value_name = "DIR", value_parser = |path: &str| std::path::absolute(path))]
    out: Option<PathBuf>,

    /// The files to write: html, md, json, junit, csv, xlsx, docx, pdf, ctrf [default: html,md,json,junit]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    format: Option<Vec<String>>,
}

/// Writes the run's folder and the terminal summary.
pub fn write_folder(project: Project, run: StoredRun, outputs: &[Output]) -> Result<(Context, Exit)> {
    let is_complete = run.header.is_complete();
    let context = Context::of_run(project, Arc::new(run));
    let published = publish::publish(&context, outputs)?;
    publish::terminal::print_summary(&context, &published.entry)?;
    let exit = match (published.had_faults, is_complete) {
        (true, _) => Exit::CouldNotFinish,
        (false, false) => Exit::Incomplete,
        (false, true) => Exit::Done,
    };
    Ok((context, exit))
}
