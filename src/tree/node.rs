//! One node in a window, and the look-ups around it.

use std::fmt;

use super::arena::AttributeSlot;
use super::{Attr, AttrSet, Doctype, Events, NodeId, ROOT, Slot, Span, Syntax, Tag, Window};
use crate::report::{Locate, Position};

/// The kinds of node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    /// The parent of the root element.
    Document,
    /// An element.
    Element,
    /// Text. It is never empty, and never follows other text within a window.
    Text,
    /// A CDATA section of an XML page.
    Cdata,
    /// A comment.
    Comment,
    /// A processing instruction of an XML page: its target, then a space and its data.
    Instruction,
    /// The doctype.
    Doctype,
}

/// The namespace of an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Namespace {
    /// XHTML's.
    Html,
    /// An XML element in no namespace. It counts as HTML where a [`Tag`] is asked for.
    None,
    /// SVG's.
    Svg,
    /// MathML's.
    MathMl,
    /// Any other; see [`Node::resolve_prefix`].
    Other,
}

impl Namespace {
    /// The namespace that the `xml` prefix always has.
    pub const XML_URI: &str = "http://www.w3.org/XML/1998/namespace";

    /// The namespace with this name.
    pub fn from_uri(uri: &str) -> Self {
        [Self::Html, Self::None, Self::Svg, Self::MathMl]
            .into_iter()
            .find(|known| known.uri() == uri)
            .unwrap_or(Self::Other)
    }

    /// Its name; empty for `None` and `Other`.
    pub fn uri(self) -> &'static str {
        match self {
            Self::Html => "http://www.w3.org/1999/xhtml",
            Self::Svg => "http://www.w3.org/2000/svg",
            Self::MathMl => "http://www.w3.org/1998/Math/MathML",
            Self::None | Self::Other => "",
        }
    }
}

/// An attribute, as parsed. Namespace declarations are attributes too.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'w> {
    /// The name as a number, if it is a known one.
    pub known: Attr,
    /// The name, with any prefix.
    pub name: &'w str,
    /// The value, with references decoded.
    pub value: &'w str,
}

/// A string together with the bytes after it, so that it can be read in whole blocks.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'w> {
    pub(crate) buffer: &'w [u8],
    pub(crate) len: usize,
}

impl<'w> From<&'w str> for Piece<'w> {
    #[inline]
    fn from(text: &'w str) -> Self {
        Self { buffer: text.as_bytes(), len: text.len() }
    }
}

/// A node in a window.
#[derive(Clone, Copy)]
pub struct Node<'w> {
    pub(super) window: &'w Window<'w>,
    pub(super) slot: &'w Slot,
    /// A whole word: a padded `Node` would be copied wider than it was stored, which stalls.
    pub(super) word: usize,
}

impl<'w> Node<'w> {
    /// The window that holds it.
    pub fn window(self) -> &'w Window<'w> {
        self.window
    }

    /// Its place in the window, in document order.
    #[inline]
    pub fn index(self) -> u32 {
        self.word as NodeId
    }

    /// A number that tells it from all other nodes of its page, the same in every window and through PYX.
    pub fn key(self) -> u64 {
        self.window.arena.key(self.index())
    }

    /// Its kind.
    #[inline]
    pub fn kind(self) -> NodeKind {
        self.slot.kind
    }

    /// Whether it is an element.
    #[inline]
    pub fn is_element(self) -> bool {
        self.slot.kind == NodeKind::Element
    }

    /// Whether it is text or a CDATA section.
    #[inline]
    pub fn is_text(self) -> bool {
        matches!(self.slot.kind, NodeKind::Text | NodeKind::Cdata)
    }

    /// Which HTML element it is; `Other` for any other node.
    #[inline]
    pub fn tag(self) -> Tag {
        if matches!(self.slot.namespace, Namespace::Html | Namespace::None) { self.slot.tag } else { Tag::Other }
    }

    /// Whether it is this HTML element.
    #[inline]
    pub fn is(self, tag: Tag) -> bool {
        self.slot.tag == tag && self.tag() == tag
    }

    /// An element's namespace.
    #[inline]
    pub fn namespace(self) -> Namespace {
        self.slot.namespace
    }

