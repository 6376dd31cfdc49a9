//! The events before the first attempt, gathered into a [`Begin`].

use std::sync::Arc;

use itertools::Itertools;

use super::wire::{BlobMetadata, Config, Entry, Hello, Project};
use crate::ingest::{build, paths};
use crate::model::{Begin, PlannedProject, PlannedTest, Route};
use crate::text;

impl Hello {
    pub(super) fn describe(&self, begin: &mut Begin) {
        begin.route = self.route;
        if self.route == Route::Live {
            begin.bot_name = self.bot_name.clone().filter(|name| !name.is_empty());
            begin.system = self.platform.as_deref().map(system_name);
            begin.build.watch = self.watch;
        }
    }
}

impl BlobMetadata {
    pub fn describe(self, begin: &mut Begin) {
        begin.bot_name = self.name.filter(|name| !name.is_empty());
        begin.shard = self.shard;
        // As in `Playwright/1.66.1 (x64; debian 12) node/20.20`.
        begin.system = self.user_agent.split("; ").nth(1).and_then(|rest| rest.split(' ').next()).map(system_name);
    }
}

fn system_name(identifier: &str) -> String {
    match identifier {
        "windows" | "win32" => "Windows",
        "macOS" | "darwin" => "macOS",
        _ => "Linux",
    }
    .into()
}

impl Config {
    pub fn describe(self, begin: &mut Begin, windows: bool) {
        begin.root = portable(self.root_dir, windows);
        begin.test_folder = paths::test_folder(&begin.root, &portable(self.config_file.unwrap_or_default(), windows));
        begin.config_tags = self.tags;
        begin.shard = begin.shard.or(self.shard);
        begin.max_failures = self.max_failures;
        begin.endform_report_url =
            self.metadata["endformReportURL"].as_str().filter(|url| text::is_web_url(url)).map(Into::into);
        begin.build = crate::model::Build { watch: begin.build.watch, ..build::from_metadata(&self.metadata) };
    }
}

pub fn portable(path: String, windows: bool) -> String {
    if windows { paths::with_slashes(&path) } else { path }
}

impl Project {
    pub fn into_plan(self, windows: bool) -> PlannedProject {
        let mut tests = Vec::new();
        for file in self.suites {
            let path = portable(file.title.clone(), windows).into();
            add_children(file, &path, &mut Vec::new(), &mut tests);
        }
        PlannedProject { name: self.name.into(), dependencies: self.dependencies, teardown: self.teardown, tests }
    }
}

fn add_children(parent: Entry, file: &Arc<str>, groups: &mut Vec<Arc<str>>, tests: &mut Vec<PlannedTest>) {
    for mut entry in parent.entries.into_iter().chain(parent.suites).chain(parent.tests) {
        let Some(id) = entry.test_id.take() else {
            let depth = groups.len();
            groups.extend(Some(entry.title.as_str().into()).filter(|_| !entry.title.is_empty()));
            add_children(entry, file, groups, tests);
            groups.truncate(depth);
            continue;
        };
        let tags = match &entry.tags {
            Some(tags) => tags.iter().unique().map(|tag| tag.as_str().into()).collect(),
            None => tags_in(groups.iter().map(|group| &**group).chain([entry.title.as_str()])),
        };
        tests.push(PlannedTest {
            id,
            title: entry.title,
            groups: groups.clone(),
            file: file.clone(),
            line: entry.location.map_or(0, |location| location.line),
            repeat: entry.repeat_each_index,
            retries: entry.retries,
            tags,
            annotations: entry.annotations.into_iter().map(Into::into).collect(),
        });
    }
}

/// Before 1.42, tags were only written in titles.
pub fn tags_in<'a>(titles: impl Iterator<Item = &'a str>) -> Vec<Arc<str>> {
    let words = titles.flat_map(str::split_whitespace);
    words.filter(|word| word.len() > 1 && word.starts_with('@')).unique().map(Into::into).collect()
}
