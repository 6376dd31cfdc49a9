//! Every report and format that a project has: the built-in ones, and its plug-ins.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use itertools::Itertools;

use super::script::{Node, Plugin, Script};
use crate::error::{Usage, notice, unknown};
use crate::format::{self, Format, RawJson};
use crate::report::{self, Report};
use crate::settings::Project;

/// Reading it costs nothing: Node starts only when a plug-in is loaded.
pub struct Catalog {
    pub folder: PathBuf,
    scripts: Vec<Script>,
}

/// A line in the list of reports or formats.
pub struct Listed {
    pub name: String,
    pub aliases: Vec<String>,
    pub description: String,
}

pub(super) struct ChosenReport {
    pub report: Box<dyn Report>,
    pub plugin: Option<Plugin>,
}

pub(super) struct ChosenFormat {
    pub format: Box<dyn Format>,
    pub takes_template: bool,
}

/// The built-in formats that have no use for a template.
const WITHOUT_TEMPLATE: [&str; 6] = ["json", "csv", "junit", "ctrf", "page", "results"];

impl Catalog {
    pub fn of(project: &Project) -> Self {
        let (folder, node) = (project.root.join(".testform").join("reports"), Node::new(project.clone()));
        let paths = std::fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        Self { scripts: paths.sorted().filter_map(|path| Script::at(path, &node)).collect(), folder }
    }

    /// As in Testform, a built-in report's name wins over a file's.
    pub(super) fn report(&self, name: &str) -> Result<ChosenReport> {
        let wanted = name.to_lowercase();
        if let Some(report) = built_in_report(&wanted) {
            self.scripts(false).filter(|script| script.file_name() == wanted).for_each(warn_of_shadow);
            return Ok(ChosenReport { report, plugin: None });
        }
        let built_in = report::built_in().into_iter().map(|report| report.name().to_owned());
        let plugin = self.plugin(false, name, built_in)?;
        Ok(ChosenReport { report: Box::new(plugin.clone()), plugin: Some(plugin) })
    }

    /// The report's own format of that name, else a user's file, else the built-in one.
    pub(super) fn format(&self, name: &str, report: &ChosenReport) -> Result<ChosenFormat> {
        let wanted = name.trim_start_matches('.').to_lowercase();
        let built_in =
            format::built_in().into_iter().find(|format| answers_to(format.name(), format.aliases(), &wanted));
        let names = [wanted.clone(), built_in.as_ref().map_or(wanted, |format| format.name().into())];
        let own_names = report.plugin.iter().flat_map(|plugin| &plugin.declared.formats);
        let own_name = names.iter().find_map(|name| own_names.clone().find(|own| own.to_lowercase() == *name));
        let file = names.iter().find_map(|name| self.scripts(true).find(|script| script.file_name() == *name));
        let file = file.map(Script::load).transpose()?;

        let plugin = match (report.plugin.as_ref().zip(own_name), file, built_in) {
            (Some((plugin, name)), Some(file), _) => plugin.own_format(name, Some(&file)),
            (Some((plugin, name)), None, built_in) => plugin.own_format(name, built_in.as_deref()),
            (None, Some(file), _) => file,
            (None, None, Some(format)) => {
                let takes_template = !WITHOUT_TEMPLATE.contains(&format.name());
                let is_raw_json = (report.report.name(), format.name()) == ("raw", "json");
                return Ok(ChosenFormat {
                    format: if is_raw_json { Box::new(RawJson) } else { format },
                    takes_template,
                });
            }
            (None, None, None) => {
                let built_in = format::built_in().into_iter().map(|format| format.name().to_owned());
                self.plugin(true, name, built_in.chain(own_names.cloned()))?
            }
        };
        Ok(ChosenFormat { takes_template: plugin.script.is_format, format: Box::new(plugin) })
    }

