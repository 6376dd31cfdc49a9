//! The long-lived commands, running beside a test.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::Sandbox;

/// Killed when it is dropped.
pub struct Running {
    child: Child,
    output: tempfile::NamedTempFile,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let output = tempfile::NamedTempFile::new().unwrap();
        let log = || File::options().append(true).open(output.path()).unwrap();
        Self { child: command.stdout(log()).stderr(log()).spawn().unwrap(), output }
    }

    pub fn output(&self) -> String {
        fs::read_to_string(self.output.path()).unwrap()
    }

    #[track_caller]
    pub fn until<T>(&self, mut found: impl FnMut() -> Option<T>) -> T {
        let started = Instant::now();
        loop {
            if let Some(found) = found() {
                return found;
            }
            assert!(started.elapsed() < Duration::from_secs(60), "still waiting; the output is:\n{}", self.output());
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Asks it to stop, and returns its exit code.
    #[cfg(unix)]
    pub fn terminate(&mut self) -> Option<i32> {
        Command::new("sh").args(["-c", &format!("kill {}", self.child.id())]).status().unwrap();
        self.child.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The header of every run in the store, superseded ones too, by number.
pub fn stored_runs(sandbox: &Sandbox) -> Vec<Value> {
    let folders = fs::read_dir(sandbox.path(".testform/results/runs")).into_iter().flatten().flatten();
    let mut runs: Vec<Value> = folders.filter_map(|folder| read_json(&folder.path().join("run.json"))).collect();
    runs.sort_by_key(|run| run["number"].as_u64());
    runs
}

pub fn read_json(path: &Path) -> Option<Value> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// What must not depend on the way that results took.
pub fn essence(results: &Value) -> Value {
    let run = &results["run"];
    json!([run["id"], run["status"], run["complete"], results["counts"], results["causes"], results["tests"]])
}

pub fn merged(inputs: &[&str]) -> Value {
    let sandbox = Sandbox::new();
    sandbox.run(&[&["merge"], inputs].concat());
    essence(&sandbox.results())
}
