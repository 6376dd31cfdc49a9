use std::fs;

use runform::model::Shard;

use super::*;

#[test]
fn each_test_is_compared_with_its_last_executed_result() {
    let sandbox = Sandbox::new();
    run(1, "a=P b=F c=F d=P e=F f=P g=S").store(&sandbox);
    assert_eq!(changes(&sandbox, &[]), [""; 0], "there is no baseline yet");
    run(2, "a=P c=S d=I g=S").store(&sandbox);
    run(3, "a=B b=R c=F d=F e=S f=P g=P h=P i=F").store(&sandbox);
    let expected = ["a new failure", "d new failure", "i new failure", "b fixed", "c still failing", "h new"];
    assert_eq!(changes(&sandbox, &[]), expected);
}

#[test]
fn a_second_push_leaves_a_regression_new() {
    let sandbox = Sandbox::new();
    run(1, "a=P b=F").on("main", "m1").store(&sandbox);
    run(2, "a=F b=F").on("other", "o1").targeting("main").store(&sandbox);
    run(3, "a=F b=F").on("main", "fork1").targeting("main").store(&sandbox);
    run(4, "a=F b=F").on("main", "m1").with(|run| run.header.build.dirty = true).store(&sandbox);
    run(5, "a=F b=F").on("topic", "t1").targeting("main").store(&sandbox);
    run(6, "a=F b=F").on("topic", "t2").targeting("main").store(&sandbox);
    assert_eq!(changes(&sandbox, &[]), ["a new failure", "b still failing"]);
    assert!(sandbox.run(&["report", "changes"]).stdout.contains("Compared with main at m1"));
    run(7, "a=F b=F").on("topic", "t3").store(&sandbox);
    assert_eq!(changes(&sandbox, &[]), ["a new failure", "b still failing"], "a push without a pull request");
}

#[test]
fn the_target_branch_comes_before_the_default_branch() {
    let sandbox = Sandbox::new();
    run(1, "a=P").on("release", "r1").store(&sandbox);
    run(2, "a=F b=F").on("master", "m1").store(&sandbox);
    run(3, "a=F b=P").on("fix", "f1").targeting("release").store(&sandbox);
    assert_eq!(changes(&sandbox, &[]), ["a new failure", "b fixed"]);
}

#[test]
fn an_unknown_default_branch_is_asked_for() {
    let sandbox = Sandbox::new();
    run(1, "a=P").on("stable", "s1").store(&sandbox);
    run(2, "a=F").on("topic", "t1").store(&sandbox);
    assert!(sandbox.run(&["report", "changes"]).stderr.contains("set `defaultBranch`"));
    sandbox.write("runform.yml", "defaultBranch: stable");
    assert_eq!(changes(&sandbox, &[]), ["a new failure"]);
}

#[test]
fn only_earlier_commits_count_however_often_they_are_tested() {
    let sandbox = Sandbox::new();
    run(1, "a=P").on("main", "m1").store(&sandbox);
    run(2, "a=F").on("main", "m2").store(&sandbox);
    run(3, "a=F").on("main", "m2").store(&sandbox);
    assert_eq!(changes(&sandbox, &[]), ["a new failure"]);
    run(4, "a=P").on("main", "m1").store(&sandbox);
    assert_eq!(changes(&sandbox, &[]), [""; 0], "the old commit fixed nothing");
    run(5, "a=F").on("main", "m3").store(&sandbox);
    assert_eq!(changes(&sandbox, &[]), ["a still failing"]);
}

#[test]
fn the_order_of_events_counts_and_not_that_of_merging() {
    let sandbox = Sandbox::new();
    run(2, "a=P b=F").store(&sandbox);
    let third = run(3, "a=F b=P").store(&sandbox);
    run(1, "a=F b=P").store(&sandbox);
    assert_eq!(changes(&sandbox, &[]), ["a new failure", "b fixed"]);
    run(4, "a=F b=P").store(&sandbox);
    sandbox.run(&["render", &third]).expect(0);
    assert_eq!([0, 1].map(|test| sandbox.results()["tests"][test]["change"].clone()), ["new-failure", "fixed"]);
    assert!(
        sandbox.run(&["report", "failures"]).stdout.contains("`@tr-3`, 2026-01-01"),
        "where the cause first appeared"
    );
}

