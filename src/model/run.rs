//! What is known of a run as a whole.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Counts, Status, TestError};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunHeader {
    /// Its start and a hash of its attempts, so it is the same wherever the run is merged.
    pub id: String,
    /// Counts the runs of one store in the order they arrived: the N of `@tr-N`. Zero if it is not stored.
    pub number: u32,
    /// Runs of different plans keep separate histories.
    pub plan: Option<String>,
    pub start: i64,
    pub duration: u64,
    pub status: Status,
    pub counts: Counts,
    /// What input was missing or damaged. Any entry makes the run incomplete.
    pub problems: Vec<String>,
    /// What readers should know though nothing is missing: "shard 2 of 4 only", "shards not checked".
    pub notes: Vec<String>,
    /// Errors that belong to no test.
    pub errors: Vec<RunError>,
    pub endform_report_url: Option<String>,
    pub build: Build,
    pub sources: Vec<Source>,
    /// The ids of stored runs whose attempts are all in this one. History leaves them out.
    pub supersedes: Vec<String>,
}

impl RunHeader {
    pub fn is_complete(&self) -> bool {
        self.problems.is_empty()
    }

    pub fn is_one_shard(&self) -> bool {
        matches!(&self.sources[..], [source] if source.shard.is_some_and(|shard| shard.total > 1))
    }

    /// The plan's name, for lists.
    pub fn plan_name(&self) -> &str {
        self.plan.as_deref().unwrap_or("default")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunError {
    /// One plain line.
    pub title: String,
    pub error: TestError,
}

/// The code that was tested, and the job that tested it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Build {
    pub branch: Option<String>,
    pub commit: Option<String>,
    pub commit_subject: Option<String>,
    pub commit_url: Option<String>,
    /// The working tree differed from the commit.
    pub dirty: bool,
    /// Run by Playwright's watch or UI mode.
    pub watch: bool,
    /// Run in CI, not on somebody's own machine.
    pub ci: bool,
    /// The CI's id of the pipeline: the same in all its jobs and their retries.
    pub ci_run: Option<String>,
    pub ci_url: Option<String>,
    pub pull_request_url: Option<String>,
    /// The branch that the pull request is to be merged into.
    pub target_branch: Option<String>,
    /// The repository's default branch, where the CI or git tells it.
    pub default_branch: Option<String>,
}

impl Build {
    pub fn is_pull_request(&self) -> bool {
        self.pull_request_url.is_some() || self.target_branch.is_some()
    }

    /// A run in watch mode or with local changes tested something other than its commit.
    pub fn is_as_committed(&self) -> bool {
        !self.dirty && !self.watch
    }

    pub fn short_commit(&self) -> Option<&str> {
        self.commit.as_deref().map(|commit| commit.get(..8).unwrap_or(commit))
    }
}

/// One blob, stream or result file that went into a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Source {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suite: Option<String>,
    /// The tests' root folder, relative to the folder of Playwright's config; empty if they are the same.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub test_folder: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Shard {
    pub current: u32,
    pub total: u32,
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "shard {} of {}", self.current, self.total)
    }
}
