//! The part of a page that a visitor sees at one time, and the walk over it.

use std::cell::OnceCell;

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64;

use super::{Arena, Attr, AttrSet, Cut, Node, NodeId, NodeKind, Page, PageId, ROOT, Slot, Span, Tag, Tree};

/// A page, or one stretch of a large page, as a tree.
///
/// As in the DOM, the content of a `template` is not among its children. Only
/// [`markup_events`](Self::markup_events) enters it.
pub struct Window<'a> {
    page: &'a Page,
    pub(super) nodes: &'a [Slot],
    pub(super) arena: &'a Arena,
    pub(super) input: &'a str,
    is_last: bool,
    ids: OnceCell<HashTable<(NodeId, Span)>>,
}

impl<'a> Window<'a> {
    /// Shows a tree that is in order: up to `cut`, or to the end of the page.
    pub(crate) fn new(page: &'a Page, tree: &'a Tree<'_>, cut: Option<&Cut>) -> Self {
        let nodes = &tree.arena.nodes[..cut.map_or(tree.arena.nodes.len(), |cut| cut.at as usize)];
        Self { page, nodes, arena: tree.arena, input: tree.input, is_last: cut.is_none(), ids: OnceCell::new() }
    }

    /// The page that this is part of.
    pub fn page(&self) -> &'a Page {
        self.page
    }

    /// What tells the page from every other.
    pub fn page_id(&self) -> PageId {
        self.page.id(self.input)
    }

    /// Whether the page starts in this window.
    pub fn is_first(&self) -> bool {
        self.arena.is_first
    }

    /// Whether the page ends in this window.
    pub fn is_last(&self) -> bool {
        self.is_last
    }

    /// Whether the window holds the whole page, so that a failed look-up is final.
    pub fn is_whole(&self) -> bool {
        self.is_first() && self.is_last
    }

    /// A running hash of the page's input; 0 in the first window.
    pub fn running_hash(&self) -> u64 {
        self.arena.salt
    }

    /// False only if no element has any of these attributes. This costs nothing.
    pub fn may_hold(&self, attributes: AttrSet) -> bool {
        self.arena.attributes_met.intersects(attributes)
    }

    /// False only if there is no such element. This costs nothing.
    pub fn may_hold_tag(&self, tag: Tag) -> bool {
        self.arena.tags_met[tag as usize]
    }

    /// Every value of this attribute, in no order and perhaps with some from outside the window.
    /// Much faster than a walk, for ruling a syntax out.
    pub fn values_of(&self, attribute: Attr) -> impl Iterator<Item = &str> {
        let slots = self.arena.attributes.iter().filter(move |slot| slot.known == attribute);
        slots.map(|slot| self.arena.str(self.input, slot.value))
    }

    /// The node with this [`Node::index`].
    #[inline]
    pub fn node(&self, index: u32) -> Node<'_> {
        Node { window: self, slot: &self.nodes[index as usize], word: index as usize }
    }

    /// The document node.
    pub fn document(&self) -> Node<'_> {
        self.node(ROOT)
    }

    /// The root element.
    pub fn root(&self) -> Option<Node<'_>> {
        self.document().children().find(|node| node.is_element())
    }

    /// All elements in document order, including those that began in an earlier window.
    pub fn elements(&self) -> impl Iterator<Item = Node<'_>> {
        self.document().descendants().filter(|node| node.is_element())
    }

    /// Those of [`elements`](Self::elements) that have any of these attributes, found without a look at each.
    pub fn elements_with(&self, attributes: AttrSet) -> impl Iterator<Item = Node<'_>> {
        // How many attribute slots before each one are wanted. An element's range then needs one comparison.
        let mut count = 0;
        let counts = self.arena.attributes.iter().map(|slot| {
            count += u32::from(attributes.contains(slot.known));
            count
        });
        let wanted_before: Vec<u32> = std::iter::once(0).chain(counts).collect();
        let mut index = 0;
        std::iter::from_fn(move || {
            while let Some(slot) = self.nodes.get(index) {
                let (node, range) = (index as NodeId, slot.attributes.indexes());
                index = if slot.tag == Tag::Template {
                    self.node(node).next_outside_template() as usize
                } else {
                    index + 1
                };
                if wanted_before[range.start] != wanted_before[range.end] && slot.kind == NodeKind::Element {
                    return Some(self.node(node));
                }
            }
            None
        })
    }

    /// The first element with this `id`.
    pub fn element_by_id(&self, id: &str) -> Option<Node<'_>> {
        let id_of = |(_, id): &(NodeId, Span)| self.arena.str(self.input, *id);
        let hash = |id: &str| xxh3_64(id.as_bytes());
        let ids = self.ids.get_or_init(|| {
            let mut ids = HashTable::new();
            for element in self.elements_with(AttrSet::of(&[Attr::Id])) {
                let entry = (element.index(), element.attribute_span(Attr::Id).unwrap_or_default());
                let id = id_of(&entry);
                ids.entry(hash(id), |known| id_of(known) == id, |known| hash(id_of(known))).or_insert(entry);
            }
            ids
        });
        ids.find(hash(id), |known| id_of(known) == id).map(|&(index, _)| self.node(index))
    }

    /// What this window adds to the page. Over all windows, each element is entered and left once.
    pub fn events(&self) -> Events<'_> {
        let mut events = Events { enters_templates: false, ..self.markup_events() };
        if let Some(template) = (1..events.next).find(|&index| self.node(index).is(Tag::Template)) {
            events.open = template;
            events.skip_children();
        }
        events
    }

    /// Like [`events`](Self::events), with the content of templates.
    pub fn markup_events(&self) -> Events<'_> {
        let next = self.arena.carried.len().max(1) as NodeId;
        Events {
            window: self,
            next,
            end: self.nodes.len() as NodeId,
            open: next - 1,
            outside: ROOT,
            enters_templates: true,
        }
    }
}

