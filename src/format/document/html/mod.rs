//! A static page: no scripts, nothing fetched, and fit to print.

mod chart;

use std::fmt::{self, Write as _};
use std::io::Write;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::layout::{self, Column, NO_ROWS, Part, padded};
use super::office::xml::escape;
use super::palette::{ACCENT, INK, LINK, MUTED, RULE, Tone, WASH, counted_status, look_of};
use super::placeholders::{Filling, Placeholders, template_text};
use crate::format::{Format, Template};
use crate::model::Status;
use crate::report::{Cell, Context, ReportData};
use crate::text;

const PAGE_STYLE: &str = include_str!("page.css");
const PARTS_STYLE: &str = include_str!("parts.css");

/// Short text stays on one line, long text may break anywhere, and what lies between keeps its words whole.
const SHORT_TEXT: usize = 14;
const LONG_TEXT: usize = 24;

pub struct Html;

impl Html {
    /// The style elements that [`Self::fragment`] needs, and that a page of documents has.
    pub fn styles() -> String {
        format!("<style>\n{PAGE_STYLE}</style>\n{}", parts_style())
    }

    /// All of a document below its title, for a page of one's own.
    pub fn fragment(data: &ReportData) -> Result<String> {
        parts(&layout::body(data), usize::MAX)
    }

    /// The page, on which a table of more than `table_rows` goes on as further tables.
    pub(super) fn text(
        data: &ReportData,
        context: &Context,
        template: Option<&Template>,
        table_rows: usize,
    ) -> Result<String> {
        match template {
            Some(template) => fill(template, &Placeholders::new(data, context), table_rows),
            None => page(data, table_rows),
        }
    }
}

impl Format for Html {
    fn name(&self) -> &str {
        "html"
    }

    fn extension(&self) -> &str {
        ".html"
    }

    fn render(
        &self,
        data: &ReportData,
        context: &Context,
        template: Option<&Template>,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        Ok(out.write_all(Self::text(data, context, template, usize::MAX)?.as_bytes())?)
    }
}

fn page(data: &ReportData, table_rows: usize) -> Result<String> {
    let title = escape(&data.title);
    let orientation = if layout::is_wide(data) { "landscape" } else { "portrait" };
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{title}</title>\n<style>\n{PAGE_STYLE}@page {{ size: A4 {orientation}; }}\n</style>\n{}</head>\n\
         <body>\n<main>\n<header>\n<h1>{title}</h1>\n",
        parts_style()
    );
    if let Some(verdict) = data.verdict {
        writeln!(page, "<p class=\"verdict\">{}</p>", cell(&verdict.into()))?;
    }
    if let Some(subtitle) = &data.subtitle {
        writeln!(page, "<p class=\"subtitle\">{}</p>", escape(subtitle))?;
    }
    Ok(page + "</header>\n" + &parts(&layout::body(data), table_rows)? + "</main>\n</body>\n</html>\n")
}

fn fill(template: &Template, placeholders: &Placeholders, table_rows: usize) -> Result<String> {
    static BODY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)<body\b[^>]*>").expect("a valid pattern"));
    let mut style = Some(parts_style());
    let mut styled = |blocks: &[Part]| anyhow::Ok(style.take().unwrap_or_default() + &parts(blocks, table_rows)?);
    let mut page = placeholders.replace(&template_text(template)?, |filling| match filling {
        Filling::Value(value) => Ok(escape(&value.text()).into_owned()),
        Filling::Marker(marker) => styled(&placeholders.parts(marker)),
    })?;
    let notices = placeholders.unplaced_notices();
    if !notices.is_empty() {
        page.insert_str(BODY.find(&page).map_or(0, |body| body.end()), &styled(&notices)?);
    }
    placeholders.warn_of_unknown(template);
    Ok(page)
}

/// In a layer, so that any rule of a template wins over it.
fn parts_style() -> String {
    let tones = Status::ALL.map(|status| {
        let Tone { ink, wash, solid } = Tone::of(status);
        format!(".is-{} {{ --ink: #{ink:06x}; --wash: #{wash:06x}; --solid: #{solid:06x}; }}\n", status.name())
    });
    let tones = tones.concat();
    let colours =
        [("accent", ACCENT), ("text", INK), ("muted", MUTED), ("link", LINK), ("rule", RULE), ("ground", WASH)];
    let colours = colours.map(|(name, colour)| format!("--report-{name}: #{colour:06x}; ")).concat();
    format!("<style>\n@layer runform {{\n:root {{ {colours}}}\n{tones}{PARTS_STYLE}}}\n</style>\n")
}

