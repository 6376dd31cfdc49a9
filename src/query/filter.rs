//! `-filter`: `key=a,b`, `key!=a,b`, or text to search for.

use anyhow::{Result, bail};
use itertools::Itertools;

use super::address::normal_tag;
use super::{Field, Item, Scope, Stats, split_address};
use crate::error::{Usage, unknown};
use crate::model::Status;

pub struct Filter {
    field: Field,
    /// In lower case; any of them may match.
    wanted: Vec<String>,
    negated: bool,
}

impl Filter {
    /// `None` for an empty key or value, which Testform ignores so that `status=$UNSET` selects everything.
    pub fn new(written: &str) -> Option<Self> {
        let written = written.to_lowercase();
        let (key, wanted): (_, Vec<_>) = match written.split_once('=') {
            Some((key, values)) => (key.trim(), values.split(',').collect()),
            None => ("search", vec![&written]),
        };
        let (key, negated) = key.strip_suffix('!').map_or((key, false), |key| (key, true));
        let wanted: Vec<_> =
            wanted.iter().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty()).collect();
        (!key.is_empty() && !wanted.is_empty()).then(|| Self { field: Field::new(key), wanted, negated })
    }

    pub fn is_by_scope(&self) -> bool {
        self.field.name() == "scope"
    }

    /// Refuses an unknown key, and an unknown value of a key that has only a few.
    pub fn check(&self, items: &[Item]) -> Result<()> {
        self.field.check("filter key", items)?;
        let known: Vec<&str> = match self.field.name() {
            "status" | "verdict" => {
                let of_testform = Stats::default().without_verdict().map(|(name, _)| name);
                let of_bugs = ["open", "in_progress", "resolved", "reopened", "discarded", "duplicate", "closed"];
                let known = Status::ALL.map(Status::name).into_iter().chain(of_testform).chain(of_bugs);
                known.chain(items.iter().map(Item::status)).unique().collect()
            }
            "quarantined" | "flaky" => vec!["true", "false", "yes", "no"],
            _ => return Ok(()),
        };
        match self.wanted.iter().find(|value| !known.contains(&value.as_str())) {
            Some(value) => bail!(Usage(unknown(&format!("`{}` value", self.field.name()), value, known))),
            None => Ok(()),
        }
    }

    pub fn passes(&self, item: &Item) -> bool {
        let values = self.field.values(item);
        let is_met = |wanted: &String| values.iter().any(|value| self.fits(item, &value.to_lowercase(), wanted));
        self.wanted.iter().any(is_met) != self.negated
    }

    fn fits(&self, item: &Item, value: &str, wanted: &str) -> bool {
        match self.field.name() {
            "status" => value == wanted || item.verdict().is_some_and(|verdict| verdict.name() == wanted),
            "verdict" => value == wanted,
            "label" => value.trim_start_matches('@') == wanted.trim_start_matches('@'),
            "quarantined" | "flaky" => (value == "true") == matches!(wanted, "true" | "yes"),
            "scope" => {
                let kind = item.resource().and_then(|resource| resource.original["type"].as_str());
                value == wanted || kind.unwrap_or(Scope::Case.name()).contains(wanted)
            }
            // `chromium` is not `mobile-chromium`, and `@tr-1` is not `@tr-12`.
            "project" | "environment" | "suite" if item.is_recorded() => value == wanted,
            "testrun" | "testplan" if ["tr-", "tp-"].iter().any(|kind| normal_tag(wanted).starts_with(kind)) => {
                normal_tag(split_address(value).1) == normal_tag(wanted)
            }
            _ => value.contains(wanted),
        }
    }
}
