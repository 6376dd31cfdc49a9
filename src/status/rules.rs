//! The rule table: whether an error is the system's fault (FAILED) or not (BROKEN).

use super::evidence::{Evidence, split_kind};
use crate::model::Status::{self, Broken, Failed};
use crate::model::{Category, Detail, Step};

struct ErrorRule {
    status: Status,
    applies: fn(&Evidence) -> bool,
}

/// The first rule that applies decides. What none covers is BROKEN.
const RULES: [ErrorRule; 9] = [
    ErrorRule { status: Broken, applies: is_bug_in_code },
    ErrorRule { status: Broken, applies: is_misused_matcher },
    ErrorRule { status: Broken, applies: is_assertion_with_invalid_selector },
    ErrorRule { status: Broken, applies: is_assertion_on_closed_page },
    ErrorRule { status: Broken, applies: is_missing_snapshot },
    ErrorRule { status: Broken, applies: is_exception_in_polled_function },
    ErrorRule { status: Failed, applies: is_assertion },
    ErrorRule { status: Failed, applies: is_page_action_that_timed_out },
    ErrorRule { status: Failed, applies: is_page_action_that_does_not_apply },
];

macro_rules! is_match {
    ($pattern:expr, $text:expr) => {
        pattern!($pattern).is_match($text)
    };
}

pub fn status_of(error: &Evidence, detail: &Detail) -> Status {
    // `toPass` gives up with the error of its last try. If that says the test could not run, so does this.
    if let Some(last_try) = last_try(error, detail)
        && (is_bug_in_code(&last_try) || last_try.step().is_some_and(|step| step.category != Category::Step))
    {
        return by_table(&last_try);
    }
    by_table(error)
}

fn by_table(error: &Evidence) -> Status {
    RULES.iter().find(|rule| (rule.applies)(error)).map_or(Broken, |rule| rule.status)
}

fn is_bug_in_code(error: &Evidence) -> bool {
    ["TypeError", "ReferenceError", "SyntaxError", "RangeError"].contains(&error.kind())
}

fn is_misused_matcher(error: &Evidence) -> bool {
    error.is_from_expect()
        && (is_match!(
            r"^\w+ can be only used with |^`?expect\.poll\(\)`? (accepts|does not support)|^to\w+\(\) must be called during",
            error.statement()
        ) || error.matcher_lines().any(|line| line.starts_with("Matcher error: ")))
}

fn is_assertion_with_invalid_selector(error: &Evidence) -> bool {
    let says_so = |line: &str| {
        is_match!(
            r"^Error: (expect\.\w+: )?(\w*Error: )?(Unexpected token .* while parsing|Unknown (engine|attribute) |Malformed selector|Error while parsing selector|Failed to execute '\w+' on '\w+': .* is not a valid)",
            line
        )
    };
    error.is_from_expect() && error.matcher_lines().any(says_so)
}

fn is_assertion_on_closed_page(error: &Evidence) -> bool {
    let mut own_errors = error.matcher_lines().filter_map(|line| line.strip_prefix("Error: "));
    error.is_from_expect() && (error.last_of_call_log().is_some_and(says_closed) || own_errors.any(says_closed))
}

fn says_closed(text: &str) -> bool {
    is_match!(
        r"^(expect\.\w+: )?(Protocol error \([\w.]+\): )?(Target page, context or browser has been closed|(Target|Page|Browser) (closed|crashed|has been closed))",
        text
    )
}

/// With no baseline to compare with, nothing is known about the system.
fn is_missing_snapshot(error: &Evidence) -> bool {
    error.statement().starts_with("A snapshot doesn't exist at ")
}

