//! What people type after `-filter`, `-target`, `-groupBy` and `-fields`.

use serde_json::Value;

use super::{jumble, seeded};
use crate::reports::shop;
use crate::support::Sandbox;

const KEYS: [&str; 8] = ["status", "Tag", "scope", "testrun", "owner", "file", "quarantined", "severity"];
const PIECES: [&str; 22] = [
    "=",
    "!",
    ",",
    " ",
    "@",
    "::",
    ":",
    "/",
    "\\",
    ".",
    "İ",
    "é",
    "tr-",
    "tc-",
    "1",
    "99999999999",
    "failed",
    "yes",
    "smoke",
    "status",
    "cart.spec.ts",
    "latest",
];

/// The number of rows, unless the command is refused.
fn rows(sandbox: &Sandbox, flag: &str) -> Option<usize> {
    let finished = sandbox.run(&["report", "testcase-summary", "-format=json", flag]);
    if finished.code != 0 {
        let is_refused = [1, 2].contains(&finished.code) && finished.stdout.is_empty();
        assert!(is_refused && !finished.stderr.contains("panicked"), "{flag}: {}", finished.stderr);
        return None;
    }
    Some(serde_json::from_str::<Value>(&finished.stdout).unwrap()["rows"].as_array().unwrap().len())
}

#[test]
fn any_text_gives_a_report_or_is_refused() {
    let sandbox = shop();
    for mut rng in seeded(10) {
        for flag in ["filter", "target", "groupBy", "fields"] {
            rows(&sandbox, &format!("-{flag}={}", jumble(&PIECES, 5, &mut rng)));
        }
    }
}

#[test]
fn a_filter_and_its_negation_share_out_all_tests() {
    let sandbox = shop();
    let all = rows(&sandbox, "-filter=status=");
    for mut rng in seeded(20) {
        let (key, values) = (rng.choice(KEYS).unwrap(), jumble(&PIECES, 3, &mut rng) + ",failed");
        let [with, without] = ["=", "!="].map(|sign| rows(&sandbox, &format!("-filter={key}{sign}{values}")));
        assert_eq!(with.is_some(), without.is_some(), "{key}={values}");
        if let Some((with, without)) = with.zip(without) {
            assert_eq!(Some(with + without), all, "{key}={values}");
        }
    }
}
