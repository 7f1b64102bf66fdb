//! The processing sequence for one element (RDFa Core 1.1 §7.5, HTML+RDFa 1.1 §3.1, RDFa 1.0 §5.5).

use std::borrow::Cow;
use std::sync::Arc;

use super::names::{Dialect, Names};
use super::output::Output;
use super::prefixes::{Prefixes, lower_case};
use super::{literal, namespaces};
use crate::extract::{Emitter, Resource, limits, schema, xsd};
use crate::iri::Base;
use crate::rdf::vocabulary::{RDF_HTML, RDF_LANG_STRING, RDF_TYPE, RDF_XML_LITERAL};
use crate::rdf::{Annotation, Literal, Term};
use crate::report::{Class, Kind};
use crate::tree::{Attr, AttrSet, Node, NodeKind, Syntax, Tag};

static META_NAME_MISUSE: Kind = Kind::new(Class::Repair, "meta-name-misuse");
static MISSPELLED_NAMESPACE: Kind = Kind::new(Class::Repair, "misspelled-namespace");

/// An element with one of these can state a triple by itself.
pub(super) const STATING: AttrSet = AttrSet::of(&[Attr::Property, Attr::Typeof, Attr::Vocab]);
pub(super) const RELATING: AttrSet = AttrSet::of(&[Attr::Rel, Attr::Rev]);
/// An element with one of these can complete a triple.
pub(super) const NAMING: AttrSet = AttrSet::of(&[Attr::About, Attr::Resource, Attr::Href, Attr::Src]);

pub(in crate::extract) const USES_VOCABULARY: &str = "http://www.w3.org/ns/rdfa#usesVocabulary";
/// What completing one triple costs, since many children may each complete many.
const COMPLETION_COST: usize = 64;

#[derive(Clone, Copy)]
enum Direction {
    Forward,
    Reverse,
    /// Into a list of this mapping.
    List(usize),
}

/// The evaluation context.
#[derive(Clone)]
pub(super) struct Context {
    parent_subject: Arc<Resource>,
    parent_object: Arc<Resource>,
    incomplete: Option<Arc<[(String, Direction)]>>,
    /// The number of the parent object's list mapping.
    mapping: usize,
    pub(super) vocabulary: Option<Arc<str>>,
    base: Option<Arc<Base>>,
    /// Whether this lies inside an XML literal of RDFa 1.0, where nothing is stated.
    pub(super) is_literal: bool,
}

impl Context {
    pub(super) fn initial(output: &mut Output, out: &Emitter<'_>) -> Self {
        let page = Arc::new(Resource::Iri(out.base().without_fragment().to_owned()));
        Self {
            parent_subject: page.clone(),
            parent_object: page,
            incomplete: None,
            mapping: output.open_mapping(),
            vocabulary: None,
            base: None,
            is_literal: false,
        }
    }

    pub(super) fn awaits_object(&self) -> bool {
        self.incomplete.is_some()
    }

    /// About the bytes that it may hold.
    pub(super) fn weight(&self) -> usize {
        let incomplete = self.incomplete.iter().flat_map(|triples| triples.iter()).map(|triple| 48 + triple.0.len());
        let texts = [self.vocabulary.as_deref(), self.base.as_deref().map(Base::as_str)].into_iter().flatten();
        self.parent_subject.weight()
            + self.parent_object.weight()
            + incomplete.chain(texts.map(str::len)).sum::<usize>()
    }
}

/// What steps 5 and 6 find.
struct Resources {
    subject: Arc<Resource>,
    object: Option<Arc<Resource>>,
    typed: Option<Arc<Resource>>,
    /// The value of a `property` that has no literal one.
    value: Option<Arc<Resource>>,
}

/// The work on one element.
pub(super) struct Step<'a, 'e> {
    element: Node<'a>,
    present: AttrSet,
    outer: &'a Context,
    names: Names<'a>,
    property: Option<&'a str>,
    output: &'a mut Output,
    out: &'a mut Emitter<'e>,
}

