//! Text as people read it: without colour codes, cut to size, with durations and times spelt out.

use std::borrow::Cow;
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;

static COLOUR_OR_CONTROL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f\x7f-\x9f\u{fffe}\u{ffff}]",
    )
    .expect("a valid pattern")
});

/// Drops colour codes and every control character but newline and tab. The result is valid in XML.
pub fn plain(text: &str) -> Cow<'_, str> {
    // Reports pass millions of short texts through here, and starting a search costs more than this look.
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.into();
    }
    COLOUR_OR_CONTROL.replace_all(text, "")
}

/// [`plain`] text on one line.
pub fn one_line(text: &str) -> Cow<'_, str> {
    match plain(text) {
        text if text.contains(['\n', '\t']) => text.split_whitespace().collect::<Vec<_>>().join(" ").into(),
        text => text,
    }
}

/// Breaks up what GitHub Actions and Azure Pipelines would take for a command in a job's log.
pub fn for_log(text: &str) -> Cow<'_, str> {
    static COMMAND: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^([^\S\n]*:)(:)|(##)((?i-u:vso)?\[)").expect("a valid pattern"));
    COMMAND.replace_all(text, "$1$3 $2$4")
}

/// Keeps the first `limit` characters and marks the cut with an ellipsis.
pub fn cut_end(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()).into(),
        None => text.into(),
    }
}

/// Keeps both ends, `limit` bytes in all, and says how much is gone.
pub fn cut_middle(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let head = text.floor_char_boundary(limit / 2);
    let tail = text.ceil_char_boundary(text.len() - limit / 2);
    let gone = text[head..tail].chars().count();
    format!("{}\n[… {} cut …]\n{}", &text[..head], plural(gone, "character"), &text[tail..]).into()
}

/// `1234567` as `1,234,567`.
pub fn number(value: usize) -> String {
    indicatif::HumanCount(value as u64).to_string()
}

/// `1 test`, `2 tests`.
pub fn plural(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// `850 ms`, `4.2 s`, `3 min 05 s`, `1 h 12 min`.
pub fn duration(millis: u64) -> String {
    let seconds = millis / 1000;
    match seconds {
        0 => format!("{millis} ms"),
        1..60 => format!("{seconds}.{} s", millis % 1000 / 100),
        60..3600 => format!("{} min {:02} s", seconds / 60, seconds % 60),
        _ => format!("{} h {:02} min", seconds / 3600, seconds % 3600 / 60),
    }
}

/// Epoch milliseconds as a timestamp; a value outside the calendar reads as the epoch.
pub fn timestamp(epoch_millis: i64) -> Timestamp {
    Timestamp::from_millisecond(epoch_millis).unwrap_or_default()
}

/// `2026-09-22 14:13 UTC`. Reports travel, so they never use the writer's time zone.
pub fn time(epoch_millis: i64) -> String {
    timestamp(epoch_millis).strftime("%Y-%m-%d %H:%M UTC").to_string()
}

/// `2026-09-22T14:13:20.000Z`.
pub fn iso_time(epoch_millis: i64) -> String {
    format!("{:.3}", timestamp(epoch_millis))
}

/// Whether a report may make a link of it: `javascript:` and `file:` addresses stay text.
pub fn is_web_url(text: &str) -> bool {
    let has_scheme = |scheme: &str| text.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    (has_scheme("https://") || has_scheme("http://")) && !text.contains(|c: char| c.is_whitespace() || c.is_control())
}

/// The choice that `name` most resembles.
pub fn nearest<'a>(name: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let likeness = |choice: &str| strsim::jaro_winkler(&name, &choice.to_lowercase());
    choices.into_iter().map(|choice| (likeness(choice), choice)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_text_keeps_words_and_line_breaks() {
        assert_eq!(plain("\x1b[31mred\x1b[39m\r\n\0né\x1b"), "red\nné");
        assert_eq!(one_line("a\n  b\tc"), "a b c");
    }

    #[test]
    fn cuts_fall_between_characters() {
        assert_eq!(cut_end("ééé", 2), "éé…");
        assert_eq!(cut_middle("éééééé", 6), "é\n[… 4 characters cut …]\né");
    }

    #[test]
    fn durations_never_round_up_into_the_next_unit() {
        let spelt = [999, 59_999, 185_000, 4_320_000].map(duration);
        assert_eq!(spelt, ["999 ms", "59.9 s", "3 min 05 s", "1 h 12 min"]);
    }

    #[test]
    fn only_web_addresses_become_links() {
        assert!(is_web_url("HTTPS://example.com/a?b"));
        assert!(!is_web_url("javascript:alert(1)//https://"));
        assert!(!is_web_url("https://example.com and more"));
    }
}
