//! The few lines on stderr at the end of a run.

use std::io::Write;
use std::path::Path;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use itertools::Itertools;

use crate::history::{Change, Problem, Triage};
use crate::model::{RunHeader, Status};
use crate::report::Context;
use crate::store::StoredRun;
use crate::text;

const LISTED: usize = 10;
const TESTS_OF_A_CAUSE: usize = 2;
const LINE_LIMIT: usize = 240;
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub fn print_summary(context: &Context, entry: &Path) -> Result<()> {
    let (run, triage) = (context.run()?, context.triage()?);
    let header = &run.header;
    let mut lines = vec![String::new(), verdict(header)];
    let alarm = style(Status::Failed);
    lines.extend(listed(
        header.problems.iter().map(|problem| format!("{alarm}INCOMPLETE{alarm:#} {}", text::one_line(problem))),
    ));
    lines.extend(listed(header.errors.iter().map(|error| format!("{alarm}ERROR{alarm:#} {}", safe(&error.title)))));
    lines.extend(listed(header.notes.iter().chain(&triage.notes).map(|note| text::one_line(note).into_owned())));
    lines.extend(failures(run, triage));
    lines.extend(asides(run, triage));
    lines.push(String::new());
    lines.extend(header.endform_report_url.iter().map(|url| format!("  Endform: {}", text::one_line(url))));
    lines.push(format!("  Report: {}\n", entry.display()));
    // A closed stderr is no reason to fail.
    let _ = anstream::stderr().write_all(text::for_log(&lines.join("\n")).as_bytes());
    Ok(())
}

pub fn style(status: Status) -> Style {
    match status {
        Status::Passed => AnsiColor::Green.on_default().bold(),
        Status::Failed => AnsiColor::Red.on_default().bold(),
        Status::Broken => AnsiColor::Magenta.on_default().bold(),
        Status::Warning => AnsiColor::Yellow.on_default().bold(),
        Status::Skipped => BOLD,
    }
}

/// Users' text on one short line, with no colour codes of its own.
pub fn safe(text: &str) -> String {
    text::cut_end(&text::for_log(&text::one_line(text)), LINE_LIMIT).into_owned()
}

/// The first few lines, indented, then a count of the rest.
pub fn listed(lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut lines = lines.into_iter();
    let mut shown = lines.by_ref().take(LISTED).map(|line| format!("  {line}")).collect_vec();
    shown.extend(more(lines.count()).map(|more| format!("  {more}")));
    shown
}

fn more(count: usize) -> Option<String> {
    (count > 0).then(|| format!("… and {} more", text::number(count)))
}

fn verdict(run: &RunHeader) -> String {
    let (counts, style) = (run.counts, style(run.status));
    let present = Status::ALL.into_iter().filter(|status| counts.of(*status) > 0);
    let each = present.map(|status| format!("{} {}", text::number(counts.of(status)), status.name())).join(", ");
    let rate = counts.pass_rate().map(|rate| format!("pass rate {rate}")).unwrap_or_default();
    let parts = [text::plural(counts.total, "test"), each, rate, text::duration(run.duration)];
    format!("Runform: {style}{}{style:#}  {}", run.status, parts.iter().filter(|part| !part.is_empty()).join(" · "))
}

fn failures(run: &StoredRun, triage: &Triage) -> Vec<String> {
    let problems = triage.problems(&run.tests);
    if problems.is_empty() {
        return Vec::new();
    }
    let test_line = |index: &usize| {
        let (test, style) = (&run.tests[*index], style(run.tests[*index].status));
        format!("{style}{}{style:#} {} {DIM}{}{DIM:#}", test.status, safe(&test.name()), safe(&test.place()))
    };
    let mut lines = Vec::new();
    if let Some(baseline) = &triage.baseline {
        let new = problems.iter().flat_map(Problem::new_failures).collect_vec();
        let count = if new.is_empty() { "No new failures".into() } else { text::plural(new.len(), "new failure") };
        lines.extend([String::new(), format!("  {BOLD}{count}{BOLD:#}, compared with {}", safe(&baseline.name))]);
        lines.extend(listed(new.into_iter().map(test_line)).iter().map(|line| format!("  {line}")));
    }
    lines.extend([String::new(), format!("  {BOLD}{}{BOLD:#}", Problem::count(&problems))]);
    for Problem { cause, tests, new } in problems.iter().take(LISTED) {
        let new = if *new > 0 { format!(", {} new", text::number(*new)) } else { String::new() };
        lines.push(format!("    {}{new}: {}", text::plural(tests.len(), "test"), safe(&cause.title)));
        // One more line costs no more than saying that there is one.
        let shown = if tests.len() == TESTS_OF_A_CAUSE + 1 { tests.len() } else { tests.len().min(TESTS_OF_A_CAUSE) };
        let examples = tests[..shown].iter().map(test_line).chain(more(tests.len() - shown));
        lines.extend(examples.map(|line| format!("      {line}")));
    }
    lines.extend(more(problems.len().saturating_sub(LISTED)).map(|more| format!("    {more} of the causes")));
    lines
}

/// What does not fail the run, in one line.
fn asides(run: &StoredRun, triage: &Triage) -> Vec<String> {
    let counts = [
        (triage.tests.iter().filter(|test| test.change == Some(Change::Fixed)).count(), "fixed"),
        (run.tests.iter().filter(|test| test.flaky).count(), "flaky"),
        (
            run.tests.iter().filter(|test| test.is_quarantined() && test.status.is_failure()).count(),
            "failing in quarantine",
        ),
    ];
    let line = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, name)| format!("{} {name}", text::number(*count)))
        .join(", ");
    if line.is_empty() { Vec::new() } else { vec![String::new(), format!("  {line}")] }
}
