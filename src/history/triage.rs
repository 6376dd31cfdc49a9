//! The answers that a run's reports lead with: what changed, which causes there are, what is flaky.

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;

use crate::model::{Key, RunHeader, Status};
use crate::settings::Settings;
use crate::store::{Store, StoredRun};

#[derive(Debug, Default)]
pub struct Triage {
    /// `None` if there is nothing to compare with.
    pub baseline: Option<Baseline>,
    /// One for each of the run's tests, in their order.
    pub tests: Vec<TestTriage>,
    /// Largest first.
    pub causes: Vec<CauseGroup>,
    /// The plan's recent runs, oldest first, ending with this one.
    pub trend: Vec<RunHeader>,
    /// What readers should know about the history, such as a damaged run that was skipped.
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub struct Baseline {
    /// For people: `main at 1a2b3c4d`.
    pub name: String,
}

#[derive(Debug, Default)]
pub struct TestTriage {
    pub change: Option<Change>,
    /// One for each run of the trend; `None` where the test was not in it.
    pub past: Vec<Option<Past>>,
    /// Set if the test was flaky in the window.
    pub flakiness: Option<Flakiness>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    NewFailure,
    StillFailing,
    Fixed,
    New,
}

impl Change {
    /// For people.
    pub fn label(self) -> &'static str {
        match self {
            Self::NewFailure => "new failure",
            Self::StillFailing => "still failing",
            Self::Fixed => "fixed",
            Self::New => "new",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Past {
    pub status: Status,
    pub duration: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Flakiness {
    /// Runs in which it passed on a retry, or differed from another run of the same commit.
    pub flaky_runs: u32,
    pub executed_runs: u32,
    /// The time spent on its failed attempts in those runs.
    pub cost: u64,
}

#[derive(Debug)]
pub struct CauseGroup {
    pub id: Key,
    pub title: String,
    /// Indexes into the run's tests.
    pub tests: Vec<usize>,
    pub first_seen: FirstSeen,
}

#[derive(Clone, Debug)]
pub struct FirstSeen {
    pub run: String,
    pub start: i64,
    pub commit: Option<String>,
}

impl Triage {
    pub fn of(run: &StoredRun, _store: &Store, _settings: &Settings) -> Result<Self> {
        let header = &run.header;
        let first_seen = FirstSeen { run: header.id.clone(), start: header.start, commit: header.build.commit.clone() };
        let mut causes = IndexMap::new();
        for (index, test) in run.tests.iter().enumerate() {
            let Some(failure) = &test.failure else { continue };
            let group = causes.entry(failure.cause.id).or_insert_with(|| CauseGroup {
                id: failure.cause.id,
                title: failure.cause.title.clone(),
                tests: Vec::new(),
                first_seen: first_seen.clone(),
            });
            group.tests.push(index);
        }
        let mut causes: Vec<_> = causes.into_values().collect();
        causes.sort_by_key(|cause| std::cmp::Reverse(cause.tests.len()));
        let tests = run.tests.iter().map(|test| TestTriage {
            past: vec![Some(Past { status: test.status, duration: test.duration() as u32 })],
            ..TestTriage::default()
        });
        Ok(Self { tests: tests.collect(), causes, trend: vec![header.clone()], ..Self::default() })
    }
}
