//! The include pattern of the classic formats.

use super::classes::has_class;
use crate::extract::Emitter;
use crate::report::{Class, Kind};
use crate::tree::limits::WINDOW_LIMIT;
use crate::tree::{Attr, Node, Tag};

static MISSING_INCLUDE: Kind = Kind::new(Class::Drop, "missing-include");
pub(super) static INCLUDE_LOOP: Kind = Kind::new(Class::Drop, "include-loop");

/// What walking over an included node costs, in bytes.
const NODE_COST: usize = 16;

/// The ID that an `a` or `object` of class `include` points at.
#[inline]
pub(super) fn included_id(element: Node<'_>) -> Option<&str> {
    let attribute = match element.tag() {
        Tag::A => Attr::Href,
        Tag::Object => Attr::Data,
        _ => return None,
    };
    element.attribute(attribute)?.trim_ascii().strip_prefix('#').filter(|_| has_class(element, "include"))
}

/// The IDs of the elements that a classic root takes in after its own content.
#[inline]
pub(super) fn referenced_ids(root: Node<'_>) -> impl Iterator<Item = &str> {
    let headers = matches!(root.tag(), Tag::Td | Tag::Th).then(|| root.attribute(Attr::Headers)).flatten();
    root.attribute(Attr::Itemref).into_iter().chain(headers).flat_map(str::split_ascii_whitespace)
}

/// The element that `from` includes, without a report if there is none.
pub(super) fn peek<'w>(from: Node<'w>, id: &str) -> Option<Node<'w>> {
    from.window().element_by_id(id).filter(|target| !target.contains(from))
}

/// The element that `from` includes, if a walk over it can be afforded.
pub(super) fn follow<'w>(from: Node<'w>, id: &str, out: &mut Emitter<'_>) -> Option<Node<'w>> {
    let Some(target) = from.window().element_by_id(id) else {
        let kind = if from.window().is_whole() { &MISSING_INCLUDE } else { &WINDOW_LIMIT };
        out.report.note(kind, from, format_args!("no element #{id} was found to include"));
        return None;
    };
    if target.contains(from) {
        out.report.note(&INCLUDE_LOOP, from, format_args!("#{id} is included in itself"));
        return None;
    }
    let cost = |node: Node<'_>| NODE_COST + node.attributes().map(|attribute| attribute.value.len()).sum::<usize>();
    let is_affordable = out.afford_walk(target)
        && std::iter::once(target).chain(target.descendants()).all(|node| out.spend(cost(node), from));
    is_affordable.then_some(target)
}