    /// The name of the format whose files end as this one does.
    pub(super) fn format_of_file(&self, path: &Path) -> Option<String> {
        let file = path.file_name()?.to_string_lossy().to_lowercase();
        let built_in =
            format::built_in().into_iter().map(|format| (format.extension().to_owned(), format.name().into()));
        let plugins = self.scripts(true).map(|script| (format!(".{}", script.file_name()), script.file_name()));
        let fitting = built_in.chain(plugins).filter(|(ending, _)| format!(".{file}").ends_with(ending));
        fitting.min_by_key(|(ending, _)| std::cmp::Reverse(ending.len())).map(|(_, name)| name)
    }

    /// Loads every plug-in report. One that cannot be loaded is named on stderr and left out.
    pub fn reports(&self) -> Vec<Listed> {
        let built_in = report::built_in().into_iter();
        let mut listed =
            built_in.map(|report| Listed::new(report.name(), report.aliases(), report.description())).collect_vec();
        for Plugin { script, declared } in self.loaded(false) {
            let name = [declared.name, script.file_name()]
                .into_iter()
                .find(|name| built_in_report(&name.to_lowercase()).is_none());
            match name {
                Some(name) => listed.push(Listed::new(
                    &name,
                    &[],
                    format!("{} ({})", declared.description, script.shown()).trim(),
                )),
                None => warn_of_shadow(&script),
            }
        }
        listed
    }

    pub fn formats(&self) -> Vec<Listed> {
        let describe =
            |format: &dyn Format| format!("{}{}", format.extension(), if format.is_binary() { ", binary" } else { "" });
        let built_in = format::built_in().into_iter();
        let mut listed =
            built_in.map(|format| Listed::new(format.name(), format.aliases(), &describe(&*format))).collect_vec();
        for plugin in self.loaded(true) {
            let description = format!("{} ({})", describe(&plugin), plugin.script.shown());
            match listed.iter_mut().find(|listed| listed.name == plugin.script.file_name()) {
                Some(overridden) => overridden.description = description,
                None => listed.push(Listed::new(&plugin.declared.name, &[], &description)),
            }
        }
        listed
    }

    /// Finds a plug-in by its file's name, which spares loading the others, or else by the name it declares.
    fn plugin(&self, is_format: bool, name: &str, built_in: impl Iterator<Item = String>) -> Result<Plugin> {
        let wanted = name.to_lowercase();
        if let Some(script) = self.scripts(is_format).find(|script| script.file_name() == wanted) {
            return script.load();
        }
        let (loaded, faults): (Vec<_>, Vec<_>) = self.scripts(is_format).map(Script::load).partition_result();
        if let Some(plugin) = loaded.iter().find(|plugin| plugin.declared.name.to_lowercase() == wanted) {
            return Ok(plugin.clone());
        }
        faults.iter().for_each(|fault| notice(format_args!("{fault:#}")));
        let names = built_in.chain(loaded.into_iter().map(|plugin| plugin.declared.name));
        bail!(Usage(unknown(if is_format { "format" } else { "report" }, name, names.unique())))
    }

    fn scripts(&self, is_format: bool) -> impl Iterator<Item = &Script> {
        self.scripts.iter().filter(move |script| script.is_format == is_format)
    }

    fn loaded(&self, is_format: bool) -> impl Iterator<Item = Plugin> {
        self.scripts(is_format)
            .filter_map(|script| script.load().map_err(|fault| notice(format_args!("{fault:#}"))).ok())
    }
}

impl Listed {
    fn new(name: &str, aliases: &[&str], description: &str) -> Self {
        let aliases = aliases.iter().filter(|alias| !alias.starts_with("cross-")).map(|alias| alias.to_string());
        Self { name: name.into(), aliases: aliases.collect(), description: description.into() }
    }
}

fn built_in_report(wanted: &str) -> Option<Box<dyn Report>> {
    report::built_in().into_iter().find(|report| answers_to(report.name(), report.aliases(), wanted))
}

fn answers_to(name: &str, aliases: &[&str], wanted: &str) -> bool {
    name == wanted || aliases.contains(&wanted)
}

fn warn_of_shadow(script: &Script) {
    notice(format_args!("{} is not used, since a built-in report has its name; rename it", script.shown()));
}
