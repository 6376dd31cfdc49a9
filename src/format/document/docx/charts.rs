//! Charts that stay editable in Word: each is taken from a small workbook, which is embedded as its data.

use anyhow::Result;
use rust_xlsxwriter::Workbook;

use crate::format::document::office::chart;
use crate::format::document::office::package::{NewRelations, Package};
use crate::format::document::office::xml::{self, Element};
use crate::report::Chart;

const EMU_PER_PIXEL: u32 = 9525;
const EMU_PER_TWIP: f64 = 635.0;
/// In twentieths of a point; a wider chart is harder to read.
const WIDEST: f64 = 10000.0;
const DRAWING: &str = "http://schemas.openxmlformats.org/drawingml/2006";

/// Excel reads a setting that is left out as off, and a document as on: the element, the setting, what precedes it.
const OFF: [(&str, &str, &[&str]); 13] = [
    ("chartSpace", "roundedCorners", &["date1904", "lang"]),
    ("title", "overlay", &["tx", "layout"]),
    ("legend", "overlay", &["legendPos", "legendEntry", "layout"]),
    ("barChart", "varyColors", &["barDir", "grouping"]),
    ("lineChart", "varyColors", &["grouping"]),
    ("catAx", "delete", &["axId", "scaling"]),
    ("valAx", "delete", &["axId", "scaling"]),
    ("dLbls", "showLegendKey", &["numFmt", "spPr", "txPr", "dLblPos"]),
    ("dLbls", "showCatName", &["showVal"]),
    ("dLbls", "showSerName", &["showCatName"]),
    ("dLbls", "showPercent", &["showSerName"]),
    ("dLbls", "showBubbleSize", &["showPercent"]),
    ("dPt", "invertIfNegative", &["idx"]),
];

/// Adds the chart's parts to the package, and gives the paragraph that shows it.
pub fn add(chart: &Chart, width: f64, package: &mut Package, relations: &mut NewRelations) -> Result<String> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Data")?;
    let native = chart::native(chart, sheet, 0)?;
    sheet.insert_chart(0, u16::try_from(chart.series.len() + 2)?, &native)?;
    let workbook = workbook.save_to_buffer()?;
    let mut root = Package::read(&workbook)?.xml("xl/charts/chart1.xml")?;

    let data_part = package.free_name("word/embeddings/chart-data", ".xlsx");
    package.put(&data_part, workbook);
    package.declare(&data_part, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")?;
    let part = package.free_name("word/charts/chart", ".xml");
    let mut own = package.new_relations(&part)?;
    root.remove(|child| child.is("printSettings"));
    state_defaults(&mut root);
    root.push(Element::new("c:externalData").with("r:id", own.part("package", &data_part.replacen("word", "..", 1))));
    package.relate(&part, own)?;
    package.put_xml(&part, &root);
    package.declare(&part, "application/vnd.openxmlformats-officedocument.drawingml.chart+xml")?;

    let relation = relations.part("chart", &part.replacen("word/", "", 1));
    // Each drawing needs a number of its own; Word gives a template's either very low or random ones.
    let id = 70_000 + package.of_type(".chart+xml")?.len();
    let (cx, cy) = ((width.min(WIDEST) * EMU_PER_TWIP) as u32, chart::height(chart) * EMU_PER_PIXEL);
    Ok(format!(
        "<w:p><w:r><w:drawing><wp:inline xmlns:wp=\"{DRAWING}/wordprocessingDrawing\"><wp:extent cx=\"{cx}\" cy=\"{cy}\"/>\
         <wp:docPr id=\"{id}\" name=\"Chart {id}\" descr=\"Chart: {}\"/>\
         <a:graphic xmlns:a=\"{DRAWING}/main\"><a:graphicData uri=\"{DRAWING}/chart\">\
         <c:chart xmlns:c=\"{DRAWING}/chart\" r:id=\"{relation}\"/></a:graphicData></a:graphic></wp:inline></w:drawing></w:r></w:p>",
        xml::escape(&chart.title)
    ))
}

fn state_defaults(root: &mut Element) {
    let state = |parent: &mut Element, name: &str, earlier: &[&str], value: &str| {
        if parent.child(name).is_none() {
            parent.child_or_insert(name, earlier).set("val", value);
        }
    };
    root.visit(&mut |element| {
        for (parent, name, earlier) in OFF {
            if element.is(parent) {
                state(element, name, earlier, "0");
            }
        }
        match element.local_name() {
            "lineChart" => {
                element.find_all("ser").into_iter().for_each(|series| state(series, "smooth", &["val"], "0"))
            }
            "catAx" | "valAx" => state(element, "minorTickMark", &["majorTickMark"], "none"),
            "chart" => state(element, "dispBlanksAs", &["plotArea", "legend", "plotVisOnly"], "gap"),
            _ => {}
        }
    });
}
