//! The store: every run once, in `.testform/results`, and every attachment once, in `.testform/attachments`.

mod attachments;
mod details;
mod draft;
mod exchange;
mod outcomes;
mod prune;
mod run_files;
pub mod state;

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

pub use attachments::Attachments;
pub use details::{DetailBatcher, DetailReader, Details};
pub use draft::{Committed, Draft, Kept};
pub use exchange::{Arrivals, Parcel};
pub use outcomes::Outcome;
pub use prune::{Pruning, Removed};
pub use run_files::{EXPLANATIONS, NewerFormat, Pruned};

use crate::error::unknown;
use crate::files;
use crate::model::{Key, RunHeader, Test};

/// A run with all that its reports need.
pub struct StoredRun {
    pub header: RunHeader,
    /// By suite, file, line and project.
    pub tests: Vec<Test>,
    pub details: Details,
}

/// The runs that history is made of.
#[derive(Debug, Default)]
pub struct Listing {
    /// Oldest first, by the time of their events.
    pub runs: Vec<RunHeader>,
    /// Stored, but contained in one of `runs`.
    pub superseded: Vec<RunHeader>,
    /// One message for each run that could not be read.
    pub damaged: Vec<String>,
}

/// A project's store. Nothing is created until something is written.
#[derive(Clone, Debug)]
pub struct Store {
    results: PathBuf,
    pub attachments: Attachments,
}

impl Store {
    pub fn of(project_root: &Path) -> Self {
        let testform = project_root.join(".testform");
        Self { results: testform.join("results"), attachments: Attachments::new(testform.join("attachments")) }
    }

    pub fn folder(&self) -> &Path {
        &self.results
    }

    pub fn state_path(&self) -> PathBuf {
        self.results.join("testform.state")
    }

    pub fn run_folder(&self, id: &str) -> PathBuf {
        self.results.join("runs").join(id)
    }

    /// Held by whoever adds, replaces or removes a run.
    pub fn lock(&self) -> Result<File> {
        files::create_ignored_folder(&self.results)?;
        files::lock(&self.results.join("lock"))
    }

    /// Reads every run's header. A run in a newer format is an error, since history without it would mislead.
    pub fn list(&self) -> Result<Listing> {
        let folder = self.results.join("runs");
        let mut listing = Listing::default();
        if !folder.exists() {
            return Ok(listing);
        }
        let mut headers = Vec::new();
        for entry in fs::read_dir(&folder).with_context(|| format!("cannot read {}", folder.display()))? {
            let path = entry?.path();
            match run_files::read_header(&path) {
                Ok(stored) => headers.push(stored.header),
                Err(error) if error.is::<NewerFormat>() => return Err(error),
                Err(_) if !path.is_dir() => {}
                Err(error) => listing.damaged.push(format!("{error:#}")),
            }
        }
        headers.sort_by(|a, b| (a.start, &a.id).cmp(&(b.start, &b.id)));
        let hidden: HashSet<String> = headers.iter().flat_map(|header| header.supersedes.clone()).collect();
        (listing.superseded, listing.runs) = headers.into_iter().partition(|header| hidden.contains(&header.id));
        listing.damaged.sort();
        Ok(listing)
    }

    /// Finds a run by `latest`, `@tr-N`, its number, its id, or a part of its id that no other has.
    pub fn find(&self, name: &str) -> Result<RunHeader> {
        let Listing { mut runs, superseded, damaged } = self.list()?;
        if runs.is_empty() {
            let damage: String = damaged.iter().map(|message| format!("; {message}")).collect();
            bail!(
                "no run is stored in {}; record one with the reporter or `runform merge`{damage}",
                self.results.display()
            );
        }
        let wanted = name.to_lowercase();
        if wanted == "latest" {
            return Ok(runs.swap_remove(runs.len() - 1));
        }
        runs.extend(superseded);
        let number = wanted.trim_start_matches('@').trim_start_matches("tr-").parse::<u32>().ok();
        if let Some(run) = runs.iter().find(|run| Some(run.number) == number) {
            return Ok(run.clone());
        }
        let is_part = |id: &str| wanted.len() >= 6 && id.contains(&wanted);
        match runs.iter().filter(|run| is_part(&run.id)).collect::<Vec<_>>()[..] {
            [run] => Ok(run.clone()),
            [] if number.is_some() => {
                Err(anyhow!(unknown("run", name, runs.iter().map(|run| format!("@tr-{}", run.number)))))
            }
            [] => Err(anyhow!(unknown("run", name, runs.iter().map(|run| run.id.as_str()).chain(["latest"])))),
            [first, second, ..] => bail!("`{name}` fits several runs, such as {} and {}", first.id, second.id),
        }
    }

    /// Writes `testform.state` from the runs if it is missing or behind them.
    pub fn restore_state(&self) -> Result<()> {
        if !state::is_outdated(self) {
            return Ok(());
        }
        let _lock = self.lock()?;
        state::write(self, None)
    }

    pub fn open(&self, id: &str) -> Result<StoredRun> {
        run_files::read_run(&self.run_folder(id))
    }

    /// All that history reads of a run, sorted by key.
    pub fn outcomes(&self, id: &str) -> Result<Vec<Outcome>> {
        run_files::read_outcomes(&self.run_folder(id))
    }

    /// The causes among a run's outcomes, at a fraction of their cost.
    pub fn causes(&self, id: &str) -> Result<Vec<Key>> {
        run_files::read_causes(&self.run_folder(id))
    }
}
