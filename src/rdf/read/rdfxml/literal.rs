//! The content of `rdf:parseType="Literal"`, in Exclusive XML Canonicalization with comments.

use super::names::is_declaration;
use crate::tree::{Event, Node, NodeKind};

#[derive(Default)]
pub(super) struct XmlLiteral {
    depth: usize,
    /// The declarations written on open elements: depth, prefix and namespace.
    declared: Vec<(usize, String, String)>,
}

impl XmlLiteral {
    /// Appends `event` to `out`. Returns false for the end of the element that holds the literal.
    pub(super) fn take(&mut self, event: Event<'_>, out: &mut String) -> bool {
        match event {
            Event::Leave(_) if self.depth == 0 => return false,
            Event::Enter(node) => self.start_tag(node, out),
            Event::Leave(node) => {
                out.extend(["</", node.name(), ">"]);
                self.depth -= 1;
                self.declared.truncate(self.declared.partition_point(|&(depth, ..)| depth <= self.depth));
            }
            Event::Leaf(node) => match node.kind() {
                NodeKind::Comment => out.extend(["<!--", node.text(), "-->"]),
                NodeKind::Instruction => out.extend(["<?", node.text().trim_end_matches(' '), "?>"]),
                _ => push_escaped(node.text(), "&<>\r", out),
            },
        }
        true
    }

    fn start_tag(&mut self, node: Node<'_>, out: &mut String) {
        self.depth += 1;
        let namespace = |prefix| node.resolve_prefix(prefix).unwrap_or_default();
        let mut attributes: Vec<_> = node.attributes().filter(|attribute| !is_declaration(attribute.name)).collect();
        attributes.sort_by_cached_key(|attribute| {
            attribute.name.split_once(':').map_or(("", attribute.name), |(prefix, local)| (namespace(prefix), local))
        });
        let mut used: Vec<_> =
            attributes.iter().filter_map(|attribute| Some(attribute.name.split_once(':')?.0)).collect();
        used.push(node.name().split_once(':').unwrap_or_default().0);
        used.sort_unstable();
        used.dedup();

        out.extend(["<", node.name()]);
        for prefix in used.into_iter().filter(|&prefix| prefix != "xml") {
            let written = self.declared.iter().rfind(|(_, declared, _)| declared == prefix);
            if written.map_or("", |(.., namespace)| namespace) != namespace(prefix) {
                out.extend([if prefix.is_empty() { " xmlns" } else { " xmlns:" }, prefix]);
                push_value(namespace(prefix), out);
                self.declared.push((self.depth, prefix.to_owned(), namespace(prefix).to_owned()));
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
