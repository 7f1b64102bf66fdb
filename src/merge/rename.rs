//! Replaces terms in lines when the replacements may not fit in memory.
//!
//! Lines are sorted by the term in question and read beside the sorted replacements. A filter
//! in memory lets most lines that have nothing to replace go straight to the result.

use std::io;

use xxhash_rust::xxh3::xxh3_64;

use super::printer::{Layout, read_record};
use crate::rdf::Line;
use crate::rdf::vocabulary::OWL_SAME_AS;
use crate::spill::{Duplicates, Sorted, Sorter};

const FILTER_LIMIT: usize = 8 << 20;

/// The places in a line, in the order in which they are dealt with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Subject,
    Object,
    /// A graph's IRI says where its triples came from, and stays; only blank nodes are replaced.
    Graph,
}

impl Place {
    /// The term at this place, and where it starts.
    fn term<'a>(self, line: &Line<'a>) -> (&'a str, usize) {
        match self {
            Self::Subject => (line.subject(), 0),
            Self::Object => (line.object(), line.triple().len() - line.object().len()),
            Self::Graph => {
                (line.graph().filter(|graph| graph.starts_with('_')).unwrap_or_default(), line.triple().len() + 1)
            }
        }
    }
}

/// One bit for each hash of a replaced term.
struct Filter(Vec<u8>);

impl Filter {
    fn place(&self, term: &[u8]) -> (usize, u8) {
        let hash = xxh3_64(term) as usize;
        (hash / 8 % self.0.len(), 1 << (hash % 8))
    }

    fn may_hold(&self, term: &str) -> bool {
        term.starts_with(['<', '_']) && {
            let (at, bit) = self.place(term.as_bytes());
            self.0[at] & bit != 0
        }
    }
}

/// Where lines go next.
struct Router {
    filter: Filter,
    /// Lines after their object or graph and a space.
    waiting: Vec<(Place, Sorter)>,
    result: Sorter,
    layout: Layout,
}

impl Router {
    fn route(&mut self, line: &Line<'_>) -> io::Result<()> {
        for (place, sorter) in &mut self.waiting {
            let (term, _) = place.term(line);
            if self.filter.may_hold(term) {
                return sorter.push_parts(&[term.as_bytes(), b" ", line.text().as_bytes()]);
            }
        }
        // That a thing is itself is all that remains of a link between two of its names.
        if line.subject() == line.object() && line.predicate().trim_matches(['<', '>']) == OWL_SAME_AS {
            return Ok(());
        }
        self.layout.record(line, |parts| self.result.push_parts(parts))
    }
}

pub(super) struct Renames {
    /// The old term, a space and the new one.
    pairs: Sorter,
    router: Router,
}

impl Renames {
    pub(super) fn new(layout: Layout, memory: usize) -> Self {
        let sorter = |sixteenths: usize| Sorter::new(memory / 16 * sixteenths, Duplicates::Drop);
        let filter = Filter(vec![0; (memory / 16).clamp(1, FILTER_LIMIT)]);
        let waiting = vec![(Place::Object, sorter(3)), (Place::Graph, sorter(1))];
        Self { pairs: sorter(3), router: Router { filter, waiting, result: sorter(8), layout } }
    }

    /// Has `new` take the place of `old`, which lives on in an `owl:sameAs` if it is an IRI.
    pub(super) fn add(&mut self, old: &[u8], new: &[u8]) -> io::Result<()> {
        let Router { filter, result, layout, .. } = &mut self.router;
        let (at, bit) = filter.place(old);
        filter.0[at] |= bit;
        if old.starts_with(b"<") {
            let link = [new, b" <", OWL_SAME_AS.as_bytes(), b"> ", old, b" .\n"].concat();
            layout.record(&read_record(&link)?, |parts| result.push_parts(parts))?;
        }
        self.pairs.push_parts(&[old, b" ", new])
    }

    /// Renames all in `lines`, which are sorted and so in the order of their subjects.
    pub(super) fn apply(self, mut lines: Sorted) -> io::Result<Sorted> {
        let (mut pairs, mut router, mut place) = (self.pairs.finish()?, self.router, Place::Subject);
        loop {
            replace(place, lines, &mut pairs, &mut router)?;
            if router.waiting.is_empty() {
                return router.result.finish();
            }
            let (next, sorter) = router.waiting.remove(0);
            (place, lines) = (next, sorter.finish()?);
        }
    }
}

fn split_at_space(record: &[u8]) -> (&[u8], &[u8]) {
    memchr::memchr(b' ', record).map_or((record, &[]), |at| (&record[..at], &record[at + 1..]))
}

fn replace(place: Place, mut lines: Sorted, pairs: &mut Sorted, router: &mut Router) -> io::Result<()> {
    let mut renamed = Vec::new();
    pairs.rewind();
    pairs.next()?;
    while let Some(record) = lines.next()? {
        let line = read_record(if place == Place::Subject { record } else { split_at_space(record).1 })?;
        let (term, start) = place.term(&line);
        while pairs.current().is_some_and(|pair| split_at_space(pair).0 < term.as_bytes()) {
            pairs.next()?;
        }
        match pairs.current().map(split_at_space) {
            Some((old, new)) if old == term.as_bytes() => {
                let text = line.text().as_bytes();
                renamed.clear();
                [&text[..start], new, &text[start + old.len()..]]
                    .into_iter()
                    .for_each(|part| renamed.extend_from_slice(part));
                router.route(&read_record(&renamed)?)?;
            }
            _ => router.route(&line)?,
        }
    }
    Ok(())
}
