//! The files in one run's folder, and their format version.

use std::fmt;
use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Details, Outcome, StoredRun};
use crate::model::{Key, RunHeader, Test};

const FORMAT: u32 = 1;
pub const HEADER: &str = "run.json";
const OUTCOMES: &str = "outcomes";
const ATTEMPTS: &str = "attempts";
const TESTS: &str = "tests.json.zz";
pub const DETAIL: &str = "detail";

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
    pub fn new(header: RunHeader, digest: Key) -> Self {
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
    let tests = reading(&folder.join(TESTS), |path| {
        let mut json = Vec::new();
        std::io::copy(&mut ZlibDecoder::new(BufReader::new(File::open(path)?)), &mut json)?;
        Ok(serde_json::from_slice(&json)?)
    })?;
    Ok(StoredRun { header, tests, details: reading(&folder.join(DETAIL), Details::open)? })
}

pub fn read_outcomes(folder: &Path) -> Result<Vec<Outcome>> {
    reading(&folder.join(OUTCOMES), read_checked)
}

/// The sorted identities of the run's attempts.
pub fn read_attempts(folder: &Path) -> Result<Vec<Key>> {
    reading(&folder.join(ATTEMPTS), read_checked)
}

pub fn write_header(folder: &Path, header: &StoredHeader) -> Result<()> {
    writing(&folder.join(HEADER), |out| Ok(serde_json::to_writer(out, header)?))
}

pub fn write_results(folder: &Path, tests: &[Test], attempts: &[Key]) -> Result<()> {
    writing(&folder.join(OUTCOMES), |out| write_checked(out, &Outcome::of_tests(tests)))?;
    writing(&folder.join(ATTEMPTS), |out| write_checked(out, attempts))?;
    writing(&folder.join(TESTS), |out| {
        let mut json = BufWriter::with_capacity(1 << 16, ZlibEncoder::new(out, Compression::fast()));
        serde_json::to_writer(&mut json, tests)?;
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
fn write_checked<T: Serialize>(out: &mut dyn Write, values: &[T]) -> Result<()> {
    let bytes = postcard::to_stdvec(values)?;
    out.write_all(&bytes)?;
    Ok(out.write_all(&xxh3_64(&bytes).to_le_bytes())?)
}

fn read_checked<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let file = fs::read(path)?;
    let (bytes, checksum) = file.split_last_chunk().context("it is cut short")?;
    ensure!(xxh3_64(bytes) == u64::from_le_bytes(*checksum), "its checksum is wrong");
    Ok(postcard::from_bytes(bytes)?)
}
