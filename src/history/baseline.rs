//! Which runs a run is compared with, and what changed for each of its tests.

use foldhash::HashMap;
use itertools::Itertools;
use serde::Serialize;

use super::History;
use crate::model::{Build, Key, RunHeader, Status, Test};
use crate::text;

/// The value of `baseline` that compares with the runs before, whatever their branches.
const PREVIOUS: &str = "previous";

#[derive(Debug)]
pub struct Baseline {
    /// For people: `main at 1a2b3c4d (@tr-7, 2026-09-22 14:13 UTC)`.
    pub name: String,
    /// The id of the newest run that had a result to compare with.
    pub run: String,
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

/// A test's latest executed result in the baseline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Before {
    pub status: Status,
    pub cause: Option<Key>,
    /// The number of the run that it is from.
    pub run: u32,
}

/// A test's change, and the result that it is a change from.
pub(super) type Comparison = (Option<Change>, Option<Before>);

/// Compares each of the run's tests with the first of `candidates` that executed it.
pub(super) fn compare(history: &History, candidates: &[&RunHeader]) -> Option<(Baseline, Vec<Comparison>)> {
    let tests = &history.run.tests;
    let mut open: HashMap<Key, usize> = tests.iter().enumerate().map(|(index, test)| (test.key, index)).collect();
    let (mut before, mut listed) = (vec![None; tests.len()], vec![false; tests.len()]);
    let (mut read, mut used) = (Vec::new(), Vec::new());
    for &run in candidates {
        let Some(outcomes) = history.outcomes(run) else { continue };
        let open_before = open.len();
        for outcome in outcomes {
            let Some(&index) = open.get(&outcome.key) else { continue };
            listed[index] = true;
            if outcome.executed {
                before[index] = Some(Before { status: outcome.status, cause: outcome.cause, run: run.number });
            }
            // Nothing earlier could change what is said of a test that is skipped now.
            if outcome.executed || tests[index].status == Status::Skipped {
                open.remove(&outcome.key);
            }
        }
        read.push(run);
        used.extend((open.len() < open_before).then_some(run));
        if open.is_empty() {
            break;
        }
    }
    let newest = used.first().or(read.first())?;
    let mut name = name_of(newest);
    if used.len() > 1 {
        name += &format!(", and {} for tests that it did not run", text::plural(used.len() - 1, "other run"));
    }
    let lists_every_test = read.iter().any(|run| run.is_complete() && !run.is_one_shard());
    let changes = tests.iter().zip(before).zip(listed);
    let changes = changes.map(|((test, before), listed)| (change(test, before, lists_every_test && !listed), before));
    Some((Baseline { name, run: newest.id.clone() }, changes.collect()))
}

fn change(test: &Test, before: Option<Before>, is_new: bool) -> Option<Change> {
    let was_failing = before.is_some_and(|before| before.status.is_failure());
    match test.status {
        Status::Failed | Status::Broken if was_failing => Some(Change::StillFailing),
        Status::Failed | Status::Broken => Some(Change::NewFailure),
        Status::Passed | Status::Warning if was_failing && passed_once(test) => Some(Change::Fixed),
        Status::Passed | Status::Warning | Status::Skipped => is_new.then_some(Change::New),
    }
}

/// A failure whose retry skipped itself is a WARNING too, but no fix.
fn passed_once(test: &Test) -> bool {
    test.attempts.iter().any(|attempt| attempt.status.is_pass())
}

fn name_of(run: &RunHeader) -> String {
    let (number, time) = (run.number, text::time(run.start));
    let changed = if run.build.dirty { " with local changes" } else { "" };
    match [run.build.branch.as_deref(), run.build.short_commit()].into_iter().flatten().join(" at ") {
        code if code.is_empty() => format!("@tr-{number} ({time})"),
        code => format!("{code}{changed} (@tr-{number}, {time})"),
    }
}

/// The runs to take each test's earlier result from, the most fitting first.
pub(super) fn candidates<'a>(history: &'a History) -> Vec<&'a RunHeader> {
    let build = &history.run.header.build;
    match history.settings.baseline.as_deref().map(str::trim).filter(|name| !name.is_empty()) {
        Some(name) if name.eq_ignore_ascii_case(PREVIOUS) => earlier(history).rev().collect(),
        Some(name) => chosen(history, name),
        None if !build.ci || build.branch.is_none() && !build.is_pull_request() => earlier(history).rev().collect(),
        None => of_reference_branches(history),
    }
}

