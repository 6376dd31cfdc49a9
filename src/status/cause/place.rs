//! Where an error was raised, in terms that survive edits elsewhere in the file.

use itertools::Itertools;

use crate::model::{Category, Detail, Location, TestError};
use crate::text;

pub struct Place {
    pub location: Location,
    /// Without its object, which differs between the subclasses that inherit a method.
    function: Option<String>,
    source: Option<Source>,
}

/// Lines of the error's snippet, trimmed.
#[derive(Default)]
struct Source {
    before: Vec<String>,
    line: String,
    after: Vec<String>,
}

impl Place {
    pub fn at(location: Location) -> Self {
        Self { location, function: None, source: None }
    }

    pub fn of(error: &TestError, step: Option<usize>, detail: &Detail) -> Option<Self> {
        let mut around = step.into_iter().flat_map(|step| detail.lineage(step));
        let of_step = around.next().and_then(|step| step.location.clone());
        let Some(location) = &error.location else { return of_step.map(Self::at) };
        // A boxed step reports its errors at its caller, so one helper would have a place in every test.
        let is_boxed = around.any(|step| step.category == Category::Step && step.location.as_ref() == Some(location));
        Some(of_step.filter(|_| is_boxed).map(Self::at).unwrap_or_else(|| Self {
            location: location.clone(),
            function: function_at(location, &error.stack),
            source: error.snippet.as_deref().and_then(Source::of),
        }))
    }

    /// Code rather than a line number, which every edit above it would change.
    pub fn identity(&self) -> String {
        let file = &self.location.file;
        match (&self.source, &self.function) {
            (Some(source), Some(function)) => format!("{file}\n{function}\n{}", source.line),
            // Tests have no function name, and two of them may well end in the same line.
            (Some(_), None) => format!("{file}\n{}", self.lines_up_to_it()),
            (None, _) => self.location.to_string(),
        }
    }

    /// Empty if the source is not known.
    pub fn line(&self) -> &str {
        self.source.as_ref().map_or("", |source| &source.line)
    }

    /// The line, and the few before it.
    pub fn lines_up_to_it(&self) -> String {
        self.source.iter().flat_map(|source| source.before.iter().chain([&source.line])).join("\n")
    }

    /// It throws a message whose words are written here, so whatever else is in that message is a value.
    pub fn words_its_error(&self) -> bool {
        let Some(source) = &self.source else { return false };
        let statement = [&source.line].into_iter().chain(source.after.first()).join("");
        let message = pattern!(r#"(?:Error|Exception)\(\s*(`[^`]*|'[^']*|"[^"]*)"#).captures(&statement);
        message
            .filter(|found| found.get_match().start() < source.line.len())
            .is_some_and(|found| pattern!(r"\$\{[^}]*\}").replace_all(&found[1], "").contains(char::is_alphabetic))
    }
}

impl Source {
    /// Reads lines such as `> 41 |   await this.pay();`.
    fn of(snippet: &str) -> Option<Self> {
        let mut source = Self::default();
        let mut is_past = false;
        for line in text::plain(snippet).lines() {
            let Some((gutter, code)) = line.split_once('|') else { continue };
            let (gutter, code) = (gutter.trim(), code.trim().to_owned());
            if gutter.starts_with('>') && !is_past {
                (source.line, is_past) = (code, true);
            } else if !gutter.is_empty() && !code.is_empty() {
                if is_past { &mut source.after } else { &mut source.before }.push(code);
            }
        }
        is_past.then_some(source)
    }
}

/// From a frame such as `at async CartPage.pay (/srv/pages/cart.ts:41:11)`.
fn function_at(location: &Location, stack: &str) -> Option<String> {
    let position = format!(":{}:{})", location.line, location.column);
    let frame = stack.lines().find(|frame| frame.trim_end().ends_with(&position))?;
    let name = frame.split(" (").next()?.split(" [as ").next()?.rsplit(['.', ' ']).next()?;
    // Playwright calls a test's body as `fn`.
    (!matches!(name, "<anonymous>" | "fn" | "at")).then(|| name.to_owned())
}