    /// An element's name as parsed, with any prefix.
    #[inline]
    pub fn name(self) -> &'w str {
        if self.slot.text.is_empty() { self.slot.tag.name() } else { self.text() }
    }

    /// An element's name without its prefix.
    pub fn local_name(self) -> &'w str {
        match (self.window.page().syntax, self.name().split_once(':')) {
            (Syntax::Xml, Some((_, local))) => local,
            _ => self.name(),
        }
    }

    /// The namespace that `xmlns` attributes here and above give `prefix`; `""` asks for the default.
    pub fn resolve_prefix(self, prefix: &str) -> Option<&'w str> {
        if prefix == "xml" {
            return Some(Namespace::XML_URI);
        }
        let declares = |attribute: &Attribute<'_>| match prefix {
            "" => attribute.known == Attr::Xmlns,
            _ => attribute.name.strip_prefix("xmlns:") == Some(prefix),
        };
        let declaration = std::iter::once(self).chain(self.ancestors()).flat_map(Self::attributes).find(declares)?;
        Some(declaration.value).filter(|uri| !uri.is_empty())
    }

    /// The content of a leaf.
    #[inline]
    pub fn text(self) -> &'w str {
        self.str(self.slot.text)
    }

    /// The parts of a doctype node.
    pub fn doctype(self) -> Doctype<'w> {
        Doctype {
            name: self.text(),
            public_id: self.attribute_named("public"),
            system_id: self.attribute_named("system"),
        }
    }

    /// The value of a known attribute.
    #[inline]
    pub fn attribute(self, name: Attr) -> Option<&'w str> {
        self.attribute_span(name).map(|value| self.str(value))
    }

    #[inline]
    pub(super) fn attribute_span(self, name: Attr) -> Option<Span> {
        self.attribute_slots().iter().find(|slot| slot.known == name).map(|slot| slot.value)
    }

    /// The value of any attribute.
    pub fn attribute_named(self, name: &str) -> Option<&'w str> {
        self.attributes().find(|attribute| attribute.name == name).map(|attribute| attribute.value)
    }

    /// Which known attributes it has.
    #[inline]
    pub fn attribute_set(self) -> AttrSet {
        let mut set = AttrSet::default();
        self.attribute_slots().iter().for_each(|slot| set.insert(slot.known));
        set
    }

    /// Its attributes, in source order.
    #[inline]
    pub fn attributes(self) -> impl ExactSizeIterator<Item = Attribute<'w>> + Clone {
        let attribute = move |slot: &AttributeSlot| Attribute {
            known: slot.known,
            name: self.str(slot.name()),
            value: self.str(slot.value),
        };
        self.attribute_slots().iter().map(attribute)
    }

    /// Its parent; only the document node has none.
    #[inline]
    pub fn parent(self) -> Option<Self> {
        (self.index() != ROOT).then(|| self.window.node(self.slot.parent))
    }

    /// Whether its parent is the document node.
    #[inline]
    pub fn is_top_level(self) -> bool {
        self.slot.parent == ROOT
    }

    /// The nodes above it, nearest first. They are always in the window.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// Its children in the window.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.walk(|child| child.slot.end)
    }

    /// Its descendants in the window, in document order.
    #[inline]
    pub fn descendants(self) -> impl Iterator<Item = Self> + Clone {
        self.walk(Self::next_outside_template)
    }

    #[inline]
    pub(super) fn next_outside_template(self) -> NodeId {
        if self.is(Tag::Template) { self.slot.end } else { self.index() + 1 }
    }

    /// The walk over its descendants in the window.
    pub fn inner_events(self) -> Events<'w> {
        Events::inside(self, false)
    }

    /// Like [`inner_events`](Self::inner_events), with the content of templates.
    pub fn inner_markup_events(self) -> Events<'w> {
        Events::inside(self, true)
    }

    /// The text below it in the window, piece by piece.
    pub fn text_pieces(self) -> impl Iterator<Item = &'w str> + Clone {
        self.descendants().filter(|node| node.is_text()).map(Self::text)
    }

    /// Whether `other` is this node or lies below it.
    pub fn contains(self, other: Self) -> bool {
        (self.index()..self.slot.end).contains(&other.index())
    }

    /// Whether it began in an earlier window.
    pub fn is_carried(self) -> bool {
        (self.index() as usize) < self.window.arena.carried.len()
    }

    /// Whether all of it is in the window, so that look-ups below it miss nothing.
    /// Only an element of megabytes, in a page larger than the window, is not whole.
    pub fn is_whole(self) -> bool {
        !self.is_carried() && self.slot.end as usize <= self.window.nodes.len()
    }

    /// Whether it is known to have nothing inside it.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.slot.end == self.index() + 1 && !self.is_carried()
    }

    /// The index after its last descendant in the window.
    #[inline]
    pub fn subtree_end(self) -> u32 {
        self.slot.end.min(self.window.nodes.len() as NodeId)
    }

    #[inline]
    pub(super) fn content_end(self) -> NodeId {
        if self.is(Tag::Template) { self.index() + 1 } else { self.subtree_end() }
    }

    #[inline]
    fn walk(self, step: impl Fn(Self) -> NodeId + Clone) -> impl Iterator<Item = Self> + Clone {
        let (mut next, end) = (self.index() + 1, self.content_end());
        std::iter::from_fn(move || (next < end).then(|| self.window.node(next)).inspect(|&node| next = step(node)))
    }

    /// An element's name or a leaf's content, for writers.
    #[inline(always)]
    pub(crate) fn piece(self) -> Piece<'w> {
        if self.slot.text.is_empty() { self.slot.tag.piece() } else { self.piece_of(self.slot.text) }
    }

    /// Whether the name is one of [`Tag`]'s, spelled as there.
    #[inline]
    pub(crate) fn has_known_name(self) -> bool {
        self.slot.text.is_empty()
    }

    /// The names and values of its attributes, for writers.
    #[inline(always)]
    pub(crate) fn attribute_pieces(self) -> AttributePieces<'w> {
        AttributePieces { node: self, slots: self.attribute_slots().iter() }
    }

    #[inline(always)]
    fn piece_of(self, span: Span) -> Piece<'w> {
        Piece { buffer: self.window.arena.bytes_from(self.window.input, span), len: span.len() }
    }

    #[inline(always)]
    fn attribute_slots(self) -> &'w [AttributeSlot] {
        &self.window.arena.attributes[self.slot.attributes.indexes()]
    }

    #[inline]
    fn str(self, span: Span) -> &'w str {
        self.window.arena.str(self.window.input, span)
    }
}

pub(crate) struct AttributePieces<'w> {
    node: Node<'w>,
    slots: std::slice::Iter<'w, AttributeSlot>,
}

impl<'w> Iterator for AttributePieces<'w> {
    type Item = (Attr, Piece<'w>, Piece<'w>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let slot = self.slots.next()?;
        Some((slot.known, self.node.piece_of(slot.name()), self.node.piece_of(slot.value)))
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.slot, other.slot)
    }
}

impl Eq for Node<'_> {}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {} {:?}", self.kind(), self.index(), self.name())
    }
}

/// A node read from PYX has no position.
impl Locate for Node<'_> {
    fn locate(&self) -> Position {
        self.window.arena.lines.position(self.window.input, self.slot.offset)
    }
}
