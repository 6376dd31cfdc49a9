//! The frames that a trace filmed of the page.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::Result;
use memchr::memmem;
use serde::Deserialize;
use zip::ZipArchive;

const FRAME_LIMIT: u64 = 32 << 20;

pub struct Frame {
    /// In epoch milliseconds.
    pub time: i64,
    /// Its name in the trace's zip.
    pub entry: String,
}

/// The fields that matter, of any line of a trace.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    wall_time: Option<f64>,
    /// Older traces tie the two clocks together only in their actions.
    #[serde(alias = "startTime")]
    monotonic_time: Option<f64>,
    timestamp: Option<f64>,
    frame_swap_wall_time: Option<f64>,
    file: Option<String>,
    sha1: Option<String>,
}

pub struct Trace(ZipArchive<BufReader<File>>);

impl Trace {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self(ZipArchive::new(BufReader::new(File::open(path)?))?))
    }

    /// Earliest first.
    pub fn frames(&mut self) -> Result<Vec<Frame>> {
        let mut frames = Vec::new();
        for index in 0..self.0.len() {
            let is_browsers = |name: &str| name.ends_with(".trace") && name != "test.trace";
            if self.0.by_index_data(index)?.name().is_ok_and(|name| is_browsers(&name)) {
                add_frames(BufReader::new(self.0.by_index(index)?), &mut frames)?;
            }
        }
        frames.retain(|frame| self.0.index_for_name(&frame.entry).is_some());
        frames.sort_by_key(|frame| frame.time);
        Ok(frames)
    }

    pub fn image(&mut self, entry: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.0.by_name(entry)?.take(FRAME_LIMIT).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

fn add_frames(lines: impl BufRead, frames: &mut Vec<Frame>) -> Result<()> {
    let (mut clock_offset, frame_mark) = (None, memmem::Finder::new("\"screencast-frame\""));
    for line in lines.split(b'\n') {
        let line = line?;
        if clock_offset.is_some() && frame_mark.find(&line).is_none() {
            continue;
        }
        let Ok(event) = serde_json::from_slice::<Event>(&line) else { continue };
        clock_offset = clock_offset.or(event.wall_time.zip(event.monotonic_time).map(|(wall, own)| wall - own));
        let time = event.frame_swap_wall_time.or(event.timestamp.zip(clock_offset).map(|(own, offset)| own + offset));
        let entry = event.file.or(event.sha1.map(|name| format!("resources/{name}")));
        if let ("screencast-frame", Some(time), Some(entry)) = (event.kind.as_str(), time, entry) {
            frames.push(Frame { time: time as i64, entry });
        }
    }
    Ok(())
}
