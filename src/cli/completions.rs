//! `runform completions`.

use std::io::Write;

use anyhow::Result;
use clap_complete::Shell;

use super::{Exit, command};

/// Print a script that completes Runform's commands in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runform completions zsh > ~/.zfunc/_runform")]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args) -> Result<Exit> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command(), "runform", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Exit::Done)
}
