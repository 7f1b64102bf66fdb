//! `--augmented`: the blogroll again, with an `rdfs:seeAlso` for each discovery.
//!
//! Entries may share a feed or a page, which is visited only once. So the steps of the crawl are
//! kept in a file and traced at the end. Memory grows with the blogroll, not with the crawl.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};

use url::Url;

use super::census::Trait;
use super::task::{Role, Task};
use super::visit::{Entries, Entry, Visit};
use crate::iri::Base;
use crate::rdf::canonical::parse_resource;
use crate::rdf::vocabulary::RDFS_SEE_ALSO;
use crate::rdf::{Line, Quad, Sink, Term};

pub(super) struct Augmenter {
    blogroll: Entries,
    /// The subjects in the blogroll, in canonical form, that lead to each URL.
    owners: HashMap<u128, BTreeSet<String>>,
    /// Redirects, and links from feeds to sites and from pages to RDF. Each ends its `via` with where it is from.
    steps: Entries,
}

impl Augmenter {
    pub fn new() -> Self {
        Self { blogroll: Entries::new(), owners: HashMap::new(), steps: Entries::new() }
    }

    /// A start that is no blogroll stands for itself.
    pub fn take_visit(&mut self, visit: &Visit) {
        let is_own_entry = visit.task.role == Role::Start && visit.traits.has(Trait::Read);
        if let Some(iri) =
            Base::mended(&visit.task.name()).filter(|_| is_own_entry && !visit.traits.has(Trait::Blogroll))
        {
            self.owners.entry(visit.task.fingerprint()).or_default().insert(format!("<{}>", iri.as_str()));
        }
    }

    pub fn take_blogroll_line(&mut self, line: &Line<'_>) -> io::Result<()> {
        let mut scratch = String::new();
        if let Quad { predicate: RDFS_SEE_ALSO, object: Term::Iri(feed), .. } = line.quad(&mut scratch)
            && let Ok(feed) = Url::parse(feed)
        {
            let feed = Task::new(feed, Role::Listed, 0).fingerprint();
            self.owners.entry(feed).or_default().insert(line.subject().to_owned());
        }
        writeln!(self.blogroll, "{} {} {} .", line.subject(), line.predicate(), line.object())
    }

    pub fn take_link(&mut self, from: &Task, link: &Task) -> io::Result<()> {
        let role = match link.role {
            // The target of a redirect is passed through like a site.
            _ if !link.via.is_empty() => Role::Site,
            Role::Site | Role::Discovered => link.role,
            _ => return Ok(()),
        };
        self.steps.add_link(&Task { role, via: vec![from.fingerprint()], ..link.clone() })
    }

    pub fn write(mut self, sink: &mut dyn Sink) -> io::Result<()> {
        let (mut discoveries, mut has_spread) = (BTreeSet::new(), true);
        while std::mem::take(&mut has_spread) {
            self.steps.for_each(|step| {
                let Entry::Link(step) = step else { return Ok(()) };
                for owner in self.owners.get(&step.via[0]).cloned().unwrap_or_default() {
                    match step.role {
                        Role::Discovered => drop(discoveries.insert((owner, step.name(), step.fingerprint()))),
                        _ => has_spread |= self.owners.entry(step.fingerprint()).or_default().insert(owner),
                    }
                }
                Ok(())
            })?;
        }
        let mut scratch = String::new();
        self.blogroll.for_each(|entry| match entry {
            Entry::Quad(line) => sink.quad(&line.quad(&mut scratch)),
            Entry::Link(_) => Ok(()),
        })?;
        for (owner, url, fingerprint) in &discoveries {
            // A page that links back to the feed that led to it tells nothing new.
            let is_known = self.owners.get(fingerprint).is_some_and(|owners| owners.contains(owner));
            if let Some(iri) = Base::mended(url).filter(|_| !is_known && url.starts_with("http")) {
                let (subject, object) = (parse_resource(owner), Term::Iri(iri.as_str()));
                sink.quad(&Quad { subject, predicate: RDFS_SEE_ALSO, object, graph: None })?;
            }
        }
        Ok(())
    }
}
