//! RDFa's triples on their way out: lists are linked as they grow, and patterns held for copying.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use crate::extract::{Emitter, Resource, limits};
use crate::rdf::canonical::{parse_term, push_term};
use crate::rdf::vocabulary::{RDF_FIRST, RDF_NIL, RDF_REST, RDF_TYPE};
use crate::rdf::{GlobalLabel, Term};
use crate::report::Position;
use crate::tree::Node;

const COPY: &str = "http://www.w3.org/ns/rdfa#copy";
const PATTERN: &str = "http://www.w3.org/ns/rdfa#Pattern";
/// What holding or copying one triple costs, beyond its text.
const TRIPLE_COST: usize = 96;

/// A list mapping: for each predicate, the subject and the last cell so far.
type Lists = BTreeMap<String, (Arc<Resource>, Option<GlobalLabel>)>;

#[derive(Default)]
pub(super) struct Output {
    /// The list mappings of the open elements.
    mappings: Vec<Lists>,
    list_bytes: usize,
    cells: u64,
    /// The patterns in their order, with their predicates and canonical objects.
    patterns: Vec<(Resource, Vec<(String, String)>)>,
    pattern_index: HashMap<Resource, usize>,
    /// Who copies from what.
    copies: Vec<(Resource, Resource)>,
    pattern_bytes: usize,
}

impl Output {
    #[inline]
    pub(super) fn triple(&mut self, subject: &Resource, predicate: &str, object: Term<'_>, out: &mut Emitter<'_>) {
        let starts_pattern = object == Term::Iri(PATTERN) && predicate == RDF_TYPE;
        let may_be_held = starts_pattern || predicate == COPY || !self.patterns.is_empty();
        if !(may_be_held && self.hold(subject, predicate, object, starts_pattern, out)) {
            out.triple(subject.term(), predicate, object);
        }
    }

    /// Keeps a triple that is about a pattern or copies one.
    #[cold]
    fn hold(
        &mut self,
        subject: &Resource,
        predicate: &str,
        object: Term<'_>,
        starts_pattern: bool,
        out: &mut Emitter<'_>,
    ) -> bool {
        if !out.afford(subject.weight()) {
            return true;
        }
        if starts_pattern && !self.pattern_index.contains_key(subject) {
            self.pattern_index.insert(subject.clone(), self.patterns.len());
            self.patterns.push((subject.clone(), Vec::new()));
        }
        let mut canonical = Vec::new();
        match (self.pattern_index.get(subject), Resource::from_term(object)) {
            (Some(&index), _) => {
                push_term(&mut canonical, object);
                self.patterns[index].1.push((predicate.to_owned(), String::from_utf8_lossy(&canonical).into_owned()));
            }
            (None, Some(source)) if predicate == COPY => {
                self.pattern_bytes += source.weight();
                self.copies.push((subject.clone(), source));
            }
            _ => return false,
        }
        self.pattern_bytes += TRIPLE_COST + 2 * subject.weight() + predicate.len() + canonical.len();
        if self.pattern_bytes > limits::HELD_BYTES {
            out.report.note(
                &limits::RDFA_LIMIT,
                Position::Unknown,
                "patterns are too many to hold, so some may not be copied",
            );
            self.copy_patterns(out);
        }
        true
    }

    /// Property copying (HTML+RDFa §3.5). A pattern that nothing copies stays as it is.
    pub(super) fn copy_patterns(&mut self, out: &mut Emitter<'_>) {
        let mut used = HashSet::new();
        let scratch = &mut String::new();
        for (subject, source) in std::mem::take(&mut self.copies) {
            let (mut pending, mut copied) = (vec![source], HashSet::new());
            while let Some(source) = pending.pop() {
                let Some(&index) = self.pattern_index.get(&source) else {
                    out.triple(subject.term(), COPY, source.term());
                    continue;
                };
                used.insert(index);
                for (predicate, object) in if copied.insert(index) { &self.patterns[index].1[..] } else { &[] } {
                    if !out.spend(TRIPLE_COST + object.len(), Position::Unknown) {
                        break;
                    }
                    match (predicate.as_str(), parse_term(object, scratch)) {
                        (RDF_TYPE, Term::Iri(PATTERN)) => {}
                        (COPY, source) => pending.extend(Resource::from_term(source)),
                        (_, object) => out.triple(subject.term(), predicate, object),
                    }
                }
            }
        }
        for (_, (subject, triples)) in self.patterns.drain(..).enumerate().filter(|(index, _)| !used.contains(index)) {
            triples
                .iter()
                .for_each(|(predicate, object)| out.triple(subject.term(), predicate, parse_term(object, scratch)));
        }
        self.pattern_index.clear();
        self.pattern_bytes = 0;
    }

    /// The number of list mappings that are open.
    #[inline]
    pub(super) fn mark(&self) -> usize {
        self.mappings.len()
    }

    /// Opens a list mapping, and returns its number.
    #[inline]
    pub(super) fn open_mapping(&mut self) -> usize {
        self.mappings.push(Lists::new());
        self.mappings.len() - 1
    }

    /// Ends the lists of all mappings since `mark`.
    #[inline]
    pub(super) fn close_mappings(&mut self, mark: usize, out: &mut Emitter<'_>) {
        while self.mappings.len() > mark {
            for (predicate, (subject, last)) in self.mappings.pop().into_iter().flatten() {
                self.list_bytes -= TRIPLE_COST + predicate.len();
                match last {
                    Some(last) => out.triple(last.term(), RDF_REST, Term::Iri(RDF_NIL)),
                    None => self.triple(&subject, &predicate, Term::Iri(RDF_NIL), out),
                }
            }
        }
    }

    /// Adds `member` to a list of a mapping. Without one, the list is only begun.
    pub(super) fn append(
        &mut self,
        (mapping, subject, predicate): (usize, &Arc<Resource>, &str),
        member: Option<Term<'_>>,
        element: Node<'_>,
        out: &mut Emitter<'_>,
    ) {
        if !self.mappings[mapping].contains_key(predicate) {
            if self.list_bytes > limits::HELD_BYTES {
                return out.report.note(
                    &limits::RDFA_LIMIT,
                    element,
                    "too many lists are open, so this one was dropped",
                );
            }
            self.list_bytes += TRIPLE_COST + predicate.len();
            self.mappings[mapping].insert(predicate.to_owned(), (subject.clone(), None));
        }
        let (Some(member), Some((_, last))) = (member, self.mappings[mapping].get_mut(predicate)) else { return };
        self.cells += 1;
        // The first numbers are for the element's own blank nodes.
        let cell = out.blank(element, 2 + self.cells);
        match last.replace(cell) {
            Some(last) => out.triple(last.term(), RDF_REST, cell.term()),
            None => self.triple(subject, predicate, cell.term(), out),
        }
        out.triple(cell.term(), RDF_FIRST, member);
    }
}
