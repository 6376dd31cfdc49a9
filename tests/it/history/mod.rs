//! The history, the gate and pruning, on runs that are committed straight to the store.

mod baseline;
mod flaky;
mod gate;
mod prune;
mod reports;
mod summary;

use std::io::Write;

use runform::model::{Attachment, Attempt, Cause, Counts, Ending, Failure, Key, Quarantine, RunHeader, Status, Test};
use runform::store::{Committed, Store};
use serde_json::{Value, json};

use crate::support::Sandbox;

const DAY: i64 = 86_400_000;
/// 2026-01-01, at noon.
const FIRST_DAY: i64 = 1_767_268_800_000;

/// A run to be stored.
struct Run {
    header: RunHeader,
    tests: Vec<Test>,
}

/// `results` is `title=letter ...`: Passed, Failed, Broken, Skipped, passed on a Retry, or Interrupted.
/// A lower-case letter is in quarantine. Each attempt takes a second, and each failure has its test's own cause.
fn run(day: i64, results: &str) -> Run {
    let start = FIRST_DAY + (day - 1) * DAY;
    let tests = results.split_whitespace().map(|result| result.split_once('=').unwrap());
    let header = json!({
        "id": "", "number": 0, "start": start, "duration": 60_000, "status": "passed", "counts": Counts::default(),
        "problems": [], "notes": [], "errors": [], "build": {}, "sources": [{ "name": "report.zip" }], "supersedes": [],
    });
    Run {
        header: serde_json::from_value(header).unwrap(),
        tests: tests.map(|(title, letter)| test(title, letter, start)).collect(),
    }
}

fn test(title: &str, letter: &str, start: i64) -> Test {
    let (status, tries): (Status, &[(Status, Ending)]) = match &*letter.to_uppercase() {
        "P" => (Status::Passed, &[(Status::Passed, Ending::Passed)]),
        "F" => (Status::Failed, &[(Status::Failed, Ending::Failed)]),
        "B" => (Status::Broken, &[(Status::Broken, Ending::Failed)]),
        "S" => (Status::Skipped, &[(Status::Skipped, Ending::Skipped)]),
        "I" => (Status::Broken, &[(Status::Broken, Ending::Interrupted)]),
        "R" => (Status::Warning, &[(Status::Failed, Ending::Failed), (Status::Passed, Ending::Passed)]),
        other => panic!("no result is written {other}"),
    };
    let cause = Cause { id: Key::of([title]), title: format!("Cause of {title}") };
    let failure = Box::new(Failure { message: format!("Error in {title}"), location: None, cause });
    let attempts = tries.iter().zip(0..).map(|(&(status, ending), retry)| Attempt {
        failure: status.is_failure().then(|| failure.clone()),
        ..serde_json::from_value(json!({
            "retry": retry, "start": start, "duration": 1000, "status": status, "reason": "", "ending": ending,
            "source": 0, "detail": { "batch": 0, "line": 0 },
        }))
        .unwrap()
    });
    Test {
        flaky: tries.len() > 1,
        quarantine: (letter != letter.to_uppercase()).then(|| Box::new(Quarantine { rule: "rule-1".into() })),
        failure: status.is_failure().then(|| failure.clone()),
        attempts: attempts.collect(),
        ..serde_json::from_value(json!({
            "key": Key::of([title]), "id": title, "title": title, "file": format!("{title}.spec.ts"), "line": 3,
            "project": "", "status": status, "reason": format!("Reason of {title}"), "deciding": tries.len() - 1,
            "attempts": [],
        }))
        .unwrap()
    }
}

impl Run {
    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// In CI, in a pipeline named after the commit.
    fn on(self, branch: &str, commit: &str) -> Self {
        self.with(|run| {
            let build = &mut run.header.build;
            (build.ci, build.branch, build.commit) = (true, Some(branch.into()), Some(commit.into()));
            build.ci_run = Some(format!("pipeline-{commit}"));
        })
    }

    fn targeting(self, branch: &str) -> Self {
        self.with(|run| run.header.build.target_branch = Some(branch.into()))
    }

    fn in_plan(self, plan: &str) -> Self {
        self.with(|run| run.header.plan = Some(plan.into()))
    }

    fn attaching(self, sandbox: &Sandbox, content: &[u8]) -> Self {
        let attachments = Store::of(sandbox.root()).attachments;
        let (file, size) = attachments.add("image/png", |out| Ok(out.write_all(content)?)).unwrap();
        let attachment =
            Attachment { name: "screenshot".into(), content_type: "image/png".into(), file: Some(file), size };
        self.with(|run| run.tests[0].attempts[0].attachments.push(attachment))
    }

    /// Returns its id.
    fn store(mut self, sandbox: &Sandbox) -> String {
        self.tests.iter().for_each(|test| self.header.counts.add(test.status, test.is_quarantined()));
        let is_troubled = !self.header.is_complete() || !self.header.errors.is_empty();
        self.header.status = runform::status::of_run(&self.tests, is_troubled);
        let Committed { run, .. } = Store::of(sandbox.root()).draft().unwrap().commit(self.header, self.tests).unwrap();
        run.header.id
    }
}

#[track_caller]
fn report(sandbox: &Sandbox, args: &[&str]) -> Value {
    serde_json::from_str(&sandbox.run(&[&["report", "-format=json"], args].concat()).expect(0).stdout).unwrap()
}

/// Each row of the report's table, as these columns' values with spaces between them.
#[track_caller]
fn rows(report: &Value, columns: &[&str]) -> Vec<String> {
    let headers = report["headers"].as_array().unwrap();
    let index =
        |name| headers.iter().position(|header| header == name).unwrap_or_else(|| panic!("no {name} in {headers:?}"));
    let text = |cell: &Value| cell.as_str().map_or_else(|| cell.to_string(), String::from);
    let row = |row: &Value| columns.iter().map(|name| text(&row[index(*name)])).collect::<Vec<_>>().join(" ");
    report["rows"].as_array().unwrap().iter().map(row).collect()
}

#[track_caller]
fn changes(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    rows(&report(sandbox, &[&["changes"], args].concat()), &["Test", "Change"])
}
