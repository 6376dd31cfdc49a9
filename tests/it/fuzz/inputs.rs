//! Whatever `merge` is given, it ends in a report or in an error that names the file.

use std::fs::File;

use itertools::Itertools;
use runform::ingest::{NoFiles, playwright::Decoder};
use serde_json::{Value, json};

use super::{seeded, spoil_json, spoil_xml};
use crate::blob::zip_of;
use crate::result_files::recorded;
use crate::support::{Sandbox, blobs};

/// Whether a report was written.
fn merges(name: &str, content: impl AsRef<[u8]>) -> bool {
    let sandbox = Sandbox::new();
    sandbox.write(name, content);
    let merged = sandbox.run(&["merge", name, "--format=html,md,json,junit,xlsx,ctrf"]);
    if merged.code == 1 && merged.stderr.contains(name) && !merged.stderr.contains("panicked") {
        return false;
    }
    assert!([0, 3].contains(&merged.code), "{}", merged.stderr);
    let results = sandbox.results();
    assert_eq!(results["counts"]["total"], results["tests"].as_array().unwrap().len());
    roxmltree::Document::parse(&sandbox.read("runform-report/junit.xml")).unwrap();
    true
}

#[test]
fn spoilt_events() {
    let mut archive = zip::ZipArchive::new(File::open(format!("{}/report-2.zip", blobs("v1.66"))).unwrap()).unwrap();
    let lines = std::io::read_to_string(archive.by_name("report.jsonl").unwrap()).unwrap();
    let events: Vec<Value> = lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let merged = seeded(12).filter_map(|mut rng| {
        let mut spoilt = events.clone();
        for _ in 0..rng.usize(1..200) {
            let index = rng.usize(..spoilt.len());
            let mut event = spoilt[index].clone();
            spoil_json(&mut event["params"], &mut rng);
            // Most damage would stop the reading at once, and leave the later stages untried.
            let read = Decoder::default().line(event.to_string().as_bytes(), &mut NoFiles, &mut |_, _| Ok(()));
            if !read.is_err_and(|error| error.to_string().contains("cannot be read")) || rng.u8(..) == 0 {
                spoilt[index] = event;
            }
        }
        merges("report.zip", zip_of([("report.jsonl", spoilt.iter().join("\n").as_bytes())])).then_some(())
    });
    assert!(merged.count() > 0);
}

#[test]
fn spoilt_junit_files() {
    let texts =
        ["NaN", "inf", "1,5", "9999-12-31T23:59:59", "0000-01-01T00:00:00+23:59", "[[ATTACHMENT|]]", "a › ", "::"];
    let merged = seeded(15).filter_map(|mut rng| {
        let mut xml = recorded(rng.choice(["jest", "nextest", "playwright", "pytest", "surefire"]).unwrap());
        (0..rng.usize(1..40)).for_each(|_| spoil_xml(&mut xml, &texts, &mut rng));
        merges("results.xml", xml).then_some(())
    });
    assert!(merged.count() > 0);
}

#[test]
fn spoilt_json_reports() {
    let error = json!({ "message": "Error: no", "stack": "at a.js:3:1", "location": { "file": "a.js", "line": 3, "column": 1 } });
    let attempt = |retry: u32| {
        json!({
            "status": "failed", "retry": retry, "startTime": "2026-03-01T10:00:00Z", "duration": 5, "parallelIndex": 0,
            "error": error, "errors": [error], "stdout": [{ "text": "out" }], "stderr": [{ "buffer": "ZXJy" }],
            "steps": [{ "title": "pay", "duration": 4, "steps": [{ "title": "click", "duration": 2, "error": error }] }],
            "attachments": [{ "name": "log", "contentType": "text/plain", "body": "bG9n" }],
        })
    };
    let test = json!({ "projectName": "web", "expectedStatus": "passed", "timeout": 30_000, "results": [attempt(0), attempt(1)] });
    let spec = |id: &str| json!({ "id": id, "title": id, "line": 3, "tags": ["smoke"], "tests": [test, test] });
    let report = json!({
        "config": {
            "forbidOnly": false, "rootDir": "/shop", "shard": { "current": 1, "total": 1 },
            "projects": [{ "id": "web", "name": "web", "testDir": "/shop/e2e", "repeatEach": 2 }],
        },
        "suites": [{ "title": "a.js", "specs": [spec("a")], "suites": [{ "title": "cart", "specs": [spec("b")] }] }],
        "stats": { "startTime": "2026-03-01T10:00:00Z", "duration": 20 },
    });
    let merged = seeded(15).filter_map(|mut rng| {
        let mut spoilt = report.clone();
        (0..rng.usize(1..4)).for_each(|_| spoil_json(&mut spoilt, &mut rng));
        merges("results.json", spoilt.to_string()).then_some(())
    });
    assert!(merged.count() > 0);
}
