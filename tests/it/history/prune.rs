use std::fs;

use runform::model::Source;

use super::*;
use crate::support::blobs;

fn numbers(sandbox: &Sandbox) -> Vec<u32> {
    let listing = Store::of(sandbox.root()).list().unwrap();
    listing.runs.iter().chain(&listing.superseded).map(|run| run.number).collect()
}

/// The first byte of each.
fn attachments(sandbox: &Sandbox) -> String {
    let files = fs::read_dir(sandbox.path(".testform/attachments")).unwrap().map(|entry| entry.unwrap().path());
    let mut bytes: Vec<u8> =
        files.filter(|path| path.extension().is_some()).map(|path| fs::read(path).unwrap()[0]).collect();
    bytes.sort_unstable();
    String::from_utf8(bytes).unwrap()
}

fn prune(sandbox: &Sandbox, args: &[&str]) -> String {
    let finished = sandbox.run(&[&["runs", "prune"], args].concat()).expect(0);
    finished.stdout + &finished.stderr
}

#[test]
fn counts_and_ages_spare_each_plans_latest_run_and_the_baseline() {
    let sandbox = Sandbox::new();
    run(1, "a=P").in_plan("nightly").store(&sandbox);
    run(2, "a=P").on("main", "m1").store(&sandbox);
    run(3, "a=P").on("main", "m2").store(&sandbox);
    (4..=7).for_each(|day| _ = run(day, "a=F").on("topic", &format!("t{day}")).store(&sandbox));
    sandbox.run(&["runs", "prune"]).expect(2);
    assert!(prune(&sandbox, &["--runs=2", "--dry-run"]).starts_with("Would remove 3 runs"));
    assert_eq!(numbers(&sandbox).len(), 7);
    prune(&sandbox, &["--runs=2"]);
    assert_eq!(numbers(&sandbox), [1, 3, 6, 7]);
    prune(&sandbox, &["--runs=9999d"]);
    assert_eq!(numbers(&sandbox), [1, 3, 6, 7]);
    prune(&sandbox, &["--runs=1d"]);
    assert_eq!(numbers(&sandbox), [1, 3, 7]);
    assert_eq!(changes(&sandbox, &[]), ["a new failure"]);
}

#[test]
fn outcomes_outlive_attachments_and_detail() {
    let sandbox = Sandbox::new();
    let runs = [(1, "1"), (2, "4"), (3, "3"), (4, "4")];
    runs.iter().for_each(|(day, content)| _ = run(*day, "a=R").attaching(&sandbox, content.as_bytes()).store(&sandbox));
    prune(&sandbox, &["--attachments=2"]);
    assert_eq!(attachments(&sandbox), "34", "a later run shares one");
    prune(&sandbox, &["--detail=1"]);
    assert_eq!(attachments(&sandbox), "4");
    assert!(prune(&sandbox, &["--detail=1"]).starts_with("Removed 0 runs, the detail of 0 runs and 0 attachments"));
    assert_eq!(rows(&report(&sandbox, &["flaky"]), &["Test", "Flaky Runs"]), ["a 4"]);
    assert!(sandbox.run(&["render", "@tr-1"]).expect(1).stderr.contains("the detail of the run @tr-1 was pruned"));
    run(1, "a=R").store(&sandbox);
    sandbox.run(&["render", "@tr-1"]).expect(0);
}

#[test]
fn a_run_without_its_detail_takes_under_twenty_bytes_a_test() {
    let sandbox = Sandbox::new();
    let results: String = (0..2000).map(|test| format!("t{test}={} ", ["F", "R", "P", "P"][test % 4])).collect();
    // As under Endform, each test comes in a blob of its own.
    let sources: Vec<_> = (0..2000).map(|test| Source { name: format!("{test}.zip"), ..Source::default() }).collect();
    let old = run(1, &results).with(|run| run.header.sources.clone_from(&sources)).store(&sandbox);
    assert_eq!(Store::of(sandbox.root()).open(&old).unwrap().header.sources, sources);
    run(2, "a=P").store(&sandbox);
    prune(&sandbox, &["--detail=1"]);
    let files = fs::read_dir(Store::of(sandbox.root()).run_folder(&old)).unwrap();
    assert!(files.map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>() < 20 * 2000);
}

#[test]
fn a_size_takes_old_attachments_first_and_runs_last() {
    let sandbox = Sandbox::new();
    (1..=4).for_each(|day| _ = run(day, "a=P").attaching(&sandbox, &[b'0' + day as u8; 100_000]).store(&sandbox));
    prune(&sandbox, &["--size=250kB"]);
    assert_eq!((attachments(&sandbox), numbers(&sandbox)), ("34".into(), vec![1, 2, 3, 4]));
    assert!(prune(&sandbox, &["--size=1kB"]).contains("over the limit"));
    assert_eq!((attachments(&sandbox), numbers(&sandbox)), ("4".into(), vec![4]));
}

#[test]
fn attachments_stay_while_a_run_is_being_recorded() {
    let sandbox = Sandbox::new();
    run(1, "a=P").attaching(&sandbox, b"1").store(&sandbox);
    run(2, "a=P").store(&sandbox);
    let draft = Store::of(sandbox.root()).draft().unwrap();
    let unfinished = run(3, "a=P").attaching(&sandbox, b"3");
    assert!(prune(&sandbox, &["--runs=1"]).contains("being recorded"));
    assert_eq!(attachments(&sandbox), "13");
    draft.commit(unfinished.header, unfinished.tests).unwrap();
    prune(&sandbox, &["--runs=1"]);
    assert_eq!(attachments(&sandbox), "3");
}

#[test]
fn a_superseded_run_goes_with_the_run_that_holds_it() {
    let sandbox = Sandbox::new();
    run(1, "a=F").store(&sandbox);
    run(1, "a=F b=P").store(&sandbox);
    run(2, "a=P b=P").store(&sandbox);
    prune(&sandbox, &["--runs=2"]);
    assert_eq!(numbers(&sandbox), [2, 3, 1]);
    prune(&sandbox, &["--runs=1"]);
    assert_eq!(numbers(&sandbox), [3]);
}

#[test]
fn damaged_runs_go_only_when_asked_for() {
    let sandbox = Sandbox::new();
    let damaged = run(1, "a=P").attaching(&sandbox, b"1").store(&sandbox);
    run(2, "a=P").store(&sandbox);
    sandbox.write(&format!(".testform/results/runs/{damaged}/run.json"), "");
    prune(&sandbox, &["--runs=1"]);
    assert_eq!(attachments(&sandbox), "1");
    assert!(prune(&sandbox, &["--damaged"]).starts_with("Removed 1 run,"));
    assert_eq!((attachments(&sandbox), sandbox.run(&["runs"]).stderr), (String::new(), String::new()));
}

#[test]
fn keep_applies_after_each_merge_but_not_to_the_merged_run() {
    let sandbox = Sandbox::new();
    sandbox.write("runform.yml", "keep: 1");
    [1, 9000, 9001].iter().for_each(|day| _ = run(*day, "a=P").store(&sandbox));
    sandbox.run(&["merge", &blobs("v1.66")]).expect(0);
    assert_eq!(numbers(&sandbox), [4, 3]);
}
