//! Following `itemref`, with a queue in place of recursion.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashSet;

use super::claims::{Claims, referenced_ids};
use super::property::{Item, Writer};
use super::{MICRODATA, PROPERTY};
use crate::extract::path::Path;
use crate::extract::{Emitter, limits};
use crate::report::{Class, Kind, Locate, Position};
use crate::tree::limits::WINDOW_LIMIT;
use crate::tree::{Attr, Node, Window};

static CYCLE: Kind = Kind::new(Class::Repair, "itemref-cycle");

/// What holding a reference, or meeting a property through one, costs in bytes.
const COST: usize = 128;
/// How many references back a cycle is recognised as one. Longer ones end too, unreported.
const TRAIL: usize = 16;

/// An item, and an element that its `itemref` names.
struct Reference {
    item: Item,
    target: u32,
    /// The items whose references led here, this one last.
    trail: Vec<u32>,
}

#[derive(Default)]
pub(super) struct References {
    /// Items whose references to later elements wait for their end, to keep values in document order.
    open: Vec<(Range<u32>, Item)>,
    queue: VecDeque<Reference>,
    /// The items that were met through references, with the namespace that each had.
    met: HashSet<(u32, Option<Arc<str>>)>,
    /// References to ids that a later window may have.
    awaited: Vec<(String, Item)>,
    awaited_bytes: usize,
    claims: Option<Claims>,
}

impl References {
    /// Follows the references from earlier windows whose targets are in this one.
    pub(super) fn resume(&mut self, window: &Window<'_>, writer: &mut Writer, out: &mut Emitter<'_>) {
        (self.claims, self.met) = (None, HashSet::new());
        if window.is_first() || self.awaited.is_empty() {
            (self.awaited, self.awaited_bytes) = (Vec::new(), 0);
            return;
        }
        self.claims(window);
        for (id, item) in std::mem::take(&mut self.awaited) {
            match window.element_by_id(&id) {
                Some(target) => {
                    self.awaited_bytes -= COST + id.len() + item.weight();
                    self.queue.push_back(Reference { item, target: target.index(), trail: Vec::new() });
                }
                None if window.is_last() => note_missing(&id, Position::Unknown, out),
                None => self.awaited.push((id, item)),
            }
        }
        self.follow(window, writer, out);
    }

    pub(super) fn claims(&mut self, window: &Window<'_>) -> &Claims {
        self.claims.get_or_insert_with(|| Claims::of(window, self.awaited.iter().map(|(id, _)| id.as_str())))
    }

    /// Follows an item's references to earlier elements.
    pub(super) fn start_item(&mut self, element: Node<'_>, item: &Item, writer: &mut Writer, out: &mut Emitter<'_>) {
        self.enqueue(element, item, &[], 0..element.index() + 1, out);
        self.follow(element.window(), writer, out);
        self.open.push((element.index()..element.subtree_end(), item.clone()));
    }

    /// Follows the other references of the items that end before the node at `index`.
    #[inline]
    pub(super) fn end_items(&mut self, window: &Window<'_>, index: u32, writer: &mut Writer, out: &mut Emitter<'_>) {
        while let Some((span, item)) = self.open.pop_if(|(span, _)| span.end <= index) {
            self.enqueue(window.node(span.start), &item, &[], span.start + 1..u32::MAX, out);
            self.follow(window, writer, out);
        }
    }

    /// Queues those of an item's references whose targets are in `range`, in document order.
    fn enqueue(&mut self, element: Node<'_>, item: &Item, trail: &[u32], range: Range<u32>, out: &mut Emitter<'_>) {
        let window = element.window();
        let mut targets = Vec::new();
        for id in referenced_ids(element) {
            match window.element_by_id(id) {
                Some(target) => targets.push(target.index()),
                None if !window.is_whole() && range.end == u32::MAX => self.await_id(id, item, element, out),
                None => {}
            }
        }
        targets.sort_unstable();
        targets.dedup();
        for target in targets.into_iter().filter(|target| range.contains(target)) {
            if self.queue.len() * (COST + item.weight()) > limits::HELD_BYTES {
                return out.exhaust(element);
            }
            if out.spend(COST + item.weight(), element) {
                let trail = [&trail[trail.len().saturating_sub(TRAIL)..], &[element.index()]].concat();
                self.queue.push_back(Reference { item: item.clone(), target, trail });
            }
        }
    }

    fn await_id(&mut self, id: &str, item: &Item, element: Node<'_>, out: &mut Emitter<'_>) {
        let bytes = self.awaited_bytes + COST + id.len() + item.weight();
        if element.window().is_last() || bytes > limits::HELD_BYTES {
            return note_missing(id, element, out);
        }
        self.awaited.push((id.to_owned(), item.clone()));
        self.awaited_bytes = bytes;
    }

    fn follow(&mut self, window: &Window<'_>, writer: &mut Writer, out: &mut Emitter<'_>) {
        while let Some(reference) = self.queue.pop_front() {
            let target = window.node(reference.target);
            if out.afford_walk(target) {
                self.crawl(target, &reference, writer, out);
            }
        }
    }

    fn crawl(&mut self, target: Node<'_>, reference: &Reference, writer: &mut Writer, out: &mut Emitter<'_>) {
        let mut path: Path<Option<Item>> = Path::default();
        for element in std::iter::once(target).chain(target.descendants()) {
            if !out.afford(8 * element.attributes().len()) {
                return;
            }
            let names = element.attribute_set();
            if !names.intersects(MICRODATA) {
                continue;
            }
            if !out.spend(COST + element.attributes().map(|it| it.value.len()).sum::<usize>(), element) {
                return;
            }
            while path.pop_before(Some(element)).is_some() {}
            let outer =
                path.last().map_or(Some(&reference.item), Option::as_ref).filter(|_| names.intersects(PROPERTY));
            if names.contains(Attr::Itemscope) {
                let item = outer.and_then(|outer| self.nested_item(element, outer, &reference.trail, writer, out));
                path.push(element, item, 0);
            } else if let Some(outer) = outer {
                writer.properties(element, outer, None, out);
            }
        }
    }

    /// Links an item to `outer`. Returns it unless its own properties were stated before.
    fn nested_item(
        &mut self,
        element: Node<'_>,
        outer: &Item,
        trail: &[u32],
        writer: &mut Writer,
        out: &mut Emitter<'_>,
    ) -> Option<Item> {
        let subject = Writer::subject(element, out);
        if trail.last() != Some(&element.index()) {
            writer.properties(element, outer, Some(&subject), out);
        }
        if trail.iter().any(|&earlier| element.contains(element.window().node(earlier))) {
            out.report.note(&CYCLE, element, "an item is a property of itself through itemref");
            return None;
        }
        let is_new = self.met.insert((element.index(), outer.namespace.clone()));
        let item = is_new.then(|| writer.item(element, subject, Some(outer), out))?;
        self.enqueue(element, &item, trail, 0..u32::MAX, out);
        Some(item)
    }
}

fn note_missing(id: &str, at: impl Locate, out: &mut Emitter<'_>) {
    out.report.note(&WINDOW_LIMIT, at, format_args!("the element for itemref \"{id}\" is not in the window"));
}
