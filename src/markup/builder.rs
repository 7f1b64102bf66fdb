//! Builds a tree from start and end tags that are taken at their word, for XML and PYX.
//!
//! Whatever it is given, the result has exactly one root element.

use std::io;

use super::scopes::Scopes;
use crate::report::Report;
use crate::tree::limits::{self, DEPTH_LIMIT, WINDOW_LIMIT};
use crate::tree::{
    Attr, AttributeRange, Cut, Doctype, Namespace, NodeId, NodeKind, Place, ROOT, Show, Slot, Span, Tag, Tree,
};

/// The root element of content that has none, or several.
const WRAPPER: &str = "fragment";

#[derive(Clone, Copy)]
struct Open {
    node: NodeId,
    default_namespace: Namespace,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Root {
    #[default]
    Missing,
    Element(NodeId),
    /// It takes all further top-level content.
    Wrapper(NodeId),
    /// It ended in an earlier window.
    Gone,
}

#[derive(Default)]
pub(super) struct Builder {
    open: Vec<Open>,
    prefixes: Scopes<Namespace>,
    root: Root,
    has_doctype: bool,
    depth_limit: usize,
    /// The open elements past the depth limit, which were inserted empty.
    flattened: u64,
}

impl Builder {
    pub(super) fn new(depth_limit: usize) -> Self {
        Self { depth_limit, ..Self::default() }
    }

    pub(super) fn is_at_top_level(&self) -> bool {
        self.open.is_empty()
    }

    pub(super) fn has_root(&self) -> bool {
        self.root != Root::Missing
    }

    /// The namespace that an element without a prefix or declaration has here.
    pub(super) fn default_namespace(&self) -> Namespace {
        self.open.last().map_or(Namespace::None, |open| open.default_namespace)
    }

    /// The open elements, outermost first.
    pub(super) fn open_nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator {
        self.open.iter().map(|open| open.node)
    }

    /// Opens an element of an XML page, whose attributes and prefix give its namespace.
    #[inline]
    pub(super) fn open_xml(
        &mut self,
        tree: &mut Tree<'_>,
        name: Span,
        attributes: AttributeRange,
        report: &mut Report,
    ) {
        let mut default_namespace = self.default_namespace();
        for slot in &tree.arena.attributes[attributes.indexes()] {
            if slot.known == Attr::Xmlns {
                default_namespace = Namespace::from_uri(tree.str(slot.value));
            } else if slot.known == Attr::Other
                && let Some(prefix) = tree.str(slot.name()).strip_prefix("xmlns:")
            {
                let uri = tree.str(slot.value);
                self.prefixes.bind(self.open.len(), prefix, uri, Namespace::from_uri(uri), &*tree, report);
            }
        }
        let name = tree.limit_name(name, report);
        let tag = Tag::from_name(tree.str(name));
        let slot = match tree.str(name) {
            _ if tag != Tag::Other => Slot::element(tag, default_namespace, Span::default(), attributes),
            qualified => match qualified.split_once(':') {
                Some((prefix, local)) => Slot::element(
                    Tag::from_name(local),
                    *self.prefixes.get(prefix).unwrap_or(&Namespace::Other),
                    name,
                    attributes,
                ),
                None => Slot::element(tag, default_namespace, name, attributes),
            },
        };
        self.open(tree, slot, default_namespace, report);
    }

    #[inline]
    pub(super) fn open(
        &mut self,
        tree: &mut Tree<'_>,
        element: Slot,
        default_namespace: Namespace,
        report: &mut Report,
    ) {
        let is_root = self.root == Root::Missing;
        let Some(parent) = (if is_root { Some(ROOT) } else { self.content_parent(tree, report) }) else {
            self.flattened += 1;
            return;
        };
        let node = tree.insert(Place::In(parent), element);
        if is_root {
            self.root = Root::Element(node);
        }
        if self.open.len() < self.depth_limit {
            self.open.push(Open { node, default_namespace });
        } else {
            self.flattened += 1;
            report.note(
                &DEPTH_LIMIT,
                &*tree,
                format_args!("elements nest over {} deep and were flattened", self.depth_limit),
            );
        }
    }

    /// Closes the innermost element if it has this name, and returns whether it did.
    #[inline]
    pub(super) fn close(&mut self, tree: &Tree<'_>, name: &str) -> bool {
        if self.flattened > 0 {
            self.flattened -= 1;
            return true;
        }
        let is_match = self.open.last().is_some_and(|open| tree.has_name(open.node, name));
        if is_match {
            self.close_down_to(self.open.len() - 1);
        }
        is_match
    }

    #[inline]
    pub(super) fn close_down_to(&mut self, depth: usize) {
        self.open.truncate(depth);
        self.prefixes.leave(depth);
    }

