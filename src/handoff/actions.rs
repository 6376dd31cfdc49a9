//! The job summary and the annotations of GitHub Actions.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use itertools::Itertools;

use super::{failures, summary, variable};
use crate::model::{Location, Test};
use crate::report::Context;
use crate::text;

/// GitHub shows no more errors of one step.
const SHOWN: usize = 10;
const MESSAGE_CHARACTERS: usize = 2000;

pub fn write_summary(context: &Context) -> Result<()> {
    let Some(path) = variable("GITHUB_STEP_SUMMARY") else { return Ok(()) };
    let markdown = format!("\n{}", summary(context)?);
    let file = File::options().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(markdown.as_bytes())).with_context(|| format!("cannot write {path}"))
}

pub fn annotate(context: &Context) -> Result<()> {
    let header = &context.run()?.header;
    let checkout = Checkout::of(context);
    let problems = header.problems.iter().map(|problem| command("Incomplete run", None, problem));
    let errors = header.errors.iter().map(|error| {
        let place = error.error.location.as_ref().and_then(|place| checkout.find(place));
        command("Error outside the tests", place, &error.error.message)
    });
    // Tests that fail on one line for one cause, as in several browsers, share an annotation.
    let mut groups = indexmap::IndexMap::<_, Vec<&Test>>::new();
    for test in failures(context)?.into_iter().map(|failing| failing.test) {
        let Some(failure) = &test.failure else { continue };
        groups
            .entry((failure.location.clone().unwrap_or_else(|| declared_at(test)), failure.cause.id))
            .or_default()
            .push(test);
    }
    let failed = groups.iter().map(|((raised_at, _), tests)| {
        let test = tests[0];
        let others =
            if tests.len() > 1 { format!(" and {} more", text::number(tests.len() - 1)) } else { String::new() };
        let message = test.failure.as_ref().map_or(&test.reason, |failure| &failure.message);
        let title = format!("{}: {}{others}", test.status, text::cut_end(&test.name(), 200));
        command(&title, checkout.find(raised_at).or_else(|| checkout.find(&declared_at(test))), message)
    });
    let commands = problems.take(SHOWN / 4).chain(errors.take(SHOWN / 4)).chain(failed).take(SHOWN).join("");
    Ok(std::io::stderr().write_all(commands.as_bytes())?)
}

fn declared_at(test: &Test) -> Location {
    Location { file: test.file.to_string(), line: test.line, column: 0 }
}

/// One line, whatever the texts hold.
fn command(title: &str, place: Option<Location>, message: &str) -> String {
    let data = |text: &str| text::for_log(&text::plain(text)).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(&text::one_line(text)).replace(':', "%3A").replace(',', "%2C");
    let place = match place {
        Some(Location { file, line: 0, .. }) => format!("file={},", property(&file)),
        Some(Location { file, line, .. }) => format!("file={},line={line},", property(&file)),
        None => String::new(),
    };
    format!("::error {place}title={}::{}\n", property(title), data(&text::cut_end(message.trim(), MESSAGE_CHARACTERS)))
}

/// GitHub wants paths from the repository's root, and tests have them from their own.
struct Checkout {
    root: PathBuf,
    /// The folders that a test's path may start from.
    bases: Vec<PathBuf>,
}

impl Checkout {
    fn of(context: &Context) -> Self {
        let project = &context.project.root;
        let root = variable("GITHUB_WORKSPACE").map_or_else(|| project.clone(), PathBuf::from);
        let sources = context.run().into_iter().flat_map(|run| &run.header.sources);
        let bases = sources.map(|source| project.join(&source.test_folder)).chain([project.clone(), root.clone()]);
        Self { bases: bases.unique().collect(), root: root.canonicalize().unwrap_or(root) }
    }

    /// `None` unless the file is in the checkout, and is no dependency.
    fn find(&self, place: &Location) -> Option<Location> {
        let within = |base: &Path| {
            let path = base.join(&place.file).canonicalize().ok().filter(|path| path.is_file())?;
            Some(path.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_string_lossy()).join("/"))
        };
        let file = self.bases.iter().find_map(|base| within(base)).filter(|file| !file.contains("node_modules/"))?;
        Some(Location { file, ..place.clone() })
    }
}
