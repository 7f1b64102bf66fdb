//! The grammar of RDF 1.1 XML Syntax, section 7.2, with a frame for each open element.

use std::io;
use std::rc::Rc;

use hashbrown::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::Outlet;
use super::literal::XmlLiteral;
use super::names::{Name, Names, is_declaration};
use crate::iri::{self, Base};
use crate::markup::names::is_ncname;
use crate::rdf::read::delivery::Input;
use crate::rdf::read::text::{BLOCK_SIZE, describe_limit};
use crate::rdf::read::tokens::{describe_iri, excerpt};
use crate::rdf::read::{BAD_LINE, LINE_LIMIT};
use crate::rdf::vocabulary::{RDF, RDF_FIRST, RDF_NIL, RDF_REST, RDF_TYPE, RDF_XML_LITERAL};
use crate::rdf::{Annotation, Literal, Quad, Term, canonical, language};
use crate::report::{Class, Kind, Report};
use crate::tree::{Event, Node, Visitor, Window};

/// The same `rdf:ID` twice. The triples are kept.
static DUPLICATE_ID: Kind = Kind::new(Class::Fault, "duplicate-rdf-id");

/// So many of the first values of `rdf:ID` are remembered.
const REMEMBERED_IDS: usize = 200_000;

#[derive(Clone)]
enum Resource {
    Iri(Rc<str>),
    Blank(Rc<str>),
}

impl Resource {
    fn term(&self) -> Term<'_> {
        match self {
            Self::Iri(iri) => Term::Iri(iri),
            Self::Blank(label) => Term::Blank(label),
        }
    }
}

/// A triple that waits for its object.
#[derive(Clone)]
struct Link {
    subject: Resource,
    predicate: Rc<str>,
    /// What `rdf:ID` calls the triple.
    name: Option<Rc<str>>,
}

/// What an element may hold.
enum Content {
    /// Node elements, in `rdf:RDF`.
    Nodes,
    /// Property elements, and how many of them were `rdf:li`.
    Properties(Resource, u64),
    /// Text, which has this datatype, or else one node element.
    Value(Link, Option<Rc<str>>),
    /// The node elements of a list, whose next cell is the object of the link.
    Collection(Link),
    Xml(Link, XmlLiteral),
    Nothing,
    /// Anything: the element was given up.
    Skipped,
}

/// What an element inherits.
#[derive(Clone, Default)]
struct Scope {
    base: Option<Rc<Base>>,
    language: Option<Rc<str>>,
}

struct Frame {
    content: Content,
    scope: Scope,
    declares_namespaces: bool,
}

#[derive(Default)]
struct Attributes<'w> {
    id: Option<&'w str>,
    about: Option<&'w str>,
    node_id: Option<&'w str>,
    resource: Option<&'w str>,
    parse_type: Option<&'w str>,
    datatype: Option<&'w str>,
    properties: Vec<(Rc<str>, &'w str)>,
}

pub(super) struct Grammar<'a> {
    input: &'a Input,
    outlet: &'a mut dyn Outlet,
    frames: Vec<Frame>,
    names: Names,
    ids: HashSet<u64>,
    anonymous: u64,
    /// The text of the innermost property so far.
    text: String,
    lines: Vec<u8>,
    /// Where the lines start that only end tags have followed. An XML error makes up end tags.
    unconfirmed: Option<usize>,
}

/// The element being read, and where its mistakes go.
struct At<'w, 'r> {
    node: Node<'w>,
    scope: Scope,
    repair: bool,
    report: &'r mut Report,
}

impl At<'_, '_> {
    fn iri(&mut self, reference: &str) -> Result<Rc<str>, String> {
        let (base, buffer) = (self.scope.base.as_deref(), &mut String::new());
        let resolved = match self.repair {
            true => iri::resolve(base, reference, buffer, self.node, self.report),
            false => iri::resolve_exactly(base, reference, buffer),
        };
        resolved.map(Rc::from).ok_or_else(|| describe_iri(reference))
    }

