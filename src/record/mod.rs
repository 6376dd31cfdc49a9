//! From events to a stored run: each event is judged and masked, then one assembler makes a run of all sources.

mod assemble;
mod ended;
mod executions;
mod intake;
pub mod journal;
mod live;
mod merge;
mod part;
mod scopes;
mod unmerge;
mod unrun;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use ended::EndedTest;
pub use live::Live;
pub use merge::merge;

use self::part::Part;
use crate::model::Build;
use crate::settings::Settings;
use crate::store::{Committed, Draft};

/// What a run is told about itself, beside its events.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Labels {
    pub plan: Option<String>,
    pub suite: Option<String>,
    pub rerun: bool,
    /// Already masked.
    pub build: Build,
}

impl Labels {
    pub fn new(settings: &Settings, build: Build) -> Self {
        let named = |name: &Option<String>| name.clone().filter(|name| !name.is_empty());
        let plan = named(&settings.plan).filter(|plan| plan != "default");
        Self { plan, suite: named(&settings.suite), rerun: settings.rerun, build }
    }
}

fn commit(draft: Draft, parts: Vec<Part>, labels: Labels) -> Result<Committed> {
    let (header, tests) = assemble::assemble(parts, labels);
    draft.commit(header, tests)
}
