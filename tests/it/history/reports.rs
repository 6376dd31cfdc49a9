use super::*;

const REPORTS: [&str; 9] =
    ["summary", "failures", "changes", "flaky", "slowest", "trend", "test-history", "quarantine", "management"];

fn four_days() -> Sandbox {
    let sandbox = Sandbox::new();
    for (day, results) in (1..).zip(["a=P b=P c=S", "a=F b=R c=S", "a=F b=F c=S", "a=F b=P c=S"]) {
        run(day, results).on("main", &format!("m{day}")).store(&sandbox);
    }
    sandbox
}

#[test]
fn every_report_renders_in_every_document_format_even_of_a_run_without_tests() {
    let empty = Sandbox::new();
    run(1, "").store(&empty);
    for (sandbox, formats) in [(four_days(), &["md", "csv", "html", "xlsx", "docx"][..]), (empty, &["html"])] {
        for (report, format) in itertools::iproduct!(REPORTS, formats) {
            sandbox.run(&["report", report, "-format", format, "-out=written"]).expect(0);
            assert!(sandbox.path("written").is_file());
            std::fs::remove_file(sandbox.path("written")).unwrap();
        }
    }
}

#[test]
fn the_trend_counts_the_selected_tests_of_each_run() {
    let sandbox = four_days();
    let trend = |args: &[&str], columns: &[&str]| rows(&report(&sandbox, &[&["trend"], args].concat()), columns);
    assert_eq!(trend(&[], &["Run", "Pass Rate"]), ["@tr-4 50%", "@tr-3 0%", "@tr-2 50%", "@tr-1 100%"]);
    assert_eq!(trend(&["-target=b.spec.ts"], &["Pass Rate"]), ["100%", "0%", "100%", "100%"]);
    let by_file = ["a.spec.ts 1", "b.spec.ts 0", "c.spec.ts 0"];
    assert_eq!(trend(&["-groupBy=file", "--window=1"], &["File", "Failed"]), by_file);
    assert!(sandbox.run(&["report", "trend", "--branch=mian"]).expect(1).stderr.contains("did you mean `main`?"));
}

#[test]
fn a_tests_history_shows_each_run_and_its_cause() {
    let history = report(&four_days(), &["test-history"]);
    assert_eq!(rows(&history, &["Test", "Recent", "Pass Rate"]), ["a PFFF 25%", "b PWFP 75%", "c SSSS "]);
    assert_eq!(rows(&history, &["Since"])[0], "2026-01-02T12:00:00.000Z");
    let sections = history["sections"].to_string();
    assert_eq!((sections.matches("Cause of a").count(), sections.matches("Cause of b").count()), (3, 1));
}

#[test]
fn the_slowest_report_finds_what_has_become_slower() {
    let sandbox = Sandbox::new();
    for (day, duration) in (1..).zip([1000, 1100, 1000, 4000, 4200, 4100]) {
        run(day, "steady=P slowed=P").with(|run| run.tests[1].attempts[0].duration = duration).store(&sandbox);
    }
    let slowest = report(&sandbox, &["slowest"]);
    assert_eq!(rows(&slowest, &["Test", "Duration", "Usual"]), ["slowed 4100 1000", "steady 1000 1000"]);
    assert_eq!(slowest["metrics"]["slower"], 1);
}

#[test]
fn quarantine_tells_for_how_long_and_what_can_be_released() {
    let sandbox = Sandbox::new();
    let tests =
        [("healed", "fffffpppppp"), ("wavers", "fpppfpppppp"), ("broken", "ffPPFffSfff"), ("out", "fffffffffpP")];
    for day in 0..11 {
        let results: String = tests.iter().map(|(test, results)| format!("{test}={} ", &results[day..=day])).collect();
        run(day as i64 + 1, &results).store(&sandbox);
    }
    let columns = ["Advice", "Test", "Status", "Days", "Runs", "Passes in a Row"];
    let expected = ["Release healed passed 10 11 6", "Keep wavers passed 10 11 6", "Keep broken failed 5 5 0"];
    assert_eq!(rows(&report(&sandbox, &["quarantine", "--window=2"]), &columns), expected);
}

#[test]
fn the_management_report_covers_a_date_range_without_excluded_runs() {
    let sandbox = four_days();
    let args = ["management", "--from=2026-01-01", "--to=2026-01-03", "--exclude=@tr-3", "-var=version=4.2"];
    let management = report(&sandbox, &args);
    let expected = json!({
        "runs": 2, "tests": 3, "executed": 4, "passed": 3, "verdict_passed": 2, "failed": 1, "warnings": 1, "broken": 0,
        "notCounted": 2, "passRate": "75%",
    });
    assert_eq!(management["metrics"], expected);
    assert_eq!(rows(&management, &["Test", "Runs", "Last Status"]), ["a 2 failed", "b 2 warning", "c 2 skipped"]);
    let sections = management["sections"].to_string();
    for shown in ["main at m2", "4.2", "Cause of a", "Excluded"] {
        assert!(sections.contains(shown), "{shown} is not in {sections}");
    }
    assert_eq!(report(&sandbox, &args), management);
    assert!(
        sandbox
            .run(&["report", "management", "--from=2027-01-01"])
            .expect(1)
            .stderr
            .contains("2026-01-01 to 2026-01-04")
    );
    assert!(sandbox.run(&["report", "management", "--to=3/1/26"]).expect(2).stderr.contains("`3/1/26`"));
}
