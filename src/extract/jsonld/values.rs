//! Literals: scalars, value objects and language maps (JSON-LD 1.1 API §5.1 steps 13.7 and 15, §8.2).

use super::context::{Context, Keyword, Meaning};
use super::expansion::{Expander, Property};
use super::json::{Kind, Value};
use super::keywords::Keywords;
use super::literal::{canonical_json, number};
use super::place::{Name, Place};
use crate::extract::{limits, xsd};
use crate::rdf::vocabulary::RDF_LANG_STRING;
use crate::rdf::{Annotation, Literal, Term};

const RDF_JSON: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#JSON";

impl Expander<'_, '_> {
    /// A scalar that is not coerced to an IRI.
    #[inline]
    pub(super) fn plain_value(
        &mut self,
        context: &Context,
        property: Property<'_>,
        value: (Kind, &str),
        place: Place<'_>,
    ) {
        let annotation = match (property.coercion(), property.definition.and_then(|term| term.language.as_ref())) {
            (Meaning::Iri(datatype), _) => Annotation::Datatype(datatype),
            (_, Some(own)) => own.as_deref().map_or(Annotation::None, Annotation::Language),
            _ => context.language.as_deref().map_or(Annotation::None, Annotation::Language),
        };
        self.literal(property.name, value, annotation, place);
    }

    /// A language tag is checked here; a datatype must be valid.
    #[inline]
    fn literal(&mut self, key: &str, (kind, text): (Kind, &str), annotation: Annotation<'_>, place: Place<'_>) {
        if !place.takes_values(key, &mut self.script) {
            return;
        }
        let (form, mut buffer);
        let datatype = if let Annotation::Datatype(datatype) = annotation { Some(datatype) } else { None };
        let literal = match (kind, annotation) {
            (_, Annotation::Datatype(RDF_LANG_STRING)) => return self.script.error("invalid typed value", key),
            (Kind::Boolean, _) => Some(Term::typed(text, datatype.unwrap_or(xsd::BOOLEAN))),
            (Kind::Number, _) => {
                form = number(text, datatype);
                Some(Term::typed(&form.0, form.1))
            }
            (_, Annotation::Language(tag)) => {
                buffer = String::new();
                match self.script.language(tag, &mut buffer) {
                    Some(tag) => Some(Term::Literal(Literal { value: text, annotation: Annotation::Language(tag) })),
                    // The standard drops the whole value.
                    None => (!self.script.out.report.is_strict()).then_some(Term::string(text)),
                }
            }
            _ => Some(Term::Literal(Literal { value: text, annotation })),
        };
        place.put(literal, &mut self.script);
    }

    pub(super) fn json_literal(&mut self, key: &str, value: Value<'_>, place: Place<'_>) {
        let mut json = String::new();
        match canonical_json(value, limits::JSON_DEPTH - self.depth, &mut json) {
            Some(()) => self.literal(key, (Kind::String, &json), Annotation::Datatype(RDF_JSON), place),
            None => self.script.limit("a JSON literal that is nested too deeply was dropped"),
        }
    }

    pub(super) fn value_object(&mut self, (context, key): (&Context, &str), keywords: &Keywords<'_>, place: Place<'_>) {
        use Keyword::{Direction, Index, Json, Language, Type, Value};
        let Some(value) = keywords.value else { return };
        if !keywords.has_only(&[Value, Index, Type]) && !keywords.has_only(&[Value, Index, Language, Direction]) {
            self.script.error("invalid value object", key);
        }
        if keywords.direction.is_some_and(|direction| !matches!(direction.as_str(), Some("ltr" | "rtl"))) {
            self.script.error("invalid base direction", key);
        }
        let datatype =
            keywords.kind.map(|kind| kind.as_str().map_or(Meaning::Nothing, |name| context.expand_name(name)));
        let name;
        let annotation = match (value.kind(), datatype, keywords.language) {
            (_, Some(Meaning::Keyword(Json)), _) => return self.json_literal(key, value, place),
            (Kind::Null, ..) => return,
            (Kind::Array | Kind::Object, ..) => return self.script.error("invalid value object value", key),
            (Kind::String, _, Some(tag)) => Annotation::Language(tag.text()),
            (_, _, Some(_)) => {
                self.script.error("invalid language-tagged value", key);
                Annotation::None
            }
            (_, None, _) => Annotation::None,
            (_, Some(meaning), _) => {
                let is_iri = matches!(&meaning, Meaning::Iri(iri) if !iri.starts_with("_:"));
                name = if is_iri { self.name(context, meaning) } else { Name::Invalid };
                match &name {
                    Name::Iri(datatype) => Annotation::Datatype(datatype),
                    _ => {
                        self.script.error("invalid typed value", key);
                        Annotation::None
                    }
                }
            }
        };
        self.literal(key, (value.kind(), value.text()), annotation, place);
    }

    pub(super) fn language_map(&mut self, context: &Context, key: &str, map: Value<'_>, place: Place<'_>) {
        for (tag, values) in map.members() {
            let is_none = context.keyword(tag) == Some(Keyword::None);
            let annotation = if is_none { Annotation::None } else { Annotation::Language(tag) };
            for value in values.items() {
                match value.kind() {
                    Kind::Null => {}
                    Kind::String => self.literal(key, (Kind::String, value.text()), annotation, place),
                    _ => self.script.error("invalid language map value", key),
                }
            }
        }
    }
}
