//! Each attempt is stored once, and `testform.state` follows the runs.

use std::fs;

use serde_json::{Value, json};

use crate::blob::{Blob, failure};
use crate::support::{Sandbox, blobs, finish};

const STATE: &str = ".testform/results/testform.state";

fn runs(sandbox: &Sandbox) -> Vec<Value> {
    serde_json::from_str(&sandbox.run(&["runs", "list", "--json"]).expect(0).stdout).unwrap()
}

#[test]
fn the_same_blob_twice_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run(&["merge", &blobs("v1.66")]).expect(0);
    let before = (sandbox.results(), sandbox.read(STATE), runs(&sandbox));
    sandbox.write("copy/again.zip", fs::read(format!("{}/report-2.zip", blobs("v1.66"))).unwrap());
    assert!(
        sandbox.run(&["merge", &blobs("v1.66"), "copy", &blobs("v1.66")]).expect(0).stderr.contains("already stored")
    );
    assert_eq!((sandbox.results(), sandbox.read(STATE), runs(&sandbox)), before);
}

#[test]
fn a_run_with_all_of_anothers_attempts_supersedes_it() {
    let sandbox = Sandbox::new();
    sandbox.write("blobs/1.zip", Blob::at(5).shard(1, 2).passes("a").zip());
    sandbox.run(&["merge", "blobs"]).expect(3);
    sandbox.write("blobs/2.zip", Blob::at(0).shard(2, 2).passes("b").zip());
    sandbox.run(&["merge", "blobs"]).expect(0);
    sandbox.run(&["merge", "blobs/2.zip"]).expect(3);
    let runs = runs(&sandbox);
    assert_eq!((runs.len(), &runs[0]["counts"]["total"]), (1, &json!(2)));
}

#[test]
fn merging_again_under_new_rules_corrects_the_stored_run() {
    let sandbox = Sandbox::new();
    sandbox.write("report.zip", Blob::at(0).fails("a").zip());
    sandbox.run(&["merge", "report.zip", "--plan", "nightly"]).expect(0);
    sandbox.write("runform.yml", "\u{feff}rules:\r\n  - match: 'Received: 2'\r\n    status: Broken\r\n");
    sandbox.run(&["merge", "report.zip"]).expect(0);
    let runs = runs(&sandbox);
    assert_eq!(
        (runs.len(), &runs[0]["status"], &runs[0]["plan"], &runs[0]["number"]),
        (1, &json!("broken"), &json!("nightly"), &json!(1))
    );
}

#[test]
fn the_state_pictures_each_plans_latest_run_in_testforms_terms() {
    let sandbox = Sandbox::new();
    let crash = json!({ "status": "failed", "errors": [{ "message": "TypeError: no" }] });
    sandbox.write("new.zip", Blob::at(100).test("flaky", &[failure(), json!({})]).test("crashes", &[crash]).zip());
    sandbox.write("old.zip", Blob::at(0).passes("gone").zip());
    sandbox.write("smoke.zip", Blob::at(50).passes("smokes").zip());
    sandbox.run(&["merge", "new.zip"]).expect(0);
    let lineage = sandbox.json(STATE)["lineage"].clone();
    sandbox.run(&["merge", "old.zip"]).expect(0);
    sandbox.run(&["merge", "smoke.zip", "--plan=smoke"]).expect(0);

    let state = sandbox.json(STATE);
    assert_eq!((&state["version"], &state["serial"], &state["lineage"]), (&json!("1.0"), &json!(3), &lineage));
    let resources = state["resources"].as_array().unwrap();
    let status_of = |title: &str| {
        let case = resources.iter().find(|resource| resource["attributes"]["title"] == title)?;
        resources.iter().find_map(|run| run["attributes"]["testcases"][case["address"].as_str()?].as_str())
    };
    assert_eq!(
        ["flaky", "crashes", "smokes", "gone"].map(status_of),
        [Some("passed"), Some("failed"), Some("passed"), None]
    );

    fs::remove_file(sandbox.path(STATE)).unwrap();
    sandbox.run(&["render"]).expect(0);
    assert_eq!(sandbox.json(STATE)["resources"], state["resources"]);
}

