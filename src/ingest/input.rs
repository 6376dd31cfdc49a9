//! Finding what to merge among the files and folders that the user names.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail};
use walkdir::{DirEntry, WalkDir};

use super::blob::Blob;
use super::playwright::json_report;
use super::{Sink, junit, kept_events};
use crate::error::notice;
use crate::text;

/// Folders that hold zips, but never the user's blobs.
const PASSED_OVER: [&str; 3] = [".git", ".testform", "node_modules"];
/// How much of a file is read to tell what it is.
const TELLING_BYTES: u64 = 64 << 10;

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
    JsonReport,
    Junit { from_playwright: bool },
}

/// What reading an input found it to be.
#[derive(Debug, PartialEq)]
pub enum Found {
    Results,
    /// A sound zip of something else, such as a trace.
    OtherZip,
}

impl Input {
    pub fn read(&self, has_spare_core: bool, sink: &mut Sink) -> Result<Found> {
        match self.kind {
            Kind::KeptEvents => kept_events::read(&self.path, sink)?,
            Kind::JsonReport => json_report::read(&self.path, sink)?,
            Kind::Junit { .. } => junit::read(&self.path, sink)?,
            Kind::Zip => match Blob::open(&self.path)? {
                Some(blob) => blob.read(&self.path, has_spare_core, sink)?,
                None => return Ok(Found::OtherZip),
            },
        }
        Ok(Found::Results)
    }

    pub fn is_kept_events(&self) -> bool {
        self.kind == Kind::KeptEvents
    }

    /// It is a JUnit file or a JSON report, as opposed to Playwright's events.
    pub fn is_result_file(&self) -> bool {
        matches!(self.kind, Kind::JsonReport | Kind::Junit { .. })
    }
}

/// Every input once. A named file that holds no results is an error, found before anything is stored.
pub fn find_inputs(paths: &[PathBuf], is_report_folder: impl Fn(&Path) -> bool) -> Result<Vec<Input>> {
    let (mut inputs, mut left_out) = (Vec::new(), Vec::new());
    for path in paths {
        let metadata = path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        if metadata.is_dir() {
            let found = search(path, paths.len() > 1, &is_report_folder)?;
            let repeats = repeats_another(&found);
            found.into_iter().for_each(|input| if repeats(&input) { &mut left_out } else { &mut inputs }.push(input));
        } else {
            let kind = kind_of_named(path).with_context(|| format!("cannot merge {}", path.display()))?;
            let name = if path.is_absolute() { path.file_name().map_or(path.as_path(), Path::new) } else { path };
            inputs.push(Input { path: path.clone(), name: display(name), size: metadata.len(), kind });
        }
    }
    if paths.len() > 1 {
        let mut seen = HashSet::new();
        let mut is_new = |input: &Input| seen.insert(input.path.canonicalize().unwrap_or_else(|_| input.path.clone()));
        inputs.retain(&mut is_new);
        left_out.retain(is_new);
    }
    // `watch` searches its folder again and again.
    static TOLD: AtomicBool = AtomicBool::new(false);
    if let Some(first) = left_out.first().filter(|_| !TOLD.swap(true, Ordering::Relaxed)) {
        notice(format_args!(
            "left out {} beside fuller results, such as {}; name a file to merge it too",
            text::plural(left_out.len(), "result file"),
            first.name
        ));
    }
    Ok(inputs)
}

/// In one folder, result files usually repeat the blobs, and Playwright's JUnit file its JSON report.
fn repeats_another(found: &[Input]) -> impl Fn(&Input) -> bool + use<> {
    let is_events = |input: &Input| {
        input.is_kept_events() || (input.kind == Kind::Zip && !matches!(Blob::open(&input.path), Ok(None)))
    };
    let has_events = found.iter().any(Input::is_result_file) && found.iter().any(is_events);
    let has_json = found.iter().any(|input| input.kind == Kind::JsonReport);
    move |input| {
        (has_events && input.is_result_file()) || (has_json && input.kind == Kind::Junit { from_playwright: true })
    }
}

fn search(folder: &Path, among_others: bool, is_report_folder: impl Fn(&Path) -> bool) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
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
        let kind = if has_extension(&path, "zip") {
            Kind::Zip
        } else if path.ends_with(kept_events::FILE_NAME) {
            Kind::KeptEvents
        } else if (has_extension(&path, "xml") || has_extension(&path, "json")) && path.is_file() {
            let start = start_of(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let Some(kind) = kind_of_result_file(&path, &start) else { continue };
            kind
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
    Ok(inputs)
}

fn kind_of_named(path: &Path) -> Result<Kind> {
    let start = start_of(path)?;
    // An empty zip file is a download that broke off: damaged input, not the wrong file.
    if start.starts_with("PK") || (start.is_empty() && has_extension(path, "zip")) {
        if let Ok(None) = Blob::open(path) {
            bail!("it is a zip file, but no Playwright blob report: it has no report.jsonl");
        }
        Ok(Kind::Zip)
    } else if kept_events::hello(path).is_some() {
        Ok(Kind::KeptEvents)
    } else if start.is_empty() && has_extension(path, "json") {
        Ok(Kind::JsonReport)
    } else {
        kind_of_result_file(path, &start)
            .context("it is no Playwright blob report (a zip file), Playwright JSON report or JUnit XML file")
    }
}

fn kind_of_result_file(path: &Path, start: &str) -> Option<Kind> {
    if json_report::is_json_report(start) {
        return Some(Kind::JsonReport);
    }
    // An XML file without even a root is what a killed test runner leaves: damaged input, not the wrong file.
    let could_be_xml = start.trim_start().starts_with('<') || has_extension(path, "xml");
    (could_be_xml && junit::is_junit(start).unwrap_or(true))
        .then(|| Kind::Junit { from_playwright: junit::is_playwrights(start) })
}

fn start_of(path: &Path) -> std::io::Result<String> {
    let mut start = Vec::new();
    File::open(path)?.take(TELLING_BYTES).read_to_end(&mut start)?;
    Ok(encoding_rs::UTF_8.decode(&start).0.into_owned())
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn display(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
