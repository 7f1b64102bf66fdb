//! The scutter: a polite crawler that follows RDF to more RDF.
//!
//! It goes breadth first, a level at a time, so what is reached does not depend on which server is
//! fastest. The frontier is on disk. The schedule holds a part of one level in memory and hands out
//! its URLs host by host. What one URL came to is a visit, which is written whole or not at all,
//! and which the state can give again.

mod augment;
mod census;
mod courier;
mod fate;
mod findings;
mod frontier;
mod ledger;
mod links;
mod manners;
mod reading;
mod schedule;
mod scope;
mod seen;
mod start;
mod state;
mod task;
mod visit;
mod workers;

use std::io;
use std::path::PathBuf;
use std::time::Duration;

pub use scope::Allowance;

use crate::input::Sources;
use crate::rdf::Sink;
use crate::report::Report;
use crate::selection::Selection;
use crate::web::Fetcher;

/// How far and how fast to crawl.
#[derive(Clone)]
pub(crate) struct Options {
    /// How many links from the start are followed. Redirects do not count.
    pub depth: u32,
    /// How many documents are requested.
    pub max_pages: u64,
    /// If there are any, the crawl stays on these and on the hosts that it starts from.
    pub allowed: Vec<Allowance>,
    /// The pause after each request to a host.
    pub delay: Duration,
    /// How many hosts are asked at once.
    pub connections: usize,
    /// How many documents are parsed at once.
    pub jobs: usize,
    /// A folder that keeps all visits, so that a crawl can go on after it was killed.
    pub state: Option<PathBuf>,
    /// What to extract from pages.
    pub selection: Selection,
}

/// Crawls from the URLs and blogroll files in `start`, and gives `sink` each document's triples in its own graph.
///
/// `augmented` gets the blogroll, with an `rdfs:seeAlso` for each link to RDF on its weblogs.
pub(crate) fn crawl(
    start: Sources,
    options: &Options,
    fetcher: &Fetcher,
    sink: &mut (dyn Sink + Send),
    augmented: Option<&mut dyn Sink>,
    report: &mut Report,
) -> io::Result<()> {
    let mut ledger = ledger::Ledger::new(options, sink, augmented.is_some(), report.fork());
    let manners = manners::Manners::impose(fetcher, options.delay, report.fork());
    let outcome = start::read(start, options, fetcher, &mut ledger)
        .and_then(|()| options.state.as_deref().map_or(Ok(()), |folder| ledger.resume(folder)))
        .and_then(|()| workers::run(&mut ledger, options, fetcher, &manners))
        .and_then(|()| ledger.finish(augmented));
    report.absorb(ledger.report);
    report.absorb(manners.take_report());
    outcome
}
