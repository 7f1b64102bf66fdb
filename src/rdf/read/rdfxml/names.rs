//! The namespaces in scope, and what the names of elements and attributes stand for.

use foldhash::HashMap;

use crate::rdf::vocabulary::{RDF, RDF_SYNTAX_NAMES};
use crate::tree::{Namespace, Node};

/// What a binding takes besides its text.
const OVERHEAD: usize = 128;

#[derive(Clone, Copy)]
pub(super) enum Name<'a> {
    /// One of `rdf:` that is part of the syntax, by its local name.
    Syntax(&'static str),
    /// The namespace and local name of any other, which may not make a valid IRI.
    Iri([&'a str; 2]),
}

#[derive(Default)]
pub(super) struct Namespaces {
    bindings: HashMap<Box<str>, Box<str>>,
    undo: Vec<Undo>,
    depth: usize,
    bytes: usize,
}

struct Undo {
    depth: usize,
    prefix: Box<str>,
    hidden: Option<Box<str>>,
    bytes_before: usize,
}

impl Namespaces {
    /// Opens an element, with no declarations yet.
    pub(super) fn enter(&mut self) {
        self.depth += 1;
    }

    pub(super) fn declare_all(&mut self, node: Node<'_>) {
        for attribute in node.attributes() {
            if let Some(prefix) = declared_prefix(attribute.name) {
                self.declare(prefix, attribute.value);
            }
        }
    }

    /// Says whether that changed anything.
    pub(super) fn declare(&mut self, prefix: &str, namespace: &str) -> bool {
        let is_new = self.get(prefix) != namespace;
        if is_new {
            let hidden = self.bindings.insert(prefix.into(), namespace.into());
            self.undo.push(Undo { depth: self.depth, prefix: prefix.into(), hidden, bytes_before: self.bytes });
            self.bytes += OVERHEAD + 2 * prefix.len() + namespace.len();
        }
        is_new
    }

    pub(super) fn leave(&mut self) {
        while let Some(Undo { prefix, hidden, bytes_before, .. }) = self.undo.pop_if(|undo| undo.depth == self.depth) {
            self.bytes = bytes_before;
            match hidden {
                Some(namespace) => self.bindings.insert(prefix, namespace),
                None => self.bindings.remove(&prefix),
            };
        }
        self.depth -= 1;
    }

    pub(super) fn depth(&self) -> usize {
        self.depth
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Empty for none.
    #[inline]
    pub(super) fn get(&self, prefix: &str) -> &str {
        if prefix == "xml" { Namespace::XML_URI } else { self.bindings.get(prefix).map_or("", |namespace| namespace) }
    }

    /// The first RDF/XML had no namespaces, and five of its attributes still need none.
    #[inline]
    pub(super) fn attribute<'a>(&'a self, name: &'a str) -> Result<Name<'a>, String> {
        match split(name) {
            ("", "ID" | "about" | "resource" | "parseType" | "type") => Ok(expand(RDF, name)),
            ("", _) => Err(format!("the attribute {name} has no namespace")),
            _ => self.element(name),
        }
    }

    #[inline]
    pub(super) fn element<'a>(&'a self, name: &'a str) -> Result<Name<'a>, String> {
        let (prefix, local) = split(name);
        match self.get(prefix) {
            "" => Err(format!("{name} has no namespace")),
            namespace => Ok(expand(namespace, local)),
        }
    }
}

#[inline]
fn expand<'a>(namespace: &'a str, local: &'a str) -> Name<'a> {
    let syntax = RDF_SYNTAX_NAMES.iter().find(|&&name| name == local).filter(|_| namespace == RDF);
    syntax.map_or(Name::Iri([namespace, local]), |name| Name::Syntax(name))
}

/// The prefix, which may be empty, and the local name.
#[inline]
pub(super) fn split(name: &str) -> (&str, &str) {
    name.bytes().position(|byte| byte == b':').map_or(("", name), |colon| (&name[..colon], &name[colon + 1..]))
}

#[inline]
pub(super) fn declared_prefix(attribute: &str) -> Option<&str> {
    attribute.strip_prefix("xmlns").and_then(|rest| if rest.is_empty() { Some(rest) } else { rest.strip_prefix(':') })
}
