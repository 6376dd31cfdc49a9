//! Attachments, each stored once under the hash of its content.

use std::fs::File;
use std::io::{BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files;

#[derive(Clone, Debug)]
pub struct Attachments {
    folder: PathBuf,
}

impl Attachments {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where a stored attachment is, unless it is absent: pruned, or never on this machine.
    pub fn find(&self, file: &str) -> Option<PathBuf> {
        // Stores travel through caches and buckets, so a name from one must not lead out of the folder.
        let is_plain_name =
            !file.starts_with('.') && file.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.');
        Some(self.folder.join(file)).filter(|path| is_plain_name && path.is_file())
    }

    /// Whether [`Self::add`] gives such a name to some content of this type.
    pub fn could_name(file: &str, content_type: &str) -> bool {
        let is_hash = |hash: &str| hash.len() == 32 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
        file.split_once('.').is_some_and(|(hash, ending)| is_hash(hash) && ending == extension(content_type))
    }

    /// Stores what `write` writes, and returns its file name and size.
    pub fn add(
        &self,
        content_type: &str,
        write: impl FnOnce(&mut BufWriter<&File>) -> Result<()>,
    ) -> Result<(String, u64)> {
        files::create_ignored_folder(&self.folder)?;
        let temporary = files::temporary_in(&self.folder)?;
        let mut out = BufWriter::with_capacity(1 << 16, temporary.as_file());
        write(&mut out)?;
        let stored = (|| {
            out.flush()?;
            let mut file = out.into_parts().0;
            file.rewind()?;
            let mut hasher = blake3::Hasher::new();
            hasher.update_reader(BufReader::new(file))?;
            anyhow::Ok((format!("{}.{}", &hasher.finalize().to_hex()[..32], extension(content_type)), hasher.count()))
        })();
        let (name, size) = stored.with_context(|| format!("cannot write in {}", self.folder.display()))?;
        let path = self.folder.join(&name);
        if !path.exists() {
            temporary.persist(&path).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok((name, size))
    }
}

/// Browsers run the scripts in HTML, SVG and XML files, so those are stored as text.
fn extension(content_type: &str) -> &'static str {
    let essence = content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    match essence.as_str() {
        "image/png" => "png",
        "image/jpeg" | "image/jpg" => "jpg",
        "image/gif" => "gif",
        "image/webp" => "webp",
        "video/webm" => "webm",
        "video/mp4" => "mp4",
        "application/zip" => "zip",
        "application/pdf" => "pdf",
        "application/json" => "json",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet" => "xlsx",
        "application/vnd.openxmlformats-officedocument.wordprocessingml.document" => "docx",
        "text/csv" => "csv",
        other if other.starts_with("text/") || other.ends_with("xml") => "txt",
        _ => "dat",
    }
}
