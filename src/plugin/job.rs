//! One report in one format, from its options to its bytes.

use std::io::Write;
use std::path::Path;

use anyhow::{Context as _, Result, bail};
use itertools::Itertools;

use super::catalog::{Catalog, ChosenFormat, ChosenReport};
use super::template;
use crate::error::Usage;
use crate::files;
use crate::format::{Format, Template};
use crate::report::{Context, Report, ReportData, Request, read_variables};
use crate::settings::ReportOptions;

/// Everything that was named has been found; nothing has been collected yet.
pub struct Job {
    pub context: Context,
    pub template: Option<Template>,
    report: ChosenReport,
    format: ChosenFormat,
}

impl Job {
    /// `base` gives the project, and the run if its folder is being written. Paths are relative to `folder`.
    pub fn new(base: &Context, options: &ReportOptions, folder: &Path) -> Result<Self> {
        let catalog = Catalog::of(&base.project);
        let report = catalog.report(options.report.as_deref().context("no report is named")?)?;
        let by_ending = || options.out.iter().chain(&options.template).find_map(|path| catalog.format_of_file(path));
        let format = catalog.format(&options.format.clone().or_else(by_ending).unwrap_or("md".into()), &report)?;

        let state = options.state.as_ref().map(|path| folder.join(path));
        state.iter().try_for_each(|path| files::require("state", path))?;
        let mut context = base.asking(Request {
            coverage: report.report.coverage(),
            state,
            targets: options.target.clone(),
            filters: options.filter.clone(),
            group_by: options.group_by.clone().filter(|key| !key.trim().is_empty()),
            secondary_group_by: options.secondary_group_by.clone(),
            fields: options.fields.clone(),
            options: serde_json::from_value(serde_json::to_value(options)?)?,
        });
        context.request.options.retain(|_, value| !value.is_null());

        let var_files = options.var_file.iter().map(|path| folder.join(path)).collect_vec();
        var_files.iter().try_for_each(|path| files::require("variable file", path))?;
        context.variables = read_variables(&base.project.root, &var_files)?;
        for assignment in &options.var {
            let Some((name, value)) = assignment.split_once('=') else {
                bail!(Usage(format!("the variable `{assignment}` has no value; write {assignment}=VALUE")));
            };
            context.variables.insert(name.trim().into(), value.trim().into());
        }

        let asked = options.template.as_ref().map(|path| folder.join(path));
        let template = template::resolve(asked.as_deref(), &report, &format, &catalog.folder, &context)?;
        Ok(Self { context, template, report, format })
    }

    pub fn report(&self) -> &dyn Report {
        &*self.report.report
    }

    pub fn format(&self) -> &dyn Format {
        &*self.format.format
    }

    pub fn collect(&self) -> Result<ReportData> {
        self.report().collect(&self.context)
    }

    pub fn render(&self, data: &ReportData, out: &mut (dyn Write + Send)) -> Result<()> {
        self.format().render(data, &self.context, self.template.as_ref(), out)
    }
}
