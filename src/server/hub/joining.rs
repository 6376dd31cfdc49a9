//! The runs that shards are sending, and when each is stored.

use std::collections::BTreeMap;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};

use super::failure::Failure;
use super::locked;
use super::reports::Reports;
use crate::error::notice;
use crate::files;
use crate::model::Key;
use crate::record::Inbox;
use crate::store::{Committed, Kept, Store};

/// Jobs that start together are stored together, even if the first has ended before the next is heard.
const QUIET: Duration = Duration::from_secs(1);
const RETRY_AFTER: Duration = Duration::from_secs(30);
/// How long a stored run's streams are kept, so that a late shard can join them.
const OPEN_FOR: Duration = Duration::from_secs(24 * 3600);
const ACTIVE_LIMIT: usize = 200;
const STORED: &str = "stored.json";

/// What has become of a run's streams.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Stored {
    revision: u64,
    /// The run that holds them.
    run: Option<String>,
    /// That run, if it was made of them and so may be replaced.
    own: Option<String>,
}

struct Slot {
    /// In memory only while the run is active.
    inbox: Option<Inbox>,
    stored: Stored,
    last_heard: Instant,
    rests_until: Instant,
}

pub struct Joining {
    store: Store,
    folder: PathBuf,
    patience: Duration,
    slots: Mutex<BTreeMap<Key, Arc<Mutex<Slot>>>>,
}

impl Joining {
    /// Takes up the runs that were active when the last server stopped.
    pub fn resume(store: &Store, folder: PathBuf, patience: Duration) -> Result<Self> {
        files::create_folder(&folder)?;
        let mut slots = BTreeMap::new();
        for entry in fs::read_dir(&folder)?.flatten() {
            let Some(key) = entry.file_name().to_str().and_then(|name| name.parse().ok()) else { continue };
            let path = entry.path();
            let stored = fs::read(path.join(STORED)).ok().and_then(|json| serde_json::from_slice(&json).ok());
            let mut slot = Slot::new(stored.unwrap_or_default());
            if Inbox::revision_in(&path) != slot.stored.revision {
                slot.inbox = Some(Inbox::open(store, &path)?);
            }
            slots.insert(key, Arc::new(Mutex::new(slot)));
        }
        Ok(Self { store: store.clone(), folder, patience, slots: Mutex::new(slots) })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Gives a sender the run's inbox, which makes the run active.
    pub fn with_inbox<T>(&self, run: Key, work: impl FnOnce(&mut Inbox) -> Result<T>) -> Result<T, Failure> {
        let known = locked(&self.slots).get(&run).cloned();
        let slot = match known {
            Some(slot) => slot,
            None if self.active(|_, _| ()).len() >= ACTIVE_LIMIT => {
                return Err(Failure(StatusCode::TOO_MANY_REQUESTS, format!("the limit is {ACTIVE_LIMIT} active runs")));
            }
            None => locked(&self.slots)
                .entry(run)
                .or_insert_with(|| Arc::new(Mutex::new(Slot::new(Stored::default()))))
                .clone(),
        };
        let mut slot = locked(&slot);
        let inbox = slot.inbox.take().map_or_else(|| Inbox::open(&self.store, &self.folder_of(run)), Ok)?;
        slot.last_heard = Instant::now();
        Ok(work(slot.inbox.insert(inbox))?)
    }

    /// `view` is also told how long each run has been silent.
    pub fn active<T>(&self, view: impl Fn(&Inbox, Duration) -> T) -> Vec<T> {
        let viewed = |(_, slot): (Key, Arc<Mutex<Slot>>)| {
            let slot = locked(&slot);
            slot.inbox.as_ref().map(|inbox| view(inbox, slot.last_heard.elapsed()))
        };
        self.slots().into_iter().filter_map(viewed).collect()
    }

    /// The stored run that holds all that was sent under this key.
    pub fn stored_as(&self, run: Key) -> Option<String> {
        let slot = locked(&self.slots).get(&run)?.clone();
        let slot = locked(&slot);
        slot.stored.run.clone().filter(|_| slot.inbox.is_none())
    }

    /// Stores the runs that have all their shards, or have fallen silent, and forgets old ones.
    pub fn store_due(&self, reports: &Reports, is_stopping: bool) {
        for (run, slot) in self.slots() {
            if self.is_due(&locked(&slot), is_stopping) {
                let started = Instant::now();
                let stored = catch_unwind(AssertUnwindSafe(|| self.store(run, &slot, reports)));
                let stored = stored.unwrap_or_else(|_| Err(anyhow!("that is a fault in Runform")));
                // A large run whose jobs end one after another is not written again for each.
                let rest = if stored.is_ok() { started.elapsed() * 2 } else { RETRY_AFTER };
                locked(&slot).rests_until = Instant::now() + rest;
                if let Err(error) = stored {
                    notice(format_args!("cannot store the run in {}: {error:#}", self.folder_of(run).display()));
                }
            }
        }
        locked(&self.slots).retain(|run, slot| {
            let is_idle = Arc::get_mut(slot).is_some_and(|slot| locked(slot).inbox.is_none());
            let folder = self.folder_of(*run);
            !(is_idle && is_older(&folder, OPEN_FOR) && fs::remove_dir_all(folder).is_ok())
        });
    }

    fn is_due(&self, slot: &Slot, is_stopping: bool) -> bool {
        let Some(inbox) = &slot.inbox else { return false };
        let (silence, has_rested) = (slot.last_heard.elapsed(), slot.rests_until <= Instant::now());
        let is_whole = || inbox.open_streams() == 0 && inbox.progress.missing_shards().is_empty();
        (has_rested && silence >= self.patience.max(QUIET))
            || ((is_stopping || (has_rested && silence >= QUIET)) && is_whole())
    }

    /// Shards go on sending meanwhile.
    fn store(&self, run: Key, slot: &Mutex<Slot>, reports: &Reports) -> Result<()> {
        let (mut stored, revision, snapshot, heard) = {
            let slot = locked(slot);
            let Some(inbox) = &slot.inbox else { return Ok(()) };
            (slot.stored.clone(), inbox.revision(), inbox.snapshot(), slot.last_heard)
        };
        let has_grown = stored.revision != revision;
        let committed = if has_grown { snapshot.commit(&self.store, stored.own.clone())? } else { None };
        if let Some(Committed { run, kept }) = &committed {
            let id = &run.header.id;
            stored.own = if *kept == Kept::Added { Some(id.clone()) } else { stored.own };
            stored.run = Some(if let Kept::AlreadyIn(other) = kept { other } else { id }.clone());
        }
        stored.revision = revision;
        files::replace(&self.folder_of(run).join(STORED), |out| Ok(serde_json::to_writer(out, &stored)?))?;
        {
            let mut slot = locked(slot);
            slot.stored = stored;
            // Before the pruning that follows the reports, which an open inbox holds back.
            if slot.last_heard == heard {
                slot.inbox = None;
            }
        }
        committed.into_iter().for_each(|committed| reports.publish(committed));
        Ok(())
    }

    fn slots(&self) -> BTreeMap<Key, Arc<Mutex<Slot>>> {
        locked(&self.slots).clone()
    }

    fn folder_of(&self, run: Key) -> PathBuf {
        self.folder.join(run.to_string())
    }
}

impl Slot {
    fn new(stored: Stored) -> Self {
        Self { inbox: None, stored, last_heard: Instant::now(), rests_until: Instant::now() }
    }
}

pub fn is_older(path: &Path, age: Duration) -> bool {
    path.metadata().and_then(|found| found.modified()).is_ok_and(|time| time.elapsed().is_ok_and(|since| since > age))
}
