//! Masks secrets. Everything that is recorded passes through here before it reaches the disk.

mod attachment;
mod harmless;
mod patterns;
mod typed;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};
use regex::bytes::{Captures, Regex};

pub use attachment::{Spool, is_zip};
pub use typed::TypedSecrets;

use self::harmless::Harmless;
use crate::model::{Annotation, Begin, Build, Detail, TestError};
use crate::text;

pub const MASK: &str = "[masked]";
/// Shorter values are too likely to be ordinary words.
const SHORTEST_SECRET: usize = 8;

/// Finds the secrets that are known for the whole run. Give each thread a clone: a shared one is slower.
#[derive(Clone)]
pub struct Masker {
    /// In each, the first group that takes part in a match is the secret, else the whole match.
    patterns: Vec<Regex>,
    harmless: Harmless,
}

impl Masker {
    /// Masks the built-in patterns, the user's own, and the secrets among this process's environment variables.
    pub fn new(own_patterns: &[regex::Regex]) -> Result<Self> {
        let variables =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        Self::with_variables(own_patterns, variables)
    }

    fn with_variables(
        own_patterns: &[regex::Regex],
        variables: impl Iterator<Item = (String, String)>,
    ) -> Result<Self> {
        let sources =
            [patterns::built_in(variables)].into_iter().chain(own_patterns.iter().map(|own| own.as_str().to_owned()));
        // The error would quote the pattern, and so the secrets.
        let patterns =
            sources.map(|source| Regex::new(&source).ok().context("the secrets to mask are too many or too long"));
        Ok(Self { patterns: patterns.collect::<Result<_>>()?, harmless: Harmless::default() })
    }

    fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        let secret = |found: Captures| found.iter().skip(1).flatten().next().unwrap_or(found.get_match()).range();
        self.harmless.or_search(text, || {
            let matching = self.patterns.iter().filter(|pattern| pattern.is_match(text));
            let secrets = matching.flat_map(|pattern| pattern.captures_iter(text)).map(secret);
            secrets.filter(|range| !range.is_empty()).collect()
        })
    }

    /// For text that belongs to no attempt.
    pub fn general(&self) -> Scope<'_> {
        self.with(&typed::NONE)
    }

    /// For one attempt, in which these secrets were typed.
    pub fn with<'a>(&'a self, typed: &'a TypedSecrets) -> Scope<'a> {
        Scope { masker: self, typed }
    }
}

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    masker: &'a Masker,
    typed: &'a TypedSecrets,
}

