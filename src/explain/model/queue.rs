//! Decides which report is written next, and when no more are.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use foldhash::HashSet;

use crate::explain::shelf::fingerprint;
use crate::model::{Detail, Key, Status, Test};

/// After this many reports in a row that got no answer, the provider counts as down.
const OUTAGE: usize = 3;

pub struct Job {
    pub test: Test,
    pub detail: Detail,
}

pub struct Queue {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    /// Worst status first, then in the order they came.
    waiting: BTreeMap<(Status, usize), Job>,
    offered: usize,
    started: HashSet<Key>,
    calls_left: usize,
    /// Tests that have not ended. Each may yet fail, so a call is held back for it.
    running_tests: usize,
    is_closed: bool,
    paused_until: Instant,
    unanswered_in_a_row: usize,
    /// Why no further call is made.
    halted: Option<String>,
}

impl Queue {
    pub fn new(calls: usize) -> Self {
        let state = State {
            waiting: BTreeMap::new(),
            offered: 0,
            started: HashSet::default(),
            calls_left: calls,
            running_tests: 0,
            is_closed: false,
            paused_until: Instant::now(),
            unanswered_in_a_row: 0,
            halted: None,
        };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    /// A test has ended, and may have a report to write.
    pub fn offer(&self, job: Option<Job>, running_tests: usize) {
        self.change(|state| {
            state.running_tests = running_tests;
            job.into_iter().for_each(|job| state.add(job));
        });
    }

    /// Replaces what waits by the ended run's tests, worst first. Only those that can still be called are loaded.
    pub fn close<'a>(&self, tests: impl Iterator<Item = &'a Test>, mut load: impl FnMut(&Test) -> Option<Job>) {
        self.change(|state| {
            state.waiting.clear();
            let unstarted = tests.filter(|test| !state.started.contains(&fingerprint(test)));
            let jobs: Vec<_> = unstarted.filter_map(&mut load).take(state.calls_left).collect();
            jobs.into_iter().for_each(|job| state.add(job));
            (state.running_tests, state.is_closed) = (0, true);
        });
    }

    /// Waits for a job, which comes with one call. `None` when there will be no more.
    pub fn next(&self) -> Option<Job> {
        let mut state = self.after_pause();
        loop {
            if state.halted.is_some() || state.calls_left == 0 || (state.is_closed && state.waiting.is_empty()) {
                return None;
            }
            let has_spare_call = state.calls_left > state.running_tests;
            if let Some(first) =
                state.waiting.first_entry().filter(|first| has_spare_call || first.key().0.is_failure())
            {
                let job = first.remove();
                state.calls_left -= 1;
                state.started.insert(fingerprint(&job.test));
                return Some(job);
            }
            drop(self.changed.wait(state));
            state = self.after_pause();
        }
    }

    /// Holds back every call for that long.
    pub fn pause(&self, pause: Duration) {
        self.change(|state| state.paused_until = state.paused_until.max(Instant::now() + pause));
    }

    /// Pauses, then says whether there is a call left for a retry.
    pub fn retry_after(&self, pause: Duration) -> bool {
        self.pause(pause);
        let mut state = self.after_pause();
        let may_call = state.halted.is_none() && state.calls_left > 0;
        state.calls_left -= usize::from(may_call);
        may_call
    }

    pub fn answered(&self) {
        self.state().unanswered_in_a_row = 0;
    }

    pub fn unanswered(&self, why: &str) {
        self.change(|state| {
            state.unanswered_in_a_row += 1;
            if state.unanswered_in_a_row >= OUTAGE {
                state.halted.get_or_insert_with(|| why.to_owned());
            }
        });
    }

    pub fn halt(&self, why: &str) {
        self.change(|state| _ = state.halted.get_or_insert_with(|| why.to_owned()));
    }

    pub fn why_halted(&self) -> Option<String> {
        self.state().halted.clone()
    }

    fn after_pause(&self) -> MutexGuard<'_, State> {
        let mut state = self.state();
        while let Some(left) = state.paused_until.checked_duration_since(Instant::now())
            && state.halted.is_none()
            && state.calls_left > 0
        {
            state = self.changed.wait_timeout(state, left).unwrap_or_else(PoisonError::into_inner).0;
        }
        state
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state());
        self.changed.notify_all();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    /// No more jobs are held than there are calls left.
    fn add(&mut self, job: Job) {
        self.offered += 1;
        self.waiting.insert((job.test.status, self.offered), job);
        while self.waiting.len() > self.calls_left {
            self.waiting.pop_last();
        }
    }
}
