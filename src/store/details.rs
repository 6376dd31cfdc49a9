//! Attempts' details: JSON lines, compressed once in batches that the store and the page share.
//!
//! The file is a row of batches, each a zlib stream behind its length as four little-endian bytes.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::write::ZlibEncoder;

use crate::model::{Detail, DetailRef};

const BATCH_BYTES: usize = 512 * 1024;
const CACHED_BATCHES: usize = 4;

/// One run's batches.
#[derive(Default)]
pub struct Details {
    path: PathBuf,
    batches: Mutex<Batches>,
}

#[derive(Default)]
struct Batches {
    /// `None` once the run's detail has been pruned.
    file: Option<File>,
    /// The offset and length of each batch.
    places: Vec<(u64, usize)>,
    length: u64,
}

impl Details {
    pub(super) fn create(path: &Path) -> Result<Self> {
        let file = File::options().create_new(true).read(true).write(true).open(path)?;
        Ok(Self { path: path.to_owned(), batches: Mutex::new(Batches { file: Some(file), ..Batches::default() }) })
    }

    pub(super) fn open(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let mut file = File::open(path)?;
        let length = file.metadata()?.len();
        let (mut places, mut offset) = (Vec::new(), 0);
        while offset < length {
            let mut prefix = [0; 4];
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(&mut prefix)?;
            let size = u32::from_le_bytes(prefix);
            places.push((offset + 4, size as usize));
            offset += 4 + u64::from(size);
        }
        ensure!(offset == length, "it is cut short");
        Ok(Self { path: path.to_owned(), batches: Mutex::new(Batches { file: Some(file), places, length }) })
    }

    /// Zero once the run's detail has been pruned.
    pub fn batch_count(&self) -> usize {
        self.batches().places.len()
    }

    /// A zlib stream of JSON lines, each a [`Detail`].
    pub fn compressed_batch(&self, batch: usize) -> Result<Vec<u8>> {
        let mut batches = self.batches();
        let (offset, size) = *batches.places.get(batch).context("the run's detail is incomplete")?;
        let file = batches.file.as_mut().context("the run's detail was pruned")?;
        let mut bytes = vec![0; size];
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// A reader for one thread. It is quickest when asked in the order of the references.
    pub fn reader(&self) -> DetailReader<'_> {
        DetailReader { details: self, recent: VecDeque::new() }
    }

    pub(super) fn sync(&self) -> Result<()> {
        self.batches().file.as_ref().map_or(Ok(()), File::sync_data).with_context(|| self.cannot_write())
    }

    fn cannot_write(&self) -> String {
        format!("cannot write {}", self.path.display())
    }

    /// Adds a batch as [`Self::compressed_batch`] returns it, and gives its number.
    pub fn append(&self, compressed: &[u8]) -> Result<u32> {
        let mut batches = self.batches();
        let offset = batches.length;
        let file = batches.file.as_mut().context("the run's detail was pruned")?;
        file.seek(SeekFrom::Start(offset))?;
        file.write_all(&u32::try_from(compressed.len())?.to_le_bytes())?;
        file.write_all(compressed)?;
        batches.length += 4 + compressed.len() as u64;
        batches.places.push((offset + 4, compressed.len()));
        Ok(u32::try_from(batches.places.len() - 1)?)
    }

    fn batches(&self) -> MutexGuard<'_, Batches> {
        self.batches.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct DetailReader<'a> {
    details: &'a Details,
    recent: VecDeque<Inflated>,
}

struct Inflated {
    batch: u32,
    text: String,
    line_ends: Vec<usize>,
}

impl DetailReader<'_> {
    /// An empty detail if the run's detail has been pruned.
    pub fn get(&mut self, reference: DetailRef) -> Result<Detail> {
        if self.details.batch_count() == 0 {
            return Ok(Detail::default());
        }
        let cached = self.recent.iter().position(|inflated| inflated.batch == reference.batch);
        let inflated = match cached.and_then(|position| self.recent.remove(position)) {
            Some(inflated) => inflated,
            None => self.inflate(reference.batch).context("the run's stored detail is damaged")?,
        };
        self.recent.truncate(CACHED_BATCHES - 1);
        self.recent.push_front(inflated);
        let (Inflated { text, line_ends, .. }, line) = (&self.recent[0], reference.line as usize);
        let end = *line_ends.get(line).context("the run's stored detail is incomplete")?;
        let start = line.checked_sub(1).map_or(0, |previous| line_ends[previous]);
        Ok(serde_json::from_str(&text[start..end])?)
    }

    fn inflate(&self, batch: u32) -> Result<Inflated> {
        let compressed = self.details.compressed_batch(batch as usize)?;
        let mut text = String::with_capacity(BATCH_BYTES + BATCH_BYTES / 8);
        flate2::bufread::ZlibDecoder::new(&compressed[..]).read_to_string(&mut text)?;
        Ok(Inflated { batch, line_ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect(), text })
    }
}

/// Gathers one thread's details into batches.
///
/// A batch learns its place in the file only when it is written, so `add` numbers batches locally,
/// and `finish` returns the number in the file for each of those.
#[derive(Default)]
pub struct DetailBatcher {
    /// Attempts with errors are batched apart, so that whoever wants only those inflates little.
    open: [OpenBatch; 2],
    in_file: Vec<u32>,
}

#[derive(Default)]
struct OpenBatch {
    lines: Vec<u8>,
    next: DetailRef,
}

impl DetailBatcher {
    pub fn add(&mut self, detail: &Detail, details: &Details) -> Result<DetailRef> {
        let batch = &mut self.open[usize::from(!detail.errors.is_empty())];
        if batch.lines.is_empty() {
            batch.next = DetailRef { batch: u32::try_from(self.in_file.len())?, line: 0 };
            self.in_file.push(0);
        }
        let reference = batch.next;
        batch.next.line += 1;
        serde_json::to_writer(&mut batch.lines, detail)?;
        batch.lines.push(b'\n');
        if batch.lines.len() >= BATCH_BYTES {
            batch.write(details, &mut self.in_file)?;
        }
        Ok(reference)
    }

    pub fn finish(mut self, details: &Details) -> Result<Vec<u32>> {
        for batch in self.open.iter_mut().filter(|batch| !batch.lines.is_empty()) {
            batch.write(details, &mut self.in_file)?;
        }
        Ok(self.in_file)
    }
}

impl OpenBatch {
    fn write(&mut self, details: &Details, in_file: &mut [u32]) -> Result<()> {
        let mut encoder = ZlibEncoder::new(Vec::with_capacity(self.lines.len() / 6), Compression::new(2));
        encoder.write_all(&self.lines)?;
        in_file[self.next.batch as usize] =
            details.append(&encoder.finish()?).with_context(|| details.cannot_write())?;
        self.lines.clear();
        Ok(())
    }
}
