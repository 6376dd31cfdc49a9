//! Removing what the user no longer wants kept: attachments first, then detail, then whole runs.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::{Listing, Pruned, Store, draft, run_files};
use crate::model::RunHeader;
use crate::settings::{Keep, Reach, Settings, Size};

#[derive(Debug, Default)]
pub struct Pruning<'a> {
    /// What ages are measured from.
    pub now: i64,
    /// The id of a run to leave whole, such as the one that was just merged.
    pub spare: Option<&'a str>,
    /// Also removes the runs that cannot be read.
    pub damaged: bool,
    pub dry_run: bool,
}

#[derive(Debug, Default, PartialEq)]
pub struct Removed {
    pub runs: usize,
    /// Runs that lost their detail and stay in the history.
    pub details: usize,
    pub attachments: usize,
    pub bytes: u64,
    /// The size of what stays.
    pub bytes_left: u64,
    /// A run is being recorded and may need any attachment, so none was removed.
    pub attachments_wait: bool,
}

/// How much of a run stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Nothing,
    Outcomes,
    Detail,
    Attachments,
}

struct Entry {
    id: String,
    level: Level,
    /// No limit takes it lower.
    least: Level,
    /// The entry of the run that supersedes it.
    container: Option<usize>,
    attachments: Vec<String>,
    bytes: u64,
    detail_bytes: u64,
}

impl Entry {
    fn bytes_left(&self) -> u64 {
        match self.level {
            Level::Nothing => 0,
            Level::Outcomes => self.bytes - self.detail_bytes,
            Level::Detail | Level::Attachments => self.bytes,
        }
    }

    fn attachments_left(&self) -> &[String] {
        if self.level == Level::Attachments { &self.attachments } else { &[] }
    }
}

impl Store {
    /// Applies the `keep` setting.
    pub fn prune(&self, settings: &Settings, pruning: &Pruning) -> Result<Removed> {
        if !self.results.exists() {
            return Ok(Removed::default());
        }
        let _lock = self.lock()?;
        let files: HashMap<String, u64> =
            sizes(self.attachments.folder()).filter(|(name, _)| name != ".gitignore").collect();
        let mut entries = self.entries(settings, pruning)?;
        if let Some(Size(most)) = settings.keep.size {
            shrink(&mut entries, &files, most);
        }
        for index in 0..entries.len() {
            // Alone, a superseded run would come back into the history.
            if let Some(container) = entries[index].container {
                entries[index].level = entries[index].level.min(entries[container].level);
            }
        }

        let mut removed = Removed::default();
        for entry in entries.iter().sorted_by_key(|entry| entry.container.is_none()) {
            removed.runs += usize::from(entry.level == Level::Nothing);
            removed.details += usize::from(entry.level == Level::Outcomes && entry.detail_bytes > 0);
            removed.bytes += entry.bytes - entry.bytes_left();
            removed.bytes_left += entry.bytes_left();
            if !pruning.dry_run {
                let folder = self.run_folder(&entry.id);
                self.cut_down(entry, &folder).with_context(|| format!("cannot prune {}", folder.display()))?;
            }
        }
        let needed: HashSet<&String> = entries.iter().flat_map(Entry::attachments_left).collect();
        // Drafts and journals start under the store's lock, so none can appear meanwhile.
        let has_files = |folder: &str| sizes(&self.results.join(folder)).next().is_some();
        let is_recording = draft::any_in_progress(self) || has_files("journals") || has_files("outbox");
        for (name, bytes) in &files {
            if needed.contains(name) || is_recording {
                removed.attachments_wait |= !needed.contains(name);
                removed.bytes_left += bytes;
                continue;
            }
            removed.attachments += 1;
            removed.bytes += bytes;
            if !pruning.dry_run {
                let path = self.attachments.folder().join(name);
                fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
            }
        }
        Ok(removed)
    }

    /// The names of the runs' folders whose headers cannot be read.
    pub fn unlisted(&self, listing: &Listing) -> Vec<String> {
        let listed: HashSet<&str> = listing.runs.iter().chain(&listing.superseded).map(|run| &*run.id).collect();
        let folders = fs::read_dir(self.results.join("runs")).into_iter().flatten().flatten();
        let names =
            folders.filter(|entry| entry.path().is_dir()).filter_map(|entry| entry.file_name().into_string().ok());
        names.filter(|name| !listed.contains(&**name)).sorted().collect()
    }

