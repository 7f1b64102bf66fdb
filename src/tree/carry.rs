//! Advancing the window: where to cut, and what to carry over.
//!
//! All before the cut is shown and freed, except the elements that are open there. The cut lies
//! before the outermost open element that is still small, so small elements are never split.

use super::arena::{AttributeSlot, NONE};
use super::limits::WINDOW_LIMIT;
use super::lines::Lines;
use super::{AttributeRange, NodeId, ROOT, Slot, Span, Tree};
use crate::report::{Position, Report};

/// The bytes of attributes that open elements, and the parser, may carry from window to window.
const CARRIED_ATTRIBUTES: usize = 2 << 20;

/// An element of up to this weight, text included, is never split.
const KEPT_WHOLE: usize = 4 << 20;

/// The end of what one window shows.
pub(crate) struct Cut {
    /// The first slot that is not shown.
    pub(super) at: NodeId,
    /// The nodes that are open there, from the document node down.
    open: Vec<NodeId>,
}

impl Cut {
    /// Whether a node ends before the cut, and so cannot be edited any more.
    pub(crate) fn closes(&self, node: NodeId) -> bool {
        node < self.at && self.open.binary_search(&node).is_err()
    }
}

/// What survives a cut, with its strings copied.
#[derive(Default)]
struct Luggage {
    nodes: Vec<Slot>,
    attributes: Vec<AttributeSlot>,
    stored: String,
    positions: Vec<Position>,
    has_left_attributes: bool,
}

impl Luggage {
    fn pack_text(&mut self, tree: &Tree<'_>, span: Span) -> Span {
        let start = self.stored.len();
        self.stored.push_str(tree.str(span));
        Span::stored(start, self.stored.len())
    }

    /// Packs those attributes that fit in `room`.
    fn pack_attributes(&mut self, tree: &Tree<'_>, attributes: AttributeRange, room: &mut usize) -> AttributeRange {
        let start = self.attributes.len() as u32;
        for slot in &tree.arena.attributes[attributes.indexes()] {
            if let Some(left) = room.checked_sub(size_of::<AttributeSlot>() + slot.name().len() + slot.value.len()) {
                *room = left;
                let slot =
                    AttributeSlot::new(slot.known, self.pack_text(tree, slot.name()), self.pack_text(tree, slot.value));
                self.attributes.push(slot);
            } else {
                self.has_left_attributes = true;
            }
        }
        AttributeRange { start, len: self.attributes.len() as u32 - start }
    }

    fn pack_node(&mut self, tree: &Tree<'_>, node: NodeId, parent: NodeId, room: &mut usize) {
        let slot = tree.arena.nodes[node as usize];
        let (text, attributes) = (self.pack_text(tree, slot.text), self.pack_attributes(tree, slot.attributes, room));
        self.nodes.push(Slot { parent, text, attributes, offset: Lines::PINNED | self.positions.len() as u32, ..slot });
        self.positions.push(tree.arena.lines.position(tree.input, slot.offset));
    }
}