    fn name(&mut self, name: Rc<str>) -> Result<Rc<str>, String> {
        if iri::is_valid(&name) { Ok(name) } else { self.iri(&name) }
    }

    fn complain(&mut self, mistake: String) {
        self.report.note(&BAD_LINE, self.node, mistake);
    }
}

impl Visitor for Grammar<'_> {
    fn visit(&mut self, window: &Window<'_>, report: &mut Report) -> io::Result<()> {
        for event in window.markup_events() {
            if !matches!(event, Event::Leave(_)) {
                self.unconfirmed = None;
                self.send_over(BLOCK_SIZE / 4)?;
            }
            if let Some(Frame { content: Content::Xml(_, literal), .. }) = self.frames.last_mut()
                && literal.take(event, &mut self.text)
            {
                self.limit_text();
                continue;
            }
            match event {
                Event::Enter(node) => self.enter(node, report),
                Event::Leave(node) => self.leave(node, report),
                Event::Leaf(node) if node.is_text() => self.characters(node, report),
                Event::Leaf(_) => {}
            }
        }
        if self.text.len() > BLOCK_SIZE {
            self.outlet.ask_for_room(4 * self.text.len());
        }
        if self.unconfirmed.is_none() { self.send_over(0) } else { Ok(()) }
    }
}

impl<'a> Grammar<'a> {
    pub(super) fn new(input: &'a Input, outlet: &'a mut dyn Outlet) -> Self {
        let (frames, names, ids, text, lines) = Default::default();
        Self { input, outlet, frames, names, ids, anonymous: 0, text, lines, unconfirmed: None }
    }

    /// Sends the last lines, but not a value that may have been cut short.
    pub(super) fn finish(mut self, is_well_formed: bool) -> io::Result<()> {
        self.lines.truncate(self.unconfirmed.filter(|_| !is_well_formed).unwrap_or(usize::MAX));
        self.send_over(0)
    }

    fn send_over(&mut self, size: usize) -> io::Result<()> {
        if self.lines.len() > size {
            self.outlet.send(&self.lines)?;
            self.lines.clear();
            self.lines.shrink_to(BLOCK_SIZE);
        }
        Ok(())
    }

    /// Keeps just enough of an overlong value for it to be refused.
    fn limit_text(&mut self) {
        if let Some(end) = (self.input.line_limit + 1..self.text.len()).find(|&at| self.text.is_char_boundary(at)) {
            self.text.truncate(end);
        }
    }

    fn enter(&mut self, node: Node<'_>, report: &mut Report) {
        let declares_namespaces = node.attributes().any(|attribute| is_declaration(attribute.name));
        if declares_namespaces {
            self.names.forget();
        }
        let mut parent = self.frames.pop();
        let outermost = || Scope { base: self.input.base.clone().map(Rc::new), language: None };
        let scope = parent.as_ref().map_or_else(outermost, |parent| parent.scope.clone());
        let mut at = At { node, scope, repair: self.input.repair, report };
        let content =
            self.element(parent.as_mut().map(|parent| &mut parent.content), &mut at).unwrap_or_else(|mistake| {
                at.complain(mistake);
                Content::Skipped
            });
        self.text.clear();
        self.frames.extend(parent);
        self.frames.push(Frame { content, scope: at.scope, declares_namespaces });
    }

