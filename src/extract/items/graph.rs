//! The triples that one extractor found in one window, held so that they can be walked.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::rdf::{Annotation, Literal, Quad, Term};

/// A term's number in a [`Graph`].
pub(super) type Id = u32;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
enum Shape {
    Iri,
    Blank,
    String,
    Tagged,
    Typed,
}

/// A term's value lies at `start..middle` of the text, and its language or datatype at `middle..end`.
struct Entry {
    shape: Shape,
    start: u32,
    middle: u32,
    end: u32,
    /// The first and last triple that it is the subject of.
    first: u32,
    last: u32,
}

/// One triple.
pub(super) struct Statement {
    pub(super) subject: Id,
    pub(super) predicate: Id,
    pub(super) object: Id,
    graph: Id,
    /// The next triple of the same subject.
    next: u32,
}

/// Terms and triples, both in the order of their arrival.
#[derive(Default)]
pub(in crate::extract) struct Graph {
    text: String,
    entries: Vec<Entry>,
    ids: HashTable<Id>,
    hasher: RandomState,
    statements: Vec<Statement>,
    subjects: Vec<Id>,
}

impl Graph {
    pub(in crate::extract) fn add(&mut self, quad: &Quad<'_>) {
        let subject = self.intern(quad.subject);
        let (predicate, object) = (self.intern(Term::Iri(quad.predicate)), self.intern(quad.object));
        let graph = quad.graph.map_or(NONE, |graph| self.intern(graph));
        let index = self.statements.len() as u32;
        self.statements.push(Statement { subject, predicate, object, graph, next: NONE });
        let entry = &mut self.entries[subject as usize];
        match std::mem::replace(&mut entry.last, index) {
            NONE => {
                entry.first = index;
                self.subjects.push(subject);
            }
            last => self.statements[last as usize].next = index,
        }
    }

    fn intern(&mut self, term: Term<'_>) -> Id {
        let Self { text, entries, ids, hasher, .. } = self;
        let known = |id: &Id| term_of(text, &entries[*id as usize]);
        let slot = ids.entry(hasher.hash_one(term), |id| known(id) == term, |id| hasher.hash_one(known(id)));
        *slot
            .or_insert_with(|| {
                let (shape, value, suffix) = match term {
                    Term::Iri(iri) => (Shape::Iri, iri, ""),
                    Term::Blank(label) => (Shape::Blank, label, ""),
                    Term::Literal(Literal { value, annotation }) => match annotation {
                        Annotation::None => (Shape::String, value, ""),
                        Annotation::Language(tag) => (Shape::Tagged, value, tag),
                        Annotation::Datatype(iri) => (Shape::Typed, value, iri),
                    },
                };
                let start = text.len() as u32;
                text.extend([value, suffix]);
                let (middle, end) = (start + value.len() as u32, text.len() as u32);
                entries.push(Entry { shape, start, middle, end, first: NONE, last: NONE });
                entries.len() as Id - 1
            })
            .get()
    }

    /// About the bytes that it takes.
    pub(in crate::extract) fn size(&self) -> usize {
        self.text.len() + 40 * self.entries.len() + size_of_val(&self.statements[..])
    }

    pub(in crate::extract) fn is_empty(&self) -> bool {
        self.statements.is_empty()
    }

    pub(in crate::extract) fn clear(&mut self) {
        self.text.clear();
        self.entries.clear();
        self.ids.clear();
        self.statements.clear();
        self.subjects.clear();
    }

    pub(super) fn term_count(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn term(&self, id: Id) -> Term<'_> {
        term_of(&self.text, &self.entries[id as usize])
    }

    /// An IRI, a blank node's label or a lexical form.
    pub(super) fn value(&self, id: Id) -> &str {
        let entry = &self.entries[id as usize];
        &self.text[entry.start as usize..entry.middle as usize]
    }

    pub(super) fn subjects(&self) -> &[Id] {
        &self.subjects
    }

    pub(super) fn is_subject(&self, id: Id) -> bool {
        self.entries[id as usize].first != NONE
    }

    pub(super) fn statements(&self) -> &[Statement] {
        &self.statements
    }

    pub(super) fn statements_about(&self, subject: Id) -> impl Iterator<Item = &Statement> + Clone {
        let at = |index: u32| self.statements.get(index as usize);
        std::iter::successors(at(self.entries[subject as usize].first), move |statement| at(statement.next))
    }

    pub(super) fn quad(&self, statement: &Statement) -> Quad<'_> {
        Quad {
            subject: self.term(statement.subject),
            predicate: self.value(statement.predicate),
            object: self.term(statement.object),
            graph: (statement.graph != NONE).then(|| self.term(statement.graph)),
        }
    }

    /// Marks `start` and all that it reaches through the triples that `follows` accepts.
    pub(super) fn mark_reachable(&self, start: Id, marks: &mut [bool], follows: impl Fn(&Statement) -> bool) {
        let mut pending = vec![start];
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut marks[id as usize], true) {
                pending.extend(self.statements_about(id).filter(|&link| follows(link)).map(|link| link.object));
            }
        }
    }
}

fn term_of<'a>(text: &'a str, entry: &Entry) -> Term<'a> {
    let value = &text[entry.start as usize..entry.middle as usize];
    let suffix = &text[entry.middle as usize..entry.end as usize];
    match entry.shape {
        Shape::Iri => Term::Iri(value),
        Shape::Blank => Term::Blank(value),
        Shape::String => Term::string(value),
        Shape::Tagged => Term::Literal(Literal { value, annotation: Annotation::Language(suffix) }),
        Shape::Typed => Term::typed(value, suffix),
    }
}
