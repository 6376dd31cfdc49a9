//! `runform.yml` as people type it, and the files that describe it.

use std::collections::BTreeSet;

use regex::Regex;
use runform::settings::{Gate, Github, Project, ReportOptions, Rule, Settings, Webhook};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::support::Sandbox;

fn found(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// serde lists the valid keys when it meets an unknown one.
fn keys<T: DeserializeOwned>() -> BTreeSet<String> {
    let error = serde_json::from_value::<T>(json!({"?": 0})).err().unwrap().to_string();
    found(r"`(\w+)`", &error)
}

#[test]
fn the_schema_the_types_and_the_manual_have_every_key() {
    let schema: Value = serde_json::from_str(include_str!("../../js-shim/runform.schema.json")).unwrap();
    let in_schema = |path: &str| -> BTreeSet<String> {
        schema.pointer(&format!("{path}/properties")).unwrap().as_object().unwrap().keys().cloned().collect()
    };
    assert_eq!(in_schema(""), keys::<Settings>());
    assert_eq!(in_schema("/properties/gate"), keys::<Gate>());
    assert_eq!(in_schema("/properties/github"), keys::<Github>());
    assert_eq!(in_schema("/properties/rules/items"), keys::<Rule>());
    assert_eq!(in_schema("/definitions/webhook"), keys::<Webhook>());
    assert_eq!(in_schema("/definitions/report/anyOf/1"), keys::<ReportOptions>());

    let in_types = |name: &str| {
        let (_, rest) = include_str!("../../js-shim/index.d.ts").split_once(&format!("interface {name} {{")).unwrap();
        found(r"(?m)^    (\w+)\??:", rest.split_once("\n  }").unwrap().0)
    };
    // The reporter never fails a job.
    assert_eq!(in_types("RunformOptions"), &keys::<Settings>() - &["gate".to_owned()].into());
    assert_eq!(in_types("AddedReport"), keys::<ReportOptions>());
    assert_eq!(in_types("Webhook"), keys::<Webhook>());

    assert_eq!(found(r"(?m)^\| `(\w+)` \|", include_str!("../../docs/settings.md")), keys::<Settings>());
}

#[test]
fn no_break_spaces_from_a_web_page_count_as_spaces() {
    let sandbox = Sandbox::new();
    sandbox.write("runform.yml", "gate:\n  maxFlaky: 3\nmask:\n  - 'card number (\\d+)'\n".replace(' ', "\u{a0}"));
    let settings = Project::find(sandbox.root(), Default::default()).unwrap().settings;
    assert_eq!(settings.gate.max_flaky, Some(3));
    assert!(["card number 4", "card\u{a0}number\u{a0}4"].iter().all(|text| settings.mask[0].is_match(text)));
}
