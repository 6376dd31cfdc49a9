//! `runform explain`.

use std::fs;

use super::{CAPTURED, assert_has, merged, path_of, reports};
use crate::support::blobs;

#[test]
fn tests_are_chosen_by_title_place_filter_or_failure() {
    let sandbox = merged("v1.66", &["--create-report", "never"]);
    let chosen = |args: &[&str]| sandbox.run(&[&["explain"], args].concat()).expect(0).stdout.lines().count() as u64;
    let count = |name: &str| sandbox.results()["counts"][name].as_u64().unwrap();
    assert_eq!([chosen(&["passes"]), chosen(&["SCREENSHOT and a"]), chosen(&["capture.spec.js:6"])], [1, 1, 1]);
    assert_eq!(chosen(&["--filter", "verdict=warning"]), count("warning"));
    assert_eq!(chosen(&["--failures"]), count("failed") + count("broken"));
    assert_eq!(chosen(&["passes", "--failures"]), 0);
    assert_eq!(chosen(&["--all"]), count("total"));
    assert_has(&sandbox.run(&["explain", "throws a strong"]).expect(1).stderr, &["did you mean `throws a string`?"]);
    sandbox.run(&["explain"]).expect(2);
}

#[test]
fn a_report_joins_the_folder_as_it_is_and_survives_render() {
    let sandbox = merged("v1.66", &["--format", "html,json,csv", "--create-report", "never"]);
    sandbox.write("utils/reporting.json", r#"{"createReport": "never"}"#);
    let page = sandbox.read("runform-report/index.html");
    let printed = sandbox.run(&["explain", CAPTURED]).expect(0).stdout;
    assert!(printed.trim_end().ends_with(path_of(&sandbox, CAPTURED).file_name().unwrap().to_str().unwrap()));
    assert!(sandbox.path("runform-report/results.csv").exists() && !sandbox.path("runform-report/junit.xml").exists());
    assert_ne!(sandbox.read("runform-report/index.html"), page);
    let written = reports(&sandbox);
    assert_eq!(written.len(), 1);
    sandbox.run(&["render"]).expect(0);
    assert_eq!(reports(&sandbox), written);
}

#[test]
fn an_earlier_runs_reports_never_mix_with_the_latest() {
    let sandbox = merged("v1.66", &["--create-report", "never"]);
    sandbox.write("utils/reporting.json", r#"{"createReport": "never"}"#);
    let first = sandbox.results()["run"]["id"].clone();
    sandbox.run(&["merge", &blobs("rerun"), "--create-report", "always"]).expect(0);
    sandbox.run(&["explain", CAPTURED, "--run", "@tr-1"]).expect(0);
    assert_eq!((&sandbox.results()["run"]["id"], reports(&sandbox).len()), (&first, 1));
}

#[test]
fn only_what_is_asked_for_is_written_unless_the_folder_is_unfinished() {
    let sandbox = merged("v1.66", &[]);
    let whole = reports(&sandbox);
    let (asked, other) = (path_of(&sandbox, CAPTURED), path_of(&sandbox, "passes"));
    for path in [&asked, &other] {
        fs::write(path, "cut").unwrap();
    }
    sandbox.run(&["explain", CAPTURED]).expect(0);
    assert_eq!([asked, other].map(|path| fs::read_to_string(path).unwrap() == "cut"), [false, true]);

    let blocked = path_of(&sandbox, CAPTURED);
    fs::remove_file(&blocked).unwrap();
    fs::create_dir(&blocked).unwrap();
    sandbox.run(&["explain", CAPTURED]).expect(1);
    fs::remove_dir(&blocked).unwrap();
    sandbox.run(&["explain", CAPTURED]).expect(0);
    assert_eq!(reports(&sandbox), whole);
}
