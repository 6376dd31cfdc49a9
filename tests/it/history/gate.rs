use runform::model::{RunError, TestError};

use super::*;
use crate::support::{blobs, finish};

/// The rules that fail, with their figures.
#[track_caller]
fn failing(sandbox: &Sandbox, args: &[&str], variables: &[(&str, &str)]) -> Vec<String> {
    let finished = finish(sandbox.command(&[&["gate"], args].concat()).envs(variables.iter().copied()));
    let failing: Vec<String> =
        finished.stdout.lines().filter_map(|line| Some(line.strip_prefix("  FAIL  ")?.into())).collect();
    finished.expect(if failing.is_empty() { 0 } else { 4 });
    failing
}

#[track_caller]
fn alone(run: Run, args: &[&str]) -> Vec<String> {
    let sandbox = Sandbox::new();
    run.store(&sandbox);
    failing(&sandbox, args, &[])
}

const PASSES: [&str; 0] = [];

#[test]
fn by_default_any_failure_outside_quarantine_fails() {
    assert_eq!(alone(run(1, "a=P b=R c=S d=f"), &[]), PASSES);
    assert_eq!(alone(run(1, "a=F b=B d=f"), &[]), ["No FAILED or BROKEN test outside quarantine: 2 tests"]);
    assert_eq!(
        alone(run(1, "a=P d=f"), &["--count-quarantined"]),
        ["No FAILED or BROKEN test, in quarantine too: 1 test"]
    );
}

#[test]
fn no_setting_lets_a_run_through_that_cannot_be_trusted() {
    let error = RunError { title: "Global setup failed".into(), error: TestError::default() };
    for args in [&[][..], &["--min-pass-rate=0"]] {
        assert_eq!(alone(run(1, "a=S"), args), ["A test was executed: 0 of 1 test"]);
        assert_eq!(
            alone(run(1, "a=f").with(|run| run.tests[0].setup = true), args),
            ["No failed setup project: 1 test"]
        );
        let incomplete = run(1, "a=P").with(|run| run.header.problems.push("Missing shard 2 of 2".into()));
        assert_eq!(alone(incomplete, args), ["The run is complete: 1 problem"]);
        let troubled = run(1, "a=P").with(|run| run.header.errors.push(error.clone()));
        assert_eq!(alone(troubled, args), ["No error outside tests: 1 error"]);
    }
    assert_eq!(alone(run(1, "a=P b=I"), &["--min-pass-rate=50"]), ["No test was cut short: 1 test"]);
}

#[test]
fn a_pass_rate_and_a_flaky_budget_are_exact() {
    assert_eq!(alone(run(1, "a=P b=R c=F d=S"), &["--min-pass-rate=66.6%", "--max-flaky=1"]), PASSES);
    let expected = ["A pass rate of at least 66.7%: 66.7% (2 of 3)", "At most 0 flaky tests: 1 test"];
    assert_eq!(alone(run(1, "a=P b=R c=F d=S"), &["--min-pass-rate=66.7", "--max-flaky=0"]), expected);
    Sandbox::new().run(&["gate", "--min-pass-rate=101"]).expect(2);
}

#[test]
fn only_new_failures_need_a_baseline_to_be_old() {
    let sandbox = Sandbox::new();
    sandbox.write("runform.yml", "gate:\n  onlyNew: true\n");
    run(1, "a=F b=P").on("main", "m1").store(&sandbox);
    assert_eq!(failing(&sandbox, &[], &[]), ["No new failure: 1 test; with no baseline every failure is new"]);
    run(2, "a=F b=P").on("topic", "t1").targeting("main").store(&sandbox);
    assert_eq!(failing(&sandbox, &[], &[]), PASSES);
    assert_eq!(failing(&sandbox, &["--only-new=false"], &[]).len(), 1);
    for (day, commit) in [(3, "t2"), (4, "t3")] {
        run(day, "a=F b=F").on("topic", commit).targeting("main").store(&sandbox);
        assert!(failing(&sandbox, &[], &[])[0].starts_with("No new failure: 1 test, compared with main at m1"));
    }
}

#[test]
fn a_cached_history_does_not_pass_for_a_merge_that_died() {
    let sandbox = Sandbox::new();
    sandbox.run(&["gate"]).expect(1);
    run(1, "a=P").on("main", "m1").store(&sandbox);
    let job = |run| [("GITHUB_ACTIONS", "true"), ("GITHUB_RUN_ID", run), ("GITHUB_SHA", "m1")];
    assert_eq!(failing(&sandbox, &[], &job("pipeline-m1")), PASSES);
    let expected = "The run is from this CI run: it is from CI run pipeline-m1, and this is CI run nightly-7";
    assert_eq!(failing(&sandbox, &[], &job("nightly-7")), [expected]);
    assert_eq!(failing(&sandbox, &["@tr-1"], &job("nightly-7")), PASSES);

    run(2, "a=F").on("main", "m2").store(&sandbox);
    assert_eq!(failing(&sandbox, &[], &job("pipeline-m1")), PASSES, "another pipeline's later run");
    assert_eq!(failing(&sandbox, &[], &[("GITHUB_ACTIONS", "true"), ("GITHUB_SHA", "m3")]).len(), 2);
}

#[test]
fn a_damaged_latest_run_does_not_hand_over_to_the_one_before() {
    let sandbox = Sandbox::new();
    run(1, "a=P").store(&sandbox);
    let latest = run(2, "a=F").store(&sandbox);
    sandbox.write(&format!(".testform/results/runs/{latest}/run.json"), "{");
    assert_eq!(failing(&sandbox, &[], &[]), [format!("The run is the latest: the later run {latest} is damaged")]);
}

#[test]
fn merge_applies_the_gate_after_writing_the_reports() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&["merge", &blobs("v1.66"), "--gate"]).expect(4).stdout.ends_with("Gate failed\n"));
    assert_eq!(sandbox.results()["run"]["status"], "failed");
    sandbox.write("cut/report.zip", "PK");
    sandbox.run(&["merge", &blobs("v1.66"), "cut"]).expect(3);
    sandbox.run(&["merge", &blobs("v1.66"), "cut", "--only-new"]).expect(4);
}
