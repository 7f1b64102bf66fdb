//! Expansion (JSON-LD 1.1 API §5.1) straight into triples, in document order and with no expanded form between.
//!
//! Each step recurses no deeper than [`limits::JSON_DEPTH`]. An error costs the entry or value that has it.

use std::borrow::Cow;
use std::sync::Arc;

use super::context::{Context, Definition, Keyword, Meaning};
use super::json::{Kind, Value};
use super::keywords::Keywords;
use super::place::{Cells, Link, Name, Place};
use super::processing::{Contexts, Mode, Scope};
use super::recognition::{has_context, lacks_context};
use super::script::Script;
use crate::extract::schema::is_url_template;
use crate::extract::{limits, schema};
use crate::iri::has_scheme;
use crate::rdf::Term;
use crate::rdf::vocabulary::RDF_TYPE;
use crate::report::{self, Class};

static UNDEFINED_TERM: report::Kind = report::Kind::new(Class::Drop, "undefined-jsonld-term");
static NAMED_GRAPH: report::Kind = report::Kind::new(Class::Repair, "jsonld-named-graph");
static MISSING_CONTEXT: report::Kind = report::Kind::new(Class::Repair, "missing-jsonld-context");
static WRAPPED: report::Kind = report::Kind::new(Class::Repair, "wrapped-jsonld");
static ODD_ID: report::Kind = report::Kind::new(Class::Repair, "malformed-jsonld-id");

/// The active property.
#[derive(Clone, Copy, Default)]
pub(super) struct Property<'a> {
    pub(super) name: &'a str,
    pub(super) definition: Option<&'a Definition>,
}

impl<'a> Property<'a> {
    /// The same property, as `context` defines it.
    pub(super) fn under(self, context: &'a Context) -> Self {
        Self { definition: self.definition.and_then(|_| context.term(self.name)), ..self }
    }

    pub(super) fn coercion(self) -> &'a Meaning<'static> {
        self.definition.map_or(&Meaning::Nothing, |definition| &definition.coercion)
    }

    pub(super) fn shape(self) -> Option<Keyword> {
        self.definition?.container.shape
    }
}

/// What the key of a map says about its value.
#[derive(Clone, Copy, Default)]
pub(super) enum Tagging<'a> {
    #[default]
    Nothing,
    Id(&'a Name<'a>),
    Type(Option<Term<'a>>),
    /// A property-valued index: the context, the property and its value.
    Index(&'a Arc<Context>, &'a str, &'a str),
}

/// How a value came to be expanded.
#[derive(Clone, Copy, Default)]
pub(super) struct Arrival<'a> {
    pub(super) is_document: bool,
    pub(super) is_from_map: bool,
    pub(super) tagging: Tagging<'a>,
}

/// Expands one script.
pub(super) struct Expander<'s, 'e> {
    pub(super) script: Script<'s, 'e>,
    contexts: &'s mut Contexts,
    pub(super) depth: usize,
    has_undefined_terms: bool,
    /// Buffers for predicates, for use again.
    spare: Vec<String>,
}

impl<'s, 'e> Expander<'s, 'e> {
    pub(super) fn run(script: Script<'s, 'e>, contexts: &'s mut Contexts, document: Value<'_>) {
        let place = Place { graph: Some(Term::Iri(script.out.address())), link: Link::Free };
        let (context, arrival) = (contexts.initial.clone(), Arrival { is_document: true, ..Arrival::default() });
        let mut expander = Self { script, contexts, depth: 0, has_undefined_terms: false, spare: Vec::new() };
        expander.element(&context, Property::default(), document, place, arrival);
        expander.contexts.end_script();
    }

    #[inline]
    pub(super) fn element(
        &mut self,
        context: &Arc<Context>,
        property: Property<'_>,
        value: Value<'_>,
        place: Place<'_>,
        arrival: Arrival<'_>,
    ) {
        match value.kind() {
            Kind::Null => {}
            Kind::Array => self.deeper(|this| this.array(context, property, value, place, arrival)),
            Kind::Object => self.deeper(|this| this.object(context, property, value, place, arrival)),
            _ => self.scalar(context, property, value, place, arrival.tagging),
        }
    }

    #[inline]
    pub(super) fn deeper(&mut self, step: impl FnOnce(&mut Self)) {
        if self.depth >= limits::JSON_DEPTH {
            return self.script.limit("values that are nested too deeply were dropped");
        }
        self.depth += 1;
        step(self);
        self.depth -= 1;
    }

    fn array(
        &mut self,
        context: &Arc<Context>,
        property: Property<'_>,
        array: Value<'_>,
        place: Place<'_>,
        arrival: Arrival<'_>,
    ) {
        for item in array.items() {
            if item.kind() == Kind::Array && matches!(place.link, Link::Member(_)) {
                self.list(context, property, item, place);
            } else {
                self.element(context, property, item, place, Arrival { is_document: false, ..arrival });
            }
        }
    }

