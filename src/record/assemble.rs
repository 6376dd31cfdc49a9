//! Makes one run of its parts.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::Labels;
use super::executions::{self, Execution, Gathered, is_real_failure};
use super::part::{Part, Try};
use super::scopes::{self, Scope};
use super::unrun::Unrun;
use crate::model::{
    Attempt, Begin, Counts, Key, PlannedTest, Quarantine, Route, RunEnding, RunError, RunHeader, Source, Status, Test,
    TestError,
};
use crate::status::{self, cause};
use crate::text;

const QUARANTINE_TAG: &str = "@quarantine";

/// The run has no id and no number yet.
pub fn assemble(parts: Vec<Part>, labels: Labels) -> (RunHeader, Vec<Test>) {
    let mut parts = parts.into_iter().unique_by(fingerprint).collect_vec();
    let mut problems = parts.iter().filter_map(problem).collect_vec();
    let mut errors = parts
        .iter_mut()
        .flat_map(|part| std::mem::take(&mut part.errors))
        .unique_by(|error| error.error.message.clone())
        .collect_vec();
    parts.retain(|part| part.begin.is_some());
    parts.sort_by_cached_key(|part| part.span_of_tries().map_or(i64::MAX, |(start, _)| start));
    let (start, duration) = timing(&parts);
    let spans = parts.iter().map(Part::span_of_tries).collect_vec();

    let mut begins = parts.iter_mut().filter_map(|part| part.begin.take()).collect_vec();
    let scopes = scopes::of(&begins.iter().collect_vec(), labels.suite.as_deref());
    problems.splice(0..0, scopes::missing_shards(&begins.iter().collect_vec(), &scopes));
    let gathered = gather(&mut parts, &mut begins, &scopes, &mut problems);

    let is_endforms = |begin: &Begin| begin.endform_report_url.is_some();
    let reruns =
        if begins.iter().all(is_endforms) { vec![true; begins.len()] } else { executions::reruns(&gathered, &spans) };
    let continues_earlier =
        begins.iter().zip(reruns).map(|(begin, is_rerun)| labels.rerun || is_rerun || is_endforms(begin)).collect_vec();
    let unrun = Unrun::new(&gathered, &begins);
    let mut rivals = BTreeSet::new();
    let mut tests =
        gathered.into_iter().map(|test| conclude(test, &continues_earlier, &unrun, &mut rivals)).collect_vec();
    tests.sort_by(|a, b| place(a).cmp(&place(b)));

    if errors.is_empty() && !tests.iter().any(Test::fails_the_run) {
        errors.extend(parts.iter().find_map(|part| stopped_early(part.end?.ending)));
    }
    let mut counts = Counts::default();
    tests.iter().for_each(|test| counts.add(test.status, test.is_quarantined()));
    let header = RunHeader {
        id: String::new(),
        number: 0,
        plan: labels.plan,
        start,
        duration,
        status: status::of_run(&tests, !errors.is_empty() || !problems.is_empty()),
        counts,
        problems,
        notes: notes(&parts, &begins, &rivals),
        errors,
        endform_report_url: begins.iter().find_map(|begin| begin.endform_report_url.clone()),
        build: labels.build,
        sources: parts
            .into_iter()
            .zip(begins)
            .zip(scopes)
            .map(|((part, begin), scope)| source(part, begin, scope))
            .collect(),
        supersedes: Vec::new(),
    };
    (header, tests)
}

/// The same for a blob and its copy under another name.
fn fingerprint(part: &Part) -> Key {
    let Some(begin) = part.begin.as_ref().filter(|_| part.damage.is_none()) else { return Key::of([&part.name]) };
    let identity = format!("{:?}", (&begin.bot_name, &begin.config_tags, &begin.system, &begin.root, begin.shard));
    let planned = begin.projects.iter().flat_map(|project| &project.tests).map(|test| Key::of([test.original_id()]));
    let tries = part.tries.iter().map(|tried| {
        Key::of([
            &tried.attempt.start.to_le_bytes()[..],
            &tried.attempt.duration.to_le_bytes(),
            tried.test_id.get(..41).unwrap_or_default().as_bytes(),
            &[tried.attempt.ending as u8],
        ])
    });
    let errors = part.errors.iter().map(|error| Key::of([&error.title]));
    Key(planned.chain(tries).chain(errors).fold(Key::of([identity]).0, |sum, key| sum.wrapping_add(key.0)))
}

