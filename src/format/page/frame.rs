//! The document around the views: its head, the navigation and the notice of an incomplete run.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Subject, assets, marks, overview};
use crate::model::{RunHeader, Status};
use crate::text;

pub const CLOSING: &str = "</body></html>\n";

/// All that comes before the data.
pub fn opening(subject: &Subject) -> Markup {
    let header = &subject.run.header;
    html! {
        (DOCTYPE)
        (PreEscaped(r#"<html lang="en">"#))
        head {
            meta charset="utf-8";
            meta http-equiv="Content-Security-Policy" content=(assets::content_policy());
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta name="referrer" content="no-referrer";
            meta name="generator" content={ "Runform " (env!("CARGO_PKG_VERSION")) };
            title { (header.status) " · " (text::one_line(name(header))) " · " (text::time(header.start)) }
            link rel="icon" href=(favicon(header.status));
            script { (PreEscaped(assets::EARLY_SCRIPT)) }
            @if !subject.single_file {
                link rel="stylesheet" href=(assets::STYLE_SHEET_FILE);
            }
            style { (PreEscaped(assets::STYLE_SHEET)) }
        }
        (PreEscaped("<body>"))
        (PreEscaped(include_str!("icons.svg")))
        (masthead(header))
        main {
            (incomplete(header))
            div #overview { (overview::render(subject)) }
            div #view tabindex="-1" {}
        }
    }
}

pub fn script() -> Markup {
    html! { script type="module" async { (PreEscaped(assets::SCRIPT.as_str())) } }
}

fn name(header: &RunHeader) -> &str {
    header.plan.as_deref().unwrap_or("Test report")
}

fn masthead(header: &RunHeader) -> Markup {
    html! {
        header.masthead {
            p.brand { (marks::icon(header.status)) " " b { (text::one_line(name(header))) } }
            nav aria-label="Views" hidden {
                a href="#" data-view="overview" { "Overview" }
                a href="#tests" data-view="tests" { "Tests " span.count { (text::number(header.counts.total)) } }
                a href="#timeline" data-view="timeline" { "Timeline" }
            }
        }
    }
}

fn incomplete(header: &RunHeader) -> Markup {
    const LISTED: usize = 5;
    let (first, rest) = header.problems.split_at(header.problems.len().min(LISTED));
    let list = |problems: &[String]| html! { ul { @for problem in problems { li { (text::one_line(problem)) } } } };
    html! {
        @if !header.is_complete() {
            div.incomplete role="alert" {
                p { strong { "This run is incomplete." } " The figures cover only the results that arrived." }
                (list(first))
                @if !rest.is_empty() {
                    details { summary { (text::plural(rest.len(), "more problem")) } (list(rest)) }
                }
            }
        }
    }
}

/// Without one, browsers ask the host for `/favicon.ico`.
fn favicon(status: Status) -> String {
    let svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 8 8'><circle cx='4' cy='4' r='3' fill='{}'/></svg>",
        marks::colour(status)
    );
    format!("data:image/svg+xml,{}", utf8_percent_encode(&svg, NON_ALPHANUMERIC))
}
