//! The flags of every command that writes a report folder.

use std::path::PathBuf;

use serde::Serialize;

use super::history_flags::HistoryFlags;

/// Serialised under the names of the settings that they override.
#[derive(clap::Args, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FolderFlags {
    /// The report folder; {run} stands for the run's id [default: runform-report]
    #[arg(long, value_name = "DIR", value_parser = |path: &str| std::path::absolute(path))]
    out: Option<PathBuf>,

    /// The files to write: html, md, json, junit, csv, xlsx, docx, pdf, ctrf [default: html,md,json,junit]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    format: Option<Vec<String>>,

    /// Which tests get an execution report, unless their plan says [default: always]
    #[arg(long, value_name = "WHEN", value_parser = ["always", "failures", "never"], ignore_case = true)]
    create_report: Option<String>,

    /// Embed screenshots in index.html, so that it can be sent alone
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    single_file: bool,

    #[command(flatten)]
    #[serde(flatten)]
    history: HistoryFlags,
}
