//! The runs that shards are sending now.

use std::time::Duration;

use itertools::Itertools;
use maud::{Markup, html};

use super::{badge, table, tally};
use crate::record::Inbox;
use crate::server::hub::Hub;
use crate::text;

/// Two missed heartbeats.
const SILENT_AFTER: Duration = Duration::from_secs(35);

pub fn section(hub: &Hub) -> Markup {
    let runs = hub.joining.active(|inbox, silence| (inbox.progress.run_id.clone(), card(inbox, silence)));
    html! {
        h2 { "Active runs" }
        @for (_, card) in runs.iter().sorted_by_key(|(id, _)| id) { (card) }
        @if runs.is_empty() { p.quiet { "No shard is sending." } }
    }
}

fn card(inbox: &Inbox, silence: Duration) -> Markup {
    let progress = &inbox.progress;
    let (labels, counts, failing) = (&progress.labels, progress.counts(), progress.failing());
    let names = [&labels.plan, &labels.suite, &labels.build.branch].map(Option::as_deref);
    let sending = inbox.open_streams();
    html! {
        article.active {
            h3 {
                @match &labels.build.ci_url {
                    Some(url) => a href=(url) { (progress.run_id) },
                    None => (progress.run_id),
                }
                " " span.quiet { (names.into_iter().chain([labels.build.short_commit()]).flatten().join(" · ")) }
            }
            p {
                strong { (text::number(counts.total)) " of " (text::plural(progress.planned(), "test")) }
                " · " (text::plural(sending, "job")) " sending, " (inbox.streams.len() - sending) " done"
                @for missing in progress.missing_shards() { " · " (missing) }
                @if silence > SILENT_AFTER { " · silent for " (text::duration(silence.as_secs() * 1000)) }
            }
            (tally(&counts, progress.planned()))
            @if !failing.is_empty() {
                (table("Latest failures", &["Status", "Latest failures", "Reason"], html! {
                    @for test in &failing {
                        tr { td { (badge(test.status)) } td.long { (text::plain(&test.name)) } td.long { (test.reason) } }
                    }
                }))
            }
        }
    }
}
