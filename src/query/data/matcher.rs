//! Tests each quad against the leaves, on the workers.

use std::hash::BuildHasher;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::{HashMap, HashSet};
use spargebra::algebra::QueryDataset;

use super::Event;
use super::hints::Hints;
use crate::query::expression::{Detached, push_equality_key, text_of};
use crate::query::plan::{GRAPH, Leaf, PREDICATE, Want};
use crate::query::store::Fingerprinter;
use crate::query::store::record::push_field;
use crate::rdf::canonical::push_term;
use crate::rdf::{Line, LineSink, Quad, Sink, Term};

const BATCH_BYTES: usize = 512 << 10;
const REMEMBERED_PREDICATES: usize = 1 << 14;

/// What the engine wants to hear of, besides matches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Watch {
    Nothing,
    /// How many triples have gone by.
    Progress,
    /// That, and where the graph changes.
    Graphs,
}

/// A graph after `FROM` or `FROM NAMED`.
#[derive(Default)]
pub(super) struct Chosen {
    is_default: bool,
    is_named: bool,
    pub is_seen: AtomicBool,
}

pub(super) struct Matcher {
    leaves: Arc<[Leaf]>,
    /// For each predicate of the query, its number in the hints and the leaves that want it.
    by_predicate: HashMap<String, (usize, Vec<usize>)>,
    any_predicate: Vec<usize>,
    /// The query's own data set, if it has one.
    pub chosen: Option<HashMap<String, Chosen>>,
    pub hints: Arc<Hints>,
    prints: Fingerprinter,
    pub watch: Watch,
}

impl Matcher {
    pub(super) fn new(leaves: &Arc<[Leaf]>, dataset: Option<&QueryDataset>, watch: Watch) -> Self {
        let (mut by_predicate, mut any_predicate, mut terms) = (HashMap::default(), Vec::new(), Vec::new());
        for (number, leaf) in leaves.iter().enumerate() {
            let wanted = match &leaf.wants[PREDICATE] {
                Want::Term(term) => std::slice::from_ref(term),
                Want::OneOf(terms) => terms,
                _ => {
                    any_predicate.push(number);
                    continue;
                }
            };
            for term in wanted {
                let (_, leaves) = by_predicate.entry(term.clone()).or_insert_with(|| {
                    terms.push(term.as_str());
                    (terms.len() - 1, Vec::new())
                });
                leaves.push(number);
            }
        }
        let chosen = dataset.map(|dataset| {
            let mut chosen = HashMap::<_, Chosen>::default();
            dataset.default.iter().for_each(|iri| chosen.entry(iri.to_string()).or_default().is_default = true);
            dataset.named.iter().flatten().for_each(|iri| chosen.entry(iri.to_string()).or_default().is_named = true);
            chosen
        });
        Self {
            leaves: leaves.clone(),
            by_predicate,
            any_predicate,
            chosen,
            hints: Hints::new(&terms).into(),
            prints: Fingerprinter::new(),
            watch,
        }
    }

    /// The only predicates that can match, if there are such.
    pub(super) fn predicates(&self) -> Option<HashSet<String>> {
        self.any_predicate.is_empty().then(|| self.by_predicate.keys().cloned().collect())
    }
}

/// One worker's use of the matcher.
pub(super) struct Collector<'m, W> {
    matcher: &'m Matcher,
    out: W,
    /// The graph that the whole input is, if it is one.
    graph: Option<Arc<str>>,
    /// The current page's graph.
    page: String,
    batch: Vec<u8>,
    record: Vec<u8>,
    key: Vec<u8>,
    spelled: Vec<u8>,
    passed: usize,
    /// The graph that this batch has last told of.
    told: Option<Vec<u8>>,
    pub other_predicates: HashSet<u64>,
}

