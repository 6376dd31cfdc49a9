//! One attempt, put together from its events.

use anyhow::{Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use itertools::Itertools;

use super::plan::portable;
use super::wire::{
    Chunk, Id, ResultEnd, ResultStart, StepEnd, StepStart, TestEnd, WholeAttempt, WholeStep, WireAttachment,
};
use crate::model::{Annotation, Content, Detail, Ending, FinishedAttempt, Location, Output, RawAttachment, Step};

const USUAL_STEPS: usize = 48;
pub const STEP_DEPTH_LIMIT: usize = 500;
const STEP_LIMIT: usize = 1_000_000;
/// Of each end of each stream. Far more than is stored, so that masking sees all that will be kept.
const HELD_OUTPUT: usize = 4 << 20;

pub struct OpenAttempt {
    attempt: FinishedAttempt,
    step_indexes: foldhash::HashMap<Id, usize>,
    depths: Vec<usize>,
    /// stdout and stderr. A chunk may end inside a character, so they stay bytes until the end.
    streams: [Stream; 2],
}

#[derive(Default)]
struct Stream {
    bytes: Vec<u8>,
    dropped: usize,
}

impl OpenAttempt {
    pub fn new(test_id: String, start: &ResultStart) -> Self {
        let attempt = FinishedAttempt {
            test_id,
            retry: start.retry,
            start: start.start_time as i64,
            worker: start.parallel_index.and_then(|index| u32::try_from(index).ok()),
            detail: Detail { steps: Vec::with_capacity(USUAL_STEPS), ..Detail::default() },
            ..FinishedAttempt::default()
        };
        let step_indexes = foldhash::HashMap::with_capacity_and_hasher(USUAL_STEPS, Default::default());
        Self { attempt, step_indexes, depths: Vec::with_capacity(USUAL_STEPS), streams: Default::default() }
    }

    pub fn from_whole(whole: WholeAttempt, windows: bool) -> Result<FinishedAttempt> {
        let mut open = Self::new(whole.test.test_id.clone(), &whole.start);
        for WholeStep { parent, title, subtitle, category, begin, location, end } in whole.steps {
            let begin = begin.unwrap_or_default() as u64;
            let step = Step { title, subtitle, category, location, parent, begin, ..Step::default() };
            let index = open.add_step(step, windows)?;
            open.close_step(index, end);
        }
        whole.output.iter().for_each(|chunk| open.print(chunk));
        Ok(open.end(whole.test, whole.result, windows))
    }

    pub fn begin_step(&mut self, start: StepStart, windows: bool) -> Result<()> {
        let step = Step {
            title: start.title,
            subtitle: start.subtitle,
            category: start.category,
            location: start.location,
            parent: start.parent_step_id.and_then(|id| self.step_indexes.get(&id).copied()),
            begin: (start.start_time.unwrap_or_default() - self.attempt.start as f64) as u64,
            ..Step::default()
        };
        let index = self.add_step(step, windows)?;
        self.step_indexes.insert(start.id, index);
        Ok(())
    }

    pub fn end_step(&mut self, end: StepEnd) {
        if let Some(&index) = self.step_indexes.get(&end.id) {
            self.close_step(index, end);
        }
    }

    fn add_step(&mut self, mut step: Step, windows: bool) -> Result<usize> {
        let index = self.depths.len();
        step.parent = step.parent.filter(|parent| *parent < index);
        let depth = step.parent.map_or(1, |parent| self.depths[parent] + 1);
        ensure!(depth <= STEP_DEPTH_LIMIT, "steps are nested deeper than the limit of {STEP_DEPTH_LIMIT}");
        ensure!(index < STEP_LIMIT, "an attempt has more steps than the limit of {STEP_LIMIT}");
        step.location.iter_mut().for_each(|Location { file, .. }| *file = portable(std::mem::take(file), windows));
        self.depths.push(depth);
        self.attempt.detail.steps.push(step);
        Ok(index)
    }

    fn close_step(&mut self, index: usize, end: StepEnd) {
        let detail = &mut self.attempt.detail;
        let step = &mut detail.steps[index];
        step.duration = end.duration.filter(|duration| *duration >= 0.0).map(|duration| duration as u64);
        step.skipped = end.annotations.iter().any(|annotation| annotation.kind == "skip");
        step.attachments = end.attachments;
        step.error = end.error.map(|error| {
            // An error climbs through its step's parents, so it nearly always repeats the one before.
            let error = (*error).into();
            if detail.step_errors.last() != Some(&error) {
                detail.step_errors.push(error);
            }
            detail.step_errors.len() - 1
        });
    }

    pub fn attach(&mut self, attachments: Vec<WireAttachment>, windows: bool) {
        self.attempt.attachments.extend(attachments.into_iter().map(|attachment| RawAttachment {
            name: attachment.name,
            content_type: attachment.content_type,
            content: match (attachment.base64, attachment.path) {
                (None, Some(path)) => Content::Path(portable(path, windows).into()),
                (body, _) => Content::Inline(BASE64_STANDARD.decode(&*body.unwrap_or_default()).unwrap_or_default()),
            },
        }));
    }

    pub fn print(&mut self, chunk: &Chunk) {
        let stream = &mut self.streams[usize::from(chunk.stream == "stderr")];
        if chunk.is_base64 {
            stream.bytes.extend(BASE64_STANDARD.decode(&*chunk.data).unwrap_or_default());
        } else {
            stream.bytes.extend(chunk.data.as_bytes());
        }
        if stream.bytes.len() > 3 * HELD_OUTPUT {
            stream.dropped += stream.bytes.drain(HELD_OUTPUT..stream.bytes.len() - HELD_OUTPUT).len();
        }
    }

    pub fn end(mut self, test: TestEnd, result: ResultEnd, windows: bool) -> FinishedAttempt {
        self.attach(result.attachments, windows);
        let annotations = if result.annotations.is_empty() { test.annotations } else { result.annotations };
        let mut attempt = self.interrupted();
        // A reporter sees an attempt that never ended as skipped, with a negative duration.
        if let Some(duration) = result.duration.filter(|duration| *duration >= 0.0) {
            attempt.duration = duration as u64;
            attempt.ending = result.status;
        }
        attempt.expected = test.expected_status;
        attempt.timeout = test.timeout.unwrap_or_default() as u64;
        attempt.detail.errors = result.errors.into_iter().map(Into::into).collect();
        attempt.detail.annotations = annotations
            .into_iter()
            .map(Annotation::from)
            .unique_by(|a| (a.kind.clone(), a.description.clone()))
            .collect();
        attempt
    }

    /// The attempt as far as it got.
    pub fn interrupted(self) -> FinishedAttempt {
        let mut attempt = self.attempt;
        attempt.ending = Ending::Interrupted;
        let step_ends = attempt.detail.steps.iter().map(|step| step.begin.saturating_add(step.duration.unwrap_or(0)));
        attempt.duration = step_ends.max().unwrap_or(0);
        for (stream, stderr) in self.streams.into_iter().zip([false, true]) {
            let mut text = String::from_utf8_lossy(&stream.bytes).into_owned();
            if stream.dropped > 0 {
                text += &format!("\n[{} more were cut from the middle]", indicatif::HumanBytes(stream.dropped as u64));
            }
            attempt.detail.output.extend((!text.is_empty()).then_some(Output { stderr, text }));
        }
        attempt
    }
}
