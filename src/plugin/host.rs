//! The Node process that runs plug-ins, and the lines of JSON that pass between it and us.

use std::io::{BufRead, BufReader, BufWriter, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::settings::Project;

/// Embedded, so that plug-ins work where the npm package is not installed.
const SOURCES: [(&str, &str); 7] = [
    ("package.json", "{}"),
    ("plugin-api.js", include_str!("../../js-shim/plugin-api.js")),
    ("plugin-host/channel.js", include_str!("../../js-shim/plugin-host/channel.js")),
    ("plugin-host/context.js", include_str!("../../js-shim/plugin-host/context.js")),
    ("plugin-host/faults.js", include_str!("../../js-shim/plugin-host/faults.js")),
    ("plugin-host/loader.js", include_str!("../../js-shim/plugin-host/loader.js")),
    ("plugin-host/main.js", include_str!("../../js-shim/plugin-host/main.js")),
];

/// Starts each of the host's messages, since a plug-in's child processes can write to the same pipe.
const MARK: &str = "\u{1e}runform ";
const DEFAULT_TIMEOUT_SECONDS: u64 = 30;
/// How long the host has to say where a plug-in hangs, before it is ended without.
const GRACE: Duration = Duration::from_secs(2);

/// What went wrong in a plug-in.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Fault {
    pub message: String,
    /// The innermost place in the user's code, where that is known.
    pub file: Option<String>,
    pub line: Option<usize>,
    /// A text on the faulty line, for when no stack leads there.
    pub quoted: Option<String>,
    /// The host can do no more work.
    pub fatal: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Message {
    Question(Value),
    Result(Value),
    Fault(Fault),
}

pub struct Host {
    child: Child,
    input: BufWriter<ChildStdin>,
    messages: Receiver<String>,
    timeout: Duration,
    _sources: TempDir,
}

impl Host {
    pub fn start(project: &Project) -> Result<Self> {
        let sources = unpack().context("cannot write the plug-in host to the folder for temporary files")?;
        let timeout = project.settings.plugin_timeout.map_or(DEFAULT_TIMEOUT_SECONDS, |seconds| seconds.get().into());
        let setup =
            json!({ "root": project.root, "binary": std::env::current_exe().ok(), "timeout": timeout, "mark": MARK });
        let mut child = Command::new("node")
            .arg(sources.path().join("plugin-host/main.js"))
            .arg(setup.to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("plug-ins need Node.js 20 or later, and `node` could not be started")?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).context("`node` has no pipes")?;
        let (input, messages) = (BufWriter::with_capacity(1 << 16, input), listen(output));
        Ok(Self { child, input, messages, timeout: Duration::from_secs(timeout), _sources: sources })
    }

    /// Has the host do one thing, and answers its questions meanwhile.
    pub fn call(
        &mut self,
        request: &impl Serialize,
        mut answer: impl FnMut(Value) -> Result<Box<RawValue>>,
    ) -> Result<Value, Fault> {
        let fatal = |message: String| Fault { message, fatal: true, ..Fault::default() };
        self.send(request);
        let deadline = Instant::now() + self.timeout + GRACE;
        loop {
            let line = match self.messages.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => {
                    return Err(fatal(format!("did not finish in {} s (`pluginTimeout`)", self.timeout.as_secs())));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    let _ = self.child.kill();
                    let ending = self.child.wait().map(|status| status.to_string()).unwrap_or_default();
                    return Err(fatal(format!("ended Node before it finished ({ending})")));
                }
            };
            match serde_json::from_str(&line).map_err(|error| fatal(format!("gave what cannot be read: {error}")))? {
                Message::Result(result) => return Ok(result),
                Message::Fault(fault) => return Err(fault),
                Message::Question(question) => {
                    self.send(&answer(question).map_err(|error| format!("{error:#}")));
                }
            }
        }
    }

    /// A failure means that the host has ended, which reading from it then shows.
    fn send(&mut self, message: &impl Serialize) {
        let _ = serde_json::to_writer(&mut self.input, message);
        let _ = self.input.write_all(b"\n").and_then(|()| self.input.flush());
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn unpack() -> Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("runform-host-").tempdir()?;
    for (name, source) in SOURCES {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
        std::fs::write(path, source)?;
    }
    Ok(folder)
}

/// Passes on the host's messages. Anything else goes to stderr, and so stays out of the report.
fn listen(output: ChildStdout) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        for line in BufReader::with_capacity(1 << 16, output).split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line);
            let (stray, message) = line.split_once(MARK).map_or((&*line, None), |(stray, rest)| (stray, Some(rest)));
            if !stray.is_empty() {
                let _ = writeln!(std::io::stderr(), "{stray}");
            }
            if message.is_some_and(|message| sender.send(message.to_owned()).is_err()) {
                break;
            }
        }
    });
    receiver
}
