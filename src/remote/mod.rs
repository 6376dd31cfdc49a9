//! A history that many machines share through a bucket or a folder.
//!
//! Each run is two objects that are only ever created, so jobs need no lock and cannot undo each other's work.

mod connect;
mod names;

use anyhow::{Context, Result, anyhow, ensure};
use foldhash::HashSet;
use futures_util::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
use object_store::{ObjectStore, ObjectStoreExt, PutMode};
use tokio::runtime::Runtime;

use self::connect::Variables;
use self::names::Name;
use crate::error::{Usage, notice};
use crate::mask::Masker;
use crate::model::RunHeader;
use crate::settings::Project;
use crate::store::{Committed, Kept, Parcel, Store};
use crate::text;

const REQUESTS_AT_ONCE: usize = 16;

pub struct SharedHistory {
    objects: Box<dyn ObjectStore>,
    store: Store,
    runtime: Runtime,
}

/// What a push or a pull did.
#[derive(Debug, Default)]
pub struct Moved {
    pub runs: usize,
    /// The runs that were left out, each of which has been named.
    pub faults: usize,
}

impl SharedHistory {
    pub fn open(project: &Project) -> Result<Self> {
        let settings = &project.settings;
        let unset = || Usage("there is no shared history: set `remote` in runform.yml, or pass --remote".into());
        let remote = settings.remote.as_ref().ok_or_else(unset)?;
        let objects = connect::open(remote, &project.root, settings.instance_credentials, &Variables::of_process());
        Ok(Self {
            objects: objects.map_err(masked)?,
            store: Store::of(&project.root),
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()?,
        })
    }

    /// Adds the outcomes of every run that the store lacks, and the detail of each plan's latest.
    pub fn pull_all(&self) -> Result<Moved> {
        let mut moved = self.pull(self.latest_versions()?, |_| true, None)?;
        for run in self.store.list()?.runs.iter().rev().unique_by(|run| &run.plan) {
            moved.faults +=
                usize::from(self.pull_detail(run).inspect_err(|error| notice(format_args!("{error:#}"))).is_err());
        }
        Ok(moved)
    }

    /// Adds a stored run's titles, errors and steps, if it lacks them.
    pub fn pull_detail(&self, run: &RunHeader) -> Result<()> {
        if self.store.has_detail(&run.id) {
            return Ok(());
        }
        let name = Name::of(run, self.store.digest(&run.id)?);
        let added =
            self.runtime.block_on(self.get(&name, Parcel::Detail)).and_then(|zip| self.store.add_detail(&run.id, &zip));
        added.with_context(|| format!("cannot pull the detail of the run {}", run.id))
    }

    /// Uploads the stored runs that the shared history lacks.
    pub fn push_all(&self) -> Result<Moved> {
        let present: HashSet<Name> = self.list()?.into_iter().collect();
        let listing = self.store.list()?;
        listing.damaged.iter().for_each(notice);
        let mut moved = Moved { runs: 0, faults: listing.damaged.len() };
        for run in listing.runs.iter().filter(|run| run.build.is_as_committed()) {
            if present.contains(&Name::of(run, self.store.digest(&run.id)?)) {
                continue;
            }
            match self.store.outcomes(&run.id) {
                Ok(_) => moved.runs += self.push(run).map(|()| 1)?,
                Err(damage) => {
                    notice(format_args!("{damage:#}"));
                    moved.faults += 1;
                }
            }
        }
        Ok(moved)
    }

    /// The outcomes go last: they are what others list, so a run is never seen half uploaded.
    fn push(&self, run: &RunHeader) -> Result<()> {
        let name = Name::of(run, self.store.digest(&run.id)?);
        for parcel in [Parcel::Detail, Parcel::Outcomes] {
            let Some(zip) = self.store.pack(&run.id, parcel)? else { continue };
            match self.runtime.block_on(self.objects.put_opts(&name.path(parcel), zip.into(), PutMode::Create.into())) {
                Ok(_) | Err(object_store::Error::AlreadyExists { .. }) => {}
                Err(error) => return Err(masked(error).context(format!("cannot push the run {}", run.id))),
            }
        }
        Ok(())
    }

    fn pull(&self, names: Vec<Name>, wanted: impl Fn(&RunHeader) -> bool, newcomer: Option<&str>) -> Result<Moved> {
        let lacking = names.iter().filter(|name| !self.store.run_folder(&name.id).exists());
        let (mut arrivals, mut faults) = (self.store.arrivals()?, 0);
        let downloads = stream::iter(lacking).map(|name| async move { (name, self.get(name, Parcel::Outcomes).await) });
        let mut downloads = downloads.buffer_unordered(REQUESTS_AT_ONCE);
        while let Some((name, zip)) = self.runtime.block_on(downloads.next()) {
            if let Err(error) = zip.and_then(|zip| arrivals.receive(&name.id, &zip, &wanted)) {
                notice(format_args!("left out {} of the shared history: {error:#}", name.path(Parcel::Outcomes)));
                faults += 1;
            }
        }
        Ok(Moved { runs: arrivals.commit(newcomer)?, faults })
    }

