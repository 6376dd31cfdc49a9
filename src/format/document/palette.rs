//! The colours that all documents share, as `0xRRGGBB`.

use crate::model::Status;
use crate::report::{Cell, Chart, ChartKind};

pub const ACCENT: u32 = 0x1F3A5F;
pub const INK: u32 = 0x1F2328;
pub const MUTED: u32 = 0x59636E;
pub const LINK: u32 = 0x0B5CAD;
pub const RULE: u32 = 0xDFE3E8;
pub const WASH: u32 = 0xF4F6F8;
const SERIES: [u32; 6] = [0x3B6FB6, 0x3AA6A0, 0xB9783F, 0x7C6BB8, 0xC9639A, 0x8C959F];

/// How a status looks: `ink` on `wash` for words, `solid` in charts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tone {
    pub ink: u32,
    pub wash: u32,
    pub solid: u32,
}

impl Tone {
    pub fn of(status: Status) -> Self {
        let (ink, wash, solid) = match status {
            Status::Passed => (0x116329, 0xDFF5E3, 0x2DA44E),
            Status::Failed => (0xA40E26, 0xFFE5E3, 0xCF222E),
            Status::Warning => (0x7D4E00, 0xFFF3C9, 0xE0A422),
            Status::Broken => (0x6639BA, 0xF1E8FF, 0x8250DF),
            Status::Skipped => (0x4B535C, 0xEBEEF1, 0x9AA4AE),
        };
        Self { ink, wash, solid }
    }
}

/// The one of the five statuses whose look a status cell takes; Testform has more of them.
pub fn look_of(name: &str) -> Status {
    known_look(name).unwrap_or(Status::Skipped)
}

fn known_look(name: &str) -> Option<Status> {
    Status::from_name(name).or_else(|| match name.to_lowercase().as_str() {
        "blocked" => Some(Status::Broken),
        "retest" | "open" => Some(Status::Warning),
        "pending" | "unexecuted" => Some(Status::Skipped),
        _ => None,
    })
}

pub fn series_colour(chart: &Chart, series: usize) -> u32 {
    chart.series[series].status.map_or(SERIES[series % SERIES.len()], |status| Tone::of(status).solid)
}

/// The colour of one bar or column.
pub fn point_colour(chart: &Chart, series: usize, category: usize) -> u32 {
    let by_category = chart.kind == ChartKind::Bars && chart.series.len() == 1;
    match known_look(&chart.categories[category]) {
        Some(status) if by_category => Tone::of(status).solid,
        _ => series_colour(chart, series),
    }
}

/// The status that a metric counts, unless it counts none: a red zero would mislead.
pub fn counted_status(label: &str, value: &Cell) -> Option<Status> {
    known_look(label).filter(|_| matches!(value, Cell::Number(count) if *count > 0.0))
}
