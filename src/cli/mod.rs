//! The command line: one file for each command.

mod completions;
mod explain;
mod folder_flags;
mod gate;
mod history_flags;
mod init;
mod label_flags;
mod merge;
mod open;
mod prune;
mod render;
mod report;
mod runs;
mod runs_remote;
mod send;
mod serve;
mod watch;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};

use crate::error::{Usage, notice};
use crate::publish::Published;
use crate::record::journal;
use crate::settings::{Overrides, Project};
use crate::store::Store;

/// Turns Playwright's results into truthful reports, with a history.
#[derive(Parser)]
#[command(name = "runform", version, after_help = "Example:\n  runform merge blob-report/")]
struct Cli {
    /// Work as if started in this folder
    #[arg(long, global = true, value_name = "DIR")]
    chdir: Option<PathBuf>,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Merge(merge::Args),
    Render(render::Args),
    Open(open::Args),
    Report(Box<report::Args>),
    Gate(gate::Args),
    Explain(explain::Args),
    Runs(runs::Args),
    Init(init::Args),
    Watch(watch::Args),
    Serve(serve::Args),
    Send(send::Args),
    Completions(completions::Args),
    /// Record the events that the reporter sends to stdin
    #[command(hide = true)]
    Daemon,
}

/// How a command that did its job ends. Errors exit with 1, and wrong usage with 2.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Done = 0,
    /// The reason has been printed already.
    CouldNotFinish = 1,
    Incomplete = 3,
    GateFailed = 4,
}

impl Exit {
    fn after(published: &Published) -> Result<Self> {
        Ok(match (published.had_faults, published.context.run()?.header.is_complete()) {
            (true, _) => Self::CouldNotFinish,
            (false, false) => Self::Incomplete,
            (false, true) => Self::Done,
        })
    }
}

pub fn main() -> ExitCode {
    match run(Cli::parse_from(with_two_dashes(std::env::args_os()))) {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            notice(format_args!("{error:#}"));
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}

fn run(cli: Cli) -> Result<Exit> {
    if let Some(folder) = &cli.chdir {
        std::env::set_current_dir(folder).with_context(|| format!("cannot change to {}", folder.display()))?;
    }
    match cli.command {
        Command::Merge(args) => merge::run(args),
        Command::Render(args) => render::run(args),
        Command::Open(args) => open::run(args),
        Command::Report(args) => report::run(*args),
        Command::Gate(args) => gate::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Runs(args) => runs::run(args),
        Command::Init(args) => init::run(args),
        Command::Watch(args) => watch::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Send(args) => send::run(args),
        Command::Completions(args) => completions::run(args),
        Command::Daemon => crate::daemon::run().map(|()| Exit::Done),
    }
}

/// The project around the current folder, with flags laid over its settings and its killed runs sealed.
fn project(overrides: Overrides) -> Result<Project> {
    let project = Project::find(&std::env::current_dir().context("cannot read the current folder")?, overrides)?;
    journal::seal_abandoned(&Store::of(&project.root));
    Ok(project)
}

/// Flags that serialise under the names of the settings that they override.
fn overrides(flags: &impl serde::Serialize) -> Result<Overrides> {
    Ok(serde_json::from_value(serde_json::to_value(flags)?)?)
}

/// Testform's flags take one dash, as in `-format=xlsx`.
fn with_two_dashes(args: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut literal = false;
    let is_long_flag = |arg: &str| {
        let name = arg.strip_prefix('-').and_then(|flag| flag.split('=').next()).unwrap_or_default();
        name.len() > 1
            && name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    args.map(|arg| {
        literal |= arg == "--";
        match arg.to_str() {
            Some(flag) if !literal && is_long_flag(flag) => format!("-{flag}").into(),
            _ => arg,
        }
    })
    .collect()
}

/// The reader has seen enough, as with `| head`.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let kind = |cause: &(dyn std::error::Error + 'static)| match cause.downcast_ref::<serde_json::Error>() {
        Some(error) => error.io_error_kind(),
        None => cause.downcast_ref::<std::io::Error>().map(std::io::Error::kind),
    };
    error.chain().any(|cause| kind(cause) == Some(std::io::ErrorKind::BrokenPipe))
}

/// For completions and tests.
pub fn command() -> clap::Command {
    Cli::command()
}
