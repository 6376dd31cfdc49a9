//! A report's parts as Word paragraphs and tables.

use std::borrow::Cow;
use std::fmt::{self, Write};

use anyhow::{Result, ensure};

use super::charts;
use super::styles::Styles;
use crate::format::document::layout::{NO_ROWS, Part, padded};
use crate::format::document::office::package::{NewRelations, Package};
use crate::format::document::office::xml;
use crate::format::document::palette::{Tone, WASH, counted_status, look_of};
use crate::format::document::widths;
use crate::report::{Cell, Table};
use crate::text;

/// About how wide a character of a cell is, in twentieths of a point.
const CHARACTER: f64 = 84.0;
/// The size of a crowded table's letters, beside the usual ones.
const SMALL: f64 = 15.0 / 18.0;
const MOST_COLUMNS: usize = 63;
/// A row with more text than this may continue on the next page; Word would cut off one that cannot.
const UNBROKEN_ROW: usize = 600;
/// Word needs a paragraph after a table, or it joins the next table to it.
const GAP: &str = r#"<w:p><w:pPr><w:spacing w:before="0" w:after="0" w:line="140" w:lineRule="exact"/></w:pPr></w:p>"#;

/// Writes blocks for one part of a document.
pub struct Blocks<'a> {
    pub package: &'a mut Package,
    pub styles: &'a Styles,
    pub relations: NewRelations,
}

