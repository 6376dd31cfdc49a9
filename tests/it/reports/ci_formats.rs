use roxmltree::{Document, Node};
use serde_json::json;

use super::{record, shop};
use crate::support::{Sandbox, blobs};

fn named<'a, 'x>(within: Node<'a, 'x>, name: &str) -> Vec<Node<'a, 'x>> {
    within.descendants().filter(|node| node.has_tag_name(name)).collect()
}

/// The names of the elements that say how each case ended.
fn endings(document: &Document) -> Vec<String> {
    let is_ending = |node: &Node| ["failure", "error", "skipped"].contains(&node.tag_name().name());
    let ending = |case: Node| case.children().find(is_ending).map_or("", |node| node.tag_name().name()).to_owned();
    named(document.root(), "testcase").into_iter().map(ending).collect()
}

#[test]
fn junit_gives_each_status_its_element() {
    let xml = shop().run(&["report", "results", "-format=junit"]).expect(0).stdout;
    let document = Document::parse(&xml).unwrap();
    assert_eq!(endings(&document), ["", "failure", "", "error", "skipped", "skipped"]);
    let totals =
        ["tests", "failures", "errors", "skipped", "time"].map(|name| document.root_element().attribute(name).unwrap());
    assert_eq!(totals, ["6", "1", "1", "2", "9.000"]);
    assert_eq!(named(document.root(), "skipped")[1].attribute("message"), Some("Quarantined (rule-9), FAILED: boom"));
}

#[test]
fn junit_carries_flaky_tries_links_and_attachments() {
    let sandbox = Sandbox::new();
    sandbox.run(&["merge", &blobs("endform")]).expect(0);
    let xml = sandbox.read("runform-report/junit.xml");
    let document = Document::parse(&xml).unwrap();
    assert!(named(named(document.root(), "flakyFailure")[0], "stackTrace")[0].text().unwrap().contains("Error"));
    assert!(
        named(document.root(), "property")
            .iter()
            .any(|property| property.attribute("name") == Some("endform.traceUrl"))
    );
    let lines = named(document.root(), "system-out").into_iter().flat_map(|out| out.text().unwrap().lines());
    let attached: Vec<_> = lines.filter_map(|line| line.strip_prefix("[[ATTACHMENT|")?.strip_suffix("]]")).collect();
    assert!(!attached.is_empty());
    assert!(attached.iter().all(|path| sandbox.path("runform-report").join(path).is_file()));
}

#[test]
fn a_run_that_went_wrong_outside_its_tests_is_never_green() {
    for case in ["global-setup-error", "no-tests"] {
        let sandbox = Sandbox::new();
        sandbox.run(&["merge", &blobs(case), "--format=junit,ctrf"]);
        assert!(
            endings(&Document::parse(&sandbox.read("runform-report/junit.xml")).unwrap()).contains(&"error".into())
        );
        assert_ne!(sandbox.json("runform-report/ctrf.json")["results"]["summary"]["failed"], 0);
    }
}

#[test]
fn test_text_stays_text() {
    let sandbox = Sandbox::new();
    let title = "=SUM(1) | <script>]]> ${title} \"é\"";
    let error = format!("\u{1b}[31mred\u{1b}[0m\0 <b>\n{}", "x".repeat(40_000));
    let test = json!({"title": title, "status": "failed", "error": error, "stdout": "[[ATTACHMENT|notes.txt]]"});
    record(&sandbox, 1, json!({"problems": ["shard 2 of 2 is missing"]}), json!([test]));
    let plain = format!("red <b>\n{}", "x".repeat(40_000));

    let xml = sandbox.run(&["report", "results", "-format=junit"]).expect(0).stdout;
    let document = Document::parse(&xml).unwrap();
    assert_eq!(endings(&document), ["error", "failure"]);
    assert_eq!(named(document.root(), "testcase")[1].attribute("name"), Some(title));
    assert_eq!(named(document.root(), "failure")[0].text(), Some(&*plain));
    assert!(!xml.contains("[[ATTACHMENT|"));

    sandbox.run(&["report", "results", "-out=run.ctrf.json"]).expect(0);
    let test = &sandbox.json("run.ctrf.json")["results"]["tests"][1];
    assert_eq!((&test["name"], &test["trace"]), (&json!(title), &json!(plain)));
}
