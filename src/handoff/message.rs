//! A run as a chat message, in the shapes of Slack and Teams. What tests say is only ever plain text in them.

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use super::Failing;
use crate::format::document::markdown::icon;
use crate::history::Change;
use crate::model::Status;
use crate::report::{Context, Link};
use crate::text;

const LISTED: usize = 10;
const LINE_CHARACTERS: usize = 300;

pub struct Message {
    /// Only Runform's own words.
    headline: String,
    lines: Vec<String>,
    links: Vec<Link>,
}

impl Message {
    pub fn of(context: &Context, failures: &[Failing]) -> Result<Self> {
        let header = &context.run()?.header;
        let (build, counts) = (&header.build, header.counts);
        let present = Status::ALL.into_iter().filter(|status| counts.of(*status) > 0);
        let mut figures =
            present.map(|status| format!("{} {}", text::number(counts.of(status)), status.name())).collect_vec();
        if context.triage()?.baseline.is_some() && !failures.is_empty() {
            figures.push(text::plural(failures.iter().filter(|failing| failing.is_new()).count(), "new failure"));
        }
        let figures = if figures.is_empty() { "no tests".into() } else { figures.join(", ") };

        let (suite, duration) = (context.project.settings.suite.as_deref(), text::duration(header.duration));
        let about = [suite, header.plan.as_deref(), build.branch.as_deref(), build.short_commit(), Some(&duration)];
        let mut lines = vec![about.into_iter().flatten().join(" · ")];
        lines.extend(header.problems.iter().take(3).map(|problem| format!("Incomplete: {problem}")));
        lines.extend(header.notes.iter().take(3).cloned());
        lines.extend(header.errors.iter().take(3).map(|error| format!("Error outside the tests: {}", error.title)));
        lines.extend(failures.iter().take(LISTED).map(|Failing { test, change }| {
            let change = change.map(|change| format!(" ({})", Change::label(change))).unwrap_or_default();
            format!("{}{change}: {} — {}", test.status, text::cut_end(&test.name(), LINE_CHARACTERS / 2), test.reason)
        }));
        lines.extend((failures.len() > LISTED).then(|| format!("and {} more", text::number(failures.len() - LISTED))));

        let links = [
            ("CI run", &build.ci_url),
            ("Pull request", &build.pull_request_url),
            ("Endform report", &header.endform_report_url),
        ];
        Ok(Self {
            headline: format!("{} Test run {}: {figures}", icon(header.status), header.status),
            lines: lines.iter().map(|line| text::cut_end(&text::one_line(line), LINE_CHARACTERS).into()).collect(),
            links: links
                .into_iter()
                .filter_map(|(text, url)| Some(Link { text: text.into(), url: url.clone()? }))
                .collect(),
        })
    }

    /// Slack finds mentions and links between angle brackets.
    pub fn for_slack(&self) -> Value {
        let escape = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let plain = |text: &str| json!({ "type": "plain_text", "text": escape(text), "emoji": false });
        let mut blocks = vec![json!({ "type": "header", "text": plain(&self.headline) })];
        blocks.extend(self.lines.iter().map(|line| json!({ "type": "section", "text": plain(line) })));
        let links = self.links.iter().map(|to| format!("<{}|{}>", escape(&to.url).replace('|', "%7C"), to.text));
        let links = links.map(|link| json!({ "type": "mrkdwn", "text": link, "verbatim": true })).collect_vec();
        blocks.extend((!links.is_empty()).then(|| json!({ "type": "context", "elements": links })));
        json!({ "text": self.headline, "blocks": blocks })
    }

    /// An Adaptive Card. A `TextRun` knows no Markdown, and a mention needs an entity that is never sent.
    pub fn for_teams(&self) -> Value {
        let title =
            json!({ "type": "TextBlock", "text": self.headline, "weight": "Bolder", "size": "Medium", "wrap": true });
        let line = |text| json!({ "type": "RichTextBlock", "inlines": [{ "type": "TextRun", "text": text }] });
        let actions = self.links.iter().map(|to| json!({ "type": "Action.OpenUrl", "title": to.text, "url": to.url }));
        let card = json!({
            "type": "AdaptiveCard",
            "version": "1.4",
            "body": std::iter::once(title).chain(self.lines.iter().map(line)).collect_vec(),
            "actions": actions.collect_vec(),
        });
        json!({ "type": "message", "attachments": [{ "contentType": "application/vnd.microsoft.card.adaptive", "content": card }] })
    }
}
