//! From events to a stored run: each event is judged and masked, then one assembler makes a run of all sources.

mod arrivals;
mod assemble;
mod distrust;
mod ended;
mod executions;
mod inbox;
mod intake;
pub mod journal;
mod live;
mod merge;
mod outbox;
mod part;
mod progress;
mod scopes;
mod stream;
mod unmerge;
mod unrun;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use arrivals::{Arrivals, Update};
pub use ended::EndedTest;
pub use inbox::{Batch, Inbox};
pub use live::Live;
pub use merge::merge;
pub use outbox::{BATCH_LIMIT, Outbox};

use self::part::Part;
use crate::ingest::build;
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

    /// Those of two streams of one run.
    fn joined(self, other: Self) -> Self {
        Self {
            plan: self.plan.or(other.plan),
            suite: self.suite.or(other.suite),
            rerun: self.rerun || other.rerun,
            build: build::filled(self.build, other.build),
        }
    }
}

fn commit(draft: Draft, parts: Vec<Part>, labels: Labels) -> Result<Committed> {
    let (header, tests) = assemble::assemble(parts, labels);
    draft.commit(header, tests)
}
