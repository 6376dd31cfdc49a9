//! A user's `.ts` or `.js` file as a report or a format.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, anyhow, bail};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex::Regex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::answers::{Answers, context_json};
use super::data;
use super::host::{Fault, Host};
use crate::files;
use crate::format::document::{Json, template_text};
use crate::format::{Format, Template};
use crate::query::Coverage;
use crate::report::{Context, Report, ReportData, framed};
use crate::settings::Project;

/// The host that some scripts share. It starts when the first is used, and again if one brought it down.
pub struct Node {
    project: Project,
    host: Mutex<Option<Host>>,
}

impl Node {
    pub fn new(project: Project) -> Arc<Self> {
        Arc::new(Self { project, host: Mutex::new(None) })
    }
}

#[derive(Clone)]
pub struct Script {
    pub path: PathBuf,
    pub is_format: bool,
    node: Arc<Node>,
}

/// Text or bytes from a plug-in.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Content {
    Text(String),
    Base64(String),
}

impl Content {
    pub fn into_bytes(self) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Text(text) => text.into_bytes(),
            Self::Base64(encoded) => BASE64_STANDARD.decode(encoded)?,
        })
    }
}

/// What a script exports, but for its functions.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Declaration {
    pub name: String,
    pub description: String,
    pub extension: String,
    pub is_binary: bool,
    /// The names of a report's own formats.
    pub formats: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Request<'a> {
    /// The plug-in's member that is used, or `load`.
    member: &'a str,
    file: &'a Path,
    is_format: bool,
    context: Option<Value>,
    #[serde(flatten)]
    arguments: Arguments<'a>,
}

#[derive(Default, Serialize)]
struct Arguments<'a> {
    format: Option<&'a str>,
    data: Option<Box<RawValue>>,
    template: Option<Content>,
}

impl Script {
    /// `None` for a file that is no plug-in: a template, types, or a helper whose name starts with `_`.
    pub fn at(path: PathBuf, node: &Arc<Node>) -> Option<Self> {
        let name = path.file_name()?.to_str()?.to_lowercase();
        let (stem, ending) = name.rsplit_once('.')?;
        let is_code = ["ts", "js", "mts", "mjs", "cts", "cjs"].contains(&ending) && path.is_file();
        let is_plugin = is_code && !stem.starts_with(['_', '.']) && !stem.ends_with(".d");
        is_plugin.then(|| Self { is_format: stem.ends_with(".format"), path, node: node.clone() })
    }

    /// The name that its file gives it, in lower case.
    pub fn file_name(&self) -> String {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        stem.strip_suffix(".format").unwrap_or(&stem).to_owned()
    }

    /// Its path, for messages.
    pub fn shown(&self) -> String {
        self.relative(&self.path)
    }

    pub fn load(&self) -> Result<Plugin> {
        let mut declared: Declaration = self.call("load", None, Arguments::default())?;
        if declared.name.is_empty() {
            declared.name = self.file_name();
        }
        Ok(Plugin { script: self.clone(), declared })
    }

    fn call<T: DeserializeOwned>(&self, member: &str, context: Option<&Context>, arguments: Arguments) -> Result<T> {
        let (file, is_format) = (&*self.path, self.is_format);
        let request = Request { member, file, is_format, context: context.map(context_json).transpose()?, arguments };
        let mut slot = self.node.host.lock().unwrap_or_else(PoisonError::into_inner);
        let mut host = match slot.take() {
            Some(host) => host,
            None => Host::start(&self.node.project)
                .map_err(|error| error.context(format!("cannot run {}", self.shown())))?,
        };
        let mut answers = context.map(Answers::new);
        let outcome = host.call(&request, |question| match &mut answers {
            Some(answers) => answers.answer(question),
            None => bail!("the query can be used only while a report is collected or rendered"),
        });
        if !outcome.as_ref().is_err_and(|fault| fault.fatal) {
            *slot = Some(host);
        }
        Ok(serde_json::from_value(outcome.map_err(|fault| self.error(member, fault))?)?)
    }

