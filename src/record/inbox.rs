//! The streams that shards send for one run: a folder with a copy of each shard's outbox.
//!
//! A stream's length is its acknowledgement, so a restart forgets nothing and a resend adds nothing.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use itertools::Itertools;
use rayon::prelude::*;

use super::part::Entry;
use super::progress::{Progress, as_one_of_several};
use super::stream::{self, Line};
use super::{Labels, commit};
use crate::error::Usage;
use crate::model::Key;
use crate::store::{Committed, Draft, Store};
use crate::{files, text};

const STREAM_LIMIT: usize = 2_000;
const BYTES_LIMIT: u64 = 16 << 30;
const SIZE_LIMIT: usize = 2_000_000;

/// Whole lines that have been read and made harmless.
pub struct Batch<'a> {
    bytes: &'a [u8],
    lines: Vec<Line>,
}

impl<'a> Batch<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        ensure!(bytes.is_empty() || bytes.ends_with(b"\n"), Usage("the last line has no end".into()));
        let read = |(index, json)| {
            summary(json).map_err(|error| Usage(format!("line {} of the request is no event: {error}", index + 1)))
        };
        Ok(Self { bytes, lines: bytes.split_inclusive(|byte| *byte == b'\n').enumerate().map(read).try_collect()? })
    }
}

/// Details are checked, but only read again from the disk.
fn summary(json: &[u8]) -> serde_json::Result<Line> {
    let mut line = Line::decode(json)?;
    if let Line::Entry(Entry::Attempt(_, detail)) = &mut line {
        **detail = Default::default();
    }
    Ok(line)
}

#[derive(Default)]
pub struct Stream {
    pub length: u64,
    /// Its sender has no more lines or attachments.
    pub closed: bool,
    /// The attachments that it names and the store lacks, with their content types.
    pub wanted: BTreeMap<String, String>,
}

/// An error that is a [`Usage`] is the sender's fault.
pub struct Inbox {
    pub progress: Progress,
    pub streams: BTreeMap<Key, Stream>,
    folder: PathBuf,
    store: Store,
    /// Keeps pruning from attachments that no stored run names yet.
    _recording: Draft,
}

