//! Execution reports, through the built `runform`.

mod built_in;
mod later;
mod model;
mod provider;
mod replies;
mod settings;

use std::collections::BTreeMap;
use std::path::PathBuf;

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::support::{Sandbox, blobs};

/// A FAILED test with two steps, the second of which has a screenshot.
const CAPTURED: &str = "fails with a screenshot and a trace";

fn merged(case: &str, flags: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&[&["merge", &blobs(case)], flags].concat()).expect(0);
    sandbox
}

/// By the key that ends each one's name.
fn report_paths(sandbox: &Sandbox) -> BTreeMap<String, PathBuf> {
    let files = walkdir::WalkDir::new(sandbox.path("runform-report/tests")).into_iter().flatten();
    let reports = files.filter_map(|file| {
        let name = file.file_name().to_str()?.strip_suffix(".md")?;
        Some((name[name.len() - 16..].to_owned(), file.path().to_owned()))
    });
    reports.collect()
}

fn reports(sandbox: &Sandbox) -> BTreeMap<String, String> {
    report_paths(sandbox).into_iter().map(|(key, path)| (key, std::fs::read_to_string(path).unwrap())).collect()
}

#[track_caller]
fn path_of(sandbox: &Sandbox, title: &str) -> PathBuf {
    let results = sandbox.results();
    let test = results["tests"].as_array().unwrap().iter().find(|test| test["title"] == title).unwrap();
    report_paths(sandbox).remove(test["key"].as_str().unwrap()).unwrap_or_else(|| panic!("{title} has no report"))
}

#[track_caller]
fn report_of(sandbox: &Sandbox, title: &str) -> String {
    std::fs::read_to_string(path_of(sandbox, title)).unwrap()
}

/// The addresses of a report's images, and all that is a link or HTML, as a Markdown reader sees them.
fn images_and_markup(report: &str) -> (Vec<String>, Vec<String>) {
    let (mut images, mut markup) = (Vec::new(), Vec::new());
    for event in Parser::new_ext(report, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Image { dest_url, .. }) => images.push(dest_url.to_string()),
            Event::InlineHtml(html) if &*html == "<br>" => {}
            Event::Start(Tag::Link { dest_url: text, .. }) | Event::Html(text) | Event::InlineHtml(text) => {
                markup.push(text.to_string());
            }
            _ => {}
        }
    }
    (images, markup)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}
