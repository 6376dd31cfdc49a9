//! What the built-in writer says, and how its files behave.

use std::fs;

use itertools::Itertools;

use super::{CAPTURED, assert_has, images_and_markup, merged, path_of, report_of, report_paths, reports};
use crate::support::blobs;

#[test]
fn every_test_has_a_report_with_its_status_and_a_step_that_bears_it_out() {
    for case in ["v1.37", "v1.45", "v1.57", "v1.66", "endform", "sigint", "repeat-each", "env-bot-name"] {
        let sandbox = merged(case, &[]);
        let (results, paths) = (sandbox.results(), report_paths(&sandbox));
        assert_eq!(paths.len(), results["tests"].as_array().unwrap().len(), "{case}");
        for test in results["tests"].as_array().unwrap() {
            let path = &paths[test["key"].as_str().unwrap()];
            let (report, status) = (fs::read_to_string(path).unwrap(), test["status"].as_str().unwrap().to_uppercase());
            assert_has(&report, &[&format!("- **Status:** {status}\n"), "## Preconditions", "## Test Steps"]);
            if ["FAILED", "BROKEN"].contains(&&*status) && test["attempts"][0].is_object() {
                assert_has(&report, &[&format!(" **{status}** ")]);
            }
            let (images, markup) = images_and_markup(&report);
            assert!(images.iter().all(|image| path.with_file_name(image).is_file()), "{report}");
            assert!(markup.iter().all(|link| link.starts_with("https://")), "{report}");
            assert!(!report.contains('\x1b'));
        }
    }
}

#[test]
fn steps_have_statuses_values_and_the_screenshot_of_their_outcome() {
    let sandbox = merged("v1.66", &[]);
    let report = report_of(&sandbox, CAPTURED);
    let failed = "2. **FAILED** check the total";
    assert_has(&report, &["1. **PASSED** Set content", failed, "**Expected:** \"46.00\"", "**Actual:** \"41.00\""]);
    assert_has(&report, &["![Step 2](screenshot_"]);
    let (images, _) = images_and_markup(&report);
    assert_eq!(images.len(), 1);
    assert!(fs::read(path_of(&sandbox, CAPTURED).with_file_name(&images[0])).unwrap().starts_with(b"\x89PNG"));

    let (compared, _) = images_and_markup(&report_of(&sandbox, "toHaveScreenshot differs from its baseline"));
    assert_eq!(compared.iter().unique().count(), 2);
    let has = |title: &str, parts: &[&str]| assert_has(&report_of(&sandbox, title), parts);
    has("catches a failed assertion and then throws a TypeError", &["1. **WARNING** dismiss", "2. **BROKEN** Outside"]);
    has("beforeEach fails with an expect", &["## Preconditions\n\n- **FAILED** beforeEach hook"]);
    has("worker exits in the middle of a step", &["**BROKEN** about to exit (never ended)"]);
    has("is flaky: fails and then passes", &["## Other Attempts\n\n**Attempt 1: FAILED**", "Received: 0"]);
    assert!(!report_of(&sandbox, "expect.poll passes after failed tries").contains("WARNING"));
}

#[test]
fn a_quarantined_test_shows_its_true_steps_and_endforms_links() {
    let report = report_of(&merged("endform", &[]), "test times out while waiting for a locator");
    assert_has(
        &report,
        &["**Quarantine:** `rule-timed-out`", "1. **FAILED** Click", "[Run](https://", "[Trace](https://"],
    );
}

#[test]
fn names_and_texts_are_the_same_each_time_and_valid_on_windows() {
    let (first, second) = (merged("v1.66", &[]), merged("v1.66", &[]));
    assert_eq!(reports(&first), reports(&second));
    for (one, other) in report_paths(&first).values().zip(report_paths(&second).values()) {
        let name = one.strip_prefix(first.path("runform-report")).unwrap();
        assert_eq!(name, other.strip_prefix(second.path("runform-report")).unwrap());
        let is_portable =
            |part: &str| part == part.to_lowercase() && part.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        assert!(name.iter().all(|part| is_portable(part.to_str().unwrap())), "{name:?}");
        assert!(name.as_os_str().len() < 140, "{name:?}");
    }
}

#[test]
fn an_incomplete_run_is_named_first() {
    let sandbox = crate::support::Sandbox::new();
    sandbox.run(&["merge", &format!("{}/report-1.zip", blobs("v1.66"))]).expect(3);
    let reports = reports(&sandbox);
    assert!(
        !reports.is_empty() && reports.values().all(|report| report.starts_with("> **The run is incomplete.** Shard"))
    );
}

#[test]
fn writing_again_leaves_no_old_tail_and_no_old_file_but_the_users() {
    let sandbox = merged("v1.66", &[]);
    let path = path_of(&sandbox, CAPTURED);
    let own = path.with_file_name("notes.txt");
    fs::write(&own, "mine").unwrap();
    sandbox.write("utils/format.md", "${status}");
    sandbox.run(&["render"]).expect(0);
    assert_eq!(fs::read_to_string(&path).unwrap(), "FAILED\n");
    sandbox.run(&["render", "--create-report", "never"]).expect(0);
    let left = walkdir::WalkDir::new(sandbox.path("runform-report/tests")).into_iter().flatten();
    assert_eq!(left.map(|entry| entry.into_path()).filter(|path| path.is_file()).collect_vec(), [own]);
}

#[test]
fn a_note_stands_beside_the_reports_until_all_are_written() {
    let sandbox = merged("v1.66", &[]);
    let (note, path) = (sandbox.path("runform-report/tests/UNFINISHED.txt"), path_of(&sandbox, CAPTURED));
    assert!(!note.exists());
    fs::remove_file(&path).unwrap();
    fs::create_dir(&path).unwrap();
    assert_has(&sandbox.run(&["render"]).expect(1).stderr, &[path.file_name().unwrap().to_str().unwrap()]);
    assert!(note.exists());
    fs::remove_dir(&path).unwrap();
    sandbox.run(&["render"]).expect(0);
    assert!(!note.exists() && path.is_file());
}

#[cfg(unix)]
#[test]
fn nothing_is_overwritten_through_a_link() {
    let sandbox = merged("v1.66", &[]);
    let (linked, copied) = (path_of(&sandbox, CAPTURED), path_of(&sandbox, "passes"));
    let before = fs::read_to_string(&copied).unwrap();
    fs::hard_link(&copied, sandbox.path("backup.md")).unwrap();
    sandbox.write("mine.md", "mine");
    fs::remove_file(&linked).unwrap();
    std::os::unix::fs::symlink(sandbox.path("mine.md"), &linked).unwrap();
    sandbox.write("utils/format.md", "${status}");
    sandbox.run(&["render"]).expect(0);
    assert_eq!([sandbox.read("mine.md"), sandbox.read("backup.md")], ["mine".into(), before]);
    assert_eq!([report_of(&sandbox, CAPTURED), report_of(&sandbox, "passes")], ["FAILED\n", "PASSED\n"]);
}
