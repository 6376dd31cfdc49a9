//! A test that several parts ran: which runs are further attempts, and which one decides.
//!
//! A failure never turns into a pass by guesswork, so what is not known to be a retry is a rival.

use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use crate::model::{Attempt, Ending, Test};
use crate::status::{self, Verdict};

/// A test while its run is assembled. It has all attempts, but no status yet.
pub struct Gathered {
    pub test: Test,
    /// It is in a setup or teardown project, which runs again in every shard and re-run that needs it.
    pub accompanies: bool,
    /// For each attempt, whether Playwright skipped it without being asked to.
    pub unrun: Vec<bool>,
    /// One for each part that planned it, in the order that the parts began.
    pub executions: Vec<Execution>,
}

pub struct Execution {
    pub part: usize,
    pub attempts: Range<usize>,
}

impl Gathered {
    fn attempts_of(&self, execution: &Execution) -> &[Attempt] {
        &self.test.attempts[execution.attempts.clone()]
    }

    /// An attempt ran to its end and failed.
    pub fn has_real_failure(&self) -> bool {
        self.test.attempts.iter().any(is_real_failure)
    }

    /// The worst of its rival executions, and the first part of each of those. `None` if it never ran.
    pub fn decide(&self, continues_earlier: &[bool]) -> Option<(Verdict, Vec<usize>)> {
        let attempts = &self.test.attempts;
        let mut chains: Vec<(usize, Vec<usize>)> = Vec::new();
        for execution in &self.executions {
            let tries = execution.attempts.clone().filter(|index| !self.unrun[*index]).collect_vec();
            let Some(first) = tries.first() else { continue };
            let is_retry = attempts[execution.attempts.start].retry > 0 || attempts[*first].retry > 0;
            match chains.last_mut().filter(|_| is_retry || continues_earlier[execution.part]) {
                Some((_, chain)) => chain.extend(tries),
                None => chains.push((execution.part, tries)),
            }
        }
        let verdicts = chains.iter().filter_map(|(_, tries)| status::verdict(attempts, tries));
        let worst = verdicts
            .min_by_key(|verdict| (attempts[verdict.deciding].ending == Ending::Interrupted, verdict.status))?;
        Some((worst, if chains.len() > 1 { chains.iter().map(|(part, _)| *part).collect() } else { Vec::new() }))
    }
}

pub fn is_real_failure(attempt: &Attempt) -> bool {
    attempt.status.is_failure() && attempt.ending != Ending::Interrupted
}

/// For each part, whether it is a `--last-failed` run: begun after earlier parts ended, with a strict subset
/// of their tests, namely what had failed there with its setup, its teardown and the other tests of its file.
pub fn reruns(gathered: &[Gathered], spans: &[Option<(i64, i64)>]) -> Vec<bool> {
    let mut members: Vec<Vec<&Gathered>> = spans.iter().map(|_| Vec::new()).collect();
    for test in gathered {
        test.executions.iter().for_each(|execution| members[execution.part].push(test));
    }
    let is_rerun = |part: usize| {
        let (start, _) = spans[part]?;
        let ended_before = |execution: &&Execution| {
            execution.part != part && spans[execution.part].is_some_and(|(_, end)| end <= start)
        };
        let mut shared_with: HashMap<usize, usize> = HashMap::default();
        let (mut failed_files, mut passed_files) = (HashSet::default(), HashSet::<(&Arc<str>, &Arc<str>)>::default());
        for gathered in &members[part] {
            let test = &gathered.test;
            let last = gathered
                .executions
                .iter()
                .filter(ended_before)
                .inspect(|earlier| *shared_with.entry(earlier.part).or_default() += 1)
                .last()?;
            let was_unrun = last.attempts.clone().all(|index| gathered.unrun[index]);
            if was_unrun || gathered.attempts_of(last).iter().any(|attempt| attempt.status.is_failure()) {
                failed_files.insert((&test.project, &test.file));
            } else if !gathered.accompanies {
                passed_files.insert((&test.project, &test.file));
            }
        }
        let size = members[part].len();
        let repeats_a_whole_part =
            shared_with.iter().any(|(other, shared)| *shared == size && members[*other].len() == size);
        Some(!failed_files.is_empty() && passed_files.is_subset(&failed_files) && !repeats_a_whole_part)
    };
    (0..spans.len()).map(|part| is_rerun(part).unwrap_or(false)).collect()
}
