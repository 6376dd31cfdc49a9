//! Makes another machine's entries keep the promises that reports rely on. Honest entries stay as they are.

use super::Labels;
use super::part::{Entry, Try};
use super::stream::Line;
use crate::ingest::playwright::STEP_DEPTH_LIMIT;
use crate::model::{Begin, Build, Detail};
use crate::status::cause;
use crate::store::Attachments;
use crate::text;

/// The year 5138, and a year: no sum of such times overflows.
const LATEST: i64 = 100_000_000_000_000;
const LONGEST: u64 = 366 * 24 * 3600 * 1000;

pub fn disarm(line: &mut Line) {
    match line {
        Line::Labels(found) => labels(found),
        Line::Replayed(blobs) => blobs.iter_mut().for_each(|(_, header)| begin(header)),
        Line::Entry(Entry::Begin(found)) => begin(found),
        Line::Entry(Entry::Attempt(tried, found)) => {
            attempt(tried);
            detail(found, tried.attempt.attachments.len());
        }
        Line::Entry(Entry::End(end)) => {
            end.start = end.start.map(|start| start.clamp(0, LATEST));
            end.duration = end.duration.min(LONGEST);
        }
        Line::RunId(_) | Line::Part(_) | Line::Damage(_) | Line::Entry(Entry::Error(_)) => {}
    }
}

fn labels(labels: &mut Labels) {
    // A plan's name is also that of its file in `plans/`.
    labels.plan = labels.plan.take().map(|plan| plan.replace(['/', '\\', ':'], "-"));
    build(&mut labels.build);
}

fn build(build: &mut Build) {
    [&mut build.commit_url, &mut build.ci_url, &mut build.pull_request_url].into_iter().for_each(link);
}

fn link(url: &mut Option<String>) {
    url.take_if(|url| !text::is_web_url(url));
}

fn begin(begin: &mut Begin) {
    link(&mut begin.endform_report_url);
    build(&mut begin.build);
    begin.shard.take_if(|shard| !(1..=shard.total).contains(&shard.current));
    for test in begin.projects.iter_mut().flat_map(|project| &mut project.tests) {
        test.repeat = test.repeat.min(u32::MAX - 1);
    }
}

fn attempt(Try { attempt, .. }: &mut Try) {
    attempt.start = attempt.start.clamp(0, LATEST);
    attempt.duration = attempt.duration.min(LONGEST);
    attempt.retry = attempt.retry.min(u32::MAX - 1);
    [&mut attempt.trace_url, &mut attempt.otel_trace_url].into_iter().for_each(link);
    if attempt.status.is_failure() != attempt.failure.is_some() {
        attempt.failure = attempt.status.is_failure().then(|| Box::new(cause::without_error(&attempt.reason)));
    }
    for attachment in &mut attempt.attachments {
        attachment.file.take_if(|file| !Attachments::could_name(file, &attachment.content_type));
    }
}

fn detail(detail: &mut Detail, attachments: usize) {
    let mut depths: Vec<usize> = Vec::with_capacity(detail.steps.len());
    for step in &mut detail.steps {
        step.parent.take_if(|parent| depths.get(*parent).is_none_or(|depth| *depth >= STEP_DEPTH_LIMIT));
        depths.push(step.parent.map_or(1, |parent| depths[parent] + 1));
        step.error.take_if(|error| *error >= detail.step_errors.len());
        step.attachments.retain(|attachment| *attachment < attachments);
        step.begin = step.begin.min(LONGEST);
        step.duration = step.duration.map(|duration| duration.min(LONGEST));
    }
    detail.previews.retain(|attachment, _| *attachment < attachments);
}
