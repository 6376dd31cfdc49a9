//! The events that the shim keeps, unmasked, when the daemon is missing or dies.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Component, Path};

use anyhow::Result;

use super::playwright::{self, Decoder, Hello};
use super::{Files, Sink};
use crate::settings::{Overrides, Settings};

pub const FILE_NAME: &str = "runform-events.jsonl";
const RESOURCES: &str = "runform-resources";

/// The first line, if `path` is such a file.
pub fn hello(path: &Path) -> Option<Hello> {
    let mut line = Vec::new();
    playwright::read_line(&mut BufReader::new(File::open(path).ok()?.take(1 << 20)), &mut line).ok()?;
    playwright::hello(&line)
}

/// The reporter's options that say how the run is recorded. Where reports go is not for an input to say.
pub fn options(path: &Path) -> Overrides {
    let mut options = hello(path).map(|hello| hello.options).unwrap_or_default();
    // A wrong one may be why the events were kept.
    options.retain(|key, value| {
        ["plan", "suite", "rerun", "mask", "rules"].contains(&key.as_str())
            && serde_json::from_value::<Settings>(serde_json::json!({ key: value })).is_ok()
    });
    options
}

pub fn read(path: &Path, sink: &mut Sink) -> Result<()> {
    let mut resources = Resources(&path.with_file_name(RESOURCES));
    Decoder::default().read_all(&mut BufReader::new(File::open(path)?), &mut resources, sink)
}

/// Removes the file and its attachments, and their folder if that leaves it empty.
pub fn remove(path: &Path) -> std::io::Result<()> {
    let resources = path.with_file_name(RESOURCES);
    if resources.exists() {
        fs::remove_dir_all(resources)?;
    }
    fs::remove_file(path)?;
    let _ = path.parent().map(fs::remove_dir);
    Ok(())
}

/// The shim's copies of the attachments. The events can name no other file.
struct Resources<'a>(&'a Path);

impl Files for Resources<'_> {
    fn open(&mut self, name: &Path) -> Option<Box<dyn Read + '_>> {
        let is_plain_name = matches!(name.components().collect::<Vec<_>>()[..], [Component::Normal(_)]);
        let path = self.0.join(name);
        let is_own_file = is_plain_name && !self.0.is_symlink() && path.symlink_metadata().ok()?.is_file();
        Some(Box::new(is_own_file.then(|| File::open(path).ok())??))
    }
}
