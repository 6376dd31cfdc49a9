//! A report folder, in which Runform replaces and removes only the files that it wrote.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use foldhash::HashSet;
use itertools::Itertools;
use tempfile::NamedTempFile;

use crate::files;

/// Lists our files, one to a line. Not hidden, since CI artifacts leave hidden files out.
const MANIFEST: &str = "runform-files.txt";
/// Holds the id of the run whose reports these are.
const RUN_FILE: &str = ".runform-run";
const FOREIGN: &str = "a file that Runform did not write has that name; move it, or choose another folder with --out";
const LOCK: &str = ".runform.lock";

pub fn is_report_folder(path: &Path) -> bool {
    path.join(MANIFEST).is_file()
}

/// Removes our files from a report folder, and the folder if that leaves it empty.
pub fn remove_folder(path: &Path) -> Result<()> {
    if is_report_folder(path) {
        Folder::open(path, false)?.close()?;
        [MANIFEST, LOCK, RUN_FILE].iter().for_each(|name| drop(fs::remove_file(path.join(name))));
        let _ = fs::remove_dir(path);
    }
    Ok(())
}

/// Locked until it is closed.
pub struct Folder {
    path: PathBuf,
    /// What earlier runs wrote, or were about to when they died.
    earlier: HashSet<String>,
    /// What is in place for this run.
    current: Mutex<BTreeSet<String>>,
    manifest: Mutex<File>,
    _lock: File,
}

/// A whole file that is not yet in its place.
pub struct Staged {
    pub name: String,
    file: NamedTempFile,
}

impl Folder {
    pub fn open(path: &Path, ignored_by_git: bool) -> Result<Self> {
        files::create_folder(path)?;
        let lock = files::lock(&path.join(LOCK))?;
        if ignored_by_git {
            files::create_ignored_folder(path)?;
        }
        files::remove_temporaries(path);
        let manifest_path = path.join(MANIFEST);
        let manifest = File::options().create(true).append(true).open(&manifest_path);
        let manifest = manifest.with_context(|| format!("cannot write {}", manifest_path.display()))?;
        let earlier =
            files::read_text(&manifest_path)?.lines().filter(|name| is_inside(name)).map(String::from).collect();
        Ok(Self {
            path: path.to_owned(),
            earlier,
            current: Mutex::default(),
            manifest: Mutex::new(manifest),
            _lock: lock,
        })
    }

    pub fn label(&self, run_id: &str) -> Result<()> {
        files::overwrite(&self.path.join(RUN_FILE), run_id.as_bytes()).with_context(|| self.cannot_write(RUN_FILE))
    }

    /// Opens the folder only if it holds that run's reports.
    pub fn reopen(path: &Path, run_id: &str) -> Result<Option<Self>> {
        let holds_the_run = || fs::read(path.join(RUN_FILE)).is_ok_and(|label| label == run_id.as_bytes());
        // Another run may take the folder while this one waits for the lock.
        Ok(holds_the_run().then(|| Self::open(path, false)).transpose()?.filter(|_| holds_the_run()))
    }

    /// Keeps those of the earlier files, as if they had been written again.
    pub fn keep(&self, is_kept: impl Fn(&str) -> bool) {
        locked(&self.current).extend(self.earlier.iter().filter(|name| is_kept(name)).cloned());
    }

    pub fn stage(&self, name: &str, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<Staged> {
        let file = self.claim([name]).and_then(|()| files::write_temporary(&self.path, write));
        Ok(Staged { name: name.into(), file: file.with_context(|| self.cannot_write(name))? })
    }

    pub fn put(&self, Staged { name, file }: Staged) -> Result<()> {
        ensure!(!self.holds(&name), "two reports are named {name}; give the one in `reports` another `out`");
        file.persist(self.path.join(&name))
            .map_err(|failure| failure.error)
            .with_context(|| self.cannot_write(&name))?;
        locked(&self.current).insert(name);
        Ok(())
    }

    /// Links or copies files whose names tell their content, so one that is there already is right.
    pub fn link_all(&self, sources: &[(String, PathBuf)]) -> Result<()> {
        self.record_claim(sources.iter().map(|(name, _)| name.as_str()))?;
        for (name, source) in sources {
            let target = self.path.join(name);
            match fs::hard_link(source, &target) {
                Err(error) if error.kind() != ErrorKind::AlreadyExists => {
                    files::replace(&target, |out| Ok(std::io::copy(&mut File::open(source)?, out).map(drop)?))?;
                }
                _ => {}
            }
            locked(&self.current).insert(name.clone());
        }
        Ok(())
    }

    /// Prepares for [`Self::overwrite`], with one write to the list and one look at each folder.
    pub fn claim_many<'a>(&self, names: impl Iterator<Item = &'a str> + Clone) -> Result<()> {
        for name in names.clone().unique_by(|name| folder_part(name)) {
            ensure!(!self.leads_through_link(name), "{}: its folder is a link", self.cannot_write(name));
        }
        self.record_claim(names)
    }

