//! Judges, masks and trims each event, and stores its attachments.

use std::io::{self, Read};

use anyhow::Result;

use super::part::{Entry, Try};
use crate::ingest::{Files, paths};
use crate::mask::{Masker, Scope, Spool, TypedSecrets, is_zip};
use crate::model::{
    Attachment, Attempt, Content, Detail, DetailRef, End, Event, FinishedAttempt, RawAttachment, RunError, TestError,
};
use crate::settings::{Rule, Settings};
use crate::status;
use crate::store::{Attachments, Store};
use crate::text;

/// The year 9000, and 49 days: bounds within which no sum of times overflows.
const LATEST_TIME: i64 = 221_845_392_000_000;
const LONGEST_DURATION: u64 = u32::MAX as u64;
const OUTPUT_LIMIT: usize = 512 << 10;
const ERROR_LIMIT: usize = 256 << 10;
const STEP_TITLE_LIMIT: usize = 4 << 10;
const ANNOTATION_LIMIT: usize = 16 << 10;

/// Give each thread a clone.
#[derive(Clone)]
pub struct Intake {
    pub masker: Masker,
    rules: Vec<Rule>,
    attachments: Attachments,
    /// The root folders that errors' absolute paths are made relative to.
    pub roots: Vec<String>,
    /// Attachments that could not be read, since this was last taken.
    pub unreadable: Vec<String>,
}

impl Intake {
    pub fn new(settings: &Settings, store: &Store) -> Result<Self> {
        Ok(Self {
            masker: Masker::new(&settings.secret_patterns())?,
            rules: settings.rules.clone(),
            attachments: store.attachments.clone(),
            roots: Vec::new(),
            unreadable: Vec::new(),
        })
    }

    /// Fails only if the store cannot be written.
    pub fn accept(&mut self, event: Event, files: &mut dyn Files) -> Result<Entry> {
        Ok(match event {
            Event::Begin(mut begin) => {
                self.masker.general().begin(&mut begin);
                self.roots = vec![begin.root.clone()];
                Entry::Begin(begin)
            }
            Event::Attempt(attempt) => self.accept_attempt(*attempt, files)?,
            Event::Error(mut error) => {
                self.masker.general().error(&mut error);
                self.tidy_error(&mut error);
                Entry::Error(Box::new(RunError { title: status::headline(&error.message), error }))
            }
            Event::End(end) => Entry::End(End {
                start: end.start.map(|start| start.clamp(0, LATEST_TIME)),
                duration: end.duration.min(LONGEST_DURATION),
                ..end
            }),
        })
    }

    /// A parser's error may quote the input.
    pub fn masked(&self, mut message: String) -> String {
        self.masker.general().text(&mut message);
        text::cut_end(&message, 500).into_owned()
    }

    fn accept_attempt(&mut self, mut raw: FinishedAttempt, files: &mut dyn Files) -> Result<Entry> {
        (raw.start, raw.duration) = (raw.start.clamp(0, LATEST_TIME), raw.duration.min(LONGEST_DURATION));
        let judgement = status::judge(&raw, &self.rules);
        let attachments = self.mask_and_store(&mut raw, files)?;
        self.tidy(&mut raw.detail);
        let reason = judgement.reason(&raw);
        let attempt = Attempt {
            retry: raw.retry,
            start: raw.start,
            duration: raw.duration,
            status: judgement.status,
            failure: judgement.failure(&raw.detail, &reason).map(Box::new),
            reason,
            ending: raw.ending,
            source: 0,
            worker: raw.worker,
            quarantine: raw.quarantine.map(Box::new),
            trace_url: raw.trace_url,
            otel_trace_url: raw.otel_trace_url,
            attachments,
            detail: DetailRef::default(),
        };
        let tried = Try { test_id: raw.test_id, attempt, unrun: judgement.is_unrun(), annotations: Vec::new() };
        Ok(Entry::Attempt(Box::new(tried), Box::new(raw.detail)))
    }

