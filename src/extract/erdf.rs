//! Embedded RDF.
//!
//! Where the specification's text, its examples and its stylesheet disagree, the text wins.

use hashbrown::HashMap;

use super::limits::SCHEMA_LIMIT;
use super::{Emitter, Extractor};
use crate::rdf::Term;
use crate::rdf::vocabulary::{RDF_TYPE, RDFS_LABEL};
use crate::report::{Class, Kind};
use crate::tree::limits::WINDOW_LIMIT;
use crate::tree::{Attr, Node, Tag, Window};

/// The profile that switches Embedded RDF on.
pub const PROFILE: &str = "http://purl.org/NET/erdf/profile";
/// The bytes in a page's prefixes and their namespaces. Further declarations are dropped.
const SCHEMA_BYTES: usize = 1 << 20;
/// The bytes in one prefix. A longer one is dropped.
const PREFIX_BYTES: usize = 64;

static MISSING_PROFILE: Kind = Kind::new(Class::Hint, "erdf-without-profile");

/// The extractor for Embedded RDF.
#[derive(Default)]
pub struct Erdf {
    is_forced: bool,
    has_profile: bool,
    has_reported: bool,
    /// Whether an earlier window had some of the body.
    has_seen_body: bool,
    schemas: Schemas,
}

impl Erdf {
    /// An extractor that also reads pages without the profile.
    pub fn forced() -> Self {
        Self { is_forced: true, ..Self::default() }
    }
}

impl Extractor for Erdf {
    fn name(&self) -> &'static str {
        "erdf"
    }

    fn extract(&mut self, window: &Window<'_>, out: &mut Emitter<'_>) {
        if window.is_first() {
            *self = Self { is_forced: self.is_forced, ..Self::default() };
        }
        let sections = || window.root().into_iter().flat_map(Node::children);
        let head = sections().find(|node| node.is(Tag::Head));
        self.has_profile |=
            head.and_then(|head| head.attribute(Attr::Profile)).is_some_and(|list| list.contains(PROFILE));
        let is_on = self.is_forced || self.has_profile;

        if window.values_of(Attr::Rel).any(|rel| declared_prefixes(rel).next().is_some()) {
            for link in window.elements().filter(|element| element.is(Tag::Link) && !element.is_carried()) {
                if self.schemas.declare(link, is_on, out) && is_on && self.has_seen_body {
                    out.report.note(&WINDOW_LIMIT, link, "a schema link came too late for the names before it");
                }
            }
        }
        self.has_seen_body = self.has_seen_body || (!window.is_last() && sections().any(|node| node.is(Tag::Body)));
        if self.schemas.namespaces.is_empty() {
            return;
        }
        if is_on {
            let page = out.base().without_fragment();
            Walk { schemas: &self.schemas, page, head, subjects: Vec::new(), out }.run(window);
        } else if !self.has_reported
            && let Some(element) = window.elements().find(|&element| self.schemas.is_used_by(element))
        {
            self.has_reported = true;
            let message = "a page looks like Embedded RDF but lacks its profile; erdf --force reads such pages";
            out.report.note(&MISSING_PROFILE, element, message);
        }
    }
}

/// A page's prefixes, in lower case, and their namespaces.
#[derive(Default)]
struct Schemas {
    namespaces: HashMap<Vec<u8>, String>,
    size: usize,
}

impl Schemas {
    /// Takes a link's declarations, and says whether any was new. A page that is off needs no namespaces.
    fn declare(&mut self, link: Node<'_>, is_on: bool, out: &mut Emitter<'_>) -> bool {
        let Some((rel, href)) = link.attribute(Attr::Rel).zip(link.attribute(Attr::Href)) else { return false };
        let count = self.namespaces.len();
        for prefix in declared_prefixes(rel).map(|prefix| prefix.as_bytes().to_ascii_lowercase()) {
            if self.namespaces.contains_key(&prefix) {
                continue;
            }
            if prefix.len() > PREFIX_BYTES || self.size > SCHEMA_BYTES {
                out.report.note(&SCHEMA_LIMIT, link, "a prefix was too long or one too many, and was dropped");
                break;
            }
            let Some(namespace) = (if is_on { out.url(href, link) } else { Some(String::new()) }) else { break };
            self.size += size_of::<(Vec<u8>, String)>() + prefix.len() + namespace.len();
            self.namespaces.insert(prefix, namespace);
        }
        self.namespaces.len() > count
    }

