//! Testform's `QueryResultItem`, as a light handle on a recorded test or on a state's resource.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use regex::Regex;

use super::{Resource, Scope};
use crate::model::{Status, Test};
use crate::store::{StoredRun, state};

static DEFECT_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)^@?(bug|bg|defect|issue)[-_#]?\d").expect("a valid pattern"));
/// `@req-7`, or the key of a ticket such as `@SHOP-142`.
static REQUIREMENT_TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^@?((?i:req|requirement|story|us)[-_]\w*\d[\w.-]*|[A-Z][A-Z0-9]+-\d+)$").expect("a valid pattern")
});

/// One result of a case in a run, a case that is in no run, or a run, plan or bug.
#[derive(Clone)]
pub struct Item {
    pub(super) subject: Subject,
    /// The run that it is a result of; a run's own item has itself.
    pub run: Option<Arc<Resource>>,
    pub(super) ties: Option<Arc<Ties>>,
}

#[derive(Clone)]
pub(super) enum Subject {
    Test(Arc<StoredRun>, usize),
    Resource(Arc<Resource>, Arc<Outcome>),
}

/// How a resource fared.
pub(super) struct Outcome {
    /// In Testform's terms and in lower case.
    pub status: String,
    pub verdict: Option<Status>,
    pub quarantine: Option<String>,
}

/// The managed resources that an item is tied to.
#[derive(Default)]
pub(super) struct Ties {
    /// The cases that a test automates, or the one that a bug affects.
    pub cases: Vec<Arc<Resource>>,
    pub bugs: Vec<Arc<Resource>>,
}

impl Item {
    /// The item of a resource itself, as opposed to a result in a run.
    pub(super) fn of_resource(resource: &Arc<Resource>) -> Self {
        let status = resource.status();
        let verdict = resource.verdict().or(Status::from_name(&status));
        let outcome = Arc::new(Outcome { status, verdict, quarantine: None });
        let run = (resource.scope == Scope::Run).then(|| resource.clone());
        Self { subject: Subject::Resource(resource.clone(), outcome), run, ties: None }
    }

    /// The run that recorded it, and its index in that run's tests.
    pub fn recorded(&self) -> Option<(&Arc<StoredRun>, usize)> {
        match &self.subject {
            Subject::Test(run, index) => Some((run, *index)),
            Subject::Resource(..) => None,
        }
    }

    pub fn test(&self) -> Option<&Test> {
        self.recorded().map(|(run, index)| &run.tests[index])
    }

    /// Its own resource, or the managed case that a test automates.
    pub fn resource(&self) -> Option<&Arc<Resource>> {
        match &self.subject {
            Subject::Test(..) => self.cases().first(),
            Subject::Resource(resource, _) => Some(resource),
        }
    }

    /// The managed cases that a test automates, or that a bug affects.
    pub fn cases(&self) -> &[Arc<Resource>] {
        self.ties.as_ref().map_or(&[], |ties| &ties.cases)
    }

    /// The managed bugs that were filed against this result.
    pub fn bugs(&self) -> &[Arc<Resource>] {
        self.ties.as_ref().map_or(&[], |ties| &ties.bugs)
    }

    /// Itself; but a test that automates several cases is one item for each.
    pub fn for_each_case(&self) -> Vec<Self> {
        let of_case = |case: &Arc<Resource>| {
            let ties = Ties { cases: vec![case.clone()], bugs: self.bugs().to_vec() };
            Self { ties: Some(Arc::new(ties)), ..self.clone() }
        };
        if self.cases().len() > 1 { self.cases().iter().map(of_case).collect() } else { vec![self.clone()] }
    }

    pub fn issue_number(&self) -> Option<u64> {
        self.resource()?.issue_number()
    }

    pub fn plans(&self) -> &[Arc<Resource>] {
        self.run.as_ref().map_or(&[], |run| &run.plans)
    }

    pub fn scope(&self) -> Scope {
        self.resource().map_or(Scope::Case, |resource| resource.scope)
    }

    pub fn is_case(&self) -> bool {
        self.scope() == Scope::Case
    }

