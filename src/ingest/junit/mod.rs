//! JUnit XML. It has no standard, so this follows what Playwright, Surefire, pytest, Jest and nextest write.

mod case;
mod xml;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use foldhash::HashMap;
use indexmap::IndexMap;

use self::xml::Element;
use super::playwright::{self, test_id};
use super::result_file::{self, ResultFolder};
use super::{Sink, paths};
use crate::model::{Begin, End, Ending, Event, FinishedAttempt, PlannedProject, PlannedTest, Status, TestError};
use crate::text;

const SUITES: [&str; 2] = ["testsuites", "testsuite"];

/// Whether a file that starts so is JUnit XML; `None` if it has no element to tell by.
pub fn is_junit(start: &str) -> Option<bool> {
    xml::root_name(start).map(|root| SUITES.contains(&&*root))
}

/// Whether Playwright wrote the JUnit file that starts so.
pub fn is_playwrights(start: &str) -> bool {
    let (document, _) = xml::parse(start);
    document.children.first().is_some_and(has_playwrights_shape)
}

/// Playwright names a suite and its cases' class after their file, and gives the root an id.
fn has_playwrights_shape(root: &Element) -> bool {
    let is_a_file = |suite: &Element| {
        let is_script = |name: &str| ["js", "ts", "jsx", "tsx"].iter().any(|end| name.ends_with(end));
        suite.get("name").is_some_and(is_script)
            && suite.all(&["testcase"]).all(|case| case.get("classname") == suite.get("name"))
    };
    root.has("id") && root.all(&["testsuite"]).next().is_some_and(is_a_file)
}

/// The cases before a fault in the XML are sent, and then the fault is returned.
pub fn read(path: &Path, sink: &mut Sink) -> Result<()> {
    let content = result_file::read(path)?;
    let (document, parsed) = xml::parse(&content);
    let mut run = Run::default();
    for root in document.all(&SUITES) {
        run.add_suite(root, root, None);
    }
    if run.tests.is_empty() && parsed.is_err() {
        return parsed;
    }
    ensure!(document.all(&SUITES).next().is_some(), "it holds no <testsuite>");
    if parsed.is_ok() {
        run.check_totals(&document);
    }
    let end = run.place_in_time(result_file::written_at(path)?);
    let files = &mut ResultFolder::of(path);
    let mut projects: IndexMap<Arc<str>, PlannedProject> = IndexMap::new();
    let mut attempts = Vec::with_capacity(run.tests.len());
    for Test { project, planned, tries } in run.tests {
        let numbered = tries.into_iter().zip(0..);
        attempts.extend(numbered.map(|(tried, retry)| FinishedAttempt { test_id: planned.id.clone(), retry, ..tried }));
        let named = || PlannedProject { name: project.clone(), ..PlannedProject::default() };
        projects.entry(project.clone()).or_insert_with(named).tests.push(planned);
    }
    sink(Event::Begin(Box::new(Begin { projects: projects.into_values().collect(), ..Begin::default() })), files)?;
    attempts.into_iter().try_for_each(|attempt| playwright::send(attempt, files, sink))?;
    run.errors.into_iter().try_for_each(|error| sink(Event::Error(error), files))?;
    parsed?;
    sink(Event::End(end), files)
}

#[derive(Default)]
struct Run {
    tests: Vec<Test>,
    errors: Vec<TestError>,
    /// The index of the latest test of each name, by the id of the first.
    namesakes: HashMap<String, usize>,
    /// The earliest time that a suite states.
    start: Option<i64>,
}

struct Test {
    project: Arc<str>,
    planned: PlannedTest,
    tries: Vec<FinishedAttempt>,
}

impl Run {
    fn add_suite(&mut self, suite: &Element, root: &Element, outer_start: Option<i64>) {
        let start = case::start(suite).or(outer_start);
        self.start = self.start.into_iter().chain(start).min();
        self.errors.extend(suite.all(&case::FAULTS).map(case::error));
        let cases = || suite.all(&["testcase"]).filter(|case| case.is_whole);
        // pytest lists a test again for each rerun and for a failed teardown, but counts it once.
        let repeats_are_tries =
            [suite, root].iter().any(|of| of.get("name").is_some_and(|name| name.contains("pytest")))
                && count(suite, "tests") < cases().count();
        let from_playwright = has_playwrights_shape(root);
        let length = [suite, root].into_iter().filter_map(case::duration).filter(|length| *length > 0).min();
        let mut elapsed = 0;
        for case in cases() {
            let mut tries = case::attempts(case);
            for tried in &mut tries {
                // Cases that ran side by side add up to more than their suite took.
                let offset = length.map_or(elapsed, |length| elapsed.min(length.saturating_sub(tried.duration)));
                if tried.start == 0 {
                    tried.start = start.map_or(0, |start| start.saturating_add_unsigned(offset));
                }
                elapsed += tried.duration;
            }
            self.add_case(Name::of(case, suite, from_playwright), tries, repeats_are_tries);
        }
        for inner in suite.all(&SUITES) {
            self.add_suite(inner, root, start);
        }
    }