    pub(super) fn list(
        &mut self,
        context: &Arc<Context>,
        property: Property<'_>,
        members: Value<'_>,
        place: Place<'_>,
    ) {
        if place.takes_values(property.name, &mut self.script) {
            let cells = Cells::default();
            self.element(context, property, members, place.with(Link::Member(&cells)), Arrival::default());
            place.put_list(&cells, &mut self.script);
        }
    }

    /// Applies the context that a term brings with it, if it brings one.
    #[inline]
    pub(super) fn enter_scope(&mut self, context: &mut Cow<'_, Arc<Context>>, term: Option<&Definition>, scope: Scope) {
        if let Some(scoped) = term.and_then(|term| term.context.as_ref()) {
            *context = Cow::Owned(self.contexts.apply_scoped(context, (scoped, scope), &mut self.script));
        }
    }

    fn scalar(
        &mut self,
        outer: &Arc<Context>,
        property: Property<'_>,
        value: Value<'_>,
        place: Place<'_>,
        tagging: Tagging<'_>,
    ) {
        let mut context = Cow::Borrowed(outer);
        self.enter_scope(&mut context, property.definition, Scope::Property);
        let property = if matches!(context, Cow::Owned(_)) { property.under(&context) } else { property };
        self.expand_value(&context, property, (value.kind(), value.text()), place, tagging);
    }

    /// Value expansion (§5.3).
    fn expand_value(
        &mut self,
        context: &Context,
        property: Property<'_>,
        value: (Kind, &str),
        place: Place<'_>,
        tagging: Tagging<'_>,
    ) {
        let name = match (property.coercion(), value) {
            (Meaning::Keyword(Keyword::Id), (Kind::String, text)) if !is_url_template(property.name, text) => {
                self.name(context, context.expand_reference(text))
            }
            (Meaning::Keyword(Keyword::Vocab), (Kind::String, text)) => self.name(context, context.expand_name(text)),
            _ if matches!(tagging, Tagging::Index(..)) => {
                return self.script.error("invalid value object", property.name);
            }
            _ => return self.plain_value(context, property, value, place),
        };
        place.put(name.term(), &mut self.script);
        self.tag(name.term(), tagging, place);
    }