    /// The namespace and local part of `prefix-local` or `prefix.local`. The shortest declared prefix counts.
    fn split<'t>(&self, token: &'t str) -> Option<(&str, &'t str)> {
        let mut prefix = [0; PREFIX_BYTES + 1];
        for (index, byte) in token.bytes().take(prefix.len()).enumerate() {
            if matches!(byte, b'-' | b'.')
                && let Some(namespace) = self.namespaces.get(&prefix[..index])
            {
                return Some((&**namespace, &token[index + 1..])).filter(|(_, local)| !local.is_empty());
            }
            prefix[index] = byte.to_ascii_lowercase();
        }
        None
    }

    fn is_used_by(&self, element: Node<'_>) -> bool {
        let name = if element.is(Tag::Meta) { Attr::Name } else { Attr::Class };
        let mut tokens = [name, Attr::Rel, Attr::Rev].into_iter().flat_map(|attribute| tokens(element, attribute));
        tokens.any(|token| {
            declared_prefix(token).is_none() && self.split(token.strip_prefix('-').unwrap_or(token)).is_some()
        })
    }
}

/// An element that is the subject of its descendants.
struct Subject<'w> {
    element: Node<'w>,
    /// Resolved on first use, since most links and IDs are never used. `Some(None)` if it is no IRI.
    iri: Option<Option<String>>,
}

/// The walk over one window. Open elements are in every window, so nothing else needs to last.
struct Walk<'a, 'w, 'o> {
    schemas: &'a Schemas,
    page: &'a str,
    head: Option<Node<'w>>,
    subjects: Vec<Subject<'w>>,
    out: &'a mut Emitter<'o>,
}

impl<'w> Walk<'_, 'w, '_> {
    fn run(mut self, window: &'w Window<'w>) {
        for element in window.elements() {
            while self.subjects.pop_if(|subject| !subject.element.contains(element)).is_some() {}
            let is_in_head = self.head.is_some_and(|head| head.contains(element));
            match element.tag() {
                _ if element.is_carried() => {}
                Tag::Meta if is_in_head => self.meta(element),
                Tag::Link if is_in_head => _ = self.relations(element, None),
                _ if is_in_head => {}
                _ => self.body_element(element),
            }
            if !element.is_empty() && (href_of(element).is_some() || id_of(element).is_some()) {
                self.subjects.push(Subject { element, iri: None });
            }
        }
    }

    fn meta(&mut self, meta: Node<'_>) {
        let Some(content) = meta.attribute(Attr::Content) else { return };
        for token in tokens(meta, Attr::Name) {
            if let Some(property) = self.expand(token, meta) {
                self.out.triple(Term::Iri(self.page), &property, Term::string(content));
            }
        }
    }

