//! The first pass: shows each element to the rules, and keeps track of what surrounds it.

use std::cell::{Cell, OnceCell};
use std::io;

use hashbrown::HashSet;

use super::edits::Edits;
use super::{Element, Entry, Finding};
use crate::extract::jsonld::is_script;
use crate::extract::limits::{HELD_BYTES, RDFA_LIMIT};
use crate::extract::microdata::{Claims, referenced_ids};
use crate::extract::rdfa::Dialect;
use crate::extract::rdfa::prefixes::{DECLARING, Prefixes, declarations};
use crate::report::{Class, Kind, Locate, Report};
use crate::tree::{Attr, AttrSet, Event, Node, NodeKind, Syntax, Tag, Visitor, Window};

/// An element with more attributes is checked and not mended, since each edit looks through them all.
pub(super) const MENDED_ATTRIBUTES: usize = 256;

/// The bytes in a JSON-LD script that is checked. Mending holds several copies of it.
pub(super) const CHECKED_SCRIPT: usize = 2 << 20;

/// How many formatting elements are remembered, so as to know their copies.
const ORIGINALS: usize = 1 << 16;

static FIX_LIMIT: Kind = Kind::new(Class::Limit, "fix-limit");

/// What is known of the page around an element.
#[derive(Default)]
pub(super) struct Surroundings {
    pub(super) prefixes: Prefixes,
    /// The prefixes that fixes have declared, by the key of the element that has them now.
    pub(super) added_prefixes: (u64, HashSet<String>),
    pub(super) open_items: usize,
    claims: OnceCell<Claims>,
    /// The ids that items in earlier windows refer to, and the bytes that they take.
    earlier_ids: (HashSet<String>, usize),
    pub(super) dialect: Dialect,
    last_top: Cell<Option<u32>>,
    has_doctype: bool,
    /// The keys of those of `html`, `head` and `body` that have no start tag.
    implied: Vec<u64>,
    /// Whether an `html` start tag can be put where the root begins.
    starts_with_tag: bool,
}

impl Surroundings {
    pub(super) fn is_claimed(&self, node: Node<'_>) -> bool {
        let (ids, bytes) = &self.earlier_ids;
        // An id that found no room could be any element's.
        *bytes >= HELD_BYTES
            || self.claims.get_or_init(|| Claims::of(node.window(), ids.iter().map(String::as_str))).cover(node)
    }

    /// The element whose declarations hold for the most of the page around `node`.
    ///
    /// That is the root, unless the page is a fragment, which must not gain an `html` tag.
    pub(super) fn top<'w>(&self, node: Node<'w>) -> Node<'w> {
        let last = self.last_top.get().map(|index| node.window().node(index));
        let top = last.filter(|top| top.contains(node)).unwrap_or_else(|| self.find_top(node));
        self.last_top.set(Some(top.index()));
        top
    }

    fn find_top<'w>(&self, node: Node<'w>) -> Node<'w> {
        let outermost = |parent: Node<'w>| parent.children().find(|child| child.contains(node));
        let root = node.window().root().unwrap_or(node);
        if !self.implied.contains(&root.key()) {
            return root;
        }
        let section = outermost(root).unwrap_or(node);
        if self.starts_with_tag && (self.has_doctype || section.is(Tag::Head) || self.implied.contains(&node.key())) {
            return root;
        }
        let holders = || std::iter::once(node).chain(node.ancestors()).filter(|it| it.is_element());
        // The parser may have made up or copied these, so that they have no tag of their own.
        let has_tag = |it: &Node<'_>| *it == node || !(self.implied.contains(&it.key()) || is_formatting(it.tag()));
        holders().filter(has_tag).last().unwrap_or(node)
    }

    /// A made-up element has the position of the token that implied it, and so of its first child.
    fn start_page(&mut self, window: &Window<'_>) {
        *self = Self { dialect: Dialect::of(window), ..Self::default() };
        self.has_doctype = window.document().children().any(|node| node.kind() == NodeKind::Doctype);
        let Some(root) = window.root().filter(|_| window.page().syntax == Syntax::Html) else { return };
        for element in std::iter::once(root).chain(root.children().filter(|child| child.is_element())) {
            let next = (element.index() + 1 < root.subtree_end()).then(|| window.node(element.index() + 1));
            if next.is_some_and(|next| element.locate() == next.locate()) {
                self.implied.push(element.key());
            }
        }
        let first = root.descendants().find(|node| !self.implied.contains(&node.key()));
        self.starts_with_tag = first.is_some_and(|first| !first.is_text());
    }

    fn remember_ids(&mut self, item: Node<'_>) {
        let (ids, bytes) = &mut self.earlier_ids;
        for id in referenced_ids(item) {
            if *bytes < HELD_BYTES && ids.insert(id.to_owned()) {
                *bytes += 64 + id.len();
            }
        }
    }
}