impl Blocks<'_> {
    /// `width` is that of the text, in twentieths of a point.
    pub fn markup(&mut self, parts: &[Part], width: f64) -> Result<String> {
        let mut markup = String::new();
        let out = &mut markup;
        for part in parts {
            match part {
                Part::Notice(notice) => {
                    self.words(if notice.serious { "ReportAlert" } else { "ReportNotice" }, "", &notice.text, out)?
                }
                Part::Links(links) => {
                    self.open_paragraph("ReportText", "", out)?;
                    for (index, link) in links.iter().enumerate() {
                        run("", if index > 0 { " · " } else { "" }, out)?;
                        self.link(&link.text, &link.url, out)?;
                    }
                    out.push_str("</w:p>");
                }
                Part::Metrics(metrics) => self.metrics(metrics, width, out)?,
                Part::Heading { text, new_page } => {
                    self.words("Heading1", if *new_page { "<w:pageBreakBefore/>" } else { "" }, text, out)?;
                }
                Part::Text(text) => self.words("ReportText", "", text, out)?,
                Part::Code(text) => self.words("ReportCode", "", text, out)?,
                Part::Facts(facts) => self.facts(facts, width, out)?,
                Part::Table(table) if table.rows.is_empty() || table.width() == 0 => {
                    self.words("ReportText", "", NO_ROWS, out)?
                }
                Part::Table(table) => self.table(table, width, out)?,
                Part::Chart(chart) => out.push_str(&charts::add(chart, width, self.package, &mut self.relations)?),
            }
        }
        Ok(markup)
    }

    fn table(&mut self, table: &Table, width: f64, out: &mut String) -> Result<()> {
        let columns = table.columns();
        ensure!(
            columns.len() <= MOST_COLUMNS,
            "a table has {} columns, and Word allows {MOST_COLUMNS}; use xlsx",
            columns.len()
        );
        let alignment = |numeric| if numeric { r#"<w:jc w:val="right"/>"# } else { "" };
        let wanted = widths::of_columns(table);
        let is_crowded = wanted.iter().map(|width| width.least).sum::<f64>() * CHARACTER > width;
        let (header, body, scale) = if is_crowded {
            ("ReportHeaderSmall", "ReportCellSmall", SMALL)
        } else {
            ("ReportHeader", "ReportCell", 1.0)
        };
        let shares: Vec<_> =
            widths::share(&wanted, width / CHARACTER / scale).iter().map(|share| share * scale).collect();
        self.open_table("ReportTable", true, &shares, out)?;
        out.push_str("<w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>");
        for column in &columns {
            self.cell(header, alignment(column.numeric), &column.header.into(), out)?;
        }
        out.push_str("</w:tr>");
        for row in &table.rows {
            let size = |cell: &Cell| match cell {
                Cell::Text(text) | Cell::Code(text) => text.len() + 30 * text.matches('\n').count(),
                _ => 0,
            };
            let unbroken = row.iter().all(|cell| size(cell) <= UNBROKEN_ROW);
            out.push_str(if unbroken { "<w:tr><w:trPr><w:cantSplit/></w:trPr>" } else { "<w:tr>" });
            for (cell, column) in padded(row, columns.len()).zip(&columns) {
                self.cell(body, alignment(column.numeric), cell, out)?;
            }
            out.push_str("</w:tr>");
        }
        Ok(write!(out, "</w:tbl>{GAP}")?)
    }

    fn facts(&mut self, facts: &[(String, Cell)], width: f64, out: &mut String) -> fmt::Result {
        let room = width / CHARACTER;
        let labels = widths::of_labels(facts).min(room * 0.4);
        self.open_table("ReportTable", false, &[labels, room - labels], out)?;
        for (label, value) in facts {
            out.push_str("<w:tr>");
            self.cell("ReportLabel", "", &label.as_str().into(), out)?;
            out.push_str("<w:tc>");
            self.paragraph("ReportCell", "", value, out)?;
            out.push_str("</w:tc></w:tr>");
        }
        write!(out, "</w:tbl>{GAP}")
    }

    /// Tiles, each with its label above its figure.
    fn metrics(&mut self, metrics: &[(&str, &Cell)], width: f64, out: &mut String) -> fmt::Result {
        for (row, shares) in widths::tiles(metrics, width / CHARACTER) {
            self.open_table("ReportFigures", false, &shares, out)?;
            out.push_str("<w:tr><w:trPr><w:cantSplit/></w:trPr>");
            for (label, value) in row {
                let tone = counted_status(label, value).map(Tone::of);
                write!(out, "<w:tc>{}", shading(tone.map_or(WASH, |tone| tone.wash)))?;
                self.words("ReportLabel", "", label, out)?;
                self.open_paragraph("ReportFigure", "", out)?;
                match tone {
                    Some(tone) => run(&format!(r#"<w:color w:val="{:06X}"/>"#, tone.ink), &value.text(), out)?,
                    None => self.value(value, out)?,
                }
                out.push_str("</w:p></w:tc>");
            }
            write!(out, "</w:tr></w:tbl>{GAP}")?;
        }
        Ok(())
    }

    /// `columns` are widths in characters.
    fn open_table(&self, style: &str, has_header: bool, columns: &[f64], out: &mut String) -> fmt::Result {
        let widths: Vec<u32> = columns.iter().map(|width| (width * CHARACTER) as u32).collect();
        write!(
            out,
            r#"<w:tbl><w:tblPr><w:tblStyle w:val="{}"/><w:tblW w:w="{}" w:type="dxa"/><w:tblLayout w:type="fixed"/>"#,
            self.styles.id(style),
            widths.iter().sum::<u32>()
        )?;
        let (look, first_row) = if has_header { ("0420", 1) } else { ("0400", 0) };
        write!(out, r#"<w:tblLook w:val="{look}" w:firstRow="{first_row}" w:noVBand="1"/></w:tblPr><w:tblGrid>"#)?;
        widths.iter().try_for_each(|width| write!(out, r#"<w:gridCol w:w="{width}"/>"#))?;
        out.write_str("</w:tblGrid>")
    }

    fn cell(&mut self, style: &str, properties: &str, cell: &Cell, out: &mut String) -> fmt::Result {
        out.push_str("<w:tc>");
        if let Cell::Status(name) = cell {
            out.push_str(&shading(Tone::of(look_of(name)).wash));
        }
        self.paragraph(style, properties, cell, out)?;
        out.write_str("</w:tc>")
    }

    fn words(&mut self, style: &str, properties: &str, text: &str, out: &mut String) -> fmt::Result {
        self.paragraph(style, properties, &text.into(), out)
    }

    fn paragraph(&mut self, style: &str, properties: &str, cell: &Cell, out: &mut String) -> fmt::Result {
        self.open_paragraph(style, properties, out)?;
        self.value(cell, out)?;
        out.write_str("</w:p>")
    }

    fn open_paragraph(&self, style: &str, properties: &str, out: &mut String) -> fmt::Result {
        write!(out, r#"<w:p><w:pPr><w:pStyle w:val="{}"/>{properties}</w:pPr>"#, self.styles.id(style))
    }

    fn value(&mut self, cell: &Cell, out: &mut String) -> fmt::Result {
        match cell {
            Cell::Code(text) => run(&self.character_style("ReportCodeText"), text.trim_end(), out),
            Cell::Link(link) => self.link(&link.text, &link.url, out),
            Cell::Status(name) => {
                run(&format!(r#"<w:b/><w:color w:val="{:06X}"/>"#, Tone::of(look_of(name)).ink), &cell.text(), out)
            }
            _ => run("", cell.text().trim_end(), out),
        }
    }

    fn link(&mut self, text: &str, url: &str, out: &mut String) -> fmt::Result {
        if !text::is_web_url(url) {
            return run("", text, out);
        }
        write!(out, r#"<w:hyperlink r:id="{}">"#, self.relations.link(url))?;
        run(&self.character_style("Hyperlink"), text, out)?;
        out.write_str("</w:hyperlink>")
    }

    fn character_style(&self, style: &str) -> String {
        format!(r#"<w:rStyle w:val="{}"/>"#, self.styles.id(style))
    }
}

fn shading(colour: u32) -> String {
    format!(r#"<w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="{colour:06X}"/></w:tcPr>"#)
}

fn run(properties: &str, text: &str, out: &mut String) -> fmt::Result {
    match properties {
        _ if text.is_empty() => Ok(()),
        "" => write!(out, r#"<w:r><w:t xml:space="preserve">{}</w:t></w:r>"#, run_text(text)),
        _ => write!(out, r#"<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{}</w:t></w:r>"#, run_text(text)),
    }
}

/// The content of a `w:t`, which has to be left and entered again for a line break or a tab.
pub fn run_text(text: &str) -> Cow<'_, str> {
    match xml::escape(text) {
        text if text.contains(['\n', '\t']) => text
            .replace('\n', r#"</w:t><w:br/><w:t xml:space="preserve">"#)
            .replace('\t', r#"</w:t><w:tab/><w:t xml:space="preserve">"#)
            .into(),
        text => text,
    }
}
