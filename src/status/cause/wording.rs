//! An error's words without the parts that vary between tests and runs.

use regex::Captures;

use super::place::Place;
use crate::status::evidence::Evidence;
use crate::text;

/// Of the first line. A message can be a whole page on one line.
const SIGNIFICANT_CHARACTERS: usize = 500;

/// The kind and the first line of an error that is no assertion.
pub fn of_error(evidence: &Evidence, place: Option<&Place>) -> String {
    let statement = text::cut_end(evidence.statement(), SIGNIFICANT_CHARACTERS);
    // Which clock ran out first does not change what the call was waiting for.
    if let Some((call, said)) = evidence.call()
        && (said.starts_with("Timeout ") || said.starts_with("Test timeout "))
    {
        return format!("{call} timed out");
    }
    let unquoted = pattern!(r#""[^"]*"|\B'[^']*'|`[^`]*`|\{.*\}|<.*>"#).replace_all(&statement, |found: &Captures| {
        let quoted = &found[0][1..found[0].len() - 1];
        // A name from the code, as in `reading 'total'`, is no value. Without a place the words are all there is.
        let is_telling = place.is_none_or(|place| quoted.len() > 1 && place.line().contains(quoted));
        if is_telling { quoted } else { "*" }.to_owned()
    });
    format!("{}: {}", evidence.kind(), without_ids(&unquoted))
}

/// An assertion's headline without what it received.
pub fn without_values(headline: &str) -> String {
    without_ids(headline.split(", received").next().unwrap_or(headline))
}

/// Replaces each stretch of addresses, paths, dates and words with digits by one `*`.
pub fn without_ids(text: &str) -> String {
    let varying = pattern!(
        r"(?x)
        [a-z][a-z0-9+]*://\S+ | \S+@\S+ | (?:\B|[A-Z]:)[/\\]\S+
        | (?-u: [\w-]* \d [\w-]* | \b[a-f]{8,}\b | \b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|AM|PM)\b )"
    );
    pattern!(r"\*(?:[ .,:+/-]*\*)+").replace_all(&varying.replace_all(text, "*"), "*").into_owned()
}