impl<'m, W: Write> Collector<'m, W> {
    pub(super) fn new(matcher: &'m Matcher, graph: Option<Arc<str>>, out: W) -> Self {
        Self {
            matcher,
            out,
            graph,
            page: String::new(),
            batch: Vec::new(),
            record: Vec::new(),
            key: Vec::new(),
            spelled: Vec::new(),
            passed: 0,
            told: None,
            other_predicates: HashSet::default(),
        }
    }

    /// Makes a graph exist, though it may have no triples.
    pub(super) fn declare(&mut self, graph: &str) {
        let matcher = self.matcher;
        if self.enter(graph).1 {
            let listing = matcher.any_predicate.iter().filter(|&&number| matcher.leaves[number].lists_graphs);
            listing.for_each(|&number| self.try_leaf(number, &[b"", b"", b"", graph.as_bytes()]));
        }
    }

    /// Takes a line, on a thread that need not wait for its turn.
    pub(super) fn add_line(&mut self, line: &Line<'_>) -> io::Result<()> {
        self.take_line(line);
        self.send_if_full()
    }

    #[inline]
    fn take_line(&mut self, line: &Line<'_>) {
        let whole = self.graph.clone();
        let graph = whole.as_deref().or(line.graph()).unwrap_or_default();
        let places = self.enter(graph);
        self.take(
            line.predicate(),
            &[line.subject(), line.predicate(), line.object(), graph].map(str::as_bytes),
            places,
        );
    }

    pub(super) fn start_page(&mut self, address: &str) {
        let page = self.graph.as_deref().map_or_else(|| format!("<{address}>"), str::to_owned);
        self.declare(&page);
        self.page = page;
    }

    /// Says whether a quad of `graph` is in the default graph, and whether it is in a named one.
    #[inline]
    fn enter(&mut self, graph: &str) -> (bool, bool) {
        let places = match self.matcher.chosen.as_ref().map(|chosen| chosen.get(graph)) {
            None => (self.graph.is_none() || self.matcher.watch == Watch::Graphs, !graph.is_empty()),
            Some(None) => return (false, false),
            Some(Some(chosen)) => {
                if !chosen.is_seen.load(Relaxed) {
                    chosen.is_seen.store(true, Relaxed);
                }
                (chosen.is_default, chosen.is_named)
            }
        };
        if self.matcher.watch == Watch::Graphs && self.told.as_deref() != Some(graph.as_bytes()) {
            self.tell_progress();
            Event::Graph(graph.as_bytes()).push(&mut self.batch);
            self.told = Some(graph.into());
        }
        places
    }

    #[inline]
    fn take(&mut self, predicate: &str, quad: &[&[u8]; 4], (is_default, is_named): (bool, bool)) {
        let matcher = self.matcher;
        if !is_default && !is_named {
            return;
        }
        let leaves = match matcher.by_predicate.get(predicate) {
            Some((number, leaves)) => {
                matcher.hints.see(*number);
                leaves.as_slice()
            }
            None => {
                if matcher.hints.wants_others() {
                    self.see_other(predicate);
                }
                &[]
            }
        };
        for &number in leaves.iter().chain(&matcher.any_predicate) {
            if if matcher.leaves[number].wants.len() > GRAPH { is_named } else { is_default } {
                self.try_leaf(number, quad);
            }
        }
        self.passed += 1;
    }

    fn see_other(&mut self, predicate: &str) {
        if self.other_predicates.len() == REMEMBERED_PREDICATES {
            self.other_predicates.clear();
        }
        if self.other_predicates.insert(self.matcher.by_predicate.hasher().hash_one(predicate)) {
            self.matcher.hints.see_other(predicate);
        }
    }

