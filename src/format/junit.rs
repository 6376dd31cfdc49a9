//! JUnit XML, as CI systems read it.

use std::io::{self, Write};

use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;
use quick_xml::events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event};

use super::test_results::{Failures, RunFault, results_for, run_faults};
use super::{Format, Template};
use crate::model::Status;
use crate::query::Item;
use crate::report::{Context, ReportData};
use crate::text;

pub struct Junit;

impl Format for Junit {
    fn name(&self) -> &str {
        "junit"
    }

    fn aliases(&self) -> &[&str] {
        &["xml"]
    }

    fn extension(&self) -> &str {
        ".xml"
    }

    fn render(
        &self,
        data: &ReportData,
        context: &Context,
        _: Option<&Template>,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        let results = results_for(self.name(), data)?;
        let (faults, failures) = (run_faults(context)?, Failures::read(results)?);
        let mut suites = IndexMap::<_, Vec<&Item>>::new();
        for item in results {
            suites.entry((item.run.as_ref().map(|run| &*run.id), item.path(), item.variant())).or_default().push(item);
        }
        let of_several_runs = !suites.keys().map(|(run, ..)| run).all_equal();
        let of_several_variants = !suites.keys().map(|(.., variant)| variant).all_equal();

        let mut xml = Xml(quick_xml::Writer::new_with_indent(&mut *out, ' ', 1));
        xml.0.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        xml.open_counted("testsuites", &[("name", &data.title)], Tally::of(results, faults.len()))?;
        write_faults(&mut xml, &faults)?;
        for ((run, file, variant), items) in &suites {
            // CI systems keep only one of the cases that share a class and a name.
            let apart = [run.filter(|_| of_several_runs), Some(&**variant).filter(|_| of_several_variants)];
            let apart = apart.into_iter().flatten().filter(|part| !part.is_empty()).map(|part| format!(" [{part}]"));
            let class = format!("{file}{}", apart.format(""));
            let starts = items.iter().filter_map(|item| Some(item.test()?.attempts.first()?.start));
            let start = starts.min().map(text::iso_time).unwrap_or_default();
            let attributes = [("name", *file), ("hostname", variant), ("timestamp", &start)];
            xml.open_counted("testsuite", &attributes, Tally::of(items.iter().copied(), 0))?;
            for item in items {
                write_case(&mut xml, item, &class, &failures, context)?;
            }
            xml.close("testsuite")?;
        }
        xml.close("testsuites")?;
        Ok(out.write_all(b"\n")?)
    }
}

/// The element that says how a result ended; a pass has none.
fn ending(item: &Item) -> Option<&'static str> {
    match item.verdict() {
        Some(Status::Passed | Status::Warning) => None,
        Some(Status::Failed | Status::Broken) if item.quarantine().is_some() => Some("skipped"),
        Some(Status::Failed) => Some("failure"),
        Some(Status::Broken) => Some("error"),
        Some(Status::Skipped) => Some("skipped"),
        None => Some(if matches!(item.status(), "ambiguous" | "undefined") { "error" } else { "skipped" }),
    }
}

#[derive(Default)]
struct Tally {
    tests: usize,
    failures: usize,
    errors: usize,
    skipped: usize,
    millis: u64,
}

impl Tally {
    fn of<'a>(items: impl IntoIterator<Item = &'a Item>, faults: usize) -> Self {
        let mut tally = Self { tests: faults, errors: faults, ..Self::default() };
        for item in items {
            let ending = ending(item);
            tally.tests += 1;
            tally.failures += usize::from(ending == Some("failure"));
            tally.errors += usize::from(ending == Some("error"));
            tally.skipped += usize::from(ending == Some("skipped"));
            tally.millis += item.test().map_or(0, |test| test.duration());
        }
        tally
    }
}

fn write_faults(xml: &mut Xml, faults: &[RunFault]) -> io::Result<()> {
    if faults.is_empty() {
        return Ok(());
    }
    xml.open_counted("testsuite", &[("name", "Run")], Tally::of([], faults.len()))?;
    for fault in faults {
        xml.open("testcase", &[("name", &fault.title), ("classname", "Run"), ("time", "0")])?;
        xml.leaf("error", &[("message", &fault.title), ("type", "BROKEN")], &fault.text)?;
        xml.close("testcase")?;
    }
    xml.close("testsuite")
}

