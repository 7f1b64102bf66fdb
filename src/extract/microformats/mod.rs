//! Microformats 1 and 2.
//!
//! One parser finds items and properties. [`Microformats`] maps them to RDF by the tables, and
//! [`JsonWriter`] writes them as canonical microformats2 JSON.

mod classes;
mod dates;
mod format;
mod implied;
mod includes;
mod items;
mod json;
mod limits;
mod links;
mod names;
mod parser;
mod rels;
mod statements;
mod tables;
mod triples;
mod values;

pub use json::JsonWriter;

use self::classes::Formats;
use self::format::{Completion, Dialect, Format};
use self::links::LinkFormats;
use self::parser::Parser;
use self::triples::Triples;
use super::{Emitter, Extractor};
use crate::tree::Window;

/// The default namespace of `nesting`, `nesting_original` and `nesting_structured`.
pub const NESTING_NAMESPACE: &str = "http://vocab.sindice.net/";

/// Formats that can be extracted on their own, with whatever is nested in them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// hCard and `h-card`.
    Card,
    /// hCalendar and `h-event`.
    Calendar,
    /// hReview, hReview-aggregate and their twins.
    Review,
    /// XFN.
    Xfn,
    /// rel-license.
    License,
}

impl Family {
    fn has(self, format: &Format) -> bool {
        match self {
            Self::Card => format.classic == "vcard",
            Self::Calendar => format.completion == Completion::Component,
            Self::Review => format.classic.starts_with("hreview"),
            Self::Xfn | Self::License => false,
        }
    }
}

/// The extractor for microformats.
pub struct Microformats {
    parser: Parser,
    triples: Triples,
}

impl Default for Microformats {
    fn default() -> Self {
        Self::new(NESTING_NAMESPACE)
    }
}

impl Microformats {
    /// An extractor for all formats. `nesting_namespace` must be the start of a valid IRI.
    pub fn new(nesting_namespace: &str) -> Self {
        let links = LinkFormats { xfn: true, license: true, tag: true };
        Self { parser: Parser::new(Dialect::Rdf), triples: Triples::new(None, links, nesting_namespace) }
    }

    /// An extractor for these formats alone.
    pub fn only(families: &[Family]) -> Self {
        let wanted = Formats::matching(|format| families.iter().any(|family| family.has(format)));
        let links = LinkFormats {
            xfn: families.contains(&Family::Xfn),
            license: families.contains(&Family::License),
            tag: false,
        };
        Self { parser: Parser::new(Dialect::Rdf), triples: Triples::new(Some(wanted), links, NESTING_NAMESPACE) }
    }
}

impl Extractor for Microformats {
    fn name(&self) -> &'static str {
        "microformats"
    }

    fn extract(&mut self, window: &Window<'_>, out: &mut Emitter<'_>) {
        if window.is_first() {
            self.triples.start_page();
        }
        self.parser.parse(window, &mut self.triples, out);
    }
}
