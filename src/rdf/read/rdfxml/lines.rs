//! The lines on their way out, and the terms that open elements keep for later ones.

use std::io;

use super::Outlet;
use crate::rdf::read::text::BLOCK_SIZE;
use crate::rdf::{Term, canonical};

/// A stretch of [`Lines::held`].
#[derive(Clone, Copy)]
pub(super) struct Span(usize, usize);

/// A term of a triple.
#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    Iri(Span),
    Blank(Span),
    /// No `rdf:nodeID` starts with a digit, so a number is a label of our own.
    Anonymous(u64),
    Other(Term<'a>),
}

pub(super) struct Lines<'a> {
    pub outlet: &'a mut dyn Outlet,
    /// A stack: each element takes away what it has added.
    pub held: String,
    bytes: Vec<u8>,
    /// Where the lines start that only end tags have followed. An XML error makes up end tags.
    unconfirmed: Option<usize>,
    error: Option<io::Error>,
}

impl<'a> Lines<'a> {
    pub(super) fn new(outlet: &'a mut dyn Outlet) -> Self {
        Self { outlet, held: String::new(), bytes: Vec::new(), unconfirmed: None, error: None }
    }

    #[inline]
    pub(super) fn hold(&mut self, parts: &[&str]) -> Span {
        let start = self.held.len();
        parts.iter().for_each(|part| self.held.push_str(part));
        Span(start, self.held.len())
    }

    #[inline]
    pub(super) fn text(&self, Span(start, end): Span) -> &str {
        &self.held[start..end]
    }

    #[inline]
    pub(super) fn push(&mut self, triple: [Part<'_>; 3]) {
        let mut digits = itoa::Buffer::new();
        for part in triple {
            let term = match part {
                Part::Iri(Span(start, end)) => Term::Iri(&self.held[start..end]),
                Part::Blank(Span(start, end)) => Term::Blank(&self.held[start..end]),
                Part::Anonymous(number) => Term::Blank(digits.format(number)),
                Part::Other(term) => term,
            };
            canonical::push_term(&mut self.bytes, term);
            self.bytes.push(b' ');
        }
        self.bytes.extend_from_slice(b".\n");
        self.send_over(BLOCK_SIZE / 4);
    }

    pub(super) fn doubt(&mut self) {
        self.unconfirmed.get_or_insert(self.bytes.len());
    }

    /// Follows anything but an end tag. Fails if the outlet has.
    #[inline]
    pub(super) fn confirm(&mut self) -> io::Result<()> {
        self.unconfirmed = None;
        self.send_over(BLOCK_SIZE / 4);
        self.error.take().map_or(Ok(()), Err)
    }

    /// Sends all, unless some lines are in doubt.
    pub(super) fn flush(&mut self) -> io::Result<()> {
        self.send_over(0);
        self.error.take().map_or(Ok(()), Err)
    }

    /// Sends the last lines, but not a value that may have been cut short.
    pub(super) fn finish(mut self, is_well_formed: bool) -> io::Result<()> {
        self.bytes.truncate(self.unconfirmed.take().filter(|_| !is_well_formed).unwrap_or(usize::MAX));
        self.flush()
    }

    #[inline]
    fn send_over(&mut self, size: usize) {
        if self.bytes.len() > size && self.unconfirmed.is_none() {
            self.error = self.error.take().or_else(|| self.outlet.send(&self.bytes).err());
            self.bytes.clear();
            self.bytes.shrink_to(BLOCK_SIZE);
        }
    }
}
