//! An error in one line.

use crate::text;

/// The first line, with the locator and the values that Playwright puts further down.
pub fn headline(message: &str) -> String {
    let message = text::plain(message);
    let (body, call_log) = message.rsplit_once("\nCall log:\n").unwrap_or((&message, ""));
    let mut lines = body.lines().map(str::trim).filter(|line| !line.is_empty());
    let first = lines.next().unwrap_or("An error without a message");
    let first = first.strip_prefix("Error: ").unwrap_or(first);
    let first = first.split(" // ").next().filter(|_| first.starts_with("expect(")).unwrap_or(first);

    let mut facts: Vec<String> = Vec::new();
    for (label, value) in lines.take(8).filter_map(|line| line.split_once(": ")) {
        let value = text::cut_end(value.trim(), 80);
        match label.split(' ').next() {
            Some("Locator") => facts.push(value.into()),
            Some("Expected" | "Received") => facts.push(format!("{} {value}", label.to_lowercase())),
            Some("Error") if !facts.is_empty() => facts.push(value.trim_end_matches(':').into()),
            _ => {}
        }
    }
    let waited_for =
        call_log.lines().map(|line| line.trim_start_matches([' ', '-'])).find(|line| line.starts_with("waiting for "));
    // An assertion's log tells of other waits, such as for fonts.
    if facts.is_empty() && !first.contains("expect(") {
        facts.extend(waited_for.filter(|line| !first.contains(&line["waiting for ".len()..])).map(Into::into));
    }
    let line = if facts.is_empty() {
        first.to_owned()
    } else {
        format!("{}: {}", first.trim_end_matches(['.', ':']), facts.join(", "))
    };
    text::cut_end(&line, 300).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_headline_says_what_was_wanted_and_what_was_there() {
        let value = "Error: expect(received).toBe(expected) // Object.is equality\n\nExpected: 200\nReceived: 503";
        assert_eq!(headline(value), "expect(received).toBe(expected): expected 200, received 503");
        let action =
            "TimeoutError: locator.click: Timeout 400ms exceeded.\nCall log:\n  - waiting for locator('#pay')\n";
        assert_eq!(
            headline(action),
            "TimeoutError: locator.click: Timeout 400ms exceeded: waiting for locator('#pay')"
        );
    }
}
