//! The limits that keep extraction's memory, time and output bounded.

use crate::report::{Class, Kind};

/// The bytes in one literal or IRI. A longer literal is cut, and a longer IRI dropped.
pub const LITERAL: usize = 8 << 20;
/// The triples of one window that are remembered so as to write each once.
pub const DISTINCT_TRIPLES: usize = 7 << 17;
/// The bytes of one syntax's triples that are held to make items of them. More are handled in parts.
pub const ITEM_BYTES: usize = 6 << 20;
/// How deep items nest in JSON. A deeper one gets a line of its own.
pub const ITEM_DEPTH: usize = 40;
/// The bytes that an extractor holds for later, each of: references, and RDFa's patterns, lists and prefixes.
pub const HELD_BYTES: usize = 4 << 20;
/// The bytes in one JSON-LD script. The rest is dropped.
pub const SCRIPT: usize = 8 << 20;
/// The keys and values in one JSON-LD script. The rest is dropped.
pub const JSON_VALUES: usize = 1 << 20;
/// How deep JSON nests. Deeper values are dropped.
pub const JSON_DEPTH: usize = 200;
/// How deep JSON-LD contexts, and the terms in them, build on each other.
pub const CONTEXT_DEPTH: usize = 32;
/// The bytes in the IRI of a JSON-LD prefix, term or vocabulary. A longer one is not defined.
pub const NAMESPACE: usize = 2048;
/// The bytes that the JSON-LD contexts of one node may hold.
pub const CONTEXT_BYTES: usize = 8 << 20;

/// The bytes that an extractor may walk over or write by repetition, in a window of `size` bytes.
pub fn allowance(size: usize) -> usize {
    (8 << 20) + 16 * size
}

/// A literal or IRI was too long.
pub static LITERAL_LIMIT: Kind = Kind::new(Class::Limit, "literal-limit");
/// Nested properties or references repeated too much of the page.
pub static REPETITION_LIMIT: Kind = Kind::new(Class::Limit, "repetition-limit");
pub(super) static DISTINCT_LIMIT: Kind = Kind::new(Class::Limit, "distinct-triple-limit");
pub(super) static ITEM_LIMIT: Kind = Kind::new(Class::Limit, "item-limit");
pub(super) static JSON_LIMIT: Kind = Kind::new(Class::Limit, "jsonld-limit");
pub(crate) static RDFA_LIMIT: Kind = Kind::new(Class::Limit, "rdfa-limit");
pub(super) static SCHEMA_LIMIT: Kind = Kind::new(Class::Limit, "schema-limit");
