//! Aligned columns. The first rows set the widths; a later or a very long cell sticks out, and is never cut.

use unicode_width::UnicodeWidthStr;

use crate::query::expression::text_of;
use crate::rdf::abbreviate;

const HELD_ROWS: usize = 1000;
const HELD_BYTES: usize = 1 << 20;
const WIDEST_COLUMN: usize = 80;

pub(super) struct Aligner {
    /// The header and the rows that wait for the widths; empty once those are settled.
    held: Vec<Vec<String>>,
    held_bytes: usize,
    widths: Vec<usize>,
}

impl Aligner {
    pub(super) fn new(names: &[String]) -> Self {
        Self { held: vec![names.to_vec()], held_bytes: 0, widths: vec![0; names.len()] }
    }

    pub(super) fn push_row<'t>(&mut self, terms: impl Iterator<Item = &'t [u8]>, out: &mut Vec<u8>) {
        let cells: Vec<_> = terms.map(|term| cell(text_of(term))).collect();
        if self.held.is_empty() {
            return self.push_line(&cells, out);
        }
        self.held_bytes += cells.iter().map(String::len).sum::<usize>();
        self.held.push(cells);
        if self.held.len() > HELD_ROWS || self.held_bytes > HELD_BYTES {
            self.release(out);
        }
    }

    /// Settles the widths and appends what was held.
    pub(super) fn release(&mut self, out: &mut Vec<u8>) {
        let mut held = std::mem::take(&mut self.held);
        for (column, cell) in held.iter().flat_map(|cells| (0..).zip(cells)) {
            self.widths[column] = self.widths[column].max(cell.width().min(WIDEST_COLUMN));
        }
        if !held.is_empty() {
            held.insert(1, self.widths.iter().map(|&width| "-".repeat(width)).collect());
        }
        held.iter().for_each(|cells| self.push_line(cells, out));
    }

    fn push_line(&self, cells: &[String], out: &mut Vec<u8>) {
        let padded = cells
            .iter()
            .zip(&self.widths)
            .map(|(cell, width)| format!("{cell}{:1$}  ", "", width.saturating_sub(cell.width())));
        out.extend(padded.collect::<String>().trim_end().as_bytes());
        out.push(b'\n');
    }
}

/// A term with a well-known namespace as its prefix, and with nothing that could steer a terminal.
fn cell(term: &str) -> String {
    let start = if term.starts_with('<') {
        Some(0)
    } else {
        term.rfind("\"^^<").filter(|_| term.ends_with('>')).map(|at| at + 3)
    };
    let prefixed = start.and_then(|start| {
        let (prefix, name) = abbreviate(&term[start + 1..term.len() - 1])?;
        Some(format!("{}{prefix}:{name}", &term[..start]))
    });
    let mut cell = String::new();
    for character in prefixed.as_deref().unwrap_or(term).chars() {
        if character.is_control() || matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}') {
            cell += &format!("\\u{:04X}", u32::from(character));
        } else {
            cell.push(character);
        }
    }
    cell
}
