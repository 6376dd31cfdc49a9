//! The built-in writer: what each placeholder stands for. The same run always gives the same text.

use std::fmt::Write;

use itertools::Itertools;

use super::format::{Field, end_paragraph};
use super::outline::{Outline, Phase};
use super::screenshots::{self, Place, Screenshot};
use super::spell;
use super::steps::write_action;
use crate::format::document::markdown;
use crate::model::{Attempt, Detail, RunHeader, Status, Test, TestError};
use crate::store::Attachments;
use crate::text;

const LISTED_ERRORS: usize = 20;

/// A test with all that its report tells.
pub struct Subject<'a> {
    pub test: &'a Test,
    /// Of the deciding attempt.
    pub detail: &'a Detail,
    pub outline: Outline<'a>,
    pub screenshots: Vec<Screenshot>,
    /// `None` while the run goes on.
    run: Option<&'a RunHeader>,
}

impl<'a> Subject<'a> {
    pub fn new(test: &'a Test, detail: &'a Detail, run: Option<&'a RunHeader>, store: &Attachments) -> Self {
        let outline = test.deciding_attempt().map(|attempt| Outline::of(attempt, detail)).unwrap_or_default();
        Self { test, detail, run, screenshots: screenshots::of(test, &outline, store), outline }
    }

    /// Writes nothing where there is nothing to say.
    pub fn fill(&self, field: Field, out: &mut String) {
        let test = self.test;
        match field {
            Field::Title => spell::text(out, &test.full_title()),
            Field::Status => out.push_str(&test.status.to_string()),
            Field::Reason => spell::text(out, &test.reason),
            Field::Quarantine => test.quarantine.iter().for_each(|quarantine| spell::code(out, &quarantine.rule)),
            Field::Id => spell::code(out, &test.key.to_string()),
            Field::File => spell::code(out, &test.place()),
            Field::Project => spell::text(out, &test.variant()),
            Field::Tags => spell::code(out, &test.tags.join(" ")),
            Field::Date => {
                let start = test.deciding_attempt().map(|attempt| attempt.start).or(self.run.map(|run| run.start));
                out.extend(start.filter(|start| *start > 0).map(text::time));
            }
            Field::Duration => out.extend(test.deciding_attempt().map(|attempt| text::duration(attempt.duration))),
            Field::Run => self.run.iter().for_each(|run| spell::code(out, &run.id)),
            Field::Endform => {
                let report = self.run.and_then(|run| run.endform_report_url.as_deref()).map(|url| ("Run", url));
                out.push_str(&links(report.into_iter().chain(test.deciding_attempt().into_iter().flat_map(traces))));
            }
            Field::Summary => self.write_summary(out),
            Field::Conclusion => out.push_str(conclusion(test)),
            Field::Annotations => self.write_annotations(out),
            Field::Preconditions => self.write_hooks(out, Phase::Before),
            Field::Steps => self.write_steps(out),
            Field::Postconditions => self.write_hooks(out, Phase::After),
            Field::Issues => self.write_issues(out),
            Field::Attempts => self.write_other_attempts(out),
            Field::Output => self.detail.output.iter().for_each(|output| spell::code_block(out, &output.text)),
        }
    }

    fn write_summary(&self, out: &mut String) {
        let rows = &self.outline.rows;
        let steps = || self.outline.groups(Phase::Test).map(|group| &rows[group.start]);
        let passed = steps().filter(|row| row.status == Status::Passed).count();
        let _ = match steps().count() {
            0 if self.test.attempts.is_empty() => write!(out, "The test never started."),
            0 => write!(out, "No step was recorded."),
            all => write!(out, "{} of {} passed.", text::number(passed), text::plural(all, "step")),
        };
        match rows.iter().find(|row| row.status.is_failure() && row.error.is_some()) {
            Some(row) => {
                let _ = match row.phase {
                    Phase::Before => write!(out, " The first error is in the preconditions: "),
                    Phase::After => write!(out, " The first error is in the postconditions: "),
                    Phase::Test => {
                        let number = steps().position(|step| step.status.is_failure()).unwrap_or_default() + 1;
                        write!(out, " The first error is in step {number}: ")
                    }
                };
                write_action(out, row);
                out.push('.');
            }
            None if self.outline.failed_between_steps => out.push_str(" It ended outside any recorded step."),
            None => {}
        }
        if let (Some(index), attempts @ 2..) = (self.test.deciding, self.test.attempts.len()) {
            let _ = write!(out, " This is attempt {} of {attempts}, which decided the status.", index + 1);
        }
    }

