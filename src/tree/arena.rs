//! The storage of a tree under construction.
//!
//! Nodes are only ever appended, and each knows just its parent; siblings stand in the order
//! of their slots. On most pages the slots are then already in document order, which is what
//! makes building and walking fast. `order` sorts the others out afterwards.

use super::lines::Lines;
use super::{Attr, AttrSet, Doctype, Namespace, NodeKind, Tag, limits};
use crate::report::{Locate, Position, Report};

pub(crate) type NodeId = u32;

/// The document node.
pub(crate) const ROOT: NodeId = 0;
pub(super) const NONE: NodeId = NodeId::MAX;

/// Text up to this long is copied to join it with the next piece; longer text is joined later.
const CHEAP_COPY: u32 = 256;

/// A string in the input or, for text that had to be decoded, in the arena.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    start: u32,
    len: u32,
}

impl Span {
    const STORED: u32 = 1 << 31;

    #[inline]
    pub(crate) fn of_input(start: usize, end: usize) -> Self {
        Self { start: start as u32, len: (end - start) as u32 }
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        self.len as usize
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.len == 0
    }

    pub(crate) fn split_at(self, at: usize) -> (Self, Self) {
        let at = at as u32;
        (Self { start: self.start, len: at }, Self { start: self.start + at, len: self.len - at })
    }

    pub(super) fn stored(start: usize, end: usize) -> Self {
        Self { start: start as u32 | Self::STORED, len: (end - start) as u32 }
    }

    #[inline]
    fn end(self) -> u32 {
        self.start + self.len
    }
}

/// A run of attribute slots. Copies of an element share theirs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct AttributeRange {
    pub(super) start: u32,
    pub(super) len: u32,
}

