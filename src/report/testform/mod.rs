//! Testform's twelve reports, under its names, aliases and metric keys.

mod cases;
mod cross;
mod runs;
mod tracing;

use anyhow::Result;
use itertools::Itertools;

use super::parts::{Column, joined};
use super::{Context, Report, ReportData};
use crate::query::{Coverage, Item};

struct Testform {
    name: &'static str,
    aliases: &'static [&'static str],
    description: &'static str,
    collect: fn(&Context) -> Result<ReportData>,
}

impl Report for Testform {
    fn name(&self) -> &str {
        self.name
    }

    fn aliases(&self) -> &[&str] {
        self.aliases
    }

    fn description(&self) -> &str {
        self.description
    }

    fn coverage(&self) -> Coverage {
        Coverage::State
    }

    fn collect(&self, context: &Context) -> Result<ReportData> {
        (self.collect)(context)
    }
}

const REPORTS: [Testform; 12] = [
    Testform {
        name: "testcase-summary",
        aliases: &[],
        description: "Each test case with its labels, status and assignee",
        collect: cases::summary,
    },
    Testform {
        name: "testrun-summary",
        aliases: &[],
        description: "Each run with its counts and status",
        collect: runs::run_summary,
    },
    Testform {
        name: "testrun-detailed",
        aliases: &[],
        description: "Each result of each run",
        collect: runs::run_details,
    },
    Testform {
        name: "testplan-summary",
        aliases: &[],
        description: "Each plan with its runs, counts and progress",
        collect: runs::plan_summary,
    },
    Testform {
        name: "defects",
        aliases: &["bugs", "cross-defects"],
        description: "Failed and blocked results, and the bugs that were filed",
        collect: tracing::defects,
    },
    Testform {
        name: "traceability",
        aliases: &["rtm", "cross-traceability"],
        description: "Each requirement with its cases, results and defects",
        collect: tracing::traceability,
    },
    Testform {
        name: "coverage",
        aliases: &["cross-coverage"],
        description: "The share of results that passed, for each label",
        collect: cross::coverage,
    },
    Testform {
        name: "bidimensional",
        aliases: &["two-dimensional", "matrix", "pivot", "cross-bidimensional", "cross-two-dimensional"],
        description: "Results counted by two keys, such as module and status",
        collect: cross::bidimensional,
    },
    Testform {
        name: "manual-vs-automated",
        aliases: &["automation", "cross-manual-vs-automated"],
        description: "Manual and automated cases, and how each kind fared",
        collect: cross::automation,
    },
    Testform {
        name: "planned-vs-unplanned",
        aliases: &["planning", "cross-planned-vs-unplanned"],
        description: "Cases that are in a run, and those in none",
        collect: cross::planning,
    },
    Testform {
        name: "test-case-activity",
        aliases: &["cross-test-case-activity"],
        description: "The 50 cases that changed last, and whether they are automated",
        collect: cases::activity,
    },
    Testform {
        name: "raw",
        aliases: &["cross-raw"],
        description: "Every result, run, plan and bug, for export",
        collect: cases::raw,
    },
];

pub fn built_in() -> impl Iterator<Item = Box<dyn Report>> {
    REPORTS.into_iter().map(|report| Box::new(report) as _)
}

/// The results of each case, since a case has one in every run that it is in.
fn by_case<'a>(results: impl IntoIterator<Item = &'a Item>) -> Vec<Vec<&'a Item>> {
    crate::query::Field::new("id").group(results).into_values().collect_vec()
}

fn is_automated(results_of_case: &[&Item]) -> bool {
    results_of_case.iter().any(|item| item.is_automated())
}

/// It was tried, whatever came of it.
fn was_executed(item: &Item) -> bool {
    matches!(item.status(), "passed" | "failed" | "blocked" | "ambiguous" | "undefined")
}

fn id_column(header: &str) -> Column<'static> {
    Column::new(header, |item| item.id().into_owned())
}

fn title_column() -> Column<'static> {
    Column::new("Title", |item| item.title().into_owned())
}

fn assignee_column() -> Column<'static> {
    Column::new("Assignee", |item| joined(item.assignees()))
}

/// A user field whose values Testform writes as tags, as in `@high`.
fn level_column(header: &str) -> Column<'static> {
    let name = header.to_lowercase();
    Column::new(header, move |item| joined(item.values(&name).iter().map(|value| value.trim_start_matches('@'))))
}
