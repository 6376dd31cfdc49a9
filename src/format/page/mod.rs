//! The interactive page of one run: `index.html`.
//!
//! The overview is plain HTML, so it reads where scripts are blocked. The other views are drawn by `scripts/`
//! from compressed blocks at the end of the page, each inflated when it is first needed.

mod ascii;
mod assets;
mod blocks;
mod data;
mod frame;
mod marks;
mod overview;

use std::io::Write;

use anyhow::Result;

pub use assets::{STYLE_SHEET, STYLE_SHEET_FILE};

use super::{Format, Template};
use crate::history::Triage;
use crate::model::{Attachment, Key};
use crate::report::{Context, ReportData};
use crate::store::{Attachments, StoredRun};

pub struct Page;

impl Format for Page {
    fn name(&self) -> &str {
        "page"
    }

    fn extension(&self) -> &str {
        ".html"
    }

    fn render(
        &self,
        _data: &ReportData,
        context: &Context,
        _template: Option<&Template>,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        super::refuse_filters(self, context)?;
        let subject = Subject {
            run: context.run()?,
            triage: context.triage()?,
            attachments: &context.store.attachments,
            execution_reports: &context.execution_reports,
            single_file: context.project.settings.single_file,
        };
        out.write_all(ascii::html(&frame::opening(&subject).0).as_bytes())?;
        blocks::write_tests(&subject, out)?;
        if subject.single_file {
            blocks::write_images(&subject, out)?;
        }
        // The script starts as soon as it is read, so the list is usable while the bulk below still loads.
        out.write_all(frame::script().0.as_bytes())?;
        blocks::write_details(&subject, out)?;
        Ok(out.write_all(frame::CLOSING.as_bytes())?)
    }
}

/// What the page is about.
struct Subject<'a> {
    run: &'a StoredRun,
    triage: &'a Triage,
    attachments: &'a Attachments,
    execution_reports: &'a foldhash::HashMap<Key, std::sync::Arc<str>>,
    /// The page will travel without its folder.
    single_file: bool,
}

impl Subject<'_> {
    /// The attachment's name in `attachments/`, unless it is absent.
    fn file_of<'a>(&self, attachment: &'a Attachment) -> Option<&'a str> {
        attachment.file.as_deref().filter(|file| self.attachments.find(file).is_some())
    }
}
