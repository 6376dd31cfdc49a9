//! `runform serve`.

use std::time::Duration;

use anyhow::Result;

use super::{Exit, project};
use crate::server::hub;

/// Join the results that shards send into runs, and show them on a dashboard
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  runform serve\n  RUNFORM_TOKEN=\"$(cat token.txt)\" runform serve --host 0.0.0.0")]
pub struct Args {
    /// The address to listen on; any but loopback needs a token in RUNFORM_TOKEN
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: String,

    /// The port to listen on; 0 takes a free one
    #[arg(long, default_value_t = 9325)]
    port: u16,

    /// How long a run may be silent before it is stored without its missing shards
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = duration)]
    wait: Duration,
}

fn duration(text: &str) -> Result<Duration> {
    let read = text.parse::<jiff::SignedDuration>().ok().and_then(|duration| duration.try_into().ok());
    read.ok_or_else(|| anyhow::anyhow!("write it like 90s, 10m or 1h"))
}

pub fn run(args: Args) -> Result<Exit> {
    hub::serve(project(Default::default())?, &args.host, args.port, args.wait)?;
    Ok(Exit::Done)
}
