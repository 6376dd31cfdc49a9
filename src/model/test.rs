//! A test with its result in one run.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::Xxh3;

use super::{Annotation, Attempt, Failure, Quarantine, Status, is_default};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Test {
    /// Of the suite, the environment and the id. History, links and file names use it.
    pub key: Key,
    /// Playwright's id.
    pub id: String,
    pub title: String,
    /// The titles of the enclosing `describe` groups, outermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Arc<str>>,
    /// Relative to the tests' root folder, with `/`.
    pub file: Arc<str>,
    pub line: u32,
    pub project: Arc<str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub environment: Option<Arc<str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suite: Option<Arc<str>>,
    /// Which repetition of `--repeat-each` this is, from 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeat: u32,
    /// Other projects depend on this test's project.
    #[serde(default, skip_serializing_if = "is_default")]
    pub setup: bool,
    /// With their `@`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<Arc<str>>,
    /// Declared ones and those of its attempts, each once; Endform's own are left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub annotations: Vec<Annotation>,
    pub status: Status,
    /// One plain line.
    pub reason: String,
    /// It passed in the end, but an attempt had failed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flaky: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quarantine: Option<Box<Quarantine>>,
    /// Why it is FAILED or BROKEN; set for exactly those statuses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Box<Failure>>,
    /// The index of the attempt that decided the status; `None` if there is no attempt.
    pub deciding: Option<usize>,
    /// Earliest first.
    pub attempts: Vec<Attempt>,
}

impl Test {
    /// `Group › subgroup › title`.
    pub fn full_title(&self) -> String {
        let mut title: String = self.groups.iter().flat_map(|group| [group, " › "]).collect();
        title += &self.title;
        if self.repeat > 0 {
            title += &format!(" (repeat {})", self.repeat + 1);
        }
        title
    }

    /// Suite, project and environment, as far as they are named: what tells equal titles apart.
    pub fn variant(&self) -> String {
        let parts = [self.suite.as_deref(), Some(&*self.project), self.environment.as_deref()];
        parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
    }

    /// The full title, with the variant in brackets.
    pub fn name(&self) -> String {
        match self.variant() {
            variant if variant.is_empty() => self.full_title(),
            variant => format!("{} [{variant}]", self.full_title()),
        }
    }

    /// `file:line`, or the file alone where the source tells no line.
    pub fn place(&self) -> String {
        if self.line > 0 { format!("{}:{}", self.file, self.line) } else { self.file.to_string() }
    }

    /// Of all attempts together.
    pub fn duration(&self) -> u64 {
        self.attempts.iter().map(|attempt| attempt.duration).sum()
    }

    pub fn deciding_attempt(&self) -> Option<&Attempt> {
        self.attempts.get(self.deciding?)
    }

    pub fn is_quarantined(&self) -> bool {
        self.quarantine.is_some()
    }

    /// FAILED or BROKEN outside quarantine.
    pub fn fails_the_run(&self) -> bool {
        self.status.is_failure() && !self.is_quarantined()
    }
}

/// A 64-bit identity: sixteen hex digits in text, eight bytes in binary formats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub u64);

impl Key {
    /// Stored keys depend on this hash, so it must never change.
    pub fn of<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> Self {
        let mut hasher = Xxh3::new();
        for part in parts {
            hasher.update(&(part.as_ref().len() as u64).to_le_bytes());
            hasher.update(part.as_ref());
        }
        Self(hasher.digest())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for Key {
    type Err = std::num::ParseIntError;

    fn from_str(hex: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(hex, 16).map(Self)
    }
}

impl Serialize for Key {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            self.0.to_le_bytes().serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
        } else {
            <[u8; 8]>::deserialize(deserializer).map(|bytes| Self(u64::from_le_bytes(bytes)))
        }
    }
}
