//! The list of active formatting elements, and the adoption agency algorithm.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Builder;
use super::stack::{Entry, Traits};
use crate::report::{Class, Kind};
use crate::soup::tokenizer::TagToken;
use crate::tree::{AttributeRange, Namespace, Place, Slot, Span, Tag, Tree, limits};

/// How many formatting elements can wait to be reopened.
const REOPENED: usize = 256;
/// Markers outlive their elements in some soup, so the whole list has a bound too.
const LIST_LENGTH: usize = 2 * limits::DEPTH;

static FORMATTING_LIMIT: Kind = Kind::new(Class::Limit, "formatting-limit");

#[derive(Clone, Copy)]
struct Formatting {
    /// `Other` is a marker.
    tag: Tag,
    attributes: AttributeRange,
    /// The serial number of the element, and where on the stack it was last seen.
    serial: u32,
    depth: usize,
    /// A hash of the attributes in any order, made when first needed; 0 until then.
    signature: u64,
}

impl Formatting {
    fn is_marker(&self) -> bool {
        self.tag == Tag::Other
    }

    fn slot(&self) -> Slot {
        Slot::element(self.tag, Namespace::Html, Span::default(), self.attributes)
    }

    fn signature(&mut self, tree: &Tree<'_>) -> u64 {
        if self.signature == 0 {
            let hash = |name, value| xxh3_64_with_seed(tree.str(value).as_bytes(), xxh3_64(tree.str(name).as_bytes()));
            self.signature = tree.arena.attributes[self.attributes.indexes()]
                .iter()
                .fold(0, |sum, slot| sum ^ hash(slot.name(), slot.value));
        }
        self.signature
    }
}

#[derive(Default)]
pub(super) struct FormattingList(Vec<Formatting>);

impl FormattingList {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub(super) fn push_marker(&mut self) {
        if self.0.len() >= LIST_LENGTH {
            self.0.drain(..LIST_LENGTH / 4);
        }
        self.0.push(Formatting {
            tag: Tag::Other,
            attributes: AttributeRange::default(),
            serial: 0,
            depth: 0,
            signature: 0,
        });
    }

    pub(super) fn clear_to_marker(&mut self) {
        while self.0.pop().is_some_and(|entry| !entry.is_marker()) {}
    }

    /// Removes the entry of an element, if it has one.
    pub(super) fn forget(&mut self, serial: u32) {
        if let Some(index) = self.index_of(serial) {
            self.0.remove(index);
        }
    }

    pub(super) fn attributes(&self) -> Vec<AttributeRange> {
        self.0.iter().map(|entry| entry.attributes).collect()
    }

    pub(super) fn set_attributes(&mut self, attributes: &[AttributeRange]) {
        self.0.iter_mut().zip(attributes).for_each(|(entry, attributes)| entry.attributes = *attributes);
    }

    /// Removes the last entry if it is this element's.
    #[inline(always)]
    pub(super) fn pop_if_last(&mut self, serial: u32) -> bool {
        self.0.pop_if(|entry| entry.serial == serial && !entry.is_marker()).is_some()
    }

    fn index_of(&self, serial: u32) -> Option<usize> {
        self.0.iter().rposition(|entry| entry.serial == serial && !entry.is_marker())
    }

    /// The last entry for `tag` after the last marker.
    #[inline]
    fn find(&self, tag: Tag) -> Option<usize> {
        self.0.iter().rposition(|entry| entry.tag == tag || entry.is_marker()).filter(|&index| self.0[index].tag == tag)
    }
}

