//! The grammar of RDF 1.1 XML Syntax, section 7.2, with a frame for each open element.

use std::io;
use std::rc::Rc;

use hashbrown::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::Outlet;
use super::lines::{Lines, Part, Span};
use super::literal::XmlLiteral;
use super::names::{Name, Namespaces};
use crate::iri::{self, Base};
use crate::markup::names::is_ncname;
use crate::rdf::language::{self, INVALID_LANGUAGE};
use crate::rdf::read::delivery::Input;
use crate::rdf::read::text::{BLOCK_SIZE, describe_limit};
use crate::rdf::read::tokens::{describe_iri, excerpt};
use crate::rdf::read::{BAD_LINE, LINE_LIMIT, NESTING_LIMIT};
use crate::rdf::vocabulary::{RDF, RDF_FIRST, RDF_NIL, RDF_REST, RDF_TYPE, RDF_XML_LITERAL};
use crate::rdf::{Annotation, Literal, Term, canonical};
use crate::report::{Class, Kind, Report};
use crate::scan;
use crate::tree::{Event, Node, Visitor, Window};

/// The same `rdf:ID` twice. The triples are kept.
static DUPLICATE_ID: Kind = Kind::new(Class::Fault, "duplicate-rdf-id");

/// So many values of `rdf:ID` are remembered.
pub(super) static ID_LIMIT: Kind = Kind::new(Class::Limit, "rdf-id-limit");
const REMEMBERED_IDS: usize = 200_000;
/// The bytes of IRIs and namespaces that the open elements may keep.
const HELD_LIMIT: usize = 16 << 20;

type Resource = Part<'static>;

/// A triple that waits for its object.
#[derive(Clone, Copy)]
struct Link {
    subject: Resource,
    predicate: Resource,
    /// What `rdf:ID` calls the triple.
    name: Option<Span>,
}

/// What an element may hold.
enum Content {
    /// Node elements, in `rdf:RDF`.
    Nodes,
    /// Property elements, and how many of them were `rdf:li`.
    Properties(Resource, u64),
    /// Text, which has this datatype, or else one node element.
    Value(Link, Option<Span>),
    /// The node elements of a list, whose next cell is the object of the link.
    Collection(Link),
    Xml(Link, Box<XmlLiteral>),
    Nothing,
    /// Anything: the element was given up.
    Skipped,
}

/// What an element inherits.
#[derive(Clone, Default)]
struct Scope {
    base: Option<Rc<Base>>,
    language: Option<Span>,
}

struct Frame {
    content: Content,
    scope: Scope,
    /// How much text was held before it.
    held: usize,
}

#[derive(Default)]
struct Attributes<'w> {
    id: Option<&'w str>,
    about: Option<&'w str>,
    node_id: Option<&'w str>,
    resource: Option<&'w str>,
    parse_type: Option<&'w str>,
    datatype: Option<&'w str>,
    properties: Vec<([&'w str; 2], &'w str)>,
}

pub(super) struct Grammar<'a> {
    input: &'a Input,
    lines: Lines<'a>,
    frames: Vec<Frame>,
    namespaces: Namespaces,
    ids: HashSet<u64>,
    anonymous: u64,
    /// The text of the innermost property so far.
    text: String,
    resolved: String,
    /// Whether a limit has ended the document.
    pub has_given_up: bool,
}

/// The element being read, and where its mistakes go.
struct At<'w, 'r> {
    node: Node<'w>,
    scope: Scope,
    report: &'r mut Report,
}

impl At<'_, '_> {
    fn complain(&mut self, mistake: String) {
        self.report.note(&BAD_LINE, self.node, mistake);
    }
}

