//! The secrets that one attempt typed into password-like fields.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;

use super::patterns::SECRET_FIELD;
use super::{MASK, SHORTEST_SECRET, spellings};
use crate::model::{Category, Detail};
use crate::text;

pub(super) static NONE: TypedSecrets = TypedSecrets { titles: Vec::new(), needles: Vec::new(), secrets: Vec::new() };

/// Where a log, a trace or an excerpt shows a value being typed: what comes before it, and after.
const TYPING: [(&str, &str); 11] = [
    ("fill(\"", "\""),
    ("fill('", "'"),
    ("fill(\\\"", "\\\""),
    ("type(\"", "\""),
    ("type(\\\"", "\\\""),
    ("Sequentially('", "'"),
    ("Fill \\\"", "\\\""),
    ("Type \\\"", "\\\""),
    ("\"value\":\"", "\""),
    ("\"text\":\"", "\""),
    ("\"__playwright_value_\":\"", "\""),
];

static FIELD: LazyLock<Regex> = LazyLock::new(|| pattern(SECRET_FIELD));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

#[derive(Default)]
pub struct TypedSecrets {
    /// The steps that typed one, and where it is in their title.
    titles: Vec<(usize, Range<usize>)>,
    needles: Vec<Needle>,
    secrets: Vec<String>,
}

struct Needle {
    text: String,
    /// The part of `text` that is the secret. Only a short secret has anything around it.
    secret: Range<usize>,
}

impl TypedSecrets {
    pub fn of(detail: &Detail) -> Self {
        let mut typed = Self::default();
        typed.add_from_steps(detail);
        for error in detail.errors.iter().chain(&detail.step_errors) {
            typed.add_from_error(&error.message);
        }
        typed
    }

