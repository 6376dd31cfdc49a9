//! A run on its way into the store, and the rules by which each attempt counts once.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};
use itertools::{EitherOrBoth, Itertools};
use tempfile::TempDir;

use super::run_files::{self, StoredHeader};
use super::{Details, Listing, Store, StoredRun, state};
use crate::files;
use crate::model::{Attempt, Key, RunHeader, Test};
use crate::text;

/// A folder beside the runs that becomes one of them by a rename.
pub struct Draft {
    pub details: Details,
    store: Store,
    replaces: Option<String>,
    // Closed before the folder is removed, as Windows demands.
    _lock: File,
    folder: TempDir,
}

pub struct Committed {
    pub run: StoredRun,
    pub kept: Kept,
}

#[derive(Debug, PartialEq)]
pub enum Kept {
    Added,
    /// The same attempts were stored, but judged or labelled differently.
    Replaced,
    /// It brought nothing that the named run lacks.
    AlreadyIn(String),
}

impl Store {
    pub fn draft(&self) -> Result<Draft> {
        let _lock = self.lock()?;
        let drafts = self.results.join("drafts");
        files::create_folder(&drafts)?;
        remove_abandoned(&drafts);
        let created = (|| {
            let folder = tempfile::Builder::new().prefix("draft-").tempdir_in(&drafts)?;
            let lock = files::lock(&folder.path().join("lock"))?;
            fs::create_dir(folder.path().join("run"))?;
            let details = Details::create(&folder.path().join("run").join(run_files::DETAIL))?;
            anyhow::Ok(Draft { details, store: self.clone(), replaces: None, _lock: lock, folder })
        })();
        created.with_context(|| format!("cannot write in {}", drafts.display()))
    }
}

