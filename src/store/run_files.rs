//! The files in one run's folder, and their format version.

use std::fmt;
use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::outcomes::Packed;
use super::{Details, Outcome, StoredRun};
use crate::files;
use crate::model::{Key, RunHeader, Source, Test};

const FORMAT: u32 = 1;
pub const HEADER: &str = "run.json";
pub const OUTCOMES: &str = "outcomes";
pub const ATTEMPTS: &str = "attempts";
pub const TESTS: &str = "tests.json.zz";
pub const DETAIL: &str = "detail";
const ATTACHMENTS: &str = "attachments";
const PRUNED: &str = "pruned";
/// Marks a pulled run whose detail is still in the shared history.
pub const ELSEWHERE: &str = "elsewhere";
/// Execution reports that cannot be written again from the run alone.
pub const EXPLANATIONS: &str = "explanations.jsonl";
/// What history does without.
pub const DETAIL_FILES: [&str; 4] = [TESTS, DETAIL, ATTEMPTS, EXPLANATIONS];

/// Only the header and the outcomes of the run with this number are left.
#[derive(Debug)]
pub struct Pruned {
    number: u32,
    is_elsewhere: bool,
}

impl fmt::Display for Pruned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = self.number;
        if self.is_elsewhere {
            write!(
                f,
                "the run @tr-{number} is in the shared history; `runform runs pull @tr-{number}` fetches its detail"
            )
        } else {
            write!(f, "the detail of the run @tr-{number} was pruned; only the history reports still count it")
        }
    }
}

impl std::error::Error for Pruned {}

/// A later version of Runform wrote this run.
#[derive(Debug)]
pub struct NewerFormat(u32);

impl fmt::Display for NewerFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "it has store format {}, and this Runform knows format {FORMAT}; upgrade Runform", self.0)
    }
}

impl std::error::Error for NewerFormat {}

#[derive(Serialize, Deserialize)]
pub struct StoredHeader {
    format: u32,
    /// Of the results, to tell a run that arrives again from one that was judged differently.
    pub digest: Key,
    #[serde(flatten)]
    pub header: RunHeader,
}

impl StoredHeader {
    /// Every command reads every header, and an Endform run has a source for each attempt. So a header keeps only
    /// the kinds of its many sources, and the whole list is stored with the tests.
    pub fn new(mut header: RunHeader, digest: Key) -> Self {
        const MANY_SOURCES: usize = 100;
        if header.sources.len() > MANY_SOURCES {
            let unnamed = header.sources.into_iter().map(|source| Source { name: String::new(), ..source });
            header.sources = unnamed.unique().collect();
        }
        Self { format: FORMAT, digest, header }
    }
}

pub fn read_header(folder: &Path) -> Result<StoredHeader> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    reading(&folder.join(HEADER), |path| {
        let json = fs::read(path)?;
        let Versioned { format } = serde_json::from_slice(&json)?;
        ensure!(format <= FORMAT, NewerFormat(format));
        let stored: StoredHeader = serde_json::from_slice(&json)?;
        ensure!(folder.ends_with(&stored.header.id), "it belongs to the run {}", stored.header.id);
        Ok(stored)
    })
}

pub fn read_run(folder: &Path) -> Result<StoredRun> {
    let header = read_header(folder)?.header;
    let is_elsewhere = folder.join(ELSEWHERE).exists();
    let is_left_out = is_elsewhere || folder.join(PRUNED).exists();
    ensure!(folder.join(TESTS).exists() || !is_left_out, Pruned { number: header.number, is_elsewhere });
    let (sources, tests) = reading(&folder.join(TESTS), |path| {
        let mut json = Vec::new();
        std::io::copy(&mut ZlibDecoder::new(BufReader::new(File::open(path)?)), &mut json)?;
        Ok(serde_json::from_slice(&json)?)
    })?;
    let details = reading(&folder.join(DETAIL), Details::open)?;
    Ok(StoredRun { header: RunHeader { sources, ..header }, tests, details })
}

pub fn read_outcomes(folder: &Path) -> Result<Vec<Outcome>> {
    reading(&folder.join(OUTCOMES), |path| read_checked::<Packed>(path)?.unpack())
}

/// The outcomes begin with their causes.
pub fn read_causes(folder: &Path) -> Result<Vec<Key>> {
    reading(&folder.join(OUTCOMES), read_checked)
}

/// The attachments that the run keeps in the store. Their list spares pruning from reading every run's tests.
pub fn read_attachments(folder: &Path) -> Vec<String> {
    let listed = read_checked(&folder.join(ATTACHMENTS));
    listed.or_else(|_| read_run(folder).map(|run| attachments_of(&run.tests))).unwrap_or_default()
}

pub fn write_attachments(folder: &Path, names: &[String]) -> Result<()> {
    files::replace(&folder.join(ATTACHMENTS), |out| write_checked(out, names))
}

fn attachments_of(tests: &[Test]) -> Vec<String> {
    let attachments = tests.iter().flat_map(|test| &test.attempts).flat_map(|attempt| &attempt.attachments);
    attachments.filter_map(|attachment| attachment.file.as_ref()).unique().cloned().collect()
}

pub fn remove_detail(folder: &Path) -> Result<()> {
    fs::write(folder.join(PRUNED), "")?;
    let mut present = DETAIL_FILES.iter().map(|name| folder.join(name)).filter(|path| path.exists());
    Ok(present.try_for_each(fs::remove_file)?)
}

/// The sorted identities of the run's attempts.
pub fn read_attempts(folder: &Path) -> Result<Vec<Key>> {
    reading(&folder.join(ATTEMPTS), read_checked)
}

pub fn write_header(folder: &Path, header: &StoredHeader) -> Result<()> {
    writing(&folder.join(HEADER), |out| Ok(serde_json::to_writer(out, header)?))
}

pub fn write_results(folder: &Path, sources: &[Source], tests: &[Test], attempts: &[Key]) -> Result<()> {
    writing(&folder.join(OUTCOMES), |out| write_checked(out, &Packed::of(tests)))?;
    write_attachments(folder, &attachments_of(tests))?;
    writing(&folder.join(ATTEMPTS), |out| write_checked(out, attempts))?;
    writing(&folder.join(TESTS), |out| {
        let mut json = BufWriter::with_capacity(1 << 16, ZlibEncoder::new(out, Compression::fast()));
        serde_json::to_writer(&mut json, &(sources, tests))?;
        json.into_inner().map_err(|failure| failure.into_error())?.finish()?;
        Ok(())
    })
}

fn reading<T>(path: &Path, read: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    read(path).with_context(|| format!("cannot read the stored run's {}", path.display()))
}

fn writing(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let written = File::create(path).map_err(anyhow::Error::from).and_then(|file| {
        let mut out = BufWriter::new(&file);
        write(&mut out)?;
        out.flush()?;
        Ok(file.sync_data()?)
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Postcard has no redundancy, so a checksum follows it: damage must not read as other results.
fn write_checked<T: Serialize + ?Sized>(out: &mut dyn Write, values: &T) -> Result<()> {
    let bytes = postcard::to_stdvec(values)?;
    out.write_all(&bytes)?;
    Ok(out.write_all(&xxh3_64(&bytes).to_le_bytes())?)
}

fn read_checked<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let file = fs::read(path)?;
    let (bytes, checksum) = file.split_last_chunk().context("it is cut short")?;
    ensure!(xxh3_64(bytes) == u64::from_le_bytes(*checksum), "its checksum is wrong");
    Ok(postcard::from_bytes(bytes)?)
}
