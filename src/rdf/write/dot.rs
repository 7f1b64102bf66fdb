//! A drawing for Graphviz. A resource shows its name if it has one; values and types hang off it.
//!
//! A node's identifier is a hash of what it stands for, and its look is given as a default, which
//! holds only where the node first appears. So a name that comes later, or earlier, is not overwritten.

use std::collections::HashSet;
use std::io::{self, Write};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Body, Out, abbreviate};
use crate::rdf::canonical::written_annotation;
use crate::rdf::vocabulary::RDF_TYPE;
use crate::rdf::{Annotation, Literal, Quad, Term};

pub(super) const HEADER: &str = r##"digraph {
  graph [rankdir=LR, nodesep=0.15, ranksep=0.4]
  node [fontname="Helvetica", fontsize=11, shape=box, height=0.3, margin="0.1,0.04", color="#5b7fa6"]
  edge [fontname="Helvetica", fontsize=9, color="#8a8a8a", fontcolor="#505050", arrowsize=0.7]
"##;
pub(super) const FOOTER: &str = "}\n";

const IRI_LOOK: &str = r##"style="rounded,filled", fillcolor="#dbe9f7""##;
const BLANK_LOOK: &str = r##"style="rounded,filled", fillcolor="#f0f0f0", width=0.3"##;
const TYPE_LOOK: &str = r##"shape=plaintext, fontcolor="#2d6a3e""##;
const VALUE_LOOK: &str = r##"style=filled, fillcolor="#fff8dc", color="#d8cc9a""##;

/// The local names of the properties that name a thing, in any vocabulary.
const NAMING: [&str; 6] = ["name", "label", "prefLabel", "title", "fn", "headline"];
const LINE_WIDTH: usize = 40;
const LINES_SHOWN: usize = 4;
/// A drawing with more names than this is past reading; a second name then replaces the first.
const NAMES_LIMIT: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Dot {
    named: HashSet<u64>,
    subject: Option<u64>,
}

impl Body for Dot {
    fn quad(&mut self, quad: &Quad<'_>, out: &mut Out<'_>) -> io::Result<Option<&'static str>> {
        let out = &mut out.bytes;
        let subject = identify(quad.subject, 0);
        if self.subject.replace(subject) != Some(subject) {
            declare_resource(subject, quad.subject, out)?;
        }
        let leaf = identify(quad.object, identify(Term::Iri(quad.predicate), subject));
        let object = match quad.object {
            Term::Literal(Literal { value, .. }) if self.takes_name(subject, quad.predicate, value) => {
                return writeln!(out, "  n{subject:016x} [label=\"{}\"]", label(value)).map(|()| None);
            }
            Term::Literal(literal) => declare(leaf, &describe(literal), VALUE_LOOK, out)?,
            Term::Iri(class) if quad.predicate == RDF_TYPE => declare(leaf, &label(&shorten(class)), TYPE_LOOK, out)?,
            resource => declare_resource(identify(resource, 0), resource, out)?,
        };
        let predicate = match abbreviate(quad.predicate) {
            _ if quad.predicate == RDF_TYPE => "a".to_owned(),
            Some(_) => label(&shorten(quad.predicate)),
            None => label(local_name(quad.predicate)),
        };
        writeln!(out, "  n{subject:016x} -> n{object:016x} [label=\"{predicate}\"]").map(|()| None)
    }

    fn end(&mut self, _: &mut Out<'_>) {
        *self = Self::default();
    }
}

impl Dot {
    fn takes_name(&mut self, subject: u64, predicate: &str, value: &str) -> bool {
        // foaf:title is Mr or Dr.
        let is_name = NAMING.contains(&local_name(predicate)) && abbreviate(predicate) != Some(("foaf", "title"));
        if self.named.len() == NAMES_LIMIT {
            self.named.clear();
        }
        is_name && !value.trim().is_empty() && self.named.insert(subject)
    }
}

fn identify(term: Term<'_>, seed: u64) -> u64 {
    let (kind, text, annotation) = match term {
        Term::Iri(iri) => ("<", iri, ""),
        Term::Blank(label) => ("_", label, ""),
        Term::Literal(Literal { value, annotation }) => match written_annotation(annotation) {
            Annotation::None => ("\"", value, ""),
            Annotation::Language(text) | Annotation::Datatype(text) => ("\"", value, text),
        },
    };
    [kind, text, annotation].iter().fold(seed, |hash, part| xxh3_64_with_seed(part.as_bytes(), hash))
}

fn declare(node: u64, label: &str, look: &str, out: &mut Vec<u8>) -> io::Result<u64> {
    writeln!(out, "  {{ node [label=\"{label}\", {look}] n{node:016x} }}").map(|()| node)
}

fn declare_resource(node: u64, resource: Term<'_>, out: &mut Vec<u8>) -> io::Result<u64> {
    match resource {
        Term::Iri(iri) => declare(node, &label(&shorten(iri)), IRI_LOOK, out),
        _ => declare(node, "", BLANK_LOOK, out),
    }
}

fn describe(literal: Literal<'_>) -> String {
    match literal.annotation {
        Annotation::Language(tag) => format!("{} @{}", label(literal.value), tag.to_ascii_lowercase()),
        _ => label(literal.value),
    }
}

fn shorten(iri: &str) -> String {
    abbreviate(iri).map_or_else(|| iri.to_owned(), |(prefix, name)| format!("{prefix}:{name}"))
}

fn local_name(iri: &str) -> &str {
    iri.rsplit(['/', '#']).find(|name| !name.is_empty()).unwrap_or(iri)
}

/// `text` wrapped, cut short and escaped for a quoted string, in which Graphviz also expands entities.
fn label(text: &str) -> String {
    let (mut label, mut lines, mut width) = (String::new(), 1, 0);
    for word in text.split_whitespace() {
        if width > 0 {
            let fits = width + word.chars().take(LINE_WIDTH).count() < LINE_WIDTH;
            label.extend(fits.then_some(' '));
            width = if fits { width + 1 } else { LINE_WIDTH };
        }
        for c in word.chars() {
            if width == LINE_WIDTH {
                if lines == LINES_SHOWN {
                    return label + "…";
                }
                label.push_str("\\n");
                (lines, width) = (lines + 1, 0);
            }
            width += 1;
            match c {
                '"' | '\\' => label.extend(['\\', c]),
                '&' => label.push_str("&amp;"),
                _ if c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}') => label.push('\u{FFFD}'),
                _ => label.push(c),
            }
        }
    }
    label
}
