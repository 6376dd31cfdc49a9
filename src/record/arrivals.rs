//! Blobs that arrive one by one: each is read once, and joins the run that it belongs to.

use std::collections::BTreeSet;

use anyhow::Result;
use foldhash::HashSet;
use itertools::Itertools;
use rayon::prelude::*;

use super::intake::Intake;
use super::part::Part;
use super::{Labels, commit, merge, unmerge};
use crate::ingest::{Input, build};
use crate::model::{Begin, Key};
use crate::settings::Project;
use crate::store::{Committed, DetailBatcher, Kept, Store};

/// A blob that starts this long after all others ended is of a later run.
const PAUSE_BETWEEN_RUNS: i64 = 3600 * 1000;
/// So many runs stay in memory for their late shards.
const OPEN_RUNS: usize = 4;

/// One blob, read.
struct Arrival {
    number: usize,
    part: Part,
    /// The compressed details that its attempts refer to.
    batches: Vec<Vec<u8>>,
    span: (i64, i64),
}

/// What has been stored of some arrivals.
struct Recorded {
    members: BTreeSet<usize>,
    /// `None` if the store had these results from elsewhere, so that they are not ours to replace.
    id: Option<String>,
}

pub struct Update {
    pub committed: Committed,
    /// The run that this one took the place of.
    pub replaced: Option<String>,
    pub is_latest: bool,
}

pub struct Arrivals {
    project: Project,
    store: Store,
    intake: Intake,
    arrivals: Vec<Arrival>,
    recorded: Vec<Recorded>,
    count: usize,
}

impl Arrivals {
    pub fn new(project: Project) -> Result<Self> {
        let store = Store::of(&project.root);
        let intake = Intake::new(&project.settings, &store)?;
        Ok(Self { project, store, intake, arrivals: Vec::new(), recorded: Vec::new(), count: 0 })
    }

    /// Reads `inputs`. One that was damaged when it was last read takes the place of that reading.
    pub fn add(&mut self, inputs: &[Input]) -> Result<()> {
        let has_spare_core = inputs.len() < rayon::current_num_threads();
        let read = |intake: &mut Intake, input: &Input| {
            let (scratch, mut batcher) = (self.store.draft()?, DetailBatcher::default());
            let Some(mut part) = merge::read(input, has_spare_core, intake, &mut batcher, &scratch.details, None)?
            else {
                return Ok(None);
            };
            Part::settle(std::slice::from_mut(&mut part), batcher, &scratch.details)?;
            let batches = (0..scratch.details.batch_count()).map(|batch| scratch.details.compressed_batch(batch));
            anyhow::Ok(Some((part, batches.try_collect()?)))
        };
        let read: Vec<_> = inputs.par_iter().map_init(|| self.intake.clone(), read).collect::<Result<_>>()?;
        for (part, batches) in read.into_iter().flatten() {
            self.arrivals.retain(|known| known.part.damage.is_none() || known.part.name != part.name);
            let reported = part.end.and_then(|end| end.start).map(|start| (start, start));
            // What tells no time is too damaged to tell its run, and is counted against the latest.
            let span = part.span_of_tries().or(reported).unwrap_or((i64::MAX, i64::MAX));
            self.count += 1;
            self.arrivals.push(Arrival { number: self.count, part, batches, span });
        }
        self.arrivals.sort_by_key(|arrival| (arrival.span, arrival.number));
        if let Some(latest) = self.arrivals.iter().map(|arrival| arrival.span).rfind(|span| span.0 < i64::MAX) {
            self.arrivals.iter_mut().for_each(|arrival| arrival.span = arrival.span.min(latest));
        }
        Ok(())
    }

    /// Stores each run that has changed, oldest first.
    pub fn record(&mut self, mut stored: impl FnMut(Update)) -> Result<()> {
        let runs = runs_of(&self.arrivals, self.project.settings.rerun);
        for (index, run) in runs.iter().enumerate() {
            let members: BTreeSet<usize> = run.iter().map(|arrival| arrival.number).collect();
            if self.recorded.iter().any(|recorded| recorded.members == members) {
                continue;
            }
            let overlapping = self.recorded.iter().position(|recorded| !recorded.members.is_disjoint(&members));
            let earlier = overlapping.and_then(|position| self.recorded[position].id.clone());
            let committed = self.commit(run, earlier.clone())?;
            let id = &committed.run.header.id;
            let own = match committed.kept {
                Kept::Added => Some(id.clone()),
                Kept::Replaced | Kept::AlreadyIn(_) => earlier.clone(),
            };
            overlapping.map(|position| self.recorded.remove(position));
            self.recorded.push(Recorded { members, id: own.clone() });
            let replaced = earlier.filter(|earlier| Some(earlier) != own.as_ref());
            stored(Update { committed, replaced, is_latest: index + 1 == runs.len() });
        }
        let open: HashSet<usize> = runs.iter().rev().take(OPEN_RUNS).flatten().map(|arrival| arrival.number).collect();
        self.arrivals.retain(|arrival| open.contains(&arrival.number) || arrival.span.0 == i64::MAX);
        self.recorded.retain(|recorded| recorded.members.iter().any(|member| open.contains(member)));
        Ok(())
    }

