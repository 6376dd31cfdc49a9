//! `runform report`, on runs made here and on states in each of Testform's shapes.

mod built_in;
mod ci_formats;
mod command;
mod query;
mod states;

use runform::model::{Counts, Detail, Key, Output, RunHeader, Test, TestError};
use runform::store::{DetailBatcher, Store};
use serde_json::{Value, json};

use crate::support::Sandbox;

/// Stores a run of tests that are given as `{title, status}` and any other members of a test.
fn record(sandbox: &Sandbox, day: i64, header: Value, tests: Value) {
    let start = 1_790_000_000_000 + day * 86_400_000;
    let draft = Store::of(sandbox.root()).draft().unwrap();
    let (mut batcher, mut counts) = (DetailBatcher::default(), Counts::default());
    let tests = tests.as_array().unwrap().iter().map(|given| {
        let key = Key::of([&given["title"], &given["project"], &given["file"]].map(Value::to_string));
        let fails = ["failed", "broken"].contains(&given["status"].as_str().unwrap());
        let message = given["error"].as_str().unwrap_or("boom");
        let detail = Detail {
            errors: vec![TestError { message: message.into(), ..TestError::default() }],
            output: vec![Output { stderr: false, text: given["stdout"].as_str().unwrap_or_default().into() }],
            ..Detail::default()
        };
        let failure = fails.then(|| json!({"message": message, "cause": {"id": key, "title": "boom"}}));
        let attempt = json!({
            "retry": 0, "start": start, "duration": 1500, "status": given["status"], "reason": message, "ending": "passed",
            "source": 0, "failure": failure, "detail": batcher.add(&detail, &draft.details).unwrap(),
        });
        let defaults = json!({
            "key": key, "id": key, "file": "shop/cart.spec.ts", "line": 3, "project": "chromium", "reason": message,
            "failure": failure, "deciding": 0, "attempts": [attempt],
        });
        let test: Test = serde_json::from_value(over(defaults, given)).unwrap();
        counts.add(test.status, test.is_quarantined());
        test
    });
    let tests: Vec<Test> = tests.collect();
    batcher.finish(&draft.details).unwrap();
    let defaults = json!({
        "id": "", "number": 0, "start": start, "duration": 9000, "counts": counts, "problems": [], "notes": [], "errors": [],
        "status": tests.iter().map(|test| test.status).min(), "build": {}, "sources": [{"testFolder": "e2e"}], "supersedes": [],
    });
    draft.commit(serde_json::from_value::<RunHeader>(over(defaults, &header)).unwrap(), tests).unwrap();
}

fn over(mut defaults: Value, given: &Value) -> Value {
    defaults.as_object_mut().unwrap().extend(given.as_object().unwrap().clone());
    defaults
}

/// One run with a test of each status, and one in quarantine.
pub fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    let note = |kind: &str, description: &str| json!({"type": kind, "description": description});
    let tests = json!([
        {"title": "adds", "status": "passed", "tags": ["@smoke", "@SHOP-1", "@tc-1"], "annotations": [note("Owner", "Zoë")]},
        {"title": "removes", "status": "failed", "line": 9, "tags": ["@smoke", "@severity:critical"],
         "annotations": [note("issue", "https://example.com/7"), note("requirement", "SHOP-1")]},
        {"title": "pays", "status": "warning", "file": "pay/card.spec.ts", "project": "mobile-chromium", "tags": ["@owner:ana"]},
        {"title": "refunds", "status": "broken", "file": "pay/card.spec.ts", "environment": "staging"},
        {"title": "gifts", "status": "skipped", "file": "pay/gift.spec.ts"},
        {"title": "wobbles", "status": "failed", "file": "pay/gift.spec.ts", "quarantine": {"rule": "rule-9"}, "tags": ["@bug-12"]},
    ]);
    record(&sandbox, 1, json!({"endformReportUrl": "https://example.com/run"}), tests);
    sandbox
}

#[track_caller]
fn report(sandbox: &Sandbox, args: &[&str]) -> Value {
    serde_json::from_str(&sandbox.run(&[&["report", "-format=json"], args].concat()).expect(0).stdout).unwrap()
}

#[track_caller]
fn column(report: &Value, header: &str) -> Vec<String> {
    let index = report["headers"].as_array().unwrap().iter().position(|each| each == header);
    let index = index.unwrap_or_else(|| panic!("no {header} in {}", report["headers"]));
    let text = |cell: &Value| cell.as_str().map_or_else(|| cell.to_string(), String::from);
    report["rows"].as_array().unwrap().iter().map(|row| text(&row[index])).collect()
}

#[track_caller]
fn titles(sandbox: &Sandbox, args: &[&str]) -> String {
    column(&report(sandbox, &[&["testcase-summary"], args].concat()), "Title").join(" ")
}
