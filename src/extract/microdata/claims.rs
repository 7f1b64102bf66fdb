//! Which elements are reached through `itemref`.

use crate::tree::{Attr, Node, Window};

/// The stretches of a window that some item refers to, sorted and apart.
pub(crate) struct Claims(Vec<(u32, u32)>);

impl Claims {
    /// `earlier` are ids that items in earlier windows refer to.
    pub(crate) fn of<'a>(window: &'a Window<'_>, earlier: impl Iterator<Item = &'a str>) -> Self {
        let items = window.elements().filter(|element| element.attribute(Attr::Itemscope).is_some());
        let ids = items.flat_map(referenced_ids);
        let mut is_target = vec![false; window.document().subtree_end() as usize];
        for target in ids.chain(earlier).filter_map(|id| window.element_by_id(id)) {
            is_target[target.index() as usize] = true;
        }
        let mut spans: Vec<(u32, u32)> = Vec::new();
        for target in window.elements().filter(|element| is_target[element.index() as usize]) {
            if spans.last().is_none_or(|&(_, end)| end <= target.index()) {
                spans.push((target.index(), target.subtree_end()));
            }
        }
        Self(spans)
    }

    pub(crate) fn cover(&self, element: Node<'_>) -> bool {
        let before = &self.0[..self.0.partition_point(|&(start, _)| start <= element.index())];
        before.last().is_some_and(|&(_, end)| element.index() < end)
    }
}

pub(crate) fn referenced_ids(item: Node<'_>) -> impl Iterator<Item = &str> {
    item.attribute(Attr::Itemref).unwrap_or_default().split_ascii_whitespace()
}
