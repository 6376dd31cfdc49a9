//! The few lines on stderr at the end of a run.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use crate::model::Status;
use crate::report::Context;
use crate::text;

const LISTED: usize = 10;

pub fn print_summary(context: &Context, entry: &Path) -> Result<()> {
    let run = context.run()?;
    let header = &run.header;
    let counts = Status::ALL
        .iter()
        .map(|status| format!("{} {}", text::number(header.counts.of(*status)), status.name()))
        .join(", ");
    let mut lines = vec![String::new(), format!("Runform: {}  {counts}", header.status)];
    lines.extend(header.problems.iter().map(|problem| format!("  INCOMPLETE  {problem}")));
    lines.extend(header.notes.iter().map(|note| format!("  {note}")));
    lines.extend(header.errors.iter().take(LISTED).map(|error| format!("  ERROR  {}", error.title)));
    let failures = run.tests.iter().filter(|test| test.fails_the_run()).take(LISTED);
    lines.extend(
        failures.map(|test| format!("  {}  {} › {}: {}", test.status, test.file, test.full_title(), test.reason)),
    );
    lines.extend(header.endform_report_url.iter().map(|url| format!("  Endform: {url}")));
    lines.push(format!("  Report: {}\n", entry.display()));
    let _ = std::io::stderr().write_all(lines.iter().map(|line| text::plain(line)).join("\n").as_bytes());
    Ok(())
}
