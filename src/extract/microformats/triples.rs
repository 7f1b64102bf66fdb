//! Items as triples, by the tables.

use std::borrow::Cow;

use xxhash_rust::xxh3::xxh3_64;

use super::classes::{Formats, class_of, modern_roots};
use super::format::{Completion, Dialect, Field, Group, Inclusion, Kind, Shape};
use super::items::{Item, Items, Property};
use super::links::{LinkFormats, Links};
use super::names::Name;
use super::parser::Consumer;
use super::statements::{self, Statement};
use super::tables::{self, FORMATS, PROFILE};
use super::values::Value;
use crate::extract::Emitter;
use crate::rdf::vocabulary::RDF_TYPE;
use crate::rdf::{GlobalLabel, Term};
use crate::tree::Node;

/// The node of an open item.
struct Subject {
    key: u64,
    label: GlobalLabel,
    /// Whether neither it nor an item around it is of a wanted format.
    is_muted: bool,
    /// Where its entries in [`Triples::enclosing`] start.
    enclosing_start: usize,
    /// Where its entries in [`Triples::stated`] start.
    stated_start: usize,
    has_coordinates: bool,
    has_lister: bool,
    /// Whether any element has given it a property.
    has_properties: bool,
    /// One bit for each [`Group`] that has been linked.
    groups: u8,
    /// `None` unless it is a card.
    name: Option<Name>,
}

/// A property whose element is open, and may have items inside it.
struct Enclosing {
    owner: usize,
    predicate: Cow<'static, str>,
    shape: Shape,
    element_key: u64,
}

/// Turns what the parser finds into triples, as soon as each is known.
pub(super) struct Triples {
    /// `None` for all, including those that no table knows.
    wanted: Option<Formats>,
    /// `nesting`, `nesting_original` and `nesting_structured`.
    nesting: [String; 3],
    links: Links,
    is_calendar: bool,
    /// Whether the page has shown that it uses `u-` names for styles.
    has_u_styles: bool,
    subjects: Vec<Subject>,
    enclosing: Vec<Enclosing>,
    /// Where the entries of each open property element start in `enclosing`.
    elements: Vec<usize>,
    /// The single-valued fields that open items have, each with its item.
    stated: Vec<(usize, &'static Field)>,
    value: Value,
    predicate: String,
}

impl Triples {
    pub(super) fn new(wanted: Option<Formats>, links: LinkFormats, nesting_namespace: &str) -> Self {
        Self {
            wanted,
            nesting: ["nesting", "nesting_original", "nesting_structured"]
                .map(|name| [nesting_namespace, name].concat()),
            links: Links::new(links),
            is_calendar: false,
            has_u_styles: false,
            subjects: Vec::new(),
            enclosing: Vec::new(),
            elements: Vec::new(),
            stated: Vec::new(),
            value: Value::default(),
            predicate: String::new(),
        }
    }

    pub(super) fn start_page(&mut self) {
        self.links.start_page();
        (self.is_calendar, self.has_u_styles) = (false, false);
        self.subjects.clear();
        self.enclosing.clear();
        self.elements.clear();
        self.stated.clear();
        self.value = Value::default();
    }

    /// States one property, by each row that it has. `nested` is the item that `element` is the root of.
    fn state(
        &mut self,
        items: &mut Items,
        property: &Property<'_>,
        element: Node<'_>,
        nested: Option<usize>,
        out: &mut Emitter<'_>,
    ) {
        if self.subjects[property.owner].is_muted {
            return;
        }
        self.subjects[property.owner].has_properties = true;
        let (mut buffer, mut value) = (std::mem::take(&mut self.predicate), std::mem::take(&mut self.value));
        for field in rows(&items[property.owner], property) {
            let single = field.filter(|field| field.is_single && property.field.is_some());
            let stated = &self.stated[self.subjects[property.owner].stated_start..];
            let is_repeated = single.is_some_and(|field| {
                stated.iter().any(|&(owner, known)| owner == property.owner && std::ptr::eq(known, field))
            });
            if is_repeated && nested.is_none() {
                continue;
            }
            let predicate =
                field.and_then(|field| field.predicate).unwrap_or_else(|| in_profile(property.name, &mut buffer));
            let shape = field.map_or(Shape::Natural, |field| field.shape);
            let statement = Statement { subject: self.subjects[property.owner].label, predicate, shape, element };
            if nested.is_some_and(|nested| self.tie(items, statement, property.owner, nested, out)) || is_repeated {
                continue;
            }
            let is_known = field.is_some() || tables::URL_PROPERTIES.contains(&property.name);
            if self.state_value(items, statement, property, (nested, is_known), &mut value, out).is_some() {
                self.stated.extend(single.map(|field| (property.owner, field)));
            }
        }
        (self.predicate, self.value) = (buffer, value);
    }

