//! The runs of one plan up to a given run, read one at a time.

use std::cell::RefCell;

use anyhow::Result;
use indexmap::IndexSet;

use crate::model::{Key, RunHeader};
use crate::settings::{Reach, Settings};
use crate::store::{Outcome, Pruned, Store, StoredRun};

pub const DEFAULT_WINDOW: Reach = Reach::Runs(100);

pub struct History<'a> {
    pub store: &'a Store,
    pub settings: &'a Settings,
    /// The run that everything is seen from. It need not be stored.
    pub run: &'a StoredRun,
    /// The plan's runs before it, oldest first.
    pub earlier: Vec<RunHeader>,
    /// Later runs, and those of other plans.
    pub others: Vec<RunHeader>,
    notes: RefCell<IndexSet<String>>,
}

impl<'a> History<'a> {
    pub fn up_to(run: &'a StoredRun, store: &'a Store, settings: &'a Settings) -> Result<Self> {
        let (listing, own) = (store.list()?, &run.header);
        // A run that is not stored may be a part of one that is, and must not be compared with itself.
        let holds_it = |other: &RunHeader| match own.number {
            0 => other.start <= own.start && own.start < other.start.saturating_add_unsigned(other.duration),
            _ => other.supersedes.contains(&own.id),
        };
        let runs = listing.runs.into_iter().filter(|other| other.id != own.id && !holds_it(other));
        let (earlier, others) =
            runs.partition(|other| other.plan == own.plan && (other.start, &other.id) < (own.start, &own.id));
        let history = Self { store, settings, run, earlier, others, notes: RefCell::default() };
        listing.damaged.iter().for_each(|damage| history.note_damage(damage));
        Ok(history)
    }

    /// Oldest first, ending with the run itself.
    pub fn runs(&self) -> Vec<&RunHeader> {
        self.earlier.iter().chain([&self.run.header]).collect()
    }

    /// The last of these runs, as far back as the `window` setting reaches.
    pub fn window<'r>(&self, runs: Vec<&'r RunHeader>) -> Vec<&'r RunHeader> {
        self.within(self.settings.window, runs)
    }

    pub fn within<'r>(&self, reach: Option<Reach>, mut runs: Vec<&'r RunHeader>) -> Vec<&'r RunHeader> {
        let (window, end) = (reach.unwrap_or(DEFAULT_WINDOW), self.run.header.start);
        let covered = runs.iter().rev().enumerate().take_while(|(newer, run)| window.covers(*newer, end - run.start));
        runs.split_off(runs.len() - covered.count())
    }

    /// In no particular order. `None`, and a note, if they are damaged.
    pub fn outcomes(&self, run: &RunHeader) -> Option<Vec<Outcome>> {
        if run.id == self.run.header.id {
            return Some(self.run.tests.iter().map(Outcome::of).collect());
        }
        self.unless_damaged(self.store.outcomes(&run.id))
    }

    pub(super) fn causes(&self, run: &RunHeader) -> Vec<Key> {
        self.unless_damaged(self.store.causes(&run.id)).unwrap_or_default()
    }

    /// Another run with its tests. `None` if they were pruned or are damaged.
    pub fn open(&self, run: &RunHeader) -> Option<StoredRun> {
        match self.store.open(&run.id) {
            Err(error) if error.is::<Pruned>() => None,
            opened => self.unless_damaged(opened),
        }
    }

    pub fn note(&self, note: String) {
        self.notes.borrow_mut().insert(note);
    }

    /// What readers should know of the runs that have been read so far.
    pub fn notes(&self) -> Vec<String> {
        self.notes.borrow().iter().cloned().collect()
    }

    fn unless_damaged<T>(&self, read: Result<T>) -> Option<T> {
        read.inspect_err(|error| self.note_damage(&format!("{error:#}"))).ok()
    }

    fn note_damage(&self, damage: &str) {
        // Reports travel, so they do not say where the project is.
        let damage = damage.replace(&self.store.folder().display().to_string(), ".testform/results");
        self.note(format!("The history skips a damaged run: {damage}"));
    }
}