    pub(super) fn name<'a>(&mut self, context: &Context, meaning: Meaning<'a>) -> Name<'a> {
        let Meaning::Iri(reference) = meaning else { return Name::Invalid };
        if reference.starts_with("_:") {
            return Name::Blank(self.script.out.named_blank(&reference));
        }
        let base = context.base(self.script.out.base());
        if base.is_none() && !has_scheme(&reference) {
            return Name::Invalid;
        }
        self.script.iri(base, reference).map_or(Name::Invalid, Name::Iri)
    }

    /// Steps 7 to 9: the context inside an object, before that of its types.
    fn context_of<'c>(
        &mut self,
        outer: &'c Arc<Context>,
        property: Property<'_>,
        object: Value<'_>,
        is_from_map: bool,
    ) -> Cow<'c, Arc<Context>> {
        let is_leaf = || {
            let mut keywords = object.members().map(|(key, _)| outer.keyword(key));
            keywords.clone().any(|keyword| keyword == Some(Keyword::Value))
                || (keywords.next() == Some(Some(Keyword::Id)) && keywords.next().is_none())
        };
        let mut context =
            Cow::Borrowed(outer.previous.as_ref().filter(|_| !is_from_map && !is_leaf()).unwrap_or(outer));
        self.enter_scope(&mut context, property.definition, Scope::Property);
        for (_, local) in object.members().filter(|(key, _)| *key == "@context") {
            if let Some(url) = local.as_str() {
                context = Cow::Owned(self.contexts.apply_url(&context, url, &mut self.script));
            } else if let Some(local) = Some(local)
                .filter(|it| it.size() < limits::CONTEXT_BYTES / 128)
                .and_then(|it| it.to_owned(limits::CONTEXT_DEPTH))
            {
                context = Cow::Owned(self.contexts.process(&context, &local, Mode::default(), &mut self.script).into());
            } else {
                self.script.limit("a context is too large or too deep");
            }
        }
        context
    }

    /// Step 11: applies the contexts of an object's types, in the order of their keys and names.
    fn enter_types(&mut self, context: &mut Cow<'_, Arc<Context>>, outer: &Context, object: Value<'_>) {
        let entries = object.members().filter(|(key, _)| outer.keyword(key) == Some(Keyword::Type));
        let mut types: Vec<_> =
            entries.flat_map(|(key, types)| types.items().map(move |it| (key, it.text()))).collect();
        types.sort_unstable();
        types.into_iter().for_each(|(_, name)| self.enter_scope(context, outer.term(name), Scope::Type));
    }

    fn object(
        &mut self,
        outer: &Arc<Context>,
        property: Property<'_>,
        object: Value<'_>,
        place: Place<'_>,
        arrival: Arrival<'_>,
    ) {
        let assumed = self.assumed_context(outer, object, place);
        let type_context = self.context_of(assumed.as_ref().unwrap_or(outer), property, object, arrival.is_from_map);
        let mut context = Cow::Borrowed(&*type_context);
        if type_context.has_scoped_contexts {
            self.enter_types(&mut context, &type_context, object);
        }
        let mut keywords = Keywords::default();
        self.gather(&context, object, &mut keywords);

        if keywords.value.is_some() {
            if matches!(arrival.tagging, Tagging::Index(..)) {
                return self.script.error("invalid value object", property.name);
            }
            return self.value_object((&type_context, property.name), &keywords, place);
        }
        if let Some(members) = keywords.list.or(keywords.set) {
            let keyword = if keywords.list.is_some() { Keyword::List } else { Keyword::Set };
            if !keywords.has_only(&[keyword, Keyword::Index]) {
                self.script.error("invalid set or list object", property.name);
            }
            let arrival = Arrival { tagging: arrival.tagging, ..Arrival::default() };
            return match keyword {
                Keyword::List => self.list(&context, property.under(&context), members, place),
                _ => self.element(&context, property.under(&context), members, place, arrival),
            };
        }
        if keywords.has(Keyword::Language) && keywords.has_only(&[Keyword::Language]) {
            return;
        }
        let is_wrapper = arrival.is_document && keywords.has_only(&[Keyword::Graph]);
        let own_name;
        let name = match (keywords.id, arrival.tagging) {
            (None, Tagging::Id(name)) => name,
            (id, _) => {
                own_name = self.node_name(&context, id);
                &own_name
            }
        };
        let node = Node { name: name.term(), type_context: &type_context, is_wrapper, is_reversed: false };
        place.put(node.name, &mut self.script);
        self.tag(node.name, arrival.tagging, place);
        self.entries(&context, object, node, place);
        keywords.nests.iter().for_each(|(context, nest)| self.entries(context, *nest, node, place));
    }

    /// That of schema.org, for a top-level object that plainly means it and has none.
    fn assumed_context(&mut self, outer: &Arc<Context>, object: Value<'_>, place: Place<'_>) -> Option<Arc<Context>> {
        let is_meant =
            matches!(place.link, Link::Free) && Arc::ptr_eq(outer, &self.contexts.initial) && lacks_context(object);
        (is_meant && self.script.improve(&MISSING_CONTEXT, "an object of a schema.org type has no @context"))
            .then(|| self.contexts.apply_url(outer, schema::NAMESPACE, &mut self.script))
    }

    /// A node whose `@id` is of no use keeps its properties as a blank node, except in strict mode.
    fn node_name<'a>(&mut self, context: &'a Context, id: Option<Value<'a>>) -> Name<'a> {
        let name = match id.map(|id| (id.kind(), id)) {
            None => return Name::Blank(self.script.blank()),
            Some((Kind::String, id)) => self.name(context, context.expand_reference(id.text())),
            Some(_) if !self.script.repair(&ODD_ID, "invalid @id value: it is not a string") => Name::Invalid,
            Some((Kind::Number, id)) => self.name(context, context.expand_reference(id.text())),
            Some(_) => Name::Invalid,
        };
        match name {
            Name::Invalid if !self.script.out.report.is_strict() => Name::Blank(self.script.blank()),
            name => name,
        }
    }

    pub(super) fn tag(&mut self, node: Option<Term<'_>>, tagging: Tagging<'_>, place: Place<'_>) {
        match tagging {
            Tagging::Nothing | Tagging::Id(_) => {}
            Tagging::Type(class) => place.state(node, RDF_TYPE, class, &mut self.script),
            Tagging::Index(context, name, index) => {
                let property = Property { name, definition: context.term(name) };
                if let Name::Iri(predicate) = self.name(context, context.expand_name(name)) {
                    let place = place.with(Link::Forward(node.map(|node| (node, &*predicate))));
                    self.expand_value(context, property, (Kind::String, index), place, Tagging::Nothing);
                }
            }
        }
    }

    /// Step 13, for a node object.
    fn entries(&mut self, context: &Arc<Context>, object: Value<'_>, node: Node<'_>, place: Place<'_>) {
        let mut buffer = self.spare.pop().unwrap_or_default();
        for (key, value) in object.members() {
            if let Some(keyword) = Keyword::parse(key) {
                self.keyword_entry(context, (key, keyword, value), node, place);
                continue;
            }
            let definition = context.term(key);
            let namespace = if definition.is_none() { context.namespace_of(key) } else { None };
            let meaning = match (definition, namespace) {
                (Some(definition), _) => definition.meaning.borrow(),
                (_, Some(namespace)) => {
                    buffer.clear();
                    buffer.extend([namespace, key]);
                    Meaning::Iri(Cow::Borrowed(&buffer))
                }
                _ => context.expand_reference(key),
            };
            match meaning {
                Meaning::Keyword(keyword) => self.keyword_entry(context, (key, keyword, value), node, place),
                Meaning::Iri(iri) if namespace.is_some() || iri.contains(':') => {
                    let predicate = if iri.starts_with("_:") { None } else { self.script.iri(None, iri) };
                    let link = node.name.zip(predicate.as_deref());
                    let is_reverse = definition.is_some_and(|term| term.is_reverse) != node.is_reversed;
                    let place = place.with(if is_reverse { Link::Reverse(link) } else { Link::Forward(link) });
                    self.property(context, Property { name: key, definition }, value, place);
                }
                Meaning::Nothing if definition.is_some() => {}
                _ => self.undefined_entry(context, (key, value), node, place),
            }
        }
        self.spare.push(buffer);
    }

    /// The standard drops such an entry, so this is no fault; but it is nearly always a mistake.
    #[cold]
    fn undefined_entry(
        &mut self,
        context: &Arc<Context>,
        (key, value): (&str, Value<'_>),
        node: Node<'_>,
        place: Place<'_>,
    ) {
        if self.script.out.report.is_strict() {
            return;
        }
        if let Some(keyword) = Keyword::miscased(key) {
            return self.keyword_entry(context, (key, keyword, value), node, place);
        }
        if value.items().any(has_context) {
            self.script.note(&WRAPPED, format_args!("the document under \"{key}\" is read on its own"));
            self.element(context, Property::default(), value, place.with(Link::Free), Arrival::default());
        } else if !context.is_incomplete && !std::mem::replace(&mut self.has_undefined_terms, true) {
            self.script.note(&UNDEFINED_TERM, format_args!("no context defines \"{key}\""));
        }
    }

    fn keyword_entry(
        &mut self,
        context: &Arc<Context>,
        (key, keyword, value): (&str, Keyword, Value<'_>),
        node: Node<'_>,
        place: Place<'_>,
    ) {
        match keyword {
            Keyword::Context => {}
            _ if node.is_reversed => self.script.error("invalid reverse property map", key),
            Keyword::Type => value.items().for_each(|class| self.class(class, node, place)),
            Keyword::Graph => {
                let graph = if node.is_wrapper { place.graph } else { self.graph_named(node.name) };
                self.element(
                    context,
                    Property::default(),
                    value,
                    Place { graph, link: Link::Free },
                    Arrival::default(),
                );
            }
            Keyword::Included => {
                let property = Property { name: "@included", definition: None };
                self.element(context, property, value, place.with(Link::Included), Arrival::default());
            }
            Keyword::Reverse if value.kind() != Kind::Object => self.script.error("invalid @reverse value", "@reverse"),
            Keyword::Reverse => {
                let context = self.context_of(context, Property::default(), value, false);
                self.deeper(|this| this.entries(&context, value, Node { is_reversed: true, ..node }, place));
            }
            _ => {}
        }
    }

    fn class(&mut self, class: Value<'_>, node: Node<'_>, place: Place<'_>) {
        let Some(class) = class.as_str() else { return self.script.error("invalid type value", "@type") };
        match node.type_context.expand_name(class) {
            // The missing context would have defined it.
            Meaning::Iri(iri) if node.type_context.is_incomplete && !iri.contains(':') => {}
            meaning => {
                let class = self.name(node.type_context, meaning);
                place.state(node.name, RDF_TYPE, class.term(), &mut self.script);
            }
        }
    }

    /// A page could pass its triples off as another's, so named graphs are kept only in strict mode.
    pub(super) fn graph_named<'a>(&mut self, name: Option<Term<'a>>) -> Option<Term<'a>>
    where
        'e: 'a,
    {
        if self.script.out.report.is_strict() {
            return name;
        }
        self.script.note(&NAMED_GRAPH, "the triples of a named graph are put in the page's graph");
        Some(Term::Iri(self.script.out.address()))
    }
}

/// The node object whose entries are being expanded.
#[derive(Clone, Copy)]
struct Node<'a> {
    name: Option<Term<'a>>,
    /// The context before those of its types were applied.
    type_context: &'a Context,
    /// Whether it is the document, and only holds a `@graph`.
    is_wrapper: bool,
    /// Whether the entries are those of its `@reverse`.
    is_reversed: bool,
}
