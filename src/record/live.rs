//! Records one run from the shim's stream.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use super::ended::{EndedTest, Endings};
use super::intake::Intake;
use super::journal::Journal;
use super::part::{Entry, Part};
use super::stream::{LIVE_RUN, Line};
use super::{Labels, Outbox, commit, unmerge};
use crate::ingest::blob::Blob;
use crate::ingest::playwright::{Decoder, Hello};
use crate::ingest::{Files, build};
use crate::model::{Begin, Event, Route};
use crate::settings::Project;
use crate::store::{Committed, DetailBatcher, Draft, Store};

pub struct Live {
    decoder: Decoder,
    recording: Recording,
}

struct Recording {
    project: Project,
    draft: Draft,
    intake: Intake,
    batcher: DetailBatcher,
    part: Part,
    labels: Labels,
    /// A replay needs none: its blobs outlive it.
    journal: Option<Journal>,
    outbox: Option<Outbox>,
    /// Under `merge-reports`, the names and headers of the blobs that it replays.
    replayed: Vec<(String, Begin)>,
    endings: Option<Endings>,
    /// The store failed, as opposed to the stream.
    failed: bool,
}

impl Live {
    pub fn start(project: Project, hello: &Hello) -> Result<Self> {
        let store = Store::of(&project.root);
        let intake = Intake::new(&project.settings, &store)?;
        let mut replayed = if hello.route == Route::Replay { replayed_blobs(hello) } else { Vec::new() };
        replayed.iter_mut().for_each(|(_, begin)| intake.masker.general().begin(begin));
        let recording = Recording {
            draft: store.draft()?,
            journal: (hello.route == Route::Live).then(|| Journal::create(&store)).transpose()?,
            part: Part::named(if hello.route == Route::Live { LIVE_RUN } else { "merge-reports" }),
            labels: Labels::new(&project.settings, Default::default()),
            batcher: DetailBatcher::default(),
            endings: None,
            failed: false,
            outbox: None,
            project,
            intake,
            replayed,
        };
        Ok(Self { decoder: Decoder::default(), recording })
    }

    /// Has `listener` told of each test once its last attempt has ended. A replay tells of none: it is over at once.
    pub fn on_test_end(&mut self, listener: impl FnMut(EndedTest) + Send + 'static) {
        self.recording.endings = self.recording.journal.is_some().then(|| Endings::new(Box::new(listener)));
    }

    /// Copies all that is recorded from now on, for a server.
    pub fn copy_to(&mut self, outbox: Outbox) -> Result<()> {
        outbox.write(&Line::Part(self.recording.part.name.clone()))?;
        outbox.write(&Line::Replayed(self.recording.replayed.clone()))?;
        self.recording.outbox = Some(outbox);
        Ok(())
    }

    /// A line that cannot be read makes the run incomplete. Only a store that cannot be written is an error.
    pub fn line(&mut self, line: &[u8]) -> Result<()> {
        let recording = &mut self.recording;
        match self.decoder.line(line, &mut LocalFiles, &mut |event, files| recording.accept(event, files)) {
            Err(fault) if recording.failed => return Err(fault),
            Err(damage) => recording.damaged(format!("{damage:#}")),
            Ok(()) => {}
        }
        Ok(())
    }

    /// Stores the run. If the stream had no end, the run is incomplete.
    pub fn finish(self) -> Result<Committed> {
        let Recording { draft, batcher, mut part, labels, journal, outbox, replayed, .. } = self.recording;
        outbox.zip(part.damage.clone()).map(|(outbox, why)| outbox.write(&Line::Damage(why))).transpose()?;
        anyhow::ensure!(part.begin.is_some(), "Playwright ended before the run began");
        Part::settle(std::slice::from_mut(&mut part), batcher, &draft.details)?;
        let committed = commit(draft, unmerge::split(part, replayed), labels)?;
        journal.map(Journal::remove).transpose()?;
        Ok(committed)
    }
}

impl Recording {
    fn accept(&mut self, event: Event, files: &mut dyn Files) -> Result<()> {
        let recorded = self.record(event, files);
        self.failed |= recorded.is_err();
        recorded
    }

    fn record(&mut self, event: Event, files: &mut dyn Files) -> Result<()> {
        let entry = self.intake.accept(event, files)?;
        if let Some(unreadable) = self.intake.unreadable.pop() {
            self.damaged(unreadable);
        }
        if let Entry::Begin(begin) = &entry {
            self.intake.roots.extend(self.replayed.iter().map(|(_, blob)| blob.root.clone()));
            self.intake.roots.sort();
            self.intake.roots.dedup();
            let ran_from_here = begin.route == Route::Live || begin.endform_report_url.is_some();
            self.labels.build = build::complete(begin.build.clone(), &self.project.root, ran_from_here);
            self.intake.masker.general().build(&mut self.labels.build);
            self.write(&Line::Labels(Box::new(self.labels.clone())))?;
        }
        self.write(&Line::Entry(&entry))?;
        match (&mut self.endings, &entry) {
            (Some(endings), Entry::Begin(begin)) => endings.begin(begin),
            (Some(endings), Entry::Attempt(tried, detail)) => endings.attempt(tried, detail, &self.labels),
            _ => {}
        }
        self.part.add(entry, &mut self.batcher, &self.draft.details)
    }

    fn write(&mut self, line: &Line<&Entry>) -> Result<()> {
        self.journal.iter_mut().try_for_each(|journal| journal.write(line))?;
        self.outbox.iter().try_for_each(|outbox| outbox.write(line))
    }

    fn damaged(&mut self, why: String) {
        self.part.damage.get_or_insert_with(|| self.intake.masked(why));
    }
}

/// The headers of the blobs in the folder that `merge-reports` was given; none if any cannot be read.
fn replayed_blobs(hello: &Hello) -> Vec<(String, Begin)> {
    let header =
        |path: &Path| Some((path.file_name()?.to_string_lossy().into_owned(), Blob::open(path).ok()??.begin().ok()?));
    let zips_in = |folder: &Path| {
        let paths = std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
        let zips: Vec<_> = paths.filter(|path| path.extension().is_some_and(|extension| extension == "zip")).collect();
        Some(zips).filter(|zips| !zips.is_empty())
    };
    let mut folders = hello.merge_args.iter().map(|arg| hello.cwd.join(arg)).chain([hello.cwd.clone()]);
    let zips = folders.find_map(|folder| zips_in(&folder)).unwrap_or_default();
    zips.par_iter().map(|path| header(path)).collect::<Option<_>>().unwrap_or_default()
}

/// The shim is this process's parent, so what it names, the user's own tests attached.
struct LocalFiles;

impl Files for LocalFiles {
    fn open(&mut self, path: &Path) -> Option<Box<dyn Read + '_>> {
        Some(Box::new(path.is_file().then(|| File::open(path).ok())??))
    }
}