    fn mask_and_store(&mut self, raw: &mut FinishedAttempt, files: &mut dyn Files) -> Result<Vec<Attachment>> {
        // Traces come first: they may name secrets that the rest only repeats.
        let mut typed = TypedSecrets::of(&raw.detail);
        let mut spools = Vec::new();
        for attachment in &raw.attachments {
            let reader = is_zip(&attachment.content_type).then(|| open(attachment, files)).flatten();
            let mut spool = reader.map(Spool::of);
            spool.iter_mut().flatten().for_each(|spool| spool.add_secrets_to(&mut typed));
            spools.push(spool);
        }
        let scope = self.masker.with(&typed);
        scope.detail(&mut raw.detail);
        raw.quarantine.iter_mut().for_each(|quarantine| scope.text(&mut quarantine.rule));
        raw.unreadable_original.iter_mut().for_each(|why| scope.text(why));

        let mut stored = Vec::with_capacity(raw.attachments.len());
        for (index, (attachment, spool)) in raw.attachments.iter().zip(spools).enumerate() {
            let mut name = attachment.name.clone();
            scope.text(&mut name);
            let mut preview = None;
            let (file, size) = match store(&self.attachments, attachment, spool, files, scope, &mut preview) {
                Ok(Some((file, size))) => (Some(file), size),
                Ok(None) => (None, 0),
                Err(error) if is_damage(&error) => {
                    self.unreadable.push(format!("the attachment \"{name}\" cannot be read: {error:#}"));
                    (None, 0)
                }
                Err(error) => {
                    return Err(
                        error.context(format!("cannot store an attachment in {}", self.attachments.folder().display()))
                    );
                }
            };
            raw.detail.previews.extend(preview.map(|preview| (index, preview)));
            stored.push(Attachment { name, content_type: attachment.content_type.clone(), file, size });
        }
        Ok(stored)
    }

    /// Cuts only after masking, since half a secret would not be recognised.
    fn tidy(&self, detail: &mut Detail) {
        for step in &mut detail.steps {
            cut(&mut step.title, STEP_TITLE_LIMIT);
            step.subtitle.iter_mut().for_each(|subtitle| cut(subtitle, STEP_TITLE_LIMIT));
        }
        detail.output.iter_mut().for_each(|output| cut(&mut output.text, OUTPUT_LIMIT));
        detail
            .annotations
            .iter_mut()
            .flat_map(|annotation| &mut annotation.description)
            .for_each(|text| cut(text, ANNOTATION_LIMIT));
        detail.errors.iter_mut().chain(&mut detail.step_errors).for_each(|error| self.tidy_error(error));
    }

    fn tidy_error(&self, error: &mut TestError) {
        [&mut error.message, &mut error.stack]
            .into_iter()
            .chain(&mut error.snippet)
            .for_each(|text| cut(text, ERROR_LIMIT));
        error.location.iter_mut().for_each(|location| location.file = paths::relative(&location.file, &self.roots));
        error.cause.iter_mut().for_each(|cause| self.tidy_error(cause));
    }
}

fn cut(text: &mut String, limit: usize) {
    if text.len() > limit {
        *text = text::cut_middle(text, limit).into_owned();
    }
}

fn open<'a>(attachment: &'a RawAttachment, files: &'a mut dyn Files) -> Option<Box<dyn Read + 'a>> {
    match &attachment.content {
        Content::Inline(bytes) => Some(Box::new(&bytes[..])),
        Content::Path(path) => files.open(path),
    }
}

/// The stored file's name and size; `None` if the attachment's file never arrived.
fn store(
    attachments: &Attachments,
    attachment: &RawAttachment,
    spool: Option<io::Result<Spool>>,
    files: &mut dyn Files,
    scope: Scope,
    preview: &mut Option<String>,
) -> Result<Option<(String, u64)>> {
    if let Some(spool) = spool {
        let spool = spool?;
        return attachments.add(&attachment.content_type, |out| scope.copy_zip(spool, out)).map(Some);
    }
    let Some(reader) = open(attachment, files) else { return Ok(None) };
    let stored = attachments.add(&attachment.content_type, |out| {
        *preview = scope.copy(reader, out)?;
        Ok(())
    });
    stored.map(Some)
}

/// A full disk or a missing permission comes from the operating system; bad data comes from a decoder.
fn is_damage(error: &anyhow::Error) -> bool {
    let from_system = |error: &io::Error| error.raw_os_error().is_some() && error.kind() != io::ErrorKind::IsADirectory;
    !error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>()).any(from_system)
}