fn parts(parts: &[Part], table_rows: usize) -> Result<String> {
    let mut html = String::new();
    parts.iter().try_for_each(|part| write_part(part, table_rows, &mut html))?;
    Ok(html)
}

fn write_part(part: &Part, table_rows: usize, out: &mut String) -> fmt::Result {
    match part {
        Part::Notice(notice) => {
            let (class, tag) = if notice.serious { ("is-failed", "strong") } else { ("is-skipped", "span") };
            writeln!(out, "<p class=\"report-notice {class}\"><{tag}>{}</{tag}></p>", lines(&notice.text))
        }
        Part::Links(links) => {
            let links: Vec<_> = links.iter().map(|to| link(&to.text, &to.url)).collect();
            writeln!(out, "<p class=\"report-links\">{}</p>", links.join(" · "))
        }
        Part::Metrics(metrics) => write_list("report-metrics", metrics.iter().copied(), out),
        Part::Heading { text, new_page } => {
            writeln!(out, "<h2{}>{}</h2>", if *new_page { " class=\"report-new-page\"" } else { "" }, escape(text))
        }
        Part::Text(text) => writeln!(out, "<p>{}</p>", lines(text)),
        Part::Code(text) => writeln!(out, "<pre class=\"report-code\">{}</pre>", escape(text)),
        Part::Facts(facts) => write_list("report-facts", facts.iter().map(|(name, value)| (name.as_str(), value)), out),
        Part::Table(table) if table.rows.is_empty() => writeln!(out, "<p>{NO_ROWS}</p>"),
        Part::Table(table) => {
            let columns = table.columns();
            table.rows.chunks(table_rows).try_for_each(|rows| write_table(&columns, rows, out))
        }
        Part::Chart(figure) => chart::write(figure, out),
    }
}

fn write_list<'a>(class: &str, values: impl Iterator<Item = (&'a str, &'a Cell)>, out: &mut String) -> fmt::Result {
    writeln!(out, "<dl class=\"{class}\">")?;
    for (label, value) in values {
        let tone = counted_status(label, value).map(|status| format!(" class=\"is-{}\"", status.name()));
        writeln!(out, "<div{}><dt>{}</dt><dd>{}</dd></div>", tone.unwrap_or_default(), escape(label), cell(value))?;
    }
    writeln!(out, "</dl>")
}

fn write_table(columns: &[Column], rows: &[Vec<Cell>], out: &mut String) -> fmt::Result {
    out.push_str("<div class=\"report-scroll\" tabindex=\"0\"><table class=\"report-table\">\n<thead><tr>");
    for column in columns {
        let class = if column.numeric { " class=\"figure\"" } else { "" };
        write!(out, "<th scope=\"col\"{class}>{}</th>", escape(column.header))?;
    }
    out.push_str("</tr></thead>\n<tbody>\n");
    for row in rows {
        out.push_str("<tr>");
        for (value, column) in padded(row, columns.len()).zip(columns) {
            let class = match value {
                _ if column.numeric => " class=\"figure\"",
                _ if matches!(value, Cell::Time(_)) || value.text().len() <= SHORT_TEXT => "",
                _ if value.text().len() > LONG_TEXT => " class=\"long\"",
                _ => " class=\"words\"",
            };
            write!(out, "<td{class}>{}</td>", cell(value))?;
        }
        out.push_str("</tr>\n");
    }
    writeln!(out, "</tbody>\n</table></div>")
}

fn cell(cell: &Cell) -> String {
    match cell {
        Cell::Code(text) => format!("<code>{}</code>", lines(text)),
        Cell::Link(to) => link(&to.text, &to.url),
        Cell::Status(name) => {
            format!("<b class=\"report-status is-{}\">{}</b>", look_of(name).name(), escape(&cell.text()))
        }
        _ => lines(&cell.text()),
    }
}

fn link(text: &str, url: &str) -> String {
    if text::is_web_url(url) { format!("<a href=\"{}\">{}</a>", escape(url), escape(text)) } else { lines(text) }
}

fn lines(text: &str) -> String {
    escape(text.trim_end()).replace('\n', "<br>")
}
