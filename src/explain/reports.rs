//! Which tests of a run get a report, and the writing of them all.

use std::path::Path;
use std::sync::{Arc, Once};

use anyhow::Result;
use rayon::prelude::*;

use super::built_in::Subject;
use super::format::Format;
use super::names::report_file;
use super::policy::Policy;
use super::reply;
use super::screenshots::PictureReader;
use super::shelf::{Shelf, Tokens, Written};
use crate::format::document::markdown;
use crate::model::{DetailRef, Test};
use crate::settings::Project;
use crate::store::{Attachments, Store, StoredRun};
use crate::text::number;

/// Where reports go. Names are relative to the report folder.
pub trait Destination: Sync {
    fn report(&self, name: &str, text: &str) -> Result<()>;

    /// A picture's name tells its content, so one that is there already is right.
    fn stored_picture(&self, name: String, file: &Path) -> Result<()>;

    fn picture(&self, name: &str, read: &mut dyn FnMut() -> Result<Vec<u8>>) -> Result<()>;
}

pub struct Reports {
    run: Arc<StoredRun>,
    attachments: Attachments,
    format: Format,
    shelf: Shelf,
    /// Each test's index and file, in the order of their details.
    chosen: Vec<(usize, Arc<str>)>,
}

impl Reports {
    /// A setting that cannot be used is added to `faults`, and its default is taken.
    pub fn of(project: &Project, run: Arc<StoredRun>, faults: &mut Vec<anyhow::Error>) -> Self {
        let mut note = |fault: anyhow::Error| faults.push(fault.context("the execution reports follow the defaults"));
        let policy = Policy::read(project, run.header.plan.as_deref()).map_err(&mut note).unwrap_or_default();
        let format = Format::read(&project.root).map_err(&mut note).unwrap_or_default();
        let store = Store::of(&project.root);
        let shelf = Shelf::of(&run.header, &store).map_err(&mut note).unwrap_or_default();
        static WARNING: Once = Once::new();
        WARNING.call_once(|| format.warn_of_unknown());
        let create = policy.create_report.unwrap_or_default();
        let wanted = run.tests.iter().enumerate().filter(|(_, test)| create.covers(test.status) || shelf.keeps(test));
        let mut chosen: Vec<_> = wanted.map(|(index, test)| (index, report_file(test).into())).collect();
        chosen.sort_unstable_by_key(|(index, _)| detail_of(&run.tests[*index]));
        Self { run, attachments: store.attachments, format, shelf, chosen }
    }

    /// Each test that gets a report, with its file.
    pub fn files(&self) -> impl Iterator<Item = (&Test, &Arc<str>)> + Clone {
        self.chosen.iter().map(|(index, file)| (&self.run.tests[*index], file))
    }

    /// Leaves out the reports that are not wanted, by their test's index and their file.
    pub fn retain(&mut self, is_wanted: impl Fn(usize, &str) -> bool) {
        self.chosen.retain(|(index, file)| is_wanted(*index, file));
    }

    /// One report that cannot be written does not hold up the others.
    pub fn write(&self, destination: &dyn Destination) -> Result<()> {
        let batch_of = |(index, _): &(usize, _)| detail_of(&self.run.tests[*index]).map(|detail| detail.batch);
        let batches: Vec<_> = self.chosen.chunk_by(|a, b| batch_of(a) == batch_of(b)).collect();
        let outcomes = batches.into_par_iter().map(|batch| self.write_batch(batch, destination));
        outcomes.reduce(|| Ok(()), Result::and)
    }

    fn write_batch(&self, batch: &[(usize, Arc<str>)], destination: &dyn Destination) -> Result<()> {
        let (mut details, mut text) = (self.run.details.reader(), String::new());
        let mut write = |test: &Test, file: &str| {
            let detail = detail_of(test).map(|detail| details.get(detail)).transpose()?.unwrap_or_default();
            let subject = Subject::new(test, &detail, Some(&self.run.header), &self.attachments);
            text.clear();
            self.render(&subject, &mut text);
            destination.report(file, &text)?;
            put_screenshots(&subject, file, &text, destination)
        };
        batch.iter().map(|(index, file)| write(&self.run.tests[*index], file)).fold(Ok(()), Result::and)
    }

    fn render(&self, subject: &Subject, out: &mut String) {
        for problem in &self.run.header.problems {
            out.extend(["> **The run is incomplete.** ", &markdown::escape(problem), "\n\n"]);
        }
        self.format.head.write(out, |field, out| subject.fill(field, out));
        let built_in = |out: &mut String| self.format.body.write(out, |field, out| subject.fill(field, out));
        let Some(Written { model, tokens, reply }) = self.shelf.written(subject.test) else {
            built_in(out);
            out.pop();
            return;
        };
        let model = markdown::code(model);
        let cost =
            tokens.map(|Tokens { input, output }| format!(" ({} tokens in, {} out)", number(input), number(output)));
        let (cost, key) = (cost.unwrap_or_default(), subject.test.key);
        let tamed = reply
            .as_ref()
            .map_err(String::clone)
            .and_then(|reply| reply::tame(reply, subject.test, &subject.screenshots));
        match tamed {
            Ok(body) => {
                out.extend([
                    "> The model ",
                    &model,
                    " wrote what follows",
                    &cost,
                    ". It can be wrong, and changes no result.\n\n",
                ]);
                out.push_str(&body);
                out.push('\n');
            }
            Err(why) => {
                out.extend([
                    "> The built-in report stands in for the model ",
                    &model,
                    &cost,
                    ": ",
                    &markdown::escape(&why),
                ]);
                out.push_str(&format!(". `runform explain {key} --run {}` tries again.\n\n", self.run.header.id));
                built_in(out);
                out.pop();
            }
        }
    }
}

/// Puts the screenshots that the report shows beside it.
fn put_screenshots(subject: &Subject, file: &str, text: &str, destination: &dyn Destination) -> Result<()> {
    let (folder, _) = file.rsplit_once('/').unwrap_or_default();
    let mut reader = PictureReader::default();
    subject.screenshots.iter().filter(|screenshot| text.contains(&screenshot.name)).try_for_each(|screenshot| {
        let name = format!("{folder}/{}", screenshot.name);
        match screenshot.frame {
            Some(_) => destination.picture(&name, &mut || reader.read(screenshot)),
            None => destination.stored_picture(name, &screenshot.file),
        }
    })
}

fn detail_of(test: &Test) -> Option<DetailRef> {
    test.deciding_attempt().map(|attempt| attempt.detail)
}
