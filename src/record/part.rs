//! What one blob or stream contributes to a run.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::model::{Annotation, Attempt, Begin, Detail, End, RunError};
use crate::store::{DetailBatcher, Details};

/// An event after judging and masking: safe to write, and what a journal holds.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Entry {
    Begin(Box<Begin>),
    Attempt(Box<Try>, Box<Detail>),
    Error(Box<RunError>),
    End(End),
}

/// An attempt that has not yet been joined to its test.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Try {
    pub test_id: String,
    pub attempt: Attempt,
    /// Playwright skipped it without being asked to.
    pub unrun: bool,
    #[serde(skip)]
    pub annotations: Vec<Annotation>,
}

#[derive(Clone, Default)]
pub struct Part {
    pub name: String,
    pub begin: Option<Begin>,
    pub tries: Vec<Try>,
    pub errors: Vec<RunError>,
    pub end: Option<End>,
    /// Why it could not be read to its end.
    pub damage: Option<String>,
    /// It was cut out of merged blobs whose own headers are lost.
    pub shard_unknown: bool,
}

impl Part {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Keeps the entry's summary, and hands its detail to the batcher.
    pub fn add(&mut self, entry: Entry, batcher: &mut DetailBatcher, details: &Details) -> Result<()> {
        match entry {
            Entry::Begin(begin) => self.begin = Some(*begin),
            Entry::Attempt(mut tried, detail) => {
                tried.attempt.detail = batcher.add(&detail, details)?;
                tried.annotations = detail.annotations;
                self.tries.push(*tried);
            }
            Entry::Error(error) => self.errors.push(*error),
            Entry::End(end) => self.end = Some(end),
        }
        Ok(())
    }

    /// Writes the last batch of the batcher that served `parts`, and points their attempts into the file.
    pub fn settle(parts: &mut [Part], batcher: DetailBatcher, details: &Details) -> Result<()> {
        let in_file = batcher.finish(details)?;
        for tried in parts.iter_mut().flat_map(|part| &mut part.tries) {
            tried.attempt.detail.batch = in_file[tried.attempt.detail.batch as usize];
        }
        Ok(())
    }

    /// From the first attempt's start to the last one's end.
    pub fn span_of_tries(&self) -> Option<(i64, i64)> {
        let attempts = || self.tries.iter().map(|tried| &tried.attempt);
        let end = attempts().map(|attempt| attempt.start.saturating_add_unsigned(attempt.duration)).max();
        attempts().map(|attempt| attempt.start).min().zip(end)
    }
}