    fn try_leaf(&mut self, number: usize, quad: &[&[u8]; 4]) {
        let leaf = &self.matcher.leaves[number];
        let fits = |(want, &term): (&Want, &&[u8])| match want {
            Want::Any => true,
            Want::Term(wanted) => wanted.as_bytes() == term,
            Want::OneOf(wanted) => wanted.binary_search_by(|wanted| wanted.as_bytes().cmp(term)).is_ok(),
            Want::NoneOf(unwanted) => unwanted.iter().all(|unwanted| unwanted.as_bytes() != term),
            Want::SameAs(position) => quad[*position] == term,
        };
        if !leaf.wants.iter().zip(quad).all(fits)
            || !leaf.filters.iter().all(|filter| filter.expression.test(quad, &Detached) == Some(true))
        {
            return;
        }
        self.record.clear();
        leaf.columns.iter().for_each(|&position| push_field(&mut self.record, quad[position]));
        for key in &leaf.keys {
            // An error is equal to nothing.
            let Some(value) = key.expression.evaluate(quad, &Detached) else { return };
            self.key.clear();
            push_equality_key(&mut self.key, &value);
            push_field(&mut self.record, &self.key);
        }
        let kept = self.record.len();
        leaf.counted.iter().for_each(|&position| push_field(&mut self.record, quad[position]));
        // One set holds the fingerprints of all leaves. An odd factor spreads their numbers over every bit.
        let print = self.matcher.prints.of(&self.record)
            ^ (number as u128).wrapping_mul(0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835);
        self.tell_progress();
        Event::Match(number, print, &self.record[..kept]).push(&mut self.batch);
    }

    #[inline]
    fn tell_progress(&mut self) {
        if self.matcher.watch != Watch::Nothing && self.passed > 0 {
            Event::Passed(std::mem::take(&mut self.passed)).push(&mut self.batch);
        }
    }

    fn send_if_full(&mut self) -> io::Result<()> {
        if self.batch.len() >= BATCH_BYTES { self.send() } else { Ok(()) }
    }

    pub(super) fn send(&mut self) -> io::Result<()> {
        self.tell_progress();
        // Even an empty batch is written, to learn whether the query goes on.
        let sent = self.out.write(&self.batch);
        self.batch.clear();
        self.batch.shrink_to(2 * BATCH_BYTES);
        self.record.shrink_to(BATCH_BYTES);
        self.told = None;
        sent.map(drop)
    }
}

impl<W: Write + Send> LineSink for Collector<'_, W> {
    #[inline]
    fn line(&mut self, line: &Line<'_>) -> io::Result<()> {
        self.take_line(line);
        Ok(())
    }

    fn is_ordered(&self) -> bool {
        true
    }

    fn is_full(&self) -> bool {
        self.batch.len() >= BATCH_BYTES
    }

    fn end_block(&mut self) -> io::Result<()> {
        self.send()
    }
}

/// Takes the triples of a page, all of which are in its graph.
impl<W: Write> Sink for Collector<'_, W> {
    fn quad(&mut self, quad: &Quad<'_>) -> io::Result<()> {
        let (mut spelled, page) = (std::mem::take(&mut self.spelled), std::mem::take(&mut self.page));
        spelled.clear();
        let is_own = self.graph.is_some() || self.matcher.watch == Watch::Graphs;
        let graph = quad.graph.filter(|graph| !is_own && *graph != Term::Iri(&page[1..page.len() - 1]));
        let ends = [Some(quad.subject), Some(Term::Iri(quad.predicate)), Some(quad.object), graph].map(|term| {
            term.inspect(|&term| push_term(&mut spelled, term));
            spelled.len()
        });
        let graph = if graph.is_some() { text_of(&spelled[ends[2]..]) } else { &page };
        let terms = [&spelled[..ends[0]], &spelled[ends[0]..ends[1]], &spelled[ends[1]..ends[2]], graph.as_bytes()];
        let places = self.enter(graph);
        self.take(text_of(terms[PREDICATE]), &terms, places);
        (self.spelled, self.page) = (spelled, page);
        self.send_if_full()
    }

    fn flush(&mut self) -> io::Result<()> {
        self.send()
    }
}
