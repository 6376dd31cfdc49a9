//! The page's styles and scripts, embedded at compile time.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

use super::ascii;

/// A copy of the styles beside the page, for hosts such as Jenkins that block inline styles.
pub const STYLE_SHEET_FILE: &str = "report.css";

pub const STYLE_SHEET: &str = concat!(
    include_str!("styles/base.css"),
    include_str!("styles/overview.css"),
    include_str!("styles/list.css"),
    include_str!("styles/test.css"),
    include_str!("styles/timeline.css"),
);

/// `main.js` is last, since it alone runs anything.
const MODULES: &[&str] = &[
    include_str!("scripts/dom.js"),
    include_str!("scripts/words.js"),
    include_str!("scripts/marks.js"),
    include_str!("scripts/ansi.js"),
    include_str!("scripts/blocks.js"),
    include_str!("scripts/report.js"),
    include_str!("scripts/route.js"),
    include_str!("scripts/theme.js"),
    include_str!("scripts/query.js"),
    include_str!("scripts/arrange.js"),
    include_str!("scripts/filters.js"),
    include_str!("scripts/windowed.js"),
    include_str!("scripts/list-view.js"),
    include_str!("scripts/commands.js"),
    include_str!("scripts/errors.js"),
    include_str!("scripts/comparison.js"),
    include_str!("scripts/attachments.js"),
    include_str!("scripts/steps.js"),
    include_str!("scripts/attempt.js"),
    include_str!("scripts/test-facts.js"),
    include_str!("scripts/test-view.js"),
    include_str!("scripts/lanes.js"),
    include_str!("scripts/lane-chart.js"),
    include_str!("scripts/timeline-view.js"),
    include_str!("scripts/main.js"),
];

/// The modules as one, because a page on `file://` cannot import. So an import takes one line and renames
/// nothing, and no two modules declare the same name.
pub static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let lines = MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    ascii::script(&lines.flat_map(|line| [line, "\n"]).collect::<String>())
});

/// For the head of the page.
pub const EARLY_SCRIPT: &str = include_str!("scripts/early.js");

/// Lets no script run but ours, and lets those contact nobody.
pub fn content_policy() -> String {
    // Browsers hash a script as they parsed it, which is without carriage returns.
    let hash = |script: &str| STANDARD.encode(Sha256::digest(script.replace('\r', "")));
    let scripts = format!("'sha256-{}' 'sha256-{}'", hash(EARLY_SCRIPT), hash(&SCRIPT));
    format!("script-src {scripts}; connect-src 'none'; object-src 'none'; base-uri 'none'; form-action 'none'")
}
