//! `testform.state`: the latest run of each plan and its cases, in Testform's newest shape.
//!
//! It is derived from the runs, and never holds an issue number: Testform would act on it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use indexmap::IndexMap;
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

/// Where a test is and ran, then its annotations, then its `@name:value` tags. Names may repeat, in any letter case.
pub fn case_field_values(test: &Test) -> impl Iterator<Item = (&str, &str)> {
    let own = [
        ("automation", Some("automated")),
        ("file", Some(&*test.file)),
        ("project", Some(&*test.project)),
        ("environment", test.environment.as_deref()),
        ("suite", test.suite.as_deref()),
    ];
    let annotated = test.annotations.iter().map(|note| (&*note.kind, note.description.as_deref().unwrap_or("true")));
    let tagged = test.tags.iter().filter_map(|tag| tag.trim_start_matches('@').split_once([':', '=']));
    let is_free =
        move |name: &str| !own.iter().any(|(taken, value)| value.is_some() && taken.eq_ignore_ascii_case(name));
    let declared = annotated.chain(tagged).filter(move |(name, _)| is_free(name));
    let own = own.into_iter().filter_map(|(name, value)| Some((name, value?)));
    own.chain(declared).filter(|(name, value)| !name.is_empty() && !value.is_empty())
}

/// [`case_field_values`] as Testform's map of user fields.
pub fn case_fields(test: &Test) -> BTreeMap<String, String> {
    let mut fields = BTreeMap::<String, String>::new();
    for (name, value) in case_field_values(test) {
        let joined = fields.entry(name.to_lowercase()).or_default();
        joined.extend([if joined.is_empty() { "" } else { ", " }, value]);
    }
    fields
}

pub fn case_owners(test: &Test) -> impl Iterator<Item = &str> {
    let names_owner = |name: &str| ["owner", "assignee"].iter().any(|known| known.eq_ignore_ascii_case(name));
    case_field_values(test).filter(move |(name, _)| names_owner(name)).map(|(_, owner)| owner)
}

/// A test as a `testcase` resource.
pub fn case_resource(test: &Test, last_applied: &str) -> impl Serialize {
    let fields = Rc::new(case_fields(test));
    let attributes = CaseAttributes {
        title: test.full_title(),
        labels: &test.tags,
        assignees: case_owners(test).collect(),
        custom_fields: fields.clone(),
        metadata: fields,
    };
    let (address, path, tag) = (case_address(test), &*test.file, case_tag(test));
    Resource { kind: "testcase", address, path, tag, attributes, last_applied: last_applied.to_owned() }
}

/// A run as a `testrun` resource with the results of `tests`.
pub fn run_resource<'a>(header: &'a RunHeader, tests: &'a [Test]) -> impl Serialize {
    let fields = [
        ("run", Some(&*header.id)),
        ("verdict", Some(header.status.name())),
        ("complete", Some(if header.is_complete() { "true" } else { "false" })),
        ("branch", header.build.branch.as_deref()),
        ("commit", header.build.commit.as_deref()),
        ("ci", header.build.ci_url.as_deref()),
        ("endform", header.endform_report_url.as_deref()),
    ];
    let fields: BTreeMap<_, _> = fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
    let attributes = RunAttributes {
        title: format!("Run of {}", text::time(header.start)),
        status: header.status.testform_name(),
        testcases: ByCase(tests, |test| Some(test.status.testform_name())),
        verdicts: ByCase(tests, |test| Some(test.status.name())),
        quarantined: ByCase(tests, |test| Some(&test.quarantine.as_ref()?.rule)),
        problems: &header.problems,
        notes: &header.notes,
        errors: header.errors.iter().map(|error| &*error.title).collect(),
        custom_fields: fields.clone(),
        metadata: fields,
    };
    let (address, path, tag) = (run_address(header), header.plan_name(), format!("@tr-{}", header.number));
    Resource { kind: "testrun", address, path, tag, attributes, last_applied: text::iso_time(header.start) }
}

/// The plan of a run as a `testplan` resource.
pub fn plan_resource(header: &RunHeader) -> impl Serialize {
    let (address, path) = (plan_address(header), header.plan_name());
    let attributes = json!({ "title": path, "testruns": [run_address(header)] });
    let (tag, last_applied) = (format!("@tp-{path}"), text::iso_time(header.start));
    Resource { kind: "testplan", address, path, tag, attributes, last_applied }
}

/// What tells the store's state, and copies of it, from one that Testform manages.
pub fn lineage(store: &Store) -> Option<String> {
    previous_identity(store).map(|(_, lineage)| lineage)
}

fn outdated_marker(store: &Store) -> PathBuf {
    store.folder().join("state-is-outdated")
}

/// Called before the runs change, so that a process that dies in between leaves word for the next.
pub(super) fn mark_outdated(store: &Store) -> Result<()> {
    files::replace(&outdated_marker(store), |_| Ok(()))
}

pub(super) fn is_outdated(store: &Store) -> bool {
    outdated_marker(store).exists() || !store.state_path().exists()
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
    files::remove_temporaries(store.folder());
    files::replace(&store.state_path(), |out| Ok(serde_json::to_writer_pretty(out, &state)?))?;
    let _ = std::fs::remove_file(outdated_marker(store));
    Ok(())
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
    last_applied: String,
}

#[derive(Serialize)]
struct CaseAttributes<'a> {
    title: String,
    labels: &'a [std::sync::Arc<str>],
    assignees: Vec<&'a str>,
    custom_fields: Rc<BTreeMap<String, String>>,
    metadata: Rc<BTreeMap<String, String>>,
}

/// What Testform does not know is in lists and maps, since it would make report columns of scalars.
#[derive(Serialize)]
struct RunAttributes<'a> {
    title: String,
    status: &'static str,
    testcases: ByCase<'a>,
    verdicts: ByCase<'a>,
    quarantined: ByCase<'a>,
    problems: &'a [String],
    notes: &'a [String],
    errors: Vec<&'a str>,
    custom_fields: BTreeMap<&'static str, &'a str>,
    metadata: BTreeMap<&'static str, &'a str>,
}

/// A map from each case's address to what the function says of it.
struct ByCase<'a>(&'a [Test], fn(&Test) -> Option<&str>);

impl Serialize for ByCase<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().filter_map(|test| self.1(test).map(|value| (case_address(test), value))))
    }
}

impl Serialize for Resources<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut resources = serializer.serialize_seq(None)?;
        let mut listed = foldhash::HashSet::default();
        for StoredRun { header, tests, .. } in self.0 {
            let last_applied = text::iso_time(header.start);
            for test in tests.iter().filter(|test| listed.insert(test.key)) {
                resources.serialize_element(&case_resource(test, &last_applied))?;
            }
            resources.serialize_element(&run_resource(header, tests))?;
            resources.serialize_element(&plan_resource(header))?;
        }
        resources.end()
    }
}
