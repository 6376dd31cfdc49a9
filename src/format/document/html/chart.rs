//! Charts as inline SVG, coloured by attributes so that they survive blocked styles.

use std::fmt::{self, Write};

use unicode_width::UnicodeWidthChar;

use super::escape;
use crate::format::document::palette::{MUTED, RULE, point_colour, series_colour};
use crate::report::{Chart, ChartKind, Unit};
use crate::text;

const WIDTH: f64 = 720.0;
const BAR_PITCH: f64 = 22.0;
/// The edges of the plot of a column or line chart.
const LEFT: f64 = 70.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = 138.0;
/// About how wide a character of a label is.
const CHARACTER: f64 = 6.2;
const LABEL_LENGTH: usize = 52;

pub fn write(chart: &Chart, out: &mut String) -> fmt::Result {
    let title = escape(&chart.title);
    write!(out, "<figure class=\"report-chart\"><figcaption><b>{title}</b>")?;
    for (index, series) in chart.series.iter().enumerate().filter(|_| chart.series.len() > 1) {
        let swatch =
            format!("<rect width=\"10\" height=\"10\" rx=\"2\" fill=\"#{:06x}\"/>", series_colour(chart, index));
        write!(
            out,
            " <span><svg width=\"10\" height=\"10\" aria-hidden=\"true\">{swatch}</svg> {}</span>",
            escape(&series.name)
        )?;
    }
    let height = match chart.kind {
        ChartKind::Bars => chart.categories.len() as f64 * BAR_PITCH,
        ChartKind::Columns | ChartKind::Line => BOTTOM + 22.0,
    };
    writeln!(
        out,
        "</figcaption>\n<svg role=\"img\" aria-label=\"Chart: {title}\" width=\"{WIDTH}\" height=\"{height}\" \
         viewBox=\"0 0 {WIDTH} {height}\" font-size=\"12\" fill=\"#{MUTED:06x}\">"
    )?;
    match chart.kind {
        ChartKind::Bars => write_bars(chart, out)?,
        ChartKind::Columns | ChartKind::Line => write_plot(chart, out)?,
    }
    writeln!(out, "</svg></figure>")
}

fn write_bars(chart: &Chart, out: &mut String) -> fmt::Result {
    let left = label_width(chart) + 12.0;
    let floor = if chart.unit == Unit::Percent { 100.0 } else { f64::MIN_POSITIVE };
    let scale = (WIDTH - left - 80.0) / chart.highest().max(floor);
    for category in 0..chart.categories.len() {
        let y = category as f64 * BAR_PITCH;
        write_label(left - 8.0, y + 15.0, "end", &chart.categories[category], out)?;
        for (series, start, value) in stack(chart, category) {
            write_box(chart, series, category, [left + start * scale, y + 3.0, (value * scale).max(1.0), 16.0], out)?;
        }
        let total = chart.total(category);
        write_label(left + total * scale + 6.0, y + 15.0, "start", &chart.spell(total), out)?;
    }
    Ok(())
}

fn write_plot(chart: &Chart, out: &mut String) -> fmt::Result {
    let step = grid_step(chart);
    let steps = (chart.highest() / step).ceil().max(if chart.unit == Unit::Percent { 4.0 } else { 1.0 });
    let y = |value: f64| BOTTOM - value / (steps * step) * (BOTTOM - TOP);
    for value in (0..=steps as usize).map(|line| line as f64 * step) {
        writeln!(out, "<path d=\"M{LEFT} {:.1}H{WIDTH}\" stroke=\"#{RULE:06x}\"/>", y(value))?;
        write_label(LEFT - 8.0, y(value) + 4.0, "end", &chart.spell(value), out)?;
    }
    let pitch = (WIDTH - LEFT) / chart.categories.len() as f64;
    let x = |category: usize| LEFT + (category as f64 + 0.5) * pitch;
    let label = label_width(chart);
    // Counted from the end, so that the latest of a trend is always named.
    for category in (0..chart.categories.len()).rev().step_by(((label + 12.0) / pitch).ceil() as usize) {
        let centre = x(category).min(WIDTH - label / 2.0);
        write_label(centre, BOTTOM + 17.0, "middle", &chart.categories[category], out)?;
    }
    if chart.kind == ChartKind::Line {
        return (0..chart.series.len())
            .try_for_each(|series| write_line(chart, series, |at, value| (x(at), y(value)), out));
    }
    let width = (pitch * 0.7).min(48.0);
    for category in 0..chart.categories.len() {
        for (series, start, value) in stack(chart, category) {
            let top = y(start + value);
            write_box(
                chart,
                series,
                category,
                [x(category) - width / 2.0, top, width, (y(start) - top).max(1.0)],
                out,
            )?;
        }
    }
    Ok(())
}