    /// Ties a nested item to its owner's property. Says whether that leaves nothing else to state.
    fn tie(&self, items: &Items, statement: Statement<'_>, owner: usize, nested: usize, out: &mut Emitter<'_>) -> bool {
        let Statement { subject, predicate, element, .. } = statement;
        let inner = self.subjects[nested].label;
        match statement.shape {
            Shape::Natural | Shape::Card | Shape::Location => {
                out.triple(subject.term(), predicate, inner.term());
                // A classic item implies no name, so its text would be lost.
                let value = &mut Value::default();
                if !self.subjects[nested].has_properties
                    && !self.subjects[nested].has_coordinates
                    && items.reader(nested).read(Kind::Plain, element, value, out).is_some()
                {
                    Statement { subject: inner, predicate: tables::VALUE, shape: Shape::Words, element }
                        .state(value, out);
                }
                true
            }
            Shape::Part(_) if inclusion(includes_of(&items[owner]), &items[nested]) == Some(predicate) => {
                out.triple(subject.term(), predicate, inner.term());
                true
            }
            Shape::Reviewed => {
                let Some(name) = items[nested].name() else { return false };
                out.triple(inner.term(), predicate, subject.term());
                let name = &Value { text: name.to_owned(), ..Value::default() };
                Statement { subject: inner, predicate: tables::FULL_NAME, shape: Shape::Words, element }
                    .state(name, out);
                true
            }
            // The item's node is the part's node too.
            Shape::Part(_) | Shape::Constant(_) => false,
            _ => {
                self.nest(items, owner, predicate, nested, out);
                false
            }
        }
    }

    /// States a property from what its element holds. `None` if that is nothing.
    fn state_value(
        &mut self,
        items: &mut Items,
        mut statement: Statement<'_>,
        property: &Property<'_>,
        (nested, is_known): (Option<usize>, bool),
        value: &mut Value,
        out: &mut Emitter<'_>,
    ) -> Option<()> {
        let Statement { subject, predicate, element, .. } = statement;
        let reader = items.reader(property.owner);
        match statement.shape {
            Shape::Constant(iri) => out.triple(subject.term(), predicate, Term::Iri(iri)),
            Shape::Part(part) => {
                let node = out.blank(element, 0);
                out.triple(subject.term(), predicate, node.term());
                let own = statements::describe(
                    part,
                    element,
                    property.kind,
                    nested.map(|index| &items[index]),
                    reader,
                    value,
                    out,
                );
                let owner = &mut self.subjects[property.owner];
                owner.has_lister |= predicate == tables::UNKNOWN_LISTER.link;
                if let (Some(predicate), Some(name)) = (own, &mut owner.name) {
                    name.note(predicate, &value.text);
                }
            }
            Shape::Reviewed => {
                let node = out.blank(element, 0);
                out.triple(node.term(), predicate, subject.term());
                statements::describe(&tables::REVIEWED, element, property.kind, None, reader, value, out);
            }
            // The item inside it is linked when it ends.
            Shape::Card | Shape::Location if statements::holds_item(element, out) => {}
            shape => {
                items.read(property, element, nested, value, out)?;
                if matches!(shape, Shape::Iri)
                    || (matches!(shape, Shape::Natural) && is_known && property.kind == Kind::Url)
                {
                    statements::prefer_inner_reference(element, value, out);
                }
                let text = value.text.trim_ascii();
                if text.is_empty() && !value.is_reference {
                    return None;
                }
                match shape {
                    Shape::Grouped(group) => statement.subject = self.group(property.owner, group, out)?,
                    Shape::Natural if property.kind == Kind::Url => {
                        // Text under an unknown `u-` name is styled, not meant, and then so are the page's links.
                        self.has_u_styles |= !is_known && !statements::is_url(value);
                        (is_known || !self.has_u_styles).then_some(())?;
                        statement.shape = if statements::is_url(value) { Shape::Iri } else { Shape::Text };
                    }
                    _ => {}
                }
                let owner = &mut self.subjects[property.owner];
                owner.name.iter_mut().for_each(|name| name.note(predicate, text));
                owner.has_coordinates |= tables::COORDINATES.contains(&predicate);
                statement.state(value, out);
            }
        }
        Some(())
    }

