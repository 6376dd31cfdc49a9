//! The server's front page. It is written here; its script only asks for the two halves again.

mod active;
mod history;

use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use anyhow::Result;
use axum::Router;
use axum::extract::State;
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::failure::{Failure, blocking};
use super::{Hub, locked};
use crate::format::document;
use crate::model::{Counts, Status};
use crate::text;

const SCRIPT: &str = include_str!("dashboard.js");
const STYLE: &str = include_str!("dashboard.css");
const POLICY: &str =
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; img-src data:";

struct Dashboard {
    hub: Arc<Hub>,
    /// With the time at which the store last changed, as every stored run rewrites its state file.
    history: Mutex<Option<([Option<SystemTime>; 2], Markup)>>,
}

pub fn routes(hub: Arc<Hub>) -> Router {
    let answer_with = |write: fn(&Dashboard) -> Result<Markup>| {
        get(move |State(dashboard): State<Arc<Dashboard>>| async move {
            let markup = blocking(move || Ok(write(&dashboard)?)).await?;
            let headers = [(header::CONTENT_SECURITY_POLICY, POLICY), (header::CACHE_CONTROL, "no-store")];
            Ok::<Response, Failure>((headers, Html(markup.into_string())).into_response())
        })
    };
    Router::new()
        .route("/", answer_with(Dashboard::page))
        .route("/dashboard/active", answer_with(|dashboard| Ok(active::section(&dashboard.hub))))
        .route("/dashboard/history", answer_with(Dashboard::history))
        .route("/dashboard/script.js", get(async || ([(header::CONTENT_TYPE, "text/javascript")], SCRIPT)))
        .with_state(Arc::new(Dashboard { hub, history: Mutex::default() }))
}

impl Dashboard {
    fn page(&self) -> Result<Markup> {
        let name = self.hub.project.root.file_name().unwrap_or_default().to_string_lossy();
        Ok(html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { "Runform · " (name) }
                    link rel="icon" href="data:,";
                    (PreEscaped(document::Html::styles()))
                    style { (PreEscaped(STYLE)) }
                    script type="module" src="dashboard/script.js" {}
                }
                body {
                    main {
                        header { h1 { "Runform" } p.subtitle { (name) } }
                        p #away .report-notice.is-broken role="status" hidden {
                            "The server does not answer, so this page may be out of date."
                        }
                        div data-from="dashboard/active" { (active::section(&self.hub)) }
                        div data-from="dashboard/history" { (self.history()?) }
                    }
                }
            }
        })
    }

    fn history(&self) -> Result<Markup> {
        let store = &self.hub.store;
        let changed = [store.folder().join("runs"), store.state_path()]
            .map(|path| path.metadata().and_then(|metadata| metadata.modified()).ok());
        let mut cached = locked(&self.history);
        match &*cached {
            Some((when, markup)) if *when == changed => Ok(markup.clone()),
            _ => Ok(cached.insert((changed, history::sections(&self.hub)?)).1.clone()),
        }
    }
}

fn badge(status: Status) -> Markup {
    html! { b class={ "report-status is-" (status.name()) } { (status) } }
}

/// The statuses as shares of `whole`, with their counts in words.
fn tally(counts: &Counts, whole: usize) -> Markup {
    let present = || Status::ALL.into_iter().filter(|status| counts.of(*status) > 0);
    html! {
        div.bar aria-hidden="true" {
            @for status in present() {
                span class={ "is-" (status.name()) } style={ "flex-grow:" (counts.of(status)) } {}
            }
            @if whole > counts.total { span style={ "flex-grow:" (whole - counts.total) } {} }
        }
        div.counts {
            @for status in present() {
                span class={ "is-" (status.name()) } { (text::number(counts.of(status))) " " (status.name()) } " "
            }
        }
    }
}

/// `rows` are `tr` elements.
fn table(label: &str, headers: &[&str], rows: Markup) -> Markup {
    html! {
        div.report-scroll tabindex="0" role="group" aria-label=(label) {
            table.report-table {
                thead { tr { @for header in headers { th scope="col" { (header) } } } }
                tbody { (rows) }
            }
        }
    }
}