    /// Adds text. Whitespace outside the root is not part of a document.
    #[inline]
    pub(super) fn text(&mut self, tree: &mut Tree<'_>, text: Span, report: &mut Report) {
        if (!self.open.is_empty() || matches!(self.root, Root::Wrapper(_)) || !tree.str(text).trim_ascii().is_empty())
            && let Some(parent) = self.content_parent(tree, report)
        {
            tree.insert_text(Place::In(parent), text);
        }
    }

    pub(super) fn leaf(&mut self, tree: &mut Tree<'_>, kind: NodeKind, text: Span, report: &mut Report) {
        let is_outside = self.open.is_empty() && kind != NodeKind::Cdata && !matches!(self.root, Root::Wrapper(_));
        if let Some(parent) = if is_outside { Some(ROOT) } else { self.content_parent(tree, report) } {
            tree.insert(Place::In(parent), Slot::leaf(kind, text));
        }
    }

    /// Adds the doctype if one may stand here, and returns whether it may.
    pub(super) fn doctype(&mut self, tree: &mut Tree<'_>, doctype: Doctype<'_>) -> bool {
        let is_in_place = !self.has_root() && !std::mem::replace(&mut self.has_doctype, true);
        if is_in_place {
            tree.insert_doctype(doctype);
        }
        is_in_place
    }

    #[inline]
    fn content_parent(&mut self, tree: &mut Tree<'_>, report: &mut Report) -> Option<NodeId> {
        self.open.last().map(|open| open.node).or_else(|| self.wrapper(tree, report))
    }

    #[cold]
    fn wrapper(&mut self, tree: &mut Tree<'_>, report: &mut Report) -> Option<NodeId> {
        let wrapper = match self.root {
            Root::Missing => wrap(tree, None),
            Root::Wrapper(node) => node,
            Root::Element(node) if tree.is_carried(node) => node,
            Root::Element(node) => wrap(tree, Some(node)),
            Root::Gone => {
                report.note(&WINDOW_LIMIT, &*tree, "content after the root element was dropped");
                return None;
            }
        };
        self.root = Root::Wrapper(wrapper);
        Some(wrapper)
    }

    /// Whether content stood outside the root element.
    pub(super) fn has_wrapper(&self) -> bool {
        matches!(self.root, Root::Wrapper(_))
    }

    /// Advances the window, keeping small open elements whole.
    pub(super) fn advance(&mut self, tree: &mut Tree<'_>, report: &mut Report, show: &mut Show<'_>) -> io::Result<()> {
        self.advance_by(tree, report, show, |tree, handles, report| tree.choose_cut(handles, report))
    }

    /// Advances the window past all that was read.
    pub(super) fn advance_fully(
        &mut self,
        tree: &mut Tree<'_>,
        report: &mut Report,
        show: &mut Show<'_>,
    ) -> io::Result<()> {
        if self.open.is_empty() && matches!(self.root, Root::Element(_)) {
            self.root = Root::Gone;
        }
        self.advance_by(tree, report, show, |tree, handles, _| tree.cut_at_end(*handles.last().unwrap_or(&ROOT)))
    }

    fn advance_by(
        &mut self,
        tree: &mut Tree<'_>,
        report: &mut Report,
        show: &mut Show<'_>,
        choose: fn(&mut Tree<'_>, &[NodeId], &mut Report) -> Cut,
    ) -> io::Result<()> {
        let root = match &mut self.root {
            Root::Element(node) | Root::Wrapper(node) => Some(node),
            Root::Missing | Root::Gone => None,
        };
        let nodes: Vec<_> = root.into_iter().chain(self.open.iter_mut().map(|open| &mut open.node)).collect();
        let mut handles: Vec<_> = nodes.iter().map(|node| **node).collect();
        tree.put_in_order(&mut handles);
        let cut = choose(tree, &handles, report);
        show(tree, &cut, report)?;

        tree.carry_over(&cut, &mut handles, &mut [], report);
        nodes.into_iter().zip(handles).for_each(|(node, handle)| *node = handle);

        Ok(())
    }

    pub(super) fn finish(&mut self, tree: &mut Tree<'_>) {
        if !self.has_root() {
            wrap(tree, None);
        }
        tree.put_in_order(&mut []);
    }
}

fn wrap(tree: &mut Tree<'_>, first: Option<NodeId>) -> NodeId {
    let wrapper = Slot::element(Tag::Other, Namespace::None, tree.store(WRAPPER), AttributeRange::default());
    let wrapper = tree.insert(Place::In(ROOT), wrapper);
    tree.move_top_level(first.unwrap_or(wrapper), wrapper);
    wrapper
}

/// The most that an HTML tree can nest: an element may hold up to three that are no longer open.
pub(super) const HTML_TREE_DEPTH: usize = 4 * limits::DEPTH;
