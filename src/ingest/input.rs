//! Finding what to merge among the files and folders that the user names.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::{DirEntry, WalkDir};

use super::blob::Blob;
use super::{Sink, kept_events};

/// Folders that hold zips, but never the user's blobs.
const PASSED_OVER: [&str; 3] = [".git", ".testform", "node_modules"];

#[derive(Clone, Debug)]
pub struct Input {
    pub path: PathBuf,
    /// As reports name it: its path below the folder that it was found in.
    pub name: String,
    pub size: u64,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Zip,
    KeptEvents,
}

/// What reading an input found it to be.
#[derive(Debug, PartialEq)]
pub enum Found {
    Results,
    /// A sound zip of something else, such as a trace.
    OtherZip,
}

impl Input {
    pub fn read(&self, sink: &mut Sink) -> Result<Found> {
        match self.kind {
            Kind::KeptEvents => kept_events::read(&self.path, sink)?,
            Kind::Zip => match Blob::open(&self.path)? {
                Some(blob) => blob.read(&self.path, sink)?,
                None => return Ok(Found::OtherZip),
            },
        }
        Ok(Found::Results)
    }

    pub fn is_kept_events(&self) -> bool {
        self.kind == Kind::KeptEvents
    }
}

/// Every input once. A named file that holds no results is an error, found before anything is stored.
pub fn find_inputs(paths: &[PathBuf], is_report_folder: impl Fn(&Path) -> bool) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for path in paths {
        let metadata = path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        if metadata.is_dir() {
            add_folder(path, paths.len() > 1, &is_report_folder, &mut inputs)?;
        } else {
            let kind = kind_of_named(path).with_context(|| format!("cannot merge {}", path.display()))?;
            let name = if path.is_absolute() { path.file_name().map_or(path.as_path(), Path::new) } else { path };
            inputs.push(Input { path: path.clone(), name: display(name), size: metadata.len(), kind });
        }
    }
    if paths.len() > 1 {
        let mut seen = HashSet::new();
        inputs.retain(|input| seen.insert(input.path.canonicalize().unwrap_or_else(|_| input.path.clone())));
    }
    Ok(inputs)
}

fn add_folder(
    folder: &Path,
    among_others: bool,
    is_report_folder: impl Fn(&Path) -> bool,
    inputs: &mut Vec<Input>,
) -> Result<()> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        // macOS leaves a `._name` beside each file that it copies to another kind of disk.
        let passed_over = match entry.file_type().is_dir() {
            true => PASSED_OVER.contains(&&*name) || is_report_folder(entry.path()),
            false => name.starts_with("._"),
        };
        entry.depth() == 0 || !passed_over
    };
    let base = folder.parent().filter(|_| among_others).unwrap_or(folder);
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_searched) {
        let path = entry.with_context(|| format!("cannot search {}", folder.display()))?.into_path();
        let kind = if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
            Kind::Zip
        } else if path.ends_with(kept_events::FILE_NAME) {
            Kind::KeptEvents
        } else {
            continue;
        };
        let metadata = path.metadata();
        if !metadata.as_ref().is_ok_and(|metadata| metadata.is_dir()) {
            let (name, size) =
                (display(path.strip_prefix(base).unwrap_or(&path)), metadata.map_or(0, |found| found.len()));
            inputs.push(Input { path, name, size, kind });
        }
    }
    Ok(())
}

fn kind_of_named(path: &Path) -> Result<Kind> {
    let mut start = Vec::new();
    File::open(path)?.take(2).read_to_end(&mut start)?;
    // An empty zip file is a download that broke off: damaged input, not the wrong file.
    if start == b"PK" || (start.is_empty() && path.extension().is_some_and(|extension| extension == "zip")) {
        if let Ok(None) = Blob::open(path) {
            bail!("it is a zip file, but no Playwright blob report: it has no report.jsonl");
        }
        Ok(Kind::Zip)
    } else if kept_events::hello(path).is_some() {
        Ok(Kind::KeptEvents)
    } else {
        bail!("it is no Playwright blob report; those are zip files that the `blob` reporter writes")
    }
}

fn display(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
