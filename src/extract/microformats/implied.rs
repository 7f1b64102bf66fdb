//! Where an item that states no name, photo or URL has them.
//!
//! Nothing is implied for an item with others inside it, so no child here is a root.

use crate::tree::{Attr, Node, Tag};

/// The name, if an attribute gives it.
pub(super) fn name(root: Node<'_>) -> Option<&str> {
    fn stated(element: Node<'_>) -> Option<&str> {
        match element.tag() {
            Tag::Img | Tag::Area => element.attribute(Attr::Alt),
            Tag::Abbr => element.attribute(Attr::Title),
            _ => None,
        }
    }
    let below = std::iter::successors(only_child(root), |&child| only_child(child)).take(2);
    stated(root).or_else(|| below.filter_map(stated).find(|name| !name.is_empty()))
}

/// The element that gives the photo.
pub(super) fn photo(root: Node<'_>) -> Option<Node<'_>> {
    holder(root, [(Tag::Img, Attr::Src), (Tag::Object, Attr::Data)])
}

/// The element that gives the URL.
pub(super) fn url(root: Node<'_>) -> Option<Node<'_>> {
    holder(root, [(Tag::A, Attr::Href), (Tag::Area, Attr::Href)])
}

/// The root itself, or the only child of its type in the root or in the root's only child.
fn holder(root: Node<'_>, sorts: [(Tag, Attr); 2]) -> Option<Node<'_>> {
    if sorts.iter().any(|&(tag, attribute)| root.is(tag) && root.attribute(attribute).is_some()) {
        return Some(root);
    }
    [Some(root), only_child(root)].into_iter().flatten().find_map(|parent| {
        sorts.iter().find_map(|&(tag, attribute)| {
            only(parent.children().filter(|child| child.is(tag))).filter(|child| child.attribute(attribute).is_some())
        })
    })
}

fn only_child(parent: Node<'_>) -> Option<Node<'_>> {
    only(parent.children().filter(|child| child.is_element()))
}

fn only<T>(mut all: impl Iterator<Item = T>) -> Option<T> {
    all.next().filter(|_| all.next().is_none())
}
