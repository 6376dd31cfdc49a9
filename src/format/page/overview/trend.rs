//! The recent runs, as columns of the tests that did not pass cleanly.

use itertools::Itertools;
use maud::{Markup, html};

use crate::format::page::marks::colour;
use crate::model::{RunHeader, Status};
use crate::text;

/// From the bottom. Passes are left out: they would dwarf what changes from run to run.
const STACKED: [Status; 3] = [Status::Failed, Status::Broken, Status::Warning];
const HEIGHT: f64 = 72.0;
const SLOT: usize = 10;
/// A short history keeps narrow columns.
const FEWEST_SLOTS: usize = 14;

pub fn render(runs: &[RunHeader]) -> Markup {
    let [first, .., last] = runs else { return html! {} };
    let stacked = |run: &RunHeader| STACKED.iter().map(|status| run.counts.of(*status)).sum::<usize>();
    let peak = runs.iter().map(stacked).max().unwrap_or_default();
    let slots = runs.len().max(FEWEST_SLOTS);
    let label = format!("Pass rate of the last {} runs: {}", runs.len(), runs.iter().map(rate).join(", "));
    html! {
        section.trend {
            h2 { "Last " (runs.len()) " runs" }
            p.muted {
                @if peak == 0 { "No failures or warnings" } @else { "Failures and warnings, " (text::number(peak)) " at most" }
            }
            svg width="320" height=(HEIGHT) viewBox={ "0 0 " (slots * SLOT) " " (HEIGHT) } preserveAspectRatio="none"
                role="img" aria-label=(label) {
                @for (index, run) in runs.iter().enumerate() {
                    (column(run, (slots - runs.len() + index) * SLOT, peak))
                }
            }
            p.ends {
                "Pass rate " (rate(first)) " on " (text::timestamp(first.start).strftime("%Y-%m-%d")) ", "
                b { (rate(last)) } " now"
            }
        }
    }
}

fn rate(run: &RunHeader) -> String {
    run.counts.pass_rate().map_or("no results".to_owned(), |rate| rate.to_string())
}

fn column(run: &RunHeader, x: usize, peak: usize) -> Markup {
    const LEAST: f64 = 2.0;
    let mut parts: Vec<(Status, f64)> = STACKED
        .into_iter()
        .filter(|status| run.counts.of(*status) > 0)
        .map(|status| (status, LEAST + run.counts.of(status) as f64 / peak as f64 * (HEIGHT - 3.0 * LEAST)))
        .collect();
    if parts.is_empty() {
        parts.push((run.status, 2.0 * LEAST));
    }
    let mut top = HEIGHT;
    let parts = parts.into_iter().map(|(status, height)| {
        top -= height;
        (status, format!("{top:.1}"), format!("{height:.1}"))
    });
    html! {
        g {
            title { (caption(run)) }
            rect.slot x=(x) width=(SLOT) height=(HEIGHT) fill="transparent" {}
            @for (status, y, height) in parts {
                rect class=(status.name()) x=(x + 1) y=(y) width=(SLOT - 2) height=(height) fill=(colour(status)) {}
            }
        }
    }
}

fn caption(run: &RunHeader) -> String {
    let time = text::time(run.start);
    let build = [Some(&*time), run.build.branch.as_deref(), run.build.short_commit()].into_iter().flatten().join(" · ");
    let counts = Status::ALL.map(|status| format!("{} {}", text::number(run.counts.of(status)), status.name()));
    let incomplete = if run.is_complete() { "" } else { " (incomplete)" };
    format!("{}\n{}{incomplete}, pass rate {}\n{}", text::one_line(&build), run.status, rate(run), counts.join(", "))
}