    fn element(&mut self, parent: Option<&mut Content>, at: &mut At<'_, '_>) -> Result<Content, String> {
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
        let name = self.names.element(at.node, at.node.name())?;
        let attributes = self.attributes(at)?;
        let subject = match parent {
            None if matches!(name, Name::Syntax("RDF")) => return Ok(Content::Nodes),
            None | Some(Content::Nodes) => self.node_element(name, attributes, at)?,
            Some(Content::Properties(subject, items)) => {
                let predicate = match name {
                    Name::Iri(iri) => at.name(iri)?,
                    Name::Syntax("li") => {
                        *items += 1;
                        format!("{RDF}_{items}").into()
                    }
                    Name::Syntax(name) => return Err(format!("rdf:{name} cannot be a property")),
                };
                return self.property_element(subject.clone(), predicate, attributes, at);
            }
            Some(Content::Value(link, None)) if is_blank(&self.text) => {
                let object = self.node_element(name, attributes, at)?;
                self.state(link, object.term());
                object
            }
            Some(Content::Collection(link)) => {
                let (item, cell) = (self.node_element(name, attributes, at)?, self.anonymous());
                self.state(link, cell.term());
                self.triple(cell.term(), RDF_FIRST, item.term());
                *link = Link { subject: cell, predicate: RDF_REST.into(), name: None };
                item
            }
            Some(_) => return Err(format!("<{}> cannot stand here", at.node.name())),
        };
        Ok(Content::Properties(subject, 0))
    }

