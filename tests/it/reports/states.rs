use serde_json::{Value, json};

use super::{column, report, shop, titles};
use crate::support::Sandbox;

fn state(resources: Value) -> String {
    json!({"version": "1.0", "lineage": "theirs", "resources": resources}).to_string()
}

/// The newest shape: namespaced addresses, run keys that are only the ends of paths, and plans with maps.
fn managed() -> String {
    let case = |name: &str, tag: &str, title: &str| {
        json!({
            "type": "testcase", "address": format!("shop.{name}.case.feature.{tag}"), "tag": tag,
            "path": format!("cases/Shop/{name}.case.feature"),
            "attributes": {"title": title, "status": "done", "assignees": ["lee"], "metadata": {"Priority": "@high"}},
        })
    };
    state(json!([
        case("cart", "@tc-01", "add"),
        case("cart", "@tc-02", "remove"),
        case("login", "@tc-02", "login"),
        case("login", "@tc-03", "logout"),
        {"type": "testrun", "address": "june.run.feature.@tr-1", "path": "runs/june.run.feature", "tag": "@tr-1",
         "attributes": {"status": "passed", "metadata": {"sprint": "Sprint 3"}, "testcases": {
            "Shop/cart.case.feature.@tc-01": "passed", "Shop/cart.case.feature.@tc-02": "blocked",
            "Shop/login.case.feature.@tc-02": "pending", "Shop/gone.case.feature.@tc-01": "passed"}}},
        {"type": "testplan", "address": "q2.plan.feature.@tp-1", "path": "plans/q2.plan.feature", "tag": "@tp-1",
         "attributes": {"title": "Second quarter", "testruns": {"runs/june.run.feature": "pending"}}},
        {"type": "bug", "address": "june.bug.feature.@bg-1", "attributes": {"title": "stuck", "status": "open",
         "issueNumber": 41, "testcase": "Shop/cart.case.feature.@tc-02", "testrun": "cycles/june.run.feature"}},
        {"type": "something_else", "address": "x"},
    ]))
}

#[test]
fn the_older_generations_are_read() {
    let sandbox = Sandbox::new();
    let first = state(json!([
        {"type": "github_testcase", "identity": "cases/a.feature::@tc-1", "attributes": {"title": "one"}},
        {"type": "github_testrun", "identity": "r.run.feature::@tr-1",
         "attributes": {"testcaseStatuses": {"cases/a.feature::@tc-1": "failed"}}},
    ]));
    let second = state(json!([
        {"type": "github_testcase", "identity": "cases\\Shop\\a.case.feature.@tc-01",
         "attributes": {"title": "one", "custom_fields": {"Team": "Dev"}}},
        {"type": "github_testrun", "identity": "runs\\r.run.feature.@tr-1",
         "attributes": {"testcases": {"Shop/a.case.feature.@tc-01": "failed"}}},
    ]));
    for content in [first, format!("\u{feff}{second}\r\n")] {
        sandbox.write("old.state", content);
        assert_eq!(titles(&sandbox, &["-state=old.state", "-target=@tr-1", "-filter=status=failed"]), "one");
    }
    assert_eq!(titles(&sandbox, &["-state=old.state", "-filter=team=dev"]), "one");
    sandbox.write("old.state", r#"{"version": "2.0"}"#);
    assert!(sandbox.run(&["report", "raw", "-state=old.state"]).expect(1).stderr.contains("version 2.0"));
}

#[test]
fn results_find_their_cases_runs_plans_and_bugs() {
    let sandbox = Sandbox::new();
    sandbox.write("testform.state", managed());
    let summary = report(&sandbox, &["testcase-summary"]);
    assert_eq!(column(&summary, "Status"), ["passed", "blocked", "pending", "done"]);
    assert_eq!(summary["metrics"]["unexecuted"], 1);
    assert!(summary["notices"][0]["text"].as_str().unwrap().contains("Shop/gone.case.feature.@tc-01"));
    for selector in ["-target=@tp-1", "-target=june", "-target=Second quarter", "-filter=sprint=sprint 3"] {
        assert_eq!(titles(&sandbox, &[selector]), "add remove login", "{selector}");
    }
    assert_eq!(titles(&sandbox, &["-target=login.case.feature.@tc-2"]), "login");
    assert_eq!(titles(&sandbox, &["-filter=attributes.title=logo"]), "logout");
    assert_eq!(column(&report(&sandbox, &["testrun-summary"]), "Status"), ["blocked"]);
    assert_eq!(column(&report(&sandbox, &["testplan-summary"]), "Progress"), ["66.7%"]);
    assert_eq!(column(&report(&sandbox, &["defects"]), "Issue"), ["june.bug.feature.@bg-1", "#41"]);
    assert_eq!(report(&sandbox, &["planning"])["metrics"]["no_planeados"], 1);
}

#[test]
fn tagged_tests_join_their_managed_case_and_the_state_is_never_written() {
    let sandbox = shop();
    let address = json!([{"type": "testcase", "description": "login.case.feature.@tc-02"}]);
    let tests = json!([
        {"title": "vague", "status": "passed", "tags": ["@tc-2"]},
        {"title": "both", "status": "broken", "tags": ["@tc-2", "@tc-3"], "annotations": address},
    ]);
    super::record(&sandbox, 2, json!({"plan": "login"}), tests);
    sandbox.write("testform.state", managed());

    let matrix = report(&sandbox, &["traceability", "-filter=priority=high"]);
    assert_eq!(column(&matrix, "Title"), ["adds", "add", "remove", "both", "login", "both"]);
    assert_eq!(column(&matrix, "Execution"), ["Automated", "Manual", "Manual", "Automated", "Manual", "Automated"]);
    assert_eq!(column(&matrix, "Test Case ID")[..2], ["shop.cart.case.feature.@tc-01"; 2]);
    assert!(matrix["notices"][0]["text"].as_str().unwrap().starts_with("No single managed case fits @tc-2."));
    assert_eq!(titles(&sandbox, &["-target=@tr-1"]), "add remove login");
    assert_eq!(titles(&sandbox, &["-target=default.@tr-1", "-filter=tag=smoke"]), "adds removes");
    assert_eq!(report(&sandbox, &["results"])["metrics"]["total"], 2);

    sandbox.run(&["report", "raw", "-out=testform.state"]).expect(2);
    assert_eq!(sandbox.read("testform.state"), managed());
}

#[test]
fn our_own_state_keeps_verdicts_and_quarantine_and_a_copy_counts_once() {
    let sandbox = shop();
    let from_store = report(&sandbox, &["testcase-summary"]);
    sandbox.write("testform.state", sandbox.read(".testform/results/testform.state"));
    for args in [&["testcase-summary", "-state=testform.state"][..], &["testcase-summary"]] {
        let from_file = report(&sandbox, args);
        assert_eq!((&from_file["rows"], &from_file["metrics"]), (&from_store["rows"], &from_store["metrics"]));
    }
}
