//! The model writer. It works on threads of its own, so that no test and no other report waits for it.

mod api;
mod client;
mod prompt;
mod provider;
mod queue;
mod worker;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;
use foldhash::HashSet;
use itertools::Itertools;

use self::client::Client;
use self::provider::Provider;
use self::queue::{Job, Queue};
use self::worker::Worker;
use super::format::Format;
use super::policy::Policy;
use super::shelf::{Entry, Shelf, Written, fingerprint};
use crate::error::notice;
use crate::mask::Masker;
use crate::model::{Key, Status, Test};
use crate::record::EndedTest;
use crate::settings::{CreateReport, Project};
use crate::store::{Store, StoredRun};
use crate::text;

const INTERRUPT_CHECK: Duration = Duration::from_millis(100);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// For a process that outlives Ctrl-C: from now on it does not wait for a model.
pub fn interrupt() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

pub struct ModelWriter {
    worker: Arc<Worker>,
    results: Receiver<(Key, Written)>,
    create: CreateReport,
    store: Store,
}

/// Which of a run's tests the model is to write about.
pub enum Wanted<'a> {
    /// Those that `createReport` covers, unless the model has been asked already.
    BySettings,
    /// By their indexes. One that has a model's report is left alone, unless it is wanted `again`.
    Tests { indexes: &'a [usize], again: bool },
}

/// A writer that knows all of its tests.
pub struct Pending {
    writer: ModelWriter,
    shelf: Shelf,
    unwritten: HashSet<Key>,
    deadline: Instant,
}

impl ModelWriter {
    /// `None` unless the user has set up a provider. Nothing is sent on settings that cannot be read.
    pub fn start(project: &Project, plan: Option<&str>) -> Result<Option<Self>> {
        // Whoever writes the reports names these files' faults.
        let (Ok(policy), Ok(format)) = (Policy::read(project, plan), Format::read(&project.root)) else {
            return Ok(None);
        };
        let Some(provider) = Provider::chosen_by(&policy)? else { return Ok(None) };
        let (store, (sender, results)) = (Store::of(&project.root), mpsc::channel());
        let worker = Arc::new(Worker {
            queue: Queue::new(provider.max_calls),
            client: Client::new(provider)?,
            masker: Masker::new(&project.settings.mask)?,
            attachments: store.attachments.clone(),
            format,
        });
        for _ in 0..worker.client.provider.concurrency {
            let (worker, sender) = (worker.clone(), sender.clone());
            std::thread::spawn(move || {
                while let Some(job) = worker.queue.next() {
                    let _ = sender.send((fingerprint(&job.test), worker.write(&job)));
                }
            });
        }
        Ok(Some(Self { worker, results, create: policy.create_report.unwrap_or_default(), store }))
    }

    /// As [`Self::start`], for a run that is to be reported even if the provider's settings are wrong.
    pub fn start_or_warn(project: &Project, plan: Option<&str>) -> Option<Self> {
        let warn = |fault: &anyhow::Error| notice(format_args!("no model writes the execution reports: {fault:#}"));
        Self::start(project, plan).inspect_err(warn).ok().flatten()
    }

    /// Starts on each test of a live run as it ends. It never waits for a call.
    pub fn listener(&self) -> impl FnMut(EndedTest) + Send + use<> {
        let (worker, create) = (self.worker.clone(), self.create);
        move |EndedTest { test, detail, still_to_end }| {
            let is_wanted = create.covers(test.status) && has_story(&test);
            worker.queue.offer(is_wanted.then_some(Job { test, detail }), still_to_end);
        }
    }

