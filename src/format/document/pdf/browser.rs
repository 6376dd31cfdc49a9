//! Finds a Chromium, Chrome or Edge to print with.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::settings::Project;

const VARIABLE: &str = "RUNFORM_BROWSER";
const COMMANDS: [&str; 7] =
    ["google-chrome", "google-chrome-stable", "chrome", "chromium", "chromium-browser", "microsoft-edge", "msedge"];
/// macOS and Windows keep browsers off the `PATH`.
const INSTALLED: [&str; 5] = [
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
];
const ASK_PLAYWRIGHT: &str = "for (const name of ['@playwright/test', 'playwright', 'playwright-core']) \
    try { console.log(require(name).chromium.executablePath()); break } catch {}";

/// The one that is named, else that of the project's Playwright, else one that is installed.
pub fn find(project: &Project) -> Result<PathBuf> {
    let from_variable =
        env::var_os(VARIABLE).filter(|name| !name.is_empty()).map(|name| (PathBuf::from(name), VARIABLE));
    if let Some((name, source)) =
        from_variable.or_else(|| Some((project.settings.browser.clone()?, "the `browser` setting")))
    {
        let found = which::which_in(&name, env::var_os("PATH"), &project.root).ok();
        return found.with_context(|| format!("{source} names `{}`, which is not a program here", name.display()));
    }
    let installed = || COMMANDS.iter().chain(&INSTALLED).find_map(|name| which::which(name).ok());
    of_playwright(&project.root).or_else(installed).with_context(|| {
        format!(
            "a PDF is printed with Chromium, Chrome or Edge, and none was found; run `npx playwright install chromium`, \
             or name one with `browser: /path/to/chrome` in runform.yml or with {VARIABLE}"
        )
    })
}

fn of_playwright(root: &Path) -> Option<PathBuf> {
    let answer =
        Command::new("node").args(["-e", ASK_PLAYWRIGHT]).current_dir(root).stdin(Stdio::null()).output().ok()?;
    let chromium = PathBuf::from(String::from_utf8(answer.stdout).ok()?.lines().last()?);
    headless_shell(&chromium).or_else(|| chromium.is_file().then_some(chromium))
}

/// It starts faster, and is all that `playwright install --only-shell` leaves. It lies beside `chromium-<build>`.
fn headless_shell(chromium: &Path) -> Option<PathBuf> {
    let folder = chromium.ancestors().find_map(|folder| {
        let build = folder.file_name()?.to_str()?.strip_prefix("chromium-")?;
        Some(folder.with_file_name(format!("chromium_headless_shell-{build}")))
    })?;
    let is_shell = |file: &PathBuf| {
        file.is_file()
            && file.file_stem().is_some_and(|name| name == "chrome-headless-shell" || name == "headless_shell")
    };
    WalkDir::new(folder).max_depth(2).into_iter().flatten().map(|entry| entry.into_path()).find(is_shell)
}
