//! `runform runs`.

use std::io::Write;

use anyhow::Result;
use comfy_table::{CellAlignment, Table, presets};

use super::{Exit, project, prune, runs_remote};
use crate::error::notice;
use crate::model::{RunHeader, Status};
use crate::settings::Overrides;
use crate::store::Store;
use crate::text;

/// Show and manage the history
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runform runs list")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the stored runs, newest first (the default)
    #[command(after_help = "Example:\n  runform runs list --json")]
    List {
        /// Print the runs' headers as JSON
        #[arg(long)]
        json: bool,
    },
    Prune(prune::Args),
    Push(runs_remote::Push),
    Pull(runs_remote::Pull),
}

pub fn run(args: Args) -> Result<Exit> {
    match args.action.unwrap_or(Action::List { json: false }) {
        Action::List { json } => list(json),
        Action::Prune(args) => prune::run(args),
        Action::Push(args) => runs_remote::push(args),
        Action::Pull(args) => runs_remote::pull(args),
    }
}

fn list(json: bool) -> Result<Exit> {
    let store = Store::of(&project(Overrides::new())?.root);
    let mut listing = store.list()?;
    listing.damaged.iter().for_each(notice);
    listing.runs.reverse();
    let mut out = std::io::stdout().lock();
    if json {
        writeln!(out, "{}", serde_json::to_string_pretty(&listing.runs)?)?;
    } else if listing.runs.is_empty() {
        notice(format_args!("no run is stored in {}", store.folder().display()));
    } else {
        writeln!(out, "{}", table(&listing.runs).trim_fmt())?;
    }
    Ok(Exit::Done)
}

fn table(runs: &[RunHeader]) -> Table {
    let mut table = Table::new();
    let (before, after) = (["Run", "Id", "Plan", "Status"], ["Duration", "Branch", "Commit"]);
    let statuses = Status::ALL.map(|status| status.to_string());
    table
        .load_style(presets::NOTHING)
        .set_header([&before.map(String::from)[..], &statuses, &after.map(String::from)].concat());
    for run in runs {
        let status = format!("{}{}", run.status, if run.is_complete() { "" } else { " (incomplete)" });
        let mut row = vec![format!("@tr-{}", run.number), run.id.clone(), run.plan_name().into(), status];
        row.extend(Status::ALL.map(|status| text::number(run.counts.of(status))));
        row.push(text::duration(run.duration));
        row.extend([run.build.branch.as_deref(), run.build.short_commit()].map(|text| text.unwrap_or("-").into()));
        table.add_row(row.iter().map(|cell| text::one_line(cell)));
    }
    let figures = table.column_iter_mut().skip(before.len()).take(statuses.len() + 1);
    figures.for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table
}
