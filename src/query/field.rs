//! The keys that `-filter` and `-groupBy` take, and an item's values for them.

use std::borrow::Cow;
use std::collections::BTreeSet;

use anyhow::{Result, bail};
use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::Value;

use super::{Item, scalar_text};
use crate::error::{Usage, unknown};

/// Keys that are valid even where no item has a value for them.
const BUILT_IN: [&str; 27] = [
    "status",
    "verdict",
    "label",
    "scope",
    "assignee",
    "owner",
    "project",
    "file",
    "environment",
    "suite",
    "quarantined",
    "flaky",
    "requirement",
    "defect",
    "milestone",
    "testrun",
    "testplan",
    "sprint",
    "quarter",
    "squad",
    "module",
    "priority",
    "severity",
    "title",
    "id",
    "search",
    "tag",
];

/// A key, in lower case and under its main name.
#[derive(Clone, Debug, PartialEq)]
pub struct Field(String);

impl Field {
    pub fn new(key: &str) -> Self {
        let key = key.trim().to_lowercase();
        let main = match key.as_str() {
            "labels" | "tag" | "tags" => "label",
            "assignees" | "owners" => "assignee",
            "testrunid" => "testrun",
            "testplanid" | "plan" => "testplan",
            "feature" | "requirements" => "requirement",
            "defects" => "defect",
            other => other,
        };
        Self(main.to_owned())
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    /// Refuses a key that is not built in and that none of the items has. `kind` names its use.
    pub fn check(&self, kind: &str, items: &[Item]) -> Result<()> {
        let is_built_in = BUILT_IN.contains(&self.name()) || self.name() == "component";
        if is_built_in || items.iter().any(|item| !self.values(item).is_empty()) {
            return Ok(());
        }
        let in_use: BTreeSet<String> = items.iter().flat_map(|item| item.fields().into_keys()).collect();
        let keys = BUILT_IN.into_iter().chain(in_use.iter().map(String::as_str)).unique();
        bail!(Usage(unknown(kind, self.name(), keys)))
    }

    pub fn values<'a>(&self, item: &'a Item) -> Vec<Cow<'a, str>> {
        let borrowed = |values: Vec<&'a str>| values.into_iter().map(Cow::from).collect::<Vec<_>>();
        match self.name() {
            "status" => vec![item.status().into()],
            "verdict" => vec![item.shown_status()],
            "label" => item.labels().unique().map(Cow::from).collect(),
            "scope" => vec![item.scope().name().into()],
            "assignee" => item.assignees().map(Cow::from).collect(),
            "owner" => item.assignees().chain(item.values("owner")).unique().map(Cow::from).collect(),
            "file" => vec![item.path().into()],
            "quarantined" => vec![item.quarantine().is_some().to_string().into()],
            "flaky" => vec![item.test().is_some_and(|test| test.flaky).to_string().into()],
            "requirement" => borrowed(item.requirements()),
            "defect" => borrowed(item.defects()),
            "milestone" => {
                borrowed(item.attribute("milestone").map_or_else(|| item.values("milestone"), |own| vec![own]))
            }
            "testrun" => item.run.iter().map(|run| run.id.as_str().into()).collect(),
            "testplan" => item.plans().iter().map(|plan| plan.id.as_str().into()).collect(),
            "module" => {
                let folder = item.path().split_once('/').map(|(folder, _)| folder);
                let named = item.values_of_any(&["module", "component"]);
                borrowed(if named.is_empty() { folder.into_iter().collect() } else { named })
            }
            "component" => borrowed(item.values_of_any(&["component", "module"])),
            "title" => vec![item.title()],
            "id" => vec![item.id()],
            "search" => [item.id(), item.title()].into_iter().chain(item.labels().map(Cow::from)).collect(),
            name => match item.values(name) {
                values if values.is_empty() => self.at_path(item),
                values => borrowed(values),
            },
        }
    }

    /// The key as a dotted path in the item's resource, or in its attributes.
    fn at_path<'a>(&self, item: &Item) -> Vec<Cow<'a, str>> {
        fn member<'v>(value: &'v Value, name: &str) -> Option<&'v Value> {
            value.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
        }
        let roots = item.resource().into_iter().flat_map(|own| [&own.original, &own.original["attributes"]]);
        match roots.filter_map(|root| self.name().split('.').try_fold(root, member)).next() {
            Some(Value::Array(values)) => values.iter().filter_map(scalar_text).map(Cow::from).collect(),
            value => value.and_then(scalar_text).map(Cow::from).into_iter().collect(),
        }
    }

    /// The groups that an item falls in: at least one, and several only for lists such as labels.
    pub fn groups<'a>(&self, item: &'a Item) -> Vec<Cow<'a, str>> {
        let mut values = self.values(item);
        if self.name() == "assignee" {
            values.truncate(1);
        }
        if values.is_empty() {
            values.push(Cow::from(match self.name() {
                "label" => "untagged",
                "assignee" | "owner" => "unassigned",
                "milestone" | "testrun" | "testplan" | "sprint" | "quarter" | "defect" => "none",
                "squad" | "module" | "component" => "General",
                "priority" => "Medium",
                _ => "other",
            }));
        }
        values.into_iter().unique().collect()
    }

    /// The items of each group, in the order that the groups first appear.
    pub fn group<'a>(&self, items: impl IntoIterator<Item = &'a Item>) -> IndexMap<Cow<'a, str>, Vec<&'a Item>> {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for item in items {
            self.groups(item).into_iter().for_each(|name| groups.entry(name).or_default().push(item));
        }
        groups
    }
}