fn write_case(xml: &mut Xml, item: &Item, class: &str, failures: &Failures, context: &Context) -> io::Result<()> {
    let (test, status) = (item.test(), item.shown_status().to_uppercase());
    let time = seconds(test.map_or(0, |test| test.duration()));
    xml.open("testcase", &[("name", &item.title()), ("classname", class), ("time", &time)])?;
    write_properties(xml, item)?;

    let reason = test.map_or(&*status, |test| &test.reason);
    let evidence = test.and_then(|test| failures.of(item, test.deciding_attempt()?));
    let summary = test.and_then(|test| test.failure.as_ref()).map_or("", |failure| &failure.message);
    let errors = evidence.map_or(summary, |evidence| &evidence.errors);
    match (ending(item), item.quarantine().filter(|_| item.verdict().is_some_and(Status::is_failure))) {
        (Some(name), Some(rule)) => {
            xml.leaf(name, &[("message", &format!("Quarantined ({rule}), {status}: {reason}"))], errors)?
        }
        (Some("skipped"), None) => xml.leaf("skipped", &[("message", reason)], "")?,
        (Some(name), None) => xml.leaf(name, &[("message", reason), ("type", &status)], errors)?,
        (None, _) => {
            for attempt in test.iter().flat_map(|test| &test.attempts) {
                let Some(evidence) = failures.of(item, attempt) else { continue };
                xml.open("flakyFailure", &[("message", &attempt.reason), ("type", &attempt.status.to_string())])?;
                xml.leaf("stackTrace", &[], &evidence.errors)?;
                xml.close("flakyFailure")?;
            }
        }
    }

    let attachments = test.iter().flat_map(|test| &test.attempts).flat_map(|attempt| &attempt.attachments);
    let paths = attachments.filter_map(|attachment| context.attachment_path(attachment.file.as_ref()?));
    // What a test printed must not pass for an attachment, which CI systems would read from the disk and publish.
    let printed = |text: &str| text.replace("[[ATTACHMENT|", "[[ATTACHMENT |");
    let mut stdout = evidence.map(|evidence| printed(&evidence.stdout)).unwrap_or_default();
    paths.unique().for_each(|path| stdout.extend(["\n[[ATTACHMENT|", &path, "]]\n"]));
    let stderr = evidence.map(|evidence| printed(&evidence.stderr)).unwrap_or_default();
    for (name, text) in [("system-out", stdout), ("system-err", stderr)] {
        if !text.is_empty() {
            xml.leaf(name, &[], &text)?;
        }
    }
    xml.close("testcase")
}

fn write_properties(xml: &mut Xml, item: &Item) -> io::Result<()> {
    let mut properties: Vec<(&str, &str)> = item.labels().map(|label| ("tag", label)).collect();
    properties.extend(item.quarantine().map(|rule| ("quarantine", rule)));
    if let Some(test) = item.test() {
        properties.extend((test.status == Status::Warning).then_some(("runform.warning", &*test.reason)));
        properties
            .extend(test.annotations.iter().map(|note| (&*note.kind, note.description.as_deref().unwrap_or_default())));
        for attempt in &test.attempts {
            let links = [("endform.traceUrl", &attempt.trace_url), ("endform.otelTraceUrl", &attempt.otel_trace_url)];
            properties.extend(links.into_iter().filter_map(|(name, url)| Some((name, url.as_deref()?))));
        }
    }
    if properties.is_empty() {
        return Ok(());
    }
    xml.open("properties", &[])?;
    for (name, value) in properties {
        xml.leaf("property", &[("name", name), ("value", value)], "")?;
    }
    xml.close("properties")
}

fn seconds(millis: u64) -> String {
    format!("{}.{:03}", millis / 1000, millis % 1000)
}

/// Writes only text that is valid in XML.
struct Xml<'a>(quick_xml::Writer<&'a mut (dyn Write + Send)>);

impl Xml<'_> {
    fn start<'n>(name: &'n str, attributes: &[(&str, &str)]) -> BytesStart<'n> {
        let mut start = BytesStart::new(name);
        for (key, value) in
            attributes.iter().filter(|(key, value)| !value.is_empty() || matches!(*key, "name" | "value"))
        {
            start.push_attribute((*key, &*text::one_line(value)));
        }
        start
    }

    fn open(&mut self, name: &str, attributes: &[(&str, &str)]) -> io::Result<()> {
        self.0.write_event(Event::Start(Self::start(name, attributes)))
    }

    fn open_counted(&mut self, name: &str, attributes: &[(&str, &str)], tally: Tally) -> io::Result<()> {
        let [tests, failures, errors, skipped] =
            [tally.tests, tally.failures, tally.errors, tally.skipped].map(|count| count.to_string());
        let time = seconds(tally.millis);
        let counts =
            [("tests", &*tests), ("failures", &failures), ("errors", &errors), ("skipped", &skipped), ("time", &time)];
        self.open(name, &[attributes, &counts].concat())
    }

    fn close(&mut self, name: &str) -> io::Result<()> {
        self.0.write_event(Event::End(BytesEnd::new(name)))
    }

    fn leaf(&mut self, name: &str, attributes: &[(&str, &str)], content: &str) -> io::Result<()> {
        if content.is_empty() {
            return self.0.write_event(Event::Empty(Self::start(name, attributes)));
        }
        self.open(name, attributes)?;
        self.0.write_event(Event::Text(BytesText::new(&text::plain(content))))?;
        self.close(name)
    }
}
