//! What a model is told of a test.

use std::path::Path;

use super::provider::Provider;
use crate::explain::built_in::Subject;
use crate::explain::format::{Field, Format, end_paragraph};
use crate::explain::outline::Phase;
use crate::explain::screenshots::{PictureReader, Place, Screenshot};
use crate::{status, text};

const INSTRUCTIONS: &str = include_str!("instructions.md");
const SECTION_LIMIT: usize = 24_000;
const SNAPSHOT_LIMIT: usize = 12_000;
/// What every provider takes of one image, and of all. Base64 adds a third.
const IMAGE_BYTES: usize = 3_700_000;
const IMAGE_SIDE: usize = 8000;
const ALL_IMAGE_BYTES: usize = 15_000_000;

const RECORD: [(&str, Field); 12] = [
    ("Title", Field::Title),
    ("Recorded status", Field::Status),
    ("Reason", Field::Reason),
    ("Quarantine rule", Field::Quarantine),
    ("File", Field::File),
    ("Project", Field::Project),
    ("Annotations", Field::Annotations),
    ("Preconditions", Field::Preconditions),
    ("Steps", Field::Steps),
    ("Postconditions", Field::Postconditions),
    ("Errors", Field::Issues),
    ("Other attempts", Field::Attempts),
];

pub struct Prompt {
    pub instructions: String,
    pub record: String,
    pub images: Vec<Image>,
    /// The short name that the model is given for each screenshot, then the file's.
    pub screenshots: Vec<(String, String)>,
}

pub struct Image {
    pub caption: String,
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

impl Prompt {
    pub fn new(mut subject: Subject, format: &Format, provider: &Provider) -> Self {
        let screenshots = subject.screenshots.iter_mut().enumerate().map(|(index, screenshot)| {
            let extension = Path::new(&screenshot.name).extension().unwrap_or_default();
            let short = format!("screenshot_{}.{}", index + 1, extension.display());
            (short.clone(), std::mem::replace(&mut screenshot.name, short))
        });
        Self {
            screenshots: screenshots.collect(),
            instructions: format!(
                "{INSTRUCTIONS}\n{}\n<format>\n{}\n</format>",
                status::DEFINITIONS,
                format.text.trim()
            ),
            record: record(&subject, format),
            images: images(&subject, provider.max_images),
        }
    }
}

fn record(subject: &Subject, format: &Format) -> String {
    let mut record = String::from("<record>\n");
    let mut add = |name: &str, text: &str, limit| {
        if !text.is_empty() {
            record.extend([name, ":\n", &text::cut_middle(text, limit)]);
            end_paragraph(&mut record);
        }
    };
    // What the test printed leaves the machine only if the format shows it.
    let output = format.body.has(Field::Output).then_some(("Output", Field::Output));
    for (name, field) in RECORD.into_iter().chain(output) {
        let mut text = String::new();
        subject.fill(field, &mut text);
        add(name, &text, SECTION_LIMIT);
    }
    add("Page snapshot at the end", page_snapshot(subject).unwrap_or_default(), SNAPSHOT_LIMIT);
    record + "</record>\n\nWrite the report."
}

/// Playwright attaches it amid instructions of its own and the test's source.
fn page_snapshot<'a>(subject: &Subject<'a>) -> Option<&'a str> {
    let attachments = &subject.test.deciding_attempt()?.attachments;
    let index = attachments.iter().position(|attachment| attachment.name == "error-context")?;
    subject.detail.previews.get(&index)?.split_once("```yaml\n")?.1.split("\n```").next()
}

/// Those of the steps that failed come first, then the latest.
fn images(subject: &Subject, limit: usize) -> Vec<Image> {
    let rows = &subject.outline.rows;
    let has_failed: Vec<_> =
        subject.outline.groups(Phase::Test).map(|group| rows[group.start].status.is_failure()).collect();
    let mut ranked: Vec<(usize, &Screenshot)> = subject.screenshots.iter().enumerate().collect();
    ranked.sort_by_key(|(_, screenshot)| match screenshot.place {
        Place::Step(number) => (has_failed.get(number - 1) == Some(&false), std::cmp::Reverse(number)),
        _ => (false, std::cmp::Reverse(0)),
    });
    let (mut reader, mut room) = (PictureReader::default(), ALL_IMAGE_BYTES);
    let readable = ranked.into_iter().filter_map(|(index, screenshot)| {
        let bytes = reader.read(screenshot).ok().filter(|bytes| bytes.len() <= IMAGE_BYTES)?;
        let media_type = accepted_type(&bytes)?;
        room = room.checked_sub(bytes.len())?;
        Some((index, Image { caption: format!("{}, of {}:", screenshot.name, screenshot.label()), media_type, bytes }))
    });
    let mut images: Vec<_> = readable.take(limit).collect();
    images.sort_by_key(|(index, _)| *index);
    images.into_iter().map(|(_, image)| image).collect()
}

/// One image that is mislabelled or too tall would get the whole request refused.
fn accepted_type(bytes: &[u8]) -> Option<&'static str> {
    imagesize::blob_size(bytes).ok().filter(|size| size.width.max(size.height) <= IMAGE_SIDE)?;
    match imagesize::image_type(bytes).ok()? {
        imagesize::ImageType::Png => Some("image/png"),
        imagesize::ImageType::Jpeg => Some("image/jpeg"),
        imagesize::ImageType::Gif => Some("image/gif"),
        imagesize::ImageType::Webp => Some("image/webp"),
        _ => None,
    }
}