    pub fn id(&self) -> Cow<'_, str> {
        match (&self.subject, self.cases().first()) {
            (Subject::Resource(resource, _), _) | (Subject::Test(..), Some(resource)) => resource.id.as_str().into(),
            (Subject::Test(run, index), None) => state::case_address(&run.tests[*index]).into(),
        }
    }

    pub fn title(&self) -> Cow<'_, str> {
        match &self.subject {
            Subject::Test(run, index) => run.tests[*index].full_title().into(),
            Subject::Resource(resource, _) => resource.title().into(),
        }
    }

    /// Its spec or feature file.
    pub fn path(&self) -> &str {
        match &self.subject {
            Subject::Test(run, index) => &run.tests[*index].file,
            Subject::Resource(resource, _) => &resource.path,
        }
    }

    /// In Testform's terms, which have no WARNING or BROKEN.
    pub fn status(&self) -> &str {
        match &self.subject {
            Subject::Test(run, index) => run.tests[*index].status.testform_name(),
            Subject::Resource(_, outcome) => &outcome.status,
        }
    }

    /// One of the five statuses; `None` for Testform's others, such as `pending`.
    pub fn verdict(&self) -> Option<Status> {
        match &self.subject {
            Subject::Test(run, index) => Some(run.tests[*index].status),
            Subject::Resource(_, outcome) => outcome.verdict,
        }
    }

    /// The verdict where there is one, else the status.
    pub fn shown_status(&self) -> Cow<'static, str> {
        self.verdict().map_or_else(|| self.status().to_owned().into(), |verdict| verdict.name().into())
    }

    /// The rule that quarantines it.
    pub fn quarantine(&self) -> Option<&str> {
        match &self.subject {
            Subject::Test(run, index) => run.tests[*index].quarantine.as_ref().map(|quarantine| &*quarantine.rule),
            Subject::Resource(_, outcome) => outcome.quarantine.as_deref(),
        }
    }

    /// It comes from a run that Runform recorded, be that in the store or in a state file.
    pub fn is_recorded(&self) -> bool {
        self.test().is_some() || self.run.as_ref().is_some_and(|run| run.is_recorded_run())
    }

    /// Suite, project and environment of a recorded result: what tells equal titles apart.
    pub fn variant(&self) -> String {
        match self.test() {
            Some(test) => test.variant(),
            None if self.is_recorded() => {
                ["suite", "project", "environment"].iter().flat_map(|name| self.own_values(name)).join(" · ")
            }
            None => String::new(),
        }
    }

    pub fn labels(&self) -> impl Iterator<Item = &str> {
        let tags = self.test().into_iter().flat_map(|test| &test.tags).map(|tag| &**tag);
        tags.chain(self.resource().into_iter().flat_map(|resource| resource.list("labels")))
    }

    /// A test's owners, then its case's assignees.
    pub fn assignees(&self) -> impl Iterator<Item = &str> {
        let owners = self.test().into_iter().flat_map(state::case_owners);
        owners.chain(self.resource().into_iter().flat_map(|resource| resource.list("assignees"))).unique()
    }

    /// A text attribute of its resource, such as `milestone`.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.resource()?.text(name)
    }

    /// The values of a user field, named in lower case: its own, else its run's, else its plans'.
    pub fn values(&self, name: &str) -> Vec<&str> {
        let own = self.own_values(name);
        if !own.is_empty() {
            return own;
        }
        let mut around = self.run.iter().chain(self.plans());
        around.find_map(|resource| resource.fields.get(name)).map(String::as_str).into_iter().collect()
    }

    /// The values of the first of these fields that it has.
    pub fn values_of_any(&self, names: &[&str]) -> Vec<&str> {
        names.iter().map(|name| self.values(name)).find(|values| !values.is_empty()).unwrap_or_default()
    }

    fn own_values(&self, name: &str) -> Vec<&str> {
        let is_named = |field: &str| field.chars().flat_map(char::to_lowercase).eq(name.chars());
        let declared = self.test().into_iter().flat_map(state::case_field_values);
        let mut values: Vec<&str> = declared.filter(|(field, _)| is_named(field)).map(|(_, value)| value).collect();
        if values.is_empty() {
            values.extend(self.resource().and_then(|resource| resource.fields.get(name)).map(String::as_str));
        }
        values
    }

    /// Testform's `custom_fields`.
    pub fn fields(&self) -> BTreeMap<String, String> {
        let mut fields = self.resource().map(|resource| resource.fields.clone()).unwrap_or_default();
        fields.extend(self.test().map(state::case_fields).unwrap_or_default());
        fields
    }

    pub fn is_automated(&self) -> bool {
        let says_yes = |value: &str| ["yes", "true", "automated"].iter().any(|yes| yes.eq_ignore_ascii_case(value));
        ["automation", "automate"].iter().flat_map(|name| self.own_values(name)).any(says_yes)
    }

    /// What its annotations and tags say that it verifies; else its feature or spec file.
    pub fn requirements(&self) -> Vec<&str> {
        let is_requirement = |label: &&str| {
            REQUIREMENT_TAG.is_match(label) && !DEFECT_TAG.is_match(label) && !super::address::is_case_tag(label)
        };
        let named = ["requirement", "req", "story", "feature"].iter().flat_map(|name| self.own_values(name));
        let tagged = self.labels().filter(is_requirement).map(|label| label.trim_start_matches('@'));
        let mut requirements: Vec<&str> = named.chain(tagged).unique().collect();
        if requirements.is_empty() {
            requirements.push(self.resource().map_or(self.path(), |case| super::split_address(&case.id).0));
        }
        requirements
    }

    /// The managed bugs against it, and those that its annotations and tags name.
    pub fn defects(&self) -> Vec<&str> {
        let named = ["issue", "bug", "defect"].iter().flat_map(|name| self.own_values(name));
        let is_managed = |label: &str| self.bugs().iter().any(|bug| bug.tag.eq_ignore_ascii_case(label));
        let tagged = self.labels().filter(|label| DEFECT_TAG.is_match(label) && !is_managed(label));
        let managed = self.bugs().iter().map(|bug| &*bug.id);
        managed.chain(named).chain(tagged.map(|label| label.trim_start_matches('@'))).unique().collect()
    }
}

impl fmt::Debug for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.id(), self.shown_status())
    }
}

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        let key = |item: &Self| (item.test().map(|test| test.key), item.run.as_ref().map(Arc::as_ptr));
        key(self) == key(other) && self.id() == other.id()
    }
}
