use calamine::{Data, Reader};
use runform::format::document::{Docx, Xlsx};
use runform::report::ReportData;
use rust_xlsxwriter::{
    Chart, ChartType, ConditionalFormatFormula, DataValidation, Format, Note, Table, Workbook, Worksheet,
};

use super::sample::*;
use super::xlsx::open;

const SHEET: &str = "xl/worksheets/sheet1.xml";

pub fn template(draw: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut book = Workbook::new();
    draw(book.add_worksheet().set_name("QA report").unwrap());
    book.add_worksheet().set_name("Other").unwrap().write_formula(0, 0, "='QA report'!$B$6+B6").unwrap();
    book.define_name("Budget", "='QA report'!$B$6").unwrap();
    book.save_to_buffer().unwrap()
}

/// The marker is in A3, above an empty row; rows 6 and 7 hold a small calculation.
pub fn corporate(sheet: &mut Worksheet) {
    let bold = Format::new().set_bold();
    sheet.write_rich_string(0, 0, &[(&bold, "${tit"), (&Format::new(), "le} by ${var.team}")]).unwrap();
    sheet.write(1, 0, "${report.metrics.tasa_exito}").unwrap();
    sheet.write_formula(1, 1, r#"=COUNTIF(B4:B100,"FAILED")"#).unwrap();
    sheet.write(2, 0, "${table}").unwrap();
    sheet.write_row(5, 0, ["Budget"]).unwrap().write(5, 1, 40).unwrap().write_formula(6, 1, "=$B$6*2").unwrap();
    sheet.merge_range(7, 0, 7, 2, "Signed ${date}", &bold).unwrap();
    let rule = ConditionalFormatFormula::new().set_rule("=$B6>1").set_format(&bold);
    sheet.add_conditional_format(5, 1, 6, 1, &rule).unwrap();
    sheet.add_data_validation(5, 1, 5, 1, &DataValidation::new().allow_custom("=$B$7>0".into())).unwrap();
    sheet.insert_note(5, 1, &Note::new("Hours")).unwrap();
    let mut chart = Chart::new(ChartType::Column);
    chart.add_series().set_values(("QA report", 5, 1, 6, 1));
    sheet.insert_chart(9, 0, &chart).unwrap();
    sheet.set_header("&L${var.team}").set_print_area(0, 0, 29, 5).unwrap().set_repeat_rows(2, 2).unwrap();
}

fn fill(data: &ReportData, draw: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    render(&Xlsx, data, Some(&template(draw))).unwrap()
}

fn first_column(file: &[u8]) -> Vec<String> {
    open(file).worksheet_range("QA report").unwrap().rows().map(|row| row[0].to_string()).collect()
}

#[test]
fn values_are_filled_in_and_cells_below_the_table_move_down() {
    let file = fill(&three_tests(), corporate);
    let tests = ["Checkout › pays by card", "Checkout › applies a coupon", "Search › finds café"];
    let expected =
        [&["Release 4.2 by R&D <Core>", "0.667", "Test"], &tests[..], &["", "", "Budget", "", "Signed 04/03/2026"]];
    assert_eq!(first_column(&file), expected.concat());
    let cells = open(&file).worksheet_range("QA report").unwrap();
    assert_eq!([&cells[(1, 0)], &cells[(3, 2)]], [&Data::Float(0.667), &Data::Float(4.2)]);
    assert!(part(&file, SHEET).contains("&amp;LR&amp;&amp;D &lt;Core&gt;"));
}

#[test]
fn every_reference_follows() {
    let file = fill(&three_tests(), corporate);
    let formulas = |sheet| {
        open(&file).worksheet_formula(sheet).unwrap().used_cells().map(|cell| cell.2.clone()).collect::<Vec<_>>()
    };
    assert_eq!(formulas("QA report"), [r#"COUNTIF(B4:B103,"FAILED")"#, "$B$9*2"]);
    assert_eq!(formulas("Other"), ["'QA report'!$B$9+B6"]);
    let expected: [(&str, &[&str]); 6] = [
        (
            SHEET,
            &[
                r#"ref="A11:C11""#,
                r#"sqref="B9:B10""#,
                "$B9&gt;1",
                r#"sqref="B9""#,
                "$B$10&gt;0",
                r#"<hyperlink ref="D4""#,
            ],
        ),
        ("xl/workbook.xml", &["!$B$9<", "!$A$1:$F$33<", "!$3:$3<", r#"fullCalcOnLoad="1""#]),
        ("xl/charts/chart1.xml", &["!$B$9:$B$10<"]),
        ("xl/drawings/drawing1.xml", &["<xdr:row>12<"]),
        ("xl/comments1.xml", &[r#"ref="B9""#]),
        ("xl/drawings/vmlDrawing1.vml", &["<x:Row>8<"]),
    ];
    for (name, pieces) in expected {
        let xml = part(&file, name);
        pieces.iter().for_each(|piece| assert!(xml.contains(piece), "{piece} is not in {xml}"));
    }
    assert_eq!(part(&file, "xl/theme/theme1.xml"), part(&template(corporate), "xl/theme/theme1.xml"));
}

#[test]
fn a_serious_notice_goes_above_everything() {
    let file = fill(&incomplete(), corporate);
    assert_eq!(first_column(&file)[..4], [MISSING_SHARD, "Release 4.2 by R&D <Core>", "0.667", "Test"]);
    assert!(part(&file, "xl/workbook.xml").contains("!$A$1:$F$34<"));
    assert!(part(&file, SHEET).contains("$B$10*2"));
}

#[test]
fn text_stays_text_and_what_shares_the_markers_row_is_kept() {
    let file = fill(&listing(&AWKWARD), |sheet| _ = sheet.write(0, 0, "Results: ${table}").unwrap());
    assert_eq!(first_column(&file), [&["Results: ", "Text"], &AWKWARD[..]].concat());
}

#[test]
fn an_excel_table_keeps_its_header_and_grows() {
    let with_marker_in = |row| {
        template(move |sheet| {
            sheet.write(0, 0, "Of ${date}").unwrap().write(row, 0, "${table}").unwrap();
            sheet.add_table(0, 0, 1, 0, &Table::new()).unwrap();
        })
    };
    let file = render(&Xlsx, &listing(&["a", "b", "c"]), Some(&with_marker_in(1))).unwrap();
    assert_eq!(first_column(&file), ["Of 04/03/2026", "a", "b", "c"]);
    assert!(part(&file, "xl/tables/table1.xml").contains(r#"name="Of 04/03/2026""#));
    assert_eq!(part(&file, "xl/tables/table1.xml").matches(r#"ref="A1:A4""#).count(), 2);
    let error = render(&Xlsx, &listing(&["a"]), Some(&with_marker_in(0))).unwrap_err();
    assert!(format!("{error:#}").contains("put it in the row below"));
}

#[test]
fn a_file_of_another_kind_is_refused_by_name() {
    let word = render(&Docx, &three_tests(), None).unwrap();
    let cases: [(&[u8], &str); 3] =
        [(&word, "not a file of Excel"), (b"text", "not an Office file"), (b"\xD0\xCF\x11\xE0", "password")];
    for (file, cause) in cases {
        let error = format!("{:#}", render(&Xlsx, &three_tests(), Some(file)).unwrap_err());
        assert!(error.contains("templates/corporate") && error.contains(cause), "{error}");
    }
}
