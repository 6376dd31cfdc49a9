//! Tells GitHub and chat rooms of a run whose reports are written. A hand-off that fails is reported, and stops nothing.

mod actions;
mod comment;
mod http;
mod message;
mod webhook;

use anyhow::Result;
use itertools::Itertools;

use crate::error::notice;
use crate::format::Format;
use crate::format::document::Markdown;
use crate::history::Change;
use crate::model::Test;
use crate::report::{Context, Report, Summary};

pub fn all(context: &Context) {
    let settings = &context.project.settings;
    let attempt = |what: &str, outcome: Result<()>| {
        outcome.unwrap_or_else(|error| notice(format_args!("cannot {what}: {error:#}. The reports are not affected")));
    };
    if context.run().is_ok_and(|run| run.header.build.watch) {
        return;
    }
    if variable("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
        if settings.github.summary {
            attempt("write the job summary", actions::write_summary(context));
        }
        if settings.github.annotations {
            attempt("annotate the failures", actions::annotate(context));
        }
        if settings.github.comment {
            attempt("comment on the pull request", comment::update(context));
        }
    }
    for hook in &settings.webhooks {
        attempt(&format!("call the webhook in {}", hook.url_env), webhook::call(hook, context));
    }
}

/// A test that fails the run.
struct Failing<'a> {
    test: &'a Test,
    change: Option<Change>,
}

impl Failing<'_> {
    /// Without a baseline, every failure is.
    fn is_new(&self) -> bool {
        self.change != Some(Change::StillFailing)
    }
}

/// The new failures first.
fn failures(context: &Context) -> Result<Vec<Failing<'_>>> {
    let tests = context.run()?.tests.iter().zip(&context.triage()?.tests).filter(|(test, _)| test.fails_the_run());
    let failures = tests.map(|(test, triage)| Failing { test, change: triage.change });
    Ok(failures.sorted_by_key(|failing| !failing.is_new()).collect())
}

/// What `summary.md` holds. Nothing that a test says is active in it.
fn summary(context: &Context) -> Result<String> {
    let mut markdown = Vec::new();
    Markdown.render(&Summary.collect(context)?, context, None, &mut markdown)?;
    Ok(String::from_utf8(markdown)?)
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
