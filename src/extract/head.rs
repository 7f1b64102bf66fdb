//! What a page's head says without any syntax for data: its title, `meta` elements, position and links to RDF.
//!
//! The vocabulary is Any23's, and Dublin Core's where the page uses that.

use super::erdf::declared_prefix;
use super::limits::SCHEMA_LIMIT;
use super::path::new_elements;
use super::{Emitter, Extractor};
use crate::iri;
use crate::rdf::vocabulary::RDF_TYPE;
use crate::rdf::{Format, Term};
use crate::tree::{Attr, Node, Tag, Window};

const META: &str = "http://vocab.sindice.net/any23#";
const XHV: &str = "http://www.w3.org/1999/xhtml/vocab#";
const DC: &str = "http://purl.org/dc/elements/1.1/";
const DCTERMS: &str = "http://purl.org/dc/terms/";
const TITLE: &str = "http://purl.org/dc/terms/title";
const FORMAT: &str = "http://purl.org/dc/terms/format";
const SPATIAL: &str = "http://purl.org/dc/terms/spatial";
const POINT: &str = "http://www.w3.org/2003/01/geo/wgs84_pos#Point";
const LATITUDE: &str = "http://www.w3.org/2003/01/geo/wgs84_pos#lat";
const LONGITUDE: &str = "http://www.w3.org/2003/01/geo/wgs84_pos#long";
/// Older names for the media types of RDF.
const OLD_MEDIA_TYPES: [&str; 3] = ["text/rdf", "text/rdf+n3", "application/turtle"];
/// How many `<link rel="schema.PREFIX">` of a page count.
const SCHEMAS: usize = 64;

/// The bytes in one of them, prefix and namespace together.
const SCHEMA_BYTES: usize = 1 << 10;

/// One kind of statement in a head.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Names like `DC.title` on `meta` and `link`, by `<link rel="schema.DC">` or by custom.
    DublinCore,
    /// `ICBM` and `geo.position`.
    Geo,
    /// The title, other `meta` elements, and links to RDF.
    Rest,
}

/// The extractor for `title`, `meta` and `link`. Stray markup often ends a head early, so they count anywhere.
#[derive(Default)]
pub struct Head {
    only: Option<Part>,
    has_title: bool,
    has_position: bool,
    /// Prefixes in lower case, and their namespaces.
    schemas: Vec<(String, String)>,
}

impl Head {
    /// An extractor for one part alone.
    pub fn only(part: Part) -> Self {
        Self { only: Some(part), ..Self::default() }
    }

    fn wants(&self, part: Part) -> bool {
        self.only.is_none_or(|only| only == part)
    }

    fn declare_schema(&mut self, link: Node<'_>, out: &mut Emitter<'_>) -> Option<()> {
        let prefix = declared_prefix(link.attribute(Attr::Rel)?.trim_ascii())?;
        let namespace = out.url(link.attribute(Attr::Href)?, link)?;
        if self.schemas.len() < SCHEMAS && namespace.len() + prefix.len() <= SCHEMA_BYTES {
            self.schemas.push((prefix.to_ascii_lowercase(), namespace));
        } else {
            out.report.note(&SCHEMA_LIMIT, link, "a prefix was too long or one too many, and was dropped");
        }
        Some(())
    }

    /// The property for `DC.Title`, or for the refinement in `DC.Date.Created`.
    fn prefixed_property(&self, name: &str) -> Option<String> {
        let (prefix, local) = name.split_once('.')?;
        let prefix = prefix.to_ascii_lowercase();
        let declared = self.schemas.iter().find(|schema| schema.0 == prefix).map(|schema| schema.1.as_str());
        let namespace =
            declared.or_else(|| [("dc", DC), ("dcterms", DCTERMS)].iter().find(|it| it.0 == prefix).map(|it| it.1))?;
        let (namespace, local) = match (namespace, local.split_once('.')) {
            (DC, Some((_, refinement))) => (DCTERMS, refinement),
            (DC | DCTERMS, _) => (namespace, local),
            _ => return term(namespace, local),
        };
        let (first, rest) = local.split_at_checked(1)?;
        term(namespace, &(first.to_ascii_lowercase() + rest))
    }

    fn title(&mut self, element: Node<'_>, out: &mut Emitter<'_>) {
        let mut text = String::new();
        if !std::mem::replace(&mut self.has_title, true) && out.text(element, &mut text) {
            let title = text.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
            describe_page(element, TITLE, &title, out);
        }
    }

