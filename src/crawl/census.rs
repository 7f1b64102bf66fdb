//! The closing summary: how many documents had each trait.

use std::fmt::{self, Display};

#[derive(Clone, Copy)]
pub(super) enum Trait {
    Read,
    PageWithRdfLinks,
    Foaf,
    NotFound,
    MovedFeed,
    BrokenEncoding,
    Rss2BehindRdfLink,
    AtomBehindRdfLink,
    RdfNotRss,
    /// A start that lists feeds. It is not counted.
    Blogroll,
}

/// In the order of [`Trait`].
const LABELS: [&str; 9] = [
    "documents read",
    "pages with RDF links",
    "FOAF files",
    "404s",
    "feeds that moved",
    "XML broken by encoding",
    "RSS 2.0 behind an RDF link",
    "Atom behind an RDF link",
    "RDF that is not RSS",
];

/// The traits of one document. The state stores these bits.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits(pub u32);

impl Traits {
    pub fn set(&mut self, which: Trait, holds: bool) {
        self.0 |= u32::from(holds) << which as u32;
    }

    pub fn has(self, which: Trait) -> bool {
        self.0 >> which as u32 & 1 == 1
    }
}

#[derive(Default)]
pub(super) struct Census([u64; LABELS.len()]);

impl Census {
    pub fn add(&mut self, traits: Traits) {
        self.0.iter_mut().enumerate().for_each(|(bit, count)| *count += u64::from(traits.0 >> bit & 1));
    }
}

impl Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts: Vec<_> = self.0.iter().zip(LABELS).map(|(count, label)| format!("{count} {label}")).collect();
        write!(f, "census: {}", counts.join(", "))
    }
}
