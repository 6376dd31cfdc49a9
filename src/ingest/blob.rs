//! A blob report: a zip with `report.jsonl` and the attachments that it names.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use super::ahead::decode_ahead;
use super::playwright::{Decoder, read_line};
use super::{Files, NoFiles, Sink};
use crate::model::{Begin, Event};

/// Real events shrink about twentyfold; only a bomb reaches this.
const INFLATION_LIMIT: u64 = 500;
/// Below this size the ratio says nothing, and inflating is harmless.
const SMALL_ENTRY: u64 = 256 << 20;

type Archive = ZipArchive<BufReader<File>>;

pub struct Blob {
    archive: Archive,
    events: usize,
}

impl Blob {
    /// `None` for a sound zip that is no blob, such as a trace.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let archive = open_archive(path)?;
        let is_events = |name: &[u8]| name.ends_with(b".jsonl") && name.starts_with(b"report") && !name.contains(&b'/');
        let events = archive.file_names_raw().position(is_events);
        Ok(events.map(|events| Self { archive, events }))
    }

    pub fn read(mut self, path: &Path, has_spare_core: bool, sink: &mut Sink) -> Result<()> {
        let files = || Entries { path, archive: None };
        let mut decode = |sink: &mut Sink| {
            Decoder::default().read_all(&mut events(&mut self.archive, self.events)?, &mut files(), sink)
        };
        if has_spare_core { decode_ahead(decode, &mut files(), sink) } else { decode(sink) }
    }

    /// Reads no further than the planned tests.
    pub fn begin(mut self) -> Result<Begin> {
        let mut events = events(&mut self.archive, self.events)?;
        let (mut decoder, mut line, mut begin) = (Decoder::default(), Vec::new(), None);
        while begin.is_none() && read_line(&mut events, &mut line)? {
            decoder.line(&line, &mut NoFiles, &mut |event, _| {
                if let Event::Begin(found) = event {
                    begin = Some(*found);
                }
                Ok(())
            })?;
        }
        begin.context("it never begins")
    }
}

fn open_archive(path: &Path) -> Result<Archive> {
    ZipArchive::new(BufReader::new(File::open(path)?)).context("it is cut short, or no zip file")
}

fn events(archive: &mut Archive, index: usize) -> Result<BufReader<impl Read>> {
    let entry = entry(archive, index)?;
    Ok(BufReader::with_capacity(entry.limit().clamp(1, 256 << 10) as usize, entry))
}

/// An entry that inflates no further than it says, and says nothing absurd.
pub fn entry<R: Read + std::io::Seek>(archive: &mut ZipArchive<R>, index: usize) -> Result<std::io::Take<impl Read>> {
    let entry = archive.by_index(index)?;
    let size = entry.size();
    ensure!(
        size <= SMALL_ENTRY || size / entry.compressed_size().max(1) <= INFLATION_LIMIT,
        "an entry would inflate more than the limit of {INFLATION_LIMIT} times"
    );
    // One byte more, so that the reader reaches the end, where it checks the checksum.
    Ok(entry.take(size.saturating_add(1)))
}

/// A second handle on the zip, since the first is in the middle of the events.
struct Entries<'a> {
    path: &'a Path,
    archive: Option<Archive>,
}

impl Files for Entries<'_> {
    fn open(&mut self, path: &Path) -> Option<Box<dyn Read + '_>> {
        if self.archive.is_none() {
            self.archive = open_archive(self.path).ok();
        }
        let archive = self.archive.as_mut()?;
        let name = path.to_str()?;
        let index = archive.index_for_name(name).or_else(|| archive.index_for_name(&name.replace('/', "\\")))?;
        Some(Box::new(entry(archive, index).ok()?))
    }
}
