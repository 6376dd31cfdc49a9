//! JUnit XML as real tools write it. Playwright's JSON report is tested against its blobs in `tests/e2e`.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::{Sandbox, blobs};

pub fn recorded(tool: &str) -> String {
    fs::read_to_string(format!("{}/fixtures/junit/{tool}.xml", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// One suite that ran on that day of March, with each test's title and whether it passed.
pub fn junit(day: u32, tests: &[(&str, bool)]) -> String {
    let case = |(title, passed): &(&str, bool)| {
        let (title, failure) = (quick_xml::escape::escape(*title).replace('\n', "&#10;"), "<failure message='wrong'/>");
        format!("<testcase classname='cart' name='{title}' time='1'>{}</testcase>", if *passed { "" } else { failure })
    };
    let cases: String = tests.iter().map(case).collect();
    format!("<testsuite name='shop' timestamp='2026-03-{day:02}T10:00:00'>{cases}</testsuite>")
}

pub fn stored_runs(sandbox: &Sandbox) -> Vec<Value> {
    serde_json::from_str(&sandbox.run(&["runs", "list", "--json"]).expect(0).stdout).unwrap()
}

fn merged(xml: impl AsRef<[u8]>, code: i32) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("results.xml", xml);
    sandbox.run(&["merge", "results.xml"]).expect(code);
    sandbox.results()
}

fn counts(results: &Value) -> [u64; 5] {
    ["passed", "warning", "failed", "broken", "skipped"].map(|status| results["counts"][status].as_u64().unwrap())
}

fn tests(results: &Value) -> &[Value] {
    results["tests"].as_array().unwrap()
}

#[test]
fn real_tools_files_give_the_counts_that_the_tools_printed() {
    let printed = [
        // "3 failed, 4 passed, 1 skipped, 1 xfailed, 2 errors, 2 rerun": one error is the teardown of a failed test.
        ("pytest", [3, 1, 3, 1, 2]),
        // "3 failed, 1 skipped, 2 passed, 6 total"
        ("jest", [2, 0, 3, 0, 1]),
        // "3 tests run: 2 passed (1 flaky), 1 failed, 0 skipped"
        ("nextest", [1, 1, 1, 0, 0]),
        // "Tests run: 5, Failures: 1, Errors: 1, Skipped: 1, Flakes: 1"
        ("surefire", [1, 1, 1, 1, 1]),
        // "4 failed, 2 flaky, 2 skipped, 2 passed"
        ("playwright", [2, 2, 2, 2, 2]),
    ];
    for (tool, expected) in printed {
        let results = merged(recorded(tool), 0);
        assert_eq!(counts(&results), expected, "{tool}");
        let mut retried = tests(&results).iter().filter(|test| test["title"].as_str().unwrap().ends_with("ry"));
        assert!(retried.all(|test| test["attempts"].as_array().unwrap().len() == 2), "{tool}");
    }
}

#[test]
fn a_reason_says_what_went_wrong() {
    let reasons = [
        ("pytest", "assert (1 + 1) == 3"),
        ("jest", "expect(received).toBe(expected): expected 3, received 2"),
        ("nextest", "assertion `left == right` failed"),
        ("surefire", "java.lang.IllegalStateException: the database is away"),
        ("playwright", "Skipped: not today"),
    ];
    for (tool, reason) in reasons {
        assert!(tests(&merged(recorded(tool), 0)).iter().any(|test| test["reason"] == reason), "{tool}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let (clean, windows) = (recorded("jest"), format!("\u{feff}{}", recorded("jest").replace('\n', "\r\n")));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = merged(clean, 0);
    assert_eq!(merged(&windows, 0)["tests"], expected["tests"]);
    assert_eq!(merged(utf16, 0)["tests"], expected["tests"]);
}

#[test]
fn a_malformed_file_is_named_with_its_line_and_the_rest_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("in/jest.xml", recorded("jest"));
    sandbox.write("in/bad.xml", "<testsuite>\n<testcase name='whole'/>\n<testcase name='a'>\n</testsuite>");
    sandbox.write("in/cut.json", "{\"config\": {\"forbidOnly\": false},\n\"suites\": [\n{");
    sandbox.write("in/empty.xml", "");
    sandbox.write("in/pom.xml", "<project/>");
    sandbox.write("in/package.json", r#"{"config": {}}"#);
    sandbox.run(&["merge", "in"]).expect(3);
    let results = sandbox.results();
    assert_eq!(counts(&results), [3, 0, 3, 0, 1]);
    let problems: Vec<String> = serde_json::from_value(results["run"]["problems"].clone()).unwrap();
    assert_eq!(problems.len(), 3, "{problems:?}");
    for (problem, (file, line)) in problems.iter().zip([("bad.xml", 4), ("cut.json", 3), ("empty.xml", 1)]) {
        assert!(problem.contains(file) && problem.contains(&format!("line {line}")), "{problem}");
    }
    assert!(sandbox.run(&["merge", "in/pom.xml"]).expect(1).stderr.contains("pom.xml"));
}

#[test]
fn beside_blobs_a_file_counts_only_when_named_and_changes_no_key() {
    let sandbox = Sandbox::new();
    sandbox.write("in/report.zip", fs::read(format!("{}/report.zip", blobs("repeat-each"))).unwrap());
    sandbox.write("in/jest.xml", recorded("jest"));
    assert!(sandbox.run(&["merge", "in"]).expect(0).stderr.contains("left out 1 result file"));
    let alone = sandbox.results();
    assert!(!sandbox.run(&["merge", "in", "in/jest.xml"]).expect(0).stderr.contains("left out"));
    let together = sandbox.results();
    assert_eq!((tests(&alone).len(), tests(&together).len()), (6, 12));
    assert!(tests(&alone).iter().all(|test| tests(&together).iter().any(|other| other["key"] == test["key"])));
}

#[test]
fn a_file_without_times_is_one_run_until_it_is_written_again() {
    let sandbox = Sandbox::new();
    sandbox.write("TEST-cart.xml", recorded("surefire"));
    sandbox.run(&["merge", "."]).expect(0);
    assert!(sandbox.run(&["merge", "."]).expect(0).stderr.contains("already stored"));
    assert_eq!(stored_runs(&sandbox).len(), 1);
    let file = File::options().write(true).open(sandbox.path("TEST-cart.xml")).unwrap();
    file.set_modified(SystemTime::now() + Duration::from_secs(86_400)).unwrap();
    sandbox.run(&["merge", "."]).expect(0);
    assert_eq!(stored_runs(&sandbox).len(), 2);
    assert_eq!(tests(&sandbox.results()).iter().filter(|test| test["change"] == "still-failing").count(), 2);
}

#[test]
fn a_failure_is_never_lost() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.xml", junit(1, &[("pays", true), ("ships", false)]));
    sandbox.write("in/b.xml", junit(1, &[("pays", false), ("ships", true)]));
    sandbox.run(&["merge", "in"]).expect(0);
    assert_eq!(counts(&sandbox.results()), [0, 0, 2, 0, 0]);
    for only_in_the_suite in ["<testsuite errors='1'>", "<testsuite><error message='cannot load'/>"] {
        let results = merged(format!("{only_in_the_suite}<testcase name='a'/></testsuite>"), 0);
        assert_eq!(results["run"]["status"], "broken");
    }
}

#[test]
fn rules_and_masking_apply() {
    let sandbox = Sandbox::new();
    sandbox.write("runform.yml", "rules: [{ match: SyntaxError, status: broken }]\nmask: Object.is");
    sandbox.write("jest.xml", recorded("jest"));
    sandbox.run(&["merge", "jest.xml"]).expect(0);
    assert_eq!(counts(&sandbox.results()), [2, 0, 2, 1, 1]);
    let written = sandbox.read("runform-report/junit.xml");
    assert!(written.contains("[masked] equality") && !written.contains("Object.is"));
}

#[test]
fn entities_are_not_expanded() {
    let declared = "<!DOCTYPE testsuite [<!ENTITY own 'expanded'>]>\n<testsuite><testcase name='a'/>\n";
    for usage in ["<testcase name='&own;'/>", "<testcase name='b'><failure>&own;</failure></testcase>"] {
        let results = merged(format!("{declared}{usage}</testsuite>"), 3);
        assert!(results["run"]["problems"][0].as_str().unwrap().contains("line 3"));
        assert!(!results.to_string().contains("expanded"));
    }
}

#[test]
fn only_files_in_test_results_are_attached() {
    let sandbox = Sandbox::new();
    sandbox.write("private.txt", "private");
    sandbox.write("test-results/cart/note.txt", "wanted");
    #[cfg(unix)]
    std::os::unix::fs::symlink(sandbox.path("private.txt"), sandbox.path("test-results/link.txt")).unwrap();
    let absolute = sandbox.path("private.txt").display().to_string();
    let paths = [
        "/elsewhere/test-results/cart/note.txt",
        "private.txt",
        &absolute,
        "test-results/../private.txt",
        "test-results/link.txt",
    ];
    let marks = paths.map(|path| format!("[[ATTACHMENT|{path}]]")).join("\n");
    sandbox.write(
        "a.xml",
        format!("<testsuite><testcase name='a'><system-out>{marks}</system-out></testcase></testsuite>"),
    );
    let attachments = paths.map(|path| json!({ "name": "a", "contentType": "text/plain", "path": path }));
    let result =
        json!({ "status": "passed", "startTime": "2026-03-01T10:00:00Z", "duration": 1, "attachments": attachments });
    let suites = json!([{ "title": "a.spec.js", "specs": [{ "title": "a", "tests": [{ "results": [result] }] }] }]);
    sandbox.write("a.json", json!({ "config": { "forbidOnly": false }, "suites": suites }).to_string());
    for file in ["a.xml", "a.json"] {
        sandbox.run(&["merge", file]).expect(0);
        let copied = fs::read_dir(sandbox.path("runform-report/attachments")).unwrap();
        assert_eq!(
            copied.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()).collect::<Vec<_>>(),
            ["wanted"]
        );
    }
}
