//! What reports and formats may ask for. Each part is loaded when it is first used.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result};
use once_cell::sync::OnceCell;
use serde_json::{Map, Value};

use crate::history::Triage;
use crate::model::Key;
use crate::query::{self, Coverage, Field, Filter, Item, Origin, Resource, StateQuery, Stats, Target};
use crate::settings::Project;
use crate::store::{Store, StoredRun};

/// What was asked of a report, by flags or by an entry of `reports:`.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub coverage: Coverage,
    /// A state file to read in place of the store.
    pub state: Option<PathBuf>,
    pub targets: Vec<String>,
    pub filters: Vec<String>,
    pub group_by: Option<String>,
    pub secondary_group_by: Option<String>,
    /// The user fields to add as columns: names, `all` or `none`.
    pub fields: Vec<String>,
    /// Every option under its name in camel case, those that only some reports read included.
    pub options: Map<String, Value>,
}

/// Testform's `ReportContext`.
pub struct Context {
    pub project: Project,
    pub store: Store,
    /// The values of `${var.*}`.
    pub variables: BTreeMap<String, String>,
    /// When the report is written, for `${date}`.
    pub now: jiff::ZonedDateTime,
    pub request: Request,
    /// The file of each test that has an execution report in the run's folder.
    pub execution_reports: foldhash::HashMap<Key, Arc<str>>,
    /// The run whose folder is being written.
    folder_run: Option<Arc<StoredRun>>,
    selection: OnceCell<Selection>,
    triage: OnceCell<Triage>,
}

struct Selection {
    query: StateQuery,
    runs: Vec<Arc<Resource>>,
    items: Vec<Item>,
    positions: Vec<usize>,
}

impl Context {
    pub fn new(project: Project) -> Self {
        Self {
            store: Store::of(&project.root),
            project,
            variables: BTreeMap::new(),
            now: jiff::ZonedDateTime::now(),
            request: Request::default(),
            execution_reports: Default::default(),
            folder_run: None,
            selection: OnceCell::new(),
            triage: OnceCell::new(),
        }
    }

    /// The context of one run's folder of reports.
    pub fn of_run(project: Project, run: Arc<StoredRun>) -> Self {
        Self { folder_run: Some(run), ..Self::new(project) }
    }

    /// The same project, run and variables, with another request.
    pub fn asking(&self, request: Request) -> Self {
        let (variables, folder_run) = (self.variables.clone(), self.folder_run.clone());
        Self { request, variables, folder_run, now: self.now.clone(), ..Self::new(self.project.clone()) }
    }

    /// The run that the report is about: the given one, else the newest that is targeted, else the latest.
    pub fn run(&self) -> Result<&Arc<StoredRun>> {
        match &self.folder_run {
            Some(run) => Ok(run),
            None => self.query()?.runs.first().context("this report needs a recorded run, which a state file lacks"),
        }
    }

    /// That run seen against the history.
    pub fn triage(&self) -> Result<&Triage> {
        self.triage.get_or_try_init(|| Triage::of(self.run()?, &self.store, &self.project.settings))
    }

    pub fn query(&self) -> Result<&StateQuery> {
        Ok(&self.selection()?.query)
    }

    /// What passes the targets and filters: results first, then runs, plans and bugs.
    pub fn items(&self) -> Result<&[Item]> {
        Ok(&self.selection()?.items)
    }

    /// Where each of [`Self::items`] is among the query's.
    pub fn positions(&self) -> Result<&[usize]> {
        Ok(&self.selection()?.positions)
    }

    /// The results among [`Self::items`].
    pub fn results(&self) -> Result<&[Item]> {
        let items = self.items()?;
        Ok(&items[..items.partition_point(Item::is_case)])
    }

    /// The selected tests of [`Self::run`], each with its index in that run.
    pub fn selected_tests(&self) -> Result<impl Iterator<Item = (usize, &Item)>> {
        let run = self.run()?;
        Ok(self.results()?.iter().filter_map(move |item| {
            item.recorded().filter(|(own, _)| Arc::ptr_eq(own, run)).map(|(_, index)| (index, item))
        }))
    }

    /// The tests of any other run that pass the filters, and the targets that name files or tests.
    pub fn select_from(&self, run: &Arc<StoredRun>) -> Result<Vec<Item>> {
        let loaded = &self.query()?.runs;
        let names_whole_run = |target: &Target| {
            target.is_latest()
                || loaded.iter().any(|run| target.names_run(&run.header) || target.names_plan_of(&run.header))
        };
        let targets: Vec<_> = self.targets().into_iter().filter(|target| !names_whole_run(target)).collect();
        let tests = query::tests_of(run)?;
        Ok(query::select(&tests, &targets, &self.filters()).map(|index| tests[index].clone()).collect())
    }

    /// The runs that the targets cover, whatever the filters leave of them.
    pub fn runs(&self) -> Result<&[Arc<Resource>]> {
        Ok(&self.selection()?.runs)
    }

    pub fn stats(&self) -> Result<Stats> {
        Ok(Stats::of(self.results()?))
    }

    /// The key of `-groupBy`. Built-in reports show all five statuses, so `status` means the verdict.
    pub fn group_by(&self) -> Result<Option<Field>> {
        self.request.group_by.as_deref().map(|key| self.group_field(key)).transpose()
    }

    pub fn group_field(&self, key: &str) -> Result<Field> {
        let field = Field::new(key);
        field.check("group key", &self.query()?.items)?;
        Ok(if field.name() == "status" { Field::new("verdict") } else { field })
    }

    /// Where an attachment is for a reader of the report, unless it is absent.
    pub fn attachment_path(&self, file: &str) -> Option<String> {
        let stored = self.store.attachments.find(file)?;
        Some(if self.folder_run.is_some() { format!("attachments/{file}") } else { stored.display().to_string() })
    }

    pub fn filters(&self) -> Vec<Filter> {
        self.request.filters.iter().filter_map(|filter| Filter::new(filter)).collect()
    }

    fn targets(&self) -> Vec<Target> {
        let written = self.request.targets.iter().filter(|target| !target.trim().is_empty()).map(Path::new);
        let in_project = written.map(|target| target.strip_prefix(&self.project.root).unwrap_or(target));
        in_project.map(|target| Target::new(&target.to_string_lossy())).collect()
    }

    fn selection(&self) -> Result<&Selection> {
        self.selection.get_or_try_init(|| {
            let (targets, filters) = (self.targets(), self.filters());
            let origin = Origin {
                project_root: &self.project.root,
                store: &self.store,
                coverage: self.request.coverage,
                run: self.folder_run.as_ref(),
                state: self.request.state.as_deref(),
            };
            let query = StateQuery::load(&origin, &targets)?;
            filters.iter().try_for_each(|filter| filter.check(&query.items))?;
            let mut positions: Vec<usize> = query::select(&query.items, &targets, &[]).collect();
            let runs = query::runs_of(positions.iter().map(|at| &query.items[*at])).into_iter().cloned().collect();
            positions.retain(|at| filters.iter().all(|filter| filter.passes(&query.items[*at])));
            let items = positions.iter().map(|at| query.items[*at].clone()).collect();
            Ok(Selection { query, runs, items, positions })
        })
    }
}
