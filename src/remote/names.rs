//! The names of a run's objects. They tell enough to choose runs without reading any.

use std::sync::LazyLock;

use foldhash::HashMap;
use itertools::Itertools;
use object_store::path::Path;
use regex::Regex;

use crate::history::DEFAULT_WINDOW;
use crate::model::{Key, RunHeader};
use crate::settings::{Settings, USUAL_DEFAULT_BRANCHES};
use crate::store::Parcel;

/// Of each branch that may be the baseline, however many other runs came after them.
const RUNS_OF_A_BASELINE: usize = 20;

/// One version of a run: `<id>.<plan>.<branch>.<digest>.zip`, the last three as hashes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub id: String,
    plan: Key,
    branch: Key,
    digest: Key,
}

pub fn folder(parcel: Parcel) -> Path {
    Path::from(if parcel == Parcel::Outcomes { "outcomes" } else { "detail" })
}

impl Name {
    pub fn of(run: &RunHeader, digest: Key) -> Self {
        let branch = run.build.branch.as_ref().filter(|_| !run.build.is_pull_request());
        Self { id: run.id.clone(), plan: Key::of(&run.plan), branch: Key::of(branch), digest }
    }

    /// `None` for an object that is no run.
    pub fn parse(path: &Path) -> Option<Self> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(
                r"^outcomes/([0-9]{8}-[0-9]{6}-[0-9a-f]{8})\.([0-9a-f]{16})\.([0-9a-f]{16})\.([0-9a-f]{16})\.zip$",
            )
            .expect("a valid pattern")
        });
        let (_, [id, plan, branch, digest]) = NAME.captures(path.as_ref())?.extract();
        Some(Self {
            id: id.into(),
            plan: plan.parse().ok()?,
            branch: branch.parse().ok()?,
            digest: digest.parse().ok()?,
        })
    }

    pub fn path(&self, parcel: Parcel) -> Path {
        let Self { id, plan, branch, digest } = self;
        format!("{}/{id}.{plan}.{branch}.{digest}.zip", folder(parcel)).into()
    }

    /// To the second.
    fn start(&self) -> i64 {
        let time = jiff::civil::DateTime::strptime("%Y%m%d-%H%M%S", &self.id[..15]);
        time.ok().and_then(|time| format!("{time}Z").parse().ok()).map_or(0, jiff::Timestamp::as_millisecond)
    }
}

/// The runs that the reports of `run` can use: its plan's window, and the latest of the branches it may be compared with.
pub fn history_of(run: &RunHeader, settings: &Settings, names: Vec<Name>) -> Vec<Name> {
    let build = &run.build;
    let named =
        [&build.branch, &build.target_branch, &build.default_branch, &settings.default_branch, &settings.baseline];
    let branches =
        named.into_iter().flatten().map(|name| name.trim_start_matches("origin/")).chain(USUAL_DEFAULT_BRANCHES);
    let mut room: HashMap<Key, usize> = branches.map(|branch| (Key::of([branch]), RUNS_OF_A_BASELINE)).collect();
    let (plan, end) = (Key::of(&run.plan), run.start.saturating_add_unsigned(run.duration));
    let window = settings.window.unwrap_or(DEFAULT_WINDOW);
    let earlier = names.into_iter().filter(|name| name.plan == plan && name.start() <= end);
    let is_used = |(newer, name): &(usize, Name)| {
        let left = room.get_mut(&name.branch).filter(|left| **left > 0);
        left.map(|left| *left -= 1).is_some() || window.covers(*newer, run.start - name.start())
    };
    earlier.sorted_by(|a, b| b.id.cmp(&a.id)).enumerate().filter(is_used).map(|(_, name)| name).collect()
}
