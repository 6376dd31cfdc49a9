//! The settings of the history, the gate and pruning.

use std::fmt;
use std::str::FromStr;

use bytesize::ByteSize;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Settings, from_json};
use crate::model::RunHeader;
use crate::text;

const HOUR: i64 = 3_600_000;
pub const USUAL_DEFAULT_BRANCHES: [&str; 4] = ["main", "master", "trunk", "develop"];

/// How far back something reaches: `30` runs, an age such as `14d`, or `all`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    Runs(usize),
    Hours(u32),
    All,
}

impl Reach {
    /// Whether it takes in a run of that age, which that many newer runs follow.
    pub fn covers(self, newer_runs: usize, age: i64) -> bool {
        match self {
            Self::Runs(runs) => newer_runs < runs,
            Self::Hours(hours) => age <= i64::from(hours) * HOUR,
            Self::All => true,
        }
    }
}

impl FromStr for Reach {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let text = written.trim().to_lowercase();
        let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        match (digits.parse::<u32>(), unit.trim()) {
            (_, "all") if digits.is_empty() => Ok(Self::All),
            (Ok(0), _) => Err(format!("`{written}` is too little; the least is 1")),
            (Ok(count), "" | "run" | "runs") => Ok(Self::Runs(count as usize)),
            (Ok(count), "h" | "hour" | "hours") => Ok(Self::Hours(count)),
            (Ok(count), "d" | "day" | "days") => Ok(Self::Hours(count.saturating_mul(24))),
            (Ok(count), "w" | "week" | "weeks") => Ok(Self::Hours(count.saturating_mul(7 * 24))),
            _ => {
                Err(format!("`{written}` is neither a number of runs, an age such as `12h`, `30d` or `8w`, nor `all`"))
            }
        }
    }
}

impl fmt::Display for Reach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Runs(runs) => f.write_str(&text::plural(runs, "run")),
            Self::Hours(hours) if hours % 24 == 0 => f.write_str(&text::plural(hours as usize / 24, "day")),
            Self::Hours(hours) => f.write_str(&text::plural(hours as usize, "hour")),
            Self::All => f.write_str("all"),
        }
    }
}

/// What the gate allows. Whatever is set, a run must be complete, have executed a test, and be free of other errors.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Gate {
    /// Allows the failures that the baseline has too.
    pub only_new: bool,
    /// Allows failures down to this pass rate.
    #[serde(deserialize_with = "parsed")]
    pub min_pass_rate: Option<Percent>,
    /// How many tests may pass only on a retry.
    #[serde(deserialize_with = "parsed")]
    pub max_flaky: Option<usize>,
    pub count_quarantined: bool,
}

/// From 0 to 100, written with or without its sign.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Percent(pub f64);

impl FromStr for Percent {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let number = written.trim().trim_end_matches('%').trim_end();
        match number.parse::<f64>() {
            // Taken at its word, 0.95 would let nearly every run through.
            Ok(share) if share > 0.0 && share <= 1.0 && !written.contains('%') => {
                Err(format!("`{written}` could be a share or a percentage; write it with its sign, as in `95%`"))
            }
            Ok(percent) if (0.0..=100.0).contains(&percent) => Ok(Self(percent)),
            _ => Err(format!("`{written}` is no percentage from 0 to 100")),
        }
    }
}

/// What the store keeps. Whatever is not limited stays.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Keep {
    #[serde(deserialize_with = "parsed")]
    pub runs: Option<Reach>,
    /// Titles, errors, steps and output. A run without them still counts in the history.
    #[serde(deserialize_with = "parsed")]
    pub detail: Option<Reach>,
    #[serde(deserialize_with = "parsed")]
    pub attachments: Option<Reach>,
    /// Of the runs and their attachments together.
    #[serde(deserialize_with = "parsed")]
    pub size: Option<Size>,
}

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size(pub u64);

impl FromStr for Size {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        // Whoever writes `500` hardly means bytes, and would lose the whole history by it.
        let has_unit = written.contains(|c: char| c.is_ascii_alphabetic());
        let size = written.trim().parse::<ByteSize>().ok().filter(|_| has_unit);
        size.map(|size| Self(size.as_u64())).ok_or_else(|| format!("`{written}` is no size such as `500MB` or `2GB`"))
    }
}

impl Settings {
    /// The setting, else what the newest of these runs knows, else the first usual name that one of them is on.
    pub fn default_branch_of<'a>(&'a self, oldest_first: &[&'a RunHeader]) -> Option<&'a str> {
        let is_used = |name: &&str| oldest_first.iter().any(|run| run.build.branch.as_deref() == Some(name));
        self.default_branch
            .as_deref()
            .or_else(|| oldest_first.iter().rev().find_map(|run| run.build.default_branch.as_deref()))
            .or_else(|| USUAL_DEFAULT_BRANCHES.into_iter().find(is_used))
    }
}

/// Reads a value from its text, so that a number and a flag's argument are read alike.
pub fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err: fmt::Display>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    let text = match Value::deserialize(deserializer)? {
        Value::Null => return Ok(None),
        Value::String(text) => text,
        Value::Number(number) => number.to_string(),
        other => return Err(D::Error::custom(format!("`{other}` is neither text nor a number"))),
    };
    text.parse().map(Some).map_err(D::Error::custom)
}

/// `keep: 200` is short for `keep: { runs: 200 }`.
pub(super) fn keep<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Keep, D::Error> {
    match Value::deserialize(deserializer)? {
        limits @ Value::Object(_) => from_json(limits).map_err(D::Error::custom),
        runs => Ok(Keep { runs: parsed(runs).map_err(D::Error::custom)?, ..Keep::default() }),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn limits_are_read_as_people_write_them() {
        let settings: Settings = from_json(json!({
            "window": " 2 Weeks", "baseline": 7,
            "gate": { "minPassRate": "99.5 %", "maxFlaky": 0 },
            "keep": { "runs": 200, "attachments": "14D", "size": "1.5 gb" },
        }))
        .unwrap();
        assert_eq!((settings.window, settings.baseline.as_deref()), (Some(Reach::Hours(336)), Some("7")));
        assert_eq!((settings.gate.min_pass_rate, settings.gate.max_flaky), (Some(Percent(99.5)), Some(0)));
        let (runs, attachments) = (Some(Reach::Runs(200)), Some(Reach::Hours(336)));
        assert_eq!(settings.keep, Keep { runs, attachments, detail: None, size: Some(Size(1_500_000_000)) });
        assert_eq!(from_json::<Settings>(json!({ "keep": 200 })).unwrap().keep, Keep { runs, ..Keep::default() });
    }

    #[test]
    fn a_limit_that_may_mean_something_else_is_refused() {
        let error = |settings| from_json::<Settings>(settings).unwrap_err().to_string();
        assert!(error(json!({ "gate": { "minPassRate": 0.95 } })).contains("as in `95%`"));
        assert!(error(json!({ "keep": { "size": 500 } })).contains("`500` is no size"));
        assert!(error(json!({ "keep": { "runs": "3m" } })).contains("`3m` is neither"));
        assert!(error(json!({ "keep": { "run": 3 } })).contains("did you mean `runs`?"));
    }
}