impl AttributeRange {
    #[inline]
    pub(crate) fn indexes(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

#[derive(Clone, Copy)]
pub(crate) struct AttributeSlot {
    pub(crate) value: Span,
    name_start: u32,
    name_len: u16,
    pub(crate) known: Attr,
}

impl AttributeSlot {
    #[inline]
    pub(crate) fn new(known: Attr, name: Span, value: Span) -> Self {
        Self { value, name_start: name.start, name_len: name.len as u16, known }
    }

    #[inline]
    pub(crate) fn name(&self) -> Span {
        Span { start: self.name_start, len: self.name_len.into() }
    }

    pub(crate) fn rename(&mut self, name: Span) {
        *self = Self::new(self.known, name, self.value);
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub(crate) parent: NodeId,
    /// The slot after the subtree. Valid only once the tree is in order.
    pub(crate) end: NodeId,
    /// An element's name, which may be empty if `tag` gives it; or a leaf's content.
    pub(crate) text: Span,
    pub(crate) attributes: AttributeRange,
    /// Where it starts in the input, in the terms of [`Lines`].
    pub(crate) offset: u32,
    pub(crate) kind: NodeKind,
    pub(crate) namespace: Namespace,
    pub(crate) tag: Tag,
    /// `parent` is really the sibling that this node goes before.
    pub(super) precedes: bool,
}

impl Slot {
    #[inline]
    pub(crate) fn leaf(kind: NodeKind, text: Span) -> Self {
        let attributes = AttributeRange::default();
        Self {
            parent: NONE,
            end: 0,
            text,
            attributes,
            offset: Lines::NOWHERE,
            kind,
            namespace: Namespace::None,
            tag: Tag::Other,
            precedes: false,
        }
    }

    #[inline]
    pub(crate) fn element(tag: Tag, namespace: Namespace, name: Span, attributes: AttributeRange) -> Self {
        Self { tag, namespace, attributes, ..Self::leaf(NodeKind::Element, name) }
    }
}

/// Where a node goes.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    /// After the last child of this node.
    In(NodeId),
    /// Just before this node, which must not be carried.
    Before(NodeId),
}

impl Place {
    #[inline]
    fn fields(self) -> (NodeId, bool) {
        match self {
            Self::In(parent) => (parent, false),
            Self::Before(sibling) => (sibling, true),
        }
    }
}

/// The buffers of a tree, reused from page to page.
pub(crate) struct Arena {
    pub(crate) nodes: Vec<Slot>,
    pub(crate) attributes: Vec<AttributeSlot>,
    /// Text that is not in the input as it stands.
    pub(crate) stored: String,
    /// Bytes that copies share with their originals, but that a writer will repeat.
    pub(super) shared: usize,
    /// The keys of the open elements that earlier windows showed; they fill the first slots.
    pub(super) carried: Vec<u64>,
    /// A running hash of the input, 0 in the first window.
    pub(crate) salt: u64,
    pub(super) is_first: bool,
    pub(super) is_shuffled: bool,
    pub(super) attributes_met: AttrSet,
    pub(super) tags_met: [bool; 256],
    pub(crate) lines: Lines,
    /// The weight that a window is meant to hold.
    pub(super) capacity: usize,
    /// The weight at which this one is full.
    pub(super) full_weight: usize,
}

impl Default for Arena {
    fn default() -> Self {
        Self {
            nodes: Vec::new(),
            attributes: Vec::new(),
            stored: String::new(),
            shared: 0,
            carried: Vec::new(),
            salt: 0,
            is_first: true,
            is_shuffled: false,
            attributes_met: AttrSet::default(),
            tags_met: [false; 256],
            lines: Lines::default(),
            capacity: 0,
            full_weight: 0,
        }
    }
}

impl Arena {
    /// Empties the arena for a page that is read `window` bytes at a time. If all its text is at hand,
    /// `whole_text` gives the length, and the tree gets all the room there is for the sake of exactness.
    pub(crate) fn start_page(&mut self, window: usize, whole_text: Option<usize>) {
        self.empty();
        let (nodes, attributes, stored) =
            (std::mem::take(&mut self.nodes), std::mem::take(&mut self.attributes), std::mem::take(&mut self.stored));
        let capacity = whole_text.map_or(2 * window, |text| (window / 8 * 35).saturating_sub(text.max(window)));
        let capacity = capacity.max(4 * size_of::<Slot>());
        *self = Self { nodes, attributes, stored, capacity, full_weight: capacity, ..Self::default() };
        // Enough for most pages, so that a new arena is not copied as it grows.
        self.nodes.reserve(whole_text.unwrap_or(0) / 100);
        self.attributes.reserve(whole_text.unwrap_or(0) / 100);
        self.nodes.push(Slot::leaf(NodeKind::Document, Span::default()));
    }

    /// Windows of different shapes would each leave another buffer large, so large ones are given back.
    pub(super) fn empty(&mut self) {
        const KEPT: usize = 2 << 20;
        self.nodes.clear();
        self.nodes.shrink_to(2 * KEPT / size_of::<Slot>());
        self.attributes.clear();
        self.attributes.shrink_to(KEPT / size_of::<AttributeSlot>());
        self.stored.clear();
        self.stored.shrink_to(KEPT);
        self.shared = 0;
    }

    /// The buffer that holds `span`, from the span's start on.
    #[inline(always)]
    pub(super) fn bytes_from<'a>(&'a self, input: &'a str, span: Span) -> &'a [u8] {
        let buffer = if span.start & Span::STORED == 0 { input } else { &self.stored };
        &buffer.as_bytes()[(span.start & !Span::STORED) as usize..]
    }

    #[inline]
    pub(super) fn str<'a>(&'a self, input: &'a str, span: Span) -> &'a str {
        let buffer = if span.start & Span::STORED == 0 { input } else { &self.stored };
        let start = (span.start & !Span::STORED) as usize;
        &buffer[start..start + span.len()]
    }
}

/// An arena together with the input that its spans point into.
pub(crate) struct Tree<'a> {
    pub(crate) arena: &'a mut Arena,
    pub(crate) input: &'a str,
    /// The start of the current token, which new nodes and notes refer to.
    pub(crate) offset: u32,
}

impl<'a> Tree<'a> {
    pub(crate) fn new(arena: &'a mut Arena, input: &'a str) -> Self {
        Self { arena, input, offset: Lines::NOWHERE }
    }

    #[inline]
    pub(crate) fn str(&self, span: Span) -> &str {
        self.arena.str(self.input, span)
    }

