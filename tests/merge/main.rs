//! `ntmerge`, and through it the readers and writers of RDF.

#[path = "../support/rdf.rs"]
mod rdf;
#[path = "../support/mod.rs"]
mod support;

mod bounds;
mod merging;
mod reading;
mod smushing;
mod suites;
mod writing;

use support::Outcome;

fn ntmerge(arguments: &[&str], stdin: impl AsRef<[u8]>) -> Outcome {
    support::run("ntmerge", arguments, stdin)
}

/// The distinct lines in byte order.
fn sort_unique<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    lines.into_iter().collect::<std::collections::BTreeSet<_>>().iter().flat_map(|line| [line, "\n"]).collect()
}

/// Canonical triples in no order, of which some are equal.
fn random_lines(seed: u64, count: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut line = || {
        let (subject, predicate, object) = (random.usize(..count / 4), random.usize(..3), random.usize(..4));
        format!("<http://example.org/resource/{subject}> <http://example.org/p{predicate}> \"é {object}\" .\n")
    };
    (0..count).map(|_| line()).collect()
}
