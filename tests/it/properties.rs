//! Properties over seeded random runs, and parsers fed with seeded damage.

use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::blob::{Blob, failure, zip_of};
use crate::support::{Sandbox, blobs};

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

/// Replaces one value, somewhere inside, with one that no Playwright would write there.
fn spoil(value: &mut Value, rng: &mut Rng) {
    let mut children = match value {
        Value::Object(members) => members.values_mut().collect_vec(),
        Value::Array(items) => items.iter_mut().collect_vec(),
        _ => Vec::new(),
    };
    if !children.is_empty() && rng.u8(..8) > 0 {
        return spoil(children.swap_remove(rng.usize(..children.len())), rng);
    }
    let numbers = [json!(-1), json!(0), json!(1e300), json!(-1e300), json!(u32::MAX), json!(9_007_199_254_740_991_u64)];
    let texts = [
        json!(""),
        json!("é"),
        json!("\u{1b}["),
        json!("Error: : :\n\nCall log:\n"),
        json!("../".repeat(99)),
        json!("Fill \"é\""),
    ];
    *value = match value {
        Value::Number(_) => rng.choice(numbers),
        Value::String(_) => rng.choice(texts),
        _ => rng.choice([json!(null), json!([]), json!({}), json!([999])]),
    }
    .unwrap();
}

/// `RUNFORM_FUZZ_ROUNDS` makes a longer search of it.
#[test]
fn spoilt_events_end_in_a_report_or_an_error_but_never_a_crash() {
    let mut archive =
        zip::ZipArchive::new(std::fs::File::open(format!("{}/report-2.zip", blobs("v1.66"))).unwrap()).unwrap();
    let lines = std::io::read_to_string(archive.by_name("report.jsonl").unwrap()).unwrap();
    let events: Vec<Value> = lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let mut endings = BTreeMap::<i32, usize>::new();
    for seed in 0..std::env::var("RUNFORM_FUZZ_ROUNDS").map_or(12, |rounds| rounds.parse().unwrap()) {
        let rng = &mut Rng::with_seed(seed);
        let mut spoilt = events.clone();
        for _ in 0..rng.usize(1..200) {
            let index = rng.usize(..spoilt.len());
            let mut event = spoilt[index].clone();
            spoil(&mut event["params"], rng);
            // Most damage would stop the reading at once, and leave the later stages untried.
            let mut decoder = runform::ingest::playwright::Decoder::default();
            let read = decoder.line(event.to_string().as_bytes(), &mut runform::ingest::NoFiles, &mut |_, _| Ok(()));
            if !read.is_err_and(|error| error.to_string().contains("cannot be read")) || rng.u8(..) == 0 {
                spoilt[index] = event;
            }
        }
        let sandbox = Sandbox::new();
        sandbox.write("report.zip", zip_of([("report.jsonl", spoilt.iter().join("\n").as_bytes())]));
        let merged = sandbox.run(&["merge", "report.zip", "--format=html,md,json,junit,xlsx,ctrf"]);
        let found_no_begin = merged.code == 1 && merged.stderr.contains("no input can be read: report.zip");
        assert!([0, 3].contains(&merged.code) || found_no_begin, "seed {seed}: {}", merged.stderr);
        *endings.entry(merged.code).or_default() += 1;
    }
    assert!(endings.keys().any(|code| *code != 1), "{endings:?}");
}
