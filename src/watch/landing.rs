//! Tells when a zip file in a folder has landed whole.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;

use crate::ingest::blob::Blob;
use crate::ingest::{self, Input};
use crate::publish;

/// A file that changed more recently is still being written.
const SETTLED_AFTER: Duration = Duration::from_millis(200);
/// A zip without an end that has not grown for so long is damaged.
const ABANDONED_AFTER: Duration = Duration::from_secs(30);

struct Sighting {
    state: (u64, Option<SystemTime>),
    since: Instant,
    is_taken: bool,
}

#[derive(Default)]
pub struct Landing(HashMap<PathBuf, Sighting>);

impl Landing {
    /// The files that have become whole, or been given up on, since they were last returned.
    ///
    /// With `all`, for a last look, a whole file need not have been still for a while.
    pub fn take(&mut self, folder: &Path, all: bool) -> Result<Vec<Input>> {
        let found = if folder.exists() {
            ingest::find_inputs(&[folder.into()], publish::is_report_folder)?
        } else {
            Vec::new()
        };
        let (mut known, mut landed) = (std::mem::take(&mut self.0), Vec::new());
        for input in found.into_iter().filter(|input| is_zip(&input.path)) {
            let state = (input.size, input.path.metadata().and_then(|metadata| metadata.modified()).ok());
            let unchanged = known.remove(&input.path).filter(|sighting| sighting.state == state);
            let mut sighting = unchanged.unwrap_or(Sighting { state, since: Instant::now(), is_taken: false });
            let age = sighting.since.elapsed();
            // A zip's directory is at its end, so one that opens is whole.
            let has_landed = !sighting.is_taken
                && (all || age >= SETTLED_AFTER)
                && (age >= ABANDONED_AFTER || Blob::open(&input.path).is_ok());
            sighting.is_taken |= has_landed;
            self.0.insert(input.path.clone(), sighting);
            landed.extend(has_landed.then_some(input));
        }
        Ok(landed)
    }

    pub fn is_under_way(&self) -> bool {
        self.0.values().any(|sighting| !sighting.is_taken)
    }
}

fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}