    /// Writes a small file straight into its place, so that whoever reads it meanwhile may see a part.
    pub fn overwrite(&self, name: &str, text: &str) -> Result<()> {
        let path = self.path.join(name);
        let written = if self.earlier.contains(name) {
            files::overwrite(&path, text.as_bytes())
        } else {
            File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes()))
        };
        let is_foreign = written.as_ref().is_err_and(|error| error.kind() == ErrorKind::AlreadyExists);
        ensure!(!is_foreign, "{}: {FOREIGN}", self.cannot_write(name));
        // Even a part of it is ours.
        locked(&self.current).insert(name.to_owned());
        written.with_context(|| self.cannot_write(name))
    }

    /// For a file whose name tells its content.
    pub fn write_if_absent(&self, name: &str, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
        let path = self.path.join(name);
        if !path.exists() {
            self.record_claim([name])?;
            let written = files::write_temporary(&self.path, write).and_then(|file| Ok(file.persist(&path)?));
            written.with_context(|| self.cannot_write(name))?;
        }
        locked(&self.current).insert(name.to_owned());
        Ok(())
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        fs::remove_file(self.path.join(name)).with_context(|| self.cannot_write(name))?;
        locked(&self.current).remove(name);
        Ok(())
    }

    pub fn holds(&self, name: &str) -> bool {
        locked(&self.current).contains(name)
    }

    /// Removes our files that this run did not write: an old report must not pass for a new one.
    pub fn close(self) -> Result<()> {
        let mut current = locked(&self.current);
        let (mut emptied, mut fault) = (BTreeSet::new(), None);
        let stale: Vec<&String> = self.earlier.iter().filter(|name| !current.contains(*name)).collect();
        for name in stale.into_iter().filter(|name| !self.leads_through_link(name)) {
            match fs::remove_file(self.path.join(name)) {
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    current.insert(name.clone());
                    fault = Some(
                        anyhow::Error::new(error)
                            .context(format!("cannot remove the outdated {}", self.path.join(name).display())),
                    );
                }
                _ => emptied.extend(parents(name)),
            }
        }
        emptied.iter().rev().for_each(|folder| drop(fs::remove_dir(self.path.join(folder))));
        drop(self.manifest);
        files::replace(&self.path.join(MANIFEST), |out| {
            Ok(current.iter().try_for_each(|name| writeln!(out, "{name}"))?)
        })?;
        fault.map_or(Ok(()), Err)
    }

    /// Refuses a name that somebody else's file has.
    fn claim<'a>(&self, names: impl IntoIterator<Item = &'a str> + Clone) -> Result<()> {
        for name in names.clone() {
            ensure!(is_inside(name), "it is outside the report folder");
            let is_free = self.earlier.contains(name) || self.path.join(name).symlink_metadata().is_err();
            ensure!(is_free, FOREIGN);
        }
        self.record_claim(names)
    }

    /// Lists files before they are written, so that they are known as ours even if this process dies.
    fn record_claim<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let (mut lines, mut folders) = (String::new(), HashSet::default());
        for name in names {
            lines.extend([name, "\n"]);
            folders.insert(folder_part(name));
        }
        folders.into_iter().try_for_each(|folder| files::create_folder(&self.path.join(folder)))?;
        locked(&self.manifest).write_all(lines.as_bytes()).with_context(|| self.cannot_write(MANIFEST))
    }

    fn leads_through_link(&self, name: &str) -> bool {
        parents(name).any(|folder| self.path.join(folder).is_symlink())
    }

    fn cannot_write(&self, name: &str) -> String {
        format!("cannot write {}", self.path.join(name).display())
    }
}

fn folder_part(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn parents(name: &str) -> impl Iterator<Item = &Path> {
    Path::new(name).ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty())
}

fn is_inside(name: &str) -> bool {
    !name.is_empty() && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
