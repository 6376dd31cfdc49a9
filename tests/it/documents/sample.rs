use std::io::{Cursor, Read};

use runform::format::{Format, Template};
use runform::model::{Rate, Status};
use runform::report::{
    Block, Cell, Chart, ChartKind, Context, Link, Metric, Notice, ReportData, Section, Series, Table, Unit,
};
use runform::settings::Project;

pub const MISSING_SHARD: &str = "Incomplete: shard 3 of 4 is missing.";

/// Texts that mean something in one format or another, and must come back unchanged.
pub const AWKWARD: [&str; 9] = [
    "=SUM(1)",
    "a | b \\| c",
    "<script>alert('x')</script> &amp; \"q\"",
    "${title}",
    "first\nsecond",
    "é 日本語 😀",
    "_x0041_",
    "</w:t>]]>",
    "=Summary!A1",
];

pub fn render(format: &dyn Format, data: &ReportData, template: Option<&[u8]>) -> anyhow::Result<Vec<u8>> {
    let mut context = Context::new(Project { root: ".".into(), settings: Default::default() });
    context.now = "2026-03-04T10:00:00+00:00[UTC]".parse()?;
    context.variables.insert("team".into(), "R&D <Core>".into());
    context.variables.insert("url".into(), "https://ci.example/a_(1)".into());
    let template = template.map(|bytes| Template { path: "templates/corporate".into(), bytes: bytes.into() });
    let mut out = Vec::new();
    format.render(data, &context, template.as_ref(), &mut out)?;
    Ok(out)
}

pub fn render_text(format: &dyn Format, data: &ReportData, template: Option<&str>) -> String {
    String::from_utf8(render(format, data, template.map(str::as_bytes)).unwrap()).unwrap()
}

pub fn part(file: &[u8], name: &str) -> String {
    let mut text = String::new();
    zip::ZipArchive::new(Cursor::new(file)).unwrap().by_name(name).unwrap().read_to_string(&mut text).unwrap();
    text
}

/// A report with one column of texts.
pub fn listing(texts: &[&str]) -> ReportData {
    let rows = texts.iter().map(|text| vec![Cell::from(*text)]).collect();
    ReportData { title: "Listing".into(), table: Table::new(["Text"], rows), ..Default::default() }
}

/// A report with a table of three tests and nothing else.
pub fn three_tests() -> ReportData {
    let row = |title: &str, status: Status, millis, url: Option<&str>| {
        vec![title.into(), status.into(), Cell::Duration(millis), url.map(|url| Cell::link("Trace", url)).into()]
    };
    let rows = vec![
        row("Checkout › pays by card", Status::Failed, 4200, Some("https://example.com/trace?a=1&b=2")),
        row("Checkout › applies a coupon", Status::Passed, 850, None),
        row("Search › finds café", Status::Warning, 12_000, Some("javascript:alert(1)")),
    ];
    ReportData {
        title: "Release 4.2".into(),
        metrics: vec![
            Metric::new("total", "Tests", 3),
            Metric::new("passed", "Passed", 1),
            Metric::new("failed", "Failed", 1),
            Metric::new("broken", "Broken", 0),
            Metric::new("tasa_exito", "Pass rate", Rate::of(2, 3)),
        ],
        table: Table::new(["Test", "Status", "Duration", "Trace"], rows),
        ..Default::default()
    }
}

pub fn incomplete() -> ReportData {
    ReportData { notices: vec![Notice { serious: true, text: MISSING_SHARD.into() }], ..three_tests() }
}

/// A report with every kind of block.
pub fn everything() -> ReportData {
    let series = |name: &str, status, values: &[f64]| Series {
        name: name.into(),
        status,
        values: values.iter().copied().map(Some).collect(),
    };
    let chart = |title: &str, kind, unit, categories: &[&str], series| {
        Block::Chart(Chart {
            title: title.into(),
            kind,
            unit,
            categories: categories.iter().map(|name| name.to_string()).collect(),
            series,
        })
    };
    let days = ["1 Mar", "2 Mar", "3 Mar"];
    let facts =
        vec![("Commit".into(), Cell::Code("9f2c1ab".into())), ("Started".into(), Cell::Time(1_772_618_400_000))];
    let results = vec![
        series("Passed", Some(Status::Passed), &[30.0, 32.0, 28.0]),
        series("Failed", Some(Status::Failed), &[2.0, 0.0, 5.0]),
    ];
    let causes = Table::new(["Cause", "Tests"], vec![vec!["The card was declined".into(), 1.into()]]);
    ReportData {
        subtitle: Some("Nightly on main".into()),
        verdict: Some(Status::Failed),
        links: vec![Link { text: "CI job".into(), url: "https://ci.example/7".into() }],
        lead: vec![
            Section::new("Build", vec![Block::Facts(facts)]),
            Section::new(
                "Trend",
                vec![
                    chart(
                        "Pass rate by day",
                        ChartKind::Line,
                        Unit::Percent,
                        &days,
                        vec![series("Pass rate", None, &[93.8, 100.0, 84.8])],
                    ),
                    chart("Results by day", ChartKind::Columns, Unit::Count, &days, results),
                ],
            ),
        ],
        sections: vec![Section {
            new_page: true,
            ..Section::new(
                "Problems",
                vec![
                    Block::Text("One cause explains the failure.".into()),
                    Block::Table(causes),
                    Block::Code("Expected: 1\n  Received: 2".into()),
                    chart(
                        "Statuses",
                        ChartKind::Bars,
                        Unit::Count,
                        &["PASSED", "FAILED"],
                        vec![series("Tests", None, &[2.0, 1.0])],
                    ),
                ],
            )
        }],
        ..incomplete()
    }
}

/// Words that a document of [`everything`] shows, from each kind of block but charts.
pub const SHOWN: [&str; 11] = [
    "Release 4.2",
    "Nightly on main",
    MISSING_SHARD,
    "CI job",
    "Pass rate",
    "9f2c1ab",
    "Checkout › pays by card",
    "Problems",
    "One cause explains the failure.",
    "The card was declined",
    "Received: 2",
];
