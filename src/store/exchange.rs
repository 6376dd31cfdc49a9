//! Runs as zip files that travel between stores. What comes in is untrusted.

use std::fs::{self, File};
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::read::ZlibDecoder;
use itertools::Itertools;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::draft::{contains, overlaps};
use super::run_files::{self, ATTEMPTS, DETAIL, ELSEWHERE, HEADER, OUTCOMES, StoredHeader, TESTS};
use super::{Draft, Outcome, Store, StoredRun, state};
use crate::model::{Counts, Key, RunHeader};
use crate::{files, text};

/// Of a run's tests, and of each batch of its details.
const INFLATED_LIMIT: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parcel {
    /// All that history reads.
    Outcomes,
    /// Titles, errors, steps and output.
    Detail,
}

impl Parcel {
    /// In bytes.
    pub fn limit(self) -> u64 {
        match self {
            Self::Outcomes => 64 << 20,
            Self::Detail => 2 << 30,
        }
    }

    fn files(self) -> &'static [&'static str] {
        match self {
            Self::Outcomes => &[HEADER, OUTCOMES, ATTEMPTS],
            Self::Detail => &[DETAIL, TESTS],
        }
    }

    /// Takes only the files that belong in it, whatever else the zip has.
    fn unpack(self, zip: &[u8], folder: &Path) -> Result<()> {
        let mut archive = ZipArchive::new(Cursor::new(zip))?;
        files::create_folder(folder)?;
        let present = self.files().iter().filter_map(|name| Some((name, archive.index_for_name(name)?))).collect_vec();
        for (name, index) in present {
            let mut file = File::create(folder.join(name))?;
            let size = io::copy(&mut archive.by_index(index)?.take(self.limit()), &mut file)?;
            ensure!(size < self.limit(), "its {name} is larger than the limit of {} MB", self.limit() >> 20);
        }
        Ok(())
    }
}

/// Runs that have been checked, and wait to be added together.
pub struct Arrivals {
    store: Store,
    draft: Draft,
    runs: Vec<StoredHeader>,
}

impl Store {
    /// Tells apart the runs of one id that were judged or labelled differently.
    pub fn digest(&self, id: &str) -> Result<Key> {
        Ok(run_files::read_header(&self.run_folder(id))?.digest)
    }

    /// `None` for detail that this store does not have.
    pub fn pack(&self, id: &str, parcel: Parcel) -> Result<Option<Vec<u8>>> {
        let _lock = self.lock()?;
        let folder = self.run_folder(id);
        match parcel {
            Parcel::Outcomes => drop(self.outcomes(id)?),
            Parcel::Detail if !folder.join(TESTS).exists() => return Ok(None),
            Parcel::Detail => {}
        }
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for name in parcel.files().iter().filter(|name| folder.join(name).exists()) {
            zip.start_file(*name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))?;
            io::copy(&mut File::open(folder.join(name))?, &mut zip)?;
        }
        let packed = zip.finish()?.into_inner();
        ensure!((packed.len() as u64) < parcel.limit(), "it is larger than the limit of {} MB", parcel.limit() >> 20);
        Ok(Some(packed))
    }

    pub fn arrivals(&self) -> Result<Arrivals> {
        Ok(Arrivals { store: self.clone(), draft: self.draft()?, runs: Vec::new() })
    }

    pub fn has_detail(&self, id: &str) -> bool {
        self.run_folder(id).join(TESTS).exists()
    }

    /// Completes a run of which the store has the header and the outcomes.
    pub fn add_detail(&self, id: &str, zip: &[u8]) -> Result<()> {
        let draft = self.draft()?;
        let (unpacked, target) = (draft.scratch().join(id), self.run_folder(id));
        Parcel::Detail.unpack(zip, &unpacked)?;
        fs::copy(target.join(HEADER), unpacked.join(HEADER))?;
        check_inflation(BufReader::new(File::open(unpacked.join(TESTS))?))?;
        check_detail(&run_files::read_run(&unpacked)?, &self.outcomes(id)?)?;

        let _lock = self.lock()?;
        Parcel::Detail.files().iter().try_for_each(|name| fs::rename(unpacked.join(name), target.join(name)))?;
        let _ = fs::remove_file(target.join(ELSEWHERE));
        state::write(self, None)
    }
}

impl Arrivals {
    /// Checks a parcel of outcomes, and keeps it if its run is `wanted`. `id` must be a plain file name.
    pub fn receive(&mut self, id: &str, zip: &[u8], wanted: impl Fn(&RunHeader) -> bool) -> Result<()> {
        let folder = self.draft.scratch().join(id);
        Parcel::Outcomes.unpack(zip, &folder)?;
        let read = run_files::read_header(&folder).and_then(|stored| Ok((stored, run_files::read_outcomes(&folder)?)));
        // The error's outer part names the scratch folder, which means nothing to the user.
        let (mut stored, outcomes) = read.map_err(|error| anyhow::anyhow!("{}", error.root_cause()))?;
        let header = &mut stored.header;
        let mut counts = Counts::default();
        outcomes.iter().for_each(|outcome| counts.add(outcome.status, outcome.quarantined));
        ensure!(counts == header.counts, "its counts are not those of its outcomes");
        ensure!(text::timestamp(header.start).as_millisecond() == header.start, "its start is no time");
        let build = &mut header.build;
        for url in
            [&mut header.endform_report_url, &mut build.commit_url, &mut build.ci_url, &mut build.pull_request_url]
        {
            url.take_if(|url| !text::is_web_url(url));
        }
        // Its word is not taken for which runs it hides.
        header.supersedes.clear();
        if wanted(header) {
            fs::write(folder.join(ELSEWHERE), "")?;
            self.runs.push(stored);
        }
        Ok(())
    }