    /// Names the fault's own place, or else the line where the member is declared.
    fn error(&self, member: &str, fault: Fault) -> anyhow::Error {
        let file = fault.file.as_ref().map_or(&*self.path, Path::new);
        let line = fault.line.unwrap_or_else(|| self.line_of(member, fault.quoted.as_deref()));
        let used_by =
            if self.relative(file) == self.shown() { String::new() } else { format!(" (used by {})", self.shown()) };
        let subject = match member {
            "load" => "the plug-in".to_owned(),
            "templates" | "formats" => format!("`{member}`"),
            function => format!("{function}()"),
        };
        anyhow!("{}:{line}{used_by}: {subject} {}", self.relative(file), fault.message)
    }

    fn line_of(&self, member: &str, quoted: Option<&str>) -> usize {
        let source = files::read_text(&self.path).unwrap_or_default();
        let pattern = match quoted {
            Some(text) => format!("['\"].*{}['\"]", regex::escape(text.rsplit(['/', '\\']).next().unwrap_or(text))),
            None if member == "load" => r"\bexports?\b".into(),
            None => format!(r"\b{member}\s*[(:=<,]"),
        };
        let declares = Regex::new(&pattern).expect("a valid pattern");
        let is_comment = |line: &str| line.trim_start().starts_with(['/', '*']);
        source.lines().position(|line| !is_comment(line) && declares.is_match(line)).unwrap_or(0) + 1
    }

    fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.node.project.root).unwrap_or(path).display().to_string()
    }
}

/// A loaded script: a report, a format, or one of a report's own formats.
#[derive(Clone)]
pub struct Plugin {
    pub script: Script,
    pub declared: Declaration,
}

impl Plugin {
    /// The report's template for a format: a path, or the bytes themselves.
    pub fn template(&self, format: &str, context: &Context) -> Result<Option<Content>> {
        self.script.call("templates", Some(context), Arguments { format: Some(format), ..Arguments::default() })
    }

    /// One of the report's own formats, which takes its file's ending from the format that it stands in for.
    pub fn own_format(&self, name: &str, overridden: Option<&dyn Format>) -> Self {
        let extension = overridden.map_or_else(|| format!(".{name}"), |format| format.extension().into());
        let is_binary = overridden.is_some_and(Format::is_binary);
        let declared = Declaration { name: name.into(), extension, is_binary, ..Declaration::default() };
        Self { script: self.script.clone(), declared }
    }
}

impl Report for Plugin {
    fn name(&self) -> &str {
        &self.declared.name
    }

    fn description(&self) -> &str {
        &self.declared.description
    }

    fn coverage(&self) -> Coverage {
        Coverage::State
    }

    fn collect(&self, context: &Context) -> Result<ReportData> {
        let frame = ReportData { results: Some(context.results()?.to_vec()), ..framed("", context)? };
        data::read(&self.script.call("collect", Some(context), Arguments::default())?, frame).map_err(|error| {
            self.script
                .error("collect", Fault { message: format!("returned the wrong shape: {error}"), ..Fault::default() })
        })
    }
}

impl Format for Plugin {
    fn name(&self) -> &str {
        &self.declared.name
    }

    fn extension(&self) -> &str {
        &self.declared.extension
    }

    fn is_binary(&self) -> bool {
        self.declared.is_binary
    }

    fn render(
        &self,
        data: &ReportData,
        context: &Context,
        template: Option<&Template>,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        let mut json = Vec::new();
        Json.render(data, context, None, &mut json)?;
        // A message is one line, and JSON has line breaks only as spacing.
        json.retain(|byte| *byte != b'\n');
        let template = template.map(|template| match template_text(template) {
            Ok(text) if !self.is_binary() => Content::Text(text),
            _ => Content::Base64(BASE64_STANDARD.encode(&template.bytes)),
        });
        let data = Some(RawValue::from_string(String::from_utf8(json)?)?);
        let arguments = Arguments { format: Some(&self.declared.name), data, template };
        let member = if self.script.is_format { "render" } else { "formats" };
        let content: Content = self.script.call(member, Some(context), arguments)?;
        Ok(out.write_all(&content.into_bytes()?)?)
    }
}
