//! Keeps the page in ASCII. One wider character makes Chromium decode all its megabytes at two bytes each.

/// For HTML whose inline styles and scripts are ASCII already, since references mean nothing in those.
pub fn html(text: &str) -> String {
    escaped(text, |code| format!("&#{code};"))
}

/// For our own scripts, which use no character beyond four hex digits.
pub fn script(text: &str) -> String {
    escaped(text, |code| format!("\\u{code:04x}"))
}

fn escaped(text: &str, escape: fn(u32) -> String) -> String {
    let mut ascii = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_ascii() { ascii.push(character) } else { ascii += &escape(character.into()) }
    }
    ascii
}
