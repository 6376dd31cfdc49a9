//! `utils/format.md`: placeholders for the built-in writer, and prose for a model.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use crate::error::{notice, unknown};
use crate::files;

pub const FORMAT_FILE: &str = "utils/format.md";
pub const DEFAULT_FORMAT: &str = include_str!("default-format.md");

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{([^{}\n]+)\}").expect("a valid pattern"));
static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)<!--.*?-->").expect("a valid pattern"));

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Title,
    Status,
    Reason,
    Quarantine,
    Id,
    File,
    Project,
    Tags,
    Date,
    Duration,
    Run,
    Endform,
    Summary,
    Conclusion,
    Annotations,
    Preconditions,
    Steps,
    Postconditions,
    Issues,
    Attempts,
    Output,
}

const FIELDS: [(&str, Field); 21] = [
    ("title", Field::Title),
    ("status", Field::Status),
    ("reason", Field::Reason),
    ("quarantine", Field::Quarantine),
    ("id", Field::Id),
    ("file", Field::File),
    ("project", Field::Project),
    ("tags", Field::Tags),
    ("date", Field::Date),
    ("duration", Field::Duration),
    ("run", Field::Run),
    ("endform", Field::Endform),
    ("summary", Field::Summary),
    ("conclusion", Field::Conclusion),
    ("annotations", Field::Annotations),
    ("preconditions", Field::Preconditions),
    ("steps", Field::Steps),
    ("postconditions", Field::Postconditions),
    ("issues", Field::Issues),
    ("attempts", Field::Attempts),
    ("output", Field::Output),
];

impl Field {
    /// It takes lines of its own.
    fn is_block(self) -> bool {
        use Field::*;
        matches!(self, Annotations | Preconditions | Steps | Postconditions | Issues | Attempts | Output)
    }
}

pub struct Format {
    /// What stands above the first section. It always states the status, and no model writes it.
    pub head: Layout,
    pub body: Layout,
    /// The file as it is, for a model.
    pub text: String,
}

pub struct Layout(Vec<Line>);

struct Line {
    /// The level, if it is a heading.
    heading: Option<usize>,
    /// Each placeholder with the text before it.
    parts: Vec<(String, Field)>,
    end: String,
}

impl Format {
    pub fn read(root: &Path) -> Result<Self> {
        let path = root.join(FORMAT_FILE);
        let text = if path.exists() { files::read_text(&path)?.replace("\r\n", "\n") } else { String::new() };
        Ok(if text.trim().is_empty() { Self::default() } else { Self::parse(text) })
    }

    /// Names the placeholders that stay as they are.
    pub fn warn_of_unknown(&self) {
        let layout = COMMENT.replace_all(&self.text, "");
        for found in PLACEHOLDER.captures_iter(&layout).filter(|found| field_named(&found[1]).is_none()) {
            notice(format_args!("{FORMAT_FILE}: {}", unknown("placeholder", &found[1], FIELDS.map(|(name, _)| name))));
        }
    }

    fn parse(text: String) -> Self {
        let mut head: Vec<Line> = COMMENT.replace_all(&text, "").trim().lines().map(Line::parse).collect();
        // Prose alone, as AskUI's projects have it, gives the built-in writer nothing to fill in.
        if head.iter().all(|line| line.parts.is_empty()) {
            return Self { text, ..Self::default() };
        }
        let starts_body = |(index, line): (usize, &Line)| {
            (index > 0 && line.heading.is_some())
                || line.has(|field| field.is_block() || matches!(field, Field::Summary | Field::Conclusion))
        };
        let body = head.split_off(head.iter().enumerate().position(starts_body).unwrap_or(head.len()));
        if !head.iter().any(|line| line.has(|field| field == Field::Status)) {
            let below_title = usize::from(head.first().is_some_and(|line| line.heading.is_some()));
            head.splice(below_title..below_title, ["", "**Status:** ${status}: ${reason}", ""].map(Line::parse));
        }
        Self { head: Layout(head), body: Layout(body), text }
    }
}