    /// The bytes that the tree holds beside its input, or that a reader of its PYX would.
    #[inline]
    pub(crate) fn weight(&self) -> usize {
        let Arena { nodes, attributes, stored, shared, .. } = &*self.arena;
        size_of_val(&nodes[..]) + size_of_val(&attributes[..]) + stored.len() + shared
    }

    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.weight() > self.arena.full_weight
    }

    /// Whether the tree is larger than any that a parser would have let grow.
    #[inline]
    pub(crate) fn is_overfull(&self) -> bool {
        self.weight() > 5 * limits::WINDOW.max(self.arena.capacity / 2)
    }

    /// Whether an earlier window already showed the start of this element.
    pub(crate) fn is_carried(&self, node: NodeId) -> bool {
        (node as usize) < self.arena.carried.len()
    }

    /// Stores whatever `write` appends.
    #[inline]
    pub(crate) fn store_with(&mut self, write: impl FnOnce(&mut String)) -> Span {
        let start = self.arena.stored.len();
        write(&mut self.arena.stored);
        Span::stored(start, self.arena.stored.len())
    }

    pub(crate) fn store(&mut self, text: &str) -> Span {
        self.store_with(|stored| stored.push_str(text))
    }

    /// A span for `text`, which is stored unless it is a slice of the input.
    #[inline]
    pub(crate) fn span_of(&mut self, text: &str) -> Span {
        match text.as_ptr().addr().checked_sub(self.input.as_ptr().addr()) {
            Some(start) if start + text.len() <= self.input.len() => Span::of_input(start, start + text.len()),
            _ => self.store(text),
        }
    }

    /// Cuts a name at its limit.
    #[inline]
    pub(crate) fn limit_name(&self, name: Span, report: &mut Report) -> Span {
        if name.len() <= limits::NAME {
            return name;
        }
        report.note(&limits::NAME_LIMIT, self, format_args!("a name was cut at {} bytes", limits::NAME));
        let end = (0..=limits::NAME).rfind(|&end| self.str(name).is_char_boundary(end));
        name.split_at(end.unwrap_or(0)).0
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, place: Place, slot: Slot) -> NodeId {
        let (parent, precedes) = place.fields();
        self.arena.is_shuffled |= precedes;
        self.arena.tags_met[slot.tag as usize] = true;
        self.arena.nodes.push(Slot { parent, precedes, offset: self.offset, ..slot });
        (self.arena.nodes.len() - 1) as NodeId
    }

    /// Inserts text, joining it to the text before it where that is cheap.
    #[inline(always)]
    pub(crate) fn insert_text(&mut self, place: Place, text: Span) {
        let last = self.arena.nodes.len() - 1;
        let previous = &self.arena.nodes[last];
        if previous.kind == NodeKind::Text && (previous.parent, previous.precedes) == place.fields() {
            let before = previous.text;
            if before.end() == text.start || before.len <= CHEAP_COPY || self.is_stored_last(before) {
                self.arena.nodes[last].text = self.join(before, text);
                return;
            }
        }
        if !text.is_empty() {
            self.insert(place, Slot::leaf(NodeKind::Text, text));
        }
    }

    fn is_stored_last(&self, span: Span) -> bool {
        span.end() == self.arena.stored.len() as u32 | Span::STORED
    }

    /// One span for both texts. Joining more to the result copies only the new part.
    pub(crate) fn join(&mut self, first: Span, second: Span) -> Span {
        if first.end() == second.start {
            return Span { start: first.start, len: first.len + second.len };
        }
        let first = if self.is_stored_last(first) { first } else { self.store_copy(first) };
        Span { start: first.start, len: first.len + self.store_copy(second).len }
    }

    fn store_copy(&mut self, span: Span) -> Span {
        let (input, start) = (self.input, (span.start & !Span::STORED) as usize);
        self.store_with(|stored| match span.start & Span::STORED {
            0 => stored.push_str(&input[start..start + span.len()]),
            _ => stored.extend_from_within(start..start + span.len()),
        })
    }

