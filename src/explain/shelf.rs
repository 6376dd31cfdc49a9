//! What is kept with a stored run: models' reports, why one is missing, and which reports were asked for later.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::files;
use crate::model::{Key, RunHeader, Test};
use crate::store::{EXPLANATIONS, Store, StoredRun};

/// A test with its result. A model's report holds for as long as this is the same, in whichever run.
pub fn fingerprint(test: &Test) -> Key {
    let attempts = test.attempts.iter().flat_map(|attempt| [attempt.retry.into(), attempt.start as u64]);
    Key::of([test.key.0, test.status as u64].into_iter().chain(attempts).map(u64::to_le_bytes))
}

/// One line of the file.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Entry {
    /// By `runform explain`, whatever the settings say.
    Asked(Key),
    Written(Key, Written),
}

/// What came of asking a model.
#[derive(Debug, Serialize, Deserialize)]
pub struct Written {
    pub model: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Tokens>,
    /// Else why there is none.
    pub reply: Result<Reply, String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Tokens {
    pub input: usize,
    pub output: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Reply {
    /// Masked, but otherwise as the model sent it, so it is still untrusted.
    pub text: String,
    /// The screenshots that it was given: its name for each, then the file's.
    pub screenshots: Vec<(String, String)>,
}

#[derive(Default)]
pub struct Shelf {
    /// `None` if no stored run holds these results.
    file: Option<PathBuf>,
    asked: foldhash::HashSet<Key>,
    written: HashMap<Key, Written>,
}

impl Shelf {
    /// With what was written for the runs that this one contains.
    pub fn of(run: &RunHeader, store: &Store) -> Result<Self> {
        let container = if run.number == 0 { container_of(run, store)? } else { None };
        let home = container.as_ref().unwrap_or(run);
        let file_of = |id: &String| store.run_folder(id).join(EXPLANATIONS);
        let mut shelf = Self { file: (home.number > 0).then(|| file_of(&home.id)), ..Self::default() };
        for path in home.supersedes.iter().chain([&home.id]).map(file_of).filter(|path| path.exists()) {
            let mut read = || {
                for line in BufReader::new(std::fs::File::open(&path)?).split(b'\n') {
                    // A killed process may have left a part of a line.
                    serde_json::from_slice(&line?).into_iter().for_each(|entry| shelf.take_in(entry));
                }
                std::io::Result::Ok(())
            };
            read().with_context(|| format!("cannot read {}", path.display()))?;
        }
        Ok(shelf)
    }

    pub fn written(&self, test: &Test) -> Option<&Written> {
        if self.written.is_empty() { None } else { self.written.get(&fingerprint(test)) }
    }

    pub fn has_reply(&self, test: &Test) -> bool {
        self.written(test).is_some_and(|written| written.reply.is_ok())
    }

    /// Whether the test has a report whatever `createReport` says.
    pub fn keeps(&self, test: &Test) -> bool {
        self.asked.contains(&test.key) || self.has_reply(test)
    }

    pub fn add(&mut self, entries: impl IntoIterator<Item = Entry>) -> Result<()> {
        let mut lines = Vec::new();
        for entry in entries {
            lines.push(b'\n');
            serde_json::to_writer(&mut lines, &entry)?;
            self.take_in(entry);
        }
        let Some(path) = self.file.as_ref().filter(|_| !lines.is_empty()) else { return Ok(()) };
        files::lock(path)?.write_all(&lines).with_context(|| format!("cannot write {}", path.display()))
    }

    fn take_in(&mut self, entry: Entry) {
        match entry {
            Entry::Asked(key) => drop(self.asked.insert(key)),
            Entry::Written(test, written) => {
                // A later try that failed does not cost the report that was paid for.
                if written.reply.is_ok() || self.written.get(&test).is_none_or(|earlier| earlier.reply.is_err()) {
                    self.written.insert(test, written);
                }
            }
        }
    }
}

/// Gives these tests of the run a report from now on, whatever `createReport` says.
pub fn ask_for(run: &StoredRun, indexes: &[usize], store: &Store) -> Result<()> {
    let mut shelf = Shelf::of(&run.header, store)?;
    let keys = indexes.iter().map(|index| run.tests[*index].key).filter(|key| !shelf.asked.contains(key));
    shelf.add(keys.map(Entry::Asked).collect::<Vec<_>>())
}

/// A run that brought nothing new is not stored: the one around it in time has its attempts.
fn container_of(run: &RunHeader, store: &Store) -> Result<Option<RunHeader>> {
    let end = |run: &RunHeader| run.start.saturating_add_unsigned(run.duration);
    let overlapping = store.list()?.runs.into_iter().filter(|other| other.start <= end(run) && run.start <= end(other));
    Ok(overlapping.max_by_key(|other| other.counts.total))
}
