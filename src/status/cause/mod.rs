//! The root cause of a failure, from one attempt alone. `docs/history.md` mirrors these rules.
//!
//! Some errors name their cause wherever they are raised: a server that is down, an element that is gone. Any other
//! is known by the place that raised it, and by its words without those that vary.

mod element;
mod network;
mod place;
#[cfg(test)]
mod tests;
mod wording;

use super::evidence::Evidence;
use super::rules;
use crate::model::{Category, Cause, Detail, Failure, Key, TestError};
use crate::text;
use place::Place;

const TITLE_LIMIT: usize = 160;

/// Of the masked `error`, which the step at that index raised.
pub fn of(error: &TestError, step: Option<usize>, detail: &Detail, reason: &str) -> Cause {
    let (error, step) = last_try(step, detail).unwrap_or((error, step));
    let evidence = Evidence::raised_by(error, step, detail);
    if let Some(cause) = network::cause_of(error, &evidence).or_else(|| of_the_machine(&evidence)) {
        return cause;
    }
    let place = Place::of(error, step, detail);
    if place.is_none() && rules::is_timeout(&evidence) {
        return of_test_timeout(&evidence, detail);
    }
    element::cause_of(&evidence, place.as_ref()).unwrap_or_else(|| {
        let is_assertion = evidence.kind() == "AssertionError"
            || (evidence.is_from_expect() && matches!(evidence.kind(), "" | "Error"));
        match &place {
            // Its values and its custom message vary, but one line asserts one thing.
            Some(_) if is_assertion => {
                let subject = element::subject(&evidence, place.as_ref());
                cause(["assertion", &subject], place.as_ref(), reason)
            }
            Some(place) if place.words_its_error() => cause(["thrown"], Some(place), reason),
            None if is_assertion => cause([&*wording::without_values(reason)], None, reason),
            _ => cause([&*wording::of_error(&evidence, place.as_ref())], place.as_ref(), reason),
        }
    })
}

/// For a failure that has only a reason: an interruption, an unexpected pass, a test that never ran.
pub fn without_error(reason: &str) -> Failure {
    Failure { message: reason.to_owned(), location: None, cause: cause([&*wording::without_ids(reason)], None, reason) }
}

fn cause<const N: usize>(signature: [&str; N], place: Option<&Place>, title: &str) -> Cause {
    let title = text::one_line(title);
    let title = text::cut_end(&title, TITLE_LIMIT);
    Cause {
        id: Key::of(signature.into_iter().chain(place.map(Place::identity).as_deref())),
        title: place.map_or_else(|| title.to_string(), |place| format!("{title} ({})", place.location)),
    }
}

/// `toPass` gives up where it was called, but what failed is the last try inside it.
fn last_try(step: Option<usize>, detail: &Detail) -> Option<(&TestError, Option<usize>)> {
    let outer = step.filter(|step| detail.steps[*step].category == Category::Expect)?;
    let is_inside = |inner: usize| detail.lineage(inner).any(|step| step.parent == Some(outer));
    let inner = (outer..detail.steps.len()).rfind(|inner| detail.steps[*inner].error.is_some() && is_inside(*inner))?;
    let error = detail.error_of(&detail.steps[inner]).filter(|error| error.location.is_some())?;
    Some((error, Some(inner)))
}

/// What is missing on the machine fails every test that needs it, wherever that asks for it.
fn of_the_machine(evidence: &Evidence) -> Option<Cause> {
    let statement = evidence.statement();
    if statement.starts_with("A snapshot doesn't exist at ") {
        return Some(cause(["no snapshot"], None, "A snapshot to compare with does not exist"));
    }
    statement.starts_with("browserType.").then(|| cause([&*wording::without_ids(statement)], None, statement))
}

/// A test's timeout has no place of its own, so it takes that of what it cut short, or else the test's file.
fn of_test_timeout(evidence: &Evidence, detail: &Detail) -> Cause {
    let (statement, words) = (evidence.statement().trim_end_matches('.'), wording::without_ids(evidence.statement()));
    let in_test =
        (0..detail.steps.len()).filter(|index| detail.lineage(*index).all(|step| step.title != "After Hooks"));
    let mut steps = in_test.map(|index| &detail.steps[index]).filter(|step| step.location.is_some());
    let cut_short = steps.clone().rfind(|step| step.duration.is_none()).and_then(|step| step.location.clone());
    let following = detail.errors.get(1).and_then(|error| Place::of(error, None, detail));
    if let Some(place) = following.or(cut_short.map(Place::at)) {
        return cause([&words], Some(&place), statement);
    }
    match steps.rfind(|step| step.parent.is_none()).and_then(|step| step.location.as_ref()) {
        Some(last) => cause([&words, &last.file], None, &format!("{statement} ({})", last.file)),
        None => cause([&words], None, statement),
    }
}
