//! The flags that say what a run is compared with. They serialise under the names of the settings.

use std::fmt::Display;
use std::str::FromStr;

use serde::Serialize;

use crate::settings::Reach;

#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "History")]
#[serde(rename_all = "camelCase")]
pub struct HistoryFlags {
    /// Compare with this branch, commit or run, or with `previous` runs [default: the target or default branch]
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,

    /// The repository's default branch, where neither the CI nor git tells it
    #[arg(long, value_name = "NAME")]
    default_branch: Option<String>,

    /// How far flakiness, durations and trends look back: a number of runs, an age such as 14d, or all [default: 100]
    #[arg(long, value_name = "RUNS|AGE", value_parser = readable_as::<Reach>)]
    window: Option<String>,
}

/// Refuses as wrong usage what the settings would refuse, and leaves the reading to them.
pub fn readable_as<T: FromStr<Err: Display>>(text: &str) -> Result<String, String> {
    text.parse::<T>().map(|_| text.to_owned()).map_err(|error| error.to_string())
}
