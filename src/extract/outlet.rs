//! The way from the emitter to the output: each triple once, the type filter, and triples or items.

use std::io::{self, Write};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use xxhash_rust::xxh3::xxh3_64;

use super::items::{Graph, TypeFilter, write_items};
use super::limits;
use crate::rdf::vocabulary::XSD_STRING;
use crate::rdf::{Annotation, Literal, Quad, Sink, Term};
use crate::report::{Position, Report};
use crate::tree::Window;

/// Where an extraction's findings go.
pub enum Destination<'a> {
    /// Quads, with the page's address as their graph.
    Triples(&'a mut dyn Sink),
    /// JSON Lines: `{"url","syntax","item"}` for each top-level item.
    Items(&'a mut dyn Write),
}

impl Destination<'_> {
    pub(super) fn reborrow(&mut self) -> Destination<'_> {
        match self {
            Self::Triples(sink) => Destination::Triples(*sink),
            Self::Items(output) => Destination::Items(*output),
        }
    }
}

/// What an outlet keeps from window to window.
#[derive(Default)]
pub(super) struct Memory {
    /// Hashes of the window's triples.
    seen: HashTable<u64>,
    held: Graph,
    filter: TypeFilter,
}

impl Memory {
    pub(super) fn new(filter: TypeFilter) -> Self {
        Self { filter, ..Self::default() }
    }
}

/// Passes on the triples of one window.
pub(super) struct Outlet<'a> {
    window: &'a Window<'a>,
    memory: &'a mut Memory,
    destination: Destination<'a>,
    /// The extractor at work.
    pub(super) syntax: &'static str,
    /// Whether triples wait in the graph until the extractor is done.
    holds: bool,
    written: u64,
    outcome: io::Result<()>,
}

impl<'a> Outlet<'a> {
    pub(super) fn new(window: &'a Window<'a>, memory: &'a mut Memory, destination: Destination<'a>) -> Self {
        if window.is_first() {
            memory.filter.start_page();
        }
        // Clearing takes time by capacity, which one rich page must not impose on all later ones.
        if memory.seen.capacity() > 8 * memory.seen.len().max(512) {
            memory.seen = HashTable::new();
        }
        memory.seen.clear();
        let holds = matches!(destination, Destination::Items(_)) || !memory.filter.keeps_all();
        Self { window, memory, destination, syntax: "", holds, written: 0, outcome: Ok(()) }
    }

    pub(super) fn has_failed(&self) -> bool {
        self.outcome.is_err()
    }

    /// Takes a quad unless it came before. An item is complete in each syntax that states it.
    #[inline]
    pub(super) fn take(&mut self, quad: &Quad<'_>, report: &mut Report) {
        let scope = if self.holds { xxh3_64(self.syntax.as_bytes()) } else { 0 };
        if is_new(&mut self.memory.seen, hash(quad, scope, self.window), self.window, report) {
            self.take_distinct(quad, report);
        }
    }

    #[inline]
    pub(super) fn take_distinct(&mut self, quad: &Quad<'_>, report: &mut Report) {
        match &mut self.destination {
            _ if self.outcome.is_err() => {}
            Destination::Triples(sink) if !self.holds => {
                self.outcome = sink.quad(quad);
                self.written += 1;
            }
            _ => self.hold(quad, report),
        }
    }

    fn hold(&mut self, quad: &Quad<'_>, report: &mut Report) {
        self.memory.held.add(quad);
        if self.memory.held.size() > limits::ITEM_BYTES {
            let message = "the page's items were too many to hold at once, so an item may come in parts";
            report.note(&limits::ITEM_LIMIT, Position::Unknown, message);
            self.release(true, report);
            if matches!(self.destination, Destination::Items(_)) {
                // A later part is an item of its own.
                self.memory.seen.clear();
            }
        }
    }

    /// Ends one extractor's turn.
    pub(super) fn end_syntax(&mut self, report: &mut Report) {
        if self.memory.held.is_empty() {
            return;
        }
        if !self.window.is_last() {
            let message = "the page is larger than the window, so an item may come in parts";
            report.note(&limits::ITEM_LIMIT, Position::Unknown, message);
        }
        self.release(!self.window.is_last(), report);
    }

    fn release(&mut self, goes_on: bool, report: &mut Report) {
        let Memory { seen, held, filter } = self.memory;
        let window = self.window;
        let outcome = match &mut self.destination {
            Destination::Items(output) => {
                write_items(held, (filter, goes_on), (&window.page().address, self.syntax), output, report)
            }
            Destination::Triples(sink) => filter
                .select(held, goes_on)
                .filter(|quad| is_new(seen, hash(quad, 0, window), window, report))
                .try_for_each(|quad| sink.quad(&quad).inspect(|()| self.written += 1)),
        };
        self.outcome = std::mem::replace(&mut self.outcome, Ok(())).and(outcome);
        held.clear();
    }

    /// Ends the window.
    pub(super) fn finish(self, report: &mut Report) -> io::Result<()> {
        self.outcome?;
        match self.destination {
            Destination::Triples(sink) => {
                report.count("triples", self.written);
                sink.flush()
            }
            Destination::Items(_) => Ok(()),
        }
    }
}

#[inline]
fn is_new(seen: &mut HashTable<u64>, hash: u64, window: &Window<'_>, report: &mut Report) -> bool {
    if seen.len() >= limits::DISTINCT_TRIPLES {
        seen.clear();
        if window.is_whole() {
            report.note(&limits::DISTINCT_LIMIT, Position::Unknown, "so many triples that one may be written twice");
        }
    }
    match seen.entry(hash, |&known| known == hash, |&known| known) {
        Entry::Occupied(_) => false,
        Entry::Vacant(slot) => {
            slot.insert(hash);
            true
        }
    }
}

/// Equal for quads that are written alike.
#[inline]
fn hash(quad: &Quad<'_>, scope: u64, window: &Window<'_>) -> u64 {
    let hash = hash_term(hash_text(hash_term(scope, quad.subject), quad.predicate), quad.object);
    match quad.graph {
        Some(Term::Iri(address)) if std::ptr::eq(address, window.page().address.as_str()) => hash,
        Some(graph) if graph != Term::Iri(&window.page().address) => hash_term(hash, graph),
        _ => hash,
    }
}

#[inline(always)]
fn hash_term(seed: u64, term: Term<'_>) -> u64 {
    match term {
        Term::Iri(iri) => hash_text(seed, iri),
        Term::Blank(label) => hash_text(seed ^ 1, label),
        Term::Literal(Literal { value, annotation }) => match annotation {
            Annotation::None | Annotation::Datatype(XSD_STRING) => hash_text(seed ^ 2, value),
            Annotation::Datatype(iri) => hash_text(hash_text(seed ^ 3, value), iri),
            Annotation::Language(tag) => {
                let step = |hash: u64, byte: u8| hash.wrapping_mul(257).wrapping_add((byte | 0x20).into());
                hash_text(tag.bytes().fold(seed ^ 4, step), value)
            }
        },
    }
}

/// The seed is mixed in afterwards, so that the processor can work on several texts at once.
#[inline(always)]
fn hash_text(seed: u64, text: &str) -> u64 {
    (seed.rotate_left(29) ^ xxh3_64(text.as_bytes())).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}
