//! How far the streams of a run have come, without keeping their results.

use std::collections::BTreeMap;

use foldhash::HashMap;
use itertools::Itertools;

use super::part::{Entry, Try};
use super::stream::{LIVE_RUN, Line};
use super::{Labels, scopes};
use crate::model::{Begin, Counts, Key, Route, Status};
use crate::text;

const LISTED_FAILURES: usize = 10;

#[derive(Default)]
pub struct Progress {
    pub run_id: String,
    pub labels: Labels,
    /// Planned tests and attempts: what assembling the run will hold in memory.
    pub(super) size: usize,
    /// By stream, part and test id.
    tests: HashMap<Key, Seen>,
    /// Each stream's current part.
    parts: HashMap<Key, usize>,
    /// Without their tests.
    begins: Vec<Begin>,
    /// By their order of arrival.
    failures: BTreeMap<usize, (Key, String)>,
}

struct Seen {
    name: Box<str>,
    /// Of its latest attempt, so a forecast: the assembler has the last word.
    status: Option<Status>,
}

/// A test whose latest attempt failed.
pub struct Failing {
    pub name: String,
    pub status: Status,
    pub reason: String,
}

impl Progress {
    pub(super) fn note(&mut self, stream: Key, line: Line) {
        let part = self.parts.entry(stream).or_default();
        let place = Key::of([stream.0.to_le_bytes(), (*part as u64).to_le_bytes()]);
        match line {
            Line::RunId(id) => self.run_id = text::cut_end(&id, 200).into_owned(),
            Line::Labels(labels) => self.labels = std::mem::take(&mut self.labels).joined(*labels),
            Line::Part(_) => *part += 1,
            Line::Replayed(blobs) => blobs.into_iter().for_each(|(_, begin)| self.keep_header(begin)),
            Line::Entry(Entry::Begin(begin)) => self.plan(place, *begin),
            Line::Entry(Entry::Attempt(tried, _)) => self.count(place, *tried),
            Line::Entry(Entry::Error(_) | Entry::End(_)) | Line::Damage(_) => {}
        }
        self.size += 1;
    }

    pub fn planned(&self) -> usize {
        self.tests.len()
    }

    /// Of the tests that have an attempt.
    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        self.tests.values().filter_map(|test| test.status).for_each(|status| counts.add(status, false));
        counts
    }

    /// The last few, latest first.
    pub fn failing(&self) -> Vec<Failing> {
        let failing = |(key, reason): &(Key, String)| {
            let test = self.tests.get(key)?;
            Some(Failing { name: test.name.to_string(), status: test.status?, reason: reason.clone() })
        };
        self.failures.values().rev().filter_map(failing).collect()
    }

    pub fn missing_shards(&self) -> Vec<String> {
        let begins = self.begins.iter().collect_vec();
        scopes::missing_shards(&begins, &scopes::of(&begins, None))
    }

    fn plan(&mut self, place: Key, mut begin: Begin) {
        for project in std::mem::take(&mut begin.projects) {
            self.size += project.tests.len();
            for test in project.tests {
                let titles = [&*test.file].into_iter().chain(test.groups.iter().map(|group| &**group));
                let mut name = titles.chain([&*test.title]).join(" › ");
                if !project.name.is_empty() {
                    name += &format!(" [{}]", project.name);
                }
                let name = text::cut_end(&name, 300).into();
                self.tests.insert(test_key(place, &test.id), Seen { name, status: None });
            }
        }
        if begin.route != Route::Replay {
            self.keep_header(begin);
        }
    }

    fn keep_header(&mut self, mut begin: Begin) {
        begin.projects = Vec::new();
        as_one_of_several(&mut begin, &mut String::new());
        if begin.shard.is_some() {
            self.begins.push(begin);
        }
    }

    fn count(&mut self, place: Key, Try { test_id, attempt, .. }: Try) {
        let key = test_key(place, &test_id);
        let Some(test) = self.tests.get_mut(&key) else { return };
        let had_failed = test.status.is_some_and(Status::is_failure);
        test.status = Some(if had_failed && !attempt.status.is_failure() { Status::Warning } else { attempt.status });
        self.failures.retain(|_, (failed, _)| *failed != key);
        if attempt.status.is_failure() {
            self.failures.insert(self.size, (key, text::cut_end(&attempt.reason, 300).into_owned()));
        }
        if self.failures.len() > LISTED_FAILURES {
            self.failures.pop_first();
        }
    }
}

fn test_key(place: Key, id: &str) -> Key {
    Key::of([&place.0.to_le_bytes(), id.as_bytes()])
}

/// On its own machine a live shard is whole by itself; on a server its siblings are expected.
pub(super) fn as_one_of_several(begin: &mut Begin, name: &mut String) {
    if begin.route == Route::Live {
        begin.route = Route::File;
    }
    if name == LIVE_RUN && (begin.bot_name.is_some() || begin.shard.is_some()) {
        *name = begin.bot_name.iter().cloned().chain(begin.shard.map(|shard| shard.to_string())).join(" ");
    }
}
