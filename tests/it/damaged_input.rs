//! Missing and damaged input is named, and the rest is reported.

use std::fs;

use itertools::Itertools;
use serde_json::json;

use crate::blob::{Blob, zip_of};
use crate::support::{Sandbox, blobs, finish};

fn shard(number: u32) -> Vec<u8> {
    fs::read(format!("{}/report-{number}.zip", blobs("v1.66"))).unwrap()
}

#[test]
fn a_missing_shard_is_named_in_every_report() {
    let sandbox = Sandbox::new();
    sandbox.write("blobs/report-1.zip", shard(1));
    sandbox.write("blobs/report-3.zip", shard(3));
    let merged = sandbox.run(&["merge", "blobs"]).expect(3);
    assert_eq!(merged.stdout, "");
    assert_eq!(sandbox.results()["run"]["complete"], false);
    assert!(merged.stderr.contains("Shard 2 of 3 is missing"), "{}", merged.stderr);
    for file in ["index.html", "summary.md", "results.json", "junit.xml"] {
        assert!(sandbox.read(&format!("runform-report/{file}")).contains("Shard 2 of 3 is missing"), "{file}");
    }
}

#[test]
fn a_truncated_zip_is_named_and_the_rest_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("blobs/report-1.zip", shard(1));
    sandbox.write("blobs/nested/report-2.zip", &shard(2)[..5000]);
    sandbox.write("blobs/report-3.zip", shard(3));
    sandbox.run(&["merge", "blobs"]).expect(3);
    let results = sandbox.results();
    assert!(results["run"]["problems"].to_string().contains("nested/report-2.zip"));
    assert!(results["counts"]["total"].as_u64().unwrap() > 50);
}

#[test]
fn events_that_break_off_keep_what_came_before() {
    let lines = Blob::at(0).passes("a").passes("b").lines();
    // With a core to spare, a blob is decoded on a thread of its own.
    for cores in ["1", "2"] {
        let sandbox = Sandbox::new();
        sandbox.write("cut.zip", zip_of([("report.jsonl", &lines.as_bytes()[..lines.rfind("onTestEnd").unwrap()])]));
        finish(sandbox.command(&["merge", "cut.zip"]).env("RAYON_NUM_THREADS", cores)).expect(3);
        let results = sandbox.results();
        assert_eq!([&results["counts"]["passed"], &results["counts"]["broken"]], [1, 1]);
    }
}

#[test]
fn a_named_file_that_is_no_blob_is_an_error_that_leaves_the_store_alone() {
    let sandbox = Sandbox::new();
    sandbox.run(&["merge", &blobs("rerun")]).expect(0);
    let state = sandbox.read(".testform/results/testform.state");
    sandbox.write("notes.txt", "not a blob");
    sandbox.write("trace.zip", zip_of([("test.trace", &b"{}"[..])]));
    sandbox.write("only/broken.zip", "PK and no more");
    for (input, named) in [("notes.txt", "notes.txt"), ("trace.zip", "trace.zip"), ("absent.zip", "absent.zip")] {
        let refused = sandbox.run(&["merge", &blobs("sigint"), input]).expect(1);
        assert!(refused.stderr.contains(named), "{}", refused.stderr);
    }
    assert!(sandbox.run(&["merge", "only"]).expect(1).stderr.contains("broken.zip"));
    assert_eq!(sandbox.read(".testform/results/testform.state"), state);
    assert_eq!(fs::read_dir(sandbox.path(".testform/results/runs")).unwrap().count(), 1);
}

#[test]
fn a_folders_other_zips_and_our_own_output_are_passed_over() {
    let sandbox = Sandbox::new();
    let mut blob = Blob::at(0).test(
        "a",
        &[json!({ "attachments": [{ "name": "inner", "contentType": "application/zip", "path": "resources/1.zip" }] })],
    );
    blob.entries.push(("resources/1.zip".into(), Blob::at(9).fails("inner").zip()));
    sandbox.write("blob-report/REPORT.ZIP", blob.zip());
    sandbox.write("blob-report/._REPORT.ZIP", "metadata from macOS");
    sandbox.write("test-results/trace.zip", zip_of([("test.trace", &b"{}"[..])]));
    for _ in 0..2 {
        sandbox.run(&["merge", "."]).expect(0);
        assert_eq!(sandbox.results()["counts"]["total"], 1);
    }
}

#[test]
fn unknown_events_are_ignored_but_a_newer_format_is_refused() {
    let sandbox = Sandbox::new();
    let mut blob = Blob::at(0).passes("a");
    blob.events.push(json!({ "method": "onSomethingNew", "params": { "a": [1] } }));
    sandbox.write("report.zip", blob.zip());
    sandbox.run(&["merge", "report.zip"]).expect(0);
    blob.metadata["version"] = 3.into();
    sandbox.write("report.zip", blob.zip());
    assert!(sandbox.run(&["merge", "report.zip"]).expect(1).stderr.contains("upgrade Runform"));
}

