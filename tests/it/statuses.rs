//! Every recorded case against its answer key.

use std::fs;

use serde_json::Value;

use crate::support::{Sandbox, blobs};

#[test]
fn every_recorded_test_and_run_gets_its_status() {
    let keys = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/expected")).unwrap();
    for path in keys.map(|entry| entry.unwrap().path()) {
        let case = path.file_stem().unwrap().to_str().unwrap();
        let key: Value = serde_json::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
        let sandbox = Sandbox::new();
        sandbox.run(&["merge", &blobs(case)]).expect(0);
        let results = sandbox.results();
        assert_eq!(results["run"]["status"], key["run"], "{case}");

        let mut unmatched = results["tests"].as_array().unwrap().clone();
        for wanted in key["tests"].as_array().unwrap() {
            let position = unmatched.iter().position(|test| {
                test["id"] == wanted["id"]
                    && [&wanted["status"], &wanted["orStatus"]].contains(&&test["status"])
                    && test["quarantined"] == (wanted["quarantined"] == true)
            });
            let test = unmatched.swap_remove(position.unwrap_or_else(|| panic!("{case}: no result is {wanted}")));
            let reason = test["reason"].as_str().unwrap();
            assert!(!reason.is_empty() && !reason.contains(['\n', '\x1b']), "{case}: {reason:?}");
        }
        assert_eq!(unmatched, Vec::<Value>::new(), "{case}");
    }
}