fn write_line(chart: &Chart, series: usize, place: impl Fn(usize, f64) -> (f64, f64), out: &mut String) -> fmt::Result {
    let colour = series_colour(chart, series);
    let (mut path, mut joined) = (String::new(), false);
    for category in 0..chart.categories.len() {
        let point = chart.value(series, category).map(|value| place(category, value));
        if let Some((x, y)) = point {
            write!(path, "{}{x:.1} {y:.1}", if joined { 'L' } else { 'M' })?;
            let tip = tip(chart, series, category);
            writeln!(out, "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"3\" fill=\"#{colour:06x}\">{tip}</circle>")?;
        }
        joined = point.is_some();
    }
    writeln!(out, "<path d=\"{path}\" fill=\"none\" stroke=\"#{colour:06x}\" stroke-width=\"2\"/>")
}

/// Each series that has a length in this category, with where it starts and that length.
fn stack(chart: &Chart, category: usize) -> impl Iterator<Item = (usize, f64, f64)> {
    let values = (0..chart.series.len()).filter_map(move |series| Some((series, chart.value(series, category)?)));
    values.filter(|(_, value)| *value > 0.0).scan(0.0, |end, (series, value)| {
        *end += value;
        Some((series, *end - value, value))
    })
}

/// A round distance between grid lines, which gives five of them at most.
fn grid_step(chart: &Chart) -> f64 {
    let highest = chart.highest();
    let unit = match chart.unit {
        Unit::Percent => 25.0,
        Unit::Millis if highest >= 120_000.0 => 60_000.0,
        Unit::Millis | Unit::Count => 1.0,
    };
    let least = (highest / unit / 4.0).max(1.0);
    let power = 10f64.powf(least.log10().floor());
    unit * power * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= least).unwrap_or(10.0)
}

fn label_width(chart: &Chart) -> f64 {
    let of_character = |c: char| c.width().unwrap_or_default() as f64 * if c.is_uppercase() { 1.35 } else { 1.0 };
    let of_label = |name: &String| name.chars().take(LABEL_LENGTH + 1).map(of_character).sum::<f64>();
    chart.categories.iter().map(of_label).fold(0.0, f64::max) * CHARACTER
}

fn write_label(x: f64, y: f64, anchor: &str, label: &str, out: &mut String) -> fmt::Result {
    let label = text::one_line(label);
    let label = text::cut_end(&label, LABEL_LENGTH);
    writeln!(out, "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{}</text>", escape(&label))
}

fn write_box(chart: &Chart, series: usize, category: usize, frame: [f64; 4], out: &mut String) -> fmt::Result {
    let [x, y, width, height] = frame;
    let (colour, tip) = (point_colour(chart, series, category), tip(chart, series, category));
    let place = format!("x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\"");
    writeln!(out, "<rect {place} fill=\"#{colour:06x}\">{tip}</rect>")
}

fn tip(chart: &Chart, series: usize, category: usize) -> String {
    let value = chart.spell(chart.value(series, category).unwrap_or_default());
    format!("<title>{}, {}: {value}</title>", escape(&chart.categories[category]), escape(&chart.series[series].name))
}