    /// Oldest upload first.
    fn list(&self) -> Result<Vec<Name>> {
        let listing =
            self.runtime.block_on(self.objects.list(Some(&names::folder(Parcel::Outcomes))).try_collect::<Vec<_>>());
        let objects = listing.map_err(masked)?.into_iter().sorted_by_key(|object| object.last_modified);
        Ok(objects.filter_map(|object| Name::parse(&object.location)).collect())
    }

    /// A run that was merged again with other rules or labels has several.
    fn latest_versions(&self) -> Result<Vec<Name>> {
        Ok(self.list()?.into_iter().rev().unique_by(|name| name.id.clone()).collect())
    }

    async fn get(&self, name: &Name, parcel: Parcel) -> Result<Vec<u8>> {
        let object = self.objects.get(&name.path(parcel)).await.map_err(masked)?;
        ensure!(object.meta.size < parcel.limit(), "it is larger than the limit of {} MB", parcel.limit() >> 20);
        Ok(object.bytes().await.map_err(masked)?.into())
    }

    /// Later runs stay out, or another job's run would become this job's `latest`, and be gated in its place.
    fn pull_history_of(&self, project: &Project, committed: &mut Committed) -> Result<Moved> {
        let own = &mut committed.run.header;
        let names = names::history_of(own, &project.settings, self.latest_versions()?);
        let is_earlier = |other: &RunHeader| (other.start, &other.id) < (own.start, &own.id);
        let moved = self.pull(names, is_earlier, Some(&*own.id).filter(|_| committed.kept == Kept::Added))?;
        let listing = self.store.list()?;
        if let Some(stored) = listing.runs.iter().chain(&listing.superseded).find(|run| run.id == own.id) {
            (own.number, own.supersedes) = (stored.number, stored.supersedes.clone());
        }
        // A pulled run that contains this one is the latest now.
        let containing = listing.runs.iter().find(|run| run.supersedes.contains(&own.id));
        containing.map(|run| self.pull_detail(run)).transpose()?;
        Ok(moved)
    }
}

/// With `remote` set, pulls what the reports of a new run need. A failure is noted in those reports, and stops nothing.
pub fn pull_for(project: &Project, committed: &mut Committed) -> Option<SharedHistory> {
    let remote = project.settings.remote.as_ref().filter(|_| !committed.run.header.build.watch)?;
    let (shared, pulled) = match SharedHistory::open(project) {
        Ok(shared) => {
            let pulled = shared.pull_history_of(project, committed);
            (Some(shared), pulled)
        }
        Err(error) => (None, Err(error)),
    };
    committed.run.header.notes.extend(match pulled {
        Ok(Moved { faults: 0, .. }) => None,
        Ok(Moved { faults, .. }) => {
            Some(format!("History is missing: {} of the shared history could not be read", text::plural(faults, "run")))
        }
        Err(error) => {
            notice(format_args!("cannot read the shared history at {remote}: {error:#}"));
            Some("History is missing: the shared history could not be read, so only local runs are compared".into())
        }
    });
    shared
}

/// Pushes a new run, unless it tested local changes or is only a part of a stored one. A failure stops nothing.
pub fn push_new(shared: &SharedHistory, run: &RunHeader) {
    if run.number == 0 || !run.build.is_as_committed() {
        return;
    }
    if let Err(error) = shared.push(run) {
        notice(format_args!("{error:#}. It is stored here: `runform runs push` tries again"));
    }
}

/// Fetches the detail of a run that is about to be opened, if only the shared history has it.
pub fn complete(project: &Project, run: &RunHeader) -> Result<()> {
    if project.settings.remote.is_none() || Store::of(&project.root).has_detail(&run.id) {
        return Ok(());
    }
    SharedHistory::open(project)?.pull_detail(run)
}

/// A client's error quotes its request, which may be signed, and the server's answer.
fn masked(error: impl Into<anyhow::Error>) -> anyhow::Error {
    let error = error.into();
    let (mut message, cause) = (error.to_string(), error.root_cause().to_string());
    if !message.contains(&cause) {
        message += &format!(": {cause}");
    }
    match Masker::new(&[]) {
        Ok(masker) => masker.general().text(&mut message),
        Err(error) => return error,
    }
    anyhow!("{}", text::cut_end(&text::one_line(&message), 600))
}