#[test]
fn plans_and_shards_do_not_change_each_other() {
    let sandbox = Sandbox::new();
    run(1, "a=P").in_plan("smoke").store(&sandbox);
    run(2, "a=F b=P").in_plan("nightly").store(&sandbox);
    run(3, "a=F").in_plan("smoke").store(&sandbox);
    assert_eq!(changes(&sandbox, &[]), ["a new failure"]);
    assert_eq!(changes(&sandbox, &["--plan", "nightly"]), [""; 0]);
    for (current, results) in [(1, "a=P"), (2, "b=P")] {
        let shard = Some(Shard { current, total: 2 });
        run(3 + i64::from(current), results).with(|run| run.header.sources[0].shard = shard).store(&sandbox);
    }
    assert_eq!(changes(&sandbox, &[]), [""; 0]);
}

#[test]
fn the_baseline_can_be_a_branch_a_commit_or_a_run() {
    let sandbox = Sandbox::new();
    let first = run(1, "a=F b=P").on("release", "abcdef123456").store(&sandbox);
    run(2, "a=P b=P").on("main", "m1").store(&sandbox);
    run(3, "a=F b=F").on("topic", "t1").store(&sandbox);
    run(4, "a=F b=F").on("topic", "t2").store(&sandbox);
    for name in ["release", "origin/release", "ABCDEF1", "@tr-1", "1", &first] {
        assert_eq!(changes(&sandbox, &["--baseline", name]), ["b new failure", "a still failing"], "{name}");
    }
    assert_eq!(changes(&sandbox, &["--baseline=previous"]), ["a still failing", "b still failing"]);
    let misspelt = sandbox.run(&["report", "changes", "--baseline=relase"]).stderr;
    assert!(misspelt.contains("`relase`") && misspelt.contains("`release`"), "{misspelt}");
}

#[test]
fn the_history_reports_outlive_a_latest_run_whose_tests_are_damaged() {
    let sandbox = Sandbox::new();
    run(1, "shaky=R").store(&sandbox);
    let damaged = run(2, "shaky=P").store(&sandbox);
    sandbox.write(&format!(".testform/results/runs/{damaged}/tests.json.zz"), "x");
    let flaky = sandbox.run(&["report", "flaky"]).expect(3).stdout;
    assert!(flaky.contains(&damaged) && flaky.contains("shaky"), "{flaky}");
    sandbox.run(&["gate"]).expect(1);
    sandbox.run(&["runs", "prune", "--damaged"]).expect(0);
    sandbox.run(&["report", "flaky"]).expect(0);
}

#[test]
fn a_damaged_run_is_named_and_skipped() {
    for (file, code) in [("outcomes", 0), ("run.json", 3)] {
        let sandbox = Sandbox::new();
        run(1, "a=P b=R").store(&sandbox);
        let damaged = run(2, "a=F b=R").store(&sandbox);
        run(3, "a=F b=R").store(&sandbox);
        let path = sandbox.path(&format!(".testform/results/runs/{damaged}/{file}"));
        let mut bytes = fs::read(&path).unwrap();
        bytes[0] ^= 1;
        fs::write(path, bytes).unwrap();

        assert!(sandbox.run(&["render"]).expect(0).stderr.contains(&damaged));
        assert_eq!(sandbox.results()["tests"][0]["change"], "new-failure");
        assert_eq!(sandbox.read("runform-report/summary.md").matches(&damaged).count(), 1);
        let flaky = sandbox.run(&["report", "flaky", "-format=json"]).expect(code);
        assert_eq!(flaky.stderr.matches(&damaged).count(), 1, "{}", flaky.stderr);
        assert_eq!(rows(&serde_json::from_str(&flaky.stdout).unwrap(), &["Test", "Flaky Runs", "Runs"]), ["b 2 2"]);
    }
}