#[test]
fn a_stored_run_renders_as_it_was_first_written() {
    let sandbox = Sandbox::new();
    sandbox.run(&["merge", &blobs("endform")]).expect(0);
    sandbox.run(&["render", "@tr-1", "--out", "again"]).expect(0);
    for file in ["results.json", "junit.xml", "summary.md", "index.html"] {
        assert!(sandbox.read(&format!("again/{file}")) == sandbox.read(&format!("runform-report/{file}")), "{file}");
    }
    assert!(sandbox.run(&["render", "@tr-2"]).expect(1).stderr.contains("did you mean `@tr-1`"));
}

#[test]
fn a_store_of_a_newer_format_is_refused_and_left_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.run(&["merge", &blobs("rerun")]).expect(0);
    let header = format!(".testform/results/runs/{}/run.json", sandbox.results()["run"]["id"].as_str().unwrap());
    sandbox.write(&header, r#"{"format":99}"#);
    let state = sandbox.read(STATE);
    assert!(sandbox.run(&["merge", &blobs("rerun")]).expect(1).stderr.contains("upgrade Runform"));
    assert_eq!((sandbox.read(&header), sandbox.read(STATE)), (r#"{"format":99}"#.into(), state));
}

#[test]
fn the_build_comes_from_the_blob_then_the_ci_and_never_from_a_local_checkout() {
    let sandbox = Sandbox::new();
    for args in
        ["init -q -b local", "-c user.name=Test -c user.email=test@example.test commit -q --allow-empty -m first"]
    {
        finish(std::process::Command::new("git").args(args.split(' ')).current_dir(sandbox.root())).expect(0);
    }
    let build_of = |blob: Blob, variables: &[(&str, &str)]| {
        sandbox.write("report.zip", blob.zip());
        finish(sandbox.command(&["merge", "report.zip"]).envs(variables.iter().copied())).expect(0);
        let build = &sandbox.results()["run"]["build"];
        json!([build["branch"], build["ciUrl"]])
    };
    let gitlab = [
        ("GITLAB_CI", "true"),
        ("CI_COMMIT_REF_NAME", "fix"),
        ("CI_COMMIT_SHA", "abc"),
        ("CI_PIPELINE_URL", "https://ci.example.test/1"),
    ];
    assert_eq!(build_of(Blob::at(0).passes("a"), &[]), json!([null, null]));
    assert_eq!(build_of(Blob::at(1).passes("a"), &gitlab), json!(["fix", "https://ci.example.test/1"]));
    assert_eq!(build_of(Blob::at(2).passes("a"), &[("CI", "1")]), json!(["local", null]));
    let mut recorded = Blob::at(3).passes("a");
    recorded.config["metadata"]["gitCommit"] = json!({ "hash": "def", "branch": "release" });
    assert_eq!(build_of(recorded, &gitlab), json!(["release", null]));
    let untracked =
        finish(std::process::Command::new("git").args(["status", "--porcelain"]).current_dir(sandbox.root()));
    assert_eq!(untracked.stdout, "?? report.zip\n?? utils/\n");
}

/// Whether `now` has all that `then` had. Later versions may add fields.
fn has_all_of(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(_), Value::Object(then)) => then.iter().all(|(key, then)| has_all_of(&now[key], then)),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| has_all_of(now, then))
        }
        _ => now == then,
    }
}

#[test]
fn a_store_of_format_1_opens_whole() {
    let fixture = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/store-v1");
    let sandbox = Sandbox::new();
    for entry in walkdir::WalkDir::new(&fixture).into_iter().flatten().filter(|entry| entry.path().is_file()) {
        let name = entry.path().strip_prefix(&fixture).unwrap().display();
        sandbox.write(&format!(".testform/{name}"), fs::read(entry.path()).unwrap());
    }
    for number in ["1", "2"] {
        sandbox.run(&["render", number]).expect(0);
        assert!(has_all_of(&sandbox.results(), &sandbox.json(&format!(".testform/run-{number}.json"))), "run {number}");
    }
    let report = sandbox.read("runform-report/runform-files.txt");
    let reports = report.lines().filter(|name| name.starts_with("tests/") && name.ends_with(".md"));
    assert!(
        reports.into_iter().any(|name| sandbox.read(&format!("runform-report/{name}")).contains("fill the cart")),
        "steps are read back"
    );
    // The same blobs are still known as that run.
    assert!(sandbox.run(&["merge", &blobs("endform")]).expect(0).stderr.contains("Runform:"));
    assert_eq!(runs(&sandbox).len(), 2);
}
