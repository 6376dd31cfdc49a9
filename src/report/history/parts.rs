//! Cells and sentences that the summary and the history reports share.

use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::error::Usage;
use crate::history::{CauseGroup, Triage};
use crate::model::{Build, Key, RunHeader, Test};
use crate::query::Item;
use crate::report::parts::Column;
use crate::report::{Block, Cell, Chart, ChartKind, Context, Notice, ReportData, Series, Table, Unit, framed};
use crate::text;

const CHARTED_TESTS: usize = 10;
const ERROR_LINES: usize = 20;
const ERROR_CHARACTERS: usize = 1200;

/// The frame of a report on one run, with the notes of its triage.
pub fn framed_run(title: &str, context: &Context) -> Result<ReportData> {
    let mut data = framed(title, context)?;
    add_notes(&mut data, &context.triage()?.notes);
    Ok(data)
}

pub fn add_notes(data: &mut ReportData, notes: &[String]) {
    for note in notes {
        // The frame has named the runs whose headers are damaged already, in other words.
        let damage = note.split_once(".testform/results").map_or(&**note, |(_, damage)| damage);
        if !data.notices.iter().any(|notice| notice.text.ends_with(damage)) {
            data.notices.push(Notice { serious: false, text: note.clone() });
        }
    }
}

/// For each of the run's tests, its item if the targets and filters select it.
pub fn selection(context: &Context) -> Result<Vec<Option<&Item>>> {
    let mut selected = vec![None; context.run()?.tests.len()];
    ensure!(context.runs()?.len() <= 1, Usage("this report starts from one run, and the targets name several".into()));
    context.selected_tests()?.for_each(|(index, item)| selected[index] = Some(item));
    Ok(selected)
}

pub fn key(item: &Item) -> Key {
    item.test().map(|test| test.key).unwrap_or_default()
}

/// A column of what is known of each item's test.
pub fn test_column<'a, C: Into<Cell>>(header: &str, cell: impl Fn(&Test) -> C + 'a) -> Column<'a> {
    Column::new(header, move |item| item.test().map(&cell))
}

/// Which test a row is about.
pub fn naming_columns<'a>() -> [Column<'a>; 3] {
    [test_column("Test", Test::full_title), Column::project(), test_column("File", test_place)]
}

pub fn test_place(test: &Test) -> Cell {
    Cell::Code(test.place())
}

/// Endform's trace of the attempt that failed, else of the one that decided.
pub fn trace(test: &Test) -> Cell {
    let failed = test.attempts.iter().filter(|attempt| attempt.failure.is_some());
    let deciding = test.deciding_attempt();
    let mut attempts = deciding.filter(|attempt| attempt.failure.is_some()).into_iter().chain(failed).chain(deciding);
    attempts.find_map(|attempt| attempt.trace_url.as_ref()).map(|url| Cell::link("Trace", url)).into()
}

/// The start of an error's message.
pub fn excerpt(message: &str) -> String {
    let message = text::plain(message);
    let mut lines = message.trim().lines();
    let start = lines.by_ref().take(ERROR_LINES).join("\n");
    text::cut_end(&if lines.next().is_some() { start + "\n…" } else { start }, ERROR_CHARACTERS).into_owned()
}

pub fn error_of(test: &Test) -> String {
    test.failure.as_ref().map(|failure| excerpt(&failure.message)).unwrap_or_default()
}

pub fn comparison(triage: &Triage) -> String {
    match &triage.baseline {
        Some(baseline) => format!("Compared with {}.", baseline.name),
        None => "There is no baseline to compare with.".into(),
    }
}

pub fn first_seen(cause: &CauseGroup, run: &RunHeader) -> String {
    let first = &cause.first_seen;
    let commit = first.commit.as_ref().map(|commit| format!(" at {}", commit.get(..8).unwrap_or(commit)));
    match commit.unwrap_or_default() {
        commit if first.run == run.id => format!("this run{commit}"),
        commit => format!("{}{commit}, {}", run_tag(first.number), day(first.start)),
    }
}

pub fn run_tag(number: u32) -> String {
    format!("@tr-{number}")
}

/// Its tag, as a link to its CI job where that is known.
pub fn run_cell(run: &RunHeader) -> Cell {
    let tag = run_tag(run.number);
    run.build.ci_url.as_ref().map_or_else(|| tag.as_str().into(), |url| Cell::link(&tag, url))
}

pub fn commit_cell(build: &Build) -> Cell {
    match (build.short_commit(), &build.commit_url) {
        (Some(commit), _) if !build.is_as_committed() => Cell::Text(format!("{commit} with local changes")),
        (Some(commit), Some(url)) => Cell::link(commit, url),
        (commit, _) => commit.map(|commit| Cell::Code(commit.into())).into(),
    }
}

/// `2026-09-22`, in UTC.
pub fn day(time: i64) -> String {
    text::timestamp(time).strftime("%Y-%m-%d").to_string()
}

/// A bar of time for each of the first few tests.
pub fn ranking(title: &str, measure: &str, items: &[Item], millis: impl Fn(&Item) -> u64) -> Block {
    let shown = &items[..items.len().min(CHARTED_TESTS)];
    let values = shown.iter().map(|item| Some(millis(item) as f64)).collect();
    Block::Chart(Chart {
        title: title.into(),
        kind: ChartKind::Bars,
        unit: Unit::Millis,
        categories: shown.iter().filter_map(Item::test).map(Test::name).collect(),
        series: vec![Series { name: measure.into(), status: None, values }],
    })
}

impl Table {
    pub(in crate::report) fn without_empty_columns(mut self) -> Self {
        for column in (0..self.headers.len()).rev() {
            if !self.rows.is_empty() && self.rows.iter().all(|row| row[column] == Cell::Empty) {
                self.headers.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }
}
