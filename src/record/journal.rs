//! A live run's masked entries, written as they arrive, so that a killed run keeps what had finished.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::part::{Entry, Part};
use super::{Labels, commit};
use crate::error::notice;
use crate::files;
use crate::store::{Committed, DetailBatcher, Store};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Line<L, E> {
    Labels(L),
    Entry(E),
}

/// Locked for as long as its process lives.
pub(super) struct Journal {
    file: File,
    path: PathBuf,
}

fn folder(store: &Store) -> PathBuf {
    store.folder().join("journals")
}

impl Journal {
    pub fn create(store: &Store) -> Result<Self> {
        // Under the store's lock, so that nobody finds it between its creation and its own lock.
        let _lock = store.lock()?;
        files::create_folder(&folder(store))?;
        let path = folder(store).join(format!("{}.jsonl", uuid::Uuid::new_v4()));
        Ok(Self { file: files::lock(&path)?, path })
    }

    pub fn label(&mut self, labels: &Labels) -> Result<()> {
        self.write(Line::Labels(labels))
    }

    pub fn append(&mut self, entry: &Entry) -> Result<()> {
        self.write(Line::Entry(entry))
    }

    pub fn remove(self) -> Result<()> {
        fs::remove_file(&self.path).with_context(|| format!("cannot remove {}", self.path.display()))
    }

    fn write(&mut self, line: Line<&Labels, &Entry>) -> Result<()> {
        let mut json = serde_json::to_vec(&line)?;
        json.push(b'\n');
        self.file.write_all(&json).with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// Stores the runs of daemons that died. A journal that cannot be sealed is named and kept.
pub fn seal_abandoned(store: &Store) {
    let Ok(entries) = fs::read_dir(folder(store)) else { return };
    for path in entries.flatten().map(|entry| entry.path()) {
        match seal(store, &path) {
            Ok(Some(Committed { run, .. })) => {
                notice(format_args!("kept what a run had finished when it was killed, as the run {}", run.header.id));
            }
            Ok(None) => {}
            Err(error) => notice(format_args!("cannot keep the killed run in {}: {error:#}", path.display())),
        }
    }
}

fn seal(store: &Store, path: &Path) -> Result<Option<Committed>> {
    let journal = {
        let _lock = store.lock()?;
        // Whoever held the lock before may have sealed and removed it.
        let Some(file) = File::open(path).ok().filter(|file| file.try_lock().is_ok() && path.exists()) else {
            return Ok(None);
        };
        Journal { file, path: path.to_owned() }
    };
    let draft = store.draft()?;
    let (mut part, mut labels, mut batcher) =
        (Part::named("the live run"), Labels::default(), DetailBatcher::default());
    for line in BufReader::new(&journal.file).split(b'\n') {
        match serde_json::from_slice(&line?) {
            Ok(Line::Labels(found)) => labels = found,
            Ok(Line::Entry(entry)) => part.add(entry, &mut batcher, &draft.details)?,
            // The process died in the middle of this line.
            Err(error) if error.is_eof() => {}
            Err(error) => part.damage = Some(format!("a line of its journal cannot be read: {error}")),
        }
    }
    Part::settle(std::slice::from_mut(&mut part), batcher, &draft.details)?;
    let committed = (!part.tries.is_empty()).then(|| commit(draft, vec![part], labels)).transpose()?;
    journal.remove()?;
    Ok(committed)
}