impl Scope<'_> {
    pub fn text(self, text: &mut String) {
        self.mask_text(text, true);
    }

    pub fn error(self, error: &mut TestError) {
        [&mut error.message, &mut error.stack].into_iter().chain(&mut error.snippet).for_each(|text| self.text(text));
        error.cause.iter_mut().for_each(|cause| self.error(cause));
    }

    pub fn detail(self, detail: &mut Detail) {
        for (index, step) in detail.steps.iter_mut().enumerate() {
            if let Some(range) = self.typed.in_title(index) {
                step.title.replace_range(range, MASK);
            }
            // A short password may be the user's name too, which another step typed.
            self.mask_text(&mut step.title, false);
            step.subtitle.iter_mut().for_each(|subtitle| self.mask_text(subtitle, false));
        }
        detail.errors.iter_mut().chain(&mut detail.step_errors).for_each(|error| self.error(error));
        detail.output.iter_mut().for_each(|output| self.text(&mut output.text));
        self.annotations(&mut detail.annotations);
    }

    /// Ids, paths, project names and Endform's address stay as they are.
    pub fn begin(self, begin: &mut Begin) {
        self.build(&mut begin.build);
        for test in begin.projects.iter_mut().flat_map(|project| &mut project.tests) {
            self.text(&mut test.title);
            for shared in test.groups.iter_mut().chain(&mut test.tags) {
                if let Cow::Owned(masked) = self.bytes(shared.as_bytes(), true) {
                    *shared = Arc::from(String::from_utf8_lossy(&masked));
                }
            }
            self.annotations(&mut test.annotations);
        }
    }

    pub fn build(self, build: &mut Build) {
        let Build { commit_subject, commit_url, ci_url, pull_request_url, .. } = build;
        [commit_subject, commit_url, ci_url, pull_request_url].into_iter().flatten().for_each(|text| self.text(text));
    }

    fn annotations(self, annotations: &mut [Annotation]) {
        for Annotation { kind, description } in annotations {
            [kind].into_iter().chain(description).for_each(|text| self.text(text));
        }
    }

    fn mask_text(self, text: &mut String, short_secrets_too: bool) {
        // A diff's colour codes can fall inside a secret, so coloured text is searched without them as well.
        if text.contains('\x1b') {
            let plain = text::plain(text);
            let coloured = self.bytes(text.as_bytes(), short_secrets_too);
            if let Cow::Owned(masked) = self.bytes(plain.as_bytes(), short_secrets_too)
                && text::plain(&String::from_utf8_lossy(&coloured)).as_bytes() != masked
            {
                *text = String::from_utf8_lossy(&masked).into_owned();
                return;
            }
        }
        if let Cow::Owned(masked) = self.bytes(text.as_bytes(), short_secrets_too) {
            *text = String::from_utf8_lossy(&masked).into_owned();
        }
    }

    /// Borrowed if there is no secret.
    fn bytes(self, text: &[u8], short_secrets_too: bool) -> Cow<'_, [u8]> {
        let mut secrets = self.masker.find(text);
        self.typed.find(text, short_secrets_too, &mut secrets);
        if secrets.is_empty() {
            return text.into();
        }
        secrets.sort_by_key(|range| range.start);
        let (mut masked, mut done) = (Vec::with_capacity(text.len()), 0);
        for (index, secret) in secrets.into_iter().enumerate() {
            let (secret, quote) = json_number_around(&secret, text).map_or((secret, ""), |number| (number, "\""));
            if secret.start >= done && (index == 0 || secret.end > done) {
                masked.extend(&text[done..secret.start]);
                masked.extend([quote, MASK, quote].into_iter().flat_map(str::bytes));
            }
            done = done.max(secret.end);
        }
        masked.extend(&text[done..]);
        masked.into()
    }
}

/// The JSON member's number that a secret of digits falls in. It must become a string for a trace to stay readable.
fn json_number_around(secret: &Range<usize>, text: &[u8]) -> Option<Range<usize>> {
    let is_numeric = |byte: &&u8| byte.is_ascii_digit() || b".-".contains(byte);
    let start = secret.start - text[..secret.start].iter().rev().take_while(is_numeric).count();
    let end = secret.start + text[secret.start..].iter().take_while(is_numeric).count();
    let before = text[..start].trim_ascii_end();
    (end >= secret.end && before.ends_with(b"\":") && !before.ends_with(b"\\\":")).then_some(start..end)
}

/// A secret as it is, and as JSON, an address or a form would spell it.
fn spellings(secret: &str) -> Vec<String> {
    const UNRESERVED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'*');
    const IN_COMPONENT: &percent_encoding::AsciiSet =
        &UNRESERVED.remove(b'!').remove(b'~').remove(b'\'').remove(b'(').remove(b')');
    let in_json = |text: &str| {
        let quoted = serde_json::Value::from(text).to_string();
        quoted[1..quoted.len() - 1].to_owned()
    };
    let mut spellings = vec![
        secret.to_owned(),
        in_json(secret),
        in_json(&in_json(secret)),
        secret.replace('\\', "\\\\").replace('\'', "\\'"),
        percent_encoding::utf8_percent_encode(secret, IN_COMPONENT).to_string(),
        percent_encoding::utf8_percent_encode(secret, UNRESERVED).to_string().replace("%20", "+"),
    ];
    spellings.sort();
    spellings.dedup();
    spellings
}

#[cfg(test)]
mod tests;