impl<'a, 'e> Step<'a, 'e> {
    pub(super) fn new(
        element: Node<'a>,
        outer: &'a Context,
        (dialect, prefixes): (Dialect, &'a Prefixes),
        output: &'a mut Output,
        out: &'a mut Emitter<'e>,
    ) -> Self {
        let property = element.attribute(Attr::Property).or_else(|| {
            let name = prefixes.misplaced_property(element)?;
            out.report
                .repair(&META_NAME_MISUSE, element, format_args!("name=\"{name}\" is meant as a property"))
                .then_some(name)
        });
        let names = Names {
            element,
            dialect,
            prefixes,
            vocabulary: Cow::Borrowed(&outer.vocabulary),
            base: outer.base.clone(),
        };
        Self { element, present: element.attribute_set(), outer, names, property, output, out }
    }

    /// States the element's triples, and returns the context for its children unless that is the same.
    pub(super) fn run(mut self) -> Option<Context> {
        let is_scope_changed = self.set_base() | self.set_vocabulary();
        let is_active =
            self.property.is_some() || [STATING, RELATING, NAMING].iter().any(|&set| self.present.intersects(set));
        let mut relations = Vec::new();
        let relates = self.present.intersects(RELATING)
            && self.relate(Attr::Rel, Direction::Forward, &mut relations)
                | self.relate(Attr::Rev, Direction::Reverse, &mut relations);
        let Some(found) = (is_active || self.is_section()).then(|| self.find_resources(relates)).flatten() else {
            let Names { vocabulary, base, .. } = self.names;
            return is_scope_changed.then(|| Context {
                vocabulary: vocabulary.into_owned(),
                base,
                ..self.outer.clone()
            });
        };

        self.complete(&found.subject);
        let is_new_subject =
            !Arc::ptr_eq(&found.subject, &self.outer.parent_object) && found.subject != self.outer.parent_object;
        let mapping = if is_new_subject { self.output.open_mapping() } else { self.outer.mapping };
        let is_listed = self.present.contains(Attr::Inlist) && self.names.dialect != Dialect::Old;
        let direction = if is_listed { Direction::List(mapping) } else { Direction::Forward };
        relations.iter_mut().filter(|(_, way)| matches!(way, Direction::Forward)).for_each(|(_, way)| *way = direction);

        if found.typed.as_ref().is_some_and(|typed| Arc::ptr_eq(typed, &found.subject)) {
            self.state_types(&found.subject);
        }
        let mut object = found.object.clone();
        match &object {
            Some(object) => {
                relations.drain(..).for_each(|(predicate, way)| self.link(&found.subject, &predicate, way, object))
            }
            None if !relates => {}
            None => object = Some(self.blank(1)),
        }
        for (predicate, _) in relations.iter().filter(|(_, way)| matches!(way, Direction::List(_))) {
            self.output.append((mapping, &found.subject, predicate), None, self.element, self.out);
        }
        let is_literal = self.state_properties(&found, direction);
        if let Some(typed) = found.typed.as_ref().filter(|typed| !Arc::ptr_eq(typed, &found.subject)) {
            self.state_types(typed);
        }

        let is_same =
            !(is_scope_changed || is_new_subject || is_literal || object.is_some() || self.outer.awaits_object());
        (!is_same && !is_leaf(self.element)).then(|| Context {
            mapping: if object.is_some() { self.output.open_mapping() } else { mapping },
            parent_object: object.unwrap_or_else(|| found.subject.clone()),
            parent_subject: found.subject,
            incomplete: (!relations.is_empty()).then(|| relations.into()),
            vocabulary: self.names.vocabulary.into_owned(),
            base: self.names.base,
            is_literal,
        })
    }

    /// XHTML 1 has no `xml:base`.
    fn set_base(&mut self) -> bool {
        let applies = self.names.dialect == Dialect::Html && self.element.window().page().syntax == Syntax::Xml;
        let Some(value) = applies.then(|| self.element.attribute(Attr::XmlBase)).flatten() else { return false };
        let base = self.out.url_against(Some(self.names.base(self.out)), value, self.element);
        self.names.base = base.as_deref().and_then(Base::new).map(Arc::new).or(self.names.base.take());
        true
    }

    /// Step 2.
    fn set_vocabulary(&mut self) -> bool {
        if !self.present.contains(Attr::Vocab) || self.names.dialect == Dialect::Old {
            return false;
        }
        let declared = self.element.attribute(Attr::Vocab).map(str::trim_ascii).filter(|value| !value.is_empty());
        let declared = declared.map(|value| corrected("", value, self.element, self.out));
        let resolved =
            declared.and_then(|value| self.out.iri_against(Some(self.names.base(self.out)), value, self.element));
        if let Some(vocabulary) = &resolved {
            self.out.triple(Term::Iri(self.out.base().without_fragment()), USES_VOCABULARY, Term::Iri(vocabulary));
        }
        self.names.vocabulary = Cow::Owned(resolved.map(Arc::from));
        true
    }

    /// Adds the predicates of `rel` or `rev`, and says whether the attribute counts.
    fn relate(&mut self, attribute: Attr, direction: Direction, relations: &mut Vec<(String, Direction)>) -> bool {
        let Some(words) = self.element.attribute(attribute).map(str::split_ascii_whitespace) else { return false };
        // Beside `property`, HTML's own link types are not RDFa's business.
        let needs_colon = self.names.dialect == Dialect::Html && self.property.is_some();
        let mut words = words.filter(|word| !needs_colon || word.contains(':')).peekable();
        let counts = !needs_colon || words.peek().is_some();
        relations.extend(self.iris(words, attribute).into_iter().map(|predicate| (predicate, direction)));
        counts
    }

    fn iris<'w>(&mut self, words: impl Iterator<Item = &'w str>, attribute: Attr) -> Vec<String> {
        let mut bytes = 0;
        let iris = words.filter_map(|word| self.names.iri(word, attribute, self.out));
        let iris = iris.take_while(|iri| {
            bytes += 48 + iri.len();
            bytes <= limits::HELD_BYTES
        });
        let iris = iris.collect();
        if bytes > limits::HELD_BYTES {
            self.out.report.note(&limits::RDFA_LIMIT, self.element, "an element has too many predicates");
        }
        iris
    }