impl Visitor for Grammar<'_> {
    fn visit(&mut self, window: &Window<'_>, report: &mut Report) -> io::Result<()> {
        let mut namespaces = std::mem::take(&mut self.namespaces);
        for event in window.markup_events() {
            match event {
                Event::Enter(node) => {
                    self.lines.confirm()?;
                    namespaces.enter();
                    namespaces.declare_all(node);
                    self.check_size(&namespaces, node, report)?;
                }
                Event::Leave(_) => namespaces.leave(),
                Event::Leaf(_) => self.lines.confirm()?,
            }
            if let Some(Frame { content: Content::Xml(_, literal), .. }) = self.frames.last_mut()
                && literal.take(event, &namespaces, &mut self.text, self.input.line_limit)
            {
                self.limit_text();
                continue;
            }
            match event {
                Event::Enter(node) => self.enter(node, &namespaces, report),
                Event::Leave(node) => self.leave(node, report),
                Event::Leaf(node) if node.is_text() => self.characters(node, report),
                Event::Leaf(_) => {}
            }
        }
        self.namespaces = namespaces;
        if self.text.len() > BLOCK_SIZE {
            self.lines.outlet.ask_for_room(4 * self.text.len());
        }
        self.lines.flush()
    }
}

impl<'a> Grammar<'a> {
    pub(super) fn new(input: &'a Input, outlet: &'a mut dyn Outlet) -> Self {
        let (frames, namespaces, ids, text, resolved) = Default::default();
        let lines = Lines::new(outlet);
        Self { input, lines, frames, namespaces, ids, anonymous: 0, text, resolved, has_given_up: false }
    }

    pub(super) fn finish(self, is_well_formed: bool) -> io::Result<()> {
        self.lines.finish(is_well_formed)
    }

    fn check_size(&mut self, namespaces: &Namespaces, node: Node<'_>, report: &mut Report) -> io::Result<()> {
        if self.lines.held.len() + namespaces.bytes() <= HELD_LIMIT {
            return Ok(());
        }
        let message = format!("the open elements have over {} MiB of IRIs; the rest is lost", HELD_LIMIT >> 20);
        report.note(&NESTING_LIMIT, node, &message);
        self.has_given_up = true;
        Err(io::Error::other(message))
    }

    /// Keeps just enough of an overlong value for it to be refused.
    fn limit_text(&mut self) {
        if let Some(end) = (self.input.line_limit + 1..self.text.len()).find(|&at| self.text.is_char_boundary(at)) {
            self.text.truncate(end);
        }
    }

    fn iri(&mut self, reference: &str, at: &mut At<'_, '_>) -> Result<Span, String> {
        let (base, buffer) = (at.scope.base.as_deref(), &mut self.resolved);
        let resolved = match self.input.repair {
            true => iri::resolve(base, reference, buffer, at.node, at.report),
            false => iri::resolve_exactly(base, reference, buffer),
        };
        Ok(self.lines.hold(&[resolved.ok_or_else(|| describe_iri(reference))?]))
    }

    fn name(&mut self, name: [&str; 2], at: &mut At<'_, '_>) -> Result<Span, String> {
        let span = self.lines.hold(&name);
        if iri::is_valid(self.lines.text(span)) { Ok(span) } else { self.iri(&name.concat(), at) }
    }

    fn enter(&mut self, node: Node<'_>, namespaces: &Namespaces, report: &mut Report) {
        let (mut frames, held) = (std::mem::take(&mut self.frames), self.lines.held.len());
        let outermost = || Scope { base: self.input.base.clone().map(Rc::new), language: None };
        let mut at = At { node, scope: frames.last().map_or_else(outermost, |parent| parent.scope.clone()), report };
        let parent = frames.last_mut().map(|parent| &mut parent.content);
        let content = self.element(parent, namespaces, &mut at).unwrap_or_else(|mistake| {
            at.complain(mistake);
            Content::Skipped
        });
        self.text.clear();
        frames.push(Frame { content, scope: at.scope, held });
        self.frames = frames;
    }