    fn add_from_steps(&mut self, detail: &Detail) {
        // The locator is the subtitle in newer Playwrights, and follows the text in older ones.
        static TYPING_TITLE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r#"(?s)^(?:Fill|Type|Insert) "(.*?)"( (?:locator|getBy|frameLocator|internal:).*)?$"#)
        });
        let mut last_target = "";
        for (index, step) in detail.steps.iter().enumerate().filter(|(_, step)| step.category == Category::Action) {
            if self.add_from_call(index, &step.title, last_target) {
                continue;
            }
            let is_typing = ["Fill \"", "Type \"", "Insert \""].iter().any(|start| step.title.starts_with(start));
            let Some(found) = is_typing.then(|| TYPING_TITLE.captures(&step.title)).flatten() else {
                last_target = step.subtitle.as_deref().unwrap_or(&step.title);
                continue;
            };
            // The keyboard and element handles name no field: they type where the step before them was.
            last_target =
                step.subtitle.as_deref().or(found.get(2).map(|locator| locator.as_str())).unwrap_or(last_target);
            let logged_as_password =
                detail.error_of(step).is_some_and(|error| error.message.contains("type=\"password\""));
            if let Some(value) = found.get(1).filter(|value| !value.is_empty())
                && (logged_as_password || FIELD.is_match(last_target))
            {
                self.titles.push((index, value.range()));
                self.add(value.as_str());
            }
        }
    }

    /// Up to 1.52, a step's title is the call. Returns whether it is one that types.
    fn add_from_call(&mut self, index: usize, title: &str, last_target: &str) -> bool {
        static CALL: LazyLock<Regex> = LazyLock::new(|| {
            pattern(concat!(
                r"(?s)^(?:locator\.fill\((?<unaimed>.+)|(?:keyboard|elementHandle)\.(?:type|insertText)\((?<focused>.+)",
                r"|(?<field>\w+\.(?:.+\)\.(?:type|pressSequentially)\(|(?:type|pressSequentially)\(.+?, ))(?<aimed>.+))\)$"
            ))
        });
        let is_call = title.starts_with(|c: char| c.is_ascii_lowercase()) && title.ends_with(')');
        let Some(found) = (is_call && CALL.is_match(title)).then(|| CALL.captures(title)).flatten() else {
            return false;
        };
        if let Some(value) = found.name("unaimed") {
            // `locator.fill(…)` names no field, so any value may be a password.
            self.titles.push((index, value.range()));
        } else if let Some(value) = found.name("aimed").or(found.name("focused"))
            && FIELD.is_match(found.name("field").map_or(last_target, |field| field.as_str()))
        {
            self.titles.push((index, value.range()));
            self.add(value.as_str());
        }
        true
    }

    /// Where steps do not tell what was typed, a failed action's log does, or a failed check of the field's value.
    fn add_from_error(&mut self, message: &str) {
        static TYPED: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"(?m)^[\s-]*(?:(?:\w+\.)?(?:fill|type)\("(.*)"\)|unexpected value "(.*)")$"#));
        let checks_value = message.contains("toHaveValue");
        if !checks_value && !message.contains("fill(\"") && !message.contains("type(\"") {
            return;
        }
        let message = text::plain(message);
        let names_the_field = |line: &&str| line.contains("waiting for ") || line.contains("resolved to ");
        if message.lines().filter(names_the_field).any(|line| FIELD.is_match(line)) {
            let values = TYPED
                .captures_iter(&message)
                .filter_map(|found| found.get(1).or(found.get(2).filter(|_| checks_value)));
            values.for_each(|value| self.add(value.as_str()));
        }
    }

    /// A trace tells more than the steps do: which inputs are of type password, and the values of cookies.
    pub(super) fn add_from_trace(&mut self, json_lines: &[u8]) {
        const STRING: &str = r#""(?:[^"\\]|\\.)*""#;
        static OBJECTS: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
            let members = format!(r#"(?:{STRING}|[^{{}}"])*"#);
            let source =
                format!(r#"(?:\["INPUT",|"params":)(\{{{members}\}})|"cookies":(\[\{{(?:{STRING}|[^\]"])*\])"#);
            regex::bytes::Regex::new(&source).expect("a valid pattern")
        });
        for found in OBJECTS.captures_iter(json_lines) {
            let Some(json) = found.get(1).or(found.get(2)) else { continue };
            let Ok(value) = serde_json::from_slice::<serde_json::Value>(json.as_bytes()) else { continue };
            let member = |name: &str| value[name].as_str();
            if member("type").is_some_and(|kind| kind.eq_ignore_ascii_case("password")) {
                member("__playwright_value_").into_iter().for_each(|secret| self.add(secret));
            } else if member("selector").is_some_and(|selector| FIELD.is_match(selector)) {
                member("value").or(member("text")).into_iter().for_each(|secret| self.add(secret));
            }
            // Shorter cookies are settings, such as a language or a theme.
            let cookies = value.as_array().into_iter().flatten().filter_map(|cookie| cookie["value"].as_str());
            cookies.filter(|cookie| cookie.len() >= 2 * SHORTEST_SECRET).for_each(|cookie| self.add(cookie));
        }
    }

    fn add(&mut self, secret: &str) {
        if secret.trim().is_empty() || secret == MASK || self.secrets.iter().any(|known| known == secret) {
            return;
        }
        self.secrets.push(secret.to_owned());
        let surroundings: &[_] = if secret.chars().count() >= SHORTEST_SECRET { &[("", "")] } else { &TYPING };
        for spelling in spellings(secret) {
            self.needles.extend(surroundings.iter().map(|(before, after)| Needle {
                text: format!("{before}{spelling}{after}"),
                secret: before.len()..before.len() + spelling.len(),
            }));
        }
    }

    pub(super) fn in_title(&self, step: usize) -> Option<Range<usize>> {
        let position = self.titles.binary_search_by_key(&step, |(index, _)| *index).ok()?;
        Some(self.titles[position].1.clone())
    }

    pub(super) fn find(&self, text: &[u8], short_secrets_too: bool, found: &mut Vec<Range<usize>>) {
        for needle in &self.needles {
            if needle.text.len() <= text.len() && (short_secrets_too || needle.secret.start == 0) {
                let starts = memmem::find_iter(text, &needle.text);
                found.extend(starts.map(|start| start + needle.secret.start..start + needle.secret.end));
            }
        }
    }
}
