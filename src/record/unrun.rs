//! Why a planned test has no result. It is SKIPPED only if the run itself shows a reason.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::executions::{Gathered, is_real_failure};
use crate::model::{Begin, Status, Test};

type ProjectInScope = (Option<Arc<str>>, Option<Arc<str>>, Arc<str>);

#[derive(Default)]
pub struct Unrun {
    /// The files of each project in which an attempt failed.
    failed_files: HashMap<ProjectInScope, HashSet<Arc<str>>>,
    /// The projects in which a test failed for good. A flaky one holds nothing back.
    failed_projects: HashSet<ProjectInScope>,
    dependencies: HashMap<Arc<str>, HashSet<Arc<str>>>,
    /// For each part, its `--max-failures` if that was reached.
    reached_limits: Vec<Option<usize>>,
}

fn in_scope_of(test: &Test, project: &Arc<str>) -> ProjectInScope {
    (test.suite.clone(), test.environment.clone(), project.clone())
}

impl Unrun {
    pub fn new(gathered: &[Gathered], begins: &[Begin]) -> Self {
        let mut unrun = Self::default();
        let mut failures = vec![0; begins.len()];
        for Gathered { test, executions, unrun: was_unrun, .. } in
            gathered.iter().filter(|test| test.has_real_failure())
        {
            unrun.failed_files.entry(in_scope_of(test, &test.project)).or_default().insert(test.file.clone());
            for execution in executions {
                let last_run = execution.attempts.clone().rfind(|index| !was_unrun[*index]);
                if last_run.is_some_and(|index| is_real_failure(&test.attempts[index])) {
                    failures[execution.part] += 1;
                    unrun.failed_projects.insert(in_scope_of(test, &test.project));
                }
            }
        }
        for project in begins.iter().flat_map(|begin| &begin.projects) {
            let names = project.dependencies.iter().map(|name| Arc::from(name.as_str()));
            unrun.dependencies.entry(project.name.clone()).or_default().extend(names);
        }
        // Endform counts failures over all its blobs.
        let in_all = failures.iter().sum();
        let reached = |(begin, failures): (&Begin, usize)| {
            let failures = if begin.endform_report_url.is_some() { in_all } else { failures };
            Some(begin.max_failures).filter(|limit| (1..=failures).contains(limit))
        };
        unrun.reached_limits = begins.iter().zip(failures).map(reached).collect();
        unrun
    }

    pub fn explain(&self, gathered: &Gathered) -> (Status, String) {
        let test = &gathered.test;
        // Playwright reports a test behind a failed serial sibling or `beforeAll` with an attempt of its own.
        let follows_failure = !test.attempts.is_empty()
            && self.failed_files.get(&in_scope_of(test, &test.project)).is_some_and(|files| files.contains(&test.file));
        let reason = if let Some(project) = self.failed_dependency(test) {
            format!("Not run: the project \"{project}\", which it depends on, failed")
        } else if let Some(limit) = gathered.executions.iter().find_map(|execution| self.reached_limits[execution.part])
        {
            format!("Not run: the run stopped at --max-failures={limit}")
        } else if follows_failure {
            "Not run: a beforeAll hook or an earlier test of its serial group failed".into()
        } else {
            return (Status::Broken, "Planned, but recorded no result".into());
        };
        (Status::Skipped, reason)
    }

    fn failed_dependency<'a>(&'a self, test: &'a Test) -> Option<&'a Arc<str>> {
        let (mut seen, mut queue) = (HashSet::default(), vec![&test.project]);
        while let Some(project) = queue.pop() {
            for dependency in self.dependencies.get(project).into_iter().flatten().filter(|name| seen.insert(*name)) {
                if self.failed_projects.contains(&in_scope_of(test, dependency)) {
                    return Some(dependency);
                }
                queue.push(dependency);
            }
        }
        None
    }
}
