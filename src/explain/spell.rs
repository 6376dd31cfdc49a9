//! Users' text in Markdown. A run has millions of steps, so what is plainly harmless skips the escaping.

use crate::format::document::markdown;

pub fn text(out: &mut String, text: &str) {
    let is_harmless = |byte: u8| byte.is_ascii_alphanumeric() || b" \"'(),".contains(&byte);
    if text.bytes().all(is_harmless) && text.starts_with(char::is_alphabetic) {
        out.push_str(text.trim_end());
    } else {
        out.push_str(&markdown::escape(text));
    }
}

pub fn code(out: &mut String, text: &str) {
    let is_harmless = |byte: u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'`' | b'|');
    if text.bytes().all(is_harmless) && !text.trim().is_empty() {
        out.extend(["`", text.trim(), "`"]);
    } else {
        out.push_str(&markdown::code(text));
    }
}

/// A paragraph of its own, cut to a length that people still read.
pub fn code_block(out: &mut String, text: &str) {
    const LIMIT: usize = 6000;
    out.extend([&markdown::code_block(&crate::text::cut_middle(&crate::text::plain(text), LIMIT)), "\n\n"]);
}