    /// Numbers the runs and adds them. Returns how many were new.
    ///
    /// `newcomer` is the id of a run that was stored a moment ago: it moves behind them, so that numbers follow time.
    pub fn commit(self, newcomer: Option<&str>) -> Result<usize> {
        let Self { store, draft, mut runs } = self;
        let _lock = store.lock()?;
        runs.retain(|run| !store.run_folder(&run.header.id).exists());
        if runs.is_empty() {
            return Ok(0);
        }
        state::mark_outdated(&store)?;
        runs.sort_by(|a, b| (a.header.start, &a.header.id).cmp(&(b.header.start, &b.header.id)));
        let listing = store.list()?;
        let before = listing.runs.iter().chain(&listing.superseded).sorted_by_key(|run| run.number).collect_vec();
        let mut all = before.iter().map(|run| (*run).clone()).collect_vec();
        let mut next = all.last().map_or(1, |run| run.number + 1);
        if let Some(newest) = all.last_mut().filter(|run| Some(&*run.id) == newcomer) {
            next = newest.number;
            newest.number += u32::try_from(runs.len())?;
        }
        all.extend(runs.iter().zip(next..).map(|(run, number)| RunHeader { number, ..run.header.clone() }));
        let folder = |index: usize, id: &str| {
            if index < before.len() { store.run_folder(id) } else { draft.scratch().join(id) }
        };
        link_superseded(&mut all, before.len(), |index, id| run_files::read_attempts(&folder(index, id)).ok());

        for (index, header) in all.into_iter().enumerate().filter(|(index, run)| before.get(*index) != Some(&run)) {
            let (from, to) = (folder(index, &header.id), store.run_folder(&header.id));
            let stored = StoredHeader::new(header, run_files::read_header(&from)?.digest);
            files::replace(&from.join(HEADER), |out| Ok(serde_json::to_writer(out, &stored)?))?;
            if from != to {
                files::create_folder(&store.results.join("runs"))?;
                fs::rename(from, &to).with_context(|| format!("cannot write {}", to.display()))?;
            }
        }
        state::write(&store, None)?;
        Ok(runs.len())
    }
}

/// Each run from `first_new` on supersedes, or is superseded by, any before it whose attempts say so.
fn link_superseded(runs: &mut [RunHeader], first_new: usize, attempts: impl Fn(usize, &str) -> Option<Vec<Key>>) {
    for (new, other) in (first_new..runs.len()).flat_map(|new| (0..new).map(move |other| (new, other))) {
        let both = || attempts(new, &runs[new].id).zip(attempts(other, &runs[other].id));
        let (whole, part) = match overlaps(&runs[new], &runs[other]).then(both).flatten() {
            Some((ours, theirs)) if contains(&theirs, &ours) => (other, new),
            Some((ours, theirs)) if contains(&ours, &theirs) => (new, other),
            _ => continue,
        };
        let id = runs[part].id.clone();
        runs[whole].supersedes.push(id);
    }
}

fn check_inflation(compressed: impl Read) -> Result<()> {
    let size = io::copy(&mut ZlibDecoder::new(compressed).take(INFLATED_LIMIT), &mut io::sink())?;
    ensure!(size < INFLATED_LIMIT, "it inflates beyond the limit of {} GB", INFLATED_LIMIT >> 30);
    Ok(())
}

/// Reports trust a run's indexes and links.
fn check_detail(run: &StoredRun, outcomes: &[Outcome]) -> Result<()> {
    let own = run.tests.iter().map(|test| (test.key, test.status)).sorted();
    ensure!(own.eq(outcomes.iter().map(|known| (known.key, known.status))), "its tests are not those of the run");
    let is_decided = |test: &crate::model::Test| test.deciding.is_none_or(|index| index < test.attempts.len());
    ensure!(run.tests.iter().all(is_decided), "a test is decided by an attempt that it lacks");
    for batch in 0..run.details.batch_count() {
        check_inflation(&run.details.compressed_batch(batch)?[..])?;
    }
    let mut reader = run.details.reader();
    for attempt in run.tests.iter().flat_map(|test| &test.attempts).sorted_by_key(|attempt| attempt.detail) {
        let steps = reader.get(attempt.detail)?.steps;
        let is_sound = attempt.source < run.header.sources.len()
            && attempt.trace_url.iter().chain(&attempt.otel_trace_url).all(|url| text::is_web_url(url))
            && steps.iter().enumerate().all(|(index, step)| step.parent.is_none_or(|parent| parent < index));
        ensure!(is_sound, "an attempt is not as Runform writes them");
    }
    Ok(())
}
