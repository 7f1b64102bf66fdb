//! Turtle and TriG: well-known prefixes, and neighbours grouped by graph, subject and predicate.

use std::io;

use super::{Body, Last, Out, abbreviate};
use crate::rdf::canonical::{push_annotation, push_term, written_annotation};
use crate::rdf::vocabulary::{RDF_TYPE, XSD};
use crate::rdf::{Annotation, Literal, Quad, Term};

const INDENT: &str = "    ";
/// A subject is stated again after this many bytes of objects, because readers hold a statement whole.
const STATEMENT_SIZE: usize = 256 << 10;

pub(super) fn header(prefixes: &[(&str, &str)]) -> String {
    prefixes.iter().map(|(prefix, namespace)| format!("@prefix {prefix}: <{namespace}> .\n")).collect()
}

#[derive(Default)]
pub(super) struct Turtle {
    graph: Last,
    subject: Last,
    predicate: Last,
    statement_size: usize,
}

impl Turtle {
    fn new_line(&self, depth: usize, out: &mut Out<'_>) {
        out.push("\n");
        (0..depth + usize::from(self.graph.is_set())).for_each(|_| out.push(INDENT));
    }

    fn end_statement(&mut self, out: &mut Out<'_>) {
        if self.subject.is_set() {
            out.push(" .\n");
        }
        self.subject.set(None);
        self.predicate.set(None);
        self.statement_size = 0;
    }
}

impl Body for Turtle {
    fn quad(&mut self, quad: &Quad<'_>, out: &mut Out<'_>) -> io::Result<Option<&'static str>> {
        if !self.graph.is(quad.graph) {
            self.end(out);
            self.graph.set(quad.graph);
            if let Some(graph) = quad.graph {
                out.push("\n");
                write_term(graph, out)?;
                out.push(" {");
            }
        }
        let size = quad.predicate.len() + size_of_term(quad.object);
        if !self.subject.is(Some(quad.subject)) || self.statement_size + size > STATEMENT_SIZE {
            self.end_statement(out);
            self.subject.set(Some(quad.subject));
            self.new_line(0, out);
            write_term(quad.subject, out)?;
        }
        self.statement_size += size;

        let predicate = Term::Iri(quad.predicate);
        if self.predicate.is(Some(predicate)) {
            out.push(" ,");
            self.new_line(2, out);
        } else {
            if self.predicate.is_set() {
                out.push(" ;");
            }
            self.predicate.set(Some(predicate));
            self.new_line(1, out);
            match quad.predicate {
                RDF_TYPE => out.push("a"),
                _ => write_term(predicate, out)?,
            }
            out.push(" ");
        }
        write_term(quad.object, out).map(|()| None)
    }

    fn end(&mut self, out: &mut Out<'_>) {
        self.end_statement(out);
        if self.graph.is_set() {
            out.push("}\n");
        }
        self.graph.set(None);
    }
}

fn size_of_term(term: Term<'_>) -> usize {
    let (Term::Iri(text) | Term::Blank(text) | Term::Literal(Literal { value: text, .. })) = term;
    text.len() + 4 * INDENT.len()
}

fn write_term(term: Term<'_>, out: &mut Out<'_>) -> io::Result<()> {
    match term {
        Term::Iri(iri) => match abbreviate(iri) {
            Some((prefix, name)) => [prefix, ":", name].into_iter().for_each(|part| out.push(part)),
            None => push_term(&mut out.bytes, term),
        },
        Term::Blank(_) => push_term(&mut out.bytes, term),
        Term::Literal(Literal { value, annotation }) => match written_annotation(annotation) {
            Annotation::Datatype(datatype)
                if datatype.strip_prefix(XSD).is_some_and(|name| is_bare(value.as_bytes(), name.as_bytes())) =>
            {
                out.push(value)
            }
            Annotation::Datatype(datatype) => {
                out.push_quoted(value)?;
                out.push("^^");
                write_term(Term::Iri(datatype), out)?;
            }
            annotation => {
                out.push_quoted(value)?;
                push_annotation(&mut out.bytes, annotation);
            }
        },
    }
    Ok(())
}

/// Whether a literal, whose datatype has this `name` in XML Schema, reads back the same without quotes and datatype.
pub(crate) fn is_bare(value: &[u8], name: &[u8]) -> bool {
    fn unsigned(text: &[u8]) -> &[u8] {
        if let [b'+' | b'-', rest @ ..] = text { rest } else { text }
    }
    let are_digits = |text: &[u8]| !text.is_empty() && text.iter().all(u8::is_ascii_digit);
    let is_decimal = |text: &[u8]| {
        let point = text.iter().position(|&byte| byte == b'.');
        point.is_some_and(|at| (at == 0 || are_digits(&text[..at])) && are_digits(&text[at + 1..]))
    };
    match (name, unsigned(value)) {
        (b"integer", number) => are_digits(number),
        (b"decimal", number) => is_decimal(number),
        (b"double", number) => number.iter().position(|byte| matches!(byte, b'e' | b'E')).is_some_and(|at| {
            (are_digits(&number[..at]) || is_decimal(&number[..at])) && are_digits(unsigned(&number[at + 1..]))
        }),
        (b"boolean", _) => matches!(value, b"true" | b"false"),
        _ => false,
    }
}