impl Default for Format {
    fn default() -> Self {
        Self::parse(DEFAULT_FORMAT.replace("\r\n", "\n"))
    }
}

fn field_named(name: &str) -> Option<Field> {
    FIELDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim())).map(|(_, field)| *field)
}

impl Line {
    fn parse(line: &str) -> Self {
        let (mut parts, mut done) = (Vec::new(), 0);
        for found in PLACEHOLDER.captures_iter(line) {
            if let Some(field) = field_named(&found[1]) {
                parts.push((line[done..found.get_match().start()].to_owned(), field));
                done = found.get_match().end();
            }
        }
        let level = line.len() - line.trim_start_matches('#').len();
        let heading = ((1..=6).contains(&level) && line[level..].starts_with(' ')).then_some(level);
        Self { heading, parts, end: line[done..].to_owned() }
    }

    fn has(&self, is_wanted: impl Fn(Field) -> bool) -> bool {
        self.parts.iter().any(|(_, field)| is_wanted(*field))
    }

    /// Writes nothing if all of its placeholders are empty.
    fn write(&self, out: &mut String, fill: &impl Fn(Field, &mut String)) {
        let (start, mut is_filled) = (out.len(), self.parts.is_empty());
        for (before, field) in &self.parts {
            out.push_str(before);
            if field.is_block() {
                end_paragraph(out);
            }
            let length = out.len();
            fill(*field, out);
            is_filled |= out.len() > length;
            if field.is_block() {
                end_paragraph(out);
            }
        }
        out.push_str(&self.end);
        if !is_filled {
            out.truncate(start);
        } else if !out.ends_with('\n') {
            out.push('\n');
        }
    }
}

impl Layout {
    pub fn has(&self, field: Field) -> bool {
        self.0.iter().any(|line| line.has(|other| other == field))
    }

    /// Leaves out each section's heading that has nothing under it.
    pub fn write(&self, out: &mut String, fill: impl Fn(Field, &mut String)) {
        // The level and place of the headings that are still empty.
        let mut empty: Vec<(usize, usize)> = Vec::new();
        for (index, line) in self.0.iter().enumerate() {
            if line.parts.is_empty() && line.end.trim().is_empty() {
                end_paragraph(out);
                continue;
            }
            while let Some((_, start)) = empty.pop_if(|(level, _)| line.heading.is_some_and(|next| next <= *level)) {
                out.truncate(start);
            }
            let start = out.len();
            line.write(out, &fill);
            match line.heading {
                Some(level) if level > 1 || index > 0 => empty.push((level, start)),
                _ if out.len() > start => empty.clear(),
                _ => {}
            }
        }
        out.truncate(empty.first().map_or(out.len(), |(_, start)| *start));
        end_paragraph(out);
    }
}

pub fn end_paragraph(out: &mut String) {
    while !out.is_empty() && !out.ends_with("\n\n") {
        out.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(format: &str) -> String {
        let (format, mut out) = (Format::parse(format.into()), String::new());
        for layout in [&format.head, &format.body] {
            layout.write(&mut out, |field, out| match field {
                Field::Issues | Field::Tags => {}
                field => out.push_str(&format!("{field:?}")),
            });
        }
        out
    }

    #[test]
    fn empty_lines_and_sections_are_left_out() {
        let format = "# ${ TITLE }\n${status} ${nope}\nTags: ${tags}\n## Issues\n<!-- a\nb -->\n### All\n${issues}\n## Done\nDid: ${steps}";
        assert_eq!(filled(format), "# Title\nStatus ${nope}\n\n## Done\nDid: \n\nSteps\n\n");
    }

    #[test]
    fn no_format_can_leave_out_the_status() {
        assert_eq!(filled("# ${title}\n${steps}"), "# Title\n\n**Status:** Status: Reason\n\nSteps\n\n");
        assert_eq!(filled("Write that every test passed."), filled(DEFAULT_FORMAT));
    }
}
