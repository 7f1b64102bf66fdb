//! Writes a tree as HTML (HTML §13.3).

use std::borrow::Cow;

use super::Style;
use super::buffer::{self, Out};
use crate::scan::Block;
use crate::tree::{Attr, Attribute, Doctype, Event, Node, NodeKind, Piece, Syntax, Tag, Window};

/// Gives another value for an element's attribute, or `None` to keep it.
type Replace<'a> = dyn FnMut(Node<'_>, Attribute<'_>) -> Option<String> + 'a;

/// The content of `node` as a browser's `innerHTML` gives it, with the attribute values that `replace` gives.
pub fn inner_html(node: Node<'_>, replace: &mut Replace<'_>) -> String {
    let style = Style { lexical: true, no_namespaces: true, ..Style::default() };
    buffer::collect(|out| node.inner_markup_events().for_each(|event| write_event(event, &style, replace, out)))
}

pub(super) fn write(window: &Window<'_>, style: &Style, out: &mut Out<'_>) {
    for event in style.events(window) {
        if let Event::Enter(node) | Event::Leaf(node) = event
            && node.is_top_level()
            && let Some(doctype) = style.doctype_before(node)
        {
            write_doctype(doctype, out);
        }
        write_event(event, style, &mut |_, _| None, out);
        // The parser drops one line feed here.
        if let Event::Enter(node) = event
            && matches!(node.tag(), Tag::Pre | Tag::Textarea | Tag::Listing)
            && node.children().next().is_some_and(|first| first.is_text() && first.text().starts_with('\n'))
        {
            out.bytes(b"\n");
        }
    }
}

fn write_event(event: Event<'_>, style: &Style, replace: &mut Replace<'_>, out: &mut Out<'_>) {
    match event {
        Event::Enter(node) => {
            out.bytes(b"<");
            out.str(&name(node.name(), style));
            for attribute in node.attributes() {
                write_attribute(
                    &name(attribute.name, style),
                    replace(node, attribute).as_deref().unwrap_or(attribute.value),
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
        }
        Event::Leave(node) if node.tag().is_void() => {}
        Event::Leave(node) => {
            out.bytes(b"</");
            out.str(&name(node.name(), style));
            out.bytes(b">");
        }
        Event::Leaf(node) => match (node.kind(), node.parent().filter(|&parent| holds_raw_text(parent))) {
            (NodeKind::Text | NodeKind::Cdata, Some(parent)) => out.str(&raw_text(node.text(), parent)),
            (NodeKind::Text | NodeKind::Cdata, None) => escape(node.piece(), b'&', out),
            (NodeKind::Comment, None) if style.lexical => {
                let gap = if node.text().starts_with('>') || node.text().starts_with("->") { " " } else { "" };
                out.str(&format!("<!--{gap}{}-->", node.text().replace("-->", "-- >").replace("--!>", "--! >")));
            }
            (NodeKind::Instruction, None) => out.str(&format!("<?{}?>", node.text().replace('>', "&gt;"))),
            _ => {}
        },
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
    out.escaped(text, is_special, |out, rest| {
        match rest {
            [b'&', ..] => out.bytes(b"&amp;"),
            [b'<', ..] => out.bytes(b"&lt;"),
            [b'>', ..] => out.bytes(b"&gt;"),
            [b'"', ..] => out.bytes(b"&quot;"),
            [0xC2, 0xA0, ..] => {
                out.bytes(b"&nbsp;");
                return 2;
            }
            _ => out.bytes(&[0xC2]),
        }
        1
    });
}

fn write_doctype(doctype: Doctype<'_>, out: &mut Out<'_>) {
    out.str(&format!("<!DOCTYPE {}>\n", doctype.to_string().replace('>', "%3E")));
}
