//! What JUnit files and Playwright's JSON reports share: they are read whole, and name their attachments by path.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{Files, paths};
use crate::files;

const SIZE_LIMIT: u64 = 1 << 30;
/// Where Playwright keeps a run's attachments.
const OUTPUT_FOLDER: &str = "test-results";

pub fn read(path: &Path) -> Result<String> {
    ensure!(path.metadata()?.len() <= SIZE_LIMIT, "it is larger than the limit of {} GB", SIZE_LIMIT >> 30);
    files::read_text(path)
}

/// The file's modification time.
pub fn written_at(path: &Path) -> Result<i64> {
    Ok(jiff::Timestamp::try_from(path.metadata()?.modified()?)?.as_millisecond())
}

/// The folder of a result file. Anyone may have written that file, so it reaches only what is in a
/// `test-results` folder beside it or beside its folder.
pub struct ResultFolder(Option<PathBuf>);

impl ResultFolder {
    pub fn of(file: &Path) -> Self {
        Self(file.canonicalize().ok().and_then(|file| Some(file.parent()?.to_owned())))
    }
}

impl Files for ResultFolder {
    fn open(&mut self, path: &Path) -> Option<Box<dyn Read + '_>> {
        let (folder, path) = (self.0.as_ref()?, format!("/{}", paths::with_slashes(path.to_str()?)));
        let within = path.rsplit_once(&format!("/{OUTPUT_FOLDER}/")).map(|(_, rest)| rest);
        let found = folder.ancestors().take(2).map(|base| base.join(OUTPUT_FOLDER)).find_map(|allowed| {
            let named = within.map_or_else(|| folder.join(path.trim_start_matches('/')), |rest| allowed.join(rest));
            named.canonicalize().ok().filter(|real| real.starts_with(&allowed) && real.is_file())
        });
        Some(Box::new(File::open(found?).ok()?))
    }
}
