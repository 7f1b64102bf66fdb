//! What a page's head says without any syntax for data: its title, `meta` elements, position and links to RDF.
//!
//! The vocabulary is Any23's.

use super::path::new_elements;
use super::{Emitter, Extractor};
use crate::rdf::vocabulary::RDF_TYPE;
use crate::rdf::{Format, Term, iri};
use crate::tree::{Attr, Node, Tag, Window};

const META: &str = "http://vocab.sindice.net/any23#";
const XHV: &str = "http://www.w3.org/1999/xhtml/vocab#";
const TITLE: &str = "http://purl.org/dc/terms/title";
const FORMAT: &str = "http://purl.org/dc/terms/format";
const SPATIAL: &str = "http://purl.org/dc/terms/spatial";
const POINT: &str = "http://www.w3.org/2003/01/geo/wgs84_pos#Point";
const LATITUDE: &str = "http://www.w3.org/2003/01/geo/wgs84_pos#lat";
const LONGITUDE: &str = "http://www.w3.org/2003/01/geo/wgs84_pos#long";
/// Older names for the media types of RDF.
const OLD_MEDIA_TYPES: [&str; 3] = ["text/rdf", "text/rdf+n3", "application/turtle"];

/// The extractor for `title`, `meta` and `link`. Stray markup often ends a head early, so they count anywhere.
#[derive(Default)]
pub struct Head {
    has_title: bool,
    has_position: bool,
}

impl Head {
    fn title(&mut self, element: Node<'_>, out: &mut Emitter<'_>) {
        let mut text = String::new();
        if !std::mem::replace(&mut self.has_title, true) && out.text(element, &mut text) {
            let title = text.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
            describe_page(element, TITLE, &title, out);
        }
    }

    fn meta(&mut self, element: Node<'_>, out: &mut Emitter<'_>) -> Option<()> {
        let name =
            element.attribute(Attr::Name).or(element.attribute(Attr::HttpEquiv))?.trim_ascii().to_ascii_lowercase();
        let content = element.attribute(Attr::Content)?.trim_ascii();
        describe_page(element, &term(META, &name)?, content, out);
        if matches!(&*name, "icbm" | "geo.position") && !self.has_position {
            let (latitude, longitude) = content.split_once([',', ';'])?;
            let degrees = |text: &str, most: f64| text.trim().parse::<f64>().is_ok_and(|value| value.abs() <= most);
            self.has_position = degrees(latitude, 90.0) && degrees(longitude, 180.0);
            let point = self.has_position.then(|| out.blank(element, 0))?;
            out.triple(Term::Iri(out.address()), SPATIAL, point.term());
            out.triple(point.term(), RDF_TYPE, Term::Iri(POINT));
            out.string(point.term(), LATITUDE, latitude.trim(), None);
            out.string(point.term(), LONGITUDE, longitude.trim(), None);
        }
        Some(())
    }

    fn link(element: Node<'_>, out: &mut Emitter<'_>) -> Option<()> {
        let media_type = element.attribute(Attr::Type)?.trim_ascii();
        let is_rdf = Format::from_media_type(media_type).is_some_and(|format| format != Format::Dot)
            || OLD_MEDIA_TYPES.iter().any(|old| old.eq_ignore_ascii_case(media_type));
        let target = out.url(element.attribute(Attr::Href).filter(|_| is_rdf)?, element)?;
        let relations = element.attribute(Attr::Rel).unwrap_or_default().to_ascii_lowercase();
        for predicate in relations.split_ascii_whitespace().filter_map(|relation| term(XHV, relation)) {
            out.triple(Term::Iri(out.address()), &predicate, Term::Iri(&target));
        }
        out.string(Term::Iri(&target), FORMAT, media_type, None);
        out.string(Term::Iri(&target), TITLE, element.attribute(Attr::Title).filter(|title| !title.is_empty())?, None);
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
    Some(iri::mend(&[namespace, name].concat())).filter(|iri| !name.is_empty() && iri::is_valid(iri))
}

impl Extractor for Head {
    fn name(&self) -> &'static str {
        "head"
    }

    fn extract(&mut self, window: &Window<'_>, out: &mut Emitter<'_>) {
        if window.is_first() {
            *self = Self::default();
        }
        for element in new_elements(window) {
            match element.tag() {
                Tag::Title => self.title(element, out),
                Tag::Meta => self.meta(element, out).unwrap_or_default(),
                Tag::Link => Self::link(element, out).unwrap_or_default(),
                _ => {}
            }
        }
    }
}
