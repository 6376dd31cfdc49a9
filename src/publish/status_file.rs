//! `utils/status.md`, where AskUI's projects keep the definitions of the statuses.

use std::path::Path;

use anyhow::Result;

use crate::files;
use crate::status::DEFINITIONS;

pub fn write_if_absent(project_root: &Path) -> Result<()> {
    let path = project_root.join("utils").join("status.md");
    if path.exists() { Ok(()) } else { files::replace(&path, |out| Ok(out.write_all(DEFINITIONS.as_bytes())?)) }
}