    fn commit(&self, run: &[&Arrival], earlier: Option<String>) -> Result<Committed> {
        let draft = self.store.draft()?.replacing(earlier);
        let mut parts = Vec::new();
        for arrival in run.iter().sorted_by_key(|arrival| &arrival.part.name) {
            let in_file: Vec<u32> = arrival.batches.iter().map(|batch| draft.details.append(batch)).try_collect()?;
            let mut part = arrival.part.clone();
            for detail in part.tries.iter_mut().map(|tried| &mut tried.attempt.detail) {
                detail.batch = in_file[detail.batch as usize];
            }
            parts.extend(unmerge::split(part, Vec::new()));
        }
        let recorded = run.iter().filter_map(|arrival| Some(arrival.begin()?.build.clone())).reduce(build::filled);
        let mut build = build::complete(recorded.unwrap_or_default(), &self.project.root, false);
        self.intake.masker.general().build(&mut build);
        commit(draft, parts, Labels::new(&self.project.settings, build))
    }
}

impl Arrival {
    fn begin(&self) -> Option<&Begin> {
        self.part.begin.as_ref()
    }

    /// The run that it says it is of.
    fn named_run(&self) -> Option<&str> {
        self.begin().and_then(|begin| begin.endform_report_url.as_deref().or(begin.build.ci_run.as_deref()))
    }

    fn planned(&self) -> HashSet<Key> {
        let tests = self.begin().into_iter().flat_map(|begin| &begin.projects).flat_map(|project| &project.tests);
        tests.map(|test| Key::of([test.original_id()])).collect()
    }

    /// Whether it cannot be of one run with `earlier`, though neither names its run.
    fn repeats(&self, earlier: &Self, rerun: bool) -> bool {
        let Some((own, other)) = self.begin().zip(earlier.begin()) else { return false };
        if own.build.commit.as_ref().zip(other.build.commit.as_ref()).is_some_and(|(own, other)| own != other) {
            return true;
        }
        let same_place = own.bot_name == other.bot_name
            && own.config_tags == other.config_tags
            && own.system == other.system
            && self.span != earlier.span;
        if !same_place || rerun {
            return false;
        }
        if own.shard.zip(other.shard).is_some_and(|(own, other)| own.total == other.total && own != other) {
            return false;
        }
        let (tests, earlier_tests) = (self.planned(), earlier.planned());
        // `--last-failed` leaves a smaller blob after one with failures.
        let had_failure = earlier.part.tries.iter().any(|tried| tried.attempt.status.is_failure());
        let retries = had_failure && tests.len() < earlier_tests.len() && tests.is_subset(&earlier_tests);
        // Jobs that each run a project share its setup, and no more.
        !retries && tests.intersection(&earlier_tests).count() * 2 > tests.len().min(earlier_tests.len())
    }
}

/// `arrivals` are in the order of their starts, and so are the runs.
fn runs_of(arrivals: &[Arrival], rerun: bool) -> Vec<Vec<&Arrival>> {
    let mut runs: Vec<Vec<&Arrival>> = Vec::new();
    for arrival in arrivals.iter().filter(|arrival| arrival.begin().is_some()) {
        let Some(run) = runs.iter_mut().rfind(|run| run[0].named_run() == arrival.named_run()) else {
            runs.push(vec![arrival]);
            continue;
        };
        run.push(arrival);
        let later = later_run(run, rerun).map(|start| run.split_off(start));
        runs.extend(later);
    }
    runs.sort_by_key(|run| run[0].span);
    for unreadable in arrivals.iter().filter(|arrival| arrival.begin().is_none()) {
        let run = runs.iter_mut().rfind(|run| run[0].span <= unreadable.span);
        run.into_iter().for_each(|run| run.push(unreadable));
    }
    runs
}

/// Where a later run starts, if the last arrival shows that there is one: after the longest pause since its rival.
fn later_run(run: &[&Arrival], rerun: bool) -> Option<usize> {
    let (last, before) = run.split_last().filter(|(last, _)| last.named_run().is_none())?;
    let pause_before = |index: usize| {
        let end = run[..index].iter().map(|arrival| arrival.span.1).max().unwrap_or_default();
        run[index].span.0.saturating_sub(end)
    };
    if pause_before(before.len()) > PAUSE_BETWEEN_RUNS {
        return Some(before.len());
    }
    let rival = before.iter().rposition(|earlier| last.repeats(earlier, rerun))?;
    (rival + 1..run.len()).max_by_key(|index| pause_before(*index))
}