/// `expect.poll` passes on what its function throws; its own failures end in a call log.
fn is_exception_in_polled_function(error: &Evidence) -> bool {
    error.step().is_some_and(|step| {
        step.category == Category::Expect && is_match!(r#"^(Expect "poll |expect\.poll\.)"#, &step.title)
    }) && error.kind() != "AssertionError"
        && !is_match!(r"(?m)^Call Log:$|expect\(\w*\)\.|(?i)timeout (of )?\d+ms exceeded", error.message())
}

fn is_assertion(error: &Evidence) -> bool {
    error.is_from_expect() || error.kind() == "AssertionError"
}

fn is_page_action_that_timed_out(error: &Evidence) -> bool {
    page_call(error).is_some_and(|said| is_match!(r"^(Timeout \d+ms exceeded|Test timeout of \d+ms exceeded)", said))
}

fn is_page_action_that_does_not_apply(error: &Evidence) -> bool {
    page_call(error).is_some_and(|said| {
        is_match!(
            concat!(
                r"^(strict mode violation|(Element|Node) is (not|outside of)|Not an? |Cannot (type text into|uncheck radio)|Malformed value",
                r"|Input of type |Clicking the checkbox did not change|Non-multiple file input|Selector .* resolved to .*, <iframe> was expected)"
            ),
            said
        )
    })
}

/// What a call said, if it acts on the page or waits for it.
fn page_call<'a>(error: &'a Evidence) -> Option<&'a str> {
    let (call, said) = error.call()?;
    let is_on_page = is_match!(
        r"^(page|frame|locator|frameLocator|elementHandle|keyboard|mouse|touchscreen)\.|^browserContext\.waitForEvent$",
        call
    );
    (is_on_page && !is_match!(r"\.(waitForTimeout|evaluate\w*|close|pause|pdf)$", call)
        || call.starts_with("locator.evaluate"))
    .then_some(said)
}

/// The error of the last try inside a failed `toPass`.
fn last_try<'a>(error: &Evidence, detail: &'a Detail) -> Option<Evidence<'a>> {
    let outer = error.raiser.filter(|_| error.is_from_expect())?;
    let inner = detail.steps.iter().rposition(|step| step.error.is_some()).filter(|inner| *inner > outer)?;
    let is_inside = detail.lineage(inner).any(|step| step.parent == Some(outer));
    let last_try = Evidence::raised_by(detail.error_of(&detail.steps[inner])?, Some(inner), detail);
    (is_inside && split_kind(error.message()).1.contains(last_try.statement())).then_some(last_try)
}

/// A timeout of the test, a hook, a fixture or a step, which says nothing by itself.
pub fn is_timeout(error: &Evidence) -> bool {
    match error.kind() {
        "" => is_match!(
            r#"^(Test timeout of|"\w+" hook timeout of|Fixture ".*" timeout of|Tearing down ".*" exceeded|Test finished within timeout)"#,
            error.statement()
        ),
        kind => kind == "TimeoutError" && error.statement().starts_with("Step timeout of "),
    }
}

/// Whether `following`, the error after a timeout, is of an action or assertion that the timeout cut short.
pub fn was_waiting_on_page(timeout: &Evidence, following: &Evidence, detail: &Detail) -> bool {
    let is_cut_short = |said: &str| {
        says_closed(said)
            || is_match!(
                r"^(Test timeout of|Test ended|Timeout \d+ms|Navigation failed because page was closed|net::ERR_ABORTED; maybe frame was detached)",
                said
            )
    };
    let is_waiting = page_call(following).is_some_and(is_cut_short)
        || (following.is_from_expect() && following.last_of_call_log().is_some());
    is_waiting && following.raiser.is_none_or(|index| belongs_to(timeout, index, detail))
}

/// Whether an action or assertion never ended, which older Playwrights report with no second error.
pub fn has_pending_page_step(timeout: &Evidence, detail: &Detail) -> bool {
    let waits_on_page = |step: &Step| match step.category {
        Category::Expect => true,
        Category::Action => !is_match!(
            r#"^(Wait for timeout|Evaluate|Launch|Connect|Create|Close|Pause|(GET|POST|PUT|PATCH|DELETE|HEAD)( |$)|(apiRequest|browser)\w*\.|\w+\.(waitForTimeout|evaluate|close|pause))"#,
            &step.title
        ),
        _ => false,
    };
    let mut pending = detail.steps.iter().enumerate().filter(|(_, step)| step.duration.is_none());
    pending.any(|(index, step)| waits_on_page(step) && belongs_to(timeout, index, detail))
}

/// What fails while cleaning up after a timeout did not cause it, unless cleaning up is what timed out.
fn belongs_to(timeout: &Evidence, step: usize, detail: &Detail) -> bool {
    let is_clean_up =
        detail.lineage(step).last().is_some_and(|top| top.category == Category::Hook && top.title == "After Hooks");
    !is_clean_up || is_match!(r#""after(Each|All)"|[Tt]earing down|during teardown"#, timeout.statement())
}