fn problem(part: &Part) -> Option<String> {
    match (&part.damage, part.end) {
        (Some(damage), _) => Some(format!("Damaged input, {}: {damage}", part.name)),
        (None, None) => Some(format!("The events of {} have no end: it was killed or cut short", part.name)),
        (None, Some(_)) => None,
    }
}

fn timing(parts: &[Part]) -> (i64, u64) {
    let reported = parts
        .iter()
        .filter_map(|part| part.end)
        .filter_map(|end| Some((end.start?, end.start?.saturating_add_unsigned(end.duration))));
    let spans = reported.chain(parts.iter().filter_map(Part::span_of_tries));
    let (start, end) = spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    (start, end.abs_diff(start))
}

/// Joins each part's attempts to its planned tests, and the parts' tests to each other.
fn gather(parts: &mut [Part], begins: &mut [Begin], scopes: &[Scope], problems: &mut Vec<String>) -> Vec<Gathered> {
    let dependencies = begins.iter().flat_map(|begin| &begin.projects).flat_map(|project| project.dependencies.clone());
    let setup_projects: HashSet<String> = dependencies.collect();
    let teardowns = begins.iter().flat_map(|begin| &begin.projects).filter_map(|project| project.teardown.clone());
    let teardown_projects: HashSet<String> = teardowns.collect();
    let mut gathered: Vec<Gathered> =
        Vec::with_capacity(begins.iter().flat_map(|begin| &begin.projects).map(|project| project.tests.len()).sum());
    let mut position_of: HashMap<Key, usize> = HashMap::default();
    for (index, ((part, begin), scope)) in parts.iter_mut().zip(begins).zip(scopes).enumerate() {
        let mut tries_of: HashMap<String, Vec<Try>> = HashMap::default();
        for mut tried in std::mem::take(&mut part.tries) {
            tries_of.entry(std::mem::take(&mut tried.test_id)).or_insert_with(|| Vec::with_capacity(1)).push(tried);
        }
        for project in &mut begin.projects {
            for planned in std::mem::take(&mut project.tests) {
                let tries = tries_of.remove(&planned.id).unwrap_or_default();
                let names = [&scope.suite, &scope.environment].map(|name| name.as_deref().unwrap_or_default());
                let key = Key::of(names.into_iter().chain([planned.original_id()]));
                let position = *position_of.entry(key).or_insert_with(|| {
                    let test = new_test(key, planned, &project.name, setup_projects.contains(&*project.name), scope);
                    let accompanies = test.setup || teardown_projects.contains(&*project.name);
                    gathered.push(Gathered { test, accompanies, unrun: Vec::new(), executions: Vec::with_capacity(1) });
                    gathered.len() - 1
                });
                add_execution(&mut gathered[position], index, tries);
            }
        }
        if !tries_of.is_empty() {
            problems.push(format!(
                "Damaged input, {}: it has results for {} that it does not list",
                part.name,
                text::plural(tries_of.len(), "test")
            ));
        }
    }
    gathered
}

fn new_test(key: Key, planned: PlannedTest, project: &Arc<str>, setup: bool, scope: &Scope) -> Test {
    Test {
        key,
        id: planned.original_id().to_owned(),
        title: planned.title,
        groups: planned.groups,
        file: planned.file,
        line: planned.line,
        project: project.clone(),
        environment: scope.environment.clone(),
        suite: scope.suite.clone(),
        repeat: planned.repeat,
        setup,
        tags: planned.tags,
        annotations: planned.annotations,
        status: Status::Broken,
        reason: String::new(),
        flaky: false,
        quarantine: None,
        failure: None,
        deciding: None,
        attempts: Vec::new(),
    }
}

