//! Puts a run's execution reports in its folder.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::folder::Folder;
use super::{INDEX, Output, folder_of, write_folder};
use crate::error::notice;
use crate::explain::{self, Destination, Pending, Reports};
use crate::format::page;
use crate::report::Context;
use crate::settings::Project;
use crate::store::StoredRun;

const UNFINISHED: &str = "Runform is writing these reports, or was stopped while it did, so some may be cut short or \
    belong to an earlier run. `runform render` writes them again.\n";

/// Chooses the reports, and tells the context, so that the page can link to them.
pub fn plan(context: &mut Context, faults: &mut Vec<anyhow::Error>) -> Result<Reports> {
    let reports = Reports::of(&context.project, context.run()?.clone(), faults);
    context.execution_reports = reports.files().map(|(test, file)| (test.key, file.clone())).collect();
    Ok(reports)
}

/// Waits for the model, then puts its reports in the place of the built-in ones.
pub fn add_when_written(pending: Pending, context: &Context) -> Result<()> {
    let (project, run) = (&context.project, context.run()?);
    pending.wait()?;
    let Some(folder) = Folder::reopen(&folder_of(project, &run.header.id), &run.header.id)? else { return Ok(()) };
    folder.keep(|name| !is_among_reports(name));
    let written = write(&Reports::of(project, run.clone(), &mut Vec::new()), &folder);
    folder.close().and(written)
}

/// Writes the reports of the tests at the sorted indexes `asked`, and any that the run's folder lacks.
/// Returns whether there were faults, which are named.
pub fn explained(project: Project, run: Arc<StoredRun>, asked: &[usize]) -> Result<bool> {
    let path = folder_of(&project, &run.header.id);
    let mut context = Context::of_run(project, run.clone());
    let Some(folder) = Folder::reopen(&path, &run.header.id)? else {
        notice(format_args!("writing all reports of the run {} to {}", run.header.id, path.display()));
        let outputs = Output::chosen_by(&context.project.settings)?;
        return Ok(write_folder(context, &outputs)?.had_faults);
    };
    // A page without its style sheet was made to be sent alone, and links to no file.
    let has_links = path.join(page::STYLE_SHEET_FILE).exists() && path.join(INDEX).exists();
    folder.keep(|name| name != INDEX);
    let mut faults = Vec::new();
    let mut reports = plan(&mut context, &mut faults)?;
    let (adds_files, was_cut_short) = (reports.files().any(|(_, file)| !folder.holds(file)), folder.holds(&note()));
    reports.retain(|index, file| was_cut_short || asked.binary_search(&index).is_ok() || !folder.holds(file));
    faults.extend(write(&reports, &folder).err());
    if has_links && (adds_files || was_cut_short) {
        let staged = folder.stage(INDEX, |out| Output::page()?.write(&context, out));
        faults.extend(staged.and_then(|staged| folder.put(staged)).err());
    }
    folder.keep(|name| name == INDEX);
    faults.extend(folder.close().err());
    faults.iter().for_each(|fault| notice(format_args!("{fault:#}")));
    Ok(!faults.is_empty())
}

fn is_among_reports(name: &str) -> bool {
    Path::new(name).starts_with(explain::FOLDER)
}

fn note() -> String {
    format!("{}/UNFINISHED.txt", explain::FOLDER)
}

/// Reports are overwritten in place, so a note stands beside them until all are whole.
pub fn write(reports: &Reports, folder: &Folder) -> Result<()> {
    if reports.files().next().is_none() {
        return Ok(());
    }
    let note = note();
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
