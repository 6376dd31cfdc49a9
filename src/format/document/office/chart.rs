//! Native charts, which Excel and Word both draw from cells of a sheet.

use anyhow::Result;
use rust_xlsxwriter::{
    Chart as Native, ChartAxisTickType, ChartDataLabel, ChartFont, ChartFormat, ChartLegendPosition, ChartLine,
    ChartMarker, ChartMarkerType, ChartPoint, ChartSolidFill, ChartType, Worksheet,
};

use crate::format::document::palette::{INK, MUTED, RULE, point_colour, series_colour};
use crate::report::{Chart, ChartKind, Unit};
use crate::text;

/// In pixels.
pub fn height(chart: &Chart) -> u32 {
    // Stacked bars have a legend and an axis, where single ones have labels.
    let legend = if chart.series.len() > 1 { 40 } else { 0 };
    match chart.kind {
        ChartKind::Bars => (64 + legend + 22 * chart.categories.len() as u32).min(800),
        ChartKind::Columns | ChartKind::Line => 180 + legend,
    }
}

/// Writes the chart's figures into `sheet` from row `top` on, and gives the chart that draws them.
pub fn native(chart: &Chart, sheet: &mut Worksheet, top: u32) -> Result<Native> {
    let (divisor, number_format) = match chart.unit {
        Unit::Count => (1.0, "General"),
        Unit::Percent => (1.0, "General\"%\""),
        Unit::Millis => (1000.0, "General\" s\""),
    };
    let (name, first, last) = (sheet.name(), top + 1, top + chart.categories.len() as u32);
    let label = |text: &str| text::cut_end(&text::one_line(text), 60).into_owned();
    sheet.write(top, 0, label(&chart.title))?;
    sheet.write_column(first, 0, chart.categories.iter().map(|category| label(category)))?;
    let mut font = ChartFont::new();
    font.set_name("Calibri").set_size(9).set_color(MUTED);
    // Only bars that are not stacked can have their figure past their end.
    let labelled = chart.kind == ChartKind::Bars && chart.series.len() == 1;
    let mut native = Native::new(match chart.kind {
        ChartKind::Bars if labelled => ChartType::Bar,
        ChartKind::Bars => ChartType::BarStacked,
        ChartKind::Columns => ChartType::ColumnStacked,
        ChartKind::Line => ChartType::Line,
    });
    for (index, series) in chart.series.iter().enumerate() {
        let column = u16::try_from(index + 1)?;
        sheet.write(top, column, label(&series.name))?;
        sheet.write_column(
            first,
            column,
            (0..chart.categories.len()).map(|at| chart.value(index, at).map(|value| value / divisor)),
        )?;
        let drawn = native.add_series().set_name((name.as_str(), top, column));
        drawn.set_categories((name.as_str(), first, 0, last, 0)).set_values((
            name.as_str(),
            first,
            column,
            last,
            column,
        ));
        let colour = series_colour(chart, index);
        if chart.kind == ChartKind::Line {
            drawn.set_format(ChartLine::new().set_color(colour).set_width(1.75));
            drawn.set_marker(
                ChartMarker::new().set_type(ChartMarkerType::Circle).set_size(5).set_format(&mut fill(colour)),
            );
        } else {
            drawn
                .set_format(&mut fill(colour))
                .set_gap(if chart.kind == ChartKind::Columns && chart.categories.len() < 8 { 200 } else { 45 });
        }
        if labelled {
            let point = |category| ChartPoint::new().set_format(&mut fill(point_colour(chart, index, category)));
            drawn.set_points(&(0..chart.categories.len()).map(point).collect::<Vec<_>>());
            drawn.set_data_label(ChartDataLabel::new().show_value().set_font(&font).set_num_format(number_format));
        }
    }
    match label(&chart.title).as_str() {
        "" => native.title().set_hidden(),
        // The library would take a title such as `=Sheet!A1` for a reference, so it comes from its cell.
        _ => native
            .title()
            .set_name((name.as_str(), top, 0))
            .set_font(font.clone().set_size(11).set_bold().set_color(INK)),
    };
    native.legend().set_position(ChartLegendPosition::Bottom).set_font(&font);
    if chart.series.len() == 1 {
        native.legend().set_hidden();
    }
    native.chart_area().set_format(ChartFormat::new().set_no_border());
    native.set_alt_text(format!("Chart: {}", label(&chart.title))).set_height(height(chart));
    style_axes(&mut native, chart, &font, number_format, labelled);
    Ok(native)
}

fn style_axes(native: &mut Native, chart: &Chart, font: &ChartFont, number_format: &str, labelled: bool) {
    let mut rule = ChartLine::new();
    rule.set_color(RULE);
    let lies = chart.kind == ChartKind::Bars;
    let categories = if lies { native.y_axis().set_reverse() } else { native.x_axis() };
    categories.set_font(font).set_format(&mut rule.clone()).set_major_tick_type(ChartAxisTickType::None);
    let values = if lies { native.x_axis() } else { native.y_axis() };
    values.set_font(font).set_num_format(number_format).set_min(0).set_major_tick_type(ChartAxisTickType::None);
    values.set_format(ChartFormat::new().set_no_line()).set_major_gridlines_line(&rule);
    match chart.unit {
        Unit::Percent if chart.highest() <= 100.0 => drop(values.set_max(100).set_major_unit(25)),
        Unit::Count if chart.highest() <= 5.0 => drop(values.set_major_unit(1)),
        _ => {}
    }
    if labelled {
        values.set_major_gridlines(false).set_hidden(true);
    }
}

fn fill(colour: u32) -> ChartFormat {
    ChartFormat::new().set_solid_fill(ChartSolidFill::new().set_color(colour)).set_no_border().clone()
}
