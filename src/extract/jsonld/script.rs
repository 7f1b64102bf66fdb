//! The emitter as one script sees it: notes have the script's position, and IRIs JSON-LD's rules.

use std::borrow::Cow;
use std::fmt::Display;

use crate::extract::{Emitter, improve, limits, schema};
use crate::iri::Base;
use crate::rdf::{GlobalLabel, language};
use crate::report::{Class, Kind};
use crate::tree::Node;

static INVALID_JSON_LD: Kind = Kind::new(Class::Drop, "invalid-jsonld");
pub(super) static UNKNOWN_CONTEXT: Kind = Kind::new(Class::Drop, "unknown-jsonld-context");

pub(super) struct Script<'s, 'e> {
    pub(super) out: &'s mut Emitter<'e>,
    element: Node<'s>,
    blanks: u64,
    /// How many errors of the specification there were.
    pub(super) errors: usize,
    /// How many notes of any kind there were.
    pub(super) notes: usize,
    /// Whether work is not charged to the page.
    pub(super) is_free: bool,
    has_met_limit: bool,
}

impl<'s, 'e> Script<'s, 'e> {
    pub(super) fn new(element: Node<'s>, out: &'s mut Emitter<'e>) -> Self {
        Self { out, element, blanks: 0, errors: 0, notes: 0, is_free: false, has_met_limit: false }
    }

    pub(super) fn note(&mut self, kind: &'static Kind, message: impl Display) {
        self.notes += 1;
        self.out.report.note(kind, self.element, message);
    }

    #[must_use]
    pub(super) fn repair(&mut self, kind: &'static Kind, message: impl Display) -> bool {
        self.notes += 1;
        self.out.report.repair(kind, self.element, message)
    }

    /// Like [`repair`](Self::repair), for what the standard ignores: in strict mode that is no fault.
    #[must_use]
    pub(super) fn improve(&mut self, kind: &'static Kind, message: impl Display) -> bool {
        improve(self.out.report, kind, self.element, message)
    }

    /// Notes an error by its `code` in the specification. The caller drops what has it, and goes on.
    #[cold]
    pub(super) fn error(&mut self, code: &str, key: &str) {
        self.errors += 1;
        self.note(&INVALID_JSON_LD, format_args!("{code} at \"{key}\""));
    }

    #[cold]
    pub(super) fn limit(&mut self, message: &str) {
        self.notes += 1;
        if !std::mem::replace(&mut self.has_met_limit, true) {
            self.note(&limits::JSON_LIMIT, message);
        }
    }

    /// Adds to a context's `weight`, and says whether it may grow so much.
    pub(super) fn hold(&mut self, weight: &mut usize, bytes: usize) -> bool {
        *weight += bytes;
        if *weight > limits::CONTEXT_BYTES {
            self.limit("a context is too large");
            return false;
        }
        self.is_free || self.out.spend(bytes / 8, self.element)
    }

    pub(super) fn blank(&mut self) -> GlobalLabel {
        self.blanks += 1;
        self.out.blank(self.element, self.blanks)
    }

    pub(super) fn resolve(&mut self, base: Option<&Base>, reference: &str) -> Option<String> {
        self.out.iri_against(base, reference, self.element)
    }

    /// A valid absolute IRI for `reference`, with schema.org in our spelling.
    #[inline]
    pub(super) fn iri<'a>(&mut self, base: Option<&Base>, reference: Cow<'a, str>) -> Option<Cow<'a, str>> {
        self.out.name(reference, || base, self.element)
    }

    pub(super) fn is_misspelled_namespace(&mut self, iri: &str) -> bool {
        let is_misspelled = schema::is_misspelled_namespace(iri, self.element, self.out.report);
        self.notes += usize::from(is_misspelled);
        is_misspelled
    }

    pub(super) fn language<'a>(&mut self, tag: &'a str, buffer: &'a mut String) -> Option<&'a str> {
        self.out.afford(tag.len()).then(|| language::checked(tag, buffer, self.element, self.out.report))?
    }
}
