//! References in formulas and attributes, and what becomes of them when rows are inserted.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use rust_xlsxwriter::utility::{column_name_to_number, column_number_to_name};

use crate::format::document::xlsx::cells::MOST_ROWS;

const MOST_COLUMNS: u32 = 16_384;

/// Strings, table columns and names are matched too, so that nothing in them is taken for a reference.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?x) "(?:[^"]|"")*"
        | (?: (?<sheet> '(?:[^']|'')+' | (?:\[[0-9]+\])? [\w.]+ (?: :[\w.]+ )? ) ! )?
          (?: (?<area> \$?[A-Z]{1,3}\$?[0-9]+ (?: :\$?[A-Z]{1,3}\$?[0-9]+ )? | \$?[0-9]+:\$?[0-9]+ | \$?[A-Z]{1,3}:\$?[A-Z]{1,3} )
              (?<more> [\w.(\[]* )
            | [\w.\\]+ )
        | \[ (?: [^\[\]] | \[[^\]]*\] )* \]"#,
    )
    .expect("a valid pattern")
});

/// A row, counted from 1, and a column, counted from 0.
pub type Position = (u32, u32);

/// A row or column number, and whether a `$` fixes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Index {
    pub at: u32,
    fixed: bool,
}

/// `B6`; a corner of a range of whole rows or columns has only one of the two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    pub column: Option<Index>,
    pub row: Option<Index>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub first: Corner,
    pub last: Option<Corner>,
}

pub fn cell_name((row, column): Position) -> String {
    format!("{}{row}", column_number_to_name(column as u16))
}

impl Corner {
    fn parse(text: &str) -> Option<Self> {
        let (letters, digits) = text.split_at(text.rfind(|c: char| c.is_ascii_uppercase()).map_or(0, |last| last + 1));
        let column = match letters.trim_start_matches('$') {
            "" => None,
            name if name.bytes().all(|letter| letter.is_ascii_uppercase()) && (name.len(), name) <= (3, "XFD") => {
                Some(Index { at: column_name_to_number(name).into(), fixed: letters.starts_with('$') })
            }
            _ => return None,
        };
        let row = match digits.trim_start_matches('$') {
            "" => None,
            number => {
                Some(Index { at: number.parse().ok().filter(|row| *row <= MOST_ROWS)?, fixed: digits.starts_with('$') })
            }
        };
        Some(Self { column, row })
    }
}

impl Area {
    pub fn parse(text: &str) -> Option<Self> {
        match text.split_once(':') {
            Some((first, last)) => Some(Self { first: Corner::parse(first)?, last: Some(Corner::parse(last)?) }),
            None => Some(Self { first: Corner::parse(text)?, last: None }),
        }
    }

    pub fn rows(&self) -> RangeInclusive<u32> {
        self.first.row.map_or(1, |row| row.at)..=self.last.unwrap_or(self.first).row.map_or(MOST_ROWS, |row| row.at)
    }

    pub fn columns(&self) -> RangeInclusive<u32> {
        let last = self.last.unwrap_or(self.first).column;
        self.first.column.map_or(0, |column| column.at)..=last.map_or(MOST_COLUMNS - 1, |column| column.at)
    }

    pub fn touches(&self, columns: &RangeInclusive<u32>) -> bool {
        self.columns().start() <= columns.end() && columns.start() <= self.columns().end()
    }

    /// As when a formula is copied that far.
    pub fn copy_by(&mut self, rows: i32, columns: i32) {
        for corner in [Some(&mut self.first), self.last.as_mut()].into_iter().flatten() {
            for (index, by, most) in
                [(&mut corner.row, rows, MOST_ROWS), (&mut corner.column, columns, MOST_COLUMNS - 1)]
            {
                if let Some(index) = index.as_mut().filter(|index| !index.fixed) {
                    index.at = index.at.saturating_add_signed(by).min(most);
                }
            }
        }
    }
}

impl fmt::Display for Corner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = |index: Index| if index.fixed { "$" } else { "" };
        self.column
            .iter()
            .try_for_each(|column| write!(f, "{}{}", sign(*column), column_number_to_name(column.at as u16)))?;
        self.row.iter().try_for_each(|row| write!(f, "{}{}", sign(*row), row.at))
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.first)?;
        self.last.iter().try_for_each(|last| write!(f, ":{last}"))
    }
}

