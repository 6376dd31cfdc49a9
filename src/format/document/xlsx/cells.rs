//! A report's values as typed cells of a sheet.

use std::borrow::Cow;

use anyhow::Result;
use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, FormatUnderline, Url, Worksheet};

use crate::format::document::layout::sheet_text;
use crate::format::document::palette::{ACCENT, LINK, RULE, Tone, look_of};
use crate::model::Status;
use crate::report::Cell;
use crate::text;

pub const MOST_ROWS: u32 = 1_048_576;
/// Excel calls a sheet with more links, or longer ones, damaged.
pub const MOST_LINKS: usize = 65_000;
const LONGEST_URL: usize = 2000;
const TIME: &str = r#"yyyy\-mm\-dd\ hh:mm" UTC""#;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Look {
    Header {
        numeric: bool,
    },
    Text,
    Code,
    Link,
    Status(Status),
    /// With its number format.
    Number(&'static str),
}

pub enum Value<'a> {
    Text(Cow<'a, str>),
    Number(f64),
}

/// Text is always a string, never a formula. Durations are seconds, and times are dates in UTC.
pub fn typed(cell: &Cell) -> (Value<'_>, Look) {
    const UNIX_EPOCH: f64 = 25569.0;
    let number = |value, format| (Value::Number(value), Look::Number(format));
    match cell {
        Cell::Number(value) if value.is_finite() => number(*value, "General"),
        Cell::Percent(rate) => number((rate.percent() * 10.0).round() / 1000.0, "0.0%"),
        Cell::Duration(millis) => number(*millis as f64 / 1000.0, "[<1]0.000\" s\";#,##0.0\" s\""),
        Cell::Time(time) => number(*time as f64 / 86_400_000.0 + UNIX_EPOCH, TIME),
        Cell::Text(text) => (Value::Text(sheet_text(text)), Look::Text),
        Cell::Code(text) => (Value::Text(sheet_text(text)), Look::Code),
        Cell::Link(link) => {
            (Value::Text(sheet_text(&link.text)), if url(cell).is_some() { Look::Link } else { Look::Text })
        }
        Cell::Status(name) => (Value::Text(sheet_text(&cell.text()).into_owned().into()), Look::Status(look_of(name))),
        Cell::Empty | Cell::Number(_) => (Value::Text(cell.text()), Look::Text),
    }
}

/// Where a cell leads, if Excel can follow it.
pub fn url(cell: &Cell) -> Option<&str> {
    match cell {
        Cell::Link(link) if text::is_web_url(&link.url) && link.url.len() <= LONGEST_URL => Some(&link.url),
        _ => None,
    }
}

impl Look {
    /// The colour of its letters and of its ground, where it has them.
    pub fn colours(self) -> (Option<u32>, Option<u32>) {
        match self {
            Self::Header { .. } => (Some(0xFFFFFF), Some(ACCENT)),
            Self::Link => (Some(LINK), None),
            Self::Status(status) => (Some(Tone::of(status).ink), Some(Tone::of(status).wash)),
            Self::Text | Self::Code | Self::Number(_) => (None, None),
        }
    }

    pub fn is_bold(self) -> bool {
        matches!(self, Self::Header { .. } | Self::Status(_))
    }

    pub fn is_flush_right(self) -> bool {
        matches!(self, Self::Header { numeric: true } | Self::Number(_)) && self != Self::Number(TIME)
    }

    pub fn format(self) -> Format {
        let mut format = Format::new()
            .set_align(FormatAlign::Top)
            .set_border_bottom(FormatBorder::Thin)
            .set_border_bottom_color(RULE);
        format =
            format.set_align(if self.is_flush_right() { FormatAlign::Right } else { FormatAlign::Left }).set_indent(1);
        let (ink, ground) = self.colours();
        format = ink.into_iter().fold(format, Format::set_font_color);
        format = ground.into_iter().fold(format, Format::set_background_color);
        if self.is_bold() {
            format = format.set_bold();
        }
        match self {
            Self::Header { .. } => format.set_text_wrap().set_align(FormatAlign::VerticalCenter),
            Self::Text => format.set_text_wrap(),
            Self::Code => format.set_text_wrap().set_font_name("Consolas").set_font_family(3).set_font_size(10),
            Self::Link => format.set_text_wrap().set_underline(FormatUnderline::Single),
            Self::Status(_) => format,
            Self::Number(number_format) => format.set_num_format(number_format),
        }
    }
}

/// Writes a value, as a link if it has a `url`.
pub fn write(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    value: Value,
    url: Option<&str>,
    format: &Format,
) -> Result<()> {
    // An address that the library refuses leaves the text without its link.
    if let Some(url) = url {
        let _ = sheet.write_url_with_format(row, column, Url::new(url), format);
    }
    match value {
        Value::Text(text) => sheet.write_string_with_format(row, column, text, format)?,
        Value::Number(number) => sheet.write_number_with_format(row, column, number, format)?,
    };
    Ok(())
}
