//! The files that `reports:` adds to a report folder.

use anyhow::{Context as _, Result};

use super::folder::{Folder, Staged};
use crate::plugin::Job;
use crate::report::Context;
use crate::settings::ReportOptions;

/// Writes one entry, as `runform report` would for the context's run.
pub fn stage(options: &ReportOptions, context: &Context, folder: &Folder) -> Result<Staged> {
    let job = Job::new(context, options, &context.project.root)
        .with_context(|| format!("cannot write the report `{}`", options.report.as_deref().unwrap_or_default()))?;
    let name = match &options.out {
        Some(path) => path.to_string_lossy().replace('\\', "/").trim_start_matches("./").to_owned(),
        None => format!("{}{}", job.report().name(), job.format().extension()),
    };
    folder.stage(&name, |out| job.render(&job.collect()?, out))
}
