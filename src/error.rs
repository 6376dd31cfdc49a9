//! Errors and notices as people meet them.

use std::fmt::Display;
use std::io::Write;

use itertools::Itertools;

use crate::text;

/// The command was called wrongly (exit code 2), as opposed to being unable to do its job.
#[derive(Debug)]
pub struct Usage(pub String);

impl Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

/// Says that `name` is no known `kind`, with the nearest choice and, when they are few, all of them.
pub fn unknown<S: AsRef<str>>(kind: &str, name: &str, choices: impl IntoIterator<Item = S>) -> String {
    const LISTED_AT_MOST: usize = 40;
    let choices: Vec<S> = choices.into_iter().collect();
    let choices: Vec<&str> = choices.iter().map(AsRef::as_ref).collect();
    let mut message = format!("unknown {kind} `{name}`");
    if let Some(nearest) = text::nearest(name, choices.iter().copied()) {
        message += &format!("; did you mean `{nearest}`?");
    }
    if (2..=LISTED_AT_MOST).contains(&choices.len()) {
        message += &format!(" The choices are: {}", choices.iter().join(", "));
    }
    message
}

/// Prints one line to stderr. A closed stderr is no reason to stop writing reports.
pub fn notice(message: impl Display) {
    let line = format!("runform: {}\n", text::for_log(&text::plain(&message.to_string())));
    let _ = std::io::stderr().write_all(line.as_bytes());
}
