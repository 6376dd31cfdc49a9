//! `runform report`.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use comfy_table::{Table, presets};

use super::history_flags::HistoryFlags;
use super::{Exit, overrides, project};
use crate::error::{Usage, notice};
use crate::plugin::{Catalog, Job, Listed};
use crate::report::Context;
use crate::settings::{Project, ReportOptions};
use crate::{files, text};

const EXAMPLES: &str = "\
Flags take one dash or two.

Examples:
  runform report testcase-summary -format=xlsx
  runform report results -target=@tr-12 -filter=status=failed -groupBy=owner
  runform report traceability -template=corporate.docx -var=release=4.2 -out=rtm.docx";

/// Write any report in any format, or list them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    options: ReportOptions,

    #[command(flatten)]
    history: HistoryFlags,
}

pub fn run(Args { options, history }: Args) -> Result<Exit> {
    let project = project(overrides(&history)?)?;
    if options.report.is_none() {
        return list(&project);
    }
    let job = Job::new(&Context::new(project), &options, Path::new(""))?;
    let data = job.collect()?;
    // Rendered whole before any of it is written, so that a fault leaves no half of a report.
    let mut output = Vec::new();
    job.render(&data, &mut output)?;

    let default_file = || PathBuf::from(format!("report{}", job.format().extension()));
    let is_binary = job.format().is_binary() || std::str::from_utf8(&output).is_err();
    match options.out.or_else(|| is_binary.then(default_file)) {
        Some(path) if path != Path::new("-") => save(&output, &path, &job)?,
        _ if is_binary && std::io::stdout().is_terminal() => {
            bail!(Usage("binary output would garble the terminal; give -out a file".into()))
        }
        _ => {
            let mut stdout = std::io::stdout().lock();
            stdout.write_all(&output).and_then(|()| stdout.flush()).context("cannot write to stdout")?;
        }
    }
    // CSV and plug-in formats have no place for them.
    data.notices.iter().for_each(|shown| notice(&shown.text));
    Ok(if job.context.query()?.damaged.is_empty() { Exit::Done } else { Exit::Incomplete })
}

fn save(output: &[u8], path: &Path, job: &Job) -> Result<()> {
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    let is_same =
        |input: Option<&PathBuf>| input.is_some_and(|input| input.canonicalize().is_ok_and(|input| input == real));
    let is_state = is_same(job.context.query()?.state.as_ref()) || real.ends_with("testform.state");
    if is_state || is_same(job.template.as_ref().map(|template| &template.path)) {
        let input = if is_state { "a state" } else { "the template" };
        bail!(Usage(format!(
            "{} is {input}, which the report would overwrite; give -out another file",
            path.display()
        )));
    }
    if real.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
        bail!(Usage(format!("{} is a folder; give -out a file", path.display())));
    }
    if path.exists() && !path.is_file() {
        // A pipe or a device, such as /dev/stdout, must not be replaced.
        return std::fs::write(path, output).with_context(|| format!("cannot write {}", path.display()));
    }
    files::replace(&real, |out| Ok(out.write_all(output)?))?;
    notice(format_args!("wrote {}", path.display()));
    Ok(())
}

fn list(project: &Project) -> Result<Exit> {
    let catalog = Catalog::of(project);
    let (reports, formats) = (table(catalog.reports()), table(catalog.formats()));
    let example = "Example:\n  runform report testcase-summary -format=xlsx";
    writeln!(std::io::stdout(), "Reports:\n{reports}\n\nFormats:\n{formats}\n\n{example}")?;
    Ok(Exit::Done)
}

fn table(listed: Vec<Listed>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    for Listed { name, aliases, description } in listed {
        let aliases = if aliases.is_empty() { String::new() } else { format!(" (also {})", aliases.join(", ")) };
        table.add_row([format!(" {name}"), description + &aliases].map(|cell| text::one_line(&cell).into_owned()));
    }
    table.trim_fmt()
}
