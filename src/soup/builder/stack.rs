//! The stack of open elements, and the categories that the standard sorts elements into.

use std::ops::{BitOr, Deref};

use xxhash_rust::xxh3::xxh3_64;

use crate::soup::tokenizer::TagToken;
use crate::tree::{Namespace, NodeId, ROOT, Span, Tag, Tree};

/// A set of categories.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Traits(u16);

impl Traits {
    pub(super) const SPECIAL: Self = Self(1);
    /// The elements that end each kind of scope.
    pub(super) const SCOPE: Self = Self(1 << 1);
    pub(super) const LIST_ITEM_SCOPE: Self = Self(1 << 2);
    pub(super) const BUTTON_SCOPE: Self = Self(1 << 3);
    pub(super) const TABLE_SCOPE: Self = Self(1 << 4);
    /// Closed by "generate implied end tags".
    pub(super) const IMPLIED_END: Self = Self(1 << 5);
    pub(super) const HEADING: Self = Self(1 << 6);
    /// Content that does not belong in these is moved before the table.
    pub(super) const FOSTERS: Self = Self(1 << 7);
    /// Decides the mode in "reset the insertion mode appropriately".
    pub(super) const SETS_MODE: Self = Self(1 << 8);
    pub(super) const FORMATTING: Self = Self(1 << 9);
    /// In body, its end tag does more than close it even when it is the current node.
    pub(super) const INVOLVED_END: Self = Self(1 << 10);
    pub(super) const HTML_INTEGRATION: Self = Self(1 << 11);
    pub(super) const MATHML_TEXT_INTEGRATION: Self = Self(1 << 12);

    pub(super) const FOREIGN_BOUNDARY: Self = Self(Self::SPECIAL.0 | Self::ALL_SCOPES);
    const ALL_SCOPES: u16 = Self::SCOPE.0 | Self::LIST_ITEM_SCOPE.0 | Self::BUTTON_SCOPE.0;

    #[inline]
    pub(super) fn of(tag: Tag) -> Self {
        static TABLE: [Traits; 256] = {
            let mut table = [Traits(0); 256];
            let mut index = 0;
            while index < Tag::ALL.len() {
                table[index] = Traits::work_out(Tag::ALL[index]);
                index += 1;
            }
            table
        };
        TABLE[tag as usize]
    }

    #[rustfmt::skip]
    const fn work_out(tag: Tag) -> Self {
        use Tag::*;
        const fn when(applies: bool, bits: u16) -> u16 {
            if applies { bits } else { 0 }
        }
        let is_special = tag.is_void() || matches!(tag,
            Address | Applet | Article | Aside | Blockquote | Body | Button | Caption | Center | Colgroup | Dd | Details
            | Dir | Div | Dl | Dt | Fieldset | Figcaption | Figure | Footer | Form | Frameset | H1 | H2 | H3 | H4 | H5
            | H6 | Head | Header | Hgroup | Html | Iframe | Li | Listing | Main | Marquee | Menu | Nav | Noembed
            | Noframes | Noscript | Object | Ol | P | Plaintext | Pre | Script | Search | Section | Select | Style
            | Summary | Table | Tbody | Td | Template | Textarea | Tfoot | Th | Thead | Title | Tr | Ul | Xmp);
        let ends_scope = matches!(tag, Applet | Caption | Html | Table | Td | Th | Marquee | Object | Select | Template);
        let fosters = matches!(tag, Table | Tbody | Tfoot | Thead | Tr);
        let sets_mode = fosters || matches!(tag, Td | Th | Caption | Colgroup | Template | Head | Body | Frameset | Html);
        let is_formatting = matches!(tag, A | B | Big | Code | Em | Font | I | Nobr | S | Small | Strike | Strong | Tt | U);
        Self(when(is_special, Self::SPECIAL.0)
            | when(ends_scope, Self::ALL_SCOPES)
            | when(matches!(tag, Ol | Ul), Self::LIST_ITEM_SCOPE.0)
            | when(matches!(tag, Button), Self::BUTTON_SCOPE.0)
            | when(matches!(tag, Html | Table | Template), Self::TABLE_SCOPE.0)
            | when(matches!(tag, Dd | Dt | Li | Optgroup | Option | P | Rb | Rp | Rt | Rtc), Self::IMPLIED_END.0)
            | when(matches!(tag, H1 | H2 | H3 | H4 | H5 | H6), Self::HEADING.0)
            | when(fosters, Self::FOSTERS.0)
            | when(sets_mode, Self::SETS_MODE.0)
            | when(is_formatting, Self::FORMATTING.0)
            | when(sets_mode || matches!(tag, Form | Applet | Marquee | Object), Self::INVOLVED_END.0))
    }

    #[inline]
    pub(super) fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }
}

