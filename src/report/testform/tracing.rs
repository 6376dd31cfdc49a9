//! The reports that tie results to defects and requirements.

use anyhow::Result;
use itertools::Itertools;

use super::{assignee_column, by_case, id_column, level_column, title_column, was_executed};
use crate::model::Rate;
use crate::query::{Field, Item, Scope, Stats, is_open_bug};
use crate::report::parts::{
    Column, ItemColumns, grouped_table, item_table, joined, sorted_groups, tally_cells, tally_headers,
};
use crate::report::{Block, Cell, Context, Metric, ReportData, Section, Table, framed};

const SERIOUS_SEVERITIES: [&str; 4] = ["blocker", "critical", "major", "high"];

pub fn defects(context: &Context) -> Result<ReportData> {
    let is_defect = |item: &&Item| match item.scope() {
        Scope::Case => matches!(item.status(), "failed" | "blocked"),
        scope => scope == Scope::Bug,
    };
    let defects = context.items()?.iter().filter(is_defect).cloned().collect_vec();
    let stats = Stats::of(&defects);
    let is_serious = |item: &&Item| {
        let severities = item.values("severity").into_iter().map(|value| value.trim_start_matches('@').to_lowercase());
        severities.into_iter().any(|severity| SERIOUS_SEVERITIES.contains(&&*severity))
    };
    let open = defects.iter().filter(|item| item.scope() == Scope::Bug && is_open_bug(item.status())).count();

    let affected = |item: &Item| {
        let cases = item.cases().iter().filter(|_| item.scope() == Scope::Bug);
        joined(item.run.iter().chain(cases).map(|resource| &resource.id))
    };
    let issues = |item: &Item| {
        let own = item.issue_number().map(|number| format!("#{number}"));
        joined(own.as_deref().into_iter().chain(item.defects()))
    };
    // Without managed cases, a place says more than an address, and Testform's fields are mostly empty.
    let is_managed = context.query()?.state.is_some();
    let if_used = |column: Column<'static>| if is_managed { column } else { column.optional() };
    let place = Column::new("Reference", |item| item.test().map(|test| Cell::Code(test.place())));
    let columns = vec![
        if is_managed { id_column("Reference") } else { place },
        title_column(),
        if_used(level_column("Severity")),
        if_used(level_column("Priority")),
        Column::status(),
        if is_managed { Column::new("Run / Affected Case", affected) } else { Column::run() },
        if_used(Column::new("Issue", issues)),
        if_used(assignee_column()),
        Column::project(),
        Column::reason().optional(),
        Column::quarantine(),
    ];
    Ok(ReportData {
        metrics: vec![
            Metric::new("total_defectos", "Defects", defects.len()),
            Metric::new("criticos_o_mayores", "Critical or major", defects.iter().filter(is_serious).count()),
            Metric::new("fallidos", "Failed or broken", stats.failed()),
            Metric::new("bloqueados", "Blocked", stats.blocked),
            Metric::new("abiertos", "Open bugs", open),
        ],
        table: item_table(context, &defects, columns, false)?,
        results: Some(defects.iter().filter(|item| item.is_case()).cloned().collect()),
        ..framed("Defects Report", context)?
    })
}

pub fn traceability(context: &Context) -> Result<ReportData> {
    let results = context.results()?.iter().flat_map(Item::for_each_case).collect_vec();
    let (cases, whole) = (by_case(&results), Stats::of(&results));
    let executed = cases.iter().filter(|results| results.iter().any(|item| was_executed(item))).count();
    let requirement = Field::new("requirement");
    let requirements = sorted_groups(&requirement, &results);

    let columns = vec![
        id_column("Test Case ID"),
        title_column(),
        Column::run(),
        Column::status(),
        Column::new("Defects", |item| joined(item.defects())),
        assignee_column(),
        Column::new("Execution", |item| if item.is_automated() { "Automated" } else { "Manual" }),
        Column::project(),
        Column::quarantine(),
    ];
    let columns = ItemColumns::new(context, &results, columns, false)?;
    let rows = |items: &[&Item]| {
        let mut rows = Vec::new();
        for (name, items) in sorted_groups(&requirement, items.iter().copied()) {
            let side_by_side = by_case(items).into_iter().flatten();
            rows.extend(side_by_side.map(|item| [joined([&name])].into_iter().chain(columns.cells(item)).collect()));
        }
        rows
    };
    let headers = [vec!["Requirement / Feature".into()], columns.headers()].concat();

    let tally = |(name, items): &(_, Vec<&Item>)| -> Vec<Cell> {
        [vec![joined([name])], tally_cells(&Stats::of(items.iter().copied()), &whole)].concat()
    };
    let tally = Table::new([&headers[..1], &tally_headers(&whole)].concat(), requirements.iter().map(tally).collect());
    Ok(ReportData {
        metrics: vec![
            Metric::new("total_requisitos", "Requirements", requirements.len()),
            Metric::new("total_casos", "Cases", cases.len()),
            Metric::new("casos_ejecutados", "Executed cases", executed),
            Metric::new("tasa_cobertura", "Coverage", Rate::of(executed, cases.len())),
            Metric::new("total_defectos", "Defects", results.iter().flat_map(Item::defects).unique().count()),
        ],
        lead: vec![Section::new("Results by requirement", vec![Block::Table(tally)])],
        table: Table { caption: Some("Matrix".into()), ..grouped_table(context, &results, headers, rows)? },
        results: Some(context.results()?.to_vec()),
        ..framed("Requirements Traceability Matrix", context)?
    })
}
