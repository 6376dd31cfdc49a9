use calamine::Reader;

use super::xlsx::open;
use crate::support::{Sandbox, blobs};

fn recorded() -> Sandbox {
    let project = Sandbox::new();
    project.run(&["merge", &blobs("v1.66"), "--format", "json,xlsx,docx"]);
    project
}

#[test]
fn a_runs_workbook_and_document_list_every_test() {
    let project = recorded();
    let total = project.results()["counts"]["total"].as_u64().unwrap() as usize;
    let file = std::fs::read(project.path("runform-report/results.xlsx")).unwrap();
    assert_eq!(open(&file).worksheet_range("Tests").unwrap().height(), total + 1);
    let file = std::fs::read(project.path("runform-report/results.docx")).unwrap();
    let is_listing = |child: &_| matches!(child, docx_rs::DocumentChild::Table(table) if table.rows.len() == total + 1);
    assert!(docx_rs::read_docx(&file).unwrap().document.children.iter().any(is_listing));
}

#[test]
fn figures_add_up_in_testforms_terms_and_unknown_placeholders_are_named() {
    let project = recorded();
    project.write(
        "figures.md",
        "${total} ${passed} ${failed} ${pending} ${skipped} ${warning} ${broken} ${totl} ${var.team}",
    );
    let finished = project.run(&["report", "results", "-template=figures.md"]).expect(0);
    let counts = project.results()["counts"].clone();
    let [total, passed, failed, skipped, warning, broken] =
        ["total", "passed", "failed", "skipped", "warning", "broken"].map(|name| counts[name].as_u64().unwrap());
    let expected = format!(
        "{total} {} {} 0 {skipped} {warning} {broken} ${{totl}} ${{var.team}}",
        passed + warning,
        failed + broken
    );
    assert_eq!(finished.stdout.lines().last().unwrap(), expected);
    for warning in ["figures.md: unknown placeholder `${totl}`", "did you mean `${total}`?", "set it with -var team="] {
        assert!(finished.stderr.contains(warning), "{}", finished.stderr);
    }
}
