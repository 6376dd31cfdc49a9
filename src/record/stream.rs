//! Masked entries as lines of JSON: what a journal holds, and what a shard sends to a server.

use std::io::BufRead;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::part::{Entry, Part};
use super::{Labels, distrust, unmerge};
use crate::model::Begin;
use crate::store::{DetailBatcher, Details};

/// The name of the part that no [`Line::Part`] precedes.
pub(super) const LIVE_RUN: &str = "the live run";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Line<E = Entry> {
    /// The `runId` that the stream is sent under.
    RunId(String),
    Labels(Box<Labels>),
    /// The lines that follow belong to a part of this name.
    Part(String),
    /// The names and headers of the blobs that `merge-reports` made the part of.
    Replayed(Vec<(String, Begin)>),
    Entry(E),
    /// Why the part could not be read to its end.
    Damage(String),
}

impl Line<&Entry> {
    pub fn encode(&self) -> Result<Vec<u8>> {
        let mut json = serde_json::to_vec(self)?;
        json.push(b'\n');
        Ok(json)
    }
}

impl Line {
    /// Lines may come from anywhere, so what they hold is first made harmless.
    pub fn decode(json: &[u8]) -> serde_json::Result<Self> {
        let mut line = serde_json::from_slice(json)?;
        distrust::disarm(&mut line);
        Ok(line)
    }
}

/// A stream's parts and labels. The attempts' details go to `details`.
pub(super) fn read(mut reader: impl BufRead, details: &Details) -> Result<(Vec<Part>, Labels)> {
    let (mut parts, mut headers) = (vec![Part::named(LIVE_RUN)], vec![Vec::new()]);
    let (mut labels, mut batcher, mut json) = (Labels::default(), DetailBatcher::default(), Vec::new());
    // A line without its end was being written when its process died.
    while reader.read_until(b'\n', &mut json)? > 0 && json.ends_with(b"\n") {
        let last = parts.len() - 1;
        match Line::decode(&json) {
            Ok(Line::RunId(_)) => {}
            Ok(Line::Labels(found)) => labels = *found,
            Ok(Line::Part(name)) => {
                parts.push(Part::named(name));
                headers.push(Vec::new());
            }
            Ok(Line::Replayed(blobs)) => headers[last] = blobs,
            Ok(Line::Entry(entry)) => parts[last].add(entry, &mut batcher, details)?,
            Ok(Line::Damage(why)) => parts[last].damage = Some(why),
            Err(error) => parts[last].damage = Some(format!("a line of its journal cannot be read: {error}")),
        }
        json.clear();
    }
    Part::settle(&mut parts, batcher, details)?;
    let first = &parts[0];
    let is_unused =
        first.begin.is_none() && first.errors.is_empty() && first.tries.is_empty() && first.damage.is_none();
    let used = parts.into_iter().zip(headers).skip(usize::from(is_unused));
    Ok((used.flat_map(|(part, blobs)| unmerge::split(part, blobs)).collect(), labels))
}