/// `formula` after `change` has seen each of its references, with the name of the sheet if it has one.
pub fn rewrite(formula: &str, change: impl Fn(Option<&str>, &mut Area)) -> String {
    let rewritten = TOKEN.replace_all(formula, |token: &Captures| {
        let written = token.name("area").filter(|_| token["more"].is_empty());
        let Some((written, mut area)) = written.and_then(|written| Some((written, Area::parse(written.as_str())?)))
        else {
            return token[0].to_owned();
        };
        let sheet = token.name("sheet").map(|sheet| sheet.as_str().trim_matches('\'').replace("''", "'"));
        change(sheet.as_deref(), &mut area);
        format!("{}{area}", &formula[token.get_match().start()..written.start()])
    });
    rewritten.into_owned()
}

/// Rows inserted into a sheet.
#[derive(Clone, Debug)]
pub struct Insertion {
    pub sheet: String,
    pub below: u32,
    pub count: u32,
    /// Where the table stands, if the rows are a table's.
    pub columns: Option<RangeInclusive<u32>>,
    /// The template's next row is empty, so references to it mean the table's first row of values.
    pub spare_row: bool,
}

/// How an area answers to an insertion.
#[derive(Clone, Copy, PartialEq)]
pub enum Stretch {
    /// It stays with its cells, as a merged cell does.
    Never,
    /// A range that reaches the marker grows over the table.
    Range,
    /// So does one cell, as that of a conditional format.
    Cell,
}

impl Insertion {
    pub fn moved(&self, row: u32) -> u32 {
        if row > self.below { row.saturating_add(self.count).min(MOST_ROWS) } else { row }
    }

    /// As [`Self::moved`], for a row that is counted from 0.
    pub fn moved_index(&self, index: u32) -> u32 {
        self.moved(index.saturating_add(1)) - 1
    }

    /// `home` is the sheet that a reference without a sheet's name means.
    pub fn formula(&self, formula: &str, home: Option<&str>, stretch: Stretch) -> String {
        rewrite(formula, |sheet, area| {
            if sheet.or(home).is_some_and(|sheet| sheet.to_lowercase() == self.sheet.to_lowercase()) {
                self.shift(area, stretch);
            }
        })
    }

    fn shift(&self, area: &mut Area, stretch: Stretch) {
        let in_table =
            self.columns.as_ref().is_some_and(|columns| area.first.column.is_some() && area.touches(columns));
        let stretches = stretch != Stretch::Never && in_table;
        let spare = Some(self.below + 1).filter(|_| stretches && self.spare_row);
        if stretch == Stretch::Cell
            && stretches
            && [Some(self.below), spare].contains(&area.first.row.map(|row| row.at))
        {
            area.last = area.last.or(Some(area.first));
        }
        if let Some(row) = area.first.row.as_mut().filter(|row| Some(row.at) != spare) {
            row.at = self.moved(row.at);
        }
        if let Some(row) = area.last.as_mut().and_then(|last| last.row.as_mut()) {
            let ends_with_table = stretches && (row.at == self.below || Some(row.at) == spare);
            row.at = if ends_with_table { row.at.max(self.below + self.count) } else { self.moved(row.at) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ten rows of a table in columns A to D, whose marker is in row 5.
    fn shifted(formula: &str, spare_row: bool) -> String {
        let insertion = Insertion { sheet: "Q1 'a".into(), below: 5, count: 10, columns: Some(0..=3), spare_row };
        insertion.formula(formula, Some("Q1 'a"), Stretch::Range)
    }

    #[test]
    fn references_below_the_marker_move_down() {
        assert_eq!(shifted("B5+$B$6+B$7*SUM(A8:$C9,7:8,A:A)", false), "B5+$B$16+B$17*SUM(A18:$C19,17:18,A:A)");
        assert_eq!(shifted("'q1 ''A'!B6+Other!B6+[1]Other!B6", false), "'q1 ''A'!B16+Other!B6+[1]Other!B6");
        assert_eq!(shifted("SUM(A7:A1048576)", false), "SUM(A17:A1048576)");
    }

    #[test]
    fn what_only_looks_like_a_reference_stays() {
        let formula =
            r#"LOG10(1E10)&"B6 ""B7"""&Sales[[#This Row],[Q10]]&TAX2020_rate&my.B6&ZZZ9&FY24[Q10]&'B6 x'!Name"#;
        assert_eq!(shifted(formula, false), formula);
    }

    #[test]
    fn ranges_that_reach_the_marker_cover_the_table() {
        assert_eq!(shifted("SUM(C2:C5,C5:C8,F2:F5,$5:$5)", false), "SUM(C2:C15,C5:C18,F2:F5,$5:$5)");
        assert_eq!(shifted("SUM(C6:C100,C6:C6,F6:F9)", true), "SUM(C6:C110,C6:C15,F16:F19)");
        assert_eq!(shifted("SUM(C6:C100)", false), "SUM(C16:C110)");
    }
}