fn is_formatting(tag: Tag) -> bool {
    use Tag::*;
    matches!(tag, A | B | Big | Code | Em | Font | I | Nobr | S | Small | Strike | Strong | Tt | U)
}

type Take<'a> = dyn FnMut(&Entry, Finding, &mut Report) -> io::Result<()> + 'a;

pub(super) struct Inspection<'a> {
    /// The rules that are on, and the attributes that each asks for.
    rules: Vec<(&'a Entry, Option<AttrSet>)>,
    surroundings: Surroundings,
    /// For each open element, the prefixes' mark before it and whether it is an item.
    open: Vec<(usize, bool)>,
    /// Where the attributes of this window's formatting elements lie. The parser's copies of one share them.
    originals: HashSet<usize>,
    edits: Option<&'a mut Edits>,
    take: &'a mut Take<'a>,
}

impl<'a> Inspection<'a> {
    pub(super) fn new(entries: &'a [Entry], edits: Option<&'a mut Edits>, take: &'a mut Take<'a>) -> Self {
        let rules = entries.iter().filter(|entry| entry.is_on).map(|entry| (entry, entry.rule.attributes())).collect();
        Self { rules, surroundings: Surroundings::default(), open: Vec::new(), originals: HashSet::new(), edits, take }
    }

    fn enter(&mut self, node: Node<'_>, report: &mut Report) -> io::Result<()> {
        let (names, mark) = (node.attribute_set(), self.surroundings.prefixes.mark());
        if names.intersects(DECLARING) {
            for (prefix, namespace) in node.attributes().flat_map(|it| declarations(it.name, it.value)) {
                if !self.surroundings.prefixes.declare(prefix, namespace) {
                    report.note(&RDFA_LIMIT, node, "too many prefixes are declared");
                    break;
                }
            }
        }
        if !self.is_copy(node) {
            self.inspect(node, names, report)?;
        }
        let is_item = names.contains(Attr::Itemscope);
        self.surroundings.open_items += usize::from(is_item);
        if is_item && !node.window().is_last() {
            self.surroundings.remember_ids(node);
        }
        self.open.push((mark, is_item));
        Ok(())
    }

    /// Whether the parser reopened an element here whose tag stands elsewhere, and has been inspected.
    fn is_copy(&mut self, node: Node<'_>) -> bool {
        if self.originals.len() == ORIGINALS {
            self.originals.clear();
        }
        is_formatting(node.tag())
            && node.attributes().next().is_some_and(|first| !self.originals.insert(first.name.as_ptr().addr()))
    }

    fn inspect(&mut self, node: Node<'_>, names: AttrSet, report: &mut Report) -> io::Result<()> {
        if is_script(node) && (!node.is_whole() || node.text_pieces().map(str::len).sum::<usize>() > CHECKED_SCRIPT) {
            report.note(&FIX_LIMIT, node, "a JSON-LD script is too large to be checked");
        }
        let mut element = Element::new(node, &mut self.surroundings);
        for (entry, wanted) in &self.rules {
            if (element.is_edited() || wanted.is_none_or(|wanted| names.intersects(wanted)))
                && let Some(message) = entry.rule.check(&element)
            {
                let before = element.edit_count();
                match &entry.fix {
                    Some(_) if node.attributes().len() > MENDED_ATTRIBUTES => {
                        report.note(&FIX_LIMIT, node, "an element has too many attributes to be mended");
                    }
                    Some(fix) => fix.apply(&mut element),
                    None => {}
                }
                let (rule, level, is_fixable) = (entry.rule.name(), entry.rule.level(), element.edit_count() > before);
                (self.take)(entry, Finding { rule, level, position: node.locate(), message, is_fixable }, report)?;
            }
        }
        if let Some(edits) = &mut self.edits
            && element.is_edited()
        {
            element.into_edits().try_for_each(|(node, edit)| edits.push(node, &edit))?;
        }
        Ok(())
    }
}

impl Visitor for Inspection<'_> {
    fn visit(&mut self, window: &Window<'_>, report: &mut Report) -> io::Result<()> {
        if window.is_first() {
            self.surroundings.start_page(window);
        }
        self.surroundings.claims.take();
        self.surroundings.last_top.take();
        self.originals = HashSet::new();
        for event in window.events() {
            match event {
                Event::Enter(node) => self.enter(node, report)?,
                Event::Leave(_) => {
                    let (mark, is_item) = self.open.pop().unwrap_or_default();
                    self.surroundings.prefixes.rewind(mark);
                    self.surroundings.open_items -= usize::from(is_item);
                }
                Event::Leaf(_) => {}
            }
        }
        Ok(())
    }
}
