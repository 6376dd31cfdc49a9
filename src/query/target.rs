//! `-target`: a run, a plan, a case, a file or a folder.

use std::sync::Arc;

use anyhow::{Result, bail};
use foldhash::HashMap;
use itertools::Itertools;

use super::address::{ends_with_parts, normal_tag};
use super::{Item, Resource, Scope, split_address};
use crate::error::unknown;
use crate::model::RunHeader;
use crate::store::{StoredRun, state};

const FILE_ENDINGS: [&str; 7] =
    [".case.feature", ".run.feature", ".plan.feature", ".bug.feature", ".feature", ".spec.", ".test."];

pub struct Target {
    written: String,
    /// All of it, in lower case and with forward slashes.
    text: String,
    path: String,
    tag: String,
    /// The line of `file:line`.
    line: Option<u32>,
}

impl Target {
    pub fn new(written: &str) -> Self {
        let text = written.trim().to_lowercase().replace('\\', "/");
        let text = text.trim_start_matches("./").trim_end_matches('/').to_owned();
        let (path, tag) = match split_address(&text) {
            (bare, "")
                if !bare.contains(['.', '/'])
                    && ["tc-", "tr-", "tp-", "bg-"].iter().any(|kind| bare.starts_with(kind)) =>
            {
                ("", bare)
            }
            parts => parts,
        };
        let with_line = path.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
        let (path, line) = with_line.map_or((path, None), |(file, line)| (file, Some(line)));
        Self { written: written.to_owned(), path: path.to_owned(), tag: normal_tag(tag), line, text }
    }

    pub fn is_latest(&self) -> bool {
        self.text == "latest"
    }

    /// By its tag, its address, its id or a part of its id.
    pub fn names_run(&self, run: &RunHeader) -> bool {
        let is_part_of_id = self.text.len() >= 6 && run.id.contains(&self.text);
        is_part_of_id || (self.tag == format!("tr-{}", run.number) && self.is_in_plan_folder(run))
    }

    pub fn names_plan_of(&self, run: &RunHeader) -> bool {
        let plan = run.plan_name().to_lowercase();
        self.text == plan || (self.tag == normal_tag(&format!("tp-{plan}")) && self.is_in_plan_folder(run))
    }

    fn is_in_plan_folder(&self, run: &RunHeader) -> bool {
        self.path.is_empty() || self.path == run.plan_name().to_lowercase()
    }

    pub fn names(&self, resource: &Resource) -> bool {
        let is_titled = resource.scope != Scope::Case && resource.title().to_lowercase() == self.text;
        let has_run_id = resource.is_recorded_run()
            && self.text.len() >= 6
            && resource.fields.get("run").is_some_and(|id| id.contains(&self.text));
        let fits = self.line.is_none()
            && (self.tag.is_empty() || self.tag == normal_tag(&resource.tag))
            && (self.names_path(&resource.path) || self.names_path(split_address(&resource.id).0));
        fits || is_titled || has_run_id
    }

    /// The file, a folder above it, or the end of its path with or without the usual endings.
    fn names_path(&self, path: &str) -> bool {
        if self.path.is_empty() {
            return !self.tag.is_empty();
        }
        let path = path.to_lowercase();
        let name_start = path.rfind('/').map_or(0, |slash| slash + 1);
        let stem_end = FILE_ENDINGS.iter().find_map(|ending| path[name_start..].rfind(ending));
        let stem = stem_end.map(|end| &path[..name_start + end]);
        let folders = path.match_indices('/').map(|(slash, _)| &path[..slash]);
        folders.chain(stem).chain([&*path]).any(|part| ends_with_parts(part, &self.path))
    }

    fn names_test<'a>(&self, run: &'a StoredRun, index: usize, files: &mut HashMap<&'a str, bool>) -> bool {
        let test = &run.tests[index];
        let names_file = *files.entry(&test.file).or_insert_with(|| {
            let mut folders = run.header.sources.iter().map(|source| &source.test_folder).unique();
            self.names_path(&test.file) || folders.any(|folder| self.names_path(&format!("{folder}/{}", test.file)))
        });
        let has_tag = || {
            test.tags.iter().any(|tag| normal_tag(tag) == self.tag) || normal_tag(&state::case_tag(test)) == self.tag
        };
        (names_file && self.line.is_none_or(|line| line == test.line) && (self.tag.is_empty() || has_tag()))
            || self.text == test.id
            || (self.text.len() == 16 && self.text.parse() == Ok(test.key))
    }

    /// Marks the items that it names, and says whether there were any.
    fn mark(&self, items: &[Item], marks: &mut [bool]) -> bool {
        let runs = super::runs_of(items);
        let recorded = runs.iter().filter(|run| run.is_recorded_run());
        let latest = recorded.max_by_key(|run| run.original["lastApplied"].as_str());
        let latest =
            latest.or_else(|| runs.iter().max_by_key(|run| run.text("createdAt"))).filter(|_| self.is_latest());
        // A tag that both a managed and a stored run bear means the managed one.
        let names_managed = runs.iter().any(|run| run.stored.is_none() && self.names(run));
        let is_named = |run: &&&Arc<Resource>| match &run.stored {
            _ if latest.is_some_and(|latest| Arc::ptr_eq(latest, run)) => true,
            Some(stored) => self.names_plan_of(&stored.header) || (!names_managed && self.names_run(&stored.header)),
            None => self.names(run) || run.plans.iter().any(|plan| self.names(plan)),
        };
        let named_runs: Vec<_> = runs.iter().filter(is_named).collect();

        let (mut files, mut found) = (HashMap::default(), false);
        for (item, mark) in items.iter().zip(marks) {
            let own = item.resource().filter(|resource| resource.scope != Scope::Run);
            let named = item.run.as_ref().is_some_and(|run| named_runs.iter().any(|named| Arc::ptr_eq(named, run)))
                || own.into_iter().chain(item.cases()).any(|resource| self.names(resource))
                || item.recorded().is_some_and(|(run, index)| self.names_test(run, index, &mut files));
            *mark |= named;
            found |= named;
        }
        found
    }

    fn unknown(&self, items: &[Item], stored: &[RunHeader]) -> String {
        let resources = items.iter().filter_map(Item::resource);
        let of_runs =
            stored.iter().flat_map(|run| [format!("@tr-{}", run.number), run.id.clone(), run.plan_name().into()]);
        let names = resources.flat_map(|resource| [&*resource.tag, &*resource.id]).chain(items.iter().map(Item::path));
        let names = names.filter(|name| !name.is_empty()).unique().map(String::from);
        unknown("target", &self.written, of_runs.chain(names).chain(["latest".into()]).unique())
    }
}

/// Which items any of the targets names; all of them if there is no target.
pub fn marks(items: &[Item], targets: &[Target]) -> Vec<bool> {
    let mut marks = vec![targets.is_empty(); items.len()];
    targets.iter().for_each(|target| _ = target.mark(items, &mut marks));
    marks
}

/// A target that names nothing is a slip, and an empty report would hide it.
pub fn check(items: &[Item], targets: &[Target], stored: &[RunHeader]) -> Result<()> {
    let mut marks = vec![false; items.len()];
    match targets.iter().find(|target| !target.mark(items, &mut marks)) {
        Some(target) => bail!(target.unknown(items, stored)),
        None => Ok(()),
    }
}
