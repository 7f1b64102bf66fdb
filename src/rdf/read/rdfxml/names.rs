//! The IRIs that the names of elements and attributes stand for.

use std::rc::Rc;

use hashbrown::HashMap;

use crate::rdf::vocabulary::{RDF, RDF_SYNTAX_NAMES};
use crate::tree::Node;

const REMEMBERED_BYTES: usize = 1 << 20;

/// A name with its namespace.
#[derive(Clone)]
pub(super) enum Name {
    /// One of `rdf:` that is part of the syntax, by its local name.
    Syntax(&'static str),
    /// Any other, which may not be a valid IRI.
    Iri(Rc<str>),
}

/// Remembers names for as long as the namespaces in scope stay the same.
#[derive(Default)]
pub(super) struct Names {
    known: HashMap<Box<str>, Name>,
    bytes: usize,
}

impl Names {
    pub(super) fn forget(&mut self) {
        if self.bytes > 0 {
            *self = Self::default();
        }
    }

    /// The name of an attribute of `node`. The first RDF/XML had no namespaces, and five of its names still need none.
    pub(super) fn attribute(&mut self, node: Node<'_>, name: &str) -> Result<Name, String> {
        match name {
            "ID" | "about" | "resource" | "parseType" | "type" => Ok(expand(RDF, name)),
            _ if name.contains(':') => self.element(node, name),
            _ => Err(format!("the attribute {name} has no namespace")),
        }
    }

    pub(super) fn element(&mut self, node: Node<'_>, name: &str) -> Result<Name, String> {
        if let Some(known) = self.known.get(name) {
            return Ok(known.clone());
        }
        let (prefix, local) = name.split_once(':').unwrap_or(("", name));
        let namespace = node.resolve_prefix(prefix).filter(|namespace| !namespace.is_empty());
        let namespace = namespace.ok_or_else(|| format!("{name} has no namespace"))?;
        if self.bytes > REMEMBERED_BYTES {
            self.forget();
        }
        self.bytes += size_of::<(Box<str>, Name)>() + namespace.len() + 2 * name.len();
        Ok(self.known.entry(name.into()).or_insert(expand(namespace, local)).clone())
    }
}

fn expand(namespace: &str, local: &str) -> Name {
    let syntax = RDF_SYNTAX_NAMES.iter().find(|&&name| namespace == RDF && name == local);
    syntax.map_or_else(|| Name::Iri([namespace, local].concat().into()), |name| Name::Syntax(name))
}

pub(super) fn is_declaration(attribute: &str) -> bool {
    attribute == "xmlns" || attribute.starts_with("xmlns:")
}
