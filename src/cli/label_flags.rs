//! The flags of every command that records a run from files.

use serde::Serialize;

/// Serialised under the names of the settings that they override.
#[derive(clap::Args, Serialize)]
pub struct LabelFlags {
    /// Keep a separate history under this name, such as smoke or nightly
    #[arg(long, value_name = "NAME")]
    plan: Option<String>,

    /// Tell these tests from those of other suites that share the store
    #[arg(long, value_name = "NAME")]
    suite: Option<String>,

    /// Take a later blob of the same tests as further attempts
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    rerun: bool,
}
