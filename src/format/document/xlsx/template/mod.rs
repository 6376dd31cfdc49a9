//! Fills an Excel template, and leaves all else in it as it is.

mod anchors;
mod columns;
mod grid;
mod references;
mod room;
mod styles;
mod values;

use anyhow::{Context, Result};

use self::styles::Styles;
use crate::format::document::layout::Part;
use crate::format::document::office::package::{Package, RELATIONS_NAMESPACE};
use crate::format::document::office::runs;
use crate::format::document::office::xml::Element;
use crate::format::document::placeholders::Placeholders;
use crate::report::ReportData;

const WORKBOOK: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml";
const BEFORE_CALCULATION: [&str; 4] = ["sheets", "functionGroups", "externalReferences", "definedNames"];

/// A template while it is being filled.
struct Book {
    package: Package,
    main: String,
    sheets: Vec<Sheet>,
    styles: Styles,
}

struct Sheet {
    name: String,
    part: String,
    visible: bool,
    root: Element,
}

pub fn fill(package: Package, data: &ReportData, placeholders: &Placeholders) -> Result<Package> {
    let mut book = Book::open(package)?;
    runs::fill_shapes_and_properties(&mut book.package, placeholders)?;
    let strings =
        book.package.related(&book.main, "sharedStrings")?.pop().map(|part| book.package.xml(&part)).transpose()?;
    let strings: Vec<&Element> = strings.iter().flat_map(Element::elements).collect();
    let mut markers = Vec::new();
    for sheet in &mut book.sheets {
        let marker = values::fill(&mut sheet.root, &strings, placeholders, &mut book.styles);
        markers.push(marker.with_context(|| format!("the sheet `{}`", sheet.name))?);
    }
    values::fill_column_names(&mut book.package, placeholders)?;
    let unplaced = placeholders.unplaced_notices();
    let notices: Vec<_> =
        unplaced.iter().filter_map(|part| if let Part::Notice(notice) = part { Some(*notice) } else { None }).collect();
    let first = book.sheets.iter().position(|sheet| sheet.visible);
    for (index, mut marker) in markers.into_iter().enumerate() {
        if Some(index) == first && !notices.is_empty() {
            grid::insert_notices(&mut book, index, &notices)?;
            marker = marker.map(|(row, column)| (row + notices.len() as u32, column));
        }
        if let Some(marker) = marker {
            let inserted = grid::insert_table(&mut book, index, marker, &data.table);
            inserted.with_context(|| format!("the sheet `{}`", book.sheets[index].name))?;
        }
    }
    book.close()
}

impl Book {
    fn open(mut package: Package) -> Result<Self> {
        let main = package.open_as(WORKBOOK, "Excel")?;
        let relations = package.relations(&main)?;
        let mut sheets = Vec::new();
        for listed in package.xml(&main)?.find_all("sheet") {
            let related =
                relations.iter().find(|related| related.kind == "worksheet" && listed.get("id") == Some(&related.id));
            if let Some(related) = related {
                let name = listed.get("name").unwrap_or_default().to_owned();
                let visible = listed.get("state").is_none_or(|state| state == "visible");
                let mut root = open_part(&package, &related.part)?;
                values::spell_out(&mut root);
                sheets.push(Sheet { name, part: related.part.clone(), visible, root });
            }
        }
        let styles = package.related(&main, "styles")?.pop().context("it has no styles; save it again with Excel")?;
        let styles = Styles::new(open_part(&package, &styles)?, styles);
        Ok(Self { package, main, sheets, styles })
    }

    /// Writes the parts back, and has every formula and pivot table worked out anew when the file is opened.
    fn close(mut self) -> Result<Package> {
        for sheet in &self.sheets {
            self.package.put_xml(&sheet.part, &sheet.root);
        }
        self.styles.save(&mut self.package);
        for chain in self.package.relations(&self.main)?.iter().filter(|related| related.kind == "calcChain") {
            self.package.remove(&self.main, chain)?;
        }
        let mut workbook = open_part(&self.package, &self.main)?;
        workbook.child_or_insert("calcPr", &BEFORE_CALCULATION).set("fullCalcOnLoad", 1);
        self.package.put_xml(&self.main, &workbook);
        Ok(self.package)
    }
}

/// Reads a part so that elements without a prefix, and `r:id`, can be added to it.
fn open_part(package: &Package, part: &str) -> Result<Element> {
    let mut root = package.xml(part)?;
    let namespace = root.name.split_once(':').and_then(|(prefix, _)| root.get(prefix)).map(str::to_owned);
    if let Some(namespace) = namespace {
        root.set("xmlns", namespace);
    }
    if root.get("r").is_none() {
        root.set("xmlns:r", RELATIONS_NAMESPACE);
    }
    Ok(root)
}