impl Builder<'_> {
    /// Inserts a formatting element and pushes it onto the list.
    #[inline(always)]
    pub(super) fn open_formatting(&mut self, tag: TagToken) {
        self.open(tag);
        let stack = &self.parser.stack;
        let new = Formatting {
            tag: tag.tag,
            attributes: tag.attributes,
            serial: stack.current().serial,
            depth: stack.len() - 1,
            signature: 0,
        };
        self.parser.formatting.0.push(new);
        if self.parser.formatting.0.len() > 3 {
            self.make_room();
        }
    }

    /// The Noah's Ark clause, and our limit, for the entry that was just pushed.
    #[inline(never)]
    fn make_room(&mut self) {
        let list = &mut self.parser.formatting.0;
        let new = list.len() - 1;
        let start = list.iter().rposition(Formatting::is_marker).map_or(0, |marker| marker + 1);
        if list[start..].iter().filter(|entry| entry.tag == list[new].tag).count() > 3 {
            let (tag, signature) = (list[new].tag, list[new].signature(&self.tree));
            let mut twins = (start..list.len())
                .rev()
                .filter(|&index| list[index].tag == tag && list[index].signature(&self.tree) == signature);
            if let Some(earliest) = twins.nth(3) {
                list.remove(earliest);
            }
        }
        if list.len() - start > REOPENED {
            list.remove(start);
            self.report.note(
                &FORMATTING_LIMIT,
                &self.tree,
                format_args!("only the last {REOPENED} formatting elements can be reopened"),
            );
        }
    }

    /// Where on the stack the element of this list entry is, if it is open.
    #[inline]
    fn depth_of(&mut self, index: usize) -> Option<usize> {
        let (entry, stack) = (&mut self.parser.formatting.0[index], &self.parser.stack);
        if stack.get(entry.depth).is_none_or(|open| open.serial != entry.serial) {
            entry.depth = stack.holds(entry.tag).then(|| stack.index_of(entry.serial)).flatten()?;
        }
        Some(entry.depth)
    }

    #[inline]
    fn needs_reopening(&mut self, index: usize) -> bool {
        !self.parser.formatting.0[index].is_marker() && self.depth_of(index).is_none()
    }

    /// "Reconstruct the active formatting elements".
    #[inline(always)]
    pub(super) fn reconstruct_formatting(&mut self) {
        if let Some(last) = self.parser.formatting.0.len().checked_sub(1)
            && self.needs_reopening(last)
        {
            self.reopen_formatting(last);
        }
    }

    #[cold]
    fn reopen_formatting(&mut self, mut first: usize) {
        while first > 0 && self.needs_reopening(first - 1) {
            first -= 1;
        }
        for index in first..self.parser.formatting.0.len() {
            let entry = self.parser.formatting.0[index];
            if self.parser.dialect.no_reopening || !self.may_repeat(&entry) {
                return self.parser.formatting.0.truncate(index);
            }
            let place = self.place();
            let node = self.tree.insert_copy(place, entry.slot());
            let stack = &mut self.parser.stack;
            stack.push(Entry::html(node, TagToken::implied(entry.tag), &self.tree));
            self.parser.formatting.0[index] =
                Formatting { serial: stack.current().serial, depth: stack.len() - 1, ..entry };
        }
    }

    /// Whether there is room for one more copy of an element.
    fn may_repeat(&mut self, entry: &Formatting) -> bool {
        let is_allowed =
            self.parser.stack.len() <= limits::DEPTH && self.may_expand(self.tree.weight_of(&entry.slot()));
        if !is_allowed {
            self.report.note(
                &FORMATTING_LIMIT,
                &self.tree,
                "formatting elements were reopened too often, and now stay closed",
            );
        }
        is_allowed
    }

    /// The first step of the start tag `a`: closes a link that is still active.
    #[inline]
    pub(super) fn close_active_link(&mut self) {
        if let Some(index) = self.parser.formatting.find(Tag::A) {
            let serial = self.parser.formatting.0[index].serial;
            self.adoption_agency(Tag::A);
            self.parser.formatting.forget(serial);
            if let Some(depth) = self.parser.stack.index_of(serial) {
                self.parser.stack.remove(depth);
            }
        }
    }

    pub(super) fn adoption_agency(&mut self, subject: Tag) {
        let current = self.parser.stack.current();
        if current.html == subject && self.parser.formatting.index_of(current.serial).is_none() {
            self.parser.stack.pop();
            return;
        }
        for _ in 0..8 {
            let Some(index) = self.parser.formatting.find(subject) else {
                return self.any_other_end_tag(TagToken::implied(subject));
            };
            let Some(depth) = self.depth_of(index) else {
                self.parser.formatting.0.remove(index);
                return;
            };
            let inside = &self.parser.stack[depth + 1..];
            if inside.iter().any(|entry| entry.is(Traits::SCOPE)) {
                return;
            }
            let Some(furthest_block) =
                inside.iter().position(|entry| entry.is(Traits::SPECIAL)).map(|at| depth + 1 + at)
            else {
                self.parser.stack.truncate(depth);
                self.parser.formatting.0.remove(index);
                return;
            };
            let formatting = self.parser.formatting.0[index];
            if !self.may_repeat(&formatting) {
                self.parser.stack.remove(depth);
                self.parser.formatting.0.remove(index);
                return;
            }
            self.adopt(formatting, depth, furthest_block);
        }
    }

    /// One round of the outer loop. An inner copy keeps the serial number of the element that it replaces.
    fn adopt(&mut self, formatting: Formatting, depth: usize, mut furthest_block: usize) {
        let mut bookmark = None;
        for (step, inner) in (depth + 1..furthest_block).rev().enumerate() {
            let serial = self.parser.stack[inner].serial;
            let entry = self.parser.formatting.index_of(serial).map(|index| self.parser.formatting.0[index]);
            if step < 3 && entry.is_some_and(|entry| self.may_repeat(&entry)) {
                bookmark.get_or_insert(serial);
            } else {
                self.parser.formatting.forget(serial);
                self.parser.stack.remove(inner);
                furthest_block -= 1;
            }
        }

        let wrapper = self.parser.stack[furthest_block].node;
        if self.tree.is_carried(wrapper) {
            // The stack still changes as it should, so the rest of the page is read the same.
            self.note_out_of_reach("a block stays inside a misnested formatting element");
        } else {
            self.move_block(formatting, depth, furthest_block);
        }
        let replaced = self.parser.stack.remove(depth);
        self.parser.stack.insert(furthest_block, Entry { node: wrapper, ..replaced });

        let list = &mut self.parser.formatting;
        let new = Formatting { serial: self.parser.stack[furthest_block].serial, depth: furthest_block, ..formatting };
        list.0
            .insert(list.index_of(bookmark.unwrap_or(formatting.serial)).map_or(list.0.len(), |index| index + 1), new);
        list.forget(formatting.serial);
    }

    /// The standard makes the copies from the inside out; the tree is the same.
    fn move_block(&mut self, formatting: Formatting, depth: usize, furthest_block: usize) {
        let mut place = self.place_in(self.parser.stack[depth - 1]);
        for inner in depth + 1..furthest_block {
            if let Some(index) = self.parser.formatting.index_of(self.parser.stack[inner].serial) {
                let copy = self.tree.insert_copy(place, self.parser.formatting.0[index].slot());
                self.parser.stack.set_node(inner, copy);
                place = Place::In(copy);
            }
        }
        let block = self.tree.move_and_wrap(self.parser.stack[furthest_block].node, place, formatting.slot());
        self.parser.stack.set_node(furthest_block, block);
    }
}
