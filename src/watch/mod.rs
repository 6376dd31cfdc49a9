//! `runform watch`: merges blobs as they land in a folder.

mod landing;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use notify::{RecursiveMode, Watcher as _};
use tokio::sync::Notify;

use self::landing::Landing;
use crate::error::{Usage, notice};
use crate::publish::{self, Output};
use crate::record::{Arrivals, Update};
use crate::settings::Project;
use crate::shutdown;
use crate::store::{Committed, Kept, Store};

/// Network and container mounts tell of no changes, so the folder is also looked at unasked.
const LOOK_EVERY: Duration = Duration::from_secs(2);
const SHORTEST_PAUSE: Duration = Duration::from_millis(200);

/// Runs until Ctrl-C.
pub fn run(project: Project, folder: &Path) -> Result<()> {
    ensure!(!folder.is_file(), Usage(format!("{} is a file; name the folder that blobs land in", folder.display())));
    let mut watch = Watch {
        arrivals: Arrivals::new(project.clone())?,
        reports: Reports { outputs: Output::chosen_by(&project.settings)?, project, unannounced: None },
        landing: Landing::default(),
        last_fault: None,
    };
    let changed = Arc::new(Notify::new());
    let on_change = changed.clone();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        if !event.is_ok_and(|event| event.kind.is_access()) {
            on_change.notify_one();
        }
    })
    .ok();

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut stop = Box::pin(runtime.block_on(async { shutdown::requested() })?);
    notice(format_args!(
        "watching {}{}",
        folder.display(),
        if folder.exists() { "" } else { ", which is not there yet" }
    ));
    loop {
        // Playwright removes the folder and makes a new one for each run.
        if let Some(watcher) =
            watcher.as_mut().filter(|watcher| watcher.watched_paths().is_ok_and(|all| all.is_empty()))
        {
            let _ = watcher.watch(folder, RecursiveMode::Recursive);
        }
        let started = Instant::now();
        watch.look(folder, false)?;
        // Resting as long as the work took keeps a large run from being written again for each small blob.
        let rest = SHORTEST_PAUSE.max(started.elapsed());
        let next_look = async {
            tokio::time::sleep(rest).await;
            if !watch.landing.is_under_way() {
                let _ = tokio::time::timeout(LOOK_EVERY, changed.notified()).await;
            }
        };
        if runtime.block_on(async {
            tokio::select! { () = &mut stop => true, () = next_look => false }
        }) {
            watch.look(folder, true)?;
            return watch.reports.announce();
        }
    }
}

struct Watch {
    landing: Landing,
    arrivals: Arrivals,
    reports: Reports,
    last_fault: Option<String>,
}

impl Watch {
    /// Fails only if the store cannot be written.
    fn look(&mut self, folder: &Path, is_last: bool) -> Result<()> {
        let landed = self.landing.take(folder, is_last).unwrap_or_else(|error| {
            let fault = format!("{error:#}");
            if self.last_fault.replace(fault.clone()).as_ref() != Some(&fault) {
                notice(fault);
            }
            Vec::new()
        });
        if landed.is_empty() {
            return Ok(());
        }
        self.arrivals.add(&landed)?;
        self.arrivals
            .record(|update| self.reports.update(update).unwrap_or_else(|error| notice(format_args!("{error:#}"))))
    }
}

struct Reports {
    project: Project,
    outputs: Vec<Output>,
    /// The latest run, while it is incomplete: what follows a recorded run, beyond its reports, waits for its end.
    unannounced: Option<String>,
}

impl Reports {
    fn update(&mut self, Update { committed, replaced, is_latest }: Update) -> Result<()> {
        let (id, project) = (committed.run.header.id.clone(), self.project.clone());
        let has_own_folder = publish::folder_of(&project, &id) != publish::folder_of(&project, "");
        if is_latest {
            self.unannounced.take_if(|waiting| *waiting == id || Some(&*waiting) == replaced.as_ref());
            self.announce()?;
        }
        if let Some(replaced) = replaced.filter(|_| has_own_folder) {
            publish::remove_folder(&publish::folder_of(&project, &replaced))?;
        }
        if !is_latest && !has_own_folder {
            notice(format_args!("stored the earlier run {id}"));
            return Ok(());
        }
        let is_new = !matches!(committed.kept, Kept::AlreadyIn(_));
        if is_new && committed.run.header.is_complete() {
            return publish::recorded(project, committed, &self.outputs).map(drop);
        }
        if is_new && is_latest {
            self.unannounced = Some(id);
        }
        publish::rendered(project, committed.run, &self.outputs).map(drop)
    }

    fn announce(&mut self) -> Result<()> {
        let store = Store::of(&self.project.root);
        let Some(run) = self.unannounced.take().and_then(|id| store.open(&id).ok()) else { return Ok(()) };
        publish::recorded(self.project.clone(), Committed { run, kept: Kept::Added }, &self.outputs).map(drop)
    }
}