impl Tree<'_> {
    /// Chooses the cut in a tree that is in order. The parser may still add to the `open` elements,
    /// of which the first is the root element.
    pub(crate) fn choose_cut(&mut self, open: &[NodeId], report: &mut Report) -> Cut {
        let cut = self.best_cut(open);
        let Some(&root) = open.first().filter(|&&root| cut.closes(root)) else { return cut };
        report.note(&WINDOW_LIMIT, Position::Unknown, "comments after the root outgrew the window, and go inside it");
        self.move_top_level(root + 1, root);
        self.put_in_order(&mut []);
        self.best_cut(open)
    }

    fn best_cut(&mut self, open: &[NodeId]) -> Cut {
        let nodes = &self.arena.nodes;
        let mut recent = nodes.len();
        let mut room = (self.arena.capacity / 4).min(KEPT_WHOLE);
        while recent > self.arena.carried.len().max(1)
            && let Some(left) = room.checked_sub(self.weight_of(&nodes[recent - 1]))
        {
            (recent, room) = (recent - 1, left);
        }
        let small = open.iter().copied().filter(|&node| node as usize >= recent).min();
        // A comment after `</html>` does not end the body.
        let last = open.iter().copied().max().unwrap_or(ROOT);
        let after_last = nodes[last as usize].end;
        match small.or(Some(after_last).filter(|&after| (recent..nodes.len()).contains(&(after as usize)))) {
            Some(at) if small.is_some() => self.cut(at, nodes[at as usize].parent),
            Some(at) => self.cut(at, last),
            None => {
                let reaches_end = |node: &NodeId| nodes[*node as usize].end as usize == nodes.len();
                let innermost = open.iter().copied().filter(reaches_end).max().unwrap_or(ROOT);
                self.cut_at_end(innermost)
            }
        }
    }

    /// The cut after the last node of a tree that is in order, inside `innermost`.
    pub(crate) fn cut_at_end(&mut self, innermost: NodeId) -> Cut {
        self.cut(self.arena.nodes.len() as NodeId, innermost)
    }

    fn cut(&mut self, at: NodeId, mut node: NodeId) -> Cut {
        let mut open = Vec::new();
        while node != NONE {
            open.push(node);
            self.arena.nodes[node as usize].end = NONE;
            node = self.arena.nodes[node as usize].parent;
        }
        open.reverse();
        Cut { at, open }
    }

    /// Frees what was shown. Afterwards no span points into the input.
    ///
    /// `handles` are updated; one whose node was closed moves to its nearest open ancestor.
    /// `attributes` are kept too, as far as there is room; if there is not, that is reported.
    pub(crate) fn carry_over(
        &mut self,
        cut: &Cut,
        handles: &mut [NodeId],
        attributes: &mut [AttributeRange],
        report: &mut Report,
    ) {
        let depth = cut.open.len() as NodeId;
        let new_id = |mut node: NodeId| loop {
            match cut.open.binary_search(&node) {
                _ if node >= cut.at => break node - cut.at + depth,
                Ok(level) => break level as NodeId,
                Err(_) => node = self.arena.nodes[node as usize].parent,
            }
        };
        let mut luggage = Luggage::default();
        let mut room = CARRIED_ATTRIBUTES;
        for (level, &node) in cut.open.iter().enumerate() {
            luggage.pack_node(self, node, (level as NodeId).checked_sub(1).unwrap_or(NONE), &mut room);
        }
        for node in cut.at..self.arena.nodes.len() as NodeId {
            luggage.pack_node(self, node, new_id(self.arena.nodes[node as usize].parent), &mut { usize::MAX });
        }
        handles.iter_mut().for_each(|handle| *handle = new_id(*handle));

        let mut room = CARRIED_ATTRIBUTES;
        for range in attributes {
            *range = luggage.pack_attributes(self, *range, &mut room);
        }
        if luggage.has_left_attributes {
            report.note(
                &WINDOW_LIMIT,
                Position::Unknown,
                "huge attributes of open elements do not reach the next window",
            );
        }

        let arena = &mut *self.arena;
        arena.carried = cut.open.iter().map(|&node| arena.key(node)).collect();
        arena.empty();
        arena.nodes.extend(luggage.nodes);
        arena.attributes.extend(luggage.attributes);
        arena.stored.push_str(&luggage.stored);
        arena.lines.pinned = luggage.positions;
        arena.is_first = false;
        // With a tiny window, what is carried may fill it alone.
        self.arena.full_weight = self.arena.capacity.max(2 * self.weight());
    }
}

impl super::Arena {
    /// A number that tells a node from all others of its page, the same in every window.
    pub(super) fn key(&self, node: NodeId) -> u64 {
        self.carried.get(node as usize).copied().unwrap_or(self.salt.wrapping_add(node.into()))
    }
}
