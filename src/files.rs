//! Reading people's files, and writing ours whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

use crate::text;

const TEMPORARY_PREFIX: &str = ".runform-unfinished-";

/// Reads a text file: UTF-8, or whatever its byte-order mark says.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed, "{} is not UTF-8 text; save it as UTF-8", path.display());
    Ok(text.into_owned())
}

/// Refuses a path that is no file, naming the file beside it that it most resembles.
pub fn require(kind: &str, path: &Path) -> Result<()> {
    ensure!(!path.is_dir(), "the {kind} {} is a folder", path.display());
    if path.exists() {
        return Ok(());
    }
    let siblings = fs::read_dir(folder_of(path)).into_iter().flatten().flatten().filter(|entry| entry.path().is_file());
    let names: Vec<String> = siblings.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let nearest =
        text::nearest(&path.file_name().unwrap_or_default().to_string_lossy(), names.iter().map(|name| &**name));
    let advice = nearest.map(|name| format!("; did you mean {}?", path.with_file_name(name).display()));
    bail!("the {kind} {} does not exist{}", path.display(), advice.unwrap_or_default())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Creates a folder and its parents.
pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create the folder {}", path.display()))
}

/// Creates a folder that git ignores, with all that is in it.
pub fn create_ignored_folder(path: &Path) -> Result<()> {
    let marker = path.join(".gitignore");
    if marker.exists() { Ok(()) } else { replace(&marker, |out| Ok(out.write_all(b"*\n")?)) }
}

/// A temporary file in `folder` with ordinary permissions, to be renamed once it is whole.
pub fn temporary_in(folder: &Path) -> Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(folder, |path| File::create_new(path))
        .with_context(|| format!("cannot write in {}", folder.display()))
}

/// A temporary file in `folder` with what `write` writes.
pub fn write_temporary(
    folder: &Path,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>,
) -> Result<NamedTempFile> {
    let file = temporary_in(folder)?;
    let mut out = BufWriter::with_capacity(1 << 16, file.as_file());
    write(&mut out)?;
    out.flush()?;
    drop(out);
    Ok(file)
}

/// Removes the temporary files that a killed process left. The caller holds the folder's lock.
pub fn remove_temporaries(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX)) {
        let _ = fs::remove_file(entry.path());
    }
}

/// Writes a file beside `path` and renames it into place, so that readers see the old or the new, never a part.
pub fn replace(path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
    let folder = folder_of(path);
    create_folder(folder)?;
    write_temporary(folder, write)
        .and_then(|file| Ok(file.persist(path).map(drop).map_err(|failure| failure.error)?))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Replaces a small file's content in place, which costs a tenth of a rename or a truncation on ext4.
/// A link is replaced instead, so that nothing changes under another name.
pub fn overwrite(path: &Path, content: &[u8]) -> std::io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW);
    let opened = options.write(true).create(true).open(path).and_then(|file| Ok((file.metadata()?, file)));
    match opened {
        Ok((found, mut file)) if !has_other_names(&found) => {
            file.write_all(content)?;
            if found.len() > content.len() as u64 { file.set_len(content.len() as u64) } else { Ok(()) }
        }
        Err(error) if !path.is_symlink() => Err(error),
        _ => fs::remove_file(path).and_then(|()| fs::write(path, content)),
    }
}

#[cfg(unix)]
fn has_other_names(file: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

#[cfg(not(unix))]
fn has_other_names(_: &fs::Metadata) -> bool {
    false
}

/// Waits for the operating system's lock on `path`. It is released on drop, or when the process dies.
pub fn lock(path: &Path) -> Result<File> {
    let locked = File::options().create(true).append(true).read(true).open(path).and_then(|file| {
        file.lock()?;
        Ok(file)
    });
    locked.with_context(|| format!("cannot lock {}", path.display()))
}
