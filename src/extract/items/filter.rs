//! Keeps the items of some types, with all that they reach.

use hashbrown::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::graph::{Graph, Id};
use crate::extract::schema;
use crate::rdf::vocabulary::{PREFIXES, RDF_TYPE};
use crate::rdf::{Quad, Term};

/// How many kept items a page larger than the window remembers, the earliest first.
const REMEMBERED: usize = 100_000;

/// The types whose items are wanted.
#[derive(Clone, Debug, Default)]
pub struct TypeFilter {
    iris: Vec<String>,
    local_names: Vec<String>,
    /// Hashes of the items that were kept earlier in the page, and may go on.
    kept: HashSet<u64>,
}

impl TypeFilter {
    /// Each name is a local name (`Product`), a well-known prefixed name (`vcard:VCard`) or an IRI.
    /// Without names, all is kept.
    pub fn new(names: &[String]) -> Self {
        let mut filter = Self::default();
        for name in names {
            let name = name.trim().trim_start_matches('<').trim_end_matches('>');
            match name.split_once(':') {
                None => filter.local_names.push(name.to_owned()),
                Some((prefix, local)) => filter.iris.push(match PREFIXES.iter().find(|known| known.0 == prefix) {
                    Some((_, namespace)) => format!("{namespace}{local}"),
                    None => name.to_owned(),
                }),
            }
        }
        filter
    }

    pub(in crate::extract) fn keeps_all(&self) -> bool {
        self.iris.is_empty() && self.local_names.is_empty()
    }

    pub(in crate::extract) fn start_page(&mut self) {
        self.kept.clear();
    }

    fn wants(&self, class: &str) -> bool {
        let local = class.rsplit(['/', '#', ':']).next().unwrap_or(class);
        let is_same =
            |iri: &String| iri == class || schema::term(iri).is_some_and(|it| schema::term(class) == Some(it));
        self.local_names.iter().any(|name| name.eq_ignore_ascii_case(local)) || self.iris.iter().any(is_same)
    }

    /// The wanted items, and those that began earlier in the page.
    pub(super) fn roots(&self, graph: &Graph) -> Vec<Id> {
        let is_wanted = |&subject: &Id| {
            self.kept.contains(&hash(graph, subject))
                || graph.statements_about(subject).any(|statement| {
                    graph.value(statement.predicate) == RDF_TYPE
                        && matches!(graph.term(statement.object), Term::Iri(class) if self.wants(class))
                })
        };
        graph.subjects().iter().copied().filter(is_wanted).collect()
    }

    /// Marks what `roots` reach, and remembers it if the page `goes_on`.
    pub(super) fn keep(&mut self, graph: &Graph, roots: &[Id], goes_on: bool) -> Vec<bool> {
        let mut marks = vec![false; graph.term_count()];
        roots.iter().for_each(|&root| graph.mark_reachable(root, &mut marks, |_| true));
        if goes_on {
            // Only an item that is still open can go on. It is among the first, or the last of this stretch.
            let kept: Vec<_> = graph.subjects().iter().filter(|&&subject| marks[subject as usize]).collect();
            let ends = kept.iter().take(256).chain(kept.iter().rev().take(256));
            let room = REMEMBERED.saturating_sub(self.kept.len());
            self.kept.extend(roots.iter().take(256).chain(ends.copied()).take(room).map(|&id| hash(graph, id)));
        }
        marks
    }

    /// The triples of the wanted items, in their order.
    pub(in crate::extract) fn select<'g>(
        &mut self,
        graph: &'g Graph,
        goes_on: bool,
    ) -> impl Iterator<Item = Quad<'g>> + use<'g> {
        let marks = self.keep(graph, &self.roots(graph), goes_on);
        let kept = graph.statements().iter().filter(move |statement| marks[statement.subject as usize]);
        kept.map(|statement| graph.quad(statement))
    }
}

fn hash(graph: &Graph, id: Id) -> u64 {
    xxh3_64(graph.value(id).as_bytes())
}