    /// Sorts the attributes, and lets those of `xml:` change the scope.
    fn attributes<'w>(&mut self, at: &mut At<'w, '_>) -> Result<Attributes<'w>, String> {
        let mut found = Attributes::default();
        for attribute in at.node.attributes() {
            let value = attribute.value;
            match attribute.name {
                "xml:base" => at.scope.base = Base::new(&at.iri(value)?).map(Rc::new),
                "xml:lang" => at.scope.language = (!value.is_empty()).then(|| value.into()),
                name if name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("xml")) => {}
                name => match self.names.attribute(at.node, name) {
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

    fn node_element(&mut self, name: Name, found: Attributes<'_>, at: &mut At<'_, '_>) -> Result<Resource, String> {
        let class = match name {
            Name::Iri(iri) => Some(at.name(iri)?),
            Name::Syntax("Description") => None,
            Name::Syntax(name) => return Err(format!("rdf:{name} cannot be a node")),
        };
        if found.resource.or(found.parse_type).or(found.datatype).is_some() {
            return Err("rdf:resource, rdf:parseType and rdf:datatype belong on a property".to_owned());
        }
        let subject = match (found.id, found.about, found.node_id) {
            (None, None, None) => self.anonymous(),
            (Some(id), None, None) => Resource::Iri(self.id(id, at)?),
            (None, Some(about), None) => Resource::Iri(at.iri(about)?),
            (None, None, Some(label)) => labelled(label)?,
            _ => return Err("a node can have only one of rdf:ID, rdf:about and rdf:nodeID".to_owned()),
        };
        if let Some(class) = class {
            self.triple(subject.term(), RDF_TYPE, Term::Iri(&class));
        }
        self.property_attributes(&subject, found.properties, at);
        Ok(subject)
    }

    fn property_element(
        &mut self,
        subject: Resource,
        predicate: Rc<str>,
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
            (Some(_), ..) => return Ok(Content::Xml(link, XmlLiteral::default())),
            _ if !has_object => return Ok(Content::Value(link, found.datatype.map(|iri| at.iri(iri)).transpose()?)),
            (_, None, None) => self.anonymous(),
            (_, Some(reference), None) => Resource::Iri(at.iri(reference)?),
            (_, None, Some(label)) => labelled(label)?,
            _ => return Err("a property cannot have both rdf:resource and rdf:nodeID".to_owned()),
        };
        self.state(&link, object.term());
        self.property_attributes(&object, found.properties, at);
        Ok(if has_object { Content::Nothing } else { Content::Properties(object, 0) })
    }

    fn property_attributes(&mut self, subject: &Resource, properties: Vec<(Rc<str>, &str)>, at: &mut At<'_, '_>) {
        for (predicate, value) in properties {
            let outcome = at.name(predicate).and_then(|predicate| match &*predicate {
                RDF_TYPE => at.iri(value).map(|class| self.triple(subject.term(), RDF_TYPE, Term::Iri(&class))),
                _ => self.literal(&Link { subject: subject.clone(), predicate, name: None }, value, None, at),
            });
            outcome.unwrap_or_else(|mistake| at.complain(mistake));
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
        let Some(Frame { content, scope, declares_namespaces }) = self.frames.pop() else { return };
        if declares_namespaces {
            self.names.forget();
        }
        self.unconfirmed.get_or_insert(self.lines.len());
        let (mut at, mut text) =
            (At { node, scope, repair: self.input.repair, report }, std::mem::take(&mut self.text));
        let outcome = match content {
            Content::Value(link, datatype) => self.literal(&link, &text, datatype.as_deref(), &mut at),
            Content::Xml(link, _) => self.literal(&link, &text, Some(RDF_XML_LITERAL), &mut at),
            Content::Collection(link) => {
                self.state(&link, Term::Iri(RDF_NIL));
                Ok(())
            }
            _ => Ok(()),
        };
        outcome.unwrap_or_else(|mistake| at.complain(mistake));
        text.clear();
        text.shrink_to(BLOCK_SIZE);
        self.text = text;
    }

    fn literal(&mut self, link: &Link, value: &str, datatype: Option<&str>, at: &mut At<'_, '_>) -> Result<(), String> {
        let mended = &mut String::new();
        let annotation = match (datatype, at.scope.language.as_deref()) {
            (Some(datatype), _) => Annotation::Datatype(datatype),
            (None, None) => Annotation::None,
            (None, Some(tag)) if at.repair || language::is_valid(tag) => {
                language::checked(tag, mended, at.node, at.report).map_or(Annotation::None, Annotation::Language)
            }
            (None, Some(tag)) => return Err(format!("\"{}\" is not a language tag", excerpt(tag))),
        };
        let object = Term::Literal(Literal { value, annotation });
        match canonical::fits(object, self.input.line_limit) {
            true => self.state(link, object),
            false => at.report.note(&LINE_LIMIT, at.node, describe_limit(self.input.line_limit)),
        }
        Ok(())
    }

    fn id(&mut self, id: &str, at: &mut At<'_, '_>) -> Result<Rc<str>, String> {
        let iri = at.iri(&format!("#{}", xml_name(id)?))?;
        let hash = xxh3_64(iri.as_bytes());
        if self.ids.contains(&hash) {
            at.report.note(&DUPLICATE_ID, at.node, format_args!("rdf:ID=\"{id}\" is used twice"));
        } else if self.ids.len() < REMEMBERED_IDS {
            self.ids.insert(hash);
        }
        Ok(iri)
    }

    /// No `rdf:nodeID` starts with a digit, so a number is a label of our own.
    fn anonymous(&mut self) -> Resource {
        self.anonymous += 1;
        Resource::Blank(itoa::Buffer::new().format(self.anonymous).into())
    }

    /// Completes a link, and reifies it if it has a name.
    fn state(&mut self, link: &Link, object: Term<'_>) {
        self.triple(link.subject.term(), &link.predicate, object);
        if let Some(name) = link.name.as_deref().map(Term::Iri) {
            self.triple(name, RDF_TYPE, Term::Iri(&format!("{RDF}Statement")));
            for (part, term) in
                [("subject", link.subject.term()), ("predicate", Term::Iri(&link.predicate)), ("object", object)]
            {
                self.triple(name, &format!("{RDF}{part}"), term);
            }
        }
    }

    fn triple(&mut self, subject: Term<'_>, predicate: &str, object: Term<'_>) {
        canonical::push_quad(&mut self.lines, &Quad { subject, predicate, object, graph: None });
    }
}

fn is_blank(text: &str) -> bool {
    text.trim_ascii().is_empty()
}

fn xml_name(name: &str) -> Result<&str, String> {
    if is_ncname(name) { Ok(name) } else { Err(format!("\"{}\" is not an XML name", excerpt(name))) }
}

/// An XML name may end in a full stop and a label may not. Marking underscores too keeps labels distinct.
fn labelled(name: &str) -> Result<Resource, String> {
    let mark = if xml_name(name)?.trim_end_matches('_').ends_with('.') { "_" } else { "" };
    Ok(Resource::Blank([name, mark].concat().into()))
}
