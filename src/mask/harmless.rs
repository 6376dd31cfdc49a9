//! Short texts that hold no secret. Steps repeat, and looking one up is quicker than searching it again.

use std::ops::Range;
use std::sync::Mutex;

const MOST_TEXTS: usize = 8192;
const LONGEST_TEXT: usize = 200;

#[derive(Default)]
pub struct Harmless(Mutex<foldhash::HashSet<Box<[u8]>>>);

impl Clone for Harmless {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Harmless {
    /// What `search` finds in `text`. It is not asked again about a text in which it found nothing.
    pub fn or_search(&self, text: &[u8], search: impl FnOnce() -> Vec<Range<usize>>) -> Vec<Range<usize>> {
        let Some(Ok(mut known)) = (text.len() <= LONGEST_TEXT).then(|| self.0.try_lock()) else { return search() };
        if known.contains(text) {
            return Vec::new();
        }
        let secrets = search();
        if secrets.is_empty() {
            if known.len() == MOST_TEXTS {
                known.clear();
            }
            known.insert(text.into());
        }
        secrets
    }
}
