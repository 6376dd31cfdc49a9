//! Keeps a report within the 65,536 characters of a comment on GitHub, whatever its texts need escaped.

use crate::report::{Block, Cell, Link, Table};
use crate::text;

const CELL_CHARACTERS: usize = 200;
/// For the marks around a cell or a block.
const FRAME: usize = 16;
const TABLE_FRAME: usize = 200;

/// The bytes of Markdown that are still free.
#[derive(Default)]
pub struct Room(usize);

impl Room {
    /// Adds a part's share to what the parts before it left unused.
    pub fn grant(&mut self, bytes: usize) -> &mut Self {
        self.0 += bytes;
        self
    }

    /// Takes the room for these texts if they all fit.
    pub fn take<'a>(&mut self, texts: impl IntoIterator<Item = &'a str>) -> bool {
        self.take_bytes(texts.into_iter().map(most_bytes).sum())
    }

    /// Likewise, with the room for the head of a table and the line after it.
    pub fn take_section<'a>(&mut self, texts: impl IntoIterator<Item = &'a str>) -> bool {
        self.take_bytes(texts.into_iter().map(most_bytes).sum::<usize>() + TABLE_FRAME)
    }

    /// Lets `fill` use one of that many equal parts.
    pub fn share<T>(&mut self, parts: usize, fill: impl FnOnce(&mut Self) -> T) -> T {
        let held_back = self.0 - self.0 / parts;
        self.0 -= held_back;
        let filled = fill(self);
        self.0 += held_back;
        filled
    }

    pub fn take_link(&mut self, link: &Link) -> bool {
        self.take_bytes(most_bytes(&link.text) + most_url_bytes(&link.url))
    }

    /// A table of the first rows, as far as they fit and without its empty columns, then a line that counts the rest.
    pub fn table(
        &mut self,
        headers: &[&str],
        rows: impl ExactSizeIterator<Item = Vec<Cell>>,
        most_rows: usize,
    ) -> Vec<Block> {
        let total = rows.len();
        let rows = rows.take(most_rows).map(|row| row.into_iter().map(shortened).collect::<Vec<_>>());
        let rows: Vec<_> = rows.take_while(|row| self.take_bytes(row.iter().map(most_cell_bytes).sum())).collect();
        let rest = (rows.len() < total).then(|| left_out(total - rows.len()));
        (!rows.is_empty())
            .then(|| Block::Table(Table::new(headers.iter().copied(), rows).without_empty_columns()))
            .into_iter()
            .chain(rest)
            .collect()
    }

    fn take_bytes(&mut self, bytes: usize) -> bool {
        self.0.checked_sub(bytes).map(|rest| self.0 = rest).is_some()
    }
}

pub fn left_out(count: usize) -> Block {
    Block::Text(format!("{} more left out here; the full report has all.", text::number(count)))
}

/// One line of at most a few hundred characters.
pub fn short(text: &str) -> String {
    text::cut_end(&text::one_line(text), CELL_CHARACTERS).into_owned()
}

fn shortened(cell: Cell) -> Cell {
    match cell {
        Cell::Text(text) => Cell::Text(short(&text)),
        Cell::Code(text) => Cell::Code(short(&text)),
        other => other,
    }
}

fn most_cell_bytes(cell: &Cell) -> usize {
    most_bytes(&cell.text()) + if let Cell::Link(link) = cell { most_url_bytes(&link.url) } else { 0 }
}

/// No escape or code span makes a byte longer than this reckons.
fn most_bytes(text: &str) -> usize {
    let of_byte = |byte: u8| match byte {
        b'`' | b'|' | b'\n' => 5,
        _ if byte.is_ascii_punctuation() => 3,
        _ => 1,
    };
    FRAME + text.bytes().map(of_byte).sum::<usize>()
}

fn most_url_bytes(url: &str) -> usize {
    // Percent-encoding triples what is not ASCII.
    most_bytes(url) + 2 * url.bytes().filter(|byte| !byte.is_ascii()).count()
}
