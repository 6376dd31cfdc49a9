//! PDF: the HTML document, printed by a browser that the user already has.

mod browser;

use std::fs::{self, File};
use std::io::Write;
use std::path::{self, Path};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Html;
use super::layout::{self, Part};
use crate::format::{Format, Template};
use crate::report::{Context, ReportData};
use crate::text;

/// A browser needs about 150 MB for each thousand rows.
const MOST_ROWS: usize = 20_000;
/// Bookmarks need a tag on every cell, which makes a long file several times as large.
const MOST_TAGGED_ROWS: usize = 1000;
/// The time that Chromium takes to break a table into pages grows with the square of its rows.
const TABLE_ROWS: usize = 1000;
const PATIENCE: Duration = Duration::from_secs(300);
/// A template may use pictures, fonts and styles from the disk, and nothing else.
const POLICY: &str = "default-src 'none'; img-src file: data:; font-src file: data:; style-src file: 'unsafe-inline'";
const FLAGS: [&str; 14] = [
    "--headless",
    "--no-pdf-header-footer",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-extensions",
    "--no-first-run",
    "--use-mock-keychain",
    "--password-store=basic",
    // As Playwright starts it: containers give it neither a sandbox nor much shared memory.
    "--no-sandbox",
    "--disable-dev-shm-usage",
];

pub struct Pdf;

impl Format for Pdf {
    fn name(&self) -> &str {
        "pdf"
    }

    fn extension(&self) -> &str {
        ".pdf"
    }

    fn template_format(&self) -> &str {
        Html.name()
    }

    fn is_binary(&self) -> bool {
        true
    }

    fn render(
        &self,
        data: &ReportData,
        context: &Context,
        template: Option<&Template>,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        let rows = layout::body(data)
            .iter()
            .map(|part| if let Part::Table(table) = part { table.rows.len() } else { 0 })
            .sum();
        ensure!(
            rows <= MOST_ROWS,
            "the report has {}, and a PDF takes {}; narrow it with -filter, or use xlsx",
            text::plural(rows, "row"),
            text::number(MOST_ROWS)
        );
        let mut page = Vec::new();
        if let Some(template) = template {
            ensure!(
                !template.bytes.starts_with(b"%PDF"),
                "the template {} is a PDF; a PDF's template is HTML",
                template.path.display()
            );
            // Written first, these land in the page's head whatever the template holds.
            write!(
                page,
                "<!doctype html><meta charset=\"utf-8\"><meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\"><base href=\"{}\">",
                file_url(&context.project.root.join(&template.path))?
            )?;
        }
        page.extend(Html::text(data, context, template, TABLE_ROWS)?.bytes());
        let browser = browser::find(&context.project)?;
        let pdf = print(&browser, &page, rows <= MOST_TAGGED_ROWS)
            .with_context(|| format!("cannot print with {}", browser.display()))?;
        Ok(out.write_all(&pdf)?)
    }
}

fn print(browser: &Path, page: &[u8], tagged: bool) -> Result<Vec<u8>> {
    let folder = tempfile::Builder::new().prefix("runform-pdf-").tempdir()?;
    let [html, pdf, log, profile] =
        ["report.html", "report.pdf", "log", "profile"].map(|name| folder.path().join(name));
    fs::write(&html, page)?;
    let mut child = Command::new(browser)
        .args(FLAGS)
        .arg(if tagged { "--generate-pdf-document-outline" } else { "--disable-pdf-tagging" })
        .arg(format!("--user-data-dir={}", profile.display()))
        .arg(format!("--print-to-pdf={}", pdf.display()))
        .arg(file_url(&html)?)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(File::create(&log)?)
        .spawn()?;
    let started = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if started.elapsed() > PATIENCE {
            child.kill()?;
            child.wait()?;
            bail!("it did not finish in {} seconds", PATIENCE.as_secs());
        }
        std::thread::sleep(Duration::from_millis(20));
    };
    match fs::read(&pdf) {
        Ok(pdf) if pdf.starts_with(b"%PDF") && pdf.trim_ascii_end().ends_with(b"%%EOF") => Ok(pdf),
        _ => {
            let log = String::from_utf8_lossy(&fs::read(&log)?).into_owned();
            bail!("it wrote no PDF ({status}). {}", text::cut_end(log.lines().last().unwrap_or_default(), 300))
        }
    }
}

fn file_url(file: &Path) -> Result<String> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-');
    let file = path::absolute(file)?.to_string_lossy().replace(path::MAIN_SEPARATOR, "/");
    Ok(format!("file:///{}", utf8_percent_encode(file.trim_start_matches('/'), RESERVED)))
}
