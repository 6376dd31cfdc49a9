use super::*;

fn flaky(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    rows(&report(sandbox, &[&["flaky"], args].concat()), &["Test", "Flaky Runs", "Runs", "Rate", "Cost"])
}

#[test]
fn retries_are_ranked_by_the_time_they_cost() {
    let sandbox = Sandbox::new();
    run(1, "often=R dear=R broke=P").with(|run| run.tests[1].attempts[0].duration = 30_000).store(&sandbox);
    run(2, "often=R dear=P broke=F").store(&sandbox);
    run(3, "often=P dear=S broke=F").store(&sandbox);
    assert_eq!(flaky(&sandbox, &[]), ["dear 1 2 50% 30000", "often 2 3 66.7% 2000"]);
    assert_eq!(flaky(&sandbox, &["--window=2"]), ["often 1 2 50% 1000"]);
    assert_eq!(flaky(&sandbox, &["--window=1d"]), ["often 1 2 50% 1000"]);
    assert_eq!(flaky(&sandbox, &["--to=2026-01-01", "-filter=file=often"]), ["often 1 1 100% 1000"]);
    run(4, "broke=F").store(&sandbox);
    assert_eq!(flaky(&sandbox, &[]).len(), 2, "a filtered run hides no other test");
}

#[test]
fn different_results_at_one_commit_are_flaky_unless_the_test_stayed_broken() {
    let sandbox = Sandbox::new();
    run(1, "wavers=P broke=P stopped=P mended=F").on("main", "m1").store(&sandbox);
    run(2, "wavers=F broke=F stopped=I mended=F").on("main", "m1").store(&sandbox);
    run(3, "wavers=P broke=F stopped=P mended=P").on("main", "m2").store(&sandbox);
    assert_eq!(flaky(&sandbox, &[]), ["wavers 1 3 33.3% 1000"]);
}

#[test]
fn watch_mode_and_local_changes_are_not_the_same_commit() {
    let sandbox = Sandbox::new();
    run(1, "a=F").on("main", "m1").with(|run| run.header.build.dirty = true).store(&sandbox);
    run(2, "a=F").on("main", "m1").with(|run| run.header.build.watch = true).store(&sandbox);
    run(3, "a=P").on("main", "m1").store(&sandbox);
    assert_eq!(flaky(&sandbox, &[]), [""; 0]);
}
