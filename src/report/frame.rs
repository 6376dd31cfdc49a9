//! What every report starts with: what it covers, what is missing from that, and where to see more.

use anyhow::Result;
use itertools::Itertools;

use super::{Context, Link, Notice, ReportData};
use crate::model::RunHeader;
use crate::query::Resource;
use crate::text;

/// A report with its title, subtitle, notices and links, to which a report adds its content.
pub fn framed(title: impl Into<String>, context: &Context) -> Result<ReportData> {
    let (query, runs) = (context.query()?, context.runs()?);
    let mut notices = Vec::new();
    let mut add = |serious, text| notices.push(Notice { serious, text });
    for damage in &query.damaged {
        add(true, format!("A stored run is left out: {damage}"));
    }
    let recorded: Vec<&Resource> = runs.iter().map(|run| &**run).filter(|run| run.is_recorded_run()).collect();
    let name = |run: &Resource| if runs.len() > 1 { format!(" {}", run.id) } else { String::new() };
    for run in &recorded {
        run.list("problems").for_each(|problem| add(true, format!("Incomplete run{}: {problem}", name(run))));
        run.list("errors")
            .for_each(|error| add(true, format!("Error outside the tests of the run{}: {error}", name(run))));
    }
    for run in &recorded {
        run.list("notes").for_each(|note| add(false, format!("Run{}: {note}", name(run))));
    }
    query.notes.iter().for_each(|note| add(false, note.clone()));

    let mut links = Vec::new();
    for run in recorded {
        let pull_request = run.stored.as_ref().and_then(|stored| stored.header.build.pull_request_url.as_ref());
        let urls = [
            ("Endform report", run.fields.get("endform")),
            ("CI job", run.fields.get("ci")),
            ("Pull request", pull_request),
        ];
        links.extend(
            urls.into_iter()
                .filter_map(|(text, url)| Some(Link { text: format!("{text}{}", name(run)), url: url?.clone() })),
        );
    }
    Ok(ReportData { title: title.into(), subtitle: Some(subtitle(context)?), notices, links, ..ReportData::default() })
}

fn subtitle(context: &Context) -> Result<String> {
    let (query, request) = (context.query()?, &context.request);
    let stored: Vec<&RunHeader> = context.runs()?.iter().filter_map(|run| Some(&run.stored.as_ref()?.header)).collect();
    let mut parts = match stored[..] {
        [run] => describe(run),
        _ => stored
            .iter()
            .map(|run| format!("Run @tr-{} ({}, {})", run.number, run.plan_name(), text::time(run.start)))
            .collect(),
    };
    let state = query.state.as_ref().and_then(|path| path.file_name());
    parts.extend(state.map(|name| format!("State {}", name.display())));
    for (label, values) in [("Target", &request.targets), ("Filter", &request.filters)] {
        parts.extend((!values.is_empty()).then(|| format!("{label}: {}", values.iter().join("; "))));
    }
    Ok(parts.join(" · "))
}

fn describe(run: &RunHeader) -> Vec<String> {
    let name = if run.number == 0 { format!("Run {}", run.id) } else { format!("Run @tr-{}", run.number) };
    let code = [run.build.branch.as_deref(), run.build.short_commit()].into_iter().flatten().join(" at ");
    let plan = run.plan.as_ref().map(|plan| format!("plan {plan}")).unwrap_or_default();
    [name, plan, text::time(run.start), code].into_iter().filter(|part| !part.is_empty()).collect()
}
