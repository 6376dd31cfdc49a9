//! How blobs add up to tests: environments, suites, further attempts and quarantine.

use base64::Engine;
use serde_json::{Value, json};

use crate::blob::{Blob, failure};
use crate::support::Sandbox;

fn merge(blobs: &[Blob], flags: &[&str]) -> Value {
    let sandbox = Sandbox::new();
    for (index, blob) in blobs.iter().enumerate() {
        sandbox.write(&format!("blobs/{index}.zip"), blob.zip());
    }
    let merged = sandbox.run(&[&["merge", "blobs"], flags].concat());
    let results = sandbox.results();
    merged.expect(if results["run"]["complete"] == true { 0 } else { 3 });
    results
}

/// `title suite environment status`, sorted, without what is absent.
fn rows(results: &Value) -> Vec<String> {
    let row = |test: &Value| {
        ["title", "suite", "environment", "status"]
            .iter()
            .filter_map(|field| test[field].as_str())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let mut rows: Vec<String> = results["tests"].as_array().unwrap().iter().map(row).collect();
    rows.sort();
    rows
}

#[test]
fn a_shard_run_twice_keeps_its_failure_unless_it_is_called_a_rerun() {
    let blobs = [Blob::at(0).fails("a").passes("b"), Blob::at(60).passes("a").passes("b")];
    let results = merge(&blobs, &[]);
    assert_eq!(rows(&results), ["a failed", "b passed"]);
    let note = results["run"]["notes"][0].as_str().unwrap();
    assert!(note.contains("0.zip and 1.zip") && note.contains("--rerun"), "{note}");
    assert_eq!(rows(&merge(&blobs, &["--rerun"])), ["a warning", "b passed"]);
}

#[test]
fn only_a_later_run_of_what_had_failed_is_a_further_attempt() {
    let shards = [Blob::at(0).shard(1, 2).fails("a").passes("b"), Blob::at(0).shard(2, 2).fails("c").passes("d")];
    let with = |blob: Blob| rows(&merge(&[&shards[..], &[blob]].concat(), &[]));
    assert_eq!(with(Blob::at(60).passes("a").passes("c")), ["a warning", "b passed", "c warning", "d passed"]);
    assert_eq!(with(Blob::at(60).passes("a").passes("d"))[0], "a failed", "d had not failed");
    assert_eq!(with(Blob::at(-60).passes("a"))[0], "a failed", "it ran first");
}

#[test]
fn retries_that_endform_starts_at_once_may_arrive_in_any_order() {
    let attempt = |seconds, result: Value| {
        let mut blob = Blob::at(seconds).root(&format!("/runner/{seconds}")).test("a", &[result]);
        blob.config["metadata"]["endformReportURL"] = "https://endform.example.test/run".into();
        blob
    };
    let mut last = failure();
    last["retry"] = 2.into();
    let results = merge(&[attempt(6, last), attempt(5, json!({ "retry": 1 })), attempt(0, failure())], &[]);
    assert_eq!(rows(&results), ["a warning"]);
    assert_eq!(results["tests"][0]["attempts"].as_array().unwrap().len(), 3);
}

#[test]
fn shards_from_different_checkouts_and_systems_are_one_suite() {
    let results = merge(&[Blob::at(0).shard(1, 2).passes("a"), Blob::at(0).shard(2, 2).on_windows().passes("b")], &[]);
    assert_eq!(rows(&results), ["a passed", "b passed"]);
    assert!(
        results["tests"].as_array().unwrap().iter().all(|test| test["file"].as_str().unwrap().starts_with("shop/"))
    );
    let elsewhere = merge(&[Blob::at(0).root("/home/dev/shop/tests").passes("a").passes("b")], &[]);
    assert_eq!(results["tests"][0]["key"], elsewhere["tests"][0]["key"]);
}

#[test]
fn operating_systems_are_environments() {
    let results = merge(&[Blob::at(0).passes("a"), Blob::at(0).on_windows().fails("a")], &[]);
    assert_eq!(rows(&results), ["a Linux passed", "a Windows failed"]);
}

#[test]
fn a_monorepos_packages_never_fuse() {
    let shard = |runner: u32, package: &str, current| {
        Blob::at(0).root(&format!("/runner{runner}/packages/{package}/tests")).shard(current, 2)
    };
    let blobs = [shard(1, "web", 1).passes("a"), shard(2, "web", 2).passes("b"), shard(3, "admin", 1).fails("a")];
    let results = merge(&blobs, &[]);
    assert_eq!(rows(&results), ["a admin failed", "a web passed", "b web passed"]);
    assert_eq!(results["run"]["problems"], json!(["Shard 2 of 2 is missing (admin)"]));
}

#[test]
fn shards_are_counted_per_environment() {
    let results = merge(
        &[Blob::at(0).bot("staging").shard(1, 2).passes("a"), Blob::at(0).bot("live").shard(2, 2).passes("b")],
        &[],
    );
    assert_eq!(
        results["run"]["problems"],
        json!(["Shard 1 of 2 is missing (live)", "Shard 2 of 2 is missing (staging)"])
    );
    assert_eq!(results["run"]["status"], "broken");
}

#[test]
fn a_quarantined_failure_keeps_its_status_but_fails_no_run() {
    let quarantined = |original: &[u8]| {
        let body = base64::prelude::BASE64_STANDARD.encode(original);
        let attachment =
            json!({ "name": "endform-quarantined-original-result", "contentType": "application/json", "base64": body });
        json!({ "annotations": [{ "type": "endform-quarantined" }], "attachments": [attachment] })
    };
    let mut original = failure();
    original["quarantineRuleId"] = "rule-7".into();
    let blob = Blob::at(0)
        .test("a", &[quarantined(original.to_string().as_bytes())])
        .test("b", &[quarantined(b"{")])
        .fails("c @quarantine");
    let results = merge(&[blob], &[]);
    assert_eq!(rows(&results), ["a failed", "b warning", "c @quarantine failed"]);
    assert_eq!((&results["run"]["status"], &results["counts"]["quarantined"]), (&json!("warning"), &json!(3)));
    let test = |title: &str| results["tests"].as_array().unwrap().iter().find(|test| test["title"] == title).unwrap();
    assert_eq!(test("a")["quarantineRule"], "rule-7");
    assert!(test("b")["reason"].as_str().unwrap().contains("original result cannot be read"));
}

#[test]
fn four_fifths_of_the_timeout_is_a_warning() {
    let blob = Blob::at(0).test("a", &[json!({ "duration": 23_999 })]).test("b", &[json!({ "duration": 24_000 })]);
    assert_eq!(rows(&merge(&[blob], &[])), ["a passed", "b warning"]);
}
