//! An attempt's steps as a report tells them: in three phases, each step with one of the five statuses.

use std::ops::Range;

use crate::model::{Attempt, Category, Detail, Status, Step, TestError};
use crate::status;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Before,
    Test,
    After,
}

/// A step that the report shows.
pub struct Row<'a> {
    pub step: &'a Step,
    pub phase: Phase,
    /// Zero for the test's numbered steps, and for hooks and fixtures.
    pub depth: usize,
    pub status: Status,
    /// Set on the innermost step that has it.
    pub error: Option<&'a TestError>,
    /// The step's attachments, and those of what is not shown within and after it.
    pub attachments: Vec<usize>,
}

/// Parents precede their children, which follow without a gap even if steps ran at the same time.
#[derive(Default)]
pub struct Outline<'a> {
    pub rows: Vec<Row<'a>>,
    /// The test failed, but in none of its steps.
    pub failed_between_steps: bool,
}

impl<'a> Outline<'a> {
    pub fn of(attempt: &Attempt, detail: &'a Detail) -> Self {
        let mut walk = Walk::new(attempt, detail);
        let mut next = walk.first_root;
        while let Some(index) = next {
            let step = &detail.steps[index];
            match (step.category, step.title.as_str()) {
                (Category::Hook, "Before Hooks") => walk.hooks(index, Phase::Before),
                (Category::Hook, "After Hooks" | "Worker Cleanup") => walk.hooks(index, Phase::After),
                _ => drop(walk.step(index, Phase::Test, 0)),
            }
            next = walk.links[index].next;
        }
        let failed_between_steps = attempt.status.is_failure() && !walk.rows.iter().any(|row| row.status.is_failure());
        Self { rows: walk.rows, failed_between_steps }
    }

    /// The rows of each outermost step of a phase.
    pub fn groups(&self, phase: Phase) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        self.rows.chunk_by(|_, next| next.depth > 0).filter_map(move |group| {
            end += group.len();
            (group[0].phase == phase).then(|| end - group.len()..end)
        })
    }
}

#[derive(Clone, Copy, Default)]
struct Links {
    first_child: Option<usize>,
    next: Option<usize>,
}

struct Walk<'a, 'b> {
    attempt: &'b Attempt,
    detail: &'a Detail,
    links: Vec<Links>,
    first_root: Option<usize>,
    rows: Vec<Row<'a>>,
}

impl<'a, 'b> Walk<'a, 'b> {
    fn new(attempt: &'b Attempt, detail: &'a Detail) -> Self {
        let (mut links, mut first_root) = (vec![Links::default(); detail.steps.len()], None);
        for (index, step) in detail.steps.iter().enumerate().rev() {
            let first = step
                .parent
                .filter(|parent| *parent < index)
                .map_or(&mut first_root, |parent| &mut links[parent].first_child);
            links[index].next = first.replace(index);
        }
        Self { attempt, detail, links, first_root, rows: Vec::with_capacity(detail.steps.len()) }
    }

    /// Playwright's own wrapper is shown only for an error that nothing in it has.
    fn hooks(&mut self, index: usize, phase: Phase) {
        let start = self.rows.len();
        self.children(index, phase, 0);
        let row = self.row(index, phase, 0);
        if row.error.is_some() && self.rows[start..].iter().all(|inner| inner.error.is_none()) {
            self.rows.push(row);
        }
    }

    /// The worst status among them.
    fn children(&mut self, parent: usize, phase: Phase, depth: usize) -> Status {
        let (mut next, mut worst) = (self.links[parent].first_child, Status::Skipped);
        while let Some(index) = next {
            worst = worst.min(self.step(index, phase, depth));
            next = self.links[index].next;
        }
        worst
    }

    fn step(&mut self, index: usize, phase: Phase, depth: usize) -> Status {
        let (step, place) = (&self.detail.steps[index], self.rows.len());
        if step.category == Category::Attach && step.error.is_none() {
            let earlier = self.rows.last_mut().filter(|row| row.phase == phase);
            earlier.into_iter().for_each(|row| row.attachments.extend(&step.attachments));
            return Status::Passed;
        }
        self.rows.push(self.row(index, phase, depth));
        // Within an assertion are the tries of `expect.poll` and `toPass`, which are meant to fail.
        if step.category == Category::Expect {
            return self.rows[place].status;
        }
        let within = self.children(index, phase, depth + 1);
        let (row, inner) = self.rows[place..].split_first_mut().expect("it was just added");
        if row.error.is_some_and(|own| inner.iter().any(|inner| inner.error.is_some_and(|error| error == own))) {
            row.error = None;
            row.status = within;
        }
        if within.is_failure() {
            row.status = row.status.min(within);
        }
        row.status
    }

    fn row(&self, index: usize, phase: Phase, depth: usize) -> Row<'a> {
        let step = &self.detail.steps[index];
        let error = self.detail.error_of(step).or_else(|| self.cleared_error(step));
        let status = match error {
            Some(error) => status::of_failed_step(error, index, self.attempt.status, self.detail),
            None if step.skipped => Status::Skipped,
            None if step.duration.is_some() => Status::Passed,
            None => self.attempt.status.min(Status::Warning),
        };
        Row { step, phase, depth, status, error, attachments: step.attachments.clone() }
    }

    /// A quarantine clears the steps' errors, so only their places tell which step failed.
    fn cleared_error(&self, step: &Step) -> Option<&'a TestError> {
        let was_cleared = self.attempt.quarantine.is_some() && self.detail.step_errors.is_empty();
        let place = step.location.as_ref().filter(|_| was_cleared)?;
        let is_last_there = |other: &&Step| other.location.as_ref() == Some(place);
        let last = self.detail.steps.iter().rfind(is_last_there)?;
        self.detail.errors.iter().find(|error| error.location.as_ref() == Some(place) && std::ptr::eq(last, step))
    }
}