    fn is_root(&self) -> bool {
        self.element.parent().is_some_and(|parent| parent.kind() == NodeKind::Document)
    }

    fn is_section(&self) -> bool {
        matches!(self.element.tag(), Tag::Head | Tag::Body) || self.is_root()
    }

    fn blank(&self, number: u64) -> Arc<Resource> {
        Arc::new(Resource::Blank(self.out.blank(self.element, number)))
    }

    /// The first of these attributes that names something.
    fn first_of(&mut self, attributes: &[Attr]) -> Option<Arc<Resource>> {
        attributes.iter().filter(|&&name| self.present.contains(name)).find_map(|&name| {
            let value = self.element.attribute(name)?;
            match name {
                Attr::Href | Attr::Src => self.names.url(value, self.out),
                _ => self.names.resource(value, self.out),
            }
        })
    }

    /// The subject that the root, `head` and `body` have by default.
    fn section_subject(&mut self) -> Option<Arc<Resource>> {
        let is_page = self.names.dialect == Dialect::Old || (self.names.base.is_some() && self.is_root());
        self.is_section()
            .then(|| if is_page { self.names.url("", self.out) } else { Some(self.outer.parent_object.clone()) })?
    }

    /// Steps 5 and 6. `None` if the element is skipped.
    fn find_resources(&mut self, relates: bool) -> Option<Resources> {
        use Attr::{About, Content, Datatype, Href, Resource, Src, Typeof};
        let is_typed = self.present.contains(Typeof);
        let inherited = &self.outer.parent_object;
        if self.names.dialect == Dialect::Old {
            let own = self.first_of(if relates { &[About, Src] } else { &[About, Src, Resource, Href] });
            let own = own
                .or_else(|| (!self.is_root()).then(|| self.section_subject())?)
                .or_else(|| is_typed.then(|| self.blank(0)));
            let subject = own.or_else(|| (relates || self.property.is_some()).then(|| inherited.clone()))?;
            let object = if relates { self.first_of(&[Resource, Href]) } else { None };
            return Some(Resources { typed: is_typed.then(|| subject.clone()), subject, object, value: None });
        }

        let about = self.first_of(&[About]);
        let wants_literal = self.present.contains(Content) || self.present.contains(Datatype);
        if !relates && (self.property.is_none() || wants_literal) {
            let own = about.or_else(|| self.first_of(&[Resource, Href, Src])).or_else(|| self.section_subject());
            let subject =
                own.or_else(|| is_typed.then(|| self.blank(0))).or_else(|| self.property.map(|_| inherited.clone()))?;
            return Some(Resources { typed: is_typed.then(|| subject.clone()), subject, object: None, value: None });
        }

        let about = about.or_else(|| self.is_root().then(|| self.section_subject())?);
        let named = self.first_of(&[Resource, Href, Src]);
        let types_object = is_typed && about.is_none();
        let typed = is_typed.then(|| about.clone().or_else(|| named.clone()).unwrap_or_else(|| self.blank(0)));
        let typed_value = typed.clone().filter(|_| !self.present.contains(About));
        let (object, value) = match relates {
            true => (if types_object { typed.clone() } else { named }, typed_value),
            false => (typed.clone().filter(|_| types_object), named.or(typed_value)),
        };
        Some(Resources { subject: about.unwrap_or_else(|| inherited.clone()), object, typed, value })
    }

    /// Step 7.
    fn state_types(&mut self, typed: &Resource) {
        for word in self.element.attribute(Attr::Typeof).unwrap_or_default().split_ascii_whitespace() {
            if let Some(class) = self.names.name(word, Attr::Typeof, self.out) {
                self.output.triple(typed, RDF_TYPE, class.term(), self.out);
            }
        }
    }

