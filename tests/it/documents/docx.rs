use std::io::Cursor;

use docx_rs::{DocumentChild, Header, Paragraph, Run, Style, StyleType, TableCellContent, TableChild, TableRowChild};
use runform::format::document::Docx;

use super::sample::*;

/// Each paragraph as `style: text`, and each table row as its cells between bars.
fn outline(file: &[u8]) -> Vec<String> {
    let mut lines = Vec::new();
    for child in docx_rs::read_docx(file).unwrap().document.children {
        match child {
            DocumentChild::Paragraph(paragraph) if !paragraph.raw_text().is_empty() => {
                let style = paragraph.property.style.as_ref().map_or("", |style| &style.val);
                lines.push(format!("{style}: {}", paragraph.raw_text()));
            }
            DocumentChild::Table(table) => lines.extend(table.rows.iter().map(|TableChild::TableRow(row)| {
                let texts = row.cells.iter().flat_map(|TableRowChild::TableCell(cell)| &cell.children).map(|content| {
                    match content {
                        TableCellContent::Paragraph(paragraph) => paragraph.raw_text(),
                        _ => "table".into(),
                    }
                });
                texts.collect::<Vec<_>>().join("|")
            })),
            _ => {}
        }
    }
    lines
}

fn paragraph(runs: &[&str]) -> Paragraph {
    runs.iter().fold(Paragraph::new(), |paragraph, text| paragraph.add_run(Run::new().add_text(*text)))
}

fn pack(document: docx_rs::Docx) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    document.build().pack(&mut file).unwrap();
    file.into_inner()
}

#[test]
fn the_document_has_headings_charts_a_repeated_header_and_page_numbers() {
    let file = render(&Docx, &everything(), None).unwrap();
    let text = outline(&file).join("\n");
    for words in SHOWN.into_iter().filter(|words| *words != "CI job").chain([
        "Title: Release 4.2: FAILED",
        "Heading1: Problems",
        "Test|Status|Duration|Trace",
    ]) {
        assert!(text.contains(words), "{words} is not in {text}");
    }
    // The reader leaves out the words of links.
    assert!(["<w:tblHeader/>", ">CI job<"].iter().all(|piece| part(&file, "word/document.xml").contains(piece)));
    assert!(part(&file, "word/footer1.xml").contains("NUMPAGES"));
    assert!(part(&file, "word/charts/chart1.xml").contains("<c:v>84.8</c:v>"));
    let links = part(&file, "word/_rels/document.xml.rels");
    assert!(
        links.contains("https://ci.example/7") && links.contains("charts/chart3.xml") && !links.contains("javascript")
    );
}

#[test]
fn text_stays_text() {
    let long = "x".repeat(40_000);
    let file = render(&Docx, &listing(&[&AWKWARD[..], &[&long, "\x1b[31mred\0"]].concat()), None).unwrap();
    // This reader decodes entities twice, so the one text that holds an entity is looked for in the XML.
    assert!(part(&file, "word/document.xml").contains("&lt;/script&gt; &amp;amp; &quot;q"));
    let decoded = AWKWARD.map(|text| text.replace("&amp;", "&"));
    let read: Vec<_> = outline(&file).iter().map(|line| line.replace("&amp;", "&")).collect();
    assert_eq!(read[2..], [&decoded[..], &[long, "red".into()]].concat());
}

#[test]
fn placeholders_that_are_split_over_runs_are_filled() {
    let template = docx_rs::Docx::new()
        .header(Header::new().add_paragraph(paragraph(&["$", "{var.team}"])))
        .add_paragraph(paragraph(&["é ${ti", "t", "le} on ${da", "te}${nope}", "!"]))
        .add_paragraph(paragraph(&["${", "table", "}"]))
        .add_paragraph(paragraph(&["Rate: ${report.metrics.tasa_exito}"]));
    let file = render(&Docx, &incomplete(), Some(&pack(template))).unwrap();
    let lines = outline(&file);
    assert_eq!(lines[0], format!("ReportAlert: {MISSING_SHARD}"));
    assert_eq!(lines[1..3], [": é Release 4.2 on 04/03/2026${nope}!", "Test|Status|Duration|Trace"]);
    assert_eq!(lines[6..], [": Rate: 66.7%"]);
    assert!(part(&file, "word/header1.xml").contains("R&amp;D &lt;Core&gt;"));
}

#[test]
fn a_templates_own_heading_style_and_other_parts_are_kept() {
    let heading = Style::new("Ttulo1", StyleType::Paragraph).name("heading 1").color("AA0000");
    let template = pack(docx_rs::Docx::new().add_style(heading).add_paragraph(paragraph(&["Findings ${body}"])));
    let file = render(&Docx, &everything(), Some(&template)).unwrap();
    let lines = outline(&file);
    assert_eq!(lines[0], ": Findings ");
    assert!(lines.contains(&"Ttulo1: Problems".to_owned()));
    assert_eq!(part(&file, "word/styles.xml").matches("heading 1").count(), 1);
    assert_eq!(part(&file, "word/settings.xml"), part(&template, "word/settings.xml"));
}