/// A draft whose lock is free belonged to a process that died. Its input is elsewhere, so nothing is lost.
fn remove_abandoned(drafts: &Path) {
    for folder in fs::read_dir(drafts).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let in_use = File::open(folder.join("lock")).is_ok_and(|lock| lock.try_lock().is_err());
        if !in_use {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

/// The caller holds the store's lock.
pub(super) fn any_in_progress(store: &Store) -> bool {
    let drafts = store.results.join("drafts");
    remove_abandoned(&drafts);
    fs::read_dir(drafts).is_ok_and(|mut entries| entries.next().is_some())
}

/// Removes a run's folder in one step, by making an abandoned draft of it. The caller holds the store's lock.
pub(super) fn discard(store: &Store, folder: &Path) -> Result<()> {
    let drafts = store.results.join("drafts");
    files::create_folder(&drafts)?;
    let bin = tempfile::Builder::new().prefix("pruned-").tempdir_in(&drafts)?;
    fs::rename(folder, bin.path().join("run"))?;
    Ok(bin.close()?)
}

impl Draft {
    /// A folder that goes when the draft does.
    pub(super) fn scratch(&self) -> &Path {
        self.folder.path()
    }

    /// Makes this a later state of a run that is still growing. If it is added, that run gives up its number and goes.
    pub fn replacing(self, earlier: Option<String>) -> Self {
        Self { replaces: earlier, ..self }
    }

    /// Gives the run its id and number, and stores it unless it brings nothing new.
    pub fn commit(self, mut header: RunHeader, tests: Vec<Test>) -> Result<Committed> {
        let attempts = attempt_keys(&header, &tests);
        header.id = run_id(&header, &tests, &attempts);
        let run_folder = self.folder.path().join("run");
        let (written, synced) = rayon::join(
            || run_files::write_results(&run_folder, &header.sources, &tests, &attempts),
            || self.details.sync(),
        );
        written.and(synced)?;

        let _lock = self.store.lock()?;
        let kept = self.compare_with_stored(&mut header, &tests, &attempts)?;
        let mut run = StoredRun { header, tests, details: self.details };
        if !matches!(kept, Kept::AlreadyIn(_)) {
            run_files::write_header(
                &run_folder,
                &StoredHeader::new(run.header.clone(), digest(&run.header, &run.tests)?),
            )?;
            state::mark_outdated(&self.store)?;
            // Windows renames no folder that has an open file.
            run.details = Details::default();
            let target = self.store.run_folder(&run.header.id);
            move_into_place(&run_folder, &target)?;
            run.details = Details::open(&target.join(run_files::DETAIL))?;
        }
        let replaced = self.replaces.filter(|id| kept == Kept::Added && *id != run.header.id);
        if let Some(folder) = replaced.map(|id| self.store.run_folder(&id)).filter(|folder| folder.exists()) {
            discard(&self.store, &folder)?;
        }
        if state::is_outdated(&self.store) {
            state::write(&self.store, Some(&run))?;
        }
        Ok(Committed { run, kept })
    }

    /// Sets the header's number and what it supersedes. The caller holds the store's lock.
    fn compare_with_stored(&self, header: &mut RunHeader, tests: &[Test], attempts: &[Key]) -> Result<Kept> {
        let Listing { runs, superseded, .. } = self.store.list()?;
        let stored = || runs.iter().chain(&superseded);
        if let Some(same) = stored().find(|other| other.id == header.id) {
            inherit(header, same);
            let is_no_better = run_files::read_header(&self.store.run_folder(&same.id))?.digest
                == digest(header, tests)?
                || (same.is_complete() && !header.is_complete());
            return Ok(if is_no_better && self.is_whole(same) {
                Kept::AlreadyIn(same.id.clone())
            } else {
                Kept::Replaced
            });
        }
        let replaced = stored().find(|other| self.replaces.as_ref() == Some(&other.id));
        for other in stored().filter(|other| overlaps(other, header) && Some(*other) != replaced).collect_vec() {
            let Ok(others) = run_files::read_attempts(&self.store.run_folder(&other.id)) else { continue };
            if contains(&others, attempts) {
                header.supersedes.clear();
                return Ok(Kept::AlreadyIn(other.id.clone()));
            } else if contains(attempts, &others) {
                header.supersedes.push(other.id.clone());
            }
        }
        let next = stored().map(|run| run.number).max().unwrap_or(0) + 1;
        header.number = replaced.map_or(next, |run| run.number);
        Ok(Kept::Added)
    }

    /// Neither damaged nor pruned, so that there is nothing to restore.
    fn is_whole(&self, stored: &RunHeader) -> bool {
        let has_detail = |run: StoredRun| run.details.batch_count() > 0 || self.details.batch_count() == 0;
        self.store.outcomes(&stored.id).is_ok() && self.store.open(&stored.id).is_ok_and(has_detail)
    }
}

fn run_id(header: &RunHeader, tests: &[Test], attempts: &[Key]) -> String {
    let first_start = tests.iter().flat_map(|test| &test.attempts).map(|attempt| attempt.start).min();
    let hash = Key::of(attempts.iter().map(|key| key.0.to_le_bytes())).to_string();
    format!("{}-{}", text::timestamp(first_start.unwrap_or(header.start)).strftime("%Y%m%d-%H%M%S"), &hash[..8])
}

/// An attempt is its test, retry and start. A run without any is known by its own start.
fn attempt_keys(header: &RunHeader, tests: &[Test]) -> Vec<Key> {
    let key = |test: &Test, attempt: &Attempt| {
        let key = Key::of([test.id.as_bytes(), &attempt.retry.to_le_bytes(), &attempt.start.to_le_bytes()]);
        // Result files tell whole seconds, which the runs of two plans or suites can share.
        if attempt.start % 1000 == 0 {
            Key::of([&key.0.to_le_bytes()[..], &attempt.duration.to_le_bytes(), &[attempt.ending as u8]])
        } else {
            key
        }
    };
    let mut keys =
        tests.iter().flat_map(|test| test.attempts.iter().map(move |attempt| key(test, attempt))).collect_vec();
    if keys.is_empty() {
        keys.push(Key::of([header.start.to_le_bytes()]));
    }
    keys.sort_unstable();
    keys
}

pub(super) fn overlaps(a: &RunHeader, b: &RunHeader) -> bool {
    let end = |run: &RunHeader| run.start.saturating_add_unsigned(run.duration);
    a.start <= end(b) && b.start <= end(a)
}

/// Both are sorted.
pub(super) fn contains(whole: &[Key], part: &[Key]) -> bool {
    !whole.iter().merge_join_by(part, Ord::cmp).any(|pair| matches!(pair, EitherOrBoth::Right(_)))
}

/// A run that arrives again keeps its number, and what was known of it then but is not now.
fn inherit(header: &mut RunHeader, stored: &RunHeader) {
    header.number = stored.number;
    header.supersedes.clone_from(&stored.supersedes);
    header.plan = header.plan.take().or_else(|| stored.plan.clone());
    if stored.build.commit.is_some() || header.build.commit.is_none() {
        header.build = stored.build.clone();
    }
}

fn digest(header: &RunHeader, tests: &[Test]) -> Result<Key> {
    let mut parts = vec![serde_json::to_vec(&(&header.plan, &header.problems, &header.build, header.status))?];
    parts.extend(
        tests
            .iter()
            .map(|test| [&test.key.0.to_le_bytes(), test.status.name().as_bytes(), test.reason.as_bytes()].concat()),
    );
    Ok(Key::of(parts))
}

/// Files are moved one by one, the header last, only when a folder of that name is there already.
fn move_into_place(draft: &Path, target: &Path) -> Result<()> {
    let moved = (|| {
        if !target.exists() {
            fs::create_dir_all(target.parent().unwrap_or(target))?;
            return fs::rename(draft, target);
        }
        let names: Vec<_> = fs::read_dir(draft)?.map_ok(|entry| entry.file_name()).try_collect()?;
        let header_last = names.iter().sorted_by_key(|name| *name == run_files::HEADER);
        header_last.into_iter().try_for_each(|name| fs::rename(draft.join(name), target.join(name)))
    })();
    moved.with_context(|| format!("cannot write {}", target.display()))
}