    fn link(&mut self, subject: &Arc<Resource>, predicate: &str, direction: Direction, object: &Resource) {
        match direction {
            Direction::Reverse => self.output.triple(object, predicate, subject.term(), self.out),
            _ => self.state(subject, predicate, direction, object.term()),
        }
    }

    fn state(&mut self, subject: &Arc<Resource>, predicate: &str, direction: Direction, object: Term<'_>) {
        match direction {
            Direction::List(mapping) => {
                self.output.append((mapping, subject, predicate), Some(object), self.element, self.out)
            }
            _ => self.output.triple(subject, predicate, object, self.out),
        }
    }

    /// Step 12.
    fn complete(&mut self, object: &Resource) {
        let outer = self.outer;
        for (index, (predicate, direction)) in outer.incomplete.iter().flat_map(|triples| triples.iter()).enumerate() {
            if index > 0 && !self.out.spend(COMPLETION_COST, self.element) {
                return;
            }
            self.link(&outer.parent_subject, predicate, *direction, object);
        }
    }

    /// Step 11. Says whether the element's content became an XML literal that hides what is in it.
    fn state_properties(&mut self, found: &Resources, direction: Direction) -> bool {
        let Some(words) = self.property else { return false };
        let (only, several);
        let predicates = if words.bytes().any(|byte| byte <= b' ') || words.is_empty() {
            several = self.iris(words.split_ascii_whitespace(), Attr::Property);
            &several[..]
        } else {
            only = self.names.iri(words, Attr::Property, self.out);
            only.as_slice()
        };
        if predicates.is_empty() {
            return false;
        }
        let (element, is_old) = (self.element, self.names.dialect == Dialect::Old);
        let attribute = |name| self.present.contains(name).then(|| element.attribute(name))?;
        let (declared, content) = (attribute(Attr::Datatype).map(str::trim_ascii), attribute(Attr::Content));
        let datetime = attribute(Attr::Datetime).filter(|_| !is_old);
        let datatype =
            declared.filter(|it| !it.is_empty()).and_then(|word| self.names.iri(word, Attr::Datatype, self.out));
        let mut datatype = datatype.as_deref().filter(|&datatype| datatype != RDF_LANG_STRING);
        if is_old && declared.is_none() && content.is_none() && element.children().any(Node::is_element) {
            datatype = Some(RDF_XML_LITERAL);
        }

        let is_markup = matches!(datatype, Some(RDF_XML_LITERAL | RDF_HTML)) && !(is_old && content.is_some());
        let (mut text, language) = (String::new(), &mut None);
        let object = match (&found.value, content.or(datetime)) {
            (Some(value), None) if declared.is_none() => value.term(),
            (_, stated) => {
                let is_afforded = match (is_markup, datatype) {
                    (true, Some(RDF_HTML)) => literal::html(element, &mut text, self.out),
                    (true, _) => literal::xml(element, self.names.prefixes, &mut text, self.out),
                    _ => stated.is_some() || self.out.text(element, &mut text),
                };
                if !is_afforded {
                    return is_old && is_markup;
                }
                let value = stated.filter(|_| !is_markup).unwrap_or(&text);
                let is_time = declared.is_none()
                    && content.is_none()
                    && (datetime.is_some() || (element.is(Tag::Time) && !is_old));
                let annotation = match datatype.or_else(|| is_time.then(|| xsd::temporal_type(value))?) {
                    Some(datatype) => Annotation::Datatype(datatype),
                    None => language
                        .insert(self.out.language_of(element))
                        .as_deref()
                        .map_or(Annotation::None, Annotation::Language),
                };
                Term::Literal(Literal { value, annotation })
            }
        };
        predicates.iter().for_each(|predicate| self.state(&found.subject, predicate, direction, object));
        is_old && is_markup
    }
}

/// Whether `element` is known to hold at most one text, so that nothing needs its context.
#[inline]
pub(super) fn is_leaf(element: Node<'_>) -> bool {
    let size = element.subtree_end() - element.index();
    element.is_whole() && (size == 1 || (size == 2 && !element.window().node(element.index() + 1).is_element()))
}

/// The namespace that a declaration means.
pub(super) fn corrected<'a>(prefix: &str, declared: &'a str, element: Node<'_>, out: &mut Emitter<'_>) -> &'a str {
    let mut may_mend = |known| {
        out.report.repair(&MISSPELLED_NAMESPACE, element, format_args!("<{declared}> is meant to be <{known}>"))
    };
    match namespaces::intended(&lower_case(prefix), declared) {
        Some(known) if may_mend(known) => known,
        _ if schema::is_misspelled_namespace(declared, element, out.report) => schema::NAMESPACE,
        _ => declared,
    }
}
