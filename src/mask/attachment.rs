//! Masking inside attachments: text of any size, and the text in zips such as traces.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};

use anyhow::Result;
use tempfile::SpooledTempFile;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::{Scope, TypedSecrets};
use crate::text;

/// Text is masked a piece at a time, and a piece ends with a line unless that is absurdly long.
const PIECE: u64 = 1 << 20;
const LONGEST_LINE: u64 = 64 << 20;
const PREVIEW: usize = 32 << 10;
const GOES_ON: &str = "\n[… the file goes on …]";
const SPOOLED_IN_MEMORY: usize = 8 << 20;
/// Of what one zip inflates to. Masking would take minutes beyond it.
const INFLATED_LIMIT: u128 = 16 << 30;

pub fn is_zip(content_type: &str) -> bool {
    content_type == "application/zip"
}

/// A zip that can be read more than once. A large one lies in a file without a name, which nothing else can open.
pub struct Spool(SpooledTempFile);

impl Spool {
    pub fn of(mut reader: impl Read) -> io::Result<Self> {
        let mut file = tempfile::spooled_tempfile(SPOOLED_IN_MEMORY);
        io::copy(&mut reader, &mut file)?;
        Ok(Self(file))
    }

    /// Adds the secrets that a trace shows being typed or sent.
    pub fn add_secrets_to(&mut self, typed: &mut TypedSecrets) {
        let Ok(mut archive) = self.archive() else { return };
        for index in 0..archive.len() {
            let Ok(entry) = archive.by_index(index) else { continue };
            if entry.name().is_ok_and(|name| name.ends_with(".trace") || name.ends_with(".network")) {
                // A damaged entry is reported when it is copied.
                let _ = for_each_piece(entry, |piece| {
                    typed.add_from_trace(piece);
                    Ok(true)
                });
            }
        }
    }

    fn archive(&mut self) -> Result<ZipArchive<BufReader<&mut SpooledTempFile>>> {
        let archive = ZipArchive::new(BufReader::new(&mut self.0))?;
        let size: u128 = (0..archive.len())
            .filter_map(|index| archive.by_index_data(index).ok())
            .map(|entry| u128::from(entry.size()))
            .sum();
        anyhow::ensure!(size <= INFLATED_LIMIT, "it inflates to more than the limit of {} GB", INFLATED_LIMIT >> 30);
        Ok(archive)
    }
}

impl Scope<'_> {
    /// Copies an attachment, masking it if it is text, whatever its content type says.
    /// Returns a preview of the masked text, or `None` if it is no text.
    pub fn copy(self, reader: impl Read, out: &mut impl Write) -> io::Result<Option<String>> {
        let (mut is_text, mut preview) = (None, String::new());
        for_each_piece(reader, |piece| {
            if *is_text.get_or_insert_with(|| looks_like_text(piece)) {
                let masked = self.bytes(piece, true);
                if preview.is_empty() {
                    preview = text::cut_middle(&String::from_utf8_lossy(&masked), PREVIEW).into_owned();
                } else if !preview.ends_with(GOES_ON) {
                    preview += GOES_ON;
                }
                out.write_all(&masked)?;
            } else {
                out.write_all(piece)?;
            }
            Ok(true)
        })?;
        Ok(Some(preview).filter(|_| is_text == Some(true)))
    }

    /// Copies a zip. Entries without a secret are not compressed again.
    pub fn copy_zip(self, mut spool: Spool, out: &mut (impl Write + Seek)) -> Result<()> {
        if ZipArchive::new(&mut spool.0).is_err() {
            spool.0.rewind()?;
            return Ok(self.copy(spool.0, out).map(drop)?);
        }
        let mut archive = spool.archive()?;
        let mut copy = ZipWriter::new(out);
        for index in 0..archive.len() {
            if !self.has_secret(archive.by_index(index)?)? {
                copy.raw_copy_file(archive.by_index_raw(index)?)?;
                continue;
            }
            let entry = archive.by_index(index)?;
            let options = SimpleFileOptions::default()
                .compression_level(Some(2))
                .last_modified_time(entry.last_modified().unwrap_or_default())
                .large_file(entry.size() > u64::from(u32::MAX / 2));
            copy.start_file(entry.name()?, options)?;
            self.copy(entry, &mut copy)?;
        }
        copy.finish()?;
        Ok(())
    }

    fn has_secret(self, reader: impl Read) -> io::Result<bool> {
        let mut reader = BufReader::with_capacity(1024, reader);
        let mut found = false;
        if looks_like_text(reader.fill_buf()?) {
            for_each_piece(reader, |piece| {
                found = matches!(self.bytes(piece, true), Cow::Owned(_));
                Ok(!found)
            })?;
        }
        Ok(found)
    }
}

/// Images, video and archives have a NUL in their first bytes. PDF does not, but its offsets must not move.
fn looks_like_text(start: &[u8]) -> bool {
    !start.starts_with(b"%PDF") && !start[..start.len().min(512)].contains(&0)
}

/// Stops when `each` returns `false`.
fn for_each_piece(reader: impl Read, mut each: impl FnMut(&[u8]) -> io::Result<bool>) -> io::Result<()> {
    let (mut reader, mut piece) = (BufReader::new(reader), Vec::new());
    loop {
        piece.clear();
        if reader.by_ref().take(PIECE).read_to_end(&mut piece)? as u64 == PIECE {
            reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut piece)?;
        }
        if piece.is_empty() || !each(&piece)? {
            return Ok(());
        }
    }
}