    /// The node of a group, linked on first use. `None` inside a property that is such a node itself.
    fn group(&mut self, owner: usize, group: &Group, out: &mut Emitter<'_>) -> Option<GlobalLabel> {
        let subject = &mut self.subjects[owner];
        let innermost = self.elements.last().map_or(0, |&start| start).max(subject.enclosing_start);
        let is_same = |open: &Enclosing| open.owner == owner && open.predicate == group.link;
        if group.number == tables::EMPLOYER.number && self.enclosing[innermost..].iter().any(is_same) {
            return None;
        }
        let node = out.blank_at(subject.key, group.number);
        if subject.groups & (1 << group.number) == 0 {
            subject.groups |= 1 << group.number;
            out.triple(subject.label.term(), group.link, node.term());
            out.triple(node.term(), RDF_TYPE, Term::Iri(group.class));
        }
        Some(node)
    }

    /// States that an item is in a property that does not foresee it.
    fn nest(&self, items: &Items, owner: usize, predicate: &str, nested: usize, out: &mut Emitter<'_>) {
        let (outer, inner) = (&self.subjects[owner], &self.subjects[nested]);
        if items[owner].formats == items[nested].formats && !items[owner].formats.is_empty() {
            return out.triple(outer.label.term(), tables::CHILD, inner.label.term());
        }
        let node = out.blank_at(inner.key, (xxh3_64(predicate.as_bytes()) ^ outer.key) | 1 << 63);
        let [nesting, original, structured] = &self.nesting;
        out.triple(outer.label.term(), nesting, node.term());
        out.triple(node.term(), original, Term::Iri(predicate));
        out.triple(node.term(), structured, inner.label.term());
    }

    /// Ties an item whose root states no property to the item around it.
    fn adopt(&self, items: &Items, nested: usize, out: &mut Emitter<'_>) {
        let Some(parent) = nested.checked_sub(1).filter(|&parent| !self.subjects[parent].is_muted) else { return };
        let (outer, inner) = (&self.subjects[parent], self.subjects[nested].label);
        if let Some(predicate) = inclusion(includes_of(&items[parent]), &items[nested]) {
            return out.triple(outer.label.term(), predicate, inner.term());
        }
        let innermost = self.elements.last().map_or(0, |&start| start).max(outer.enclosing_start);
        if self.enclosing[innermost..].is_empty() {
            out.triple(outer.label.term(), tables::CHILD, inner.term());
        }
        for open in self.enclosing[innermost..].iter().filter(|open| !self.subjects[open.owner].is_muted) {
            let includes = if let Shape::Part(part) = open.shape { part.includes } else { &[] };
            match (open.shape, inclusion(includes.iter(), &items[nested])) {
                (Shape::Card | Shape::Location, _) => {
                    out.triple(self.subjects[open.owner].label.term(), &open.predicate, inner.term())
                }
                (_, Some(predicate)) => out.triple(out.blank_at(open.element_key, 0).term(), predicate, inner.term()),
                _ => self.nest(items, open.owner, &open.predicate, nested, out),
            }
        }
    }

    /// States what is known only at an item's end. False if it proves to be no item.
    fn complete(&mut self, items: &Items, root: Node<'_>, out: &mut Emitter<'_>) -> bool {
        let index = items.len() - 1;
        let (item, label) = (&items[index], self.subjects[index].label);
        for format in item.formats.iter() {
            match format.completion {
                Completion::Name => {
                    if let (Some(node), Some(name)) =
                        (self.group(index, &tables::NAME, out), &self.subjects[index].name)
                    {
                        name.complete(label, node, root, out);
                    }
                }
                Completion::Lister if !self.subjects[index].has_lister => {
                    _ = self.group(index, &tables::UNKNOWN_LISTER, out)
                }
                Completion::Coordinates => {
                    let has_coordinates = self.subjects[index].has_coordinates
                        || statements::state_own_coordinates(label, root, items.reader(index), &mut self.value, out);
                    self.subjects[index].has_coordinates = has_coordinates;
                    let is_alone = item.formats.iter().count() == 1;
                    if !has_coordinates && item.is_classic && is_alone {
                        return false;
                    }
                    out.triple(label.term(), RDF_TYPE, Term::Iri(format.class));
                }
                _ => {}
            }
        }
        true
    }
}

impl Consumer for Triples {
    fn open_item(&mut self, items: &Items, root: Node<'_>, _is_property: bool, out: &mut Emitter<'_>) {
        let (item, key) = (items.last(), root.key());
        let is_muted = self.wanted.is_some_and(|wanted| !wanted.intersects(item.formats))
            && self.subjects.last().is_none_or(|parent| parent.is_muted);
        let label = out.blank_at(key, 0);
        self.subjects.push(Subject {
            key,
            label,
            is_muted,
            enclosing_start: self.enclosing.len(),
            stated_start: self.stated.len(),
            has_coordinates: false,
            has_lister: false,
            has_properties: false,
            groups: 0,
            name: item.formats.iter().any(|format| format.completion == Completion::Name).then(Name::default),
        });
        if is_muted {
            return;
        }
        for format in item.formats.iter() {
            if format.completion == Completion::Component {
                self.calendar(out);
                out.triple(Term::Iri(out.address()), tables::COMPONENT, label.term());
            }
            if format.completion != Completion::Coordinates {
                out.triple(label.term(), RDF_TYPE, Term::Iri(format.class));
            }
        }
        if item.has_unknown_type {
            let is_unknown = |name: &&str| FORMATS.iter().all(|format| format.modern != *name);
            for name in modern_roots(class_of(root), Dialect::Rdf).filter(is_unknown) {
                out.triple(label.term(), RDF_TYPE, Term::Iri(in_profile(name, &mut self.predicate)));
            }
        }
    }

