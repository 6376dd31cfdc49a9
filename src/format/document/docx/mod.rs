//! Word documents. The default one is a small template of our own, filled like any other.

mod blocks;
mod charts;
mod fill;
mod styles;

use std::io::{Cursor, Write};

use anyhow::{Context as _, Result};
use docx_rs::{
    AlignmentType, FieldCharType, Footer, InstrNUMPAGES, InstrPAGE, InstrText, PageMargin, PageOrientationType,
    Paragraph, Run, RunFonts,
};

use super::office::package::Package;
use super::palette::{MUTED, Tone};
use super::placeholders::Placeholders;
use crate::format::{Format, Template};
use crate::report::{Context, ReportData};

/// In twentieths of a point.
const A4: (u32, u32) = (11906, 16838);
const MARGIN: i32 = 1020;

pub struct Docx;

impl Format for Docx {
    fn name(&self) -> &str {
        "docx"
    }

    fn aliases(&self) -> &[&str] {
        &["word", "doc", "document"]
    }

    fn extension(&self) -> &str {
        ".docx"
    }

    fn is_binary(&self) -> bool {
        true
    }

    fn render(
        &self,
        data: &ReportData,
        context: &Context,
        template: Option<&Template>,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        let placeholders = Placeholders::new(data, context);
        let Some(template) = template else {
            return fill::fill(default_template(data, context)?, &placeholders)?.write(out);
        };
        let filled = Package::read(&template.bytes).and_then(|package| fill::fill(package, &placeholders));
        let filled = filled.with_context(|| format!("cannot use the template {}", template.path.display()))?;
        placeholders.warn_of_unknown(template);
        filled.write(out)
    }
}

fn default_template(data: &ReportData, context: &Context) -> Result<Package> {
    let words = |text: &str| Run::new().add_text(text);
    let mut document = docx_rs::Docx::new()
        .default_fonts(RunFonts::new().ascii("Calibri").hi_ansi("Calibri").cs("Calibri"))
        .default_size(20)
        .page_margin(PageMargin::new().top(MARGIN).bottom(MARGIN).left(MARGIN).right(MARGIN).footer(500))
        .footer(footer());
    document = match super::layout::is_wide(data) {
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
    Ok(package)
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