/// One step of a walk in document order.
#[derive(Clone, Copy, Debug)]
pub enum Event<'w> {
    /// The start of an element.
    Enter(Node<'w>),
    /// The end of an element.
    Leave(Node<'w>),
    /// Text, a CDATA section, a comment, a processing instruction or the doctype.
    Leaf(Node<'w>),
}

/// A walk in document order.
#[derive(Clone)]
pub struct Events<'w> {
    window: &'w Window<'w>,
    next: NodeId,
    end: NodeId,
    /// The innermost element that was entered and not left.
    open: NodeId,
    /// The node that the walk stays inside.
    outside: NodeId,
    enters_templates: bool,
}

impl<'w> Events<'w> {
    /// The walk over what is inside `node`.
    pub(super) fn inside(node: Node<'w>, enters_templates: bool) -> Self {
        let end = if enters_templates { node.subtree_end() } else { node.content_end() };
        Self {
            window: node.window,
            next: node.index() + 1,
            end,
            open: node.index(),
            outside: node.index(),
            enters_templates,
        }
    }

    /// Passes over the rest of the innermost open element, up to its `Leave`.
    #[inline]
    pub fn skip_children(&mut self) {
        self.next = self.window.nodes[self.open as usize].end.min(self.end);
    }
}

impl<'w> Iterator for Events<'w> {
    type Item = Event<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Event<'w>> {
        // An element that is open at the cut ends past every slot, and is left in a later window.
        let open = self.window.node(self.open);
        if open.slot.end <= self.next && self.open != self.outside {
            self.open = open.slot.parent;
            return Some(Event::Leave(open));
        }
        if self.next >= self.end {
            return None;
        }
        let node = self.window.node(self.next);
        self.next += 1;
        if node.slot.kind != NodeKind::Element {
            return Some(Event::Leaf(node));
        }
        self.open = node.index();
        if !self.enters_templates && node.is(Tag::Template) {
            self.skip_children();
        }
        Some(Event::Enter(node))
    }
}
