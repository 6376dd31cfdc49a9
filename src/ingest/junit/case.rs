//! The attempts that one `<testcase>` tells of.

use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;

use super::xml::Element;
use crate::model::{
    Annotation, Content, Detail, Ending, FinishedAttempt, Location, Output, RawAttachment, Status, TestError,
};

pub const FAULTS: [&str; 2] = ["failure", "error"];
/// The failed tries before a pass.
const EARLIER_TRIES: [&str; 2] = ["flakyFailure", "flakyError"];
/// The tries after a first failure.
const LATER_TRIES: [&str; 2] = ["rerunFailure", "rerunError"];

/// In the order they ran. A start of zero is one that the file does not tell.
pub fn attempts(case: &Element) -> Vec<FinishedAttempt> {
    let mut own = attempt(case, case.all(&FAULTS));
    let skip = case.all(&["skipped"]).next();
    // GoogleTest and CTest say it in an attribute.
    let is_left_out = matches!(case.get("status"), Some("notrun" | "disabled" | "skipped"));
    if own.ending == Ending::Passed && (skip.is_some() || is_left_out) {
        (own.ending, own.expected) = (Ending::Skipped, Ending::Skipped);
        let reason = skip.map(|skip| skip.get("message").unwrap_or(skip.text.trim())).filter(|text| !text.is_empty());
        let note = |reason: &str| Annotation { kind: "skip".into(), description: Some(reason.into()) };
        own.detail.annotations.extend(reason.map(note));
    }
    let further = |names| case.all(names).map(|tried| attempt(tried, [tried].into_iter()));
    further(&EARLIER_TRIES).chain([own]).chain(further(&LATER_TRIES)).collect()
}

fn attempt<'a>(element: &Element, faults: impl Iterator<Item = &'a Element<'a>>) -> FinishedAttempt {
    let faults: Vec<_> = faults.collect();
    let is_failure = |fault: &&Element| fault.name.ends_with("ailure");
    let properties = element.all(&["properties"]).flat_map(|properties| &properties.children);
    let annotations = properties.filter_map(|property| {
        let value = property.get("value").or(Some(property.text.trim()).filter(|text| !text.is_empty()));
        Some(Annotation { kind: property.get("name")?.into(), description: value.map(Into::into) })
    });
    let mut attachments = Vec::new();
    let output = element.all(&["system-out", "system-err"]).filter_map(|stream| {
        let text = without_attachments(&stream.text, &mut attachments);
        (!text.is_empty()).then(|| Output { stderr: &*stream.name == "system-err", text })
    });
    let detail = Detail {
        errors: faults.iter().map(|fault| error(fault)).collect(),
        output: output.collect(),
        annotations: annotations.collect(),
        ..Detail::default()
    };
    FinishedAttempt {
        start: start(element).unwrap_or_default(),
        duration: duration(element).unwrap_or_default(),
        ending: if faults.is_empty() { Ending::Passed } else { Ending::Failed },
        stated: faults.first().map(|fault| if is_failure(fault) { Status::Failed } else { Status::Broken }),
        detail,
        attachments,
        ..FinishedAttempt::default()
    }
}

/// A time without a zone is read as UTC, so that a file gives the same run on every machine.
pub fn start(element: &Element) -> Option<i64> {
    let written = element.get("timestamp")?.trim();
    let time = written.parse::<Timestamp>().or_else(|_| format!("{written}Z").parse());
    Some(time.ok()?.as_millisecond()).filter(|millis| *millis > 0)
}

pub fn duration(element: &Element) -> Option<u64> {
    const LONGEST: f64 = 365.0 * 86_400.0;
    let written = element.get("time")?.trim();
    // Java tools write `1,234.5`, and under some locales `0,5`.
    let seconds: f64 = written.replace(',', if written.contains('.') { "" } else { "." }).parse().ok()?;
    (0.0..LONGEST).contains(&seconds).then(|| (seconds * 1000.0).round() as u64)
}

pub fn error(fault: &Element) -> TestError {
    static FIRST_FRAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\n[ \t]+at \S").expect("a valid pattern"));
    let body = fault.all(&["stackTrace"]).next().unwrap_or(fault).text.trim();
    let summary = fault.get("message").map(str::trim).filter(|summary| !summary.is_empty());
    let (said, frames) = FIRST_FRAME.find(body).map_or((body, ""), |frame| body.split_at(frame.start()));
    let message = match summary {
        None if said.is_empty() => fault.get("type").unwrap_or("Failed without a message").to_owned(),
        Some(summary) if said.is_empty() => summary.to_owned(),
        Some(summary) if !said.lines().next().unwrap_or_default().contains(summary) && !said.starts_with(summary) => {
            format!("{summary}\n\n{said}")
        }
        _ => said.to_owned(),
    };
    // Rust says what went wrong only after a line with the thread's number and the place.
    let message = match message.split_once(":\n") {
        Some((first, rest)) if first.starts_with("thread '") && !first.contains('\n') => rest.to_owned(),
        _ => message,
    };
    TestError { message, stack: frames.trim_start_matches('\n').into(), location: place(body), ..TestError::default() }
}

/// Where it was raised, as Node, Rust and pytest write that. Java's frames name no folder.
fn place(body: &str) -> Option<Location> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        let forms = [
            r"^[ \t]+at (?:[^(\n]*\()?([^()\n]+\.[cm]?[jt]sx?):([0-9]+):[0-9]+\)?$",
            r"panicked at (\S+\.rs):([0-9]+):",
            r"^(\S+\.py):([0-9]+): ",
        ];
        Regex::new(&format!("(?m){}", forms.join("|"))).expect("a valid pattern")
    });
    static CHECKOUT: LazyLock<Option<String>> =
        LazyLock::new(|| Some(format!("{}{}", std::env::current_dir().ok()?.to_str()?, std::path::MAIN_SEPARATOR)));
    PLACE.captures_iter(body).find_map(|found| {
        let (_, [file, line]) = found.extract();
        let is_a_library = file.contains("node_modules") || file.contains("site-packages");
        // Causes are known by their place, so that should be the same in every checkout.
        let file = CHECKOUT.as_deref().and_then(|folder| file.strip_prefix(folder)).unwrap_or(file);
        Some(Location { file: file.into(), line: line.parse().ok()?, column: 0 }).filter(|_| !is_a_library)
    })
}

/// Takes out the `[[ATTACHMENT|path]]` marks, which Jenkins began and others follow.
fn without_attachments(printed: &str, attachments: &mut Vec<RawAttachment>) -> String {
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\[\[ATTACHMENT\|([^\n\]]+)\]\]\n?").expect("a valid pattern"));
    let rest = MARK.replace_all(printed, |found: &regex::Captures| {
        let path = &found[1];
        attachments.push(RawAttachment {
            name: path.rsplit(['/', '\\']).next().unwrap_or(path).into(),
            content_type: mime_guess::from_path(path).first_or_octet_stream().to_string(),
            content: Content::Path(path.into()),
        });
        ""
    });
    rest.trim_start_matches('\n').trim_end().to_owned()
}
