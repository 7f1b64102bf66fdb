//! Which of a query's predicates never occurred, and what occurred instead.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::report::{Class, Kind, Position, Report};
use crate::sync::lock;

static UNSEEN_PREDICATE: Kind = Kind::new(Class::Hint, "unseen-predicate");

/// The most edits by which a near miss differs, apart from letter case.
const EDITS: usize = 2;
const SHOWN: usize = 3;
const LONGEST_COMPARED: usize = 300;
/// Near misses are sought for so many of a query's predicates.
const MOST_COMPARED: usize = 32;

pub(super) struct Hints {
    predicates: Vec<Predicate>,
    unseen: AtomicUsize,
}

struct Predicate {
    term: String,
    is_seen: AtomicBool,
    /// The least distance and then the least term, so that the order of reading makes no difference.
    nearest: Mutex<Option<(usize, String)>>,
}

impl Hints {
    pub(super) fn new(terms: &[&str]) -> Self {
        let predicate =
            |term: &&str| Predicate { term: term.to_string(), is_seen: false.into(), nearest: Mutex::default() };
        Self { predicates: terms.iter().map(predicate).collect(), unseen: terms.len().into() }
    }

    #[inline]
    pub(super) fn see(&self, number: usize) {
        let is_seen = &self.predicates[number].is_seen;
        if !is_seen.load(Relaxed) && !is_seen.swap(true, Relaxed) {
            self.unseen.fetch_sub(1, Relaxed);
        }
    }

    #[inline]
    pub(super) fn wants_others(&self) -> bool {
        self.unseen.load(Relaxed) > 0
    }

    /// Considers a predicate of the data that the query does not have.
    pub(super) fn see_other(&self, other: &str) {
        for predicate in self.predicates.iter().take(MOST_COMPARED).filter(|predicate| !predicate.is_seen.load(Relaxed))
        {
            if let Some(distance) = distance(&predicate.term, other) {
                let mut nearest = lock(&predicate.nearest);
                *nearest = nearest.take().into_iter().chain([(distance, other.to_owned())]).min();
            }
        }
    }

    /// Explains an empty result, if a predicate does.
    pub(super) fn report(&self, report: &mut Report) {
        let unseen = self.predicates.iter().filter(|predicate| !predicate.is_seen.load(Relaxed));
        let describe = |predicate: &Predicate| match &*lock(&predicate.nearest) {
            Some((_, nearest)) => format!("{} (did you mean {nearest}?)", predicate.term),
            None => predicate.term.clone(),
        };
        let mut unseen: Vec<_> = unseen.map(describe).collect();
        // Those with a near miss are the likelier mistakes.
        unseen.sort_by_key(|description| !description.ends_with(')'));
        if !unseen.is_empty() {
            let more = if unseen.len() > SHOWN { " and more" } else { "" };
            unseen.truncate(SHOWN);
            let message = format!("no results; the input never has the predicate {}{more}", unseen.join(" or "));
            report.note(&UNSEEN_PREDICATE, Position::Unknown, message);
        }
    }
}

/// How far apart two predicates are, if they are near. The same local name in another namespace is near too.
fn distance(wanted: &str, other: &str) -> Option<usize> {
    fn local_name(iri: &str) -> &str {
        iri.rsplit(['/', '#', ':']).next().unwrap_or_default()
    }
    let shares_name = local_name(wanted).eq_ignore_ascii_case(local_name(other));
    if other.len() > LONGEST_COMPARED || (!shares_name && wanted.len().abs_diff(other.len()) > EDITS) {
        return None;
    }
    let shared = wanted.chars().zip(other.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
    let edits = strsim::osa_distance(&wanted[shared..].to_ascii_lowercase(), &other[shared..].to_ascii_lowercase());
    let allowed = EDITS.min(local_name(wanted).len().div_ceil(4));
    (shares_name || edits <= allowed).then_some(edits)
}
