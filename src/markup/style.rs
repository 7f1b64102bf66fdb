//! How markup is to be written, and what goes around each page.

use super::buffer::{self, Out};
use super::{COLLECTION_LINE, OutputEncoding, PageLine, escape_xml_attribute};
use crate::tree::{Doctype, Event, Events, Namespace, Node, NodeKind, Page, Window};

/// The languages that pages can be written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Namespace-well-formed XML 1.0.
    #[default]
    Xml,
    /// HTML, serialised as a browser would.
    Html,
    /// PYX lines.
    Pyx,
}

/// How pages are set apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Framing {
    /// Each page is a document.
    #[default]
    Document,
    /// One document, `<pages><page url="…">…`, holds them all.
    Collection,
    /// Each page is a document followed by a NUL.
    Nul,
}

/// What becomes of elements that the HTML standard does not know.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Bogons {
    /// They stay.
    #[default]
    Keep,
    /// They are written empty, and their content follows them.
    Empty,
    /// Only their content is written.
    Unwrap,
}

/// The settings of a [`MarkupWriter`](super::MarkupWriter).
#[derive(Clone, Debug, Default)]
pub struct Style {
    /// The language.
    pub format: Format,
    /// How pages are set apart.
    pub framing: Framing,
    /// What becomes of unknown elements.
    pub bogons: Bogons,
    /// Keep comments and the doctype. PYX always does.
    pub lexical: bool,
    /// Write no XML declaration.
    pub omit_declaration: bool,
    /// Put elements in no namespace.
    pub no_namespaces: bool,
    /// Write `_` for each colon in a name.
    pub no_colons: bool,
    /// Write a doctype with this public identifier.
    pub public_id: Option<String>,
    /// Write a doctype with this system identifier.
    pub system_id: Option<String>,
    /// The encoding that a [`Transcoder`](super::Transcoder) will give the output.
    pub encoding: OutputEncoding,
}

impl Style {
    /// What goes before the first page.
    pub fn header(&self) -> String {
        buffer::collect(|out| match (self.framing, self.format) {
            (Framing::Collection, Format::Pyx) => out.str(COLLECTION_LINE),
            (Framing::Collection, _) => {
                self.declare(out);
                out.str("<pages>\n");
            }
            _ => {}
        })
    }

    /// What goes after the last page.
    pub fn footer(&self) -> &'static str {
        if self.framing == Framing::Collection && self.format != Format::Pyx { "</pages>\n" } else { "" }
    }

    pub(super) fn open_page(&self, window: &Window<'_>, out: &mut Out<'_>) {
        let Page { address, syntax, .. } = window.page();
        match (self.framing, self.format) {
            (_, Format::Pyx) => out.str(&PageLine { address, id: window.page_id(), syntax: *syntax }.to_string()),
            (Framing::Collection, _) => {
                out.bytes(b"<page url=\"");
                out.str(&escape_xml_attribute(address));
                out.bytes(b"\">");
            }
            _ => self.declare(out),
        }
    }

    pub(super) fn close_page(&self, out: &mut Out<'_>) {
        match (self.framing, self.format) {
            // In HTML, a line end after the root would become text in the body.
            (Framing::Document, Format::Html) | (Framing::Document | Framing::Collection, Format::Pyx) => {}
            (Framing::Document, Format::Xml) => out.bytes(b"\n"),
            (Framing::Collection, _) => out.bytes(b"</page>\n"),
            (Framing::Nul, _) => out.bytes(b"\0"),
        }
    }

    fn declare(&self, out: &mut Out<'_>) {
        if !self.omit_declaration {
            out.str("<?xml version=\"1.0\" encoding=\"");
            out.str(self.encoding.name());
            out.str("\"?>\n");
        }
    }

    /// The doctype to write before `node`, a child of the document: the page's own, or one that was asked for.
    pub(super) fn doctype_before<'a>(&'a self, node: Node<'a>) -> Option<Doctype<'a>> {
        let is_asked_for = self.public_id.is_some() || self.system_id.is_some();
        let has_own =
            || self.lexical && node.window().document().children().any(|child| child.kind() == NodeKind::Doctype);
        let own = match node.kind() {
            _ if self.framing == Framing::Collection => return None,
            NodeKind::Doctype if self.lexical => node.doctype(),
            NodeKind::Element if is_asked_for && node.window().is_first() && !has_own() => {
                Doctype { name: node.name(), ..Doctype::default() }
            }
            _ => return None,
        };
        Some(Doctype {
            public_id: self.public_id.as_deref().or(own.public_id),
            system_id: self.system_id.as_deref().or(own.system_id),
            ..own
        })
    }

    /// Whether to write the tags of `node` where they stand.
    #[inline(always)]
    fn keeps(&self, node: Node<'_>) -> bool {
        self.bogons == Bogons::Keep
            || !matches!(node.namespace(), Namespace::Html | Namespace::None)
            || node.tag().is_standard()
            || node.is_top_level()
    }

    /// Passes `events` to `writer`, with bogons treated as asked.
    #[inline(always)]
    pub(super) fn walk(&self, events: Events<'_>, writer: &mut impl NodeWriter) {
        for event in events {
            match event {
                Event::Enter(node) if self.keeps(node) => writer.start_tag(node),
                Event::Leave(node) if self.keeps(node) => writer.end_tag(node),
                Event::Leaf(node) => writer.leaf(node),
                Event::Enter(node) if self.bogons == Bogons::Empty => write_empty(node, writer),
                Event::Enter(_) | Event::Leave(_) => {}
            }
        }
    }
}

/// What each output language does with the steps of a walk.
pub(super) trait NodeWriter {
    fn start_tag(&mut self, node: Node<'_>);
    fn end_tag(&mut self, node: Node<'_>);
    fn leaf(&mut self, node: Node<'_>);
}

#[cold]
fn write_empty(node: Node<'_>, writer: &mut dyn NodeWriter) {
    writer.start_tag(node);
    writer.end_tag(node);
}
