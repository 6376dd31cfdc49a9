//! Puts a run's execution reports in its folder.

use std::path::Path;

use anyhow::Result;

use super::folder::Folder;
use crate::explain::{self, Destination, Reports};

const UNFINISHED: &str = "Runform is writing these reports, or was stopped while it did, so some may be cut short or \
    belong to an earlier run. `runform render` writes them again.\n";

/// Reports are overwritten in place, so a note stands beside them until all are whole.
pub fn write(reports: &Reports, folder: &Folder) -> Result<()> {
    if reports.files().next().is_none() {
        return Ok(());
    }
    let note = format!("{}/UNFINISHED.txt", explain::FOLDER);
    folder.claim_many(reports.files().map(|(_, file)| &**file).chain([note.as_str()]))?;
    folder.overwrite(&note, UNFINISHED)?;
    reports.write(folder)?;
    folder.remove(&note)
}

impl Destination for Folder {
    fn report(&self, name: &str, text: &str) -> Result<()> {
        self.overwrite(name, text)
    }

    fn stored_picture(&self, name: String, file: &Path) -> Result<()> {
        self.link_all(&[(name, file.to_owned())])
    }

    fn picture(&self, name: &str, read: &mut dyn FnMut() -> Result<Vec<u8>>) -> Result<()> {
        self.write_if_absent(name, |out| Ok(out.write_all(&read()?)?))
    }
}
