//! Chooses the one screenshot of each step's outcome.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::frames::Trace;
use super::outline::{Outline, Phase, Row};
use crate::model::{Attachment, Attempt, Key, Test};
use crate::store::Attachments;

/// What a screenshot is shown under.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// By its number in the report.
    Step(usize),
    /// The hooks or fixtures that failed.
    Hooks(Phase),
    /// Another attempt than the deciding one, by its number.
    Attempt(usize),
}

#[derive(Clone, Debug)]
pub struct Screenshot {
    pub place: Place,
    /// The reports of one test file share a folder, so the number comes from the picture.
    pub name: String,
    /// Among the store's attachments: the picture itself, or the trace that holds it.
    pub file: PathBuf,
    /// Its entry in that trace.
    pub frame: Option<String>,
}

impl Screenshot {
    fn new(place: Place, file: PathBuf, frame: Option<String>) -> Self {
        let stored_as = file.file_name().unwrap_or_default().as_encoded_bytes();
        let number = Key::of([stored_as, frame.as_deref().unwrap_or_default().as_bytes()]).0 >> 20;
        let picture = frame.as_ref().map_or(&*file, Path::new);
        let name = format!("screenshot_{number}.{}", image_extension(picture).unwrap_or("jpg"));
        Self { place, name, file, frame }
    }

    pub fn label(&self) -> String {
        match self.place {
            Place::Step(number) => format!("Step {number}"),
            Place::Hooks(Phase::Before) => "Preconditions".into(),
            Place::Hooks(_) => "Postconditions".into(),
            Place::Attempt(number) => format!("Attempt {number}"),
        }
    }

    pub fn markdown(&self) -> String {
        format!("![{}]({})", self.label(), self.name)
    }
}

/// Reads pictures, and opens a trace once for all of its frames.
#[derive(Default)]
pub struct PictureReader(Option<(PathBuf, Trace)>);

impl PictureReader {
    pub fn read(&mut self, Screenshot { file, frame, .. }: &Screenshot) -> Result<Vec<u8>> {
        let mut read = || match (frame, &mut self.0) {
            (None, _) => Ok(std::fs::read(file)?),
            (Some(entry), Some((open, trace))) if open == file => trace.image(entry),
            (Some(entry), other) => other.insert((file.clone(), Trace::open(file)?)).1.image(entry),
        };
        read().with_context(|| format!("cannot read {}", file.display()))
    }
}

fn image_extension(path: &Path) -> Option<&'static str> {
    let extension = path.extension()?;
    ["png", "jpg", "gif", "webp"].into_iter().find(|known| extension == *known)
}

/// Of the deciding attempt's steps, then of the other attempts.
pub fn of(test: &Test, outline: &Outline, store: &Attachments) -> Vec<Screenshot> {
    let mut chosen = Vec::new();
    if let Some(attempt) = test.deciding_attempt().filter(|attempt| !attempt.attachments.is_empty()) {
        Pictures::of(attempt, store).choose(outline, &mut chosen);
    }
    let others = test.attempts.iter().enumerate().filter(|(index, _)| Some(*index) != test.deciding);
    for (index, attempt) in others.filter(|(_, attempt)| attempt.status.is_failure()) {
        let last = Pictures::of(attempt, store).at_the_end();
        chosen.extend(last.map(|file| Screenshot::new(Place::Attempt(index + 1), file, None)));
    }
    chosen
}

struct Pictures<'a> {
    attempt: &'a Attempt,
    store: &'a Attachments,
}

impl<'a> Pictures<'a> {
    fn of(attempt: &'a Attempt, store: &'a Attachments) -> Self {
        Self { attempt, store }
    }

    fn choose(&self, outline: &Outline, chosen: &mut Vec<Screenshot>) {
        let groups: Vec<&[Row]> = outline.groups(Phase::Test).map(|rows| &outline.rows[rows]).collect();
        for (index, rows) in groups.iter().enumerate() {
            let attached = rows.iter().flat_map(|row| &row.attachments);
            let attached = attached.filter_map(|index| self.attempt.attachments.get(*index));
            let files = self.outcome_among(&attached.collect::<Vec<_>>());
            chosen.extend(files.into_iter().map(|file| Screenshot::new(Place::Step(index + 1), file, None)));
        }
        let failed_hooks = outline.rows.iter().find(|row| row.phase != Phase::Test && row.status.is_failure());
        let last = match groups.len() + usize::from(outline.failed_between_steps) {
            0 => Place::Hooks(failed_hooks.map_or(Phase::After, |row| row.phase)),
            number => Place::Step(number),
        };
        if !chosen.iter().any(|known| known.place == last) {
            // Before 1.50 no attachment names its step.
            let is_loose = |index: &usize| {
                !outline.rows.iter().any(|row| row.phase == Phase::Test && row.attachments.contains(index))
            };
            let loose =
                (0..self.attempt.attachments.len()).filter(is_loose).map(|index| &self.attempt.attachments[index]);
            let files = self.outcome_among(&loose.collect::<Vec<_>>());
            chosen.extend(files.into_iter().map(|file| Screenshot::new(last, file, None)));
        }
        // A trace that cannot be read costs the report its pictures, and nothing else.
        let _ = self.add_frames(&groups, chosen);
    }

    /// The expected and the actual picture of a comparison, else the last picture.
    fn outcome_among(&self, attachments: &[&Attachment]) -> Vec<PathBuf> {
        let named = |name: &str| {
            attachments.iter().rev().find(|other| other.name == name).and_then(|found| self.picture(found))
        };
        let comparison = attachments.iter().rev().find_map(|actual| {
            let (stem, extension) = actual.name.rsplit_once("-actual.")?;
            Some(vec![named(&format!("{stem}-expected.{extension}"))?, self.picture(actual)?])
        });
        let last = || named("screenshot").or_else(|| attachments.iter().rev().find_map(|last| self.picture(last)));
        comparison.unwrap_or_else(|| last().into_iter().collect())
    }

    fn at_the_end(&self) -> Option<PathBuf> {
        self.outcome_among(&self.attempt.attachments.iter().collect::<Vec<_>>()).pop()
    }

    fn picture(&self, attachment: &Attachment) -> Option<PathBuf> {
        self.store.find(attachment.file.as_deref().filter(|file| image_extension(Path::new(file)).is_some())?)
    }

    /// For the steps that have no picture yet: what the page showed when each ended, unless that is nothing new.
    fn add_frames(&self, groups: &[&[Row]], chosen: &mut Vec<Screenshot>) -> Option<()> {
        let trace = self.attempt.attachments.iter().find(|attachment| attachment.name == "trace")?;
        let file = self.store.find(trace.file.as_deref()?)?;
        let frames = Trace::open(&file).and_then(|mut trace| trace.frames()).ok()?;
        let mut shown = 0;
        for (index, rows) in groups.iter().enumerate() {
            let (Row { step, status, .. }, place) = (&rows[0], Place::Step(index + 1));
            let end = step.duration.map_or(self.attempt.duration, |duration| step.begin.saturating_add(duration));
            let filmed = frames.partition_point(|frame| frame.time <= self.attempt.start.saturating_add_unsigned(end));
            let is_worth_showing = filmed > shown || (filmed > 0 && status.is_failure());
            if is_worth_showing && !step.skipped && !chosen.iter().any(|known| known.place == place) {
                chosen.push(Screenshot::new(place, file.clone(), Some(frames[filmed - 1].entry.clone())));
            }
            shown = filmed;
        }
        Some(())
    }
}