    /// Every run with the level that counts and ages leave it: the history, oldest first, then the rest.
    fn entries(&self, settings: &Settings, pruning: &Pruning) -> Result<Vec<Entry>> {
        let listing = self.list()?;
        let runs = listing.runs.iter().collect_vec();
        let default_branch = settings.default_branch_of(&runs);
        let mut entries = Vec::new();
        let mut newer_runs = HashMap::default();
        let mut has_baseline = HashSet::default();
        for run in runs.iter().rev() {
            if pruning.damaged && self.is_damaged(&run.id) {
                entries.push(self.entry(&run.id, Level::Nothing, Level::Nothing));
                continue;
            }
            // Suites that share the store and the plan each have a latest run.
            let series = (&run.plan, run.sources.iter().map(|source| &source.suite).unique().sorted().collect_vec());
            let newer = *newer_runs.entry(series.clone()).and_modify(|count| *count += 1).or_insert(0);
            let is_baseline = is_on(run, default_branch) && has_baseline.insert(series);
            let least = match is_baseline {
                _ if newer == 0 || pruning.spare == Some(&run.id) => Level::Attachments,
                true => Level::Outcomes,
                false => Level::Nothing,
            };
            entries.push(self.entry(&run.id, level(&settings.keep, newer, pruning.now - run.start), least));
        }
        entries.reverse();
        for run in &listing.superseded {
            let container = runs.iter().position(|other| other.supersedes.contains(&run.id));
            entries.push(Entry { container, ..self.entry(&run.id, Level::Attachments, Level::Nothing) });
        }
        let unreadable = if pruning.damaged { Level::Nothing } else { Level::Attachments };
        entries.extend(self.unlisted(&listing).iter().map(|id| self.entry(id, unreadable, unreadable)));
        Ok(entries)
    }

    fn is_damaged(&self, id: &str) -> bool {
        self.outcomes(id).is_err() || self.open(id).is_err_and(|error| !error.is::<Pruned>())
    }

    fn entry(&self, id: &str, level: Level, least: Level) -> Entry {
        let folder = self.run_folder(id);
        let files = sizes(&folder).collect_vec();
        let detail = files.iter().filter(|(name, _)| run_files::DETAIL_FILES.contains(&&**name));
        Entry {
            id: id.into(),
            level: level.max(least),
            least,
            container: None,
            attachments: run_files::read_attachments(&folder),
            bytes: files.iter().map(|(_, bytes)| bytes).sum(),
            detail_bytes: detail.map(|(_, bytes)| bytes).sum(),
        }
    }

    fn cut_down(&self, entry: &Entry, folder: &Path) -> Result<()> {
        if entry.level == Level::Nothing {
            return draft::discard(self, folder);
        }
        if entry.level < Level::Attachments && !entry.attachments.is_empty() {
            run_files::write_attachments(folder, &[])?;
        }
        if entry.level < Level::Detail && entry.detail_bytes > 0 {
            run_files::remove_detail(folder)?;
        }
        Ok(())
    }
}

fn is_on(run: &RunHeader, branch: Option<&str>) -> bool {
    let build = &run.build;
    branch.is_some() && build.branch.as_deref() == branch && build.is_as_committed() && !build.is_pull_request()
}

fn level(keep: &Keep, newer_runs: usize, age: i64) -> Level {
    let limits = [(keep.runs, Level::Nothing), (keep.detail, Level::Outcomes), (keep.attachments, Level::Detail)];
    let exceeded = limits.into_iter().find(|(limit, _)| !limit.unwrap_or(Reach::All).covers(newer_runs, age));
    exceeded.map_or(Level::Attachments, |(_, level)| level)
}

/// Lowers the levels, superseded and old runs first, until at most `most` bytes stay.
fn shrink(entries: &mut [Entry], files: &HashMap<String, u64>, most: u64) {
    let mut users = entries.iter().flat_map(Entry::attachments_left).cloned().counts();
    let size_of = |name: &String| files.get(name).copied().unwrap_or_default();
    let mut total = entries.iter().map(Entry::bytes_left).chain(users.keys().map(size_of)).sum::<u64>();
    let (superseded, history): (Vec<_>, Vec<_>) = (0..entries.len()).partition(|&at| entries[at].container.is_some());
    let steps = [Level::Detail, Level::Outcomes, Level::Nothing].into_iter().cartesian_product(history);
    for (level, index) in superseded.into_iter().map(|index| (Level::Nothing, index)).chain(steps) {
        if total <= most {
            break;
        }
        let entry = &mut entries[index];
        if level < entry.least || level >= entry.level {
            continue;
        }
        for name in entry.attachments_left() {
            let users = users.entry(name.clone()).and_modify(|users| *users -= 1).or_default();
            total -= if *users == 0 { size_of(name) } else { 0 };
        }
        total -= entry.bytes_left();
        entry.level = level;
        total += entry.bytes_left();
    }
}

fn sizes(folder: &Path) -> impl Iterator<Item = (String, u64)> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        let metadata = entry.metadata().ok().filter(fs::Metadata::is_file)?;
        Some((entry.file_name().into_string().ok()?, metadata.len()))
    })
}
