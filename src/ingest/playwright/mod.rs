//! Playwright's reporter events, one JSON object to a line, as blobs hold them and the shim sends them.

mod attempt;
mod id;
pub(super) mod json_report;
mod plan;
mod wire;

use std::io::BufRead;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use regex::bytes::{Captures, Regex};
use serde::Deserialize;

pub use attempt::STEP_DEPTH_LIMIT;
pub(super) use id::test_id;
pub(super) use plan::tags_in;
pub use wire::Hello;
pub(super) use wire::{WireAnnotation, WireError};

use self::attempt::OpenAttempt;
use self::wire::{Id, Line};
use super::{Files, Sink, endform};
use crate::model::{Begin, End, Event, FinishedAttempt};

/// A line holds at most one event, but that can be a whole attachment.
pub const LINE_LIMIT: usize = 512 << 20;
const NEWEST_BLOB_VERSION: u32 = 2;

/// Turns lines into events. Attempts interleave, so it keeps those that have not ended.
#[derive(Default)]
pub struct Decoder {
    begin: Begin,
    /// The source's paths use backslashes.
    windows: bool,
    began: bool,
    open: foldhash::HashMap<Id, OpenAttempt>,
    lines: usize,
}

impl Decoder {
    /// Decodes all lines. After an error, the attempts that had begun are still sent.
    pub fn read_all(mut self, reader: &mut impl BufRead, files: &mut dyn Files, sink: &mut Sink) -> Result<()> {
        let mut line = Vec::new();
        let read = (|| {
            loop {
                // Whole lines are decoded where they lie; only the one that crosses the buffer's end is copied.
                let (buffer, mut done) = (reader.fill_buf()?, 0);
                for end in memchr::memchr_iter(b'\n', buffer) {
                    self.line(&buffer[done..end], files, sink)?;
                    done = end + 1;
                }
                reader.consume(done);
                if !read_line(reader, &mut line)? {
                    return Ok(());
                }
                self.line(&line, files, sink)?;
            }
        })();
        read.and(self.close_open_attempts(files, sink))
    }

    pub fn line(&mut self, line: &[u8], files: &mut dyn Files, sink: &mut Sink) -> Result<()> {
        self.lines += 1;
        if let Ok(text) = std::str::from_utf8(line)
            && let Ok(event) = serde_json::from_str(text)
        {
            return self.apply(event, files, sink);
        }
        let repaired = without_lone_surrogates(line);
        match serde_json::from_str(&repaired) {
            Ok(event) => self.apply(event, files, sink),
            Err(_) if repaired.trim().is_empty() || is_unknown_method(&repaired) => Ok(()),
            Err(error) => Err(error).with_context(|| format!("event {} cannot be read", self.lines)),
        }
    }

    fn apply(&mut self, line: Line, files: &mut dyn Files, sink: &mut Sink) -> Result<()> {
        match line {
            Line::Hello(hello) => hello.describe(&mut self.begin),
            Line::OnBlobReportMetadata(metadata) => {
                let version = metadata.version;
                ensure!(
                    version <= NEWEST_BLOB_VERSION,
                    "its format ({version}) is newer than this Runform; upgrade Runform"
                );
                self.windows = metadata.path_separator.as_deref() == Some("\\");
                metadata.describe(&mut self.begin);
            }
            Line::OnConfigure { config } => {
                self.windows |= super::paths::is_windows(&config.root_dir);
                config.describe(&mut self.begin, self.windows);
            }
            Line::OnProject { project } => self.begin.projects.push(project.into_plan(self.windows)),
            Line::OnBegin => {
                ensure!(!std::mem::replace(&mut self.began, true), "it begins twice");
                sink(Event::Begin(Box::new(std::mem::take(&mut self.begin))), files)?;
            }
            Line::OnTestBegin { test_id, result } => {
                self.open.insert(result.id, OpenAttempt::new(test_id, &result));
            }
            Line::OnStepBegin { result_id, step } => {
                if let Some(attempt) = self.open.get_mut(&result_id) {
                    attempt.begin_step(step, self.windows)?;
                }
            }
            Line::OnStepEnd { result_id, step } => {
                if let Some(attempt) = self.open.get_mut(&result_id) {
                    attempt.end_step(step);
                }
            }
            Line::OnAttach { result_id, attachments } => {
                if let Some(attempt) = self.open.get_mut(&result_id) {
                    attempt.attach(attachments, self.windows);
                }
            }
            Line::OnStdIO(chunk) => {
                if let Some(attempt) = chunk.result_id.and_then(|id| self.open.get_mut(&id)) {
                    attempt.print(&chunk);
                }
            }
            Line::OnTestEnd { test, result } => {
                let Some(attempt) = self.open.remove(&result.id) else {
                    bail!("event {} ends an attempt that never began", self.lines);
                };
                send(attempt.end(*test, *result, self.windows), files, sink)?;
            }
            Line::Attempt(whole) => send(OpenAttempt::from_whole(*whole, self.windows)?, files, sink)?,
            Line::OnError { error } => sink(Event::Error(error.into()), files)?,
            Line::OnEnd { result } => {
                self.close_open_attempts(files, sink)?;
                let start = result.start_time.map(|start| start as i64);
                sink(Event::End(End { ending: result.status, start, duration: result.duration as u64 }), files)?;
            }
        }
        Ok(())
    }

    /// A global timeout, or damage, leaves attempts without an end.
    fn close_open_attempts(&mut self, files: &mut dyn Files, sink: &mut Sink) -> Result<()> {
        self.open.drain().try_for_each(|(_, attempt)| send(attempt.interrupted(), files, sink))
    }
}

/// Reads the next line into `line`; `false` at the end.
pub fn read_line(reader: &mut impl BufRead, line: &mut Vec<u8>) -> Result<bool> {
    line.clear();
    loop {
        let buffer = reader.fill_buf()?;
        let end = memchr::memchr(b'\n', buffer);
        let length = end.map_or(buffer.len(), |end| end + 1);
        line.extend_from_slice(&buffer[..length]);
        reader.consume(length);
        ensure!(line.len() < LINE_LIMIT, "an event is longer than the limit of {} MB", LINE_LIMIT >> 20);
        if end.is_some() || length == 0 {
            return Ok(!line.is_empty());
        }
    }
}

/// The shim's first line, if this is one.
pub fn hello(line: &[u8]) -> Option<Hello> {
    match serde_json::from_str(&without_lone_surrogates(line)) {
        Ok(Line::Hello(hello)) => Some(*hello),
        _ => None,
    }
}

pub(super) fn send(mut attempt: FinishedAttempt, files: &mut dyn Files, sink: &mut Sink) -> Result<()> {
    endform::restore(&mut attempt, files);
    sink(Event::Attempt(Box::new(attempt)), files)
}

/// JavaScript strings can hold half a character, which serde_json refuses.
pub(super) fn without_lone_surrogates(json: &[u8]) -> String {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")
            .expect("a valid pattern")
    });
    let replacement = |found: &Captures| if found.get(1).is_some() { br"\ufffd".to_vec() } else { found[0].to_vec() };
    String::from_utf8_lossy(&ESCAPES.replace_all(json, replacement)).into_owned()
}

/// Newer Playwrights add events without a new version number.
fn is_unknown_method(line: &str) -> bool {
    #[derive(Deserialize)]
    struct Named {
        method: String,
    }
    serde_json::from_str::<Named>(line).is_ok_and(|named| !wire::METHODS.contains(&named.method.as_str()))
}
