//! The lines that are on their way to a server. They stay in the store until the server has them all.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use bytesize::ByteSize;
use tempfile::SpooledTempFile;

use super::Labels;
use super::part::{Entry, Part};
use super::stream::Line;
use crate::files;
use crate::model::Key;
use crate::store::Store;

/// The most that a server takes in one request, and so in one line.
pub const BATCH_LIMIT: u64 = 64 << 20;
const USUAL_BATCH: u64 = 512 << 10;

/// Locked for as long as a clone of it lives.
#[derive(Clone)]
pub struct Outbox {
    /// Streams with one run id, plan and suite make one run.
    pub run: Key,
    pub stream: Key,
    path: PathBuf,
    file: Arc<Mutex<File>>,
}

fn folder(store: &Store) -> PathBuf {
    store.folder().join("outbox")
}

impl Outbox {
    pub fn create(store: &Store, run_id: &str, labels: &Labels) -> Result<Self> {
        let names = [&labels.plan, &labels.suite].map(|name| name.as_deref().unwrap_or_default());
        let (run, stream) = (Key::of(names.into_iter().chain([run_id])), Key::of([uuid::Uuid::new_v4()]));
        // Under the store's lock, so that nobody finds it between its creation and its own lock.
        let _lock = store.lock()?;
        files::create_folder(&folder(store))?;
        let path = folder(store).join(format!("{run}-{stream}.jsonl"));
        let outbox = Self { run, stream, file: Arc::new(Mutex::new(files::lock(&path)?)), path };
        outbox.write(&Line::RunId(run_id.into()))?;
        Ok(outbox)
    }

    /// Those that earlier commands could not deliver.
    pub fn left_over(store: &Store) -> Result<Vec<Self>> {
        let Ok(entries) = fs::read_dir(folder(store)) else { return Ok(Vec::new()) };
        let _lock = store.lock()?;
        let open = |path: PathBuf| {
            let (run, stream) = path.file_name()?.to_str()?.strip_suffix(".jsonl")?.split_once('-')?;
            let (run, stream) = (run.parse().ok()?, stream.parse().ok()?);
            let file = File::open(&path).ok().filter(|file| file.try_lock().is_ok())?;
            Some(Self { run, stream, path, file: Arc::new(Mutex::new(file)) })
        };
        let files = entries.flatten().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
        Ok(files.filter_map(|entry| open(entry.path())).collect())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Some whole lines from `offset` on; none at the end.
    pub fn batch_at(&self, offset: u64) -> Result<Vec<u8>> {
        let (mut file, mut batch) = (self.file(), Vec::new());
        file.seek(SeekFrom::Start(offset))?;
        (&*file).take(USUAL_BATCH).read_to_end(&mut batch)?;
        if !batch.contains(&b'\n') {
            BufReader::new(&*file).read_until(b'\n', &mut batch)?;
        }
        batch.truncate(memchr::memrchr(b'\n', &batch).map_or(0, |end| end + 1));
        Ok(batch)
    }

    pub fn remove(self) -> Result<()> {
        fs::remove_file(&self.path).with_context(|| format!("cannot remove {}", self.path.display()))
    }

    pub(super) fn write(&self, line: &Line<&Entry>) -> Result<()> {
        self.append(&mut &within_limit(line)?[..])
    }

    fn append(&self, lines: &mut impl Read) -> Result<()> {
        std::io::copy(lines, &mut *self.file())
            .map(drop)
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn file(&self) -> MutexGuard<'_, File> {
        self.file.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One input's lines. Inputs are read in parallel, so each enters the outbox when it is whole.
pub(super) struct Parcel<'a> {
    outbox: &'a Outbox,
    lines: SpooledTempFile,
}

impl<'a> Parcel<'a> {
    pub fn new(outbox: &'a Outbox) -> Self {
        Self { outbox, lines: SpooledTempFile::new(1 << 20) }
    }

    pub fn add(&mut self, entry: &Entry) -> Result<()> {
        self.lines.write_all(&within_limit(&Line::Entry(entry))?).context("cannot write a temporary file")
    }

    pub fn post(mut self, part: &Part) -> Result<()> {
        let name = Line::Part(part.name.clone()).encode()?;
        let damage = part.damage.clone().map(|why| Line::Damage(why).encode()).transpose()?.unwrap_or_default();
        self.lines.rewind()?;
        self.outbox.append(&mut name.chain(self.lines).chain(&damage[..]))
    }
}

/// One line that no server takes must not hold up those behind it.
fn within_limit(line: &Line<&Entry>) -> Result<Vec<u8>> {
    let json = line.encode()?;
    if json.len() as u64 + USUAL_BATCH <= BATCH_LIMIT {
        return Ok(json);
    }
    Line::Damage(format!("an event is larger than a server's limit of {}", ByteSize(BATCH_LIMIT))).encode()
}
