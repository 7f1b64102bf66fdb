//! The element tree itself as RDF: a blank node for each element and comment.

mod names;
mod text;

use foldhash::HashMap;

pub use self::names::Namespace;
use self::names::{COMMENT, PROPERTIES};
use self::text::{Contents, TEXT_LIMIT, is_space};
use super::{Emitter, Extractor, cut};
use crate::rdf::vocabulary::{RDF_TYPE, XSD_INTEGER};
use crate::rdf::{GlobalLabel, Term};
use crate::report::{Class, Kind, Position};
use crate::tree::{Event, Node, NodeKind, Window};

static TEXT_CUT: Kind = Kind::new(Class::Limit, "text-content-limit");
static REPEATED_TEXT: Kind = Kind::new(Class::Limit, "text-repetition-limit");

/// Every ancestor repeats its text. A page may write its text this many times over, beyond a first allowance.
const REPETITIONS: usize = 256;
const FIRST_ALLOWANCE: usize = 64 << 20;
/// The bytes of names and IRIs that are remembered.
const REMEMBERED_BYTES: usize = 1 << 20;

/// Extracts the element tree.
pub struct Dom {
    properties: Properties,
    namespace: Namespace,
    is_wanted: Box<dyn Fn(&str) -> bool + Send>,
    tags: Remembered<String>,
    /// `None` for an attribute that is not wanted.
    attributes: Remembered<Option<String>>,
    open: Vec<Frame>,
    /// The text of the innermost element before its first child, as if it were an element of its own.
    leading: Contents,
    contents: Contents,
    /// The bytes of `text_content` that may still be written.
    allowance: usize,
}

/// The IRIs of the tree's properties; `None` for those that are not wanted.
struct Properties {
    kind: Option<String>,
    parent: Option<String>,
    children: Option<String>,
    position: Option<String>,
    level: Option<String>,
    count: Option<String>,
    text: Option<String>,
    content: Option<String>,
}

struct Frame {
    label: GlobalLabel,
    children: usize,
}

#[derive(Default)]
struct Remembered<T> {
    values: HashMap<Box<str>, T>,
    bytes: usize,
}

impl<T> Remembered<T> {
    #[inline]
    fn with(&mut self, name: &str, make: impl FnOnce() -> T, take: impl FnOnce(&T)) {
        if let Some(value) = self.values.get(name) {
            return take(value);
        }
        self.bytes += 4 * name.len() + 128;
        if self.bytes > REMEMBERED_BYTES {
            self.values.clear();
            self.bytes = 0;
        }
        take(self.values.entry(name.into()).or_insert_with(make));
    }
}

impl Dom {
    /// Gives every triple.
    pub fn new(namespace: Namespace) -> Self {
        Self::only(namespace, |_| true)
    }

    /// Gives only the triples whose predicate `is_wanted`, and does no work for the others.
    pub fn only(namespace: Namespace, is_wanted: impl Fn(&str) -> bool + Send + 'static) -> Self {
        let wanted = |iri: String| is_wanted(&iri).then_some(iri);
        let [parent, children, position, level, count, text, content] =
            PROPERTIES.map(|name| wanted(namespace.term(name)));
        Self {
            properties: Properties {
                kind: wanted(RDF_TYPE.into()),
                parent,
                children,
                position,
                level,
                count,
                text,
                content,
            },
            namespace,
            is_wanted: Box::new(is_wanted),
            tags: Remembered::default(),
            attributes: Remembered::default(),
            open: Vec::new(),
            leading: Contents::default(),
            contents: Contents::default(),
            allowance: 0,
        }
    }

    /// Gives an element or a comment its type and its place in the tree.
    fn enter(&mut self, node: Node<'_>, out: &mut Emitter<'_>) {
        self.end_leading_text(out);
        let (properties, namespace, is_wanted) = (&self.properties, &self.namespace, &self.is_wanted);
        let label = out.blank(node, 0);
        let subject = label.term();
        if let Some(kind) = &properties.kind {
            let mut state = |iri: &String| out.distinct_triple(subject, kind, Term::Iri(iri));
            match node.is_element() {
                true => self.tags.with(node.name(), || namespace.name(node.name(), &[COMMENT]), state),
                false => state(&namespace.term(COMMENT)),
            }
        }
        let level = self.open.len();
        if let Some(parent) = self.open.last_mut() {
            state(out, subject, &properties.parent, parent.label.term());
            state(out, parent.label.term(), &properties.children, subject);
            state_number(out, subject, &properties.position, parent.children);
            parent.children += 1;
        }
        state_number(out, subject, &properties.level, level);
        for attribute in node.attributes() {
            let make = || Some(namespace.name(attribute.name, &PROPERTIES)).filter(|iri| is_wanted(iri));
            self.attributes.with(attribute.name, make, |iri| state(out, subject, iri, Term::string(attribute.value)));
        }
        self.open.push(Frame { label, children: 0 });
    }

