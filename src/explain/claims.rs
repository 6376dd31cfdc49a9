//! Finds where a model's reply states the whole test's status, as opposed to a step's.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::{Status, Test};

/// `Status: PASSED`. In lower case the word must end its phrase, or `Result: failed to load` would count.
static LABELLED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?x) ^\W* (?<whole>(?i:(?:overall|final|test|case)\s+)+)? (?i:status|result|verdict|outcome) \W+ (?:is\W+)?
          (?: (?<loud>PASS(?:ED)?|FAIL(?:ED)?|WARN(?:ING)?|BROKEN|SKIPPED) \b
            | (?<quiet>(?i:pass(?:ed)?|fail(?:ed)?|warn(?:ing)?|broken|skipped)) \s*(?:[^\w\s]|$) )",
    )
    .expect("a valid pattern")
});

/// `The test passed.`
static SENTENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?xi) (?:^|[.!:,]\s) (?:the|this)\ test\ (?:case\ )? (?:(?:has|is|was|actually|clearly)\ )*
          (?: (?<pass>passed|succeeded|successful) | failed ) (?:\ successfully)? \s*(?:[.!]|$)",
    )
    .expect("a valid pattern")
});

static ABOUT_A_PART: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\b(?:steps?|(?:pre|post)-?conditions?|attempts?)\b").expect("a valid pattern"));

#[derive(Default)]
pub struct Claims {
    stated: Vec<Status>,
    /// For each sentence, whether it says that the test passed.
    told: Vec<bool>,
    is_about_a_part: bool,
    /// Until the first line under it, which may be its value.
    heading: Option<String>,
}

impl Claims {
    pub fn heading(&mut self, level: usize, words: String) {
        self.is_about_a_part = level > 2 || ABOUT_A_PART.is_match(&words);
        self.read(&words, false);
        self.heading = Some(words);
    }

    pub fn line(&mut self, words: &str, is_in_a_step: bool) {
        if words.trim().is_empty() {
            return;
        }
        if let Some(heading) = self.heading.take() {
            self.read(&format!("{heading}: {words}"), is_in_a_step);
        }
        self.read(words, is_in_a_step);
        self.is_about_a_part |= ABOUT_A_PART.find(words).is_some_and(|found| found.start() == 0);
    }

    /// What the reply calls the test, if that is not what was recorded.
    pub fn contradiction(&self, test: &Test) -> Option<Status> {
        let stated = self.stated.iter().copied().find(|status| *status != test.status);
        // In plain words a BROKEN test failed too, and so did a flaky one or one that was meant to.
        let plainly_passed = test.status == Status::Passed && test.reason == "Passed";
        stated.or_else(|| match () {
            () if test.status.is_failure() && self.told.contains(&true) => Some(Status::Passed),
            () => (plainly_passed && self.told.contains(&false)).then_some(Status::Failed),
        })
    }

    fn read(&mut self, words: &str, is_in_a_step: bool) {
        let is_about_the_test = !is_in_a_step && !self.is_about_a_part;
        let labelled = LABELLED.captures(words).filter(|found| is_about_the_test || found.name("whole").is_some());
        let word = labelled.and_then(|found| found.name("loud").or(found.name("quiet")));
        let named = |word: &str| Status::ALL.into_iter().find(|status| status.name().starts_with(&word.to_lowercase()));
        self.stated.extend(word.and_then(|word| named(word.as_str())));
        if is_about_the_test {
            self.told.extend(SENTENCE.captures_iter(words).map(|found| found.name("pass").is_some()));
        }
    }
}
