//! Writes a tree as HTML (HTML §13.3).

use std::borrow::Cow;

use super::Style;
use super::buffer::{self, Escape, Out, REFERENCES};
use super::style::NodeWriter;
use crate::scan::Block;
use crate::soup::encoding::{declared, pragma_label};
use crate::tree::{Attr, Attribute, Node, NodeKind, Piece, Syntax, Tag, Window};

/// Gives another value for an element's attribute, or `None` to keep it.
type Replace<'a> = dyn FnMut(Node<'_>, Attribute<'_>) -> Option<String> + 'a;

/// The content of `node` as a browser's `innerHTML` gives it, with the attribute values that `replace` gives.
pub fn inner_html(node: Node<'_>, replace: &mut Replace<'_>) -> String {
    let style = Style { lexical: true, no_namespaces: true, ..Style::default() };
    buffer::collect(|out| {
        style.walk(node.inner_markup_events(), &mut Writer { style: &style, replace, guards_newline: false, out })
    })
}

pub(super) fn write(window: &Window<'_>, style: &Style, out: &mut Out<'_>) {
    let replace = &mut |node: Node<'_>, attribute: Attribute<'_>| true_charset(node, attribute, style.encoding.name());
    style.walk(window.markup_events(), &mut Writer { style, replace, guards_newline: true, out });
}

/// A new value for an attribute that would declare another encoding than `ours`, and so garble the page.
fn true_charset(node: Node<'_>, Attribute { known, value, .. }: Attribute<'_>, ours: &str) -> Option<String> {
    let (label, lead) = match known {
        Attr::Charset if node.is(Tag::Meta) => (value.as_bytes(), ""),
        Attr::Content if node.is(Tag::Meta) => {
            (pragma_label(node.attribute(Attr::HttpEquiv)?.as_bytes(), value.as_bytes())?, "text/html; charset=")
        }
        _ => return None,
    };
    (declared(label) != declared(ours.as_bytes())).then(|| format!("{lead}{ours}"))
}

struct Writer<'a, 'r, 'o> {
    style: &'a Style,
    replace: &'a mut Replace<'r>,
    /// Double a line feed that the parser would drop. `innerHTML` does not.
    guards_newline: bool,
    out: &'a mut Out<'o>,
}

impl NodeWriter for Writer<'_, '_, '_> {
    fn start_tag(&mut self, node: Node<'_>) {
        self.doctype_before(node);
        let Self { style, out, .. } = self;
        out.bytes(b"<");
        out.str(&name(node.name(), style));
        for attribute in node.attributes() {
            write_attribute(
                &name(attribute.name, style),
                (self.replace)(node, attribute).as_deref().unwrap_or(attribute.value),
                out,
            );
        }
        let starts_namespace = node.parent().is_some_and(|parent| parent.namespace() != node.namespace());
        if starts_namespace
            && !style.no_namespaces
            && node.window().page().syntax == Syntax::Html
            && node.attribute(Attr::Xmlns).is_none()
        {
            write_attribute("xmlns", node.namespace().uri(), out);
        }
        out.bytes(b">");
        if self.guards_newline
            && matches!(node.tag(), Tag::Pre | Tag::Textarea | Tag::Listing)
            && node.children().next().is_some_and(|first| first.is_text() && first.text().starts_with('\n'))
        {
            out.bytes(b"\n");
        }
    }

    fn end_tag(&mut self, node: Node<'_>) {
        if !node.tag().is_void() {
            self.out.bytes(b"</");
            self.out.str(&name(node.name(), self.style));
            self.out.bytes(b">");
        }
    }

    fn leaf(&mut self, node: Node<'_>) {
        let text = node.text();
        match (node.kind(), node.parent().filter(|&parent| holds_raw_text(parent))) {
            (NodeKind::Text | NodeKind::Cdata, Some(parent)) => self.out.str(&raw_text(text, parent)),
            (NodeKind::Text | NodeKind::Cdata, None) => escape(node.piece(), b'&', self.out),
            (NodeKind::Comment, None) if self.style.lexical => {
                let gap = if text.starts_with('>') || text.starts_with("->") { " " } else { "" };
                self.out.str(&format!("<!--{gap}{}-->", text.replace("-->", "-- >").replace("--!>", "--! >")));
            }
            (NodeKind::Instruction, None) => self.out.str(&format!("<?{}?>", text.replace('>', "&gt;"))),
            _ => self.doctype_before(node),
        }
    }
}

impl Writer<'_, '_, '_> {
    fn doctype_before(&mut self, node: Node<'_>) {
        if node.is_top_level()
            && let Some(doctype) = self.style.doctype_before(node)
        {
            self.out.str(&format!("<!DOCTYPE {}>\n", doctype.to_string().replace('>', "%3E")));
        }
    }
}

fn name<'n>(name: &'n str, style: &Style) -> Cow<'n, str> {
    // Only edited PYX can hold a name that would end the tag.
    let is_replaced = |c: char| c == '>' || c == '/' || c.is_ascii_whitespace() || (c == ':' && style.no_colons);
    if name.contains(is_replaced) { name.replace(is_replaced, "_").into() } else { name.into() }
}

fn holds_raw_text(node: Node<'_>) -> bool {
    use Tag::*;
    matches!(node.tag(), Style | Script | Xmp | Iframe | Noembed | Noframes | Plaintext)
}

/// Text from an XML page can hold the end tag of its element, which must not end it.
fn raw_text<'t>(text: &'t str, parent: Node<'_>) -> Cow<'t, str> {
    let name = parent.tag().name();
    let is_end_tag = |(at, _): (usize, &str)| {
        text.get(at + 2..at + 2 + name.len()).is_some_and(|found| found.eq_ignore_ascii_case(name))
    };
    let is_endangered = parent.window().page().syntax == Syntax::Xml && text.match_indices("</").any(is_end_tag);
    if is_endangered { text.replace("</", "<\\/").into() } else { text.into() }
}

fn write_attribute(name: &str, value: &str, out: &mut Out<'_>) {
    out.bytes(b" ");
    out.str(name);
    out.bytes(b"=\"");
    escape(value.into(), b'"', out);
    out.bytes(b"\"");
}

/// "Escaping a string", with `also` as one more byte to escape.
fn escape(text: Piece<'_>, also: u8, out: &mut Out<'_>) {
    let is_special = |block: Block| block.is(b'&') | block.is(b'<') | block.is(b'>') | block.is(0xC2) | block.is(also);
    out.escaped(text, is_special, |rest| match rest {
        [0xC2, 0xA0, ..] => Escape::new(2, b"&nbsp;"),
        _ => REFERENCES[usize::from(rest[0])],
    });
}