impl BitOr for Traits {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// An open element. It holds all that the algorithm asks of it, since its node may leave the window.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) node: NodeId,
    /// Tells it from other elements, and stays the same when nodes are renumbered.
    pub(super) serial: u32,
    /// See [`name_of`].
    pub(super) name: u64,
    /// Which HTML element it is; `Other` if foreign.
    pub(super) html: Tag,
    pub(super) namespace: Namespace,
    pub(super) traits: Traits,
}

/// A number for a tag's name, to match end tags by.
#[inline(always)]
pub(super) fn name_of(tag: TagToken, tree: &Tree<'_>) -> u64 {
    #[inline(never)]
    fn hash(name: Span, tree: &Tree<'_>) -> u64 {
        xxh3_64(tree.str(name).as_bytes())
    }
    if tag.tag == Tag::Other { hash(tag.name, tree) } else { tag.tag as u64 }
}

impl Entry {
    const DOCUMENT: Self =
        Self { node: ROOT, serial: 0, name: 0, html: Tag::Other, namespace: Namespace::Html, traits: Traits(0) };

    #[inline(always)]
    pub(super) fn html(node: NodeId, tag: TagToken, tree: &Tree<'_>) -> Self {
        Self { node, name: name_of(tag, tree), html: tag.tag, traits: Traits::of(tag.tag), ..Self::DOCUMENT }
    }

    #[inline]
    pub(super) fn is(&self, any: Traits) -> bool {
        self.traits.has(any)
    }
}

#[derive(Default)]
pub(super) struct Stack {
    entries: Vec<Entry>,
    /// How many of each HTML element are open, so that most searches need not start.
    counts: Counts,
    serial: u32,
}

struct Counts([u16; 256]);

impl Default for Counts {
    fn default() -> Self {
        Self([0; 256])
    }
}

impl Deref for Stack {
    type Target = [Entry];

    #[inline]
    fn deref(&self) -> &[Entry] {
        &self.entries
    }
}

impl Stack {
    /// The current node, or the document while nothing is open.
    #[inline(always)]
    pub(super) fn current(&self) -> Entry {
        *self.entries.last().unwrap_or(&Entry::DOCUMENT)
    }

    /// Opens an element under a new serial number.
    #[inline(always)]
    pub(super) fn push(&mut self, entry: Entry) {
        self.serial = self.serial.wrapping_add(1);
        self.counts.0[entry.html as usize] += 1;
        self.entries.push(Entry { serial: self.serial, ..entry });
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Entry {
        self.entries.pop().inspect(|entry| self.counts.0[entry.html as usize] -= 1).unwrap_or(Entry::DOCUMENT)
    }

    #[inline]
    pub(super) fn truncate(&mut self, len: usize) {
        while self.entries.len() > len {
            self.pop();
        }
    }

    pub(super) fn remove(&mut self, index: usize) -> Entry {
        self.entries[index..].rotate_left(1);
        self.pop()
    }

    pub(super) fn insert(&mut self, index: usize, entry: Entry) {
        self.push(entry);
        self.entries[index..].rotate_right(1);
    }

    pub(super) fn set_node(&mut self, index: usize, node: NodeId) {
        self.entries[index].node = node;
    }

    pub(super) fn nodes_mut(&mut self) -> impl Iterator<Item = &mut NodeId> {
        self.entries.iter_mut().map(|entry| &mut entry.node)
    }

    #[inline]
    pub(super) fn holds(&self, tag: Tag) -> bool {
        self.counts.0[tag as usize] > 0
    }

    pub(super) fn index_of(&self, serial: u32) -> Option<usize> {
        self.entries.iter().rposition(|entry| entry.serial == serial)
    }

    /// The innermost element that `is_target`, unless one with a trait of `boundary` comes first.
    #[inline]
    pub(super) fn find(&self, boundary: Traits, is_target: impl Fn(&Entry) -> bool) -> Option<usize> {
        self.entries
            .iter()
            .rposition(|entry| is_target(entry) || entry.is(boundary))
            .filter(|&index| is_target(&self.entries[index]))
    }

    /// "Has an element in the specific scope".
    #[inline(always)]
    pub(super) fn in_scope(&self, tag: Tag, scope: Traits) -> Option<usize> {
        if self.holds(tag) { self.find(scope, |entry| entry.html == tag) } else { None }
    }

    /// Closes `tag` and all inside it, if it is in scope. Returns whether it was.
    #[inline(always)]
    pub(super) fn close(&mut self, tag: Tag, scope: Traits) -> bool {
        self.in_scope(tag, scope).inspect(|&index| self.truncate(index)).is_some()
    }

    /// "Generate implied end tags", except for `kept`.
    pub(super) fn close_implied(&mut self, kept: Option<Tag>) {
        while self.current().is(Traits::IMPLIED_END) && Some(self.current().html) != kept {
            self.pop();
        }
    }

    /// "Clear the stack back to" one of `context`, a template or the root.
    #[inline]
    pub(super) fn clear_back_to(&mut self, context: &[Tag]) {
        while self.len() > 1 && !context.contains(&self.current().html) && self.current().html != Tag::Template {
            self.pop();
        }
    }
}
