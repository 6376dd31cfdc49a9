//! `runform watch`.

use std::fs;

use serde_json::Value;

use crate::running::{Running, essence, merged, read_json, stored_runs};
use crate::support::{Sandbox, blobs};

fn watch(sandbox: &Sandbox, flags: &[&str]) -> Running {
    let watch = Running::start(&mut sandbox.command(&[&["watch", "landing zone"], flags].concat()));
    watch.until(|| watch.output().contains("watching").then_some(()));
    watch
}

fn blob(name: &str) -> Vec<u8> {
    fs::read(blobs(name)).unwrap()
}

#[track_caller]
fn results_when(sandbox: &Sandbox, watch: &Running, holds: impl Fn(&Value) -> bool) -> Value {
    watch.until(|| read_json(&sandbox.path("runform-report/results.json")).filter(&holds))
}

#[test]
fn shards_join_as_they_land_and_leave_one_run() {
    let sandbox = Sandbox::new();
    let watch = watch(&sandbox, &[]);
    let last = blob("v1.66/report-3.zip");
    sandbox.write("landing zone/3/report-3.zip", &last[..last.len() / 2]);
    for (shard, missing) in [(2, "Shards 1, 3 of 3 are missing"), (1, "Shard 3 of 3 is missing")] {
        sandbox.write(&format!("landing zone/{shard}/report-{shard}.zip"), blob(&format!("v1.66/report-{shard}.zip")));
        results_when(&sandbox, &watch, |results| results["run"]["problems"] == serde_json::json!([missing]));
    }
    // Each blob is read once, so those that are in may go.
    fs::remove_dir_all(sandbox.path("landing zone/1")).unwrap();
    sandbox.write("landing zone/3/report-3.zip", last);

    let results = results_when(&sandbox, &watch, |results| results["run"]["complete"] == true);
    assert_eq!(essence(&results), merged(&[&blobs("v1.66")]));
    assert_eq!(stored_runs(&sandbox).iter().map(|run| &run["number"]).collect::<Vec<_>>(), [1]);
}

#[test]
fn a_later_run_starts_a_new_one_though_the_folder_was_made_anew() {
    let sandbox = Sandbox::new();
    let watch = watch(&sandbox, &["--out", "reports/{run}"]);
    let cases = ["v1.66", "v1.57"].map(|case| (case, merged(&[&blobs(case)])));
    for (case, expected) in &cases {
        let _ = fs::remove_dir_all(sandbox.path("landing zone"));
        for file in fs::read_dir(blobs(case)).unwrap().flatten() {
            let reports = watch.output().matches("Report").count();
            sandbox.write(&format!("landing zone/{}", file.file_name().display()), fs::read(file.path()).unwrap());
            watch.until(|| (watch.output().matches("Report").count() > reports).then_some(()));
        }
        let results = sandbox.json(&format!("reports/{}/results.json", expected[0].as_str().unwrap()));
        assert_eq!(results["counts"], expected[3]);
    }
    assert_eq!(stored_runs(&sandbox).len(), 2);
    assert_eq!(fs::read_dir(sandbox.path("reports")).unwrap().count(), 2);
}

#[test]
fn blobs_that_merge_would_join_are_joined() {
    for case in ["rerun", "env-tag", "env-bot-name", "endform"] {
        let sandbox = Sandbox::new();
        let watch = watch(&sandbox, &[]);
        for file in fs::read_dir(blobs(case)).unwrap().flatten() {
            sandbox.write(&format!("landing zone/{}", file.file_name().display()), fs::read(file.path()).unwrap());
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        let expected = merged(&[&blobs(case)]);
        results_when(&sandbox, &watch, |results| essence(results) == expected);
        assert_eq!(stored_runs(&sandbox).len(), 1, "{case}");
    }
}

#[cfg(unix)]
#[test]
fn what_has_landed_is_merged_before_it_stops() {
    let sandbox = Sandbox::new();
    let mut watch = watch(&sandbox, &[]);
    sandbox.write("landing zone/report-1.zip", blob("v1.66/report-1.zip"));
    assert_eq!(watch.terminate(), Some(0));
    assert_eq!(sandbox.results()["run"]["problems"][0], "Shards 2, 3 of 3 are missing");
}
