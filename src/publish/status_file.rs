//! `utils/status.md`, where AskUI's projects keep the definitions of the statuses.

use std::path::Path;

use anyhow::Result;

use crate::files;

const DEFINITIONS: &str = "\
# Test statuses

Runform gives every test one of these five. This file is for reading: editing it changes no result.

- **PASSED**: the test ran to its end and saw what it expected.
- **FAILED**: the system under test behaved otherwise than the test expects. An assertion failed, or an action did not fit the page.
- **WARNING**: the test saw what it expected, but something on the way deserves a look, such as a retry or a nearly used-up timeout.
- **BROKEN**: an error outside the system under test, such as an exception, a crash or a network failure, kept the test from a result.
- **SKIPPED**: the test was left out on purpose, or something that it depends on had failed.
";

pub fn write_if_absent(project_root: &Path) -> Result<()> {
    let path = project_root.join("utils").join("status.md");
    if path.exists() { Ok(()) } else { files::replace(&path, |out| Ok(out.write_all(DEFINITIONS.as_bytes())?)) }
}
