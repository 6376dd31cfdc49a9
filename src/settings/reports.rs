//! What can be asked of a report: the flags of `runform report`, and the entries of `reports:`.

use std::path::PathBuf;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use super::{from_json, one_or_many};

#[derive(clap::Args, Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ReportOptions {
    /// The report to write; without it, the reports and formats are listed
    pub report: Option<String>,

    /// The format [default: the one that -out or -template ends in, else md]
    #[arg(long, value_name = "NAME")]
    pub format: Option<String>,

    /// The file to write [default: stdout, or report.<extension> for a binary format]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,

    /// A template for the format to fill
    #[arg(long, value_name = "FILE")]
    pub template: Option<PathBuf>,

    /// Read this Testform state in place of the recorded runs
    #[arg(long, value_name = "FILE")]
    pub state: Option<PathBuf>,

    /// A run (@tr-3, its id, latest), a plan, a case (@tc-7), a file or a folder; several add up
    #[arg(long, alias = "plan", value_name = "TARGET")]
    #[serde(deserialize_with = "one_or_many")]
    pub target: Vec<String>,

    /// key=a,b or key!=a,b or text to search for; several must all hold
    #[arg(long, value_name = "FILTER")]
    #[serde(deserialize_with = "one_or_many")]
    pub filter: Vec<String>,

    /// Group by a key, such as status, label, project, owner or an annotation
    #[arg(long = "groupBy", aliases = ["group-by", "groupby"], value_name = "KEY")]
    pub group_by: Option<String>,

    /// The key of the bidimensional report's columns [default: status]
    #[arg(long = "secondaryGroupBy", alias = "secondary-group-by", value_name = "KEY")]
    pub secondary_group_by: Option<String>,

    /// The user fields to add as columns: a list with commas, all or none
    #[arg(long, value_name = "NAMES")]
    #[serde(deserialize_with = "one_or_many")]
    pub fields: Vec<String>,

    /// Set a variable, for ${var.NAME} and plug-ins
    #[arg(long, value_name = "NAME=VALUE")]
    #[serde(deserialize_with = "assignments")]
    pub var: Vec<String>,

    /// Read variables from a YAML file
    #[arg(long, value_name = "FILE")]
    #[serde(deserialize_with = "one_or_many")]
    pub var_file: Vec<PathBuf>,

    /// Cover the runs from this day on, such as 2026-09-01, in place of the window
    #[arg(long, value_name = "DATE", help_heading = "History")]
    pub from: Option<String>,

    /// Cover the runs up to and including this day
    #[arg(long, value_name = "DATE", help_heading = "History")]
    pub to: Option<String>,

    /// Cover only the runs of this branch
    #[arg(long, value_name = "NAME", help_heading = "History")]
    pub branch: Option<String>,

    /// Leave a run out of the figures; the management report still lists it
    #[arg(long, value_name = "RUN", help_heading = "History")]
    #[serde(deserialize_with = "one_or_many")]
    pub exclude: Vec<String>,
}

/// Reads `reports:`. An entry is a report's name or its options; a list of formats makes an entry for each.
pub fn entries<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<ReportOptions>, D::Error> {
    let mut entries = Vec::new();
    for (index, written) in one_or_many::<_, Value>(deserializer)?.into_iter().enumerate() {
        let fault = |message: String| D::Error::custom(format!("entry {}: {message}", index + 1));
        let mut written = match written {
            Value::String(name) => json!({ "report": name }),
            Value::Object(_) => written,
            _ => return Err(fault("write a report's name, or lines such as `report: coverage`".into())),
        };
        for format in one_or_many::<_, Value>(written["format"].take()).map_err(D::Error::custom)? {
            written["format"] = format;
            let entry: ReportOptions = from_json(written.clone()).map_err(|error| fault(format!("{error:#}")))?;
            if entry.report.is_none() {
                return Err(fault("it needs the key `report`".into()));
            }
            entries.push(entry);
        }
    }
    Ok(entries)
}

/// Reads a map of variables, or `name=value` as the flag takes it.
fn assignments<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let assignment = |(name, value): (String, Value)| match value {
        Value::String(text) => format!("{name}={text}"),
        other => format!("{name}={other}"),
    };
    match Value::deserialize(deserializer)? {
        Value::Object(variables) => Ok(variables.into_iter().map(assignment).collect()),
        other => one_or_many(other).map_err(D::Error::custom),
    }
}
