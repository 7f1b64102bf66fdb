//! Collects one element's attributes, in linear time however many there are.

use hashbrown::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::arena::AttributeSlot;
use super::{Attr, AttrSet, AttributeRange, Span, Tree, limits};
use crate::report::Report;

/// Up to this many attributes, comparing names is cheaper than hashing them.
const SHORT_LIST: usize = 24;

/// The attributes at the end of the arena, each name once.
#[derive(Default)]
pub(crate) struct AttributeList {
    start: usize,
    /// How much text the arena had stored at the start.
    stored: usize,
    known: AttrSet,
    /// The hashes of the other names, once the list is long.
    others: HashSet<u64>,
    is_cut: bool,
}

impl AttributeList {
    #[inline]
    pub(crate) fn start(&mut self, tree: &Tree<'_>) {
        (self.start, self.stored) = (tree.arena.attributes.len(), tree.arena.stored.len());
        self.known = AttrSet::default();
        if !self.others.is_empty() {
            self.others = HashSet::new();
        }
    }

    /// Adds an attribute, or returns false if the name is taken.
    #[inline(always)]
    pub(crate) fn push(&mut self, tree: &mut Tree<'_>, known: Attr, name: Span, value: Span) -> bool {
        let is_new = if known == Attr::Other { self.admits_other(tree, name) } else { !self.known.contains(known) };
        if is_new {
            self.known.insert(known);
            tree.arena.attributes_met.insert(known);
            tree.arena.attributes.push(AttributeSlot::new(known, name, value));
        }
        is_new || self.is_cut
    }

    #[inline]
    fn admits_other(&mut self, tree: &Tree<'_>, name: Span) -> bool {
        let list = &tree.arena.attributes[self.start..];
        if list.len() < SHORT_LIST {
            return !list.iter().any(|slot| slot.name().len() == name.len() && tree.str(slot.name()) == tree.str(name));
        }
        self.admits_to_long_list(tree, name)
    }

    #[cold]
    fn admits_to_long_list(&mut self, tree: &Tree<'_>, name: Span) -> bool {
        let list = &tree.arena.attributes[self.start..];
        self.is_cut = list.len() >= limits::ATTRIBUTES;
        let hash = |name| xxh3_64(tree.str(name).as_bytes());
        if self.others.is_empty() {
            self.others.extend(list.iter().map(|slot| hash(slot.name())));
        }
        !self.is_cut && self.others.insert(hash(name))
    }

    /// Adds attributes that are already in the arena.
    pub(crate) fn extend(&mut self, tree: &mut Tree<'_>, attributes: AttributeRange) {
        for index in attributes.indexes() {
            let slot = tree.arena.attributes[index];
            self.push(tree, slot.known, slot.name(), slot.value);
        }
    }

    /// Removes the last attribute if it has this name.
    pub(crate) fn pop_if(&mut self, tree: &mut Tree<'_>, name: Attr) {
        if tree.arena.attributes.len() > self.start {
            tree.arena.attributes.pop_if(|slot| slot.known == name);
        }
    }

    /// The value of an attribute in the list.
    #[inline]
    pub(crate) fn value<'t>(&self, tree: &'t Tree<'_>, name: Attr) -> Option<&'t str> {
        let mut list = tree.arena.attributes[self.start..].iter();
        self.known.contains(name).then(|| list.find(|slot| slot.known == name))?.map(|slot| tree.str(slot.value))
    }

    /// Takes the list out of the arena again.
    #[inline]
    pub(crate) fn discard(&mut self, tree: &mut Tree<'_>) {
        self.is_cut = false;
        tree.arena.attributes.truncate(self.start);
        tree.arena.stored.truncate(self.stored);
    }

    #[inline]
    pub(crate) fn finish(&mut self, tree: &Tree<'_>, report: &mut Report) -> AttributeRange {
        if self.is_cut {
            self.is_cut = false;
            report.note(
                &limits::ATTRIBUTE_LIMIT,
                tree,
                format_args!("attributes past {} were dropped", limits::ATTRIBUTES),
            );
        }
        AttributeRange { start: self.start as u32, len: (tree.arena.attributes.len() - self.start) as u32 }
    }
}