    fn leave(&mut self, out: &mut Emitter<'_>) {
        self.end_leading_text(out);
        let Some(frame) = self.open.pop() else { return };
        if let Some(text) = self.contents.leave(self.open.len()) {
            state_content(out, &frame, &self.properties.content, text, &mut self.allowance);
        }
        state_number(out, frame.label.term(), &self.properties.count, frame.children);
    }

    fn add_text(&mut self, text: &str, out: &mut Emitter<'_>) {
        let Self { properties, open, allowance, .. } = self;
        let Some(frame) = open.last() else { return };
        if properties.text.is_some() && frame.children == 0 {
            self.leading.add(text, 1, &mut |_, text| {
                note_cut(out, "text");
                state(out, frame.label.term(), &properties.text, Term::string(text));
            });
        }
        if properties.content.is_some() {
            *allowance = allowance.saturating_add(REPETITIONS * text.len());
            self.contents.add(text, open.len(), &mut |depth, text| {
                note_cut(out, "text_content");
                state_content(out, &open[depth], &properties.content, text, allowance);
            });
        }
    }

    fn end_leading_text(&mut self, out: &mut Emitter<'_>) {
        if let (Some(text), Some(frame)) = (self.leading.leave(0), self.open.last()) {
            state(out, frame.label.term(), &self.properties.text, Term::string(text));
        }
        self.leading.clear();
    }

    /// A comment's text is its own, and no part of its ancestors'.
    fn comment(&mut self, node: Node<'_>, out: &mut Emitter<'_>) {
        self.enter(node, out);
        let text = node.text().trim_matches(is_space);
        if let Some(frame) = self.open.last().filter(|_| !text.is_empty()) {
            for (name, property) in [("text", &self.properties.text), ("text_content", &self.properties.content)] {
                if property.is_some() && text.len() > TEXT_LIMIT {
                    note_cut(out, name);
                }
                state(out, frame.label.term(), property, Term::string(cut(text, TEXT_LIMIT)));
            }
        }
        self.leave(out);
    }
}

impl Extractor for Dom {
    fn name(&self) -> &'static str {
        "dom"
    }

    fn extract(&mut self, window: &Window<'_>, out: &mut Emitter<'_>) {
        if window.is_first() {
            self.open.clear();
            self.leading.clear();
            self.contents.clear();
            self.allowance = FIRST_ALLOWANCE;
        }
        for event in window.markup_events() {
            match event {
                Event::Enter(node) => self.enter(node, out),
                Event::Leave(_) => self.leave(out),
                Event::Leaf(node) if node.is_text() => self.add_text(node.text(), out),
                Event::Leaf(node) if node.kind() == NodeKind::Comment && !self.open.is_empty() => {
                    self.comment(node, out)
                }
                Event::Leaf(_) => {}
            }
        }
    }
}

#[inline]
fn state(out: &mut Emitter<'_>, subject: Term<'_>, property: &Option<String>, object: Term<'_>) {
    if let Some(property) = property {
        out.distinct_triple(subject, property, object);
    }
}

#[inline]
fn state_number(out: &mut Emitter<'_>, subject: Term<'_>, property: &Option<String>, number: usize) {
    if property.is_some() {
        state(out, subject, property, Term::typed(itoa::Buffer::new().format(number), XSD_INTEGER));
    }
}

fn state_content(out: &mut Emitter<'_>, frame: &Frame, property: &Option<String>, text: &str, allowance: &mut usize) {
    match allowance.checked_sub(text.len()) {
        Some(left) => {
            *allowance = left;
            state(out, frame.label.term(), property, Term::string(text));
        }
        None => out.report.note(
            &REPEATED_TEXT,
            Position::Unknown,
            "the page nests so deeply that a text_content is left out",
        ),
    }
}

fn note_cut(out: &mut Emitter<'_>, property: &str) {
    out.report.note(&TEXT_CUT, Position::Unknown, format_args!("a {property} was cut at {} MiB", TEXT_LIMIT >> 20));
}