    fn add_case(&mut self, name: Name, tries: Vec<FinishedAttempt>, repeats_are_tries: bool) {
        let first_id = name.id(0);
        match self.namesakes.get(&first_id).map(|index| &mut self.tests[*index]) {
            Some(earlier) if repeats_are_tries => tries.into_iter().for_each(|tried| earlier.continue_with(tried)),
            earlier => {
                let repeat = earlier.map_or(0, |earlier| earlier.planned.repeat + 1);
                let id = if repeat == 0 { first_id.clone() } else { name.id(repeat) };
                self.namesakes.insert(first_id, self.tests.len());
                self.tests.push(Test { project: name.project.into(), planned: name.into_plan(id, repeat), tries });
            }
        }
    }

    /// A file that counts failures but shows none must not pass.
    fn check_totals(&mut self, document: &Element) {
        let suites = document.all(&SUITES).flat_map(|root| root.all(&SUITES).chain([root]));
        let counted = suites.map(|suite| count(suite, "failures").saturating_add(count(suite, "errors"))).max();
        let shows_one = self.tests.iter().flat_map(|test| &test.tries).any(|tried| tried.stated.is_some());
        if let Some(counted @ 1..) = counted.filter(|_| !shows_one && self.errors.is_empty()) {
            let message =
                format!("A JUnit file counts {}, but none of its cases has one", text::plural(counted, "failure"));
            self.errors.push(TestError { message, ..TestError::default() });
        }
    }

    /// Attempts that have no time are laid end to end, up to when the file was written if it has no time at all.
    fn place_in_time(&mut self, written_at: i64) -> End {
        let (timed, untimed): (Vec<_>, Vec<_>) =
            self.tests.iter_mut().flat_map(|test| &mut test.tries).partition(|tried| tried.start != 0);
        let length = untimed.iter().map(|tried| tried.duration).sum();
        let stated = timed.iter().map(|tried| tried.start).chain(self.start).min();
        let start = stated.unwrap_or(written_at.saturating_sub_unsigned(length));
        let mut next = start;
        for tried in untimed {
            tried.start = next;
            next = next.saturating_add_unsigned(tried.duration);
        }
        End { start: Some(start), ..End::default() }
    }
}

impl Test {
    fn continue_with(&mut self, next: FinishedAttempt) {
        let is_teardown =
            next.detail.errors.first().is_some_and(|error| error.message.starts_with("failed on teardown"));
        match self.tries.last_mut() {
            Some(last) if last.stated.is_some() && is_teardown => {
                last.detail.errors.extend(next.detail.errors);
                last.detail.output.extend(next.detail.output);
                return;
            }
            Some(last) if last.ending == Ending::Passed => {
                (last.ending, last.stated) = (Ending::Failed, Some(Status::Failed));
                let message = "pytest ran it again, and does not record why".into();
                last.detail.errors.push(TestError { message, ..TestError::default() });
            }
            _ => {}
        }
        self.tries.push(next);
    }
}

/// What a case is called, and where it is.
struct Name<'a> {
    project: &'a str,
    file: String,
    line: u32,
    groups: Vec<&'a str>,
    title: &'a str,
    /// Tells it from its namesakes, but is not shown.
    suite: Option<&'a str>,
}

impl<'a> Name<'a> {
    fn of(case: &'a Element, suite: &'a Element, from_playwright: bool) -> Self {
        let (title, suite_name) = (case.get("name").unwrap_or("Unnamed test"), suite.get("name").unwrap_or("tests"));
        if from_playwright {
            let project = suite.get("hostname").unwrap_or_default();
            let titles = title.strip_prefix(&format!("[{project}] ")).unwrap_or(title);
            let mut groups: Vec<_> = titles.split(" › ").collect();
            let title = groups.pop().unwrap_or(titles);
            return Self { project, file: paths::with_slashes(suite_name), line: 0, groups, title, suite: None };
        }
        // Jest repeats the title as the class.
        let class = case.get("classname").filter(|class| class.trim() != title.trim());
        let file = case.get("file").or(suite.get("file")).or(class).unwrap_or(suite_name);
        Self {
            project: "",
            file: paths::with_slashes(file),
            line: case.get("line").and_then(|line| line.parse().ok()).unwrap_or(0),
            groups: class.filter(|class| *class != file).into_iter().collect(),
            title,
            suite: Some(suite_name),
        }
    }

    fn id(&self, repeat: u32) -> String {
        let titles = [&*self.file].into_iter().chain(self.suite).chain(self.groups.iter().copied()).chain([self.title]);
        test_id(&self.file, self.project, titles, repeat)
    }

    fn into_plan(self, id: String, repeat: u32) -> PlannedTest {
        PlannedTest {
            id,
            repeat,
            retries: 0,
            tags: playwright::tags_in(self.groups.iter().copied().chain([self.title])),
            title: self.title.into(),
            groups: self.groups.into_iter().map(Into::into).collect(),
            file: self.file.into(),
            line: self.line,
            annotations: Vec::new(),
        }
    }
}

fn count(suite: &Element, attribute: &str) -> usize {
    suite.get(attribute).and_then(|count| count.trim().parse().ok()).unwrap_or(0)
}
