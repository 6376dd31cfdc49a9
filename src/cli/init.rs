//! `runform init`.

use std::fs::File;
use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};

use super::Exit;
use crate::explain::{DEFAULT_FORMAT, DEFAULT_REPORTING, FORMAT_FILE, REPORTING_FILE};
use crate::files;
use crate::settings::{self, Project};

const SETTINGS: &str = "\
# Runform's settings. Every key is optional, and reporter options and flags of the same names override them.

# The report folder; {run} stands for the run's id.
# out: runform-report

# The files to write. There are also csv, xlsx, docx, pdf and ctrf.
# format: [html, md, json, junit]

# Keeps a separate history. plans/<name>.yaml may set createReport for it.
# plan: nightly

# Patterns of further secrets to mask.
# mask: ['card=(\\d+)']

# What the store keeps. Without this, it keeps everything.
# keep: { runs: 200, attachments: 14d }
";

/// Write the default settings and report format into the project, overwriting nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runform init")]
pub struct Args {}

pub fn run(_: Args) -> Result<Exit> {
    // The settings are not read, so that a fault in them is no obstacle.
    let root = Project::root_above(&std::env::current_dir().context("cannot read the current folder")?);
    let defaults = [
        (settings::settings_file(&root).unwrap_or_else(|| root.join("runform.yml")), SETTINGS),
        (root.join(REPORTING_FILE), DEFAULT_REPORTING),
        (root.join(FORMAT_FILE), DEFAULT_FORMAT),
    ];
    for (path, content) in defaults {
        files::create_folder(path.parent().unwrap_or(&root))?;
        let outcome = match File::create_new(&path).and_then(|mut file| file.write_all(content.as_bytes())) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => "Kept ",
            written => written.map(|()| "Wrote").with_context(|| format!("cannot write {}", path.display()))?,
        };
        writeln!(std::io::stdout(), "{outcome} {}", path.display())?;
    }
    Ok(Exit::Done)
}
