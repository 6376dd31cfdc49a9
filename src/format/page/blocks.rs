//! The page's data, as base64 in inert `<script>` elements that `scripts/blocks.js` reads.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;

use anyhow::{Context, Result};
use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use rayon::prelude::*;
use serde::Serialize;

use super::{Subject, data};

/// The run, then its tests in blocks.
pub fn write_tests(subject: &Subject, out: &mut dyn Write) -> Result<()> {
    write_block("run", &deflated(&data::Run::of(subject))?, out)?;
    let blocks = subject.run.tests.par_chunks(data::TESTS_PER_BLOCK);
    let blocks = blocks.zip(subject.triage.tests.par_chunks(data::TESTS_PER_BLOCK)).map(|(tests, triages)| {
        let rows = tests.iter().zip(triages).map(|(test, triage)| data::Test::of(test, triage, subject));
        let durations = triages.iter().map(data::past_durations);
        Ok((deflated(&rows.collect::<Vec<_>>())?, deflated(&durations.collect::<Vec<_>>())?))
    });
    for (index, (tests, durations)) in blocks.collect::<Result<Vec<_>>>()?.iter().enumerate() {
        write_block(&format!("tests-{index}"), tests, out)?;
        write_block(&format!("durations-{index}"), durations, out)?;
    }
    Ok(())
}

/// The store's batches, as they are.
pub fn write_details(subject: &Subject, out: &mut dyn Write) -> Result<()> {
    let details = &subject.run.details;
    (0..details.batch_count())
        .try_for_each(|batch| write_block(&format!("details-{batch}"), &details.compressed_batch(batch)?, out))
}

/// Each image once.
pub fn write_images(subject: &Subject, out: &mut dyn Write) -> Result<()> {
    let attachments = subject.run.tests.iter().flat_map(|test| &test.attempts).flat_map(|attempt| &attempt.attachments);
    let files = attachments.filter_map(|attachment| attachment.file.as_deref());
    let images: BTreeSet<&str> = files.filter(|file| data::Media::of(file) == Some(data::Media::Image)).collect();
    for file in images {
        let Some(path) = subject.attachments.find(file) else { continue };
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        write_block(file, &bytes, out)?;
    }
    Ok(())
}

fn deflated(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(2));
    encoder.write_all(&serde_json::to_vec(value)?)?;
    Ok(encoder.finish()?)
}

fn write_block(name: &str, bytes: &[u8], out: &mut dyn Write) -> Result<()> {
    write!(out, r#"<script type="text/plain" id="block-{name}">"#)?;
    let mut encoder = EncoderWriter::new(out, &STANDARD);
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?.write_all(b"</script>\n")?)
}
