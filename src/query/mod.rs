//! Testform's `StateQuery`: selecting, grouping and counting results.

mod address;
mod field;
mod filter;
mod item;
mod json;
mod recorded;
mod resource;
mod state_file;
mod stats;
mod target;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use itertools::Itertools;

pub use field::Field;
pub use filter::Filter;
pub use item::Item;
pub use json::stats_json;
pub use resource::{Resource, Scope, scalar_text, split_address};
pub use state_file::is_open_bug;
pub use stats::{RunStats, Stats};
pub use target::Target;

use crate::model::RunHeader;
use crate::store::{Store, StoredRun, state};
use state_file::StateFile;

/// What a report is about, unless targets say otherwise.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Coverage {
    /// The latest run.
    #[default]
    Run,
    /// The latest run of each plan, and the state that Testform manages.
    State,
}

/// Where a query's items come from.
pub struct Origin<'a> {
    pub project_root: &'a Path,
    pub store: &'a Store,
    pub coverage: Coverage,
    /// Stands in for the latest runs.
    pub run: Option<&'a Arc<StoredRun>>,
    /// Stands in for everything else.
    pub state: Option<&'a Path>,
}

#[derive(Default)]
pub struct StateQuery {
    /// Every item, before targets and filters.
    pub items: Vec<Item>,
    /// The recorded runs that were loaded, newest first.
    pub runs: Vec<Arc<StoredRun>>,
    /// The state file that was read.
    pub state: Option<PathBuf>,
    /// One message for each stored run that could not be read.
    pub damaged: Vec<String>,
    /// What readers should know about how the items were found.
    pub notes: Vec<String>,
}

impl StateQuery {
    /// Loads what the targets need, and refuses one that names nothing.
    pub fn load(origin: &Origin, targets: &[Target]) -> Result<Self> {
        let mut query = Self::default();
        let managed = query.read_state(origin)?;
        let mut stored = Vec::new();
        match (origin.state, origin.run) {
            (Some(_), _) => {}
            (None, Some(run)) => query.runs.push(run.clone()),
            (None, None) => stored = query.open_runs(origin, targets, &managed)?,
        }
        for run in &query.runs {
            query.items.extend(recorded::items(run, &managed, &mut query.notes)?);
        }
        let automated = query.items.iter().flat_map(Item::cases).map(|case| case.id.as_str()).collect();
        let of_state = managed.items(&automated, &mut query.notes);
        query.items.extend(of_state);
        query.items.sort_by_key(|item| item.scope() as u8);
        target::check(&query.items, targets, &stored)?;
        Ok(query)
    }

    fn read_state(&mut self, origin: &Origin) -> Result<StateFile> {
        let path = match (origin.state, origin.coverage) {
            (Some(path), _) => Some(path.to_owned()),
            (None, Coverage::State) => state_file::managed_path(origin.project_root),
            (None, Coverage::Run) => None,
        };
        let Some(path) = path else { return Ok(StateFile::default()) };
        let file = StateFile::read(&path)?;
        let is_copy_of_store = file.lineage.is_some() && file.lineage == state::lineage(origin.store);
        if origin.state.is_none() && is_copy_of_store {
            return Ok(StateFile::default());
        }
        self.state = Some(path);
        Ok(file)
    }

    /// Returns the headers of all stored runs, newest first.
    fn open_runs(&mut self, origin: &Origin, targets: &[Target], managed: &StateFile) -> Result<Vec<RunHeader>> {
        let listing = origin.store.list()?;
        self.damaged = listing.damaged;
        let current = listing.runs.len();
        let stored: Vec<RunHeader> = listing.runs.into_iter().rev().chain(listing.superseded).collect();
        if current == 0 && self.state.is_none() {
            origin.store.find("latest")?;
        }
        let latest = || stored[..current].iter().unique_by(|run| &run.plan);
        let usual = || latest().take(if origin.coverage == Coverage::Run { 1 } else { usize::MAX });

        let mut wanted: Vec<&RunHeader> = if targets.is_empty() { usual().collect() } else { Vec::new() };
        for target in targets.iter().filter(|target| !managed.runs.iter().any(|run| target.names(run))) {
            match stored.iter().filter(|run| target.names_run(run)).collect::<Vec<_>>()[..] {
                [run] => wanted.push(run),
                [first, second, ..] => bail!("the target fits several runs, such as {} and {}", first.id, second.id),
                [] => match latest().find(|run| target.is_latest() || target.names_plan_of(run)) {
                    Some(run) => wanted.push(run),
                    None => wanted.extend(usual()),
                },
            }
        }
        wanted.sort_by_key(|run| std::cmp::Reverse((run.start, &run.id)));
        wanted.dedup_by_key(|run| run.number);
        for run in wanted {
            // A latest run whose tests are damaged gives way to the one before, as one with a damaged header does.
            let mut before = stored[..current].iter().filter(|other| other.plan == run.plan && other.start < run.start);
            let opened = origin.store.open(&run.id).or_else(|error| {
                let stand_in = targets.is_empty().then(|| before.find_map(|run| origin.store.open(&run.id).ok()));
                self.damaged.push(format!("{error:#}"));
                stand_in.flatten().ok_or(error)
            });
            self.runs.push(Arc::new(opened?));
        }
        Ok(stored)
    }
}

/// The positions of the items that any target names and that pass every filter.
pub fn select(items: &[Item], targets: &[Target], filters: &[Filter]) -> impl Iterator<Item = usize> {
    let marks = target::marks(items, targets);
    (0..items.len()).filter(move |&index| marks[index] && filters.iter().all(|filter| filter.passes(&items[index])))
}

/// The items of one recorded run's tests, in their order.
pub fn tests_of(run: &Arc<StoredRun>) -> Result<Vec<Item>> {
    let mut items = recorded::items(run, &StateFile::default(), &mut Vec::new())?;
    items.truncate(run.tests.len());
    Ok(items)
}

/// The runs that the items belong to, each once.
pub fn runs_of<'a>(items: impl IntoIterator<Item = &'a Item>) -> Vec<&'a Arc<Resource>> {
    let runs = items.into_iter().filter_map(|item| item.run.as_ref());
    runs.dedup_by(|a, b| Arc::ptr_eq(a, b)).unique_by(|run| Arc::as_ptr(run)).collect()
}
