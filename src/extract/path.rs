//! An extractor's frames for some of the open elements, kept from window to window.

use crate::report::Report;
use crate::tree::limits::WINDOW_LIMIT;
use crate::tree::{AttrSet, Event, Node, Window};

/// The bytes that all frames together may hold.
const ROOM: usize = 8 << 20;

struct Step<F> {
    key: u64,
    /// The element's index in this window, and the index after its last descendant; empty if it has ended.
    span: (u32, u32),
    /// The bytes in this frame and those before it.
    weight: usize,
    frame: F,
}

/// A stack of frames, each for an element inside the last.
///
/// Frames are popped when a later element turns out to lie outside them, so an extractor need
/// look only at the few elements that concern it.
pub(crate) struct Path<F>(Vec<Step<F>>);

impl<F> Default for Path<F> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<F> Path<F> {
    /// Finds the frames' elements in the next window.
    pub(crate) fn resume(&mut self, window: &Window<'_>) {
        if window.is_first() {
            return self.0.clear();
        }
        let mut carried = window.elements().take_while(|element| element.is_carried());
        for step in &mut self.0 {
            let element = carried.find(|element| element.key() == step.key);
            step.span = element.map_or((0, 0), |element| (element.index(), element.subtree_end()));
        }
    }

    /// Pops the last frame unless its element holds `next`. With no `next`, the page has ended.
    #[inline]
    pub(crate) fn pop_before(&mut self, next: Option<Node<'_>>) -> Option<F> {
        let holds_next = |(start, end): (u32, u32)| next.is_some_and(|next| (start..end).contains(&next.index()));
        self.0.pop_if(|step| !holds_next(step.span)).map(|step| step.frame)
    }

    /// Whether a frame can be added for `element`. If not, that is reported.
    #[inline]
    pub(crate) fn has_room(&self, element: Node<'_>, report: &mut Report) -> bool {
        let has_room = self.weight() <= ROOM;
        if !has_room {
            report.note(&WINDOW_LIMIT, element, "the open elements hold too much, so this one was passed over");
        }
        has_room
    }

    /// Adds a frame that holds about `bytes`.
    #[inline]
    pub(crate) fn push(&mut self, element: Node<'_>, frame: F, bytes: usize) {
        let span = (element.index(), element.subtree_end());
        self.0.push(Step { key: element.key(), span, weight: self.weight() + bytes, frame });
    }

    #[inline]
    fn weight(&self) -> usize {
        self.0.last().map_or(0, |step| step.weight)
    }

    #[inline]
    pub(crate) fn last(&self) -> Option<&F> {
        self.0.last().map(|step| &step.frame)
    }

    /// The ancestors of `element` below the last frame, innermost first.
    pub(crate) fn passed_ancestors<'w>(&self, element: Node<'w>) -> impl Iterator<Item = Node<'w>> + use<'w, F> {
        let last = self.0.last().map_or(0, |step| step.span.0);
        element.ancestors().take_while(move |ancestor| ancestor.index() > last)
    }
}

/// The elements that begin in this window.
#[inline]
pub(crate) fn new_elements<'w>(window: &'w Window<'w>) -> impl Iterator<Item = Node<'w>> {
    window.elements().skip_while(|element| element.is_carried())
}

/// Those of them that have one of these attributes.
#[inline]
pub(crate) fn new_elements_with<'w>(window: &'w Window<'w>, attributes: AttrSet) -> impl Iterator<Item = Node<'w>> {
    window.elements_with(attributes).skip_while(|element| element.is_carried())
}

/// Whether `element` ends in its window.
pub(crate) fn ends_here(element: Node<'_>) -> bool {
    element.is_whole() || element.window().events().any(|event| matches!(event, Event::Leave(left) if left == element))
}
