//! Gathers one document's quads and links, and notices what kind of document it is.

use std::collections::HashSet;
use std::io::{self, Write};

use url::Url;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::task::{Role, Task};
use super::visit::{Entries, Entry};
use crate::rdf::canonical::push_quad;
use crate::rdf::vocabulary::{RDF_TYPE, RDFS_SEE_ALSO};
use crate::rdf::{GlobalLabel, Quad, Sink, Term};
use crate::report::{Class, Kind, Position, Report};
use crate::web::public_form;

const FOAF: &str = "http://xmlns.com/foaf/0.1/";
/// The namespaces of RSS 1.0 and of RSS 0.90 before it.
const RSS: [&str; 2] = ["http://purl.org/rss/1.0/", "http://my.netscape.com/rdf/simple/0.9/"];
/// Longer URLs are not followed.
pub(super) const URL_LIMIT: usize = 8 << 10;

static LONG_URL: Kind = Kind::new(Class::Limit, "crawl-url-limit");

/// A document gives more entries than it may.
#[derive(Debug, thiserror::Error)]
#[error("too many findings")]
pub(super) struct Overflow;

pub(super) struct Findings {
    pub entries: Entries,
    pub triples: u64,
    pub has_foaf: bool,
    /// Whether it says whom somebody knows, or whom it is about, as a blogroll does not.
    pub is_personal: bool,
    pub has_links: bool,
    /// The role of the objects of `rdfs:seeAlso`.
    pub see_also: Role,
    /// The most bytes of entries. Past it, the sink fails with [`Overflow`].
    pub limit: u64,
    graph: String,
    depth: u32,
    label_seed: u64,
    long_urls: u64,
    /// Hashes of the subjects that are channels.
    channels: HashSet<u64>,
    /// Each `rss:link`, with the hash of its subject as `via`. Items have them too, and the channel may come last.
    rss_links: Entries,
    has_rss_link: bool,
    has_items: bool,
    line: Vec<u8>,
}

impl Findings {
    /// For the document at `graph`. Documents that differ in address or `version` share no blank node.
    pub fn new(graph: String, version: &[u8], depth: u32) -> Self {
        Self {
            entries: Entries::new(),
            triples: 0,
            has_foaf: false,
            is_personal: false,
            has_links: false,
            see_also: Role::SeeAlso,
            limit: u64::MAX,
            label_seed: xxh3_128_with_seed(version, xxh3_64(graph.as_bytes())) as u64,
            graph,
            depth,
            long_urls: 0,
            channels: HashSet::new(),
            rss_links: Entries::new(),
            has_rss_link: false,
            has_items: false,
            line: Vec::new(),
        }
    }

    pub fn link(&mut self, reference: &str, role: Role) -> io::Result<()> {
        self.has_links = true;
        self.task(reference, role).map_or(Ok(()), |link| self.add_link(&link))
    }

    fn task(&self, reference: &str, role: Role) -> Option<Task> {
        let url = Url::parse(reference).or_else(|_| Url::parse(&self.graph)?.join(reference)).ok()?;
        Some(Task::new(public_form(&url), role, self.depth.saturating_add(1)))
    }

    fn add_link(&mut self, link: &Task) -> io::Result<()> {
        if link.url.as_str().len() > URL_LIMIT {
            self.long_urls += 1;
            return Ok(());
        }
        self.entries.add_link(link)
    }

    /// Links to the sites of the RSS channels that were described.
    pub fn link_to_sites(&mut self) -> io::Result<()> {
        if self.rss_links.length() == 0 {
            return Ok(());
        }
        std::mem::replace(&mut self.rss_links, Entries::new()).for_each(|entry| match entry {
            Entry::Link(link) if self.channels.contains(&(link.via[0] as u64)) => {
                self.has_links = true;
                self.add_link(&Task { via: Vec::new(), ..link })
            }
            _ => Ok(()),
        })
    }

    /// Notes the links that are too long to follow.
    pub fn note_limits(&self, report: &mut Report) {
        for _ in 0..self.long_urls {
            report.note(&LONG_URL, Position::Unknown, format_args!("a link of over {URL_LIMIT} bytes is not followed"));
        }
    }

    /// Blogrolls and FOAF files name channels too, but give neither their items nor a link of their own.
    pub fn is_feed(&self) -> bool {
        self.has_items || (self.channels.len() == 1 && self.has_rss_link && !self.has_foaf)
    }

    fn notice(&mut self, quad: &Quad<'_>) -> io::Result<()> {
        let text = |term| match term {
            Term::Iri(text) | Term::Blank(text) => text,
            Term::Literal(literal) => literal.value.trim(),
        };
        let is_rss = |iri: &str, name| RSS.iter().any(|namespace| iri.strip_prefix(namespace) == Some(name));
        let subject = || xxh3_64(text(quad.subject).as_bytes());
        let object = text(quad.object);
        match (quad.predicate, quad.object) {
            (predicate, _) if is_rss(predicate, "items") => self.has_items = true,
            (_, Term::Blank(_)) => {}
            (RDFS_SEE_ALSO, Term::Iri(_)) => return self.link(object, self.see_also),
            (RDFS_SEE_ALSO, _) if object.starts_with("http") && object.contains("://") => {
                return self.link(object, self.see_also);
            }
            (RDF_TYPE, _) if is_rss(object, "channel") => {
                self.channels.insert(subject());
            }
            (RDF_TYPE, _) => {
                self.has_foaf |= matches!(
                    object.strip_prefix(FOAF),
                    Some("Person" | "Agent" | "Group" | "Organization" | "PersonalProfileDocument")
                );
            }
            (predicate, _) if is_rss(predicate, "link") => {
                self.has_rss_link = true;
                if let Some(link) = self.task(object, Role::Site) {
                    self.rss_links.add_link(&Task { via: vec![subject().into()], ..link })?;
                }
            }
            _ => {}
        }
        let property = quad.predicate.strip_prefix(FOAF);
        self.is_personal |= matches!(property, Some("knows" | "primaryTopic"));
        self.has_foaf |= matches!(property, Some("knows" | "name" | "mbox" | "mbox_sha1sum"));
        Ok(())
    }
}

impl Sink for Findings {
    /// A document speaks only for itself, so its own graph names and even its global labels are replaced.
    fn quad(&mut self, quad: &Quad<'_>) -> io::Result<()> {
        let label = |term| match term {
            Term::Blank(label) => Some(GlobalLabel::new(xxh3_128_with_seed(label.as_bytes(), self.label_seed))),
            _ => None,
        };
        let (subject, object) = (label(quad.subject), label(quad.object));
        let own = Quad {
            subject: subject.as_ref().map_or(quad.subject, GlobalLabel::term),
            predicate: quad.predicate,
            object: object.as_ref().map_or(quad.object, GlobalLabel::term),
            graph: Some(Term::Iri(&self.graph)),
        };
        self.line.clear();
        push_quad(&mut self.line, &own);
        if self.entries.length() + self.line.len() as u64 > self.limit {
            return Err(io::Error::other(Overflow));
        }
        self.entries.write_all(&self.line)?;
        self.triples += 1;
        self.notice(quad)
    }
}
