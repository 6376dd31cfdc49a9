//! Placeholders in odd places, and Office files with odd parts.

use std::collections::BTreeMap;
use std::io::Cursor;

use fastrand::Rng;
use itertools::Itertools;
use runform::format::Format;
use runform::format::document::{Docx, Xlsx};

use super::{jumble, seeded, spoil_xml};
use crate::blob::{Blob, failure, zip_of};
use crate::documents::sample::{everything, part, render};
use crate::documents::xlsx_templates::{corporate, template};
use crate::support::Sandbox;

const PIECES: [&str; 22] = [
    "${",
    "}",
    "{",
    "$",
    "\n",
    "\r\n",
    "\n\n",
    " ",
    "# ",
    "## ",
    "|",
    "İ",
    "<!--",
    "-->",
    "<body>",
    "<head>",
    "title",
    "var.",
    "${title}",
    "${table}",
    "${ Steps }",
    "${tags}",
];

#[test]
fn no_text_template_hides_that_a_run_is_incomplete() {
    let sandbox = Sandbox::new();
    sandbox.write("report.zip", Blob::at(0).shard(1, 2).test("pays", &[failure()]).zip());
    sandbox.run(&["merge", "report.zip"]).expect(3);
    for mut rng in seeded(20) {
        let text = jumble(&PIECES, 20, &mut rng) + ".";
        sandbox.write("template", &text);
        for format in ["-format=md", "-format=html"] {
            let report = sandbox.run(&["report", "results", format, "-template=template"]).stdout;
            assert!(report.contains("Shard 2 of 2"), "{text:?} gave {report}");
        }
    }
}

#[test]
fn no_format_file_hides_a_tests_status() {
    for mut rng in seeded(10) {
        let (sandbox, format) = (Sandbox::new(), jumble(&PIECES, 30, &mut rng));
        sandbox.write("utils/format.md", &format);
        sandbox.write("report.zip", Blob::at(0).test("pays", &[failure()]).zip());
        sandbox.run(&["merge", "report.zip"]).expect(0);
        let files = walkdir::WalkDir::new(sandbox.path("runform-report/tests")).min_depth(2).into_iter().flatten();
        let reports = files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect_vec();
        assert!(reports.len() == 1 && reports[0].contains("FAILED"), "{format:?} gave {reports:?}");
    }
}

fn xml_parts(file: &[u8]) -> BTreeMap<String, String> {
    let archive = zip::ZipArchive::new(Cursor::new(file)).unwrap();
    let names =
        archive.file_names().flatten().filter(|name| [".xml", ".rels", ".vml"].iter().any(|end| name.ends_with(end)));
    names.map(|name| (name.to_string(), part(file, &name))).collect()
}

/// Whether it was filled in. Most damage goes to the part `main`.
fn fills_spoilt(format: &dyn Format, template: &[u8], main: &str, rng: &mut Rng) -> bool {
    let texts = [
        "A0",
        "XFD1048576",
        "XFE1",
        "B9:A1",
        "1:1",
        "$A:$",
        "'é'!A1:",
        "shared",
        "${table}",
        "${body}",
        "${ti",
        "tle}",
    ];
    let mut parts = xml_parts(template);
    for _ in 0..rng.usize(1..12) {
        let name = if rng.bool() { main.to_owned() } else { rng.choice(parts.keys()).unwrap().clone() };
        spoil_xml(parts.get_mut(&name).unwrap(), &texts, rng);
    }
    let spoilt = zip_of(parts.iter().map(|(name, xml)| (name.as_str(), xml.as_bytes())));
    let filled = render(format, &everything(), Some(&spoilt));
    match &filled {
        Ok(file) => xml_parts(file).iter().for_each(|(name, xml)| _ = roxmltree::Document::parse(xml).expect(name)),
        Err(error) => assert!(format!("{error:#}").contains("templates/corporate"), "{error:#}"),
    }
    filled.is_ok()
}

#[test]
fn a_spoilt_excel_template_gives_well_formed_parts_or_an_error_that_names_it() {
    let template = template(corporate);
    let filled = seeded(40).map(|mut rng| fills_spoilt(&Xlsx, &template, "xl/worksheets/sheet1.xml", &mut rng));
    assert!(filled.filter(|filled| *filled).count() > 0);
}

#[test]
fn a_spoilt_word_template_gives_well_formed_parts_or_an_error_that_names_it() {
    let mut with_placeholders = everything();
    with_placeholders.title = "${title}".into();
    with_placeholders.subtitle = Some("${body}".into());
    with_placeholders.table.rows[0][0] = "${table}".into();
    let template = render(&Docx, &with_placeholders, None).unwrap();
    let filled = seeded(20).map(|mut rng| fills_spoilt(&Docx, &template, "word/document.xml", &mut rng));
    assert!(filled.filter(|filled| *filled).count() > 0);
}