impl Inbox {
    /// Takes up what is in `folder` already.
    pub fn open(store: &Store, folder: &Path) -> Result<Self> {
        files::create_folder(folder)?;
        let mut inbox = Self {
            progress: Progress::default(),
            streams: BTreeMap::new(),
            folder: folder.into(),
            store: store.clone(),
            _recording: store.draft()?,
        };
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if let Some(key) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".jsonl")?.parse().ok()) {
                inbox.take_up(key, &path).with_context(|| format!("cannot read {}", path.display()))?;
            }
        }
        Ok(inbox)
    }

    /// Adds the batch if it starts where the stream ends, and else leaves it to the sender to start there.
    pub fn append(&mut self, key: Key, offset: u64, batch: Batch) -> Result<()> {
        let (length, closed) = self.streams.get(&key).map_or((0, false), |stream| (stream.length, stream.closed));
        if offset != length || batch.bytes.is_empty() {
            return Ok(());
        }
        ensure!(!closed, Usage("the stream is closed".into()));
        let past = |limit: String| Usage(format!("the run has reached the limit of {limit}"));
        ensure!(length > 0 || self.streams.len() < STREAM_LIMIT, past(text::plural(STREAM_LIMIT, "stream")));
        ensure!(self.revision() < BYTES_LIMIT, past(ByteSize(BYTES_LIMIT).to_string()));
        ensure!(self.progress.size < SIZE_LIMIT, past(format!("{} tests and attempts", text::number(SIZE_LIMIT))));
        let path = self.path(key);
        let written = File::options().create(true).truncate(false).write(true).open(&path).and_then(|mut file| {
            // Cuts off what a kill or a full disk left of the last batch.
            file.set_len(length)?;
            file.seek(SeekFrom::End(0))?;
            file.write_all(batch.bytes)
        });
        written.with_context(|| format!("cannot write {}", path.display()))?;
        self.streams.entry(key).or_default().length += batch.bytes.len() as u64;
        batch.lines.into_iter().for_each(|line| self.note(key, line));
        Ok(())
    }

    /// Closes the stream if it is `length` long. Its sender then drops its own copy, so this one goes to the disk.
    pub fn close(&mut self, key: Key, length: u64) -> Result<()> {
        let path = self.path(key);
        if let Some(stream) = self.streams.get_mut(&key).filter(|stream| stream.length == length) {
            let closed = File::options().append(true).open(&path).and_then(|file| file.sync_data());
            closed
                .and_then(|()| File::create(path.with_extension("closed")))
                .with_context(|| format!("cannot write {}", path.display()))?;
            stream.closed = true;
        }
        Ok(())
    }

    /// Grows with every line.
    pub fn revision(&self) -> u64 {
        self.streams.values().map(|stream| stream.length).sum()
    }

    /// [`Self::revision`] of an inbox that is not open.
    pub fn revision_in(folder: &Path) -> u64 {
        let files = fs::read_dir(folder).into_iter().flatten().flatten();
        let streams = files.filter(|file| file.path().extension().is_some_and(|extension| extension == "jsonl"));
        streams.filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum()
    }

    pub fn open_streams(&self) -> usize {
        self.streams.values().filter(|stream| !stream.closed).count()
    }

    /// The streams as they are now, to be stored while more arrives.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.streams.iter().map(|(key, stream)| (self.path(*key), stream.length)).collect())
    }

    fn take_up(&mut self, key: Key, path: &Path) -> Result<()> {
        let (mut reader, mut json) = (BufReader::new(File::open(path)?), Vec::new());
        self.streams.entry(key).or_default().closed = path.with_extension("closed").exists();
        while reader.read_until(b'\n', &mut json)? > 0 && json.ends_with(b"\n") {
            self.streams.entry(key).or_default().length += json.len() as u64;
            // Storing the run names a line that cannot be read.
            summary(&json).into_iter().for_each(|line| self.note(key, line));
            json.clear();
        }
        Ok(())
    }

    fn note(&mut self, key: Key, line: Line) {
        if let Line::Entry(Entry::Attempt(tried, _)) = &line {
            let named = tried.attempt.attachments.iter().filter_map(|attachment| {
                let file = attachment.file.clone().filter(|file| self.store.attachments.find(file).is_none())?;
                Some((file, attachment.content_type.clone()))
            });
            self.streams.entry(key).or_default().wanted.extend(named);
        }
        self.progress.note(key, line);
    }

    fn path(&self, key: Key) -> PathBuf {
        self.folder.join(format!("{key}.jsonl"))
    }
}

pub struct Snapshot(Vec<(PathBuf, u64)>);

impl Snapshot {
    /// Stores one run of all streams, in place of the run `earlier`. `None` if none of them has begun.
    pub fn commit(self, store: &Store, earlier: Option<String>) -> Result<Option<Committed>> {
        let draft = store.draft()?.replacing(earlier);
        let read = |(path, length): &(PathBuf, u64)| {
            let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
            stream::read(BufReader::with_capacity(1 << 16, file.take(*length)), &draft.details)
        };
        let (parts, labels): (Vec<_>, Vec<_>) = self.0.par_iter().map(read).collect::<Result<_>>()?;
        let mut parts = parts.into_iter().flatten().collect_vec();
        if parts.iter().all(|part| part.begin.is_none()) {
            return Ok(None);
        }
        for part in &mut parts {
            part.begin.iter_mut().for_each(|begin| as_one_of_several(begin, &mut part.name));
        }
        parts.sort_by_cached_key(|part| (part.name.clone(), part.span_of_tries()));
        for namesakes in parts.chunk_by_mut(|a, b| a.name == b.name) {
            (1..namesakes.len()).for_each(|index| namesakes[index].name += &format!(" ({})", index + 1));
        }
        commit(draft, parts, labels.into_iter().reduce(Labels::joined).unwrap_or_default()).map(Some)
    }
}
