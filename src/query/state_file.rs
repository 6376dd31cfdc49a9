//! Reading a `testform.state`, Testform's or ours. It is never written here.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashSet;
use serde::Deserialize;
use serde_json::Value;

use super::address::Directory;
use super::item::{Outcome, Subject, Ties};
use super::{Item, Resource, Scope, scalar_text};
use crate::model::Status;
use crate::{files, text};

const FILE_NAME: &str = "testform.state";
const CONFIG_FILES: [&str; 7] = [
    "main.yml",
    "main.yaml",
    "testform.yml",
    "testform.yaml",
    "testform.config.yml",
    "testform.config.yaml",
    "testform.json",
];

#[derive(Default)]
pub struct StateFile {
    pub lineage: Option<String>,
    pub cases: Vec<Arc<Resource>>,
    pub runs: Vec<Arc<Resource>>,
    pub plans: Vec<Arc<Resource>>,
    pub bugs: Vec<Arc<Resource>>,
}

/// The state that Testform manages for this project: in its folder, or beside a Testform configuration above it.
pub fn managed_path(project_root: &Path) -> Option<PathBuf> {
    let is_testforms =
        |folder: &&Path| *folder == project_root || CONFIG_FILES.iter().any(|name| folder.join(name).is_file());
    let state_in = |folder: &Path| {
        let workspace = files::read_text(&folder.join(".testform/environment")).unwrap_or_default();
        match workspace.trim() {
            "" | "default" => folder.join(FILE_NAME),
            name => folder.join("testform.state.d").join(name).join(FILE_NAME),
        }
    };
    project_root.ancestors().filter(is_testforms).map(state_in).find(|path| path.is_file())
}

impl StateFile {
    pub fn read(path: &Path) -> Result<Self> {
        let json = files::read_text(path)?;
        Self::parse(&json).with_context(|| format!("{} is not a Testform state", path.display()))
    }

    fn parse(json: &str) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with `version` and `resources`")]
        struct Written {
            #[serde(default)]
            version: Value,
            lineage: Option<String>,
            #[serde(default)]
            resources: Vec<Value>,
        }
        let written: Written = serde_json::from_str(json)?;
        let Some(version) = scalar_text(&written.version) else { bail!("it has no `version`") };
        ensure!(["1", "1.0", "1.0.0"].contains(&&*version), "it has version {version}, and only 1.0 is known");

        let mut state = Self { lineage: written.lineage, ..Self::default() };
        for resource in written.resources.into_iter().filter_map(Resource::read) {
            match resource.scope {
                Scope::Case => &mut state.cases,
                Scope::Run => &mut state.runs,
                Scope::Plan => &mut state.plans,
                Scope::Bug => &mut state.bugs,
            }
            .push(Arc::new(resource));
        }
        state.link_runs_to_plans();
        Ok(state)
    }

    fn link_runs_to_plans(&mut self) {
        let directory = Directory::new(&self.runs);
        let mut links = Vec::new();
        for plan in &self.plans {
            let in_map = plan.attribute("testruns").as_object().into_iter().flat_map(|map| map.keys());
            let runs = plan.list("testruns").chain(in_map.map(String::as_str)).filter_map(|key| directory.find(key));
            links.extend(runs.map(|run| (run.id.clone(), plan.clone())));
        }
        for run in self.runs.iter_mut().filter_map(Arc::get_mut) {
            run.plans = links.iter().filter(|(id, _)| *id == run.id).map(|(_, plan)| plan.clone()).collect();
        }
    }

    /// Its items, in Testform's order. `automated` cases have a result elsewhere, so they are not unexecuted.
    pub fn items(&self, automated: &HashSet<&str>, notes: &mut Vec<String>) -> Vec<Item> {
        let (cases, runs) = (Directory::new(&self.cases), Directory::new(&self.runs));
        let bugs: Vec<Item> = self.bugs.iter().map(|bug| bug_item(bug, &cases, &runs)).collect();
        let (mut items, mut executed, mut orphans) = (Vec::new(), automated.clone(), Vec::new());
        for run in &self.runs {
            for (key, status) in run.results() {
                let Some(case) = cases.find(key) else {
                    orphans.push(key);
                    continue;
                };
                executed.insert(&case.id);
                items.push(result_item(case, run, key, status, &bugs));
            }
        }
        if let Some(example) = orphans.first() {
            let count = text::plural(orphans.len(), "result");
            notes.push(format!("Left out {count} whose key (such as {example}) fits no single case of the state."));
        }
        items.extend(self.cases.iter().filter(|case| !executed.contains(&*case.id)).map(Item::of_resource));
        items.extend(self.runs.iter().chain(&self.plans).map(Item::of_resource));
        items.extend(bugs);
        items
    }

    /// The bugs against any of these cases that are not settled.
    pub fn open_bugs(&self, cases: &[Arc<Resource>], directory: &Directory) -> Vec<Arc<Resource>> {
        let affects = |bug: &Resource| {
            let case = bug.text("testcase").and_then(|key| directory.find(key));
            case.is_some_and(|case| cases.iter().any(|own| Arc::ptr_eq(own, case)))
        };
        self.bugs.iter().filter(|bug| is_open_bug(&bug.status()) && affects(bug)).cloned().collect()
    }
}

pub fn is_open_bug(status: &str) -> bool {
    !["resolved", "discarded", "duplicate", "closed", "done"].contains(&status)
}

fn bug_item(bug: &Arc<Resource>, cases: &Directory, runs: &Directory) -> Item {
    let cases = bug.text("testcase").and_then(|key| cases.find(key)).into_iter().cloned().collect();
    let run = bug.text("testrun").and_then(|key| runs.find(key)).cloned();
    Item { run, ties: Some(Arc::new(Ties { cases, bugs: Vec::new() })), ..Item::of_resource(bug) }
}

fn result_item(case: &Arc<Resource>, run: &Arc<Resource>, key: &str, status: &str, bugs: &[Item]) -> Item {
    let verdict = Status::from_name(run.attribute("verdicts")[key].as_str().unwrap_or(status));
    let outcome = Outcome {
        status: verdict.map_or_else(|| status.to_lowercase(), |verdict| verdict.testform_name().into()),
        verdict,
        quarantine: run.attribute("quarantined")[key].as_str().map(String::from),
    };
    let is_against = |bug: &&Item| {
        bug.cases().iter().any(|own| Arc::ptr_eq(own, case)) && bug.run.as_ref().is_none_or(|own| Arc::ptr_eq(own, run))
    };
    let bugs: Vec<_> = bugs.iter().filter(is_against).filter_map(Item::resource).cloned().collect();
    let ties = (!bugs.is_empty()).then(|| Arc::new(Ties { cases: Vec::new(), bugs }));
    Item { subject: Subject::Resource(case.clone(), Arc::new(outcome)), run: Some(run.clone()), ties }
}
