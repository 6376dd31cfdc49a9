//! `runform explain`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use itertools::Itertools;
use serde::Serialize;

use super::{Exit, overrides, project};
use crate::error::{notice, unknown};
use crate::explain::{self, ModelWriter, Wanted};
use crate::publish;
use crate::query::{self, Filter, Target};
use crate::store::{Store, StoredRun};

/// Write execution reports for tests of a stored run, and print their paths
#[derive(clap::Args, Serialize)]
#[command(
    group(clap::ArgGroup::new("which").required(true).multiple(true)),
    after_help = "Examples:\n  runform explain --failures\n  runform explain checkout.spec.ts:42 \"pays by card\" --run @tr-12\n  \
                  runform explain --filter project=firefox --filter flaky=true"
)]
pub struct Args {
    /// A file, folder, file:line, @tag, key, or a part of a title
    #[arg(value_name = "TEST", group = "which")]
    #[serde(skip)]
    tests: Vec<String>,

    /// Only FAILED and BROKEN tests
    #[arg(long, group = "which")]
    #[serde(skip)]
    failures: bool,

    /// Only tests that pass this filter of `runform report`, such as verdict=warning
    #[arg(long, value_name = "KEY=VALUE", group = "which")]
    #[serde(skip)]
    filter: Vec<String>,

    /// Every test of the run
    #[arg(long, group = "which", conflicts_with_all = ["tests", "failures", "filter"])]
    #[serde(skip)]
    all: bool,

    /// The run: its id or a part of it, or @tr-N
    #[arg(long, default_value = "latest")]
    #[serde(skip)]
    run: String,

    /// Ask the model even for reports that it has written already
    #[arg(long)]
    #[serde(skip)]
    again: bool,

    /// The report folder; {run} stands for the run's id [default: runform-report]
    #[arg(long, value_name = "DIR", value_parser = |path: &str| std::path::absolute(path))]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = project(overrides(&args)?)?;
    let store = Store::of(&project.root);
    let run = Arc::new(store.open(&store.find(&args.run)?.id)?);
    let indexes = select(&args, &run)?;
    if indexes.is_empty() {
        notice(format_args!("no test of the run {} is selected, so there is nothing to explain", run.header.id));
        return Ok(Exit::Done);
    }
    let writer = ModelWriter::start(&project, run.header.plan.as_deref())?;
    explain::ask_for(&run, &indexes, &store)?;
    let wanted = Wanted::Tests { indexes: &indexes, again: args.again };
    let all_written = writer.map(|writer| writer.run_ended(&run, wanted)?.wait()).transpose()?.unwrap_or(true);

    let folder = publish::folder_of(&project, &run.header.id);
    let had_faults = publish::explained(project, run.clone(), &indexes)?;
    let mut out = std::io::stdout().lock();
    for index in indexes {
        writeln!(out, "{}", folder.join(explain::report_file(&run.tests[index])).display())?;
    }
    Ok(if all_written && !had_faults { Exit::Done } else { Exit::CouldNotFinish })
}

/// The tests that any name fits, and that pass every filter, in order.
fn select(args: &Args, run: &Arc<StoredRun>) -> Result<Vec<usize>> {
    let items = query::tests_of(run)?;
    let filters = args.filter.iter().filter_map(|filter| Filter::new(filter)).collect_vec();
    filters.iter().try_for_each(|filter| filter.check(&items))?;
    let mut is_named = vec![args.tests.is_empty(); items.len()];
    for name in &args.tests {
        let mut named = query::select(&items, &[Target::new(name)], &[]).collect_vec();
        if named.is_empty() {
            named = titled(name, run);
        }
        if named.is_empty() {
            bail!(unknown("test", name, run.tests.iter().flat_map(|test| [&*test.title, &*test.file]).unique()));
        }
        named.into_iter().for_each(|index| is_named[index] = true);
    }
    let is_wanted = |index: &usize| is_named[*index] && (!args.failures || run.tests[*index].status.is_failure());
    Ok(query::select(&items, &[], &filters).filter(is_wanted).collect())
}

/// The tests with just that title, or else those whose full title contains it.
fn titled(name: &str, run: &StoredRun) -> Vec<usize> {
    let name = name.trim().to_lowercase();
    let exact = run.tests.iter().positions(|test| test.title.to_lowercase() == name).collect_vec();
    if !exact.is_empty() || name.is_empty() {
        return exact;
    }
    run.tests.iter().positions(|test| test.name().to_lowercase().contains(&name)).collect()
}