    fn meta(&mut self, element: Node<'_>, out: &mut Emitter<'_>) -> Option<()> {
        let name = element.attribute(Attr::Name).or(element.attribute(Attr::HttpEquiv))?.trim_ascii();
        let content = element.attribute(Attr::Content)?.trim_ascii();
        let (part, predicate) = match self.prefixed_property(name) {
            Some(predicate) => (Part::DublinCore, predicate),
            None => (Part::Rest, term(META, &name.to_ascii_lowercase())?),
        };
        if self.wants(part) {
            describe_page(element, &predicate, content, out);
        }
        let is_position = ["icbm", "geo.position"].iter().any(|known| known.eq_ignore_ascii_case(name));
        (is_position && self.wants(Part::Geo) && !self.has_position).then(|| self.position(element, content, out))?
    }

    fn position(&mut self, element: Node<'_>, content: &str, out: &mut Emitter<'_>) -> Option<()> {
        let (latitude, longitude) = content.split_once(';').or(content.split_once(','))?;
        let degrees = |text: &str, most: f64| text.trim().parse::<f64>().is_ok_and(|value| value.abs() <= most);
        self.has_position = degrees(latitude, 90.0) && degrees(longitude, 180.0);
        let point = self.has_position.then(|| out.blank(element, 0))?;
        out.triple(Term::Iri(out.address()), SPATIAL, point.term());
        out.triple(point.term(), RDF_TYPE, Term::Iri(POINT));
        out.string(point.term(), LATITUDE, latitude.trim(), None);
        out.string(point.term(), LONGITUDE, longitude.trim(), None);
        Some(())
    }

    fn link(&self, element: Node<'_>, out: &mut Emitter<'_>) -> Option<()> {
        let media_type = element.attribute(Attr::Type).unwrap_or_default().trim_ascii();
        let is_rdf = self.wants(Part::Rest)
            && (Format::from_media_type(media_type).is_some_and(|format| format != Format::Dot)
                || OLD_MEDIA_TYPES.iter().any(|old| old.eq_ignore_ascii_case(media_type)));
        let predicate = |relation: &str| match self.prefixed_property(relation) {
            Some(predicate) => self.wants(Part::DublinCore).then_some(predicate),
            None => is_rdf.then(|| term(XHV, &relation.to_ascii_lowercase()))?,
        };
        let mut predicates = element.attribute(Attr::Rel)?.split_ascii_whitespace().filter_map(predicate).peekable();
        let target = predicates.peek().and(element.attribute(Attr::Href)).and_then(|href| out.url(href, element))?;
        predicates.for_each(|predicate| out.triple(Term::Iri(out.address()), &predicate, Term::Iri(&target)));
        if is_rdf {
            out.string(Term::Iri(&target), FORMAT, media_type, None);
            out.string(
                Term::Iri(&target),
                TITLE,
                element.attribute(Attr::Title).filter(|title| !title.is_empty())?,
                None,
            );
        }
        Some(())
    }
}

fn describe_page(element: Node<'_>, predicate: &str, value: &str, out: &mut Emitter<'_>) {
    if !value.is_empty() {
        let language = out.language_of(element);
        out.string(Term::Iri(out.address()), predicate, value, language.as_deref());
    }
}

/// Any name is allowed here, so encoding it is no repair.
fn term(namespace: &str, name: &str) -> Option<String> {
    let joined = (!name.is_empty()).then(|| [namespace, name].concat())?;
    if iri::is_valid(&joined) { Some(joined) } else { Some(iri::mend(&joined)).filter(|iri| iri::is_valid(iri)) }
}

impl Extractor for Head {
    fn name(&self) -> &'static str {
        "head"
    }

    fn extract(&mut self, window: &Window<'_>, out: &mut Emitter<'_>) {
        if window.is_first() {
            *self = Self { only: self.only, ..Self::default() };
        }
        let elements: Vec<_> =
            new_elements(window).filter(|it| matches!(it.tag(), Tag::Title | Tag::Meta | Tag::Link)).collect();
        for &link in elements.iter().filter(|element| element.is(Tag::Link)) {
            self.declare_schema(link, out);
        }
        for element in elements {
            match element.tag() {
                Tag::Meta => self.meta(element, out).unwrap_or_default(),
                Tag::Link => self.link(element, out).unwrap_or_default(),
                _ if self.wants(Part::Rest) => self.title(element, out),
                _ => {}
            }
        }
    }
}
