//! What can be known of an error: its kind, the step that raised it, and the parts that Playwright itself wrote.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::{Category, Detail, FinishedAttempt, Step, TestError};
use crate::text;

pub struct Evidence<'a> {
    /// Without colour codes.
    message: String,
    /// The index of the innermost step that carries the error.
    pub raiser: Option<usize>,
    detail: &'a Detail,
    /// It has the coloured `expect(…)` hint, which no page and no value produces.
    has_matcher_hint: bool,
    /// There are no steps but `test.step`s, or a quarantine has cleared their errors.
    steps_are_silent: bool,
}

impl<'a> Evidence<'a> {
    pub fn of(error: &TestError, attempt: &'a FinishedAttempt) -> Self {
        let detail = &attempt.detail;
        let raiser = raiser(error, detail);
        // Test code may have reworded the error on its way out; the step has it as it was raised.
        let error = raiser
            .and_then(|index| detail.error_of(&detail.steps[index]))
            .filter(|raised| !same_message(raised, error))
            .unwrap_or(error);
        let steps_are_silent = detail.steps.iter().all(|step| step.category == Category::Step)
            || (attempt.quarantine.is_some() && detail.step_errors.is_empty());
        Self { steps_are_silent, ..Self::raised_by(error, raiser, detail) }
    }

    pub fn raised_by(error: &TestError, raiser: Option<usize>, detail: &'a Detail) -> Self {
        let is_hint = |line: &str| line.trim_start_matches("Error: ").starts_with("\x1b[2mexpect(");
        let has_matcher_hint = error.message.lines().take(3).any(is_hint);
        Self {
            message: text::plain(&error.message).into_owned(),
            raiser,
            detail,
            has_matcher_hint,
            steps_are_silent: false,
        }
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    pub fn step(&self) -> Option<&'a Step> {
        self.detail.steps.get(self.raiser?)
    }

    /// `TypeError` in `TypeError: x is not a function`.
    pub fn kind(&self) -> &str {
        split_kind(&self.message).0
    }

    /// The first line, after the kind.
    pub fn statement(&self) -> &str {
        split_kind(&self.message).1.lines().next().unwrap_or_default()
    }

    /// Playwright's `expect` raised it. Wording counts only where no step can testify.
    pub fn is_from_expect(&self) -> bool {
        static WORDING: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)\A(?:.*\n\n)?(?:Error: )?(?:Timed out \d+ms waiting for )?(?:expect\(\w*\)\.|Screenshot comparison failed)").expect("a valid pattern")
        });
        match self.step().map(|step| step.category) {
            Some(Category::Expect) => true,
            Some(Category::Action) => false,
            _ => self.has_matcher_hint || (self.steps_are_silent && WORDING.is_match(&self.message)),
        }
    }

    /// The call of Playwright's API that raised it, such as `locator.click`, and what that call said.
    pub fn call(&self) -> Option<(&str, &str)> {
        let (call, said) = self.statement().split_once(": ")?;
        let (object, method) = call.split_once('.')?;
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '$');
        // Getters, and calls in boxed fixtures, are reported as no step; their call log vouches for them.
        let is_vouched_for = self.step().is_some_and(|step| step.category == Category::Action)
            || self.kind() == "TimeoutError"
            || self.call_log().is_some()
            || self.steps_are_silent;
        (is_name(object) && is_name(method) && is_vouched_for).then(|| (call, said.trim_start_matches("Error: ")))
    }

    /// The lines that a matcher wrote about itself, which end where the received value begins.
    pub fn matcher_lines(&self) -> impl Iterator<Item = &str> {
        let quotes_a_value = |line: &str| {
            ["Received", "+ Received", "- Expected", "Call log:"].iter().any(|start| line.starts_with(start))
        };
        self.message.lines().take_while(move |line| !quotes_a_value(line))
    }

    pub fn last_of_call_log(&self) -> Option<&str> {
        Some(self.call_log()?.trim_end().lines().next_back()?.trim_start_matches([' ', '-']))
    }

    fn call_log(&self) -> Option<&str> {
        self.message.rsplit_once("\nCall log:\n").map(|(_, log)| log)
    }
}

/// Splits off a leading `SomeError: `, which `node:assert` follows with a code.
pub fn split_kind(message: &str) -> (&str, &str) {
    let is_kind = |kind: &str| {
        kind.chars().all(|c| c.is_ascii_alphanumeric()) && (kind.ends_with("Error") || kind.ends_with("Exception"))
    };
    match message.split_once(": ") {
        Some((start, rest)) if is_kind(start.split(" [").next().unwrap_or(start)) => {
            (start.split(' ').next().unwrap_or(start), rest)
        }
        _ => ("", message),
    }
}

pub fn same_message(a: &TestError, b: &TestError) -> bool {
    split_kind(&a.message).1 == split_kind(&b.message).1
}

/// Children follow their parents, so the last step that carries the error is the innermost.
fn raiser(error: &TestError, detail: &Detail) -> Option<usize> {
    let carrier = |is_it: &dyn Fn(&TestError) -> bool| {
        detail.steps.iter().rposition(|step| detail.error_of(step).is_some_and(is_it))
    };
    let is_reworded = |raised: &TestError| !raised.stack.is_empty() && raised.stack == error.stack;
    carrier(&|raised| same_message(raised, error)).or_else(|| carrier(&is_reworded))
}