#[test]
fn a_blob_cannot_name_a_local_file_or_lead_out_of_our_folders() {
    let sandbox = Sandbox::new();
    sandbox.write("private.txt", "private words");
    let named = |path: &str| json!({ "name": "../../escaped", "contentType": "text/../../x", "path": path });
    let attachments =
        [named(sandbox.path("private.txt").to_str().unwrap()), named("../private.txt"), named("../../inside")];
    let mut blob = Blob::at(0).test("../../../title", &[json!({ "attachments": attachments })]);
    blob.entries.push(("../../inside".into(), b"from the zip".to_vec()));
    sandbox.write("project/report.zip", blob.zip());
    sandbox.run(&["--chdir", "project", "merge", "report.zip"]).expect(0);

    let stored = &sandbox.json("project/runform-report/results.json")["tests"][0]["attempts"][0]["attachments"];
    assert!(stored[0]["path"].is_null() && stored[1]["path"].is_null());
    assert_eq!(
        sandbox.read(&format!("project/runform-report/{}", stored[2]["path"].as_str().unwrap())),
        "from the zip"
    );
    let names = |folder: &str| {
        fs::read_dir(sandbox.path(folder)).unwrap().map(|entry| entry.unwrap().file_name()).sorted().collect_vec()
    };
    assert_eq!(names(""), ["private.txt", "project"]);
    assert_eq!(names("project"), [".testform", "report.zip", "runform-report", "utils"]);
}

#[test]
fn absurd_nesting_and_inflation_are_refused() {
    let step = |depth: usize| {
        let step = json!({ "id": depth.to_string(), "parentStepId": depth.wrapping_sub(1).to_string(), "title": "deeper", "category": "test.step" });
        json!({ "method": "onStepBegin", "params": { "step": step } })
    };
    let sandbox = Sandbox::new();
    sandbox.write("deep.zip", Blob::at(0).test("a", &[json!({ "events": (0..2000).map(step).collect_vec() })]).zip());
    assert!(sandbox.run(&["merge", "deep.zip"]).expect(3).stderr.contains("nested deeper than the limit"));

    // The central directory claims a gigabyte for a few bytes.
    let mut bomb = Blob::at(0).passes("a").zip();
    let size_at = bomb.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap() + 24;
    bomb[size_at..size_at + 4].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    sandbox.write("bomb.zip", bomb);
    assert!(sandbox.run(&["merge", "bomb.zip"]).expect(1).stderr.contains("would inflate"));
}

#[test]
fn huge_output_is_cut_in_the_middle() {
    let print = |text: String| json!({ "method": "onStdIO", "params": { "type": "stdout", "data": text } });
    let events = [print("first\n".into()), print("filler\n".repeat(2_000_000)), print("last\n".into())];
    let sandbox = Sandbox::new();
    sandbox.write("report.zip", Blob::at(0).test("a", &[json!({ "events": events })]).zip());
    sandbox.run(&["merge", "report.zip"]).expect(0);
    let store = runform::store::Store::of(sandbox.root());
    let run = store.open(&store.find("latest").unwrap().id).unwrap();
    let output = run.details.reader().get(run.tests[0].attempts[0].detail).unwrap().output.remove(0).text;
    assert!(
        output.len() < 1 << 20
            && output.starts_with("first")
            && output.contains("last\n")
            && output.contains("characters cut")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_million_nested_steps_are_refused_under_a_memory_cap() {
    let begun = Blob::at(0).passes("a").lines();
    let mut lines = begun[..begun.rfind("{\"method\":\"onTestEnd").unwrap()].to_owned();
    for depth in 1..=1_000_000 {
        let step = format!(r#"{{"id":"{depth}","parentStepId":"{}"}}"#, depth - 1);
        lines += &format!(
            "{{\"method\":\"onStepBegin\",\"params\":{{\"resultId\":\"result-{}\",\"step\":{step}}}}}\n",
            crate::blob::START
        );
    }
    let sandbox = Sandbox::new();
    sandbox.write("deep.zip", zip_of([("report.jsonl", lines.as_bytes())]));
    let mut capped = std::process::Command::new("sh");
    capped.args(["-c", "ulimit -d 262144; exec \"$0\" merge deep.zip", env!("CARGO_BIN_EXE_runform")]);
    let merged = crate::support::finish(capped.current_dir(sandbox.root()).env("RAYON_NUM_THREADS", "2")).expect(3);
    assert!(merged.stderr.contains("nested deeper than the limit"), "{}", merged.stderr);
}
