use std::io::Cursor;

use calamine::{Data, Reader};
use runform::format::document::Xlsx;
use runform::report::{Block, Section};

use super::sample::*;

pub fn open(file: &[u8]) -> calamine::Xlsx<Cursor<&[u8]>> {
    calamine::Xlsx::new(Cursor::new(file)).unwrap()
}

#[test]
fn the_table_is_typed_frozen_filterable_and_linked() {
    let file = render(&Xlsx, &three_tests(), None).unwrap();
    let cells = open(&file).worksheet_range("Results").unwrap();
    let first = ["Checkout › pays by card".into(), "FAILED".into(), Data::Float(4.2), "Trace".into()];
    assert_eq!(cells.rows().nth(1).unwrap(), first);
    let sheet = part(&file, "xl/worksheets/sheet2.xml");
    assert!(sheet.contains(r#"state="frozen""#) && sheet.contains(r#"<autoFilter ref="A1:D4""#));
    let links = part(&file, "xl/worksheets/_rels/sheet2.xml.rels");
    assert!(links.contains("https://example.com/trace?a=1&amp;b=2") && !links.contains("javascript"));
    assert!(part(&file, "xl/charts/chart1.xml").contains("<c:v>WARNING</c:v>"));
}

#[test]
fn the_summary_shows_every_block() {
    let file = render(&Xlsx, &everything(), None).unwrap();
    let summary = open(&file).worksheet_range("Summary").unwrap();
    for words in SHOWN {
        assert!(summary.used_cells().any(|(_, _, cell)| cell.to_string().contains(words)), "{words}");
    }
    assert!(summary.used_cells().any(|(_, _, cell)| *cell == Data::Float(0.667)));
    let started =
        summary.used_cells().find_map(|(_, _, cell)| if let Data::DateTime(time) = cell { Some(time) } else { None });
    assert_eq!(started.unwrap().to_ymd_hms_milli(), (2026, 3, 4, 10, 0, 0, 0));
    for (number, kind) in [(1, "lineChart"), (2, "barChart"), (3, "barChart")] {
        assert!(part(&file, &format!("xl/charts/chart{number}.xml")).contains(kind));
    }
}

#[test]
fn text_stays_text() {
    let long = "😀".repeat(40_000);
    let mut data = listing(&[&AWKWARD[..], &["\x1b[31mred\0", &long]].concat());
    data.title = "&[Picture] &G =A1".into();
    let file = render(&Xlsx, &data, None).unwrap();
    let mut book = open(&file);
    let read: Vec<_> = book.worksheet_range("Results").unwrap().rows().skip(1).map(|row| row[0].to_string()).collect();
    assert_eq!(read[..AWKWARD.len()], AWKWARD);
    assert_eq!(read[AWKWARD.len()], "red");
    assert!(read[AWKWARD.len() + 1].contains("characters cut"));
    assert!(book.worksheet_formula("Results").unwrap().is_empty());
}

#[test]
fn large_tables_get_sheets_with_names_that_excel_accepts() {
    let section = |heading: &str| Section::new(heading, vec![Block::Table(listing(&["row"; 20]).table)]);
    let mut data = three_tests();
    data.sections = ["summary", "History", "a/b: 'c' [d]? and a great many more words", "results"].map(section).into();
    let file = render(&Xlsx, &data, None).unwrap();
    assert_eq!(
        open(&file).sheet_names()[..6],
        ["Summary", "Results", "summary 2", "History 2", "a b   c   d   and a great m", "results 2"]
    );
}