    fn write_annotations(&self, out: &mut String) {
        for annotation in &self.test.annotations {
            out.push_str("- ");
            spell::text(out, &annotation.kind);
            if let Some(description) = &annotation.description {
                out.extend([": ", &markdown::link(description, description)]);
            }
            out.push('\n');
        }
    }

    fn write_issues(&self, out: &mut String) {
        let errors = &self.detail.errors;
        if self.test.status == Status::Warning || (errors.is_empty() && self.test.status.is_failure()) {
            spell::text(out, &self.test.reason);
            end_paragraph(out);
        } else if errors.is_empty() {
            out.push_str("None.");
        }
        errors.iter().take(LISTED_ERRORS).for_each(|error| write_error(out, "Error", error));
        if errors.len() > LISTED_ERRORS {
            let _ = write!(out, "And {}.", text::plural(errors.len() - LISTED_ERRORS, "more error"));
        }
    }

    fn write_other_attempts(&self, out: &mut String) {
        let others = self.test.attempts.iter().enumerate().filter(|(index, _)| Some(*index) != self.test.deciding);
        for (index, attempt) in others {
            let _ =
                write!(out, "**Attempt {}: {}** ({}) ", index + 1, attempt.status, text::duration(attempt.duration));
            spell::text(out, &attempt.reason);
            end_paragraph(out);
            out.push_str(&links(traces(attempt)));
            end_paragraph(out);
            // A retry that fails in the same way has nothing to add.
            let message =
                |failure: &'a Option<Box<crate::model::Failure>>| failure.as_ref().map(|failure| &failure.message);
            if let Some(own) = message(&attempt.failure).filter(|own| Some(*own) != message(&self.test.failure)) {
                spell::code_block(out, own);
            }
            self.write_screenshots(out, Place::Attempt(index + 1), 0);
        }
    }
}

fn write_error(out: &mut String, label: &str, error: &TestError) {
    out.extend(["**", label, "**"]);
    if let Some(location) = &error.location {
        out.push_str(" at ");
        spell::code(out, &location.to_string());
    }
    end_paragraph(out);
    spell::code_block(
        out,
        &[&error.message].into_iter().chain(&error.snippet).map(|text| text.trim_end()).join("\n\n"),
    );
    error.cause.iter().for_each(|cause| write_error(out, "Caused by", cause));
}

fn traces(attempt: &Attempt) -> impl Iterator<Item = (&'static str, &str)> {
    let urls = [("Trace", &attempt.trace_url), ("OpenTelemetry trace", &attempt.otel_trace_url)];
    urls.into_iter().filter_map(|(label, url)| Some((label, url.as_deref()?)))
}

fn links<'a>(urls: impl Iterator<Item = (&'static str, &'a str)>) -> String {
    urls.filter(|(_, url)| text::is_web_url(url)).map(|(label, url)| markdown::link(label, url)).join(" · ")
}

fn conclusion(test: &Test) -> &'static str {
    match test.status {
        _ if test.status.is_failure() && test.is_quarantined() => {
            "The test did not pass, but it is in quarantine, so it does not fail the run."
        }
        Status::Passed => "The test ended as expected.",
        Status::Warning if test.flaky => "The test passed, but not on every attempt, so its result is not reliable.",
        Status::Warning => "The test does not fail the run, but the issue above deserves a look.",
        Status::Failed => "The system under test did not behave as the test expects.",
        Status::Broken => "The test could not be carried out, so it tells nothing about the system under test.",
        Status::Skipped => "The test was not executed, so it tells nothing about the system under test.",
    }
}
