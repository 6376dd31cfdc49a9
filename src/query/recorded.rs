//! The items of recorded runs, joined with the cases that Testform manages.

use std::sync::Arc;

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::Serialize;

use super::address::{Directory, is_case_tag};
use super::item::{Subject, Ties};
use super::state_file::StateFile;
use super::{Item, Resource};
use crate::model::Test;
use crate::store::{StoredRun, state};

/// The run's tests in their order, then the run and its plan.
pub fn items(stored: &Arc<StoredRun>, managed: &StateFile, notes: &mut Vec<String>) -> Result<Vec<Item>> {
    let plan = Arc::new(resource(state::plan_resource(&stored.header))?);
    let run = resource(state::run_resource(&stored.header, &[]))?;
    let run = Arc::new(Resource { plans: vec![plan.clone()], stored: Some(stored.clone()), ..run });

    let directory = Directory::new(&managed.cases);
    let mut unjoined = Vec::new();
    let mut items = Vec::with_capacity(stored.tests.len() + 2);
    for (index, test) in stored.tests.iter().enumerate() {
        let cases = if managed.cases.is_empty() { Vec::new() } else { cases_of(test, &directory, &mut unjoined) };
        let ties = (!cases.is_empty()).then(|| Arc::new(Ties { bugs: managed.open_bugs(&cases, &directory), cases }));
        items.push(Item { subject: Subject::Test(stored.clone(), index), run: Some(run.clone()), ties });
    }
    if !unjoined.is_empty() {
        let unjoined: Vec<_> = unjoined.into_iter().unique().collect();
        let more = if unjoined.len() > 5 { ", …" } else { "" };
        notes.push(format!(
            "No single managed case fits {}{more}. Give such a test a `testcase` annotation with its case's address.",
            unjoined.iter().take(5).join(", ")
        ));
    }
    items.extend([&run, &plan].map(Item::of_resource));
    Ok(items)
}

fn resource(written: impl Serialize) -> Result<Resource> {
    Resource::read(serde_json::to_value(written)?).context("a recorded run has no address")
}

/// Annotations come before tags, since they can hold a whole address where a tag fits several files.
fn cases_of<'a>(test: &'a Test, directory: &Directory, unjoined: &mut Vec<&'a str>) -> Vec<Arc<Resource>> {
    let annotated = state::case_field_values(test).filter(|(name, _)| name.eq_ignore_ascii_case("testcase"));
    let tagged = test.tags.iter().map(|tag| &**tag).filter(|tag| is_case_tag(tag));
    let mut cases: Vec<Arc<Resource>> = Vec::new();
    for reference in annotated.map(|(_, address)| address).chain(tagged) {
        match &directory.candidates(reference)[..] {
            found if found.iter().any(|case| cases.iter().any(|own| Arc::ptr_eq(own, case))) => {}
            [case] => cases.push((*case).clone()),
            _ => unjoined.push(reference),
        }
    }
    cases
}
