//! Reduces every source of results to the model's events. Playwright's and Endform's shapes stop here.

mod ahead;
pub mod blob;
pub mod build;
mod endform;
mod input;
mod junit;
pub mod kept_events;
pub mod paths;
pub mod playwright;
mod result_file;

use std::io::Read;
use std::path::Path;

use anyhow::Result;

pub use input::{Found, Input, find_inputs};

use crate::model::Event;

/// Opens the attachments that a source names by path. Each source reaches only its own files.
pub trait Files {
    /// `None` if there is no such file.
    fn open(&mut self, path: &Path) -> Option<Box<dyn Read + '_>>;
}

/// Receives a source's events in order.
pub type Sink<'a> = dyn FnMut(Event, &mut dyn Files) -> Result<()> + 'a;

/// For sources that have no attachments by path, or may not name any.
pub struct NoFiles;

impl Files for NoFiles {
    fn open(&mut self, _: &Path) -> Option<Box<dyn Read + '_>> {
        None
    }
}
