//! Values under a term with a container mapping (JSON-LD 1.1 API §5.1 steps 13.5 to 13.12).

use std::borrow::Cow;
use std::sync::Arc;

use super::context::{Context, Definition, Keyword, Meaning};
use super::expansion::{Arrival, Expander, Property, Tagging};
use super::json::{Kind, Value};
use super::place::{Link, Name, Place};
use super::processing::Scope;

impl Expander<'_, '_> {
    /// The value of a property, by its container.
    #[inline]
    pub(super) fn property(
        &mut self,
        context: &Arc<Context>,
        property: Property<'_>,
        value: Value<'_>,
        place: Place<'_>,
    ) {
        let Some(definition) = property.definition else {
            return self.element(context, property, value, place, Arrival::default());
        };
        let has_key = |keyword| value.members().any(|(key, _)| context.keyword(key) == Some(keyword));
        match (property.shape(), value.kind()) {
            _ if definition.coercion == Meaning::Keyword(Keyword::Json) => {
                self.json_literal(property.name, value, place)
            }
            (_, Kind::Null) => {}
            (Some(Keyword::List), Kind::Object) if has_key(Keyword::List) => {
                self.element(context, property, value, place, Arrival::default());
            }
            (Some(Keyword::List), _) => self.list(context, property, value, place),
            (Some(Keyword::Language), Kind::Object) => self.language_map(context, property.name, value, place),
            (Some(shape), Kind::Object) => {
                value
                    .members()
                    .for_each(|member| self.map_entry(context, (property, definition, shape), member, place));
            }
            (None, _) if definition.container.is_graph => {
                value.items().for_each(|item| self.in_own_graph(context, property, item, place, Arrival::default()));
            }
            _ => self.element(context, property, value, place, Arrival::default()),
        }
    }

    /// Step 13.8.3: one entry of an index, id or type map.
    fn map_entry(
        &mut self,
        context: &Arc<Context>,
        (property, definition, shape): (Property<'_>, &Definition, Keyword),
        (key, value): (&str, Value<'_>),
        place: Place<'_>,
    ) {
        let outer = context.previous.as_ref().filter(|_| shape != Keyword::Index).unwrap_or(context);
        let mut inner = Cow::Borrowed(outer);
        if shape == Keyword::Type {
            self.enter_scope(&mut inner, outer.term(key), Scope::TypeMap);
        }
        let name;
        let tagging = match (shape, &definition.index) {
            _ if context.keyword(key) == Some(Keyword::None) => Tagging::Nothing,
            (Keyword::Id, _) => {
                name = self.name(context, context.expand_reference(key));
                Tagging::Id(&name)
            }
            (Keyword::Type, _) => {
                name = self.name(context, context.expand_name(key));
                Tagging::Type(name.term())
            }
            (_, Some(index)) => Tagging::Index(context, index, key),
            _ => Tagging::Nothing,
        };
        let arrival = Arrival { is_from_map: true, tagging, is_document: false };
        let property = Property { definition: inner.term(property.name), ..property };
        for item in value.items() {
            if definition.container.is_graph && !is_graph_object(&inner, item) {
                self.in_own_graph(&inner, property, item, place, arrival);
            } else {
                self.element(&inner, property, item, place, arrival);
            }
        }
    }

    fn in_own_graph(
        &mut self,
        context: &Arc<Context>,
        property: Property<'_>,
        value: Value<'_>,
        place: Place<'_>,
        arrival: Arrival<'_>,
    ) {
        if value.kind() == Kind::Null {
            return;
        }
        let blank = Name::Blank(self.script.blank());
        let name = if let Tagging::Id(name) = arrival.tagging { name.term() } else { blank.term() };
        place.put(name, &mut self.script);
        self.tag(name, arrival.tagging, place);
        let inside = Place { graph: self.graph_named(name), link: Link::Free };
        self.element(context, property, value, inside, Arrival { tagging: Tagging::Nothing, ..arrival });
    }
}

fn is_graph_object(context: &Context, value: Value<'_>) -> bool {
    use Keyword::{Context, Graph, Id, Index};
    let mut keywords = value.members().map(|(key, _)| context.keyword(key));
    value.kind() == Kind::Object
        && keywords.clone().any(|keyword| keyword == Some(Graph))
        && keywords.all(|keyword| matches!(keyword, Some(Context | Graph | Id | Index)))
}
