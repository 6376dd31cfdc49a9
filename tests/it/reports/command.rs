use std::process::Stdio;

use serde_json::json;

use super::{record, shop};
use crate::support::Sandbox;

#[test]
fn binary_output_goes_to_a_file_and_text_to_stdout() {
    let sandbox = shop();
    let finished = sandbox.run(&["report", "coverage", "-format=Excel"]).expect(0);
    assert_eq!((&*finished.stdout, finished.stderr.trim()), ("", "runform: wrote report.xlsx"));
    assert!(sandbox.path("report.xlsx").is_file());
    assert!(sandbox.run(&["report", "coverage"]).expect(0).stdout.starts_with("# Coverage by Label"));
    sandbox.run(&["report", "coverage", "-out", "new folder/é.JSON"]).expect(0);
    assert_eq!(sandbox.json("new folder/é.JSON")["title"], "Coverage by Label");
    sandbox.run(&["report", "coverage", "-out", "new folder"]).expect(2);
    assert!(sandbox.run(&["report"]).expect(0).stdout.contains("planned-vs-unplanned"));
}

#[test]
fn a_template_gives_the_format_unless_out_does() {
    let sandbox = shop();
    sandbox.write("own.html", "${table}");
    assert!(sandbox.run(&["report", "results", "-template=own.html"]).expect(0).stdout.contains("<table"));
    sandbox.run(&["report", "results", "-template=own.html", "-out=results.md"]).expect(0);
    assert!(sandbox.read("results.md").contains("| Status |"));
}

#[test]
fn formats_of_the_whole_run_refuse_a_filter() {
    let sandbox = shop();
    for format in ["-format=page", "-format=results"] {
        let finished = sandbox.run(&["report", "results", format, "-filter=owner=ana"]).expect(2);
        assert!(finished.stdout.is_empty() && finished.stderr.contains("the whole run"));
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let sandbox = Sandbox::new();
    record(
        &sandbox,
        1,
        json!({}),
        (0..2000).map(|n| json!({"title": format!("test {n}"), "status": "passed"})).collect(),
    );
    let mut child = sandbox.command(&["report", "raw"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn stronger_sources_of_variables_win_and_values_stay_as_written() {
    let sandbox = shop();
    sandbox.write(
        "main.yml",
        "variable:\n  a:\n    default: main\n  b: main\n  c: main\n  d: main\n  e: main\nother: [1]\n",
    );
    sandbox.write("variables.yml", "b: variables\nc: variables");
    sandbox
        .write("Team.Vars.YAML", "\u{feff}c: Zoë\r\nd: vars\r\nrelease: 1.10\r\ncountry: NO\r\nlist: [1]\r\nnone:\r\n");
    sandbox.write("compose.yml", "not: [valid");
    sandbox.write("extra/file.yml", "variable:\n  d: file\n  e: file");
    sandbox.write(
        ".testform/reports/report.md",
        "${var.a} ${var.b} ${var.c} ${var.d} ${var.e} ${var.release} ${var.country}",
    );
    let args = ["-chdir=extra", "report", "raw", "-var-file=file.yml", "-var", "e = x y"];
    sandbox.write("runform.yml", "");
    assert_eq!(sandbox.run(&args).expect(0).stdout.trim(), "main variables Zoë file x y 1.10 NO");
    sandbox.write("bad.vars.yml", "a: [");
    assert!(sandbox.run(&args).expect(1).stderr.contains("bad.vars.yml is not valid YAML"));
}

#[test]
fn the_flags_template_wins_and_is_never_overwritten() {
    let sandbox = shop();
    sandbox.write(".testform/reports/report.md", "usual");
    sandbox.write("mine.md", "${total} ${passed} ${failed} ${broken}");
    assert_eq!(sandbox.run(&["report", "raw", "-template=mine.md"]).expect(0).stdout.trim(), "6 2 3 1");
    sandbox.run(&["report", "raw", "-template=mine.md", "-out=./mine.md"]).expect(2);
    assert!(sandbox.read("mine.md").starts_with("${total}"));
}

#[test]
fn settings_add_reports_to_the_folder_and_a_bad_entry_spares_the_rest() {
    let sandbox = Sandbox::new();
    let settings = "reports:\n  - coverage\n  - {report: defects, format: [csv, docx]}\n  - nonsense\n  \
        - {report: results, filter: verdict=warning, out: team/flaky.json}\n  - {report: results, format: json}\n";
    sandbox.write("runform.yml", settings);
    let stderr = sandbox.run(&["merge", &crate::support::blobs("endform")]).expect(1).stderr;
    assert!(
        stderr.contains("unknown report `nonsense`") && stderr.contains("two reports are named results.json"),
        "{stderr}"
    );
    for file in ["coverage.md", "defects.csv", "defects.docx", "index.html"] {
        assert!(sandbox.path("runform-report").join(file).is_file(), "{file}");
    }
    assert_eq!(
        sandbox.json("runform-report/team/flaky.json")["metrics"]["total"],
        sandbox.results()["counts"]["warning"]
    );

    sandbox.write("runform.yml", "reports:\n  - {report: raw, fliter: x}");
    assert!(sandbox.run(&["report"]).expect(1).stderr.contains("did you mean `filter`?"));
}
