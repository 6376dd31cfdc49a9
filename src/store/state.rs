//! `testform.state`: the latest run of each plan and its cases, in Testform's newest shape.
//!
//! It is derived from the runs, and never holds an issue number: Testform would act on it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;

use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;
use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Store, StoredRun};
use crate::model::{RunHeader, Test};
use crate::{files, text};

pub fn case_tag(test: &Test) -> String {
    format!("@tc-{}", test.key)
}

pub fn case_address(test: &Test) -> String {
    format!("{}.{}", test.file, case_tag(test))
}

pub fn run_address(run: &RunHeader) -> String {
    format!("{}.@tr-{}", run.plan_name(), run.number)
}

pub fn plan_address(run: &RunHeader) -> String {
    format!("{0}.@tp-{0}", run.plan_name())
}

/// A test's user fields: where it is and ran, then its annotations under their types in lower case.
pub fn case_fields(test: &Test) -> BTreeMap<String, String> {
    let mut fields = BTreeMap::<String, String>::new();
    for annotation in &test.annotations {
        let value = annotation.description.as_deref().unwrap_or("true");
        let joined = fields.entry(annotation.kind.to_lowercase()).or_default();
        joined.extend([if joined.is_empty() { "" } else { ", " }, value]);
    }
    let own = [
        ("automation", Some("automated")),
        ("file", Some(&*test.file)),
        ("project", Some(&*test.project)),
        ("environment", test.environment.as_deref()),
        ("suite", test.suite.as_deref()),
    ];
    fields.extend(own.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned()))));
    fields
}

/// Writes the state afresh. The caller holds the store's lock, and may pass a run that it has open.
pub fn write(store: &Store, open: Option<&StoredRun>) -> Result<()> {
    let listing = store.list()?;
    let mut by_plan = IndexMap::new();
    for header in listing.runs.iter().rev() {
        if by_plan.contains_key(&header.plan) {
            continue;
        }
        match open.filter(|run| run.header.id == header.id) {
            Some(_) => drop(by_plan.insert(&header.plan, None)),
            None => by_plan.extend(store.open(&header.id).ok().map(|run| (&header.plan, Some(run)))),
        }
    }
    let runs: Vec<&StoredRun> = by_plan.values().filter_map(|run| run.as_ref().or(open)).collect();
    let (serial, lineage) = previous_identity(store).unwrap_or_else(|| (0, uuid::Uuid::new_v4().to_string()));
    let state = State {
        version: "1.0",
        serial: serial + 1,
        lineage,
        last_sync: text::iso_time(runs.first().map_or(0, |run| run.header.start)),
        provider: "local",
        resources: Resources(&runs),
    };
    files::replace(&store.state_path(), |out| Ok(serde_json::to_writer_pretty(out, &state)?))
}

/// Reads only the file's first lines, since the rest can be a hundred megabytes.
fn previous_identity(store: &Store) -> Option<(u64, String)> {
    let mut start = Vec::new();
    File::open(store.state_path()).ok()?.take(256).read_to_end(&mut start).ok()?;
    let start = String::from_utf8_lossy(&start);
    let head: serde_json::Value =
        serde_json::from_str(&format!("{}\"\":0}}", start.split("\"lastSync\"").next()?)).ok()?;
    Some((head["serial"].as_u64()?, head["lineage"].as_str()?.to_owned()))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct State<'a> {
    version: &'static str,
    serial: u64,
    lineage: String,
    last_sync: String,
    provider: &'static str,
    resources: Resources<'a>,
}

/// Of these runs, the newest first. Streamed, so that large runs are not held twice.
struct Resources<'a>(&'a [&'a StoredRun]);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Resource<'a, A> {
    #[serde(rename = "type")]
    kind: &'static str,
    address: String,
    path: &'a str,
    tag: String,
    attributes: A,
    last_applied: &'a str,
}

#[derive(Serialize)]
struct CaseAttributes<'a> {
    title: String,
    labels: &'a [std::sync::Arc<str>],
    assignees: Vec<&'a str>,
    custom_fields: &'a BTreeMap<String, String>,
    metadata: &'a BTreeMap<String, String>,
}

#[derive(Serialize)]
struct RunAttributes<'a> {
    title: String,
    status: &'static str,
    testcases: Results<'a>,
    verdicts: Results<'a>,
    custom_fields: &'a serde_json::Value,
    metadata: &'a serde_json::Value,
}

/// A map from each case's address to a name for its status.
struct Results<'a>(&'a [Test], fn(crate::model::Status) -> &'static str);

impl Serialize for Results<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|test| (case_address(test), self.1(test.status))))
    }
}

impl Serialize for Resources<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut resources = serializer.serialize_seq(None)?;
        let mut listed = foldhash::HashSet::default();
        for StoredRun { header, tests, .. } in self.0 {
            let last_applied = &text::iso_time(header.start);
            for test in tests.iter().filter(|test| listed.insert(test.key)) {
                let fields = &case_fields(test);
                let assignees = fields.get("owner").map(|owners| owners.split(", ").collect_vec()).unwrap_or_default();
                let title = test.full_title();
                let attributes =
                    CaseAttributes { title, labels: &test.tags, assignees, custom_fields: fields, metadata: fields };
                let (address, path, tag) = (case_address(test), &*test.file, case_tag(test));
                resources.serialize_element(&Resource {
                    kind: "testcase",
                    address,
                    path,
                    tag,
                    attributes,
                    last_applied,
                })?;
            }

            let path = header.plan_name();
            let mut fields = json!({
                "run": header.id,
                "verdict": header.status,
                "complete": header.is_complete().to_string(),
                "branch": header.build.branch,
                "commit": header.build.commit,
                "ci": header.build.ci_url,
                "endform": header.endform_report_url,
            });
            fields.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
            let attributes = RunAttributes {
                title: format!("Run of {}", text::time(header.start)),
                status: header.status.testform_name(),
                testcases: Results(tests, crate::model::Status::testform_name),
                verdicts: Results(tests, crate::model::Status::name),
                custom_fields: &fields,
                metadata: &fields,
            };
            let (address, tag) = (run_address(header), format!("@tr-{}", header.number));
            resources.serialize_element(&Resource { kind: "testrun", address, path, tag, attributes, last_applied })?;

            let attributes = json!({ "title": path, "testruns": [run_address(header)] });
            let (address, tag) = (plan_address(header), format!("@tp-{path}"));
            resources.serialize_element(&Resource {
                kind: "testplan",
                address,
                path,
                tag,
                attributes,
                last_applied,
            })?;
        }
        resources.end()
    }
}
