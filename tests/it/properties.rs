//! Properties over seeded random runs.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::blob::{Blob, failure};
use crate::support::Sandbox;

/// Each test's title and attempts.
fn random_suite(rng: &mut Rng) -> Vec<(String, Vec<Value>)> {
    let crash = json!({ "status": "failed", "errors": [{ "message": "TypeError: no" }] });
    let endings = [
        vec![json!({})],
        vec![failure(), json!({})],
        vec![failure(), failure()],
        vec![crash],
        vec![json!({ "status": "interrupted" })],
        vec![],
    ];
    let odd = ["", " <b>|é", " \"=SUM(1)\",", " @quarantine", " line\nbreak \0"];
    (0..rng.usize(4..40))
        .map(|n| (format!("test {n}{}", rng.choice(odd).unwrap()), rng.choice(&endings).unwrap().clone()))
        .collect()
}

fn merge_in_shards(suite: &[(String, Vec<Value>)], rng: &mut Rng, flags: &[&str]) -> Sandbox {
    let total = rng.u32(1..=4);
    let mut shards = (1..=total).map(|current| Blob::at(rng.i64(0..9)).shard(current, total)).collect_vec();
    for (title, attempts) in suite {
        let shard = rng.usize(..shards.len());
        shards[shard] = shards[shard].clone().test(title, attempts);
    }
    let sandbox = Sandbox::new();
    for shard in &shards {
        for _ in 0..rng.usize(1..=2) {
            sandbox.write(&format!("blobs/{}/{}.zip", rng.u8(..3), rng.u64(..)), shard.zip());
        }
    }
    sandbox.run(&[&["merge", "blobs"], flags].concat()).expect(0);
    sandbox
}

#[test]
fn any_order_split_or_repetition_of_blobs_gives_the_same_results() {
    for seed in 0..8 {
        let rng = &mut Rng::with_seed(seed);
        let suite = random_suite(rng);
        let mut outcome = || {
            let results = merge_in_shards(&suite, rng, &["--format=json"]).results();
            let row = |test: &Value| {
                json!([
                    test["key"],
                    test["status"],
                    test["reason"],
                    test["cause"],
                    test["attempts"].as_array().unwrap().len()
                ])
            };
            json!([
                results["run"]["status"],
                results["run"]["notes"],
                results["counts"],
                results["tests"].as_array().unwrap().iter().map(row).collect_vec()
            ])
        };
        assert_eq!(outcome(), outcome(), "seed {seed}");
    }
}

#[test]
fn counts_agree_across_formats_and_the_store_reads_back_equal() {
    const FORMATS: &str = "--format=json,junit,csv,ctrf";
    for seed in 100..106 {
        let rng = &mut Rng::with_seed(seed);
        let sandbox = merge_in_shards(&random_suite(rng), rng, &[FORMATS]);
        let results = sandbox.results();
        let count = |name: &str| results["counts"][name].as_u64().unwrap() as usize;

        let csv = sandbox.read("runform-report/results.csv");
        let in_csv =
            csv::Reader::from_reader(csv.as_bytes()).into_records().map(|row| row.unwrap()[0].to_lowercase()).counts();
        for status in ["passed", "failed", "warning", "broken", "skipped"] {
            assert_eq!(in_csv.get(status).copied().unwrap_or(0), count(status), "seed {seed}, {status}");
        }
        let junit = sandbox.read("runform-report/junit.xml");
        let tests = results["tests"].as_array().unwrap();
        let unquarantined =
            |status: &str| tests.iter().filter(|test| test["status"] == status && test["quarantined"] == false).count();
        let in_junit = ["<testcase ", "<failure ", "<error "].map(|element| junit.matches(element).count());
        assert_eq!(in_junit, [count("total"), unquarantined("failed"), unquarantined("broken")], "seed {seed}");
        assert_eq!(sandbox.json("runform-report/ctrf.json")["results"]["summary"]["tests"], count("total"));

        sandbox.run(&["render", "--out=again", FORMATS]).expect(0);
        assert_eq!(
            (sandbox.json("again/results.json"), sandbox.read("again/junit.xml")),
            (results, junit),
            "seed {seed}"
        );
    }
}
