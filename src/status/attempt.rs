//! The status of one attempt.

use super::evidence::{Evidence, same_message};
use super::{cause, headline, rules};
use crate::model::{Category, Detail, Ending, Failure, FinishedAttempt, Status, TestError};
use crate::settings::Rule;
use crate::text;

/// Of an error's message in lists and documents.
const MESSAGE_LIMIT: usize = 4000;

/// Made before masking, which must change no status, and put into words after it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Judgement {
    pub status: Status,
    ground: Ground,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ground {
    AsExpected,
    WarningAnnotation,
    CaughtStep(usize),
    NearTimeout,
    UnreadableOriginal,
    /// The index of the error that tells most, and of the step that raised it.
    Error(usize, Option<usize>),
    UnexpectedPass,
    NoError,
    Interrupted,
    Skipped,
    Unrun,
}

pub fn judge(attempt: &FinishedAttempt, own_rules: &[Rule]) -> Judgement {
    let (status, ground) = match (attempt.ending, attempt.expected) {
        (Ending::Interrupted, _) => (Status::Broken, Ground::Interrupted),
        (Ending::Skipped, Ending::Skipped) => (Status::Skipped, Ground::Skipped),
        (Ending::Skipped, _) => (Status::Skipped, Ground::Unrun),
        (ending, expected) if ending == expected => match noteworthy(attempt) {
            Some(ground) => (Status::Warning, ground),
            None => (Status::Passed, Ground::AsExpected),
        },
        (Ending::Passed, _) => (Status::Failed, Ground::UnexpectedPass),
        (Ending::Failed | Ending::TimedOut, _) => by_errors(attempt, own_rules),
    };
    Judgement { status, ground }
}

fn noteworthy(attempt: &FinishedAttempt) -> Option<Ground> {
    let detail = &attempt.detail;
    if attempt.unreadable_original.is_some() {
        Some(Ground::UnreadableOriginal)
    } else if detail.annotations.iter().any(|annotation| annotation.kind.eq_ignore_ascii_case("warning")) {
        Some(Ground::WarningAnnotation)
    } else if let Some(step) = (0..detail.steps.len()).find(|index| is_caught_step(detail, *index)) {
        Some(Ground::CaughtStep(step))
    } else {
        (attempt.timeout > 0 && attempt.duration.saturating_mul(5) >= attempt.timeout.saturating_mul(4))
            .then_some(Ground::NearTimeout)
    }
}

/// Neither a try of `expect.poll` or `toPass`, nor the failure that `test.fail()` expects.
fn is_caught_step(detail: &Detail, index: usize) -> bool {
    let step = &detail.steps[index];
    step.category == Category::Step
        && detail.error_of(step).is_some_and(|error| !detail.errors.iter().any(|ending| same_message(ending, error)))
        && !detail.lineage(index).any(|step| step.category == Category::Expect)
}

fn by_errors(attempt: &FinishedAttempt, own_rules: &[Rule]) -> (Status, Ground) {
    let detail = &attempt.detail;
    let Some(first) = detail.errors.first() else { return (Status::Broken, Ground::NoError) };
    let first = Evidence::of(first, attempt);
    let (status, index, telling) = if let Some(stated) = attempt.stated {
        (stated, 0, first)
    } else if rules::is_timeout(&first) {
        let following = detail.errors.get(1).map(|error| Evidence::of(error, attempt));
        match following.filter(|following| rules::was_waiting_on_page(&first, following, detail)) {
            Some(following) => (Status::Failed, 1, following),
            None if rules::has_pending_page_step(&first, detail) => (Status::Failed, 0, first),
            None => (Status::Broken, 0, first),
        }
    } else {
        (rules::status_of(&first, detail), 0, first)
    };
    let matches =
        |rule: &&Rule| detail.errors[..=index].iter().any(|error| rule.pattern.is_match(&text::plain(&error.message)));
    (own_rules.iter().find(matches).map_or(status, |rule| rule.status), Ground::Error(index, telling.raiser))
}

impl Judgement {
    /// Playwright skipped it without being asked to. Only the rest of the run can tell why.
    pub fn is_unrun(self) -> bool {
        self.ground == Ground::Unrun
    }

    /// One plain line.
    pub fn reason(self, attempt: &FinishedAttempt) -> String {
        let detail = &attempt.detail;
        let with_note = |statement: &str, kinds: &[&str]| {
            let mut noted = detail
                .annotations
                .iter()
                .filter(|annotation| kinds.iter().any(|kind| annotation.kind.eq_ignore_ascii_case(kind)));
            match noted.find_map(|annotation| annotation.description.as_deref()) {
                Some(note) => format!("{statement}: {note}"),
                None => statement.to_owned(),
            }
        };
        let reason = match self.ground {
            Ground::AsExpected if attempt.expected == Ending::Passed => return "Passed".into(),
            Ground::AsExpected => with_note("Failed as expected", &["fail"]),
            Ground::WarningAnnotation => with_note("Has a warning", &["warning"]),
            Ground::CaughtStep(index) => format!("The step \"{}\" failed and was caught", detail.steps[index].title),
            Ground::NearTimeout => {
                format!("Took {} of its {} timeout", text::duration(attempt.duration), text::duration(attempt.timeout))
            }
            Ground::UnreadableOriginal => {
                format!(
                    "Quarantined, and its original result cannot be read: {}",
                    attempt.unreadable_original.as_deref().unwrap_or_default()
                )
            }
            Ground::Error(0, _) => headline(&detail.errors[0].message),
            Ground::Error(index, _) => {
                let (timeout, waiting) = (headline(&detail.errors[0].message), headline(&detail.errors[index].message));
                if waiting.contains(timeout.trim_end_matches('.')) {
                    waiting
                } else {
                    format!("{}: {waiting}", timeout.trim_end_matches('.'))
                }
            }
            Ground::UnexpectedPass => with_note("Passed, but test.fail() expects it to fail", &["fail"]),
            Ground::NoError => "Failed without an error".into(),
            Ground::Interrupted => "Interrupted before it finished".into(),
            Ground::Skipped if detail.annotations.iter().any(|annotation| annotation.kind == "fixme") => {
                with_note("Marked fixme", &["fixme"])
            }
            Ground::Skipped => with_note("Skipped", &["skip"]),
            Ground::Unrun => "Not run".into(),
        };
        text::cut_end(&text::one_line(&reason), 300).into_owned()
    }

    /// `None` unless the status is FAILED or BROKEN.
    pub fn failure(self, detail: &Detail, reason: &str) -> Option<Failure> {
        let Ground::Error(index, step) = self.ground else {
            return self.status.is_failure().then(|| cause::without_error(reason));
        };
        let error: &TestError = &detail.errors[index];
        let messages: Vec<_> =
            detail.errors[..=index].iter().map(|error| text::plain(error.message.trim_end())).collect();
        Some(Failure {
            message: text::cut_middle(&messages.join("\n\n"), MESSAGE_LIMIT).into_owned(),
            location: error.location.clone().or_else(|| detail.steps[step?].location.clone()),
            cause: cause::of(error, step, detail, reason),
        })
    }
}
