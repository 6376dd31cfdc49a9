//! The file that Playwright's `json` reporter writes.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::Result;
use foldhash::HashMap;
use indexmap::IndexMap;
use itertools::Itertools;
use regex::Regex;
use serde::Deserialize;

use super::attempt::OpenAttempt;
use super::wire::{Chunk, Config, ResultEnd, ResultStart, TestEnd, WireAnnotation, WireAttachment, WireError};
use super::{send, tags_in, test_id, without_lone_surrogates};
use crate::ingest::result_file::{self, ResultFolder};
use crate::ingest::{Sink, paths};
use crate::model::{
    Begin, Category, Detail, End, Ending, Event, FinishedAttempt, Location, PlannedProject, PlannedTest, Step,
    TestError,
};

const REPEAT_LIMIT: u32 = 10_000;

#[derive(Deserialize)]
struct Report {
    config: ReportConfig,
    suites: Vec<Suite>,
    #[serde(default)]
    errors: Vec<WireError>,
    stats: Option<Stats>,
}

#[derive(Deserialize)]
struct ReportConfig {
    #[serde(default)]
    projects: Vec<Project>,
    #[serde(flatten)]
    shared: Config,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Project {
    id: Option<String>,
    name: String,
    test_dir: String,
    repeat_each: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stats {
    start_time: Time,
    duration: f64,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct Time(i64);

impl TryFrom<String> for Time {
    type Error = jiff::Error;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        Ok(Self(written.parse::<jiff::Timestamp>()?.as_millisecond()))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Suite {
    title: String,
    specs: Vec<Spec>,
    suites: Vec<Suite>,
}

/// All tests with one title and place, of any project, repetition or merged blob. Its id is only the first one's.
#[derive(Deserialize)]
struct Spec {
    id: Option<String>,
    title: String,
    #[serde(default)]
    line: u32,
    tags: Option<Vec<String>>,
    tests: Vec<Test>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Test {
    project_id: Option<String>,
    project_name: String,
    expected_status: Ending,
    timeout: Option<f64>,
    annotations: Vec<WireAnnotation>,
    results: Vec<Attempt>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attempt {
    status: Option<Ending>,
    start_time: Time,
    duration: Option<f64>,
    #[serde(default)]
    retry: u32,
    parallel_index: Option<i64>,
    /// The first of `errors`, as it was raised.
    error: Option<WireError>,
    #[serde(default)]
    errors: Vec<PrintedError>,
    #[serde(default)]
    stdout: Vec<Printed>,
    #[serde(default)]
    stderr: Vec<Printed>,
    #[serde(default)]
    steps: Vec<ReportStep>,
    annotations: Option<Vec<WireAnnotation>>,
    #[serde(default)]
    attachments: Vec<Attachment>,
}

/// Its message runs on into the source excerpt and the stack.
#[derive(Default, Deserialize)]
#[serde(default)]
struct PrintedError {
    message: String,
    location: Option<Location>,
}

#[derive(Deserialize)]
struct Printed {
    text: Option<String>,
    buffer: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ReportStep {
    title: String,
    subtitle: Option<String>,
    duration: f64,
    error: Option<WireError>,
    steps: Vec<ReportStep>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Attachment {
    name: String,
    content_type: String,
    path: Option<String>,
    body: Option<String>,
}

/// Whether a file that starts so is such a report.
pub fn is_json_report(start: &str) -> bool {
    static START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\A\s*\{\s*"(config|suites|errors|stats)"\s*:"#).expect("a valid pattern"));
    START.is_match(start) && ["\"forbidOnly\"", "\"expectedStatus\""].iter().any(|key| start.contains(key))
}

pub fn read(path: &Path, sink: &mut Sink) -> Result<()> {
    let json = result_file::read(path)?;
    let report: Report = match serde_json::from_str(&json) {
        Ok(report) => report,
        Err(_) => serde_json::from_str(&without_lone_surrogates(json.as_bytes()))?,
    };
    drop(json);
    let mut begin = Begin::default();
    let windows = paths::is_windows(&report.config.shared.root_dir);
    let mut config = report.config.shared;
    // A blob has it relative to the root.
    config.config_file = config.config_file.map(|file| paths::relative(&file, std::slice::from_ref(&config.root_dir)));
    config.describe(&mut begin, windows);

    let mut plan = Plan { root: &begin.root, projects: &report.config.projects, ..Plan::default() };
    for file in report.suites {
        let path = if windows { paths::with_slashes(&file.title) } else { file.title.clone() };
        plan.add_suite(file, &path.into(), &mut Vec::new());
    }
    let Plan { planned, attempts, .. } = plan;
    let planned = planned.into_iter().sorted_by_key(|((copy, _), _)| *copy);
    begin.projects =
        planned.map(|((_, name), tests)| PlannedProject { name, tests, ..PlannedProject::default() }).collect();

    let files = &mut ResultFolder::of(path);
    sink(Event::Begin(Box::new(begin)), files)?;
    attempts.into_iter().try_for_each(|attempt| send(attempt, files, sink))?;
    report.errors.into_iter().try_for_each(|error| sink(Event::Error(error.into()), files))?;
    let end = report.stats.map(|stats| End {
        start: Some(stats.start_time.0),
        duration: stats.duration as u64,
        ..End::default()
    });
    sink(Event::End(end.unwrap_or_default()), files)
}

#[derive(Default)]
struct Plan<'a> {
    root: &'a str,
    projects: &'a [Project],
    /// By copy and project. Where merged blobs ran a test again, its project comes up again, as in their replay.
    planned: IndexMap<(u32, Arc<str>), Vec<PlannedTest>>,
    attempts: Vec<FinishedAttempt>,
    /// How often each id has come up.
    seen: HashMap<String, u32>,
}

impl Plan<'_> {
    fn add_suite(&mut self, suite: Suite, file: &Arc<str>, groups: &mut Vec<Arc<str>>) {
        suite.specs.into_iter().for_each(|spec| self.add_spec(spec, file, groups));
        for inner in suite.suites {
            let depth = groups.len();
            groups.extend((!inner.title.is_empty()).then(|| inner.title.as_str().into()));
            self.add_suite(inner, file, groups);
            groups.truncate(depth);
        }
    }

    fn add_spec(&mut self, spec: Spec, file: &Arc<str>, groups: &[Arc<str>]) {
        let titles = || groups.iter().map(|group| &**group).chain([&*spec.title]);
        let tags: Vec<Arc<str>> = match &spec.tags {
            Some(tags) => tags.iter().map(|tag| format!("@{}", tag.trim_start_matches('@')).into()).unique().collect(),
            None => tags_in(titles()),
        };
        for test in spec.tests {
            let is_its = |project: &&Project| project.name == test.project_name && project.id == test.project_id;
            let project = self.projects.iter().find(is_its);
            let in_project = project.map_or_else(
                || file.to_string(),
                |project| paths::relative(&format!("{}/{file}", self.root), std::slice::from_ref(&project.test_dir)),
            );
            let project_id = test.project_id.as_ref().unwrap_or(&test.project_name);
            let id = |repeat| test_id(&in_project, project_id, [&**file].into_iter().chain(titles()), repeat);
            let first_id = id(0);
            let repeats = project.map_or(1, |project| project.repeat_each.clamp(1, REPEAT_LIMIT));
            // A shard can begin with a later repetition.
            let first_repeat = || (1..repeats).find(|repeat| spec.id == Some(id(*repeat))).unwrap_or(0);
            let count = *self.seen.entry(first_id.clone()).and_modify(|count| *count += 1).or_insert_with(first_repeat);
            let (copy, repeat) = (count / repeats, count % repeats);
            let mut id = if repeat == 0 { first_id } else { id(repeat) };
            id.extend((copy > 0).then(|| copy.to_string()));

            self.attempts.extend(test.results.into_iter().map(|attempt| {
                let end = TestEnd {
                    test_id: id.clone(),
                    expected_status: test.expected_status,
                    timeout: test.timeout,
                    annotations: if attempt.annotations.is_none() { test.annotations.clone() } else { Vec::new() },
                };
                attempt.finish(end)
            }));
            self.planned.entry((copy, test.project_name.into())).or_default().push(PlannedTest {
                id,
                title: spec.title.clone(),
                groups: groups.to_vec(),
                file: file.clone(),
                line: spec.line,
                repeat,
                retries: 0,
                tags: tags.clone(),
                annotations: Vec::new(),
            });
        }
    }
}

impl Attempt {
    fn finish(self, test: TestEnd) -> FinishedAttempt {
        let (retry, parallel_index, start_time) = (self.retry, self.parallel_index, self.start_time.0 as f64);
        let start = ResultStart { retry, parallel_index, start_time, ..ResultStart::default() };
        let mut open = OpenAttempt::new(test.test_id.clone(), &start);
        for (stream, chunks) in [("stdout", self.stdout), ("stderr", self.stderr)] {
            for Printed { text, buffer } in chunks {
                let (is_base64, data) = (buffer.is_some(), buffer.or(text).unwrap_or_default());
                open.print(&Chunk { stream: stream.into(), result_id: None, data: data.into(), is_base64 });
            }
        }
        let attachments = self.attachments.into_iter().map(|Attachment { name, content_type, path, body }| {
            WireAttachment { name, content_type, path, base64: body.map(Into::into) }
        });
        let result = ResultEnd {
            id: Default::default(),
            status: self.status.unwrap_or(Ending::Interrupted),
            duration: self.duration,
            errors: self.error.into_iter().collect(),
            annotations: self.annotations.unwrap_or_default(),
            attachments: attachments.collect(),
        };
        let mut attempt = open.end(test, result, false);
        let detail = &mut attempt.detail;
        detail.errors.extend(self.errors.into_iter().skip(detail.errors.len()).map(Into::into));
        add_steps(self.steps, None, 0, detail);
        attempt
    }
}

/// The report has no times of steps, so each is taken to begin when the one before it ended.
fn add_steps(steps: Vec<ReportStep>, parent: Option<usize>, mut begin: u64, detail: &mut Detail) {
    for ReportStep { title, subtitle, duration, error, steps } in steps {
        let duration = (duration >= 0.0).then_some(duration as u64);
        let error = error.map(|error| {
            detail.step_errors.push(error.into());
            detail.step_errors.len() - 1
        });
        let category = Category::Step;
        detail.steps.push(Step { title, subtitle, category, parent, begin, duration, error, ..Step::default() });
        add_steps(steps, Some(detail.steps.len() - 1), begin, detail);
        begin = begin.saturating_add(duration.unwrap_or(0));
    }
}

impl From<PrintedError> for TestError {
    fn from(PrintedError { message, location }: PrintedError) -> Self {
        static PARTS: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?s)\A(.*?)(?:\n\n((?:   at [^\n]*\n\n)?[ >] +[0-9]+ \|.*?))?(?:\n(    at .*))?\z")
                .expect("a valid pattern")
        });
        let parts = PARTS.captures(&message);
        let part = |index| Some(parts.as_ref()?.get(index)?.as_str().to_owned());
        Self {
            message: part(1).unwrap_or_default(),
            snippet: part(2),
            stack: part(3).unwrap_or_default(),
            location,
            cause: None,
        }
    }
}
