//! The figures, charts and tables that several reports are made of.

use std::borrow::Cow;
use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;

use super::{Block, Cell, Chart, ChartKind, Context, Metric, Section, Series, Table, Unit};
use crate::model::Status;
use crate::query::{Field, Item, Stats};
use crate::text;

/// A column of a table with one row for each item.
pub struct Column<'a> {
    header: String,
    cell: Box<dyn Fn(&Item) -> Cell + 'a>,
    optional: bool,
}

impl<'a> Column<'a> {
    pub fn new<C: Into<Cell>>(header: impl Into<String>, cell: impl Fn(&Item) -> C + 'a) -> Self {
        Self { header: header.into(), cell: Box::new(move |item| cell(item).into()), optional: false }
    }

    /// Left out if it is empty for every item.
    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    pub fn status() -> Self {
        Self::new("Status", |item| Cell::Status(item.shown_status()))
    }

    pub fn run() -> Self {
        Self::new("Test Run", |item| joined(item.run.as_ref().map(|run| &run.id)))
    }

    pub fn reason() -> Self {
        Self::new("Reason", |item| joined(item.test().map(|test| &test.reason)))
    }

    pub fn project() -> Self {
        Self::new("Project", |item| joined([item.variant()])).optional()
    }

    pub fn quarantine() -> Self {
        Self::new("Quarantine", |item| joined(item.quarantine())).optional()
    }
}

/// The texts with commas between them; a lone web address is a link.
pub fn joined<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> Cell {
    match texts.into_iter().format_with(", ", |text, write| write(&text.as_ref())).to_string() {
        text if text.is_empty() => Cell::Empty,
        url if text::is_web_url(&url) => Cell::link(url.clone(), url),
        text => Cell::Text(text),
    }
}

/// `type_of_test` as `Type Of Test`.
pub fn title_case(name: &str) -> String {
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    name.split(['_', '-', ' ']).filter(|word| !word.is_empty()).map(capitalised).join(" ")
}

/// The heading of a column of groups.
pub fn group_header(field: &Field) -> String {
    match field.name() {
        "verdict" => "Status".into(),
        "testrun" => "Test Run".into(),
        "testplan" => "Test Plan".into(),
        name => title_case(name),
    }
}

pub fn group_cell(field: &Field, name: &str) -> Cell {
    if field.name() == "verdict" { Cell::Status(name.to_owned().into()) } else { joined([name]) }
}

/// The groups by name; statuses come worst first.
pub fn sorted_groups<'a>(
    field: &Field,
    items: impl IntoIterator<Item = &'a Item>,
) -> Vec<(Cow<'a, str>, Vec<&'a Item>)> {
    let rank = |name: &str| {
        Status::from_name(name).filter(|_| field.name() == "verdict").map_or(u8::MAX, |status| status as u8)
    };
    field.group(items).into_iter().sorted_by_cached_key(|(name, _)| (rank(name), name.to_lowercase())).collect()
}

/// A table of the rows that `rows` makes of the items: under `-groupBy`, of each group, led by its name.
pub fn grouped_table<'a>(
    context: &Context,
    items: impl IntoIterator<Item = &'a Item>,
    mut headers: Vec<String>,
    rows: impl Fn(&[&'a Item]) -> Vec<Vec<Cell>>,
) -> Result<Table> {
    let Some(field) = context.group_by()? else {
        return Ok(Table::new(headers, rows(&items.into_iter().collect_vec())));
    };
    let header = group_header(&field);
    headers.insert(0, if headers.contains(&header) { "Group".into() } else { header });
    let mut all = Vec::new();
    for (name, items) in sorted_groups(&field, items) {
        all.extend(rows(&items).into_iter().map(|row| [group_cell(&field, &name)].into_iter().chain(row).collect()));
    }
    Ok(Table::new(headers, all))
}

/// The columns that apply to some items.
pub struct ItemColumns<'a>(Vec<Column<'a>>);

impl<'a> ItemColumns<'a> {
    /// Adds the user fields of `-fields`; without that flag, `all_fields` decides.
    pub fn new(context: &Context, items: &[Item], mut columns: Vec<Column<'a>>, all_fields: bool) -> Result<Self> {
        columns.retain(|column| !column.optional || items.iter().any(|item| (column.cell)(item) != Cell::Empty));
        for field in user_fields(context, items, all_fields)? {
            let header = group_header(&field);
            if !columns.iter().any(|column| column.header.eq_ignore_ascii_case(&header)) {
                columns.push(Column::new(header, move |item| joined(field.values(item))));
            }
        }
        Ok(Self(columns))
    }

    pub fn headers(&self) -> Vec<String> {
        self.0.iter().map(|column| column.header.clone()).collect()
    }

    pub fn cells(&self, item: &Item) -> Vec<Cell> {
        self.0.iter().map(|column| (column.cell)(item)).collect()
    }
}

/// A row for each item.
pub fn item_table(context: &Context, items: &[Item], columns: Vec<Column>, all_fields: bool) -> Result<Table> {
    let columns = ItemColumns::new(context, items, columns, all_fields)?;
    grouped_table(context, items, columns.headers(), |items| items.iter().map(|item| columns.cells(item)).collect())
}

