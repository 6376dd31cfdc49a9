//! The first screen and the failures, as HTML that needs neither scripts nor styles.

mod failures;
mod panels;
mod trend;
mod verdict;

use maud::{Markup, html};

use super::Subject;
use crate::history::{Change, TestTriage};
use crate::model::Test;
use crate::text;

pub fn render(subject: &Subject) -> Markup {
    let header = &subject.run.header;
    let entries: Vec<Entry> =
        subject.run.tests.iter().zip(&subject.triage.tests).map(|(test, triage)| Entry { test, triage }).collect();
    html! {
        div.summary {
            (verdict::render(subject, &entries))
            (trend::render(&subject.triage.trend))
        }
        @for note in header.notes.iter().chain(&subject.triage.notes) {
            p.note { b { "Note:" } " " (text::one_line(note)) }
        }
        (panels::render(subject, &entries))
        (failures::outside_tests(&header.errors))
        (failures::render(subject, &entries))
        footer {
            "Run " code { (header.id) } ", reported by Runform " (env!("CARGO_PKG_VERSION")) "."
            span.unscripted { " The full test list, steps and timeline appear where scripts may run." }
        }
    }
}

/// A test with what its history says of it.
#[derive(Clone, Copy)]
struct Entry<'a> {
    test: &'a Test,
    triage: &'a TestTriage,
}

impl Entry<'_> {
    fn is_new_failure(&self) -> bool {
        self.triage.change == Some(Change::NewFailure) && self.test.fails_the_run()
    }

    /// The test's page for the script, and its place among the failures without one.
    fn anchor(&self) -> String {
        format!("test/{}", self.test.key)
    }

    /// `cart.spec.ts:12 · chromium`.
    fn place(&self) -> String {
        let (place, variant) = (self.test.place(), self.test.variant());
        let separator = if variant.is_empty() { "" } else { " · " };
        text::one_line(&format!("{place}{separator}{variant}")).into_owned()
    }
}
