//! A run's failures, grouped by their causes.

use std::cmp::Reverse;

use foldhash::HashMap;
use indexmap::IndexMap;
use itertools::Itertools;

use super::{Change, History, Triage};
use crate::model::{Key, RunHeader, Test};
use crate::text;

#[derive(Debug)]
pub struct CauseGroup {
    pub id: Key,
    /// What its failures' titles share, with `…` where they differ.
    pub title: String,
    /// Indexes into the run's tests.
    pub tests: Vec<usize>,
    pub first_seen: FirstSeen,
}

#[derive(Clone, Debug)]
pub struct FirstSeen {
    pub run: String,
    /// The N of the run's `@tr-N`.
    pub number: u32,
    pub start: i64,
    pub commit: Option<String>,
}

impl FirstSeen {
    fn of(run: &RunHeader) -> Self {
        Self { run: run.id.clone(), number: run.number, start: run.start, commit: run.build.commit.clone() }
    }
}

/// A cause with those of its tests that fail the run.
pub struct Problem<'a> {
    pub cause: &'a CauseGroup,
    /// Indexes into the run's tests, the new failures first.
    pub tests: Vec<usize>,
    /// How many are new failures.
    pub new: usize,
}

impl Problem<'_> {
    pub fn new_failures(&self) -> &[usize] {
        &self.tests[..self.new]
    }

    /// `40 failures from 3 causes`.
    pub fn count(problems: &[Self]) -> String {
        let failures = problems.iter().map(|problem| problem.tests.len()).sum();
        format!("{} from {}", text::plural(failures, "failure"), text::plural(problems.len(), "cause"))
    }
}

impl Triage {
    /// The causes outside quarantine, those with new failures first.
    pub fn problems(&self, tests: &[Test]) -> Vec<Problem<'_>> {
        self.problems_among(|index| tests[index].fails_the_run())
    }

    pub fn problems_among(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<Problem<'_>> {
        let is_new = |index: &usize| self.tests[*index].change == Some(Change::NewFailure);
        let problems = self.causes.iter().map(|cause| {
            let (new, old): (Vec<_>, Vec<_>) =
                cause.tests.iter().copied().filter(|index| is_wanted(*index)).partition(is_new);
            Problem { cause, new: new.len(), tests: [new, old].concat() }
        });
        let problems = problems.filter(|problem| !problem.tests.is_empty());
        problems.sorted_by_key(|problem| (problem.new == 0, Reverse(problem.tests.len()))).collect()
    }
}

/// Largest first.
pub(super) fn group(history: &History) -> Vec<CauseGroup> {
    let mut members = IndexMap::<Key, Vec<(usize, &str)>>::new();
    for (index, test) in history.run.tests.iter().enumerate() {
        if let Some(failure) = &test.failure {
            members.entry(failure.cause.id).or_default().push((index, &failure.cause.title));
        }
    }
    let mut first_seen = HashMap::default();
    for run in &history.earlier {
        if first_seen.len() == members.len() {
            break;
        }
        for id in history.causes(run).into_iter().filter(|id| members.contains_key(id)) {
            first_seen.entry(id).or_insert(run);
        }
    }
    let groups = members.into_iter().map(|(id, members)| CauseGroup {
        id,
        title: shared_title(members.iter().map(|(_, title)| *title)),
        tests: members.iter().map(|(index, _)| *index).collect(),
        first_seen: FirstSeen::of(first_seen.get(&id).copied().unwrap_or(&history.run.header)),
    });
    groups.sorted_by_key(|group| Reverse(group.tests.len())).collect()
}

const GAP: &str = "…";

fn shared_title<'a>(titles: impl Iterator<Item = &'a str>) -> String {
    let shared = titles.dedup().map(words).reduce(|shared, other| {
        let common = similar::capture_diff_slices(similar::Algorithm::Myers, &shared, &other);
        let pieces = common.iter().flat_map(|step| match step.tag() {
            similar::DiffTag::Equal => &shared[step.old_range()],
            _ => &[GAP][..],
        });
        without_crumbs(&pieces.copied().collect_vec())
    });
    shared.unwrap_or_default().concat()
}

/// Each word, and each other character.
fn words(title: &str) -> Vec<&str> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let pieces = title.split_inclusive(|c| !is_in_word(c)).flat_map(|piece| {
        let (word, mark) = piece.split_at(piece.trim_end_matches(|c| !is_in_word(c)).len());
        [word, mark]
    });
    pieces.filter(|piece| !piece.is_empty()).collect()
}

/// Joins gaps that only one mark separates, as in the parts of a date or an id.
fn without_crumbs<'a>(pieces: &[&'a str]) -> Vec<&'a str> {
    let mut joined: Vec<&str> = Vec::new();
    for &piece in pieces {
        match (piece, &joined[..]) {
            (GAP, [.., GAP]) => {}
            (GAP, [.., GAP, mark]) if !mark.contains(char::is_alphanumeric) => drop(joined.pop()),
            _ => joined.push(piece),
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_keeps_what_all_failures_share() {
        let titles = ["No order 7f-a1 for Zoë (api.ts:4)", "No order 90-c2 for Ann Lee (api.ts:4)"];
        assert_eq!(shared_title(titles.into_iter()), "No order … for … (api.ts:4)");
        assert_eq!(shared_title([titles[0]; 2].into_iter()), titles[0]);
    }
}
