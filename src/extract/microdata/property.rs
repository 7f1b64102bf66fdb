//! Items, and the names and values of their properties.

use std::borrow::Cow;
use std::sync::Arc;

use super::Registry;
use crate::extract::{Emitter, Resource, schema, xsd};
use crate::iri::Base;
use crate::iri::has_scheme;
use crate::rdf::vocabulary::RDF_TYPE;
use crate::rdf::{Annotation, Literal, Term};
use crate::report::{Class, Kind};
use crate::tree::{Attr, Node, Tag};

static RELATIVE_TYPE: Kind = Kind::new(Class::Drop, "relative-itemtype");

/// An item, as seen from the item that holds it.
#[derive(Clone)]
pub(super) struct Item {
    pub(super) subject: Resource,
    /// What names are appended to. Without a type here or above, they are fragments of the page.
    pub(super) namespace: Option<Arc<str>>,
}

impl Item {
    pub(super) fn weight(&self) -> usize {
        self.namespace.as_deref().map_or(0, str::len) + self.subject.weight()
    }
}

/// Writes the triples of items and properties.
pub(super) struct Writer {
    registry: Arc<Registry>,
    /// Most items of a page share it.
    last_namespace: Arc<str>,
    predicate: String,
    text: String,
}

impl Writer {
    pub(super) fn new(registry: Arc<Registry>) -> Self {
        Self { registry, last_namespace: Arc::default(), predicate: String::new(), text: String::new() }
    }

    pub(super) fn subject(element: Node<'_>, out: &mut Emitter<'_>) -> Resource {
        let id = element.attribute(Attr::Itemid).filter(|id| !id.trim_ascii().is_empty());
        id.and_then(|id| out.url(id, element)).map_or_else(|| Resource::Blank(out.blank(element, 0)), Resource::Iri)
    }

    /// States an item's types.
    pub(super) fn item(
        &mut self,
        element: Node<'_>,
        subject: Resource,
        outer: Option<&Item>,
        out: &mut Emitter<'_>,
    ) -> Item {
        let mut namespace = None;
        for token in element.attribute(Attr::Itemtype).unwrap_or_default().split_ascii_whitespace() {
            let Some(class) = absolute(token, element, out) else {
                // The standard ignores it, so it is no fault.
                if !has_scheme(token) && !out.report.is_strict() {
                    out.report.note(&RELATIVE_TYPE, element, format_args!("the type \"{token}\" is no absolute URL"));
                }
                continue;
            };
            out.triple(subject.term(), RDF_TYPE, Term::Iri(&class));
            namespace.get_or_insert_with(|| {
                let own = self.registry.namespace_of(&class);
                if *self.last_namespace != *own {
                    self.last_namespace = own.into();
                }
                self.last_namespace.clone()
            });
        }
        Item { subject, namespace: namespace.or_else(|| outer?.namespace.clone()) }
    }

    /// States the properties that `element` gives `item`. If it is an item itself, that is `nested`.
    pub(super) fn properties(
        &mut self,
        element: Node<'_>,
        item: &Item,
        nested: Option<&Resource>,
        out: &mut Emitter<'_>,
    ) {
        let (url, language);
        let mut text = std::mem::take(&mut self.text);
        text.clear();
        let reference = url_attribute(element).and_then(|name| element.attribute(name));
        let value = match (nested, reference, element.attribute(Attr::Content)) {
            (Some(nested), ..) => Some(nested.term()),
            (_, Some(reference), None) => {
                url =
                    out.url(reference, element).map(|url| schema::respelled(&url, element, out.report).unwrap_or(url));
                url.as_deref().map(Term::Iri)
            }
            (.., content) => match literal(element, content, &mut text, out) {
                Some((value, Some(datatype))) => Some(Term::typed(value, datatype)),
                Some((value, None)) => {
                    let is_text = content.is_some() || !matches!(element.tag(), Tag::Data | Tag::Meter);
                    language = if is_text { out.language_of(element) } else { None };
                    let annotation = language.as_deref().map_or(Annotation::None, Annotation::Language);
                    Some(Term::Literal(Literal { value, annotation }))
                }
                None => None,
            },
        };
        if let Some(value) = value {
            let subject = item.subject.term();
            self.state(element, Attr::Itemprop, item, (subject, value), out);
            if !matches!(value, Term::Literal(_)) {
                self.state(element, Attr::ItempropReverse, item, (value, subject), out);
            }
        }
        self.text = text;
    }

    fn state(
        &mut self,
        element: Node<'_>,
        names: Attr,
        item: &Item,
        ends: (Term<'_>, Term<'_>),
        out: &mut Emitter<'_>,
    ) {
        for name in element.attribute(names).unwrap_or_default().split_ascii_whitespace() {
            let namespace = item.namespace.as_deref().unwrap_or_else(|| out.base().without_fragment());
            if !out.afford(namespace.len()) {
                return;
            }
            self.predicate.clear();
            if !has_scheme(name) {
                self.predicate.extend([namespace, if item.namespace.is_none() { "#" } else { "" }]);
            }
            self.predicate.push_str(name);
            let Some(predicate) = out.name(self.predicate.as_str().into(), || None::<Base>, element) else { continue };
            out.triple(ends.0, &predicate, ends.1);
            for implied in self.registry.implied_by(&predicate) {
                if implied != RDF_TYPE || !matches!(ends.1, Term::Literal(_)) {
                    out.triple(ends.0, implied, ends.1);
                }
            }
        }
    }
}

/// `token` as a valid IRI, unless it is relative.
fn absolute<'a>(token: &'a str, element: Node<'_>, out: &mut Emitter<'_>) -> Option<Cow<'a, str>> {
    let is_absolute =
        has_scheme(token) || schema::term(token).is_some_and(|local| !local.is_empty() && !out.report.is_strict());
    is_absolute.then(|| out.name(token.into(), || None::<Base>, element))?
}

/// The attribute that holds the value of a URL property element.
pub(crate) fn url_attribute(element: Node<'_>) -> Option<Attr> {
    match element.tag() {
        Tag::A | Tag::Area | Tag::Link => Some(Attr::Href),
        Tag::Audio | Tag::Embed | Tag::Iframe | Tag::Img | Tag::Source | Tag::Track | Tag::Video => Some(Attr::Src),
        Tag::Object => Some(Attr::Data),
        _ => None,
    }
}

/// A literal value and its datatype.
fn literal<'a>(
    element: Node<'a>,
    content: Option<&'a str>,
    text: &'a mut String,
    out: &mut Emitter<'_>,
) -> Option<(&'a str, Option<&'static str>)> {
    let stated = match element.tag() {
        _ if content.is_some() => return content.map(|content| (content, None)),
        Tag::Data | Tag::Meter => element.attribute(Attr::Value).or(Some("")),
        Tag::Time => element.attribute(Attr::Datetime),
        _ => url_attribute(element).map(|_| ""),
    };
    let value = match stated {
        Some(stated) => stated,
        None => out.text(element, text).then_some(&**text)?,
    };
    match element.tag() {
        Tag::Data | Tag::Meter => Some((value, xsd::numeric_type(value))),
        Tag::Time => Some((value, xsd::temporal_type(value))),
        _ => Some((value, None)),
    }
}
