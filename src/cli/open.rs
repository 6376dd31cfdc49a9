//! `runform open`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{Exit, project};
use crate::error::notice;
use crate::publish::{self, INDEX};
use crate::server::{trace_viewer, viewer};
use crate::settings::{Overrides, Project};
use crate::store::Store;

/// Show a report in the browser, with traces in Playwright's trace viewer
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  runform open\n  runform open ~/Downloads/runform-report --port 8080")]
pub struct Args {
    /// The report folder or its index.html [default: the latest run's]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,

    /// The port on 127.0.0.1; 0 takes any free one [default: 9324 if it is free]
    #[arg(long)]
    port: Option<u16>,

    /// Only print the address
    #[arg(long)]
    no_browser: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = project(Overrides::new())?;
    let folder = match args.folder {
        Some(page) if page.ends_with(INDEX) => Path::new(".").join(page.with_file_name("")),
        Some(folder) => folder,
        None => latest_folder(&project)?,
    };
    ensure!(
        folder.join(INDEX).is_file(),
        "{} is not a folder with an {INDEX}; write a report with `runform merge` or `runform render`, or unzip one",
        folder.display()
    );
    // Never from beside the report: a downloaded folder must not supply the code that runs.
    let trace_viewer = trace_viewer::find(&project.root);
    if trace_viewer.is_none() {
        notice(format_args!("Playwright is not installed in {}, so traces are downloads", project.root.display()));
    }
    let listener = viewer::listen(args.port)?;
    let address = format!("http://{}/", listener.local_addr()?);
    writeln!(std::io::stdout(), "{address}")?;
    notice(format_args!("serving {}; press Ctrl-C to stop", folder.display()));
    if !args.no_browser && open::that_detached(&address).is_err() {
        notice("cannot start a browser; open the address in one");
    }
    viewer::serve(listener, folder, trace_viewer)?;
    Ok(Exit::Done)
}

fn latest_folder(project: &Project) -> Result<PathBuf> {
    let is_one_per_run = project.settings.out.as_ref().is_some_and(|out| out.to_string_lossy().contains("{run}"));
    let run_id = if is_one_per_run { Store::of(&project.root).find("latest")?.id } else { String::new() };
    Ok(publish::folder_of(project, &run_id))
}