/// Without the runs of other suites that share the store.
fn earlier<'a>(history: &'a History) -> impl DoubleEndedIterator<Item = &'a RunHeader> {
    let suites = history.run.header.sources.iter().map(|source| &source.suite).unique().collect_vec();
    let shares_a_suite = move |run: &&RunHeader| {
        suites.is_empty() || run.sources.is_empty() || run.sources.iter().any(|source| suites.contains(&&source.suite))
    };
    history.earlier.iter().filter(shares_a_suite)
}

fn of_reference_branches<'a>(history: &'a History) -> Vec<&'a RunHeader> {
    let target = history.run.header.build.target_branch.as_deref();
    let branches =
        [target, history.settings.default_branch_of(&history.runs())].into_iter().flatten().dedup().collect_vec();
    let runs = branches.iter().flat_map(|branch| on_branch(history, branch)).collect_vec();
    if runs.is_empty() && earlier(history).next().is_some() {
        history.note(match branches.iter().join(" or ") {
            names if names.is_empty() => "No baseline: the default branch is unknown; set `defaultBranch`.".into(),
            names => format!("No baseline: the history has no run at an earlier commit of {names}."),
        });
    }
    runs
}

/// The branch's runs at earlier commits, the newest commit first.
fn on_branch<'a>(history: &'a History, branch: &str) -> Vec<&'a RunHeader> {
    let own = &history.run.header.build;
    let is_default = history.settings.default_branch_of(&history.runs()) == Some(branch);
    let tested_the_branch = |build: &Build| {
        // A fork's pull request may come from a branch of the same name. Any other is the lower one of a stack.
        let is_proposal = build.is_pull_request()
            && (is_default || build.target_branch.as_deref() == Some(branch) || build.branch == own.branch);
        build.branch.as_deref() == Some(branch) && !is_proposal && build.is_as_committed()
    };
    let runs = earlier(history).filter(|run| tested_the_branch(&run.build)).collect_vec();
    // An old commit that is tested again stays an old commit, so commits rank by when they were first tested.
    let mut first_tested = HashMap::default();
    let ranks = runs.iter().enumerate().map(|(index, run)| match &run.build.commit {
        Some(commit) => *first_tested.entry(commit).or_insert(index),
        None => index,
    });
    let ranked = ranks.zip(runs.iter().copied()).collect_vec();
    let own_rank = own.commit.as_ref().filter(|_| own.is_as_committed()).and_then(|commit| first_tested.get(commit));
    let is_earlier = |(rank, _): &(usize, _)| own_rank.is_none_or(|own| rank < own);
    ranked.into_iter().filter(is_earlier).sorted_by_key(|(rank, _)| *rank).rev().map(|(_, run)| run).collect()
}

/// What the user named: a branch, else a commit, else a run.
fn chosen<'a>(history: &'a History, name: &str) -> Vec<&'a RunHeader> {
    let all = || history.earlier.iter().chain(&history.others);
    let branch = ["refs/heads/", "origin/"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    let commit = name.to_lowercase();
    let is_at_commit = |run: &&RunHeader| {
        let is_it = commit.len() >= 6 && run.build.commit.as_ref().is_some_and(|full| full.starts_with(&commit));
        is_it && run.build.is_as_committed() && run.plan == history.run.header.plan
    };
    let runs = if all().any(|run| run.build.branch.as_deref() == Some(branch)) {
        on_branch(history, branch)
    } else if all().any(|run| is_at_commit(&run)) {
        all().filter(is_at_commit).rev().collect()
    } else {
        let found = history.store.find(name).ok();
        all().filter(|run| found.as_ref().is_some_and(|found| found.id == run.id)).collect()
    };
    if runs.is_empty() {
        let branches = all().filter_map(|run| run.build.branch.as_deref());
        let hint = text::nearest(branch, branches).filter(|nearest| *nearest != branch);
        let hint = hint.map(|nearest| format!(" The nearest branch is `{nearest}`.")).unwrap_or_default();
        history
            .note(format!("No baseline: `{name}` is no other run, nor a commit or branch with an earlier run.{hint}"));
    }
    runs
}
