//! `utils/reporting.json`, plans, `utils/format.md` and `runform init`.

use super::{CAPTURED, assert_has, merged, report_of, reports};
use crate::support::{Sandbox, blobs};

fn counts(sandbox: &Sandbox, flags: &[&str]) -> (usize, usize, usize) {
    sandbox.run(&[&["merge", &blobs("v1.66")], flags].concat()).expect(0);
    let count = |name: &str| sandbox.results()["counts"][name].as_u64().unwrap() as usize;
    (reports(sandbox).len(), count("failed") + count("broken"), count("total"))
}

#[test]
fn the_plan_wins_over_the_project_however_the_files_were_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("utils/reporting.json", "\u{feff}{\r\n  \"createReport\": \"Failures\"\r\n}\r\n");
    let (written, failures, total) = counts(&sandbox, &[]);
    assert_eq!(written, failures);
    assert_eq!(counts(&sandbox, &["--create-report", "always"]).0, total);
    sandbox.write("plans/quiet.yaml", "version: 1\ntests:\n  - tests/\n");
    assert_eq!(counts(&sandbox, &["--plan", "quiet"]).0, failures);
    sandbox.write("plans/Smoke.yml", "\u{feff}version: 1\r\ncreateReport: never\r\n");
    assert_eq!(counts(&sandbox, &["--plan", "smoke", "--create-report", "always"]).0, 0);
}

#[test]
fn a_wrong_setting_is_named_and_costs_no_result() {
    let choices = "always, failures, never";
    let cases: [(&str, &str, &[&str]); 5] = [
        ("utils/reporting.json", r#"{"createReport": "failure"}"#, &["`createReport`", "`failure`", choices]),
        ("utils/reporting.json", r#"{"createReport": false}"#, &["`createReport`", choices]),
        ("utils/reporting.json", r#"{"createReports": "never"}"#, &["did you mean `createReport`?"]),
        ("utils/reporting.json", r#"{"createReport": "#, &["is not valid JSON", "line 1"]),
        ("plans/smoke.yaml", "createReport: sometimes", &["`createReport`", choices]),
    ];
    for (file, content, told) in cases {
        let sandbox = Sandbox::new();
        sandbox.write(file, content);
        let stderr = sandbox.run(&["merge", &blobs("endform"), "--plan", "smoke"]).expect(1).stderr;
        assert_has(&stderr, &[&[file.rsplit('/').next().unwrap()], told].concat());
        assert_eq!(reports(&sandbox).len(), sandbox.results()["tests"].as_array().unwrap().len());
        assert_has(&sandbox.run(&["runs", "list"]).expect(0).stdout, &["@tr-1"]);
    }
}

#[test]
fn the_format_shapes_every_report_but_cannot_hide_the_status() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "utils/format.md",
        "\u{feff}# Prüfung: ${title}\r\n<!-- Kurz! -->\r\n## Schritte\r\n${Steps}\r\n${stepz}\r\n",
    );
    assert_has(&sandbox.run(&["merge", &blobs("v1.66")]).expect(0).stderr, &["format.md", "did you mean `steps`?"]);
    let report = report_of(&sandbox, CAPTURED);
    assert!(report.starts_with(&format!("# Prüfung: {CAPTURED}\n\n**Status:** FAILED: expect")), "{report}");
    assert_has(&report, &["## Schritte\n\n1. **PASSED**"]);
    assert!(!report.contains("Kurz") && !report.contains('\r') && !report.contains("## Issues"));
}

#[test]
fn init_writes_the_defaults_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&["init"]).expect(0).stdout.matches("Wrote").count(), 3);
    sandbox.run(&["merge", &blobs("endform")]).expect(0);
    assert_eq!(reports(&sandbox), reports(&merged("endform", &[])));

    let examples = sandbox
        .read("runform.yml")
        .lines()
        .filter_map(|line| line.strip_prefix("# "))
        .filter(|line| line.starts_with(char::is_lowercase))
        .collect::<Vec<_>>()
        .join("\n");
    sandbox.write("runform.yml", &examples);
    sandbox.run(&["render"]).expect(0);
    sandbox.write("utils/format.md", "mine");
    assert_eq!(sandbox.run(&["init"]).expect(0).stdout.matches("Kept").count(), 3);
    assert_eq!([sandbox.read("runform.yml"), sandbox.read("utils/format.md")], [examples, "mine".into()]);
}
