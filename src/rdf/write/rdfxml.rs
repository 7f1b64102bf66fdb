//! RDF/XML: one `rdf:Description` for each run of triples with the same subject.

use std::io;

use super::{Body, Last, Out, abbreviate};
use crate::markup::names::{is_name_char, is_name_start};
use crate::markup::{escape_xml_attribute, escape_xml_text};
use crate::rdf::canonical::written_annotation;
use crate::rdf::vocabulary::{RDF, RDF_SYNTAX_NAMES};
use crate::rdf::{Annotation, Literal, Quad, Term};

pub(super) const FOOTER: &str = "</rdf:RDF>\n";

pub(super) fn header(prefixes: &[(&str, &str)]) -> String {
    let namespaces: String = prefixes.iter().map(|(prefix, iri)| format!("\n    xmlns:{prefix}=\"{iri}\"")).collect();
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<rdf:RDF{namespaces}>\n")
}

#[derive(Default)]
pub(super) struct RdfXml {
    subject: Last,
}

impl Body for RdfXml {
    fn quad(&mut self, quad: &Quad<'_>, out: &mut Out<'_>) -> io::Result<Option<&'static str>> {
        let element = match Element::of(quad.predicate) {
            Ok(element) => element,
            Err(cause) => return Ok(Some(cause)),
        };
        if matches!(quad.object, Term::Literal(literal) if !is_xml_text(literal.value)) {
            return Ok(Some("a control character in the value of a predicate"));
        }
        if !self.subject.is(Some(quad.subject)) {
            self.end(out);
            self.subject.set(Some(quad.subject));
            out.push("  <rdf:Description");
            write_resource("rdf:about", quad.subject, out);
            out.push(">\n");
        }
        ["    <", element.prefix, ":", element.name].into_iter().for_each(|part| out.push(part));
        if let Some(namespace) = element.undeclared {
            write_attribute("xmlns:ns", namespace, out);
        }
        let Term::Literal(Literal { value, annotation }) = quad.object else {
            write_resource("rdf:resource", quad.object, out);
            out.push("/>\n");
            return Ok(None);
        };
        match written_annotation(annotation) {
            Annotation::None => {}
            Annotation::Language(tag) => write_attribute("xml:lang", &tag.to_ascii_lowercase(), out),
            Annotation::Datatype(datatype) => write_attribute("rdf:datatype", datatype, out),
        }
        out.push(">");
        out.push_long(value, |out, text| out.extend_from_slice(escape_xml_text(text).as_bytes()))?;
        ["</", element.prefix, ":", element.name, ">\n"].into_iter().for_each(|part| out.push(part));
        Ok(None)
    }

    fn end(&mut self, out: &mut Out<'_>) {
        if self.subject.is_set() {
            out.push("  </rdf:Description>\n");
        }
        self.subject.set(None);
    }
}

/// Whether XML 1.0 can hold every character of `text`.
pub(crate) fn is_xml_text(text: &str) -> bool {
    !text.contains(|c| matches!(c, '\0'..='\u{8}' | '\u{B}' | '\u{C}' | '\u{E}'..='\u{1F}' | '\u{FFFE}' | '\u{FFFF}'))
}

/// The name of a property element.
struct Element<'a> {
    prefix: &'static str,
    name: &'a str,
    undeclared: Option<&'a str>,
}

impl<'a> Element<'a> {
    fn of(predicate: &'a str) -> Result<Self, &'static str> {
        const RESERVED: &str = "a predicate whose name it reserves";
        if predicate.strip_prefix(RDF).is_some_and(|name| RDF_SYNTAX_NAMES.contains(&name)) {
            return Err(RESERVED);
        }
        if let Some((prefix, name)) = abbreviate(predicate) {
            return Ok(Self { prefix, name, undeclared: None });
        }
        let tail = predicate.trim_end_matches(is_name_char).len();
        let start = predicate[tail..].find(is_name_start).ok_or("a predicate that does not end in an XML name")?;
        let (namespace, name) = predicate.split_at(tail + start);
        (namespace != "http://www.w3.org/2000/xmlns/")
            .then_some(Self { prefix: "ns", name, undeclared: Some(namespace) })
            .ok_or(RESERVED)
    }
}

fn write_resource(attribute: &str, resource: Term<'_>, out: &mut Out<'_>) {
    match resource {
        Term::Iri(iri) => write_attribute(attribute, iri, out),
        // A label may start with a digit and an XML name may not. Marking underscores too keeps labels distinct.
        Term::Blank(label) if label.trim_start_matches('_').starts_with(|c: char| c.is_ascii_digit()) => {
            write_attribute("rdf:nodeID", &format!("_{label}"), out);
        }
        Term::Blank(label) => write_attribute("rdf:nodeID", label, out),
        Term::Literal(_) => {}
    }
}

fn write_attribute(name: &str, value: &str, out: &mut Out<'_>) {
    [" ", name, "=\"", &escape_xml_attribute(value), "\""].into_iter().for_each(|part| out.push(part));
}
