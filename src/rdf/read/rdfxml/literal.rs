//! The content of `rdf:parseType="Literal"`, in Exclusive XML Canonicalization with comments.

use super::names::{Namespaces, declared_prefix, split};
use crate::tree::{Event, Node, NodeKind};

#[derive(Default)]
pub(super) struct XmlLiteral {
    /// The declarations written on open elements.
    written: Namespaces,
}

impl XmlLiteral {
    /// Appends `event` to `out`. Returns false for the end of the element that holds the literal.
    /// Once `out` is past `limit`, it is no longer exact.
    pub(super) fn take(&mut self, event: Event<'_>, scope: &Namespaces, out: &mut String, limit: usize) -> bool {
        match event {
            Event::Leave(_) if self.written.depth() == 0 => return false,
            Event::Enter(node) => self.start_tag(node, scope, out, limit),
            Event::Leave(node) => {
                out.extend(["</", node.name(), ">"]);
                self.written.leave();
            }
            Event::Leaf(node) => match node.kind() {
                NodeKind::Comment => out.extend(["<!--", node.text(), "-->"]),
                NodeKind::Instruction => out.extend(["<?", node.text().trim_end_matches(' '), "?>"]),
                _ => push_escaped(node.text(), "&<>\r", out),
            },
        }
        true
    }

    fn start_tag(&mut self, node: Node<'_>, scope: &Namespaces, out: &mut String, limit: usize) {
        self.written.enter();
        let mut attributes: Vec<_> =
            node.attributes().filter(|attribute| declared_prefix(attribute.name).is_none()).collect();
        attributes.sort_by_cached_key(|attribute| match split(attribute.name) {
            ("", name) => ("", name),
            (prefix, local) => (scope.get(prefix), local),
        });
        let prefixes = attributes.iter().map(|attribute| split(attribute.name).0).filter(|prefix| !prefix.is_empty());
        let mut used: Vec<_> = prefixes.chain([split(node.name()).0]).collect();
        used.sort_unstable();
        used.dedup();

        out.extend(["<", node.name()]);
        for prefix in used.into_iter().filter(|&prefix| prefix != "xml") {
            if out.len() <= limit && self.written.declare(prefix, scope.get(prefix)) {
                out.extend([if prefix.is_empty() { " xmlns" } else { " xmlns:" }, prefix]);
                push_value(scope.get(prefix), out);
            }
        }
        for attribute in attributes {
            out.extend([" ", attribute.name]);
            push_value(attribute.value, out);
        }
        out.push('>');
    }
}

fn push_value(value: &str, out: &mut String) {
    out.push_str("=\"");
    push_escaped(value, "&<\"\t\n\r", out);
    out.push('"');
}

/// Canonical XML prescribes which characters are escaped, and how.
fn push_escaped(text: &str, special: &str, out: &mut String) {
    for character in text.chars() {
        match character {
            _ if !special.contains(character) => out.push(character),
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            _ => out.push_str(&format!("&#x{:X};", character as u32)),
        }
    }
}