    /// Inserts a doctype. Its identifiers are kept as two attributes.
    pub(crate) fn insert_doctype(&mut self, Doctype { name, public_id, system_id }: Doctype<'_>) {
        let start = self.arena.attributes.len() as u32;
        for (role, id) in [("public", public_id), ("system", system_id)] {
            if let Some(id) = id {
                let slot = AttributeSlot::new(Attr::Other, self.store(role), self.span_of(id));
                self.arena.attributes.push(slot);
            }
        }
        let attributes = AttributeRange { start, len: self.arena.attributes.len() as u32 - start };
        let name = self.span_of(name);
        self.insert(Place::In(ROOT), Slot { attributes, ..Slot::leaf(NodeKind::Doctype, name) });
    }

    /// The bytes that these attributes would take if stored.
    pub(crate) fn weight_of_attributes(&self, attributes: AttributeRange) -> usize {
        let weight = |slot: &AttributeSlot| size_of::<AttributeSlot>() + slot.name().len() + slot.value.len();
        self.arena.attributes[attributes.indexes()].iter().map(weight).sum()
    }

    pub(crate) fn weight_of(&self, slot: &Slot) -> usize {
        size_of::<Slot>() + slot.text.len() + self.weight_of_attributes(slot.attributes)
    }

    /// Inserts a childless copy of a node.
    pub(crate) fn insert_copy(&mut self, place: Place, slot: Slot) -> NodeId {
        self.arena.shared += self.weight_of(&slot) - size_of::<Slot>();
        self.insert(place, slot)
    }

    /// Moves an element to `place`, with `wrapper` between it and its children.
    /// Returns the element's new ID; the wrapper takes over the old one, so no child is touched.
    pub(crate) fn move_and_wrap(&mut self, element: NodeId, place: Place, wrapper: Slot) -> NodeId {
        let original = self.arena.nodes[element as usize];
        let moved = self.insert(place, original);
        self.arena.nodes[moved as usize].offset = original.offset;
        self.arena.shared += self.weight_of_attributes(wrapper.attributes);
        self.arena.nodes[element as usize] = Slot { parent: moved, offset: self.offset, ..wrapper };
        self.arena.is_shuffled = true;
        moved
    }

    /// Moves the top-level nodes from `first` on into `parent`.
    pub(crate) fn move_top_level(&mut self, first: NodeId, parent: NodeId) {
        for (slot, node) in self.arena.nodes[first as usize..].iter_mut().zip(first..) {
            if slot.parent == ROOT && node != parent {
                slot.parent = parent;
            }
        }
        self.arena.is_shuffled = true;
    }

    /// Takes a node and its subtree out of the tree.
    pub(crate) fn detach(&mut self, node: NodeId) {
        self.arena.nodes[node as usize].parent = NONE;
        self.arena.is_shuffled = true;
    }

    pub(crate) fn attribute(&self, attributes: AttributeRange, name: Attr) -> Option<&str> {
        let slot = self.arena.attributes[attributes.indexes()].iter().find(|slot| slot.known == name)?;
        Some(self.str(slot.value))
    }

    /// Marks the attribute that is spelled like `name` as that one.
    pub(crate) fn recognise_attribute(&mut self, attributes: AttributeRange, name: Attr) {
        if let Some(index) =
            attributes.indexes().find(|&index| self.str(self.arena.attributes[index].name()) == name.name())
        {
            self.arena.attributes[index].known = name;
            self.arena.attributes_met.insert(name);
        }
    }

    /// The name of an element.
    #[inline]
    pub(crate) fn name(&self, element: NodeId) -> &str {
        let slot = &self.arena.nodes[element as usize];
        if slot.text.is_empty() { slot.tag.name() } else { self.str(slot.text) }
    }

    /// Whether an element has this name, or did before it was cut at the limit.
    #[inline]
    pub(crate) fn has_name(&self, element: NodeId, name: &str) -> bool {
        self.name(element) == name || (name.len() > limits::NAME && name.starts_with(self.name(element)))
    }

    pub(crate) fn has_met(&self, tag: Tag) -> bool {
        self.arena.tags_met[tag as usize]
    }
}

impl Locate for &Tree<'_> {
    fn locate(&self) -> Position {
        self.arena.lines.position(self.input, self.offset)
    }
}
