//! File names that stay the same from run to run, and that every system accepts.

use std::fmt::Write;

use crate::model::Test;

pub const FOLDER: &str = "tests";
/// Two of these leave room for the project's own path within Windows' 260 characters.
const SLUG_BYTES: usize = 56;

/// Relative to the report folder. The key makes it unique, whatever the slugs lose.
pub fn report_file(test: &Test) -> String {
    let mut path = format!("{FOLDER}/");
    // The end of a path tells most.
    push_slug(&mut path, &test.file[test.file.ceil_char_boundary(test.file.len().saturating_sub(SLUG_BYTES))..]);
    // Playwright's files have an extension, and so a dash. Any other name might be a device, such as `con`.
    if !path.contains('-') {
        path.push_str("_tests");
    }
    path.push('/');
    push_slug(&mut path, &test.title);
    let _ = write!(path, "{}{}.md", if path.ends_with('/') { "" } else { "-" }, test.key);
    path
}

/// In lower case, since some file systems tell no cases apart.
fn push_slug(path: &mut String, text: &str) {
    let start = path.len();
    for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        if path.len() > start {
            path.push('-');
        }
        path.extend(word.chars().flat_map(char::to_lowercase));
    }
    path.truncate(path.floor_char_boundary(start + SLUG_BYTES));
    path.truncate(path.trim_end_matches('-').len());
}
