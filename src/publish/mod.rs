//! Writes a run's folder of reports.

mod added;
mod execution_reports;
mod folder;
mod outputs;
mod status_file;
pub mod terminal;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

pub use execution_reports::explained;
pub use folder::{is_report_folder, remove_folder};
pub use outputs::Output;

use self::folder::{Folder, Staged};
use crate::error::notice;
use crate::explain::{ModelWriter, Wanted};
use crate::format::page;
use crate::report::Context;
use crate::settings::{Keep, Project};
use crate::store::{Committed, Kept, Pruning, StoredRun};
use crate::{handoff, remote};

const DEFAULT_FOLDER: &str = "runform-report";
pub const INDEX: &str = "index.html";

pub struct Published {
    pub context: Context,
    /// The file to open first, or else the folder.
    pub entry: PathBuf,
    /// Something could not be written. It has been named, and the rest is in place.
    pub had_faults: bool,
}

/// All that follows the recording of a run, by whichever route it came.
pub fn recorded(project: Project, committed: Committed, outputs: &[Output]) -> Result<Published> {
    let writer = ModelWriter::start_or_warn(&project, committed.run.header.plan.as_deref());
    recorded_with(project, committed, outputs, writer)
}

/// As [`recorded`], with a model that may be at work already. The folder is whole before it is waited for.
pub fn recorded_with(
    project: Project,
    mut committed: Committed,
    outputs: &[Output],
    writer: Option<ModelWriter>,
) -> Result<Published> {
    if let Kept::AlreadyIn(id) = &committed.kept {
        notice(format_args!("these results are already stored, in the run {id}"));
    }
    let shared = remote::pull_for(&project, &mut committed);
    let header = committed.run.header.clone();
    let pending = writer.map(|writer| writer.run_ended(&committed.run, Wanted::BySettings));
    let published = rendered(project, committed.run, outputs);
    shared.inspect(|shared| remote::push_new(shared, &header));
    let mut published = published?;
    handoff::all(&published.context);
    if let Some(pending) = pending {
        let added = pending.and_then(|pending| execution_reports::add_when_written(pending, &published.context));
        published.had_faults |= added.inspect_err(|fault| notice(format_args!("{fault:#}"))).is_err();
    }
    prune_after(&published.context);
    Ok(published)
}

/// Writes a run's folder, and its summary on the terminal.
pub fn rendered(project: Project, run: StoredRun, outputs: &[Output]) -> Result<Published> {
    let published = write_folder(Context::of_run(project, Arc::new(run)), outputs)?;
    terminal::print_summary(&published.context, &published.entry)?;
    Ok(published)
}

/// Writes `outputs` and the attachments of the context's run, and removes what is left of the last run's.
pub fn write_folder(mut owned_context: Context, outputs: &[Output]) -> Result<Published> {
    let mut faults = Vec::new();
    let reports = execution_reports::plan(&mut owned_context, &mut faults)?;
    let context = &owned_context;
    let (project, run) = (&context.project, context.run()?);
    if let Err(error) = status_file::write_if_absent(&project.root) {
        notice(format_args!("{error:#}"));
    }
    let path = folder_of(project, &run.header.id);
    let folder = Folder::open(&path, project.settings.out.is_none())?;
    folder.label(&run.header.id)?;
    context.triage()?;

    let (linked, staged) = std::thread::scope(|scope| {
        let stage = |output: &Output| folder.stage(&output.file, |out| output.write(context, out));
        let mut threads: Vec<_> = outputs.iter().map(|output| scope.spawn(move || stage(output))).collect();
        threads
            .extend(project.settings.reports.iter().map(|entry| scope.spawn(|| added::stage(entry, context, &folder))));
        let linked = [link_attachments(context, run, &folder), execution_reports::write(&reports, &folder)];
        let staged =
            threads.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        let styles = (outputs.iter().any(|output| output.file == INDEX) && !project.settings.single_file)
            .then(|| folder.stage(page::STYLE_SHEET_FILE, |out| Ok(out.write_all(page::STYLE_SHEET.as_bytes())?)));
        (linked, staged.chain(styles).collect::<Vec<_>>())
    });
    let (mut ready, unwritten): (Vec<Staged>, Vec<_>) = itertools::Itertools::partition_result(staged.into_iter());
    faults.extend(unwritten.into_iter().chain(linked.into_iter().filter_map(Result::err)));
    // Whoever waits for the page finds all that it links to.
    ready.sort_by_key(|staged| staged.name == INDEX);
    faults.extend(ready.into_iter().filter_map(|staged| folder.put(staged).err()));
    let entry = if folder.holds(INDEX) { path.join(INDEX) } else { path };
    faults.extend(folder.close().err());
    faults.iter().for_each(|fault| notice(format_args!("{fault:#}")));
    Ok(Published { context: owned_context, entry, had_faults: !faults.is_empty() })
}

/// Applies the `keep` setting once a run has been recorded and its reports written.
fn prune_after(context: &Context) {
    let settings = &context.project.settings;
    if settings.keep == Keep::default() {
        return;
    }
    let spare = context.run().ok().map(|run| run.header.id.as_str());
    let pruning = Pruning { now: jiff::Timestamp::now().as_millisecond(), spare, ..Pruning::default() };
    if let Err(error) = context.store.prune(settings, &pruning) {
        notice(format_args!("{error:#}"));
    }
}

/// Where the settings put a run's reports.
pub fn folder_of(project: &Project, run_id: &str) -> PathBuf {
    let out = project.settings.out.as_deref().unwrap_or(Path::new(DEFAULT_FOLDER));
    project.root.join(out.to_str().map_or_else(|| out.to_owned(), |out| out.replace("{run}", run_id).into()))
}

fn link_attachments(context: &Context, run: &StoredRun, folder: &Folder) -> Result<()> {
    let attachments = run.tests.iter().flat_map(|test| &test.attempts).flat_map(|attempt| &attempt.attachments);
    let files: BTreeSet<&str> = attachments.filter_map(|attachment| attachment.file.as_deref()).collect();
    let present = files
        .into_iter()
        .filter_map(|file| Some((format!("attachments/{file}"), context.store.attachments.find(file)?)));
    folder.link_all(&present.collect::<Vec<_>>())
}
