//! RDFa 1.1 in HTML and XHTML, and RDFa 1.0 where a page declares it.
//!
//! Most elements can state nothing. The walk passes them by, and goes back for those that turn out
//! to be ancestors of one that can.

mod literal;
mod names;
pub(crate) mod namespaces;
mod output;
pub(crate) mod prefixes;
mod sequence;

use std::sync::Arc;

pub(crate) use self::names::Dialect;
use self::output::Output;
use self::prefixes::{Prefixes, declarations, prefixed_meta_name};
pub(super) use self::sequence::USES_VOCABULARY;
use self::sequence::{Context, NAMING, RELATING, STATING, Step, corrected, is_leaf};
use super::path::{Path, new_elements};
use super::{Emitter, Extractor, improve, limits};
use crate::report::{Class, Kind};
use crate::tree::{Attr, AttrSet, Node, Tag, Window};

static OLD_PREFIX: Kind = Kind::new(Class::Repair, "prefix-in-old-rdfa");

/// Only an element with one of these can state a triple, or begin one.
const BEGINNING: AttrSet = AttrSet::of(&[Attr::Name, Attr::Property, Attr::Rel, Attr::Rev, Attr::Typeof, Attr::Vocab]);

/// What an open element has to undo, and what it passes to its children.
struct Frame {
    context: Arc<Context>,
    prefix_mark: usize,
    list_mark: usize,
}

/// The extractor for RDFa, which includes OpenGraph.
#[derive(Default)]
pub struct Rdfa {
    dialect: Dialect,
    path: Path<Frame>,
    prefixes: Prefixes,
    output: Output,
    /// A buffer for the indexes of ancestors.
    passed: Vec<u32>,
}

impl Rdfa {
    /// Whether `element` may state or complete a triple.
    #[inline]
    fn matters(&mut self, element: Node<'_>, out: &mut Emitter<'_>) -> bool {
        let names = element.attribute_set();
        if names.intersects(STATING) || (names.contains(Attr::Name) && prefixed_meta_name(element).is_some()) {
            return true;
        }
        if !names.intersects(RELATING) && !names.intersects(NAMING) {
            return false;
        }
        self.leave(Some(element), out);
        let context = self.path.last().map(|frame| &frame.context);
        let may_be_predicate = |word: &str| {
            context.is_some_and(|it| it.vocabulary.is_some()) || word.contains(':') || self.dialect.term(word).is_some()
        };
        let values = [Attr::Rel, Attr::Rev].into_iter().filter(|&name| names.contains(name));
        context.is_some_and(|context| context.awaits_object())
            || values
                .filter_map(|name| element.attribute(name))
                .flat_map(str::split_ascii_whitespace)
                .any(may_be_predicate)
    }

    /// Processes `element` if it matters, after those of its ancestors that were passed by.
    #[inline]
    fn visit(&mut self, element: Node<'_>, out: &mut Emitter<'_>) {
        if !self.matters(element, out) {
            return;
        }
        self.leave(Some(element), out);
        let mut passed = std::mem::take(&mut self.passed);
        passed.extend(self.path.passed_ancestors(element).map(Node::index));
        while let Some(ancestor) = passed.pop() {
            self.enter(element.window().node(ancestor), out);
        }
        self.passed = passed;
        self.enter(element, out);
    }

    /// Ends the open elements that do not hold `next`.
    #[inline]
    fn leave(&mut self, next: Option<Node<'_>>, out: &mut Emitter<'_>) {
        while let Some(frame) = self.path.pop_before(next) {
            self.prefixes.rewind(frame.prefix_mark);
            self.output.close_mappings(frame.list_mark, out);
        }
    }

    fn enter(&mut self, element: Node<'_>, out: &mut Emitter<'_>) {
        let (prefix_mark, list_mark) = (self.prefixes.mark(), self.output.mark());
        let is_read =
            self.path.last().is_none_or(|frame| !frame.context.is_literal) && self.path.has_room(element, out.report);
        if is_read {
            self.declare_prefixes(element, out);
        }
        let initial;
        let outer = match self.path.last() {
            Some(frame) => &frame.context,
            None => {
                initial = Arc::new(Context::initial(&mut self.output, out));
                &initial
            }
        };
        let names = (self.dialect, &self.prefixes);
        let context = if is_read { Step::new(element, outer, names, &mut self.output, out).run() } else { None };
        if is_leaf(element) {
            self.prefixes.rewind(prefix_mark);
            return self.output.close_mappings(list_mark, out);
        }
        let weight = context.as_ref().map_or(0, Context::weight);
        let context = context.map_or_else(|| outer.clone(), Arc::new);
        self.path.push(element, Frame { context, prefix_mark, list_mark }, weight);
    }

    fn declare_prefixes(&mut self, element: Node<'_>, out: &mut Emitter<'_>) {
        if !element.attribute_set().intersects(prefixes::DECLARING) {
            return;
        }
        let by_xmlns = element.attributes().filter(|attribute| attribute.known == Attr::Other);
        let by_prefix = element.attributes().filter(|attribute| attribute.known == Attr::Prefix);

        let is_old = self.dialect == Dialect::Old;
        let by_prefix = by_prefix
            .filter(|_| !is_old || improve(out.report, &OLD_PREFIX, element, "RDFa 1.0 has no prefix attribute"));
        let mut attributes: Vec<_> = by_xmlns.filter(|attribute| attribute.name.starts_with("xmlns:")).collect();
        // The last declaration counts.
        let place = if is_old { 0 } else { attributes.len() };
        attributes.splice(place..place, by_prefix);
        for (prefix, declared) in attributes.into_iter().flat_map(|it| declarations(it.name, it.value)) {
            if !self.prefixes.declare(prefix, corrected(prefix, declared, element, out)) {
                return out.report.note(&limits::RDFA_LIMIT, element, "too many prefixes are declared");
            }
        }
    }
}

impl Extractor for Rdfa {
    fn name(&self) -> &'static str {
        "rdfa"
    }

    fn extract(&mut self, window: &Window<'_>, out: &mut Emitter<'_>) {
        if window.is_whole()
            && !window.may_hold(STATING)
            && !window.may_hold(RELATING)
            && !window.may_hold_tag(Tag::Meta)
        {
            return;
        }
        self.path.resume(window);
        if window.is_first() {
            self.dialect = Dialect::of(window);
            self.prefixes = Prefixes::default();
            self.output = Output::default();
        }
        if window.is_whole() {
            let mut next = 0;
            for element in window.elements_with(BEGINNING) {
                if element.index() < next {
                    continue;
                }
                self.visit(element, out);
                // Only here can a mere link or image matter.
                if self.path.last().is_some_and(|frame| frame.context.awaits_object()) {
                    element.descendants().filter(|node| node.is_element()).for_each(|inner| self.visit(inner, out));
                    next = element.subtree_end();
                }
            }
        } else {
            new_elements(window).for_each(|element| self.visit(element, out));
        }
        if window.is_last() {
            self.leave(None, out);
            self.output.copy_patterns(out);
        }
    }
}