fn user_fields(context: &Context, items: &[Item], all_by_default: bool) -> Result<Vec<Field>> {
    // What a recorded test's other columns say already, and Playwright's notes on how to run it.
    const IMPLIED: [&str; 12] = [
        "automation",
        "file",
        "project",
        "environment",
        "suite",
        "owner",
        "assignee",
        "testcase",
        "skip",
        "fixme",
        "fail",
        "slow",
    ];
    let names = context.request.fields.iter().flat_map(|list| list.split(',')).map(Field::new);
    let mut names: Vec<Field> = names.filter(|field| !field.name().is_empty()).collect();
    let is_default = names.is_empty();
    if is_default && all_by_default {
        names.push(Field::new("all"));
    }
    let mut fields = Vec::new();
    for field in names {
        match field.name() {
            "none" => {}
            "all" => {
                let of_item = |item: &Item| {
                    let is_recorded = item.is_recorded();
                    item.fields()
                        .into_keys()
                        .filter(move |name| name != "status" && !(is_recorded && IMPLIED.contains(&name.as_str())))
                };
                let cases = || items.iter().filter(|item| item.is_case());
                let managed: BTreeSet<&String> = cases()
                    .filter(|item| !item.is_recorded())
                    .filter_map(Item::resource)
                    .flat_map(|case| case.fields.keys())
                    .collect();
                // Unasked, an annotation that few tests have would only crowd the table with an empty column.
                let is_shown =
                    |(name, uses): &(String, usize)| !is_default || managed.contains(name) || uses * 2 >= items.len();
                let names = cases().flat_map(of_item).counts().into_iter().filter(is_shown).sorted();
                fields.extend(names.map(|(name, _)| Field::new(&name)));
            }
            _ => {
                field.check("field", &context.query()?.items)?;
                fields.push(field);
            }
        }
    }
    Ok(fields)
}

/// A metric that JSON and templates have, but documents do not show.
pub fn hidden_metric(key: &str, value: impl Into<Cell>) -> Metric {
    Metric { key: key.into(), label: None, value: value.into() }
}

/// The counts of the five statuses, and of Testform's others where there are any.
///
/// The keys `passed` and `failed` keep Testform's meaning, so the five-way counts have keys of their own.
pub fn status_metrics(stats: &Stats) -> Vec<Metric> {
    let counts = &stats.counts;
    let mut metrics = vec![
        hidden_metric("passed", stats.passed()),
        hidden_metric("failed", stats.failed()),
        Metric::new("verdict_passed", "Passed", counts.passed),
        Metric::new("verdict_failed", "Failed", counts.failed),
        Metric::new("warning", "Warning", counts.warning),
        Metric::new("broken", "Broken", counts.broken),
        Metric::new("skipped", "Skipped", counts.skipped),
    ];
    metrics.extend(
        stats
            .without_verdict()
            .into_iter()
            .chain([("quarantined", counts.quarantined)])
            .map(|(key, count)| Metric { label: (count > 0).then(|| title_case(key)), ..hidden_metric(key, count) }),
    );
    metrics
}

/// The count of each status: all five, and those of Testform's others that `whole` has.
pub fn status_counts(stats: &Stats, whole: &Stats) -> Vec<(&'static str, usize)> {
    let others = stats.without_verdict().into_iter().zip(whole.without_verdict()).filter(|(_, (_, all))| *all > 0);
    Status::ALL
        .map(|status| (status.name(), stats.counts.of(status)))
        .into_iter()
        .chain(others.map(|(own, _)| own))
        .collect()
}

/// The headers of [`tally_cells`].
pub fn tally_headers(whole: &Stats) -> Vec<String> {
    let statuses = status_counts(whole, whole).into_iter().map(|(name, _)| title_case(name));
    ["Total".into()].into_iter().chain(statuses).collect()
}

/// The total, then the count of each status.
pub fn tally_cells(stats: &Stats, whole: &Stats) -> Vec<Cell> {
    let counts = status_counts(stats, whole).into_iter().map(|(_, count)| count);
    [stats.counts.total].into_iter().chain(counts).map(Cell::from).collect()
}

/// A chart of the statuses and, under `-groupBy`, each group's counts.
pub fn overview(context: &Context, results: &[Item]) -> Result<Vec<Section>> {
    let whole = Stats::of(results);
    if results.is_empty() {
        return Ok(Vec::new());
    }
    let (categories, values) = status_counts(&whole, &whole)
        .into_iter()
        .map(|(name, count)| (name.to_uppercase(), Some(count as f64)))
        .unzip();
    let series = vec![Series { name: "Tests".into(), status: None, values }];
    let chart = Chart { title: "Tests by status".into(), kind: ChartKind::Bars, unit: Unit::Count, categories, series };
    let mut sections = vec![Section::new("Overview", vec![Block::Chart(chart)])];
    if let Some(field) = context.group_by()? {
        let row = |(name, items): (Cow<str>, Vec<&Item>)| {
            let stats = Stats::of(items);
            [vec![group_cell(&field, &name)], tally_cells(&stats, &whole), vec![stats.pass_rate().into()]].concat()
        };
        let headers = [vec![group_header(&field)], tally_headers(&whole), vec!["Pass Rate".into()]].concat();
        let table = Table::new(headers, sorted_groups(&field, results).into_iter().map(row).collect());
        sections.push(Section::new(format!("By {}", group_header(&field).to_lowercase()), vec![Block::Table(table)]));
    }
    Ok(sections)
}
