//! What reports and formats may ask for. Each part is loaded when it is first used.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use once_cell::sync::OnceCell;

use crate::history::Triage;
use crate::query::Stats;
use crate::settings::Project;
use crate::store::{Store, StoredRun};

/// Testform's `ReportContext`.
pub struct Context {
    pub project: Project,
    pub store: Store,
    /// The values of `${var.*}`.
    pub variables: BTreeMap<String, String>,
    /// When the report is written, for `${date}`.
    pub now: jiff::ZonedDateTime,
    run: OnceCell<Arc<StoredRun>>,
    triage: OnceCell<Triage>,
}

impl Context {
    pub fn new(project: Project) -> Self {
        Self {
            store: Store::of(&project.root),
            project,
            variables: BTreeMap::new(),
            now: jiff::ZonedDateTime::now(),
            run: OnceCell::new(),
            triage: OnceCell::new(),
        }
    }

    /// The context of one run's folder of reports.
    pub fn of_run(project: Project, run: Arc<StoredRun>) -> Self {
        Self { run: OnceCell::with_value(run), ..Self::new(project) }
    }

    /// The run that the report is about: the given one, else the latest.
    pub fn run(&self) -> Result<&Arc<StoredRun>> {
        self.run.get_or_try_init(|| Ok(Arc::new(self.store.open(&self.store.find("latest")?.id)?)))
    }

    /// That run seen against the history.
    pub fn triage(&self) -> Result<&Triage> {
        self.triage.get_or_try_init(|| Triage::of(self.run()?, &self.store, &self.project.settings))
    }

    pub fn stats(&self) -> Result<Stats> {
        Ok(Stats { counts: self.run()?.header.counts, pending: 0 })
    }
}
