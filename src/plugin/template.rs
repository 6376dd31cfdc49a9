//! Finding a template: the one asked for, else the report's own, else `report.<format>` beside the plug-ins.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};

use super::catalog::{ChosenFormat, ChosenReport};
use super::script::Content;
use crate::error::Usage;
use crate::files;
use crate::format::Template;
use crate::report::Context;

pub fn resolve(
    asked: Option<&Path>,
    report: &ChosenReport,
    ChosenFormat { format, takes_template }: &ChosenFormat,
    plugin_folder: &Path,
    context: &Context,
) -> Result<Option<Template>> {
    match asked {
        Some(path) if *takes_template => return read(path).map(Some),
        Some(path) => {
            bail!(Usage(format!("the {} format takes no template, so it cannot use {}", format.name(), path.display())))
        }
        None if !takes_template => return Ok(None),
        None => {}
    }
    if let Some(plugin) = &report.plugin {
        match plugin.template(format.template_format(), context)? {
            Some(Content::Text(path)) => {
                let path = path.replace('\\', "/");
                let beside_plugin = Some(plugin_folder.join(&path)).filter(|path| path.is_file());
                let in_project = context.project.root.join(&path);
                let path = beside_plugin.filter(|_| !in_project.is_file()).unwrap_or(in_project);
                return read(&path).map(Some).with_context(|| format!("{} declares a template", plugin.script.shown()));
            }
            Some(bytes) => {
                return Ok(Some(Template { path: plugin.script.shown().into(), bytes: bytes.into_bytes()? }));
            }
            None => {}
        }
    }
    let name = format!("report.{}", format.template_format());
    let entries = std::fs::read_dir(plugin_folder).into_iter().flatten().flatten();
    let found = entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(&name)).map(|entry| entry.path()).min();
    found.as_deref().map(read).transpose()
}

fn read(path: &Path) -> Result<Template> {
    files::require("template", path)?;
    let bytes = std::fs::read(path).with_context(|| format!("cannot read the template {}", path.display()))?;
    Ok(Template { path: PathBuf::from(path), bytes })
}