    pub fn run_ended(self, run: &StoredRun, wanted: Wanted) -> Result<Pending> {
        let shelf = Shelf::of(&run.header, &self.store)?;
        let mut tests = match wanted {
            Wanted::BySettings => run
                .tests
                .iter()
                .filter(|test| self.create.covers(test.status) && shelf.written(test).is_none())
                .collect_vec(),
            Wanted::Tests { indexes, again } => {
                indexes.iter().map(|index| &run.tests[*index]).filter(|test| again || !shelf.has_reply(test)).collect()
            }
        };
        tests.retain(|test| has_story(test));
        tests.sort_by_key(|test| test.status);
        let mut details = run.details.reader();
        // A detail that cannot be read is named when the built-in report is written.
        let load =
            |test: &Test| Some(Job { detail: details.get(test.deciding_attempt()?.detail).ok()?, test: test.clone() });
        self.worker.queue.close(tests.iter().copied(), load);
        let deadline = Instant::now() + self.worker.client.provider.max_wait;
        Ok(Pending { unwritten: tests.into_iter().map(fingerprint).collect(), writer: self, shelf, deadline })
    }
}

impl Drop for ModelWriter {
    fn drop(&mut self) {
        self.worker.queue.halt("Runform has ended");
    }
}

/// Of a test that was never executed, a model could only repeat the reason.
fn has_story(test: &Test) -> bool {
    test.status != Status::Skipped && test.deciding.is_some()
}

impl Pending {
    /// Stores each report as it comes, and for the others why there is none. Returns whether all were written.
    pub fn wait(mut self) -> Result<bool> {
        let provider = &self.writer.worker.client.provider;
        let max_wait = text::duration(provider.max_wait.as_millis() as u64);
        let (mut tally, mut has_told) = (Tally::default(), false);
        let why = loop {
            if self.unwritten.is_empty() {
                break String::new();
            }
            match self.writer.results.recv_timeout(INTERRUPT_CHECK) {
                Ok((test, written)) => {
                    tally.add(&written, usize::from(self.unwritten.remove(&test)));
                    self.shelf.add([Entry::Written(test, written)])?;
                }
                Err(RecvTimeoutError::Disconnected) => {
                    let cap =
                        || format!("the limit of {} was reached (maxCalls)", text::plural(provider.max_calls, "call"));
                    break self.writer.worker.queue.why_halted().unwrap_or_else(cap);
                }
                Err(_) if INTERRUPTED.load(Ordering::Relaxed) => break "the run was interrupted".into(),
                Err(_) if Instant::now() >= self.deadline => {
                    break format!("the time limit of {max_wait} was reached (maxWait)");
                }
                Err(_) if has_told => {}
                Err(_) => {
                    notice(format_args!(
                        "waiting up to {max_wait} for {} to write the execution reports",
                        provider.model
                    ));
                    has_told = true;
                }
            }
        };
        self.writer.worker.queue.halt(&why);
        let missing = || Written { model: provider.model.clone(), tokens: None, reply: Err(why.clone()) };
        tally.add(&missing(), self.unwritten.len());
        self.shelf.add(self.unwritten.iter().map(|test| Entry::Written(*test, missing())))?;
        tally.tell(&provider.model);
        Ok(tally.faults.is_empty())
    }
}

#[derive(Default)]
struct Tally {
    written: usize,
    tokens: usize,
    faults: indexmap::IndexMap<String, usize>,
}

impl Tally {
    fn add(&mut self, written: &Written, reports: usize) {
        self.tokens = written
            .tokens
            .iter()
            .flat_map(|tokens| [tokens.input, tokens.output])
            .fold(self.tokens, usize::saturating_add);
        match &written.reply {
            Ok(_) => self.written += reports,
            Err(why) if reports > 0 => *self.faults.entry(why.clone()).or_default() += reports,
            Err(_) => {}
        }
    }

    fn tell(&self, model: &str) {
        const LISTED: usize = 5;
        if self.written > 0 || self.tokens > 0 {
            let (reports, tokens) =
                (text::plural(self.written, "execution report"), text::plural(self.tokens, "token"));
            notice(format_args!("{model} wrote {reports}, and used {tokens}"));
        }
        for (why, count) in self.faults.iter().take(LISTED) {
            notice(format_args!("{model} did not write {}: {why}", text::plural(*count, "report")));
        }
        if !self.faults.is_empty() {
            notice("the built-in reports stand in, and `runform explain` tries again");
        }
    }
}