    fn element(
        &mut self,
        parent: Option<&mut Content>,
        namespaces: &Namespaces,
        at: &mut At<'_, '_>,
    ) -> Result<Content, String> {
        if matches!(parent, Some(Content::Skipped)) {
            return Ok(Content::Skipped);
        }
        // A property gets no second chance at an object, and no empty one in place of a bad node.
        let mut taken = Content::Nothing;
        let parent = match parent {
            Some(value @ Content::Value(..)) => {
                std::mem::swap(value, &mut taken);
                Some(&mut taken)
            }
            parent => parent,
        };
        let name = namespaces.element(at.node.name())?;
        let attributes = self.attributes(at.node, namespaces, at)?;
        let subject = match parent {
            None if matches!(name, Name::Syntax("RDF")) => return Ok(Content::Nodes),
            None | Some(Content::Nodes) => self.node_element(name, attributes, at)?,
            Some(Content::Properties(subject, items)) => {
                let predicate = match name {
                    Name::Iri(name) => self.name(name, at)?,
                    Name::Syntax("li") => {
                        *items += 1;
                        self.lines.hold(&[RDF, "_", itoa::Buffer::new().format(*items)])
                    }
                    Name::Syntax(name) => return Err(format!("rdf:{name} cannot be a property")),
                };
                return self.property_element(*subject, Part::Iri(predicate), attributes, at);
            }
            Some(Content::Value(link, None)) if is_blank(&self.text) => {
                let object = self.node_element(name, attributes, at)?;
                self.state(link, object);
                object
            }
            Some(Content::Collection(link)) => {
                let (item, cell) = (self.node_element(name, attributes, at)?, self.anonymous());
                self.state(link, cell);
                self.lines.push([cell, known(RDF_FIRST), item]);
                *link = Link { subject: cell, predicate: known(RDF_REST), name: None };
                item
            }
            Some(_) => return Err(format!("<{}> cannot stand here", at.node.name())),
        };
        Ok(Content::Properties(subject, 0))
    }

