//! The template of a report that is given none.

use std::io::Cursor;

use anyhow::Result;
use docx_rs::{
    AlignmentType, FieldCharType, Footer, InstrNUMPAGES, InstrPAGE, InstrText, PageMargin, PageOrientationType,
    Paragraph, Run, RunFonts,
};

use rust_xlsxwriter::Workbook;

use crate::format::document::layout;
use crate::format::document::office::package::Package;
use crate::format::document::office::xml::{Element, Node};
use crate::format::document::palette::{MUTED, Tone};
use crate::report::{Context, ReportData};

/// In twentieths of a point.
const A4: (u32, u32) = (11906, 16838);
const MARGIN: i32 = 1020;

pub fn template(data: &ReportData, context: &Context) -> Result<Package> {
    let words = |text: &str| Run::new().add_text(text);
    let mut document = docx_rs::Docx::new()
        .default_fonts(RunFonts::new().ascii("Calibri").hi_ansi("Calibri").cs("Calibri"))
        .default_size(20)
        .page_margin(PageMargin::new().top(MARGIN).bottom(MARGIN).left(MARGIN).right(MARGIN).footer(500))
        .footer(footer());
    document = match layout::is_wide(data) {
        true => document.page_size(A4.1, A4.0).page_orient(PageOrientationType::Landscape),
        false => document.page_size(A4.0, A4.1),
    };
    let mut title = Paragraph::new().style("Title").add_run(words("${title}"));
    if let Some(verdict) = data.verdict {
        title = title.add_run(words(": ")).add_run(words("${verdict}").color(format!("{:06X}", Tone::of(verdict).ink)));
    }
    document = document.add_paragraph(title);
    if data.subtitle.is_some() {
        document = document.add_paragraph(Paragraph::new().style("Subtitle").add_run(words("${subtitle}")));
    }
    let mut bytes = Cursor::new(Vec::new());
    document.add_paragraph(Paragraph::new().add_run(words("${body}"))).build().pack(&mut bytes)?;
    let mut package = Package::read(bytes.get_ref())?;
    let created = format!("{:.0}", context.now.timestamp());
    package.put("docProps/core.xml", include_str!("properties.xml").replace("{created}", &created));
    for part in ["document", "styles", "settings", "numbering", "footer1"] {
        package.edit(&format!("word/{part}.xml"), |root| {
            root.visit(&mut conform);
            Ok(())
        })?;
    }
    add_theme(&mut package)?;
    Ok(package)
}

/// Charts and Word's colour pickers draw on a theme. Office's own is the same in a workbook.
fn add_theme(package: &mut Package) -> Result<()> {
    let (main, part) = ("word/document.xml", "word/theme/theme1.xml");
    package.put(part, Package::read(&Workbook::new().save_to_buffer()?)?.text("xl/theme/theme1.xml")?);
    package.declare(part, "application/vnd.openxmlformats-officedocument.theme+xml")?;
    let mut relations = package.new_relations(main)?;
    relations.part("theme", "theme/theme1.xml");
    package.relate(main, relations)
}

fn footer() -> Footer {
    let small = || Run::new().size(16).color(format!("{MUTED:06X}"));
    let field = |instruction| {
        [
            small().add_field_char(FieldCharType::Begin, false),
            small().add_instr_text(instruction),
            small().add_field_char(FieldCharType::Separate, false),
            small().add_text("1"),
            small().add_field_char(FieldCharType::End, false),
        ]
    };
    let runs = [small().add_text("${title} · Page ")]
        .into_iter()
        .chain(field(InstrText::PAGE(InstrPAGE::new())))
        .chain([small().add_text(" of ")])
        .chain(field(InstrText::NUMPAGES(InstrNUMPAGES::new())));
    Footer::new().add_paragraph(runs.fold(Paragraph::new().align(AlignmentType::Right), Paragraph::add_run))
}

/// The library writes some properties out of the schema's order, and switches on Word's Japanese typography.
fn conform(element: &mut Element) {
    const FIRST: [&str; 6] = ["name", "qFormat", "rFonts", "color", "footerReference", "zoom"];
    let is_compatibility = element.is("compat");
    element.remove(|child| {
        (child.is("rPr") && child.children.is_empty()) || (is_compatibility && !child.is("compatSetting"))
    });
    element.children.sort_by_key(|node| !matches!(node, Node::Element(child) if FIRST.contains(&child.local_name())));
}
