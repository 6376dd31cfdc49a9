use runform::model::{RunError, TestError};

use super::*;

#[test]
fn the_summaries_lead_with_new_failures_and_their_causes() {
    let sandbox = Sandbox::new();
    run(1, "old=F fresh=P mended=F shaky=R held=f").store(&sandbox);
    let trace = Some("https://endform.example.test/trace/1".into());
    run(2, "old=F fresh=B mended=P shaky=R held=f")
        .with(|run| run.tests[1].attempts[0].trace_url = trace)
        .store(&sandbox);
    let terminal = sandbox.run(&["render"]).expect(0).stderr;
    let places = [
        "1 new failure",
        "2 failures from 2 causes",
        "Cause of fresh",
        "Cause of old",
        "1 fixed, 1 flaky, 1 failing in",
    ];
    assert!(places.map(|text| terminal.find(text).expect(text)).is_sorted(), "{terminal}");

    let summary = sandbox.read("runform-report/summary.md");
    let headings: Vec<&str> = summary.lines().filter_map(|line| line.strip_prefix("## ")).collect();
    let causes = ["Cause 1: Cause of fresh", "Cause 2: Cause of old"];
    let lists = ["Flaky (1)", "Quarantined (1)", "Fixed (1)"];
    assert_eq!(headings, [&["1 new failure", "2 failures from 2 causes"][..], &causes, &lists].concat());
    for shown in ["Error in fresh", "[Trace](https://endform.example.test/trace/1)", "2 of 2 runs"] {
        assert!(summary.contains(shown), "{shown} is not in {summary}");
    }
}

#[test]
fn any_summary_fits_a_comment_and_says_what_it_leaves_out() {
    let results = |letters: &[&str]| {
        (0..240).map(|test| format!("t{test}={} ", letters[test % letters.len()])).collect::<String>()
    };
    for (piece, times) in [("word ", 10), ("word ", 600), ("`|", 40), ("$ ", 99), ("*_<&\n", 600), ("😀", 3000)] {
        let (sandbox, text) = (Sandbox::new(), piece.repeat(times));
        run(1, &results(&["P", "P", "P", "P", "P", "F"])).store(&sandbox);
        let mut run = run(2, &results(&["F", "B", "R", "f", "S", "P"]));
        let error = TestError { message: format!("{text}\n{text}"), ..TestError::default() };
        run.header.errors = vec![RunError { title: text.clone(), error }; 50];
        run.header.problems = vec![text.clone(); 50];
        run.header.build.branch = Some(text.clone());
        for test in &mut run.tests {
            (test.title, test.reason, test.file) = (text.clone(), format!("{}{text}", test.id), text.as_str().into());
            test.attempts[0].trace_url = Some(format!("https://example.test/{}", "é(".repeat(times)));
            test.failure
                .iter_mut()
                .for_each(|failure| (failure.message, failure.cause.title) = (text.clone(), text.clone()));
        }
        run.store(&sandbox);
        let summary = sandbox.run(&["report", "summary"]).stdout;
        assert!(summary.len() <= 65_536, "{} bytes of {piece}", summary.len());
        assert!(summary.contains("## 80 new failures") && summary.contains("more left out here"), "{summary}");
    }
}
