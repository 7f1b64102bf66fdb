//! Labels for the anonymous nodes of a Turtle statement, which are the same wherever a block begins.

use xxhash_rust::xxh3::xxh3_64;

use crate::rdf::Term;

pub(super) struct Labels<'a> {
    statement: &'a [u8],
    /// The statement's place among the pieces of the input.
    number: u64,
    count: u64,
    /// Sets these labels apart from any that the document spells out.
    hash: Option<u32>,
}

impl<'a> Labels<'a> {
    pub(super) fn new(statement: &'a [u8], number: u64) -> Self {
        Self { statement, number, count: 0, hash: None }
    }

    pub(super) fn push_next(&mut self, out: &mut String) {
        self.count += 1;
        self.push(self.count, out);
    }

    /// Our name for a node of a new Rio parser, which counts from 1 as [`Self::push_next`] does.
    pub(super) fn of_rio<'s>(&mut self, label: &'s str, buffer: &'s mut String) -> Term<'s> {
        let generated = label.strip_prefix("riog").and_then(|rest| rest.split_at_checked(8));
        match generated.filter(|(digits, _)| digits.bytes().all(|byte| byte.is_ascii_digit())) {
            Some((digits, "")) => {
                buffer.clear();
                self.push(digits.parse().unwrap_or(0), buffer);
                Term::Blank(buffer)
            }
            // Rio lengthens a label that looks like its own.
            Some((_, marks)) if marks.bytes().all(|byte| byte == b'd') => Term::Blank(&label[..label.len() - 1]),
            _ => Term::Blank(label),
        }
    }

    fn push(&mut self, index: u64, out: &mut String) {
        let hash = *self.hash.get_or_insert_with(|| xxh3_64(self.statement) as u32);
        out.extend(["b", itoa::Buffer::new().format(self.number), "_", itoa::Buffer::new().format(index), "_"]);
        out.extend((0..8).rev().filter_map(|digit| char::from_digit(hash >> (4 * digit) & 15, 16)));
    }
}