    fn body_element(&mut self, element: Node<'w>) {
        let nearest = self.subjects.len().checked_sub(1);
        if href_of(element).is_some()
            && let Some(target) = self.relations(element, nearest)
            && let Some(label) = self.literal(element).filter(|label| !label.is_empty())
        {
            self.out.triple(Term::Iri(&target), RDFS_LABEL, Term::string(&label));
        }
        let source = element.attribute(Attr::Src).filter(|_| element.is(Tag::Img));
        let is_resource = source.is_some() || (href_of(element).is_none() && id_of(element).is_some());
        let (mut own, mut value) = (None, None);
        for token in tokens(element, Attr::Class) {
            let Some(name) = self.expand(token.strip_prefix('-').unwrap_or(token), element) else { continue };
            if token.starts_with('-') {
                if let Some(own) = own.get_or_insert_with(|| self.identify(element)) {
                    self.out.triple(Term::Iri(own), RDF_TYPE, Term::Iri(&name));
                }
                continue;
            }
            let value = value.get_or_insert_with(|| match source {
                Some(source) => self.out.url(source, element),
                None if is_resource => self.identify(element),
                None => self.literal(element),
            });
            if let Some((subject, value)) = self.subject(nearest).zip(value.as_deref()) {
                self.out.triple(
                    Term::Iri(&subject),
                    &name,
                    if is_resource { Term::Iri(value) } else { Term::string(value) },
                );
            }
        }
    }

    /// States the `rel` and `rev` of a link. Returns its target if `rel` stated anything.
    fn relations(&mut self, link: Node<'_>, subject: Option<usize>) -> Option<String> {
        let href = link.attribute(Attr::Href)?;
        let (mut ends, mut has_rel) = (None, false);
        for attribute in [Attr::Rel, Attr::Rev] {
            for token in tokens(link, attribute).filter(|token| declared_prefix(token).is_none()) {
                let Some(property) = self.expand(token, link) else { continue };
                let (from, to) = match ends {
                    Some(ref ends) => ends,
                    None => &*ends.insert((self.subject(subject)?, self.out.url(href, link)?)),
                };
                let (from, to) = if attribute == Attr::Rel { (from, to) } else { (to, from) };
                self.out.triple(Term::Iri(from), &property, Term::Iri(to));
                has_rel |= attribute == Attr::Rel;
            }
        }
        ends.filter(|_| has_rel).map(|(_, target)| target)
    }

    fn expand(&mut self, token: &str, element: Node<'_>) -> Option<String> {
        let (namespace, local) = self.schemas.split(token)?;
        self.out.afford(namespace.len()).then(|| self.out.iri_against(None, &[namespace, local].concat(), element))?
    }

    /// The IRI of one of the open subjects, or the page's.
    fn subject(&mut self, index: Option<usize>) -> Option<String> {
        if let Some(index) = index.filter(|&index| self.subjects[index].iri.is_none()) {
            self.subjects[index].iri = Some(self.identify(self.subjects[index].element));
        }
        let iri = index.map_or(Some(self.page), |index| self.subjects[index].iri.as_ref()?.as_deref())?;
        self.out.afford(iri.len()).then(|| iri.to_owned())
    }

    /// What an element stands for: an anchor's target, or else its own ID.
    fn identify(&mut self, element: Node<'_>) -> Option<String> {
        match href_of(element) {
            Some(href) => self.out.url(href, element),
            None => self.out.url(&["#", id_of(element)?].concat(), element),
        }
    }

    fn literal(&mut self, element: Node<'_>) -> Option<String> {
        let mut text = String::new();
        element.attribute(Attr::Title).map(str::to_owned).or_else(|| self.out.text(element, &mut text).then_some(text))
    }
}

fn tokens(element: Node<'_>, attribute: Attr) -> impl Iterator<Item = &str> {
    element.attribute(attribute).unwrap_or_default().split_ascii_whitespace()
}

fn href_of(element: Node<'_>) -> Option<&str> {
    element.is(Tag::A).then(|| element.attribute(Attr::Href))?
}

fn id_of(element: Node<'_>) -> Option<&str> {
    element.attribute(Attr::Id).filter(|id| !id.is_empty())
}

fn declared_prefixes(rel: &str) -> impl Iterator<Item = &str> {
    rel.split_ascii_whitespace().filter_map(declared_prefix)
}

/// The prefix in `schema.PREFIX`.
pub(super) fn declared_prefix(token: &str) -> Option<&str> {
    let (start, prefix) = token.split_at_checked("schema.".len())?;
    (start.eq_ignore_ascii_case("schema.") && !prefix.is_empty()).then_some(prefix)
}
