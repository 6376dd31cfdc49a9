//! The report folder, and the settings that shape it.

use std::fs;

use crate::support::{Sandbox, blobs};

#[test]
fn only_our_own_files_are_replaced_or_removed() {
    let sandbox = Sandbox::new();
    sandbox.run(&["merge", &blobs("v1.66"), "--out", "site"]).expect(0);
    sandbox.write("site/attachments/mine.png", "mine");
    sandbox.write("site/results.csv", "mine");
    let merged = sandbox.run(&["merge", &blobs("no-tests"), "--out", "site", "--format", "json,CSV"]).expect(1);
    assert!(merged.stderr.contains("results.csv") && merged.stderr.contains("did not write"), "{}", merged.stderr);
    assert_eq!(sandbox.json("site/results.json")["counts"]["total"], 0);
    assert_eq!(sandbox.read("site/results.csv"), "mine");
    assert_eq!(fs::read_dir(sandbox.path("site/attachments")).unwrap().count(), 1);
    assert!(!sandbox.path("site/index.html").exists() && !sandbox.path("site/.gitignore").exists());
}

#[test]
fn a_list_of_files_that_leads_outside_removes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("keep.txt", "kept");
    sandbox.write("runform-report/runform-files.txt", format!("../keep.txt\n{}\n", sandbox.path("keep.txt").display()));
    sandbox.run(&["merge", &blobs("rerun")]).expect(0);
    assert_eq!(sandbox.read("keep.txt"), "kept");
}

#[test]
fn the_project_folder_is_found_from_below_and_flags_win_over_its_settings() {
    let sandbox = Sandbox::new();
    sandbox.write("runform.yml", "out: rapports été\nformat: json\nplan: nightly\n");
    sandbox.write("utils/status.md", "our own words");
    sandbox.write("deep/er/.keep", "");
    sandbox.run(&["-chdir=deep/er", "merge", &blobs("rerun"), "-plan", "smoke"]).expect(0);
    assert_eq!(sandbox.json("rapports été/results.json")["run"]["plan"], "smoke");
    assert_eq!(sandbox.read("utils/status.md"), "our own words");
}

#[test]
fn the_first_run_writes_the_status_definitions() {
    let sandbox = Sandbox::new();
    sandbox.run(&["merge", &blobs("rerun")]).expect(0);
    assert_eq!(sandbox.read("utils/status.md").matches("\n- **").count(), 5);
}

#[test]
fn wrong_settings_name_the_file_the_key_and_the_nearest_choice() {
    let cases = [
        ("formt: json", "unknown key `formt`; did you mean `format`?"),
        ("rules:\n  - match: x\n    status: passed", "`rules[0].status`: unknown value `passed`"),
        ("mask: ['(']", "unclosed group"),
        ("out: [", "not valid YAML"),
    ];
    let sandbox = Sandbox::new();
    for (settings, message) in cases {
        sandbox.write("runform.yml", settings);
        let stderr = sandbox.run(&["merge", &blobs("rerun")]).expect(1).stderr;
        assert!(stderr.contains("runform.yml") && stderr.contains(message), "{stderr}");
    }
    sandbox.write("runform.yml", "# nothing yet\n");
    assert!(
        sandbox.run(&["merge", &blobs("rerun"), "--format", "xslx"]).expect(2).stderr.contains("did you mean `xlsx`")
    );
    assert!(!sandbox.path(".testform").exists());
}