fn add_execution(gathered: &mut Gathered, part: usize, mut tries: Vec<Try>) {
    let Gathered { test, unrun, executions, .. } = gathered;
    tries.sort_by_key(|tried| (tried.attempt.retry, tried.attempt.start));
    let first = test.attempts.len();
    test.attempts.reserve_exact(tries.len());
    for mut tried in tries {
        // Result files have coarse times, so two executions can share a start. That must not hide a failure.
        let is_known = |known: &Attempt| {
            (known.retry, known.start) == (tried.attempt.retry, tried.attempt.start)
                && (is_real_failure(known) || !is_real_failure(&tried.attempt))
        };
        if test.attempts.iter().any(is_known) {
            continue;
        }
        for annotation in tried.annotations {
            if !test.annotations.contains(&annotation) {
                test.annotations.push(annotation);
            }
        }
        tried.attempt.source = part;
        test.attempts.push(tried.attempt);
        unrun.push(tried.unrun);
    }
    executions.push(Execution { part, attempts: first..test.attempts.len() });
}

fn conclude(gathered: Gathered, continues_earlier: &[bool], unrun: &Unrun, rivals: &mut BTreeSet<Vec<usize>>) -> Test {
    let decided = gathered.decide(continues_earlier).ok_or_else(|| unrun.explain(&gathered));
    let mut test = gathered.test;
    match decided {
        Ok((verdict, rival_parts)) => {
            rivals.extend(Some(rival_parts).filter(|parts| !parts.is_empty() && !gathered.accompanies));
            (test.status, test.reason, test.flaky, test.deciding) =
                (verdict.status, verdict.reason, verdict.flaky, Some(verdict.deciding));
            test.failure = test.attempts[verdict.deciding].failure.clone();
        }
        Err((status, reason)) => {
            test.failure = status.is_failure().then(|| Box::new(cause::without_error(&reason)));
            for attempt in &mut test.attempts {
                (attempt.status, attempt.reason, attempt.failure) = (status, reason.clone(), test.failure.clone());
            }
            (test.status, test.reason, test.deciding) = (status, reason, test.attempts.len().checked_sub(1));
        }
    }
    let is_tagged = test.tags.iter().any(|tag| tag.eq_ignore_ascii_case(QUARANTINE_TAG));
    test.quarantine = test.deciding_attempt().and_then(|attempt| attempt.quarantine.clone());
    if test.quarantine.is_none() && is_tagged {
        test.quarantine = Some(Box::new(Quarantine { rule: QUARANTINE_TAG.into() }));
    }
    test
}

fn place(test: &Test) -> impl Ord {
    (
        &test.suite,
        &test.file,
        test.line,
        &test.project,
        &test.environment,
        &test.groups,
        &test.title,
        test.repeat,
        test.key,
    )
}

/// Playwright can be stopped between two tests, which leaves no other trace.
fn stopped_early(ending: RunEnding) -> Option<RunError> {
    let title = match ending {
        RunEnding::Interrupted => "The run was interrupted",
        RunEnding::TimedOut => "The run reached its global timeout",
        RunEnding::Passed | RunEnding::Failed => return None,
    };
    Some(RunError { title: title.into(), error: TestError { message: title.into(), ..TestError::default() } })
}

fn notes(parts: &[Part], begins: &[Begin], rivals: &BTreeSet<Vec<usize>>) -> Vec<String> {
    let mut notes = Vec::new();
    if let [Begin { route: Route::Live, shard: Some(shard), .. }] = begins {
        notes.push(format!("This is {shard} only"));
    }
    if parts.iter().zip(begins).any(|(part, begin)| part.shard_unknown && begin.endform_report_url.is_none()) {
        notes.push("The blobs' own headers could not be read, so shards not checked: one may be missing".into());
    }
    notes.extend(rivals.iter().take(10).map(|rivals| {
        let names = rivals.iter().map(|part| &parts[*part].name).join(" and ");
        format!("{names} ran the same tests, so the worse result of each counts. If the later one is a re-run, merge with --rerun")
    }));
    notes
}

fn source(part: Part, begin: Begin, scope: Scope) -> Source {
    Source {
        name: part.name,
        shard: begin.shard,
        environment: scope.environment.as_deref().map(Into::into),
        suite: scope.suite.as_deref().map(Into::into),
        test_folder: begin.test_folder,
    }
}
