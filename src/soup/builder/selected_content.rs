//! Copies the selected option of a `select` into its `selectedcontent`.
//!
//! The standard does this each time an option is closed. Only the last copy stays, so it is made
//! once, when the tree is in order.

use crate::report::{Position, Report};
use crate::tree::limits::WINDOW_LIMIT;
use crate::tree::{Attr, Namespace, NodeId, Place, Tag, Tree};

/// The nodes that may be copied in one window.
const COPIES: usize = 100_000;

/// Fills every closed `select` that is wholly in the tree. The tree must be in order.
pub(super) fn fill(tree: &mut Tree<'_>, open: &[NodeId], report: &mut Report) {
    let (mut index, end) = (0, tree.arena.nodes.len());
    while index < end {
        let is_ready =
            tag(tree, index) == Tag::Select && !tree.is_carried(index as NodeId) && !open.contains(&(index as NodeId));
        if is_ready && let Some((option, target)) = find_option_and_target(tree, index) {
            if tree.arena.nodes.len() - end + end_of(tree, option) - option <= COPIES {
                replace_children(tree, target, option);
            } else {
                report.note(
                    &WINDOW_LIMIT,
                    Position::Unknown,
                    "there is no room to copy an option into selectedcontent",
                );
            }
        }
        index = if is_ready { end_of(tree, index) } else { index + 1 };
    }
}

fn find_option_and_target(tree: &Tree<'_>, select: usize) -> Option<(usize, usize)> {
    let has = |index: usize, name| tree.attribute(tree.arena.nodes[index].attributes, name).is_some();
    let (mut target, mut selected, mut first_enabled) = (None, None, None);
    let mut index = select + 1;
    while index < end_of(tree, select) {
        let tag = tag(tree, index);
        let parent = tree.arena.nodes[index].parent as usize;
        match tag {
            Tag::Selectedcontent => target = target.or(Some(index)),
            Tag::Option if has(index, Attr::Selected) => selected = Some(index),
            Tag::Option if has(index, Attr::Disabled) || (parent != select && has(parent, Attr::Disabled)) => {}
            Tag::Option => first_enabled = first_enabled.or(Some(index)),
            _ => {}
        }
        let is_opaque = matches!(tag, Tag::Selectedcontent | Tag::Option | Tag::Datalist | Tag::Select | Tag::Template);
        index = if is_opaque { end_of(tree, index) } else { index + 1 };
    }
    let size = tree
        .attribute(tree.arena.nodes[select].attributes, Attr::Size)
        .and_then(|size| size.trim_ascii().parse::<u64>().ok());
    selected
        .or(first_enabled.filter(|_| size.is_none_or(|size| size <= 1)))
        .zip(target)
        .filter(|_| !has(select, Attr::Multiple))
}

fn replace_children(tree: &mut Tree<'_>, target: usize, source: usize) {
    for old in target + 1..end_of(tree, target) {
        tree.detach(old as NodeId);
    }
    let shift = (tree.arena.nodes.len() - source - 1) as NodeId;
    for index in source + 1..end_of(tree, source) {
        let slot = tree.arena.nodes[index];
        tree.insert_copy(
            Place::In(if slot.parent as usize == source { target as NodeId } else { slot.parent + shift }),
            slot,
        );
    }
}

fn tag(tree: &Tree<'_>, index: usize) -> Tag {
    let slot = &tree.arena.nodes[index];
    if slot.namespace == Namespace::Html { slot.tag } else { Tag::Other }
}

fn end_of(tree: &Tree<'_>, index: usize) -> usize {
    tree.arena.nodes[index].end as usize
}
