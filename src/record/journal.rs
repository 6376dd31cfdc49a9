//! A live run's masked entries, written as they arrive, so that a killed run keeps what had finished.

use std::fs::{self, File};
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::commit;
use super::part::Entry;
use super::stream::{self, Line};
use crate::error::notice;
use crate::files;
use crate::store::{Committed, Store};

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

    pub fn remove(self) -> Result<()> {
        fs::remove_file(&self.path).with_context(|| format!("cannot remove {}", self.path.display()))
    }

    pub fn write(&mut self, line: &Line<&Entry>) -> Result<()> {
        self.file.write_all(&line.encode()?).with_context(|| format!("cannot write {}", self.path.display()))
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
    let (parts, labels) = stream::read(BufReader::new(&journal.file), &draft.details)?;
    let has_results = parts.iter().any(|part| !part.tries.is_empty());
    let committed = has_results.then(|| commit(draft, parts, labels)).transpose()?;
    journal.remove()?;
    Ok(committed)
}