    fn close_item(&mut self, items: &mut Items, roles: &[Property<'_>], root: Node<'_>, out: &mut Emitter<'_>) {
        let index = items.len() - 1;
        if !self.subjects[index].is_muted && self.complete(items, root, out) {
            roles.iter().for_each(|role| self.state(items, role, root, Some(index), out));
            if roles.is_empty() {
                self.adopt(items, index, out);
            }
        }
        let start = self.subjects.pop().map_or(0, |subject| subject.stated_start);
        // What an outer item got through this one stays.
        self.stated.extract_if(start.., |&mut (owner, _)| owner == index).for_each(drop);
    }

    fn property(&mut self, items: &mut Items, property: &Property<'_>, element: Node<'_>, out: &mut Emitter<'_>) {
        self.state(items, property, element, None, out);
    }

    fn open_properties(&mut self, items: &Items, properties: &[Property<'_>], element: Node<'_>) {
        self.elements.push(self.enclosing.len());
        for property in properties {
            for field in rows(&items[property.owner], property) {
                let shape = field.map_or(Shape::Natural, |field| field.shape);
                let predicate = match field.and_then(|field| field.predicate) {
                    Some(predicate) => predicate.into(),
                    None => [PROFILE, property.name].concat().into(),
                };
                if !matches!(shape, Shape::Constant(_)) {
                    self.enclosing.push(Enclosing {
                        owner: property.owner,
                        predicate,
                        shape,
                        element_key: element.key(),
                    });
                }
            }
        }
    }

    fn close_properties(&mut self) {
        self.enclosing.truncate(self.elements.pop().unwrap_or(0));
    }

    fn link(&mut self, element: Node<'_>, rel: &str, href: &str, out: &mut Emitter<'_>) {
        self.links.state(element, rel, href, out);
    }

    fn calendar(&mut self, out: &mut Emitter<'_>) {
        let has_components = |wanted: Formats| wanted.iter().any(|format| format.completion == Completion::Component);
        if !self.is_calendar && self.wanted.is_none_or(has_components) {
            self.is_calendar = true;
            out.triple(Term::Iri(out.address()), RDF_TYPE, Term::Iri(tables::CALENDAR));
        }
    }
}

/// The rows for a property in the tables of its item, or a single `None` if there are none.
fn rows<'n>(item: &Item, property: &Property<'n>) -> impl Iterator<Item = Option<&'static Field>> + use<'n> {
    let (formats, name) = (if property.field.is_some() { Formats::default() } else { item.formats }, property.name);
    let mut fields =
        property.field.into_iter().chain(formats.iter().filter_map(move |format| format.field_named(name)));
    std::iter::once(fields.next()).chain(fields.map(Some))
}

fn in_profile<'b>(name: &str, buffer: &'b mut String) -> &'b str {
    buffer.clear();
    buffer.extend([PROFILE, name]);
    buffer
}

fn includes_of(item: &Item) -> impl Iterator<Item = &'static Inclusion> {
    item.formats.iter().flat_map(|format| format.includes)
}

/// The predicate that links `inner` natively.
fn inclusion(mut includes: impl Iterator<Item = &'static Inclusion>, inner: &Item) -> Option<&'static str> {
    includes
        .find(|(name, _)| inner.formats.iter().any(|format| format.classic == *name))
        .map(|(_, predicate)| *predicate)
}
