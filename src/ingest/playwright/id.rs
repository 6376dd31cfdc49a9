//! Playwright's test ids, for the sources that do not state them.

use itertools::Itertools;
use sha1::{Digest, Sha1};

/// `file` is relative to the project's folder. `titles` are the file relative to the root, the groups and the title.
pub fn test_id<'a>(file: &str, project: &str, titles: impl IntoIterator<Item = &'a str>, repeat: u32) -> String {
    let repeat = if repeat > 0 { format!(" (repeat:{repeat})") } else { String::new() };
    let name = format!("[project={project}]{}{repeat}", titles.into_iter().format("\x1e"));
    let hash = |text: &str| Sha1::digest(text)[..10].iter().fold(0, |hash, byte| hash << 8 | u128::from(*byte));
    format!("{:020x}-{:020x}", hash(file), hash(&name))
}
