//! The `raw` report's JSON, which in Testform is a list of the items themselves.

use std::io::Write;

use anyhow::Result;
use serde::Serializer;

use super::{Format, Template};
use crate::query::Item;
use crate::report::{Context, ReportData};

pub struct RawJson;

impl Format for RawJson {
    fn name(&self) -> &str {
        "json"
    }

    fn extension(&self) -> &str {
        ".json"
    }

    fn render(
        &self,
        _: &ReportData,
        context: &Context,
        _: Option<&Template>,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        let entry = |item: &Item| {
            let mut entry = item.to_json();
            entry["originalResource"] = item.original_resource();
            entry
        };
        let mut json = serde_json::Serializer::pretty(&mut *out);
        json.collect_seq(context.items()?.iter().map(entry)).map_err(std::io::Error::from)?;
        Ok(writeln!(out)?)
    }
}
