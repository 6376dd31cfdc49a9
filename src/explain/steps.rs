//! The lists of a report: the numbered steps, and the hooks around them.

use std::fmt::Write;

use itertools::Itertools;

use super::built_in::Subject;
use super::format::end_paragraph;
use super::outline::{Phase, Row};
use super::screenshots::Place;
use super::spell;
use crate::model::{Category, Status, TestError};
use crate::{status, text};

/// Beyond these, only the steps that did not pass are listed.
const INNER_STEPS: usize = 50;
const DEEPEST_INDENT: usize = 8;
const TITLE_LIMIT: usize = 300;
const VALUE_LIMIT: usize = 500;

impl Subject<'_> {
    pub(super) fn write_steps(&self, out: &mut String) {
        let mut number = 0;
        for rows in self.outline.groups(Phase::Test) {
            number += 1;
            let indent = write_number(out, number);
            write_group(out, &self.outline.rows[rows], indent);
            self.write_screenshots(out, Place::Step(number), indent);
        }
        if self.outline.failed_between_steps {
            let indent = write_number(out, number + 1);
            let _ = writeln!(out, "**{}** Outside any recorded step", self.test.status);
            write_outcome(out, indent, "the test runs to its end", &self.test.reason);
            self.write_screenshots(out, Place::Step(number + 1), indent);
        } else if number == 0 {
            out.push_str("No step was recorded.\n");
        }
    }

    pub(super) fn write_hooks(&self, out: &mut String, phase: Phase) {
        // Playwright's own fixtures have no place in the tests' source, and one line is enough for them.
        let is_routine = |Row { step, status, .. }: &Row| {
            step.category == Category::Fixture && step.location.is_none() && *status == Status::Passed
        };
        let groups = || self.outline.groups(phase).map(|rows| &self.outline.rows[rows]);
        let start = out.len();
        for rows in groups().filter(|rows| is_routine(&rows[0])) {
            out.push_str(if out.len() == start { "- **PASSED** Fixtures: " } else { ", " });
            let title = &rows[0].step.title;
            spell::text(out, title.rsplit(' ').next().unwrap_or(title).trim_matches('"'));
        }
        if out.len() > start {
            out.push('\n');
        }
        for rows in groups().filter(|rows| !is_routine(&rows[0])) {
            out.push_str("- ");
            write_group(out, rows, 2);
        }
        if out.len() == start {
            out.push_str("No hook or fixture was recorded.\n");
        }
        self.write_screenshots(out, Place::Hooks(phase), 0);
    }

    pub(super) fn write_screenshots(&self, out: &mut String, place: Place, indent: usize) {
        let mut screenshots = self.screenshots.iter().filter(|screenshot| screenshot.place == place).peekable();
        if screenshots.peek().is_some() {
            end_paragraph(out);
            let images = screenshots.map(|screenshot| screenshot.markdown()).collect_vec();
            if images.len() > 1 {
                let _ = write!(out, "{:indent$}Expected, then actual:\n\n", "");
            }
            let _ = write!(out, "{:indent$}{}\n\n", "", images.join(" "));
        }
    }
}

/// Returns how far the item's further lines are indented.
fn write_number(out: &mut String, number: usize) -> usize {
    let start = out.len();
    let _ = write!(out, "{number}. ");
    out.len() - start
}

/// A list item after its marker, with the steps within it.
fn write_group(out: &mut String, rows: &[Row], indent: usize) {
    let mut left_out = 0;
    // The depth of each listed parent, since a gap in the indents would start a code block.
    let mut parents: Vec<usize> = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        if index > INNER_STEPS && row.status == Status::Passed {
            left_out += 1;
            continue;
        }
        parents.truncate(parents.partition_point(|depth| *depth < row.depth));
        let within = indent + 2 * parents.len().min(DEEPEST_INDENT);
        if index > 0 {
            out.extend(std::iter::repeat_n(' ', within - 2));
            out.push_str("- ");
        }
        write_row(out, row, within);
        parents.push(row.depth);
    }
    if left_out > 0 {
        let _ = writeln!(out, "{:indent$}- {} that passed", "", text::plural(left_out, "more step"));
    }
}

fn write_row(out: &mut String, row: &Row, indent: usize) {
    let emphasis = if row.depth == 0 || row.status != Status::Passed { "**" } else { "" };
    out.push_str(emphasis);
    out.extend(row.status.name().chars().map(|letter| letter.to_ascii_uppercase()));
    out.extend([emphasis, " "]);
    write_action(out, row);
    match row.step.duration {
        Some(duration) if row.depth == 0 => out.extend([" (", &text::duration(duration), ")"]),
        Some(_) => {}
        None => out.push_str(" (never ended)"),
    }
    out.push('\n');
    if let Some(error) = row.error {
        let (expected, actual) = expected_and_actual(error, row.step.category);
        write_outcome(out, indent, &expected, &actual);
    }
}

pub(super) fn write_action(out: &mut String, row: &Row) {
    spell::text(out, &cut(&row.step.title));
    if let Some(subtitle) = &row.step.subtitle {
        out.push(' ');
        spell::code(out, &cut(subtitle));
    }
}

fn cut(title: &str) -> std::borrow::Cow<'_, str> {
    if title.len() > TITLE_LIMIT { text::cut_end(title, TITLE_LIMIT) } else { title.into() }
}

fn write_outcome(out: &mut String, indent: usize, expected: &str, actual: &str) {
    for (label, value) in [("Expected", expected), ("Actual", actual)] {
        let _ = write!(out, "{:indent$}- **{label}:** ", "");
        spell::text(out, &text::cut_end(value, VALUE_LIMIT));
        out.push('\n');
    }
}

/// The values that a matcher printed, the two sides of its diff, or else the error in one line.
fn expected_and_actual(error: &TestError, category: Category) -> (String, String) {
    let message = text::plain(&error.message);
    let lines = || message.lines().take_while(|line| !line.eq_ignore_ascii_case("Call log:"));
    let is_diff = |line: &str| line.starts_with("+ Received");
    let value = |label: &str, sign: char| {
        let labelled = lines().filter_map(|line| line.strip_prefix(label)?.split_once(": ")).next();
        let of_diff = lines().skip_while(|line| !is_diff(line)).skip(1).filter_map(|line| line.strip_prefix(sign));
        match labelled {
            _ if lines().any(is_diff) => Some(of_diff.map(str::trim).join("\n")).filter(|side| !side.is_empty()),
            Some((kind, value)) => Some(format!("{kind} {}", value.trim()).trim().to_owned()),
            None => None,
        }
    };
    let hoped_for = if category == Category::Expect { "the assertion holds" } else { "the step completes" };
    (
        value("Expected", '-').unwrap_or_else(|| hoped_for.into()),
        value("Received", '+').unwrap_or_else(|| status::headline(&message)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sides(message: &str) -> [String; 2] {
        expected_and_actual(&TestError { message: message.into(), ..TestError::default() }, Category::Expect).into()
    }

    #[test]
    fn expected_and_actual_come_from_values_or_a_diff() {
        assert_eq!(
            sides("Error: no\n\nExpected length: 3\nReceived length: 2\nReceived array: []"),
            ["length 3", "length 2"]
        );
        let diff = "Error: no\n\n- Expected  - 1\n+ Received  + 1\n\n  Object {\n-   \"n\": 3,\n+   \"n\": 2,\n  }";
        assert_eq!(sides(diff), ["\"n\": 3,", "\"n\": 2,"]);
        assert_eq!(sides("Error: sizes differ\nCall log:\nExpected: 1"), ["the assertion holds", "sizes differ"]);
    }
}
