//! Where in the graph a JSON value stands, and the triples that put it there (JSON-LD 1.1 API §8.1).

use std::borrow::Cow;
use std::cell::Cell;

use super::script::Script;
use crate::rdf::vocabulary::{RDF_FIRST, RDF_NIL, RDF_REST};
use crate::rdf::{GlobalLabel, Quad, Term};

/// The name of a node. What has none, because its IRI is invalid, is in no triple.
pub(super) enum Name<'a> {
    Iri(Cow<'a, str>),
    Blank(GlobalLabel),
    Invalid,
}

impl Name<'_> {
    #[inline]
    pub(super) fn term(&self) -> Option<Term<'_>> {
        match self {
            Self::Iri(iri) => Some(Term::Iri(iri)),
            Self::Blank(label) => Some(label.term()),
            Self::Invalid => None,
        }
    }
}

/// The first and last cell of a list, once it has any.
pub(super) type Cells = Cell<Option<(GlobalLabel, GlobalLabel)>>;

/// How a value is tied to what holds it.
#[derive(Clone, Copy)]
pub(super) enum Link<'a> {
    /// At the top or in `@graph`, where only nodes count.
    Free,
    /// In `@included`, where only nodes are allowed.
    Included,
    /// The object of a triple; `None` if its subject or predicate is invalid.
    Forward(Option<(Term<'a>, &'a str)>),
    /// The subject of a triple.
    Reverse(Option<(Term<'a>, &'a str)>),
    /// The next member of a list.
    Member(&'a Cells),
}

#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) graph: Option<Term<'a>>,
    pub(super) link: Link<'a>,
}

impl<'a> Place<'a> {
    pub(super) fn with(self, link: Link<'a>) -> Self {
        Self { link, ..self }
    }

    #[inline]
    pub(super) fn state(
        self,
        subject: Option<Term<'_>>,
        predicate: &str,
        object: Option<Term<'_>>,
        script: &mut Script<'_, '_>,
    ) {
        if let (Some(subject), Some(object), Some(_)) = (subject, object, self.graph) {
            script.out.quad(Quad { subject, predicate, object, graph: self.graph });
        }
    }

    /// Whether a literal or list can stand here. If that is an error, it is noted.
    #[inline]
    pub(super) fn takes_values(self, key: &str, script: &mut Script<'_, '_>) -> bool {
        match self.link {
            Link::Forward(_) | Link::Member(_) => return true,
            Link::Free => {}
            Link::Included => script.error("invalid @included value", key),
            Link::Reverse(_) => script.error("invalid reverse property value", key),
        }
        false
    }

    #[inline]
    pub(super) fn put(self, value: Option<Term<'_>>, script: &mut Script<'_, '_>) {
        match self.link {
            Link::Forward(Some((subject, predicate))) => self.state(Some(subject), predicate, value, script),
            Link::Reverse(Some((object, predicate))) => self.state(value, predicate, Some(object), script),
            Link::Member(cells) => self.append(cells, value, script),
            _ => {}
        }
    }

    fn append(self, cells: &Cells, value: Option<Term<'_>>, script: &mut Script<'_, '_>) {
        let cell = script.blank();
        if let Some((_, last)) = cells.get() {
            self.state(Some(last.term()), RDF_REST, Some(cell.term()), script);
        }
        self.state(Some(cell.term()), RDF_FIRST, value, script);
        cells.set(Some((cells.get().map_or(cell, |(first, _)| first), cell)));
    }

    /// Ends a list, and puts it here.
    pub(super) fn put_list(self, cells: &Cells, script: &mut Script<'_, '_>) {
        let nil = Some(Term::Iri(RDF_NIL));
        let Some((first, last)) = cells.get() else { return self.put(nil, script) };
        self.state(Some(last.term()), RDF_REST, nil, script);
        self.put(Some(first.term()), script);
    }
}
