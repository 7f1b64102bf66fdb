//! The first pass: shows each element to the rules, and keeps track of what surrounds it.

use std::cell::{Cell, OnceCell};
use std::io;

use hashbrown::HashSet;

use super::edits::Edits;
use super::{Element, Entry, Finding};
use crate::extract::limits::HELD_BYTES;
use crate::extract::microdata::{Claims, referenced_ids};
use crate::extract::rdfa::Dialect;
use crate::extract::rdfa::prefixes::{DECLARING, Prefixes, declarations};
use crate::report::{Locate, Report};
use crate::tree::{Attr, AttrSet, Event, Node, NodeKind, Syntax, Tag, Visitor, Window};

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
        self.claims.get_or_init(|| Claims::of(node.window(), self.earlier_ids.0.iter().map(String::as_str))).cover(node)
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
        if self.starts_with_tag && (self.has_doctype || section.is(Tag::Head)) {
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
    edits: Option<&'a mut Edits>,
    take: &'a mut Take<'a>,
}

impl<'a> Inspection<'a> {
    pub(super) fn new(entries: &'a [Entry], edits: Option<&'a mut Edits>, take: &'a mut Take<'a>) -> Self {
        let rules = entries.iter().filter(|entry| entry.is_on).map(|entry| (entry, entry.rule.attributes())).collect();
        Self { rules, surroundings: Surroundings::default(), open: Vec::new(), edits, take }
    }

    fn enter(&mut self, node: Node<'_>, report: &mut Report) -> io::Result<()> {
        let (names, mark) = (node.attribute_set(), self.surroundings.prefixes.mark());
        if names.intersects(DECLARING) {
            for (prefix, namespace) in node.attributes().flat_map(|it| declarations(it.name, it.value)) {
                self.surroundings.prefixes.declare(prefix, namespace);
            }
        }
        let mut element = Element::new(node, &mut self.surroundings);
        for (entry, wanted) in &self.rules {
            if (element.is_edited() || wanted.is_none_or(|wanted| names.intersects(wanted)))
                && let Some(message) = entry.rule.check(&element)
            {
                let before = element.edit_count();
                entry.fix.iter().for_each(|fix| fix.apply(&mut element));
                let (rule, level, is_fixable) = (entry.rule.name(), entry.rule.level(), element.edit_count() > before);
                (self.take)(entry, Finding { rule, level, position: node.locate(), message, is_fixable }, report)?;
            }
        }
        if let Some(edits) = &mut self.edits
            && element.is_edited()
        {
            element.into_edits().try_for_each(|(node, edit)| edits.push(node, &edit))?;
        }
        let is_item = names.contains(Attr::Itemscope);
        self.surroundings.open_items += usize::from(is_item);
        if is_item && !node.window().is_last() {
            self.surroundings.remember_ids(node);
        }
        self.open.push((mark, is_item));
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
