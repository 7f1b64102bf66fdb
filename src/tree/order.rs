//! Puts the slots in document order and finds where each subtree ends.

use hashbrown::HashMap;

use super::arena::NONE;
use super::{NodeId, NodeKind, ROOT, Slot, Tree};

impl Tree<'_> {
    /// Afterwards a subtree is a range of slots, and no two text nodes are neighbours.
    /// `handles` are updated to the new IDs of their nodes.
    pub(crate) fn put_in_order(&mut self, handles: &mut [NodeId]) {
        if std::mem::take(&mut self.arena.is_shuffled) || !find_ends(&mut self.arena.nodes) {
            self.sort(handles);
            let is_in_order = find_ends(&mut self.arena.nodes);
            debug_assert!(is_in_order);
        }
    }

    fn sort(&mut self, handles: &mut [NodeId]) {
        let first_child = link_siblings(&mut self.arena.nodes);
        let mut destination = vec![NONE; first_child.len()];
        destination[0] = ROOT;
        let mut kept = 1;
        let mut open = vec![ROOT];
        let mut next = first_child[0];
        while let Some(&parent) = open.last() {
            if next == NONE {
                open.pop();
                next = self.arena.nodes[parent as usize].end;
                continue;
            }
            self.absorb_following_text(next as usize);
            let slot = &mut self.arena.nodes[next as usize];
            (slot.parent, slot.precedes) = (destination[parent as usize], false);
            destination[next as usize] = kept;
            kept += 1;
            open.push(next);
            next = first_child[next as usize];
        }

        for handle in handles {
            *handle = destination[*handle as usize];
        }
        let nodes = &mut self.arena.nodes;
        for index in 0..nodes.len() {
            while destination[index] != NONE && destination[index] as usize != index {
                let target = destination[index] as usize;
                nodes.swap(index, target);
                destination.swap(index, target);
            }
        }
        nodes.truncate(kept as usize);
    }

    fn absorb_following_text(&mut self, index: usize) {
        let is_text = |slot: &&Slot| slot.kind == NodeKind::Text;
        while let Some(&text) = self.arena.nodes.get(index).filter(is_text)
            && let Some(&following) = self.arena.nodes.get(text.end as usize).filter(is_text)
        {
            self.arena.nodes[index] = Slot { text: self.join(text.text, following.text), end: following.end, ..text };
        }
    }
}

/// Fills in `end`, or returns false if the slots are not in document order.
fn find_ends(nodes: &mut [Slot]) -> bool {
    let mut open = ROOT;
    for index in 1..nodes.len() {
        let Slot { parent, kind, .. } = nodes[index];
        let previous = &nodes[index - 1];
        if (kind == NodeKind::Text) & (previous.kind == NodeKind::Text) & (previous.parent == parent) {
            return false;
        }
        while open > parent {
            nodes[open as usize].end = index as NodeId;
            open = nodes[open as usize].parent;
        }
        if open != parent {
            return false;
        }
        open = index as NodeId;
    }
    let end = nodes.len() as NodeId;
    while open != NONE {
        nodes[open as usize].end = end;
        open = nodes[open as usize].parent;
    }
    true
}

/// Puts each node's next sibling in `end`, and returns each node's first child.
fn link_siblings(nodes: &mut [Slot]) -> Vec<NodeId> {
    let mut first_child = vec![NONE; nodes.len()];
    // The first and last of the nodes that go before a node. They all have later slots than it.
    let mut preceding = HashMap::<NodeId, (NodeId, NodeId)>::new();
    for index in (1..nodes.len()).rev() {
        let (id, Slot { parent, precedes, .. }) = (index as NodeId, nodes[index]);
        let mut first = id;
        if let Some((first_before, last_before)) = preceding.remove(&id) {
            nodes[last_before as usize].end = id;
            first = first_before;
        }
        if parent != NONE {
            let list = if precedes {
                &mut preceding.entry(parent).or_insert((NONE, id)).0
            } else {
                &mut first_child[parent as usize]
            };
            nodes[index].end = std::mem::replace(list, first);
        }
    }
    first_child
}
