//! Writes a tree as PYX, with all that is needed to build the same windows again.

use super::Style;
use super::buffer::{Escape, Out};
use super::pyx::{LITERAL_XMLNS_LINE, TARGETS, WINDOW_MARKER, disguise};
use super::style::NodeWriter;
use crate::scan::Block;
use crate::tree::{Attr, Node, NodeKind, Piece, Syntax, Window};

/// A longer text run is split over several lines.
const LINE_LENGTH: usize = 1 << 20;

pub(super) fn write(window: &Window<'_>, style: &Style, out: &mut Out<'_>) {
    if !window.is_first() {
        out.str(&format!("{WINDOW_MARKER}{:016x}\n", window.running_hash()));
    }
    style.walk(window.markup_events(), &mut Writer { style, is_html: window.page().syntax == Syntax::Html, out });
}

struct Writer<'a, 'o> {
    style: &'a Style,
    is_html: bool,
    out: &'a mut Out<'o>,
}

impl NodeWriter for Writer<'_, '_> {
    #[inline(always)]
    fn start_tag(&mut self, node: Node<'_>) {
        tag_line(b'(', node, self.style, self.out);
        attribute_lines(node, self.is_html, self.style, self.out);
    }

    #[inline(always)]
    fn end_tag(&mut self, node: Node<'_>) {
        tag_line(b')', node, self.style, self.out);
    }

    #[inline(always)]
    fn leaf(&mut self, node: Node<'_>) {
        let is_short_text = node.kind() == NodeKind::Text && node.piece().len <= LINE_LENGTH;
        if is_short_text { line(b'-', node.piece(), self.out) } else { other_leaf(node, self.out) }
    }
}

#[inline(always)]
fn tag_line(marker: u8, node: Node<'_>, style: &Style, out: &mut Out<'_>) {
    out.bytes(&[marker]);
    if node.has_known_name() {
        out.piece(node.piece())
    } else {
        name(node.piece(), style, out)
    }
    out.bytes(b"\n");
}

#[inline(always)]
fn attribute_lines(node: Node<'_>, is_html: bool, style: &Style, out: &mut Out<'_>) {
    let mut last = Attr::Other;
    for (known, attribute, value) in node.attribute_pieces() {
        last = known;
        out.bytes(b"A");
        if is_html && (known == Attr::Xmlns || attribute.buffer.first() == Some(&b'_')) {
            name_like_xmlns(node, attribute, value, out);
        } else if known == Attr::Other || style.no_colons {
            name(attribute, style, out);
        } else {
            out.piece(attribute);
        }
        line(b' ', value, out);
    }
    if is_html && !style.no_namespaces && node.parent().is_some_and(|parent| parent.namespace() != node.namespace()) {
        namespace_line(node, last, out);
    }
}

/// On an HTML page, an `xmlns` line gives the namespace. An attribute that says otherwise must not.
#[cold]
fn name_like_xmlns(node: Node<'_>, name: Piece<'_>, value: Piece<'_>, out: &mut Out<'_>) {
    let name = String::from_utf8_lossy(&name.buffer[..name.len]);
    let is_true = name == "xmlns" && &value.buffer[..value.len] == node.namespace().uri().as_bytes();
    escape((&*disguise(&name, if is_true { &[] } else { &["xmlns"] })).into(), out);
}

fn namespace_line(node: Node<'_>, last: Attr, out: &mut Out<'_>) {
    let uri = node.namespace().uri();
    if node.attribute(Attr::Xmlns) != Some(uri) {
        out.bytes(b"Axmlns");
        line(b' ', uri.into(), out);
    } else if last == Attr::Xmlns {
        out.str(LITERAL_XMLNS_LINE);
        out.bytes(b"\n");
    }
}

#[inline(never)]
fn other_leaf(node: Node<'_>, out: &mut Out<'_>) {
    let mut text = node.text();
    match node.kind() {
        NodeKind::Comment => line(b'C', node.piece(), out),
        NodeKind::Cdata => line(b'[', node.piece(), out),
        NodeKind::Doctype => line(b'D', format!(" {}", node.doctype()).as_str().into(), out),
        NodeKind::Instruction => {
            let (target, data) = text.split_at(text.find(' ').unwrap_or(text.len()));
            line(b'?', format!("{}{data}", disguise(target, TARGETS)).as_str().into(), out);
        }
        _ => {
            while !text.is_empty() {
                let (first, rest) = (0..=LINE_LENGTH.min(text.len()))
                    .rev()
                    .find_map(|at| text.split_at_checked(at))
                    .unwrap_or((text, ""));
                line(b'-', first.into(), out);
                text = rest;
            }
        }
    }
}

fn name(name: Piece<'_>, style: &Style, out: &mut Out<'_>) {
    if style.no_colons {
        return escape(String::from_utf8_lossy(&name.buffer[..name.len]).replace(':', "_").as_str().into(), out);
    }
    escape(name, out);
}

#[inline(always)]
fn line(marker: u8, value: Piece<'_>, out: &mut Out<'_>) {
    out.bytes(&[marker]);
    escape(value, out);
    out.bytes(b"\n");
}

#[inline(always)]
fn escape(value: Piece<'_>, out: &mut Out<'_>) {
    static ESCAPES: [Escape; 256] =
        Escape::table(&[(b'\n', br"\n"), (b'\t', br"\t"), (b'\r', br"\r"), (b'\\', br"\\")]);
    let is_special = |block: Block| block.within(b'\t', b'\n') | block.is(b'\r') | block.is(b'\\');
    out.escaped(value, is_special, |rest| ESCAPES[usize::from(rest[0])]);
}
