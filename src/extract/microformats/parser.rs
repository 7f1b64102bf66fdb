//! The microformats2 parsing algorithm, with its backward-compatibility rules, as one walk.
//!
//! It finds items and properties, and tells a [`Consumer`], which reads the values that it needs.
//! Memory grows with the depth of items, not with their number.

use super::classes::{Formats, Roots, class_of, may_hold_root, modern_property};
use super::format::{Dialect, Field, Format, Kind, Shape};
use super::items::{Items, Property};
use super::values::reference_of;
use super::{implied, includes, limits, tables};
use crate::extract::Emitter;
use crate::tree::limits::WINDOW_LIMIT;
use crate::tree::{Attr, AttrSet, Event, Node, Tag, Window};

/// Takes what the parser finds, in document order.
pub(super) trait Consumer {
    /// The last of `items` starts at `root`. `is_property` says whether it is a value of an outer one.
    fn open_item(&mut self, items: &Items, root: Node<'_>, is_property: bool, out: &mut Emitter<'_>);

    /// The last of `items` ends. It is the value of `roles`, which may be none.
    fn close_item(&mut self, items: &mut Items, roles: &[Property<'_>], root: Node<'_>, out: &mut Emitter<'_>);

    /// An element that is no root has a property.
    fn property(&mut self, items: &mut Items, property: &Property<'_>, element: Node<'_>, out: &mut Emitter<'_>);

    /// The element that just had `properties` may hold items.
    fn open_properties(&mut self, _items: &Items, _properties: &[Property<'_>], _element: Node<'_>) {}

    /// The element of the last [`open_properties`](Self::open_properties) ends.
    fn close_properties(&mut self) {}

    /// An `a`, `area` or `link` has both `rel` and `href`.
    fn link(&mut self, element: Node<'_>, rel: &str, href: &str, out: &mut Emitter<'_>);

    /// An element is a `vcalendar`.
    fn calendar(&mut self, _out: &mut Emitter<'_>) {}
}

/// An element whose end matters.
struct Mark {
    depth: usize,
    meaning: Meaning,
}

enum Meaning {
    Item,
    Properties,
    /// An item past the depth limit.
    Dropped,
}

/// Which properties an open item can still have implied.
#[derive(Clone, Copy, Default)]
struct Unstated {
    name: bool,
    photo: bool,
    url: bool,
}

/// The state that lasts from one window of a page to the next.
pub(super) struct Parser {
    dialect: Dialect,
    items: Items,
    unstated: Vec<Unstated>,
    marks: Vec<Mark>,
    depth: usize,
}

impl Parser {
    pub(super) fn new(dialect: Dialect) -> Self {
        Self { dialect, items: Items::new(dialect), unstated: Vec::new(), marks: Vec::new(), depth: 0 }
    }

    pub(super) fn parse(&mut self, window: &Window<'_>, consumer: &mut dyn Consumer, out: &mut Emitter<'_>) {
        if window.is_first() && !self.marks.is_empty() {
            *self = Self::new(self.dialect);
        }
        if window.is_first() {
            self.depth = 0;
        }
        let mut walk = Walk { parser: self, consumer, out, found: Vec::new(), including: Vec::new() };
        if !window.is_whole() {
            window.events().for_each(|event| walk.step(event));
        } else if window.may_hold(AttrSet::of(&[Attr::Class, Attr::Rel])) {
            walk.skip_to_roots(window);
        }
    }
}

struct Walk<'p, 'w, 'o> {
    parser: &'p mut Parser,
    consumer: &'p mut dyn Consumer,
    out: &'p mut Emitter<'o>,
    /// The properties of the element at hand.
    found: Vec<Property<'w>>,
    /// The included elements that the walk is in.
    including: Vec<Node<'w>>,
}

impl<'w> Walk<'_, 'w, '_> {
    /// Takes the same steps as a walk over every event, but for those outside items, which do nothing.
    fn skip_to_roots(&mut self, window: &'w Window<'w>) {
        let (mut next, end) = (1, window.document().subtree_end());
        while next < end {
            let node = window.node(next);
            let (may_be_root, _, has_rel) = glance(node);
            next += 1;
            if node.is(Tag::Template) {
                next = node.subtree_end();
            } else if may_be_root && !Roots::of(class_of(node), self.parser.dialect).is_empty() {
                self.walk_over(node);
                next = node.subtree_end();
            } else if may_be_root || has_rel {
                self.enter(node, may_be_root, has_rel);
            }
        }
    }

    fn walk_over(&mut self, element: Node<'w>) {
        self.step(Event::Enter(element));
        element.inner_events().for_each(|event| self.step(event));
        self.step(Event::Leave(element));
    }

    #[inline(always)]
    fn step(&mut self, event: Event<'w>) {
        match event {
            Event::Enter(element) => {
                self.parser.depth += 1;
                let (may_be_root, has_class, has_rel) = glance(element);
                if may_be_root || has_rel || (has_class && !self.parser.marks.is_empty()) {
                    self.enter(element, may_be_root, has_rel);
                }
            }
            Event::Leave(element) => {
                if self.parser.marks.last().is_some_and(|mark| mark.depth == self.parser.depth) {
                    self.leave(element);
                }
                self.parser.depth -= 1;
            }
            Event::Leaf(_) => {}
        }
    }

    fn enter(&mut self, element: Node<'w>, may_be_root: bool, has_rel: bool) {
        if has_rel
            && self.including.is_empty()
            && let Some((rel, href)) = link_of(element)
        {
            self.consumer.link(element, rel, href, self.out);
        }
        if element.is(Tag::Template) || matches!(self.parser.marks.last(), Some(Mark { meaning: Meaning::Dropped, .. }))
        {
            return;
        }
        let roots = if may_be_root { Roots::of(class_of(element), self.parser.dialect) } else { Roots::default() };
        if roots.has_calendar {
            self.consumer.calendar(self.out);
        }
        let is_in_item = self.parser.items.len() > 0;
        if is_in_item
            && self.parser.items.last().is_classic
            && let Some(id) = includes::included_id(element)
        {
            return self.include(element, id);
        }
        self.find_properties(element, self.parser.items.len());
        if self.found.len() > limits::PROPERTIES {
            self.found.truncate(limits::PROPERTIES);
            let message = format_args!("an element's properties past {} were dropped", limits::PROPERTIES);
            self.out.report.note(&limits::PROPERTY_LIMIT, element, message);
        }

        let has_unknown = roots.has_unknown
            && (self.parser.dialect == Dialect::Canonical
                || roots.has_experimental
                || !roots.modern.is_empty()
                || has_own_property(element));
        if has_unknown || !roots.modern.is_empty() {
            self.open_item(element, roots.modern, false, has_unknown);
        } else if !roots.classic.is_empty() {
            self.open_item(element, roots.classic, true, false);
        } else if self.found.iter().any(|property| property.field.is_some_and(|field| field.implies_item)) {
            self.open_item(element, Formats::only(tables::ITEM), true, false);
        } else if !self.found.is_empty() {
            self.state_properties(element);
        }
    }

    fn open_item(&mut self, root: Node<'w>, formats: Formats, is_classic: bool, has_unknown_type: bool) {
        let parser = &mut *self.parser;
        if let Some(unstated) = parser.unstated.last_mut() {
            *unstated = Unstated::default();
        }
        if parser.items.len() == limits::ITEM_DEPTH {
            let message = format_args!("items nested deeper than {} were dropped", limits::ITEM_DEPTH);
            self.out.report.note(&limits::ITEM_DEPTH_LIMIT, root, message);
            return parser.marks.push(Mark { depth: parser.depth, meaning: Meaning::Dropped });
        }
        parser.items.push(formats, is_classic, has_unknown_type);
        parser.unstated.push(Unstated { name: !is_classic, photo: !is_classic, url: !is_classic });
        parser.marks.push(Mark { depth: parser.depth, meaning: Meaning::Item });
        self.consumer.open_item(&parser.items, root, !self.found.is_empty(), self.out);
        if is_classic && parser.dialect == Dialect::Rdf {
            self.state_root_properties(root, formats);
        }
    }

    /// Pages put `fn`, `url` or a listing's action on the root itself. Those count unless an outer item has them.
    fn state_root_properties(&mut self, root: Node<'w>, formats: Formats) {
        let (owner, roles) = (self.parser.items.len() - 1, self.found.len());
        for token in class_of(root).split_ascii_whitespace() {
            for field in formats.iter().filter_map(|format| format.field_with_class(token, Dialect::Rdf)) {
                let fits = field.name == "name"
                    || matches!(field.shape, Shape::Constant(_))
                    || (field.kind == Kind::Url && reference_of(root).is_some());
                if fits && self.found.iter().all(|known| known.field.is_none_or(|known| known.class != token)) {
                    self.found.push(Property { owner, kind: field.kind, name: field.name, field: Some(field) });
                }
            }
        }
        if self.found.len() > roles {
            self.found.drain(..roles);
            self.state_properties(root);
        }
    }

    fn state_properties(&mut self, element: Node<'w>) {
        let parser = &mut *self.parser;
        for property in &self.found {
            let (unstated, is_url) = (&mut parser.unstated[property.owner], property.kind == Kind::Url);
            unstated.name &= !matches!(property.kind, Kind::Plain | Kind::Embedded) && property.name != "name";
            unstated.photo &= !is_url && property.name != "photo";
            unstated.url &= !is_url && property.name != "url";
            self.consumer.property(&mut parser.items, property, element, self.out);
        }
        if !element.is_whole() || element.children().any(Node::is_element) {
            self.consumer.open_properties(&parser.items, &self.found, element);
            parser.marks.push(Mark { depth: parser.depth, meaning: Meaning::Properties });
        }
    }

    fn leave(&mut self, element: Node<'w>) {
        while let Some(mark) = self.parser.marks.last().filter(|mark| mark.depth == self.parser.depth) {
            match mark.meaning {
                Meaning::Item => self.close_item(element),
                Meaning::Properties => self.consumer.close_properties(),
                Meaning::Dropped => {}
            }
            self.parser.marks.pop();
        }
    }

    fn close_item(&mut self, root: Node<'w>) {
        if self.parser.items.last().is_classic {
            includes::referenced_ids(root).for_each(|id| self.include(root, id));
        }
        let owner = self.parser.items.len() - 1;
        let unstated = self.parser.unstated.pop().unwrap_or_default();
        if root.is_whole() {
            let implied = [
                (Kind::ImpliedName, "name", unstated.name.then_some(root)),
                (Kind::Url, "photo", unstated.photo.then(|| implied::photo(root)).flatten()),
                (Kind::Url, "url", unstated.url.then(|| implied::url(root)).flatten()),
            ];
            for (kind, name, element) in implied {
                if let Some(element) = element {
                    let property = Property { owner, kind, name, field: None };
                    self.consumer.property(&mut self.parser.items, &property, element, self.out);
                }
            }
        } else if unstated.name {
            self.out.report.note(&WINDOW_LIMIT, root, "an item is too large for its name to be implied");
        }
        self.find_properties(root, owner);
        self.found.truncate(limits::PROPERTIES);
        self.consumer.close_item(&mut self.parser.items, &self.found, root, self.out);
        self.parser.items.pop();
    }

    /// Walks over another element as if it stood here. This recurses up to [`limits::INCLUDE_DEPTH`].
    fn include(&mut self, from: Node<'w>, id: &str) {
        if self.including.len() == limits::INCLUDE_DEPTH {
            let message = format_args!("includes past {} in a row were not followed", limits::INCLUDE_DEPTH);
            return self.out.report.note(&limits::INCLUDE_LIMIT, from, message);
        }
        let Some(target) = includes::follow(from, id, self.out) else { return };
        // Either it is being included already, or it holds the element that started this chain.
        if self.including.iter().any(|includer| target.contains(*includer)) {
            return self.out.report.note(&includes::INCLUDE_LOOP, from, format_args!("#{id} is included in itself"));
        }
        if target.is_whole() {
            self.including.push(from);
            self.walk_over(target);
            self.including.pop();
        }
    }

    /// Finds what `element` gives to the first `open` items. It stops one past [`limits::PROPERTIES`].
    fn find_properties(&mut self, element: Node<'w>, open: usize) {
        self.found.clear();
        let Some(owner) = open.checked_sub(1) else { return };
        let (dialect, tokens) = (self.parser.dialect, class_of(element).split_ascii_whitespace());
        if !self.parser.items[owner].is_classic {
            let properties = tokens.filter_map(|token| modern_property(token, dialect)).take(limits::PROPERTIES + 1);
            return self.found.extend(properties.map(|(kind, name)| Property { owner, kind, name, field: None }));
        }
        for token in tokens {
            self.find_classic(owner, |format| format.field_with_class(token, dialect));
        }
        for token in link_of(element).map_or("", |(rel, _)| rel).split_ascii_whitespace() {
            self.find_classic(owner, |format| format.field_with_rel(token, dialect));
        }
    }

    #[inline]
    fn find_classic(&mut self, innermost: usize, look_up: impl Fn(&Format) -> Option<&'static Field>) {
        /// A geo in an address in a reviewed item.
        const SEE_THROUGH: usize = 3;
        let is_canonical = self.parser.dialect == Dialect::Canonical;
        for owner in (innermost.saturating_sub(SEE_THROUGH)..=innermost).rev() {
            let (item, mut is_known) = (&self.parser.items[owner], false);
            if !item.is_classic {
                return;
            }
            for field in item.formats.iter().filter_map(&look_up) {
                is_known = true;
                let is_same = |known: &Property<'_>| {
                    let has_same_predicate = || known.field.is_some_and(|known| known.predicate == field.predicate);
                    known.owner == owner && known.name == field.name && (is_canonical || has_same_predicate())
                };
                if !self.found.iter().any(is_same) {
                    self.found.push(Property { owner, kind: field.kind, name: field.name, field: Some(field) });
                }
            }
            if is_known || is_canonical || !item.formats.iter().all(|format| format.is_transparent) {
                return;
            }
        }
    }
}

/// Whether an element may be a root, has a class, and has a `rel`.
#[inline(always)]
fn glance(element: Node<'_>) -> (bool, bool, bool) {
    let (mut may_be_root, mut has_class, mut has_rel) = (false, false, false);
    for (name, _, value) in element.attribute_pieces() {
        has_rel |= name == Attr::Rel;
        if name == Attr::Class {
            (may_be_root, has_class) = (may_hold_root(value), true);
        }
    }
    (may_be_root, has_class, has_rel)
}

/// The `rel` and `href` of a link.
fn link_of(element: Node<'_>) -> Option<(&str, &str)> {
    let is_link = matches!(element.tag(), Tag::A | Tag::Area | Tag::Link);
    is_link.then(|| element.attribute(Attr::Rel).zip(element.attribute(Attr::Href)))?
}

/// Tells an item of an unknown type from a style whose name starts with `h-`.
///
/// The search stops at the next possible root, so no element is searched twice.
fn has_own_property(root: Node<'_>) -> bool {
    let mut events = root.inner_events();
    while let Some(event) = events.next() {
        let Event::Enter(element) = event else { continue };
        let class = class_of(element);
        // Style sheets use `u-` for all sorts of things, so those need a URL to count.
        let counts = |(kind, _)| kind != Kind::Url || reference_of(element).is_some();
        if class.split_ascii_whitespace().filter_map(|token| modern_property(token, Dialect::Rdf)).any(counts) {
            return true;
        }
        if !Roots::of(class, Dialect::Rdf).is_empty() {
            events.skip_children();
        }
    }
    false
}
