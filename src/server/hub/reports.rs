//! Each stored run's report folder. The folders are a cache: one that is missing is written when it is asked for.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use axum::Router;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::response::{Redirect, Response};
use axum::routing::get;
use serde::Deserialize;

use super::failure::{Failure, blocking};
use super::joining::is_older;
use super::{Hub, locked};
use crate::error::notice;
use crate::model::Key;
use crate::publish::{self, INDEX, Output};
use crate::report::Context;
use crate::server::report_files;
use crate::settings::Project;
use crate::store::{Committed, Kept, Pruned, Store};

const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);
const TIDY_EVERY: Duration = Duration::from_secs(60);

pub struct Reports {
    /// With `out` pointing into `folder`.
    project: Project,
    store: Store,
    folder: PathBuf,
    /// One at a time, since each holds a whole run in memory.
    writing: Mutex<()>,
    next_tidying: Mutex<Instant>,
}

impl Reports {
    pub fn new(project: &Project, folder: PathBuf) -> Result<Self> {
        let mut project = project.clone();
        project.settings.out = Some(folder.join("{run}"));
        if !project.settings.format.is_empty() {
            project.settings.format.push("html".into());
        }
        Output::chosen_by(&project.settings)?;
        let next_tidying = Mutex::new(Instant::now());
        Ok(Self { store: Store::of(&project.root), project, folder, writing: Mutex::default(), next_tidying })
    }

    pub fn publish(&self, committed: Committed) {
        if matches!(committed.kept, Kept::AlreadyIn(_)) {
            return;
        }
        let _writing = locked(&self.writing);
        let outputs = Output::chosen_by(&self.project.settings);
        let mut project = self.project.clone();
        // Annotations look for the files that results name, and these results are a client's.
        project.settings.github.annotations = false;
        if let Err(error) = outputs.and_then(|outputs| publish::recorded(project, committed, &outputs)) {
            notice(format_args!("{error:#}. The run is stored"));
        }
        *locked(&self.next_tidying) = Instant::now();
    }

    /// Now and then, removes the folders that are old or whose runs are gone.
    pub fn tidy(&self) {
        if *locked(&self.next_tidying) > Instant::now() {
            return;
        }
        *locked(&self.next_tidying) = Instant::now() + TIDY_EVERY;
        let _writing = locked(&self.writing);
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let is_stored = self.store.run_folder(&entry.file_name().to_string_lossy()).is_dir();
            if !is_stored || is_older(&entry.path(), KEPT_FOR) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
    }

    fn written(&self, id: &str) -> Result<PathBuf, Failure> {
        let is_id = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
        let modified = |path: PathBuf| path.metadata().and_then(|metadata| metadata.modified()).ok();
        let Some(stored) = is_id.then(|| modified(self.store.run_folder(id))).flatten() else {
            let advice = "No such run. One that a late shard joined has a new address: see the dashboard.";
            return Err(Failure(StatusCode::NOT_FOUND, advice.into()));
        };
        let folder = self.folder.join(id);
        let is_current = || modified(folder.join(INDEX)) >= Some(stored);
        if !is_current() {
            let _writing = locked(&self.writing);
            if !is_current() {
                let run = self.store.open(id).map_err(|error| match error.is::<Pruned>() {
                    true => Failure(StatusCode::GONE, error.to_string()),
                    false => error.into(),
                })?;
                let context = Context::of_run(self.project.clone(), Arc::new(run));
                publish::write_folder(context, &Output::chosen_by(&self.project.settings)?)?;
            }
        }
        Ok(folder)
    }
}

#[derive(Deserialize)]
struct Place {
    id: String,
    #[serde(default)]
    path: String,
}

/// Addresses are relative, so that a proxy may put all of this below a path.
pub fn routes(hub: Arc<Hub>) -> Router {
    let with_slash = async |Path(id): Path<String>| {
        Redirect::to(&format!("./{}/", percent_encoding::utf8_percent_encode(&id, percent_encoding::NON_ALPHANUMERIC)))
    };
    Router::new()
        .route("/runs/{id}", get(with_slash))
        .route("/runs/{id}/", get(file))
        .route("/runs/{id}/{*path}", get(file))
        .route("/joined/{run}", get(joined))
        .with_state(hub)
}

async fn file(
    State(hub): State<Arc<Hub>>,
    Path(Place { id, path }): Path<Place>,
    request: Request,
) -> Result<Response, Failure> {
    let folder = blocking(move || hub.reports.written(&id)).await?;
    Ok(report_files::respond(&folder, &path, request).await)
}

/// The address that a shard prints, before its run has an id: the dashboard at first, and then the report.
async fn joined(State(hub): State<Arc<Hub>>, Path(run): Path<Key>) -> Result<Redirect, Failure> {
    let stored = blocking(move || Ok(hub.joining.stored_as(run))).await?;
    Ok(Redirect::to(&stored.map_or("../".into(), |id| format!("../runs/{id}/"))))
}