    /// Sorts the attributes, and lets those of `xml:` change the scope.
    fn attributes<'w>(
        &mut self,
        node: Node<'w>,
        namespaces: &'w Namespaces,
        at: &mut At<'_, '_>,
    ) -> Result<Attributes<'w>, String> {
        let mut found = Attributes::default();
        for attribute in node.attributes() {
            let value = attribute.value;
            match attribute.name {
                "xml:base" => {
                    let base = self.iri(value, at)?;
                    at.scope.base = Base::new(self.lines.text(base)).map(Rc::new);
                }
                "xml:lang" => at.scope.language = (!value.is_empty()).then(|| self.lines.hold(&[value])),
                name if name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("xml")) => {}
                name => match namespaces.attribute(name) {
                    Ok(Name::Iri(iri)) => found.properties.push((iri, value)),
                    Ok(Name::Syntax("ID")) => found.id = Some(value),
                    Ok(Name::Syntax("about")) => found.about = Some(value),
                    Ok(Name::Syntax("nodeID")) => found.node_id = Some(value),
                    Ok(Name::Syntax("resource")) => found.resource = Some(value),
                    Ok(Name::Syntax("parseType")) => found.parse_type = Some(value),
                    Ok(Name::Syntax("datatype")) => found.datatype = Some(value),
                    Ok(Name::Syntax(name)) => at.complain(format!("rdf:{name} cannot be an attribute")),
                    Err(mistake) => at.complain(mistake),
                },
            }
        }
        Ok(found)
    }

    fn node_element(&mut self, name: Name<'_>, found: Attributes<'_>, at: &mut At<'_, '_>) -> Result<Resource, String> {
        let class = match name {
            Name::Iri(name) => Some(self.name(name, at)?),
            Name::Syntax("Description") => None,
            Name::Syntax(name) => return Err(format!("rdf:{name} cannot be a node")),
        };
        if found.resource.or(found.parse_type).or(found.datatype).is_some() {
            return Err("rdf:resource, rdf:parseType and rdf:datatype belong on a property".to_owned());
        }
        let subject = match (found.id, found.about, found.node_id) {
            (None, None, None) => self.anonymous(),
            (Some(id), None, None) => Part::Iri(self.id(id, at)?),
            (None, Some(about), None) => Part::Iri(self.iri(about, at)?),
            (None, None, Some(label)) => self.labelled(label)?,
            _ => return Err("a node can have only one of rdf:ID, rdf:about and rdf:nodeID".to_owned()),
        };
        if let Some(class) = class {
            self.lines.push([subject, known(RDF_TYPE), Part::Iri(class)]);
        }
        self.property_attributes(subject, found.properties, at);
        Ok(subject)
    }

    fn property_element(
        &mut self,
        subject: Resource,
        predicate: Resource,
        found: Attributes<'_>,
        at: &mut At<'_, '_>,
    ) -> Result<Content, String> {
        let link = Link { subject, predicate, name: found.id.map(|id| self.id(id, at)).transpose()? };
        let has_object = found.resource.or(found.node_id).is_some() || !found.properties.is_empty();
        let forms = [has_object, found.parse_type.is_some(), found.datatype.is_some()];
        if found.about.is_some() || forms.iter().filter(|&&is_used| is_used).count() > 1 {
            return Err(format!("the attributes of the property <{}> do not go together", at.node.name()));
        }
        let object = match (found.parse_type, found.resource, found.node_id) {
            (Some("Collection"), ..) => return Ok(Content::Collection(link)),
            (Some("Resource"), ..) => self.anonymous(),
            (Some(_), ..) => return Ok(Content::Xml(link, Box::default())),
            _ if !has_object => {
                return Ok(Content::Value(link, found.datatype.map(|iri| self.iri(iri, at)).transpose()?));
            }
            (_, None, None) => self.anonymous(),
            (_, Some(reference), None) => Part::Iri(self.iri(reference, at)?),
            (_, None, Some(label)) => self.labelled(label)?,
            _ => return Err("a property cannot have both rdf:resource and rdf:nodeID".to_owned()),
        };
        self.state(&link, object);
        self.property_attributes(object, found.properties, at);
        Ok(if has_object { Content::Nothing } else { Content::Properties(object, 0) })
    }

    fn property_attributes(&mut self, subject: Resource, properties: Vec<([&str; 2], &str)>, at: &mut At<'_, '_>) {
        let held = self.lines.held.len();
        for (name, value) in properties {
            let outcome = self.name(name, at).and_then(|predicate| {
                let link = Link { subject, predicate: Part::Iri(predicate), name: None };
                match self.lines.text(predicate) {
                    RDF_TYPE => self.iri(value, at).map(|class| self.state(&link, Part::Iri(class))),
                    _ => self.literal(&link, value, None, at),
                }
            });
            outcome.unwrap_or_else(|mistake| at.complain(mistake));
            self.lines.held.truncate(held);
        }
    }

    fn characters(&mut self, node: Node<'_>, report: &mut Report) {
        match self.frames.last().map(|frame| &frame.content) {
            Some(Content::Value(..)) => {
                self.text.push_str(node.text());
                self.limit_text();
            }
            Some(Content::Skipped) => {}
            _ if is_blank(node.text()) => {}
            _ => report.note(&BAD_LINE, node, format_args!("text cannot stand here: {}", excerpt(node.text().trim()))),
        }
    }

    fn leave(&mut self, node: Node<'_>, report: &mut Report) {
        let Some(Frame { content, scope, held }) = self.frames.pop() else { return };
        self.lines.doubt();
        let (mut at, mut text) = (At { node, scope, report }, std::mem::take(&mut self.text));
        let outcome = match content {
            Content::Value(link, datatype) => self.literal(&link, &text, datatype, &mut at),
            Content::Xml(link, _) => {
                let datatype = self.lines.hold(&[RDF_XML_LITERAL]);
                self.literal(&link, &text, Some(datatype), &mut at)
            }
            Content::Collection(link) => {
                self.state(&link, known(RDF_NIL));
                Ok(())
            }
            _ => Ok(()),
        };
        outcome.unwrap_or_else(|mistake| at.complain(mistake));
        self.lines.held.truncate(held);
        text.clear();
        text.shrink_to(BLOCK_SIZE);
        self.text = text;
    }

    fn literal(&mut self, link: &Link, value: &str, datatype: Option<Span>, at: &mut At<'_, '_>) -> Result<(), String> {
        let (mut suffix, mended, repair) = (std::mem::take(&mut self.resolved), &mut String::new(), self.input.repair);
        datatype.or(at.scope.language).map_or("", |span| self.lines.text(span)).clone_into(&mut suffix);
        let annotation = match (datatype, suffix.as_str()) {
            (Some(_), datatype) if canonical::needs_language(datatype) => {
                let mistake = "an rdf:langString has no language tag";
                repair.then(|| at.report.note(&INVALID_LANGUAGE, at.node, mistake)).ok_or(mistake)?;
                Annotation::None
            }
            (Some(_), datatype) => Annotation::Datatype(datatype),
            (None, "") => Annotation::None,
            (None, tag) if repair || language::is_valid(tag) => {
                language::checked(tag, mended, at.node, at.report).map_or(Annotation::None, Annotation::Language)
            }
            (None, tag) => return Err(format!("\"{}\" is not a language tag", excerpt(tag))),
        };
        let object = Term::Literal(Literal { value, annotation });
        match canonical::fits(object, self.input.line_limit) {
            true => self.state(link, Part::Other(object)),
            false => at.report.note(&LINE_LIMIT, at.node, describe_limit(self.input.line_limit)),
        }
        self.resolved = suffix;
        Ok(())
    }

    fn id(&mut self, id: &str, at: &mut At<'_, '_>) -> Result<Span, String> {
        let iri = self.iri(&format!("#{}", xml_name(id)?), at)?;
        let hash = xxh3_64(self.lines.text(iri).as_bytes());
        if self.ids.contains(&hash) {
            at.report.note(&DUPLICATE_ID, at.node, format_args!("rdf:ID=\"{id}\" is used twice"));
        } else if self.ids.len() <= REMEMBERED_IDS && self.ids.insert(hash) && self.ids.len() > REMEMBERED_IDS {
            let message =
                format_args!("after {REMEMBERED_IDS} values of rdf:ID, a repeat of a later one is not noticed");
            at.report.note(&ID_LIMIT, at.node, message);
        }
        Ok(iri)
    }

    fn anonymous(&mut self) -> Resource {
        self.anonymous += 1;
        Part::Anonymous(self.anonymous)
    }

    /// An XML name may end in a full stop and a label may not. Marking underscores too keeps labels distinct.
    fn labelled(&mut self, name: &str) -> Result<Resource, String> {
        let mark = if xml_name(name)?.trim_end_matches('_').ends_with('.') { "_" } else { "" };
        Ok(Part::Blank(self.lines.hold(&[name, mark])))
    }

    /// Completes a link, and reifies it if it has a name.
    fn state(&mut self, link: &Link, object: Part<'_>) {
        self.lines.push([link.subject, link.predicate, object]);
        if let Some(name) = link.name.map(Part::Iri) {
            self.lines.push([name, known(RDF_TYPE), known(&format!("{RDF}Statement"))]);
            for (role, part) in [("subject", link.subject), ("predicate", link.predicate), ("object", object)] {
                self.lines.push([name, known(&format!("{RDF}{role}")), part]);
            }
        }
    }
}

fn known(iri: &str) -> Part<'_> {
    Part::Other(Term::Iri(iri))
}

fn is_blank(text: &str) -> bool {
    text.trim_ascii().is_empty()
}

fn xml_name(name: &str) -> Result<&str, String> {
    let end = scan::find(name.as_bytes(), 0, |b| !(b.within(b'a', b'z') | b.within(b'0', b'9') | b.within(b'A', b'Z')));
    let is_plain = end == name.len() && name.starts_with(|first: char| first.is_ascii_alphabetic());
    if is_plain || is_ncname(name) { Ok(name) } else { Err(format!("\"{}\" is not an XML name", excerpt(name))) }
}
