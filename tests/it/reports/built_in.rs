use serde_json::json;

use super::{column, record, report, shop};
use crate::support::Sandbox;

const TESTFORM: [&str; 12] = [
    "testcase-summary",
    "testrun-summary",
    "testrun-detailed",
    "testplan-summary",
    "defects",
    "traceability",
    "coverage",
    "bidimensional",
    "manual-vs-automated",
    "planned-vs-unplanned",
    "test-case-activity",
    "raw",
];

#[test]
fn every_report_renders_in_every_format_and_says_what_is_missing() {
    let sandbox = Sandbox::new();
    let header = json!({"problems": ["shard 2 of 3 is missing"]});
    record(&sandbox, 1, header, json!([{"title": "adds", "status": "failed"}]));
    for name in TESTFORM.into_iter().chain(["results"]) {
        for format in ["md", "json", "csv", "html", "xlsx", "docx"] {
            let file = format!("{name}.{format}");
            let finished = sandbox.run(&["report", name, "-out", &file, "-groupBy=project"]).expect(0);
            assert!(finished.stderr.contains("shard 2 of 3 is missing"), "{file}");
            match format {
                "xlsx" | "docx" => assert!(std::fs::read(sandbox.path(&file)).unwrap().starts_with(b"PK")),
                "md" | "html" => assert!(sandbox.read(&file).contains("shard 2 of 3 is missing"), "{file}"),
                _ => assert!(sandbox.read(&file).contains("chromium"), "{file}"),
            }
        }
        sandbox.run(&["report", name, "-filter=nothing has this title"]).expect(0);
    }
}

#[test]
fn metrics_keep_testforms_meaning_while_rows_show_five_statuses() {
    let summary = report(&shop(), &["testcase-summary"]);
    let metrics = ["total", "passed", "failed", "warning", "broken", "skipped", "pending", "quarantined", "tasa_exito"];
    assert_eq!(json!(metrics.map(|key| &summary["metrics"][key])), json!([6, 2, 3, 1, 1, 1, 0, 1, "40%"]));
    assert_eq!(column(&summary, "Status"), ["passed", "failed", "warning", "broken", "skipped", "failed"]);
    assert!(!summary["headers"].to_string().contains("Severity"));
    assert_eq!(column(&report(&shop(), &["testcase-summary", "-fields=all"]), "Severity")[1], "critical");
    assert_eq!(summary["links"][0]["url"], "https://example.com/run");
}

#[test]
fn results_lead_with_the_failures_that_count() {
    let results = report(&shop(), &["results"]);
    assert_eq!(column(&results, "Test"), ["removes", "refunds", "wobbles", "pays", "adds", "gifts"]);
    assert_eq!(column(&results, "Quarantine")[2], "rule-9");
    assert_eq!(results["verdict"], "failed");
}

#[test]
fn runs_and_plans_are_not_counted_as_cases() {
    let sandbox = shop();
    assert_eq!(
        report(&sandbox, &["testrun-summary"])["rows"],
        json!([["default.@tr-1", 6, 1, 2, 1, 1, 1, "40%", "failed"]])
    );
    assert_eq!(column(&report(&sandbox, &["testplan-summary"]), "Total"), ["6"]);
    assert_eq!(column(&report(&sandbox, &["bugs"]), "Title"), ["removes", "refunds", "wobbles"]);
    let pivot = report(&sandbox, &["pivot", "-secondary-group-by=project"]);
    assert_eq!(pivot["headers"], json!(["Module", "chromium", "mobile-chromium", "Total"]));
    assert_eq!(pivot["rows"], json!([["pay", 3, 1, 4], ["shop", 2, 0, 2], ["Total", 5, 1, 6]]));
}

#[test]
fn requirements_and_defects_come_from_tags_and_annotations() {
    let sandbox = shop();
    let matrix = report(&sandbox, &["rtm"]);
    let (card, gift) = ("pay/card.spec.ts", "pay/gift.spec.ts");
    assert_eq!(column(&matrix, "Requirement / Feature"), [card, card, gift, gift, "SHOP-1", "SHOP-1"]);
    assert_eq!(column(&matrix, "Defects"), ["", "", "", "bug-12", "", "https://example.com/7"]);
    assert_eq!(matrix["metrics"]["tasa_cobertura"], "83.3%");
    assert_eq!(report(&sandbox, &["defects"])["metrics"]["criticos_o_mayores"], 1);
    let coverage = report(&sandbox, &["coverage", "-filter=tag=smoke"]);
    let smoke = column(&coverage, "Label").iter().position(|label| label == "@smoke").unwrap();
    assert_eq!(column(&coverage, "Coverage")[smoke], "50%");
}

#[test]
fn defects_of_recorded_tests_have_their_place_and_no_empty_column() {
    let defects = report(&shop(), &["defects", "-filter=title=refunds"]);
    assert_eq!(defects["headers"], json!(["Reference", "Title", "Status", "Test Run", "Project", "Reason"]));
    assert!(column(&defects, "Reference")[0].starts_with("pay/card.spec.ts:"));
}

#[test]
fn the_management_chart_has_only_tests_that_failed() {
    let sandbox = shop();
    let text = sandbox.run(&["report", "management"]).expect(0).stdout;
    let chart = text.split("\n#").find(|part| part.contains("Failure rate per test")).unwrap();
    assert!(chart.contains("refunds") && !chart.contains("adds"), "{chart}");
    assert!(!sandbox.run(&["report", "management", "-filter=title=adds"]).expect(0).stdout.contains("Failure rate"));
}

#[test]
fn raw_json_lists_the_items_themselves() {
    let items = report(&shop(), &["raw"]);
    let types: Vec<_> = items.as_array().unwrap().iter().map(|item| item["type"].as_str().unwrap()).collect();
    assert_eq!(types[5..], ["testcase", "testrun", "testplan"]);
    assert_eq!((&items[3]["status"], &items[3]["verdict"]), (&json!("failed"), &json!("broken")));
    assert_eq!(items[0]["originalResource"]["attributes"]["assignees"], json!(["Zoë"]));
}
