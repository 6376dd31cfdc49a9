//! Users' text as Markdown that shows it and does nothing else, on GitHub too.

use std::borrow::Cow;
use std::sync::LazyLock;

use itertools::Itertools;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use regex::{Captures, Regex};

use crate::text;

/// GitHub finds addresses, mentions, references, emoji and formulas after backslashes are gone, so only a code span
/// stops it. Everything else takes a backslash.
static ACTIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?x)
        (?<span> (?: (?: [A-Za-z][A-Za-z0-9+.-]*:// | (?i-u:www)\. ) [^\s`|<>'\x22\]]*
                   | [A-Za-z0-9_.+/-]* (?: @[A-Za-z0-9_.-] | \#[0-9] ) (?: :?[A-Za-z0-9_./-] )*
                   | (?-u:\b) (?i-u:gh)-[0-9]+
                   | :[a-z0-9_+-]*[a-z][a-z0-9_+-]*: | :(?:[+-]1|100|1234):
                   | \$[^\s`|<>'\x22\]]* )+ )
        | _+ | [\\`*\[\]<|~&]",
    )
    .expect("a valid pattern")
});

/// What starts a heading, quotation, list or rule.
static BLOCK_START: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[#>]|[-+](?:\s|$)|[-=:][-=:\s]*$|[0-9]{1,9}[.)](?:\s|$))").expect("a valid pattern")
});

const UNSAFE_IN_URL: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'(')
    .add(b')')
    .add(b'<')
    .add(b'>')
    .add(b'|')
    .add(b'\\')
    .add(b'`')
    .add(b'"')
    .add(b'[')
    .add(b']');

/// Text for a paragraph, heading, list item or table cell. The result is one line: line breaks become `<br>`.
pub fn escape(text: &str) -> String {
    let plain = text::plain(text);
    let mut escaped = plain.trim().lines().map(|line| escape_line(line.trim())).join("<br>");
    if let Some(start) = BLOCK_START.find(&escaped) {
        let mark = start.as_str().find(|c: char| !c.is_ascii_digit()).unwrap_or_default();
        escaped.insert(mark, '\\');
    }
    // A heading would drop them.
    let before_hashes = escaped.trim_end_matches('#');
    if before_hashes.len() < escaped.len() && before_hashes.ends_with([' ', '\t']) {
        escaped.insert(before_hashes.len(), '\\');
    }
    escaped
}

fn escape_line(line: &str) -> Cow<'_, str> {
    ACTIVE.replace_all(line, |found: &Captures| {
        let whole = found.get_match();
        let (before, after) = (line[..whole.start()].chars().next_back(), line[whole.end()..].chars().next());
        let between = |test: fn(char) -> bool| before.is_some_and(test) && after.is_some_and(test);
        match whole.as_str() {
            span if found.name("span").is_some() => format!("`{span}`"),
            "*" | "~" | "<" | "&" if between(|c| c == ' ') => whole.as_str().to_owned(),
            marks if marks.starts_with('_') && between(char::is_alphanumeric) => marks.to_owned(),
            marks => marks.chars().flat_map(|mark| ['\\', mark]).collect(),
        }
    })
}

/// Text in a fixed-width face, on one line as with [`escape`].
pub fn code(text: &str) -> String {
    let span = |line: &str| match line {
        "" => String::new(),
        // A pipe needs a backslash in a table's code span and must have none elsewhere, so it stays outside.
        _ if line.contains('|') => line.split('|').map(code_span).join("\\|"),
        _ => code_span(line),
    };
    text::plain(text).trim().lines().map(span).join("<br>")
}

fn code_span(text: &str) -> String {
    if text.trim().is_empty() {
        return text.to_owned();
    }
    let ticks = "`".repeat(longest_backtick_run(text) + 1);
    let pad = if ticks.len() > 1 || (text.starts_with(' ') && text.ends_with(' ')) { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// A fenced block that `text` cannot close. It starts and ends a line, and has no final line break.
pub fn code_block(text: &str) -> String {
    let text = text::plain(text);
    let fence = "`".repeat(longest_backtick_run(&text).max(2) + 1);
    format!("{fence}text\n{}\n{fence}", text.trim_matches('\n'))
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or_default()
}

/// A link if `url` is a web address, else the text alone.
pub fn link(text: &str, url: &str) -> String {
    if text::is_web_url(url) { format!("[{}]({})", escape(text), destination(url)) } else { escape(text) }
}

/// An address or relative path, fit to stand between a link's parentheses.
pub fn destination(url: &str) -> String {
    utf8_percent_encode(url, UNSAFE_IN_URL).to_string()
}
