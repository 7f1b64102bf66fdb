//! SPARQL's functions.
//!
//! Those that filters call on every row, that must see a term as it was written, or whose results can
//! outgrow the budget work on borrowed text here. The others are `spareval`'s.

use oxiri::Iri;
use oxrdf::vocab::xsd;
use oxrdf::{Literal, NamedNode};
use oxsdatatypes::{Date, DateTime};
use spareval::QueryEvaluator;
use spargebra::algebra::Function;
use sparopt::algebra::Expression as Constant;

use super::value::Meaning;
use super::{Context, Expression, Number, Suffix, Value};
use crate::rdf::canonical::needs_language;
use crate::rdf::vocabulary::XSD;

pub(super) type Evaluate<'e, 'a> = &'e dyn Fn(&'a Expression) -> Option<Value<'a>>;

/// Whether `iri` names a constructor function that is known.
pub(crate) fn is_cast(iri: &str) -> bool {
    let names = ["string", "boolean", "integer", "decimal", "float", "double", "dateTime", "date"];
    iri.strip_prefix(XSD).is_some_and(|name| names.contains(&name))
}

pub(super) fn iri<'a>(base: Option<&Iri<String>>, reference: Value<'a>) -> Option<Value<'a>> {
    if let Value::Iri(_) = reference {
        return Some(reference);
    }
    let text = reference.into_simple()?;
    Some(Value::Iri(match base {
        Some(base) => Iri::parse(base.resolve(&text).ok()?.into_inner()).ok()?.into_inner().into(),
        None => Iri::parse(text).ok()?.into_inner(),
    }))
}

pub(super) fn call<'a>(
    function: &Function,
    arguments: &'a [Expression],
    value: Evaluate<'_, 'a>,
    context: &dyn Context,
) -> Option<Value<'a>> {
    let argument = |index: usize| value(arguments.get(index)?);
    // Argument compatibility: SPARQL 1.1, 17.4.3.1.2.
    let search = |test: fn(&str, &str) -> bool| {
        let ((text, tag), (part, part_tag)) = (argument(0)?.into_string()?, argument(1)?.into_string()?);
        (part_tag == Suffix::None || part_tag == tag).then(|| Value::Boolean(test(&text, &part)))
    };
    let recase = |change: fn(&str) -> String| {
        argument(0)?.into_string().map(|(text, tag)| Value::Literal(change(&text).into(), tag))
    };
    Some(match function {
        Function::Str => Value::string(argument(0)?.into_text()?),
        Function::Lang => match argument(0)? {
            Value::Iri(_) | Value::Blank(_) => return None,
            Value::Literal(_, Suffix::Language(tag)) => Value::string(tag),
            _ => Value::string(""),
        },
        Function::LangMatches => {
            Value::Boolean(language_matches(&argument(0)?.into_simple()?, &argument(1)?.into_simple()?))
        }
        Function::Datatype => Value::Iri(argument(0)?.into_datatype()?),
        Function::StrDt => match (argument(0)?.into_simple()?, argument(1)?) {
            (text, Value::Iri(datatype)) if !needs_language(&datatype) => Value::typed(text, datatype),
            _ => return None,
        },
        Function::IsIri => Value::Boolean(matches!(argument(0)?, Value::Iri(_))),
        Function::IsBlank => Value::Boolean(matches!(argument(0)?, Value::Blank(_))),
        Function::IsLiteral => Value::Boolean(!matches!(argument(0)?, Value::Iri(_) | Value::Blank(_))),
        Function::IsNumeric => Value::Boolean(argument(0)?.number().is_some()),
        Function::StrLen => Value::Number(Number::integer(argument(0)?.into_string()?.0.chars().count() as i64)),
        Function::Contains => search(|text, part| text.contains(part))?,
        Function::StrStarts => search(|text, part| text.starts_with(part))?,
        Function::StrEnds => search(|text, part| text.ends_with(part))?,
        Function::Concat => {
            let (mut joined, mut common) = (String::new(), None);
            for part in arguments {
                let (text, tag) = value(part)?.into_string()?;
                context.afford(joined.len() + text.len())?;
                joined.push_str(&text);
                common = Some(if common.is_none_or(|common| common == tag) { tag } else { Suffix::None });
            }
            Value::Literal(joined.into(), common.unwrap_or(Suffix::None))
        }
        Function::LCase => recase(str::to_lowercase)?,
        Function::UCase => recase(str::to_uppercase)?,
        Function::BNode if arguments.is_empty() => Value::Blank(context.blank_node(None)?.into()),
        Function::BNode => Value::Blank(context.blank_node(Some(&argument(0)?.into_simple()?))?.into()),
        Function::Now => Value::typed(context.now()?.to_owned().into(), xsd::DATE_TIME.as_str().into()),
        Function::Custom(name) if *name == xsd::DATE && arguments.len() == 1 => {
            let date = match argument(0)?.meaning() {
                Meaning::String(text) => text.trim_ascii().parse().ok()?,
                Meaning::DateTime(time) => Date::try_from(time).ok()?,
                Meaning::Date(date) => date,
                _ => return None,
            };
            Value::typed(date.to_string().into(), xsd::DATE.as_str().into())
        }
        _ => {
            let constants = arguments.iter().map(|argument| constant(function, value(argument)?));
            let call = Constant::FunctionCall(function.clone(), constants.collect::<Option<_>>()?);
            EVALUATOR.with(|evaluator| evaluator.evaluate_expression(&call, []))?.into()
        }
    })
}

thread_local! {
    static EVALUATOR: QueryEvaluator = QueryEvaluator::new();
}

/// An argument for `spareval`, in the shape that makes it follow XPath.
fn constant(function: &Function, value: Value<'_>) -> Option<Constant> {
    let cast = if let Function::Custom(name) = function { name.as_str().strip_prefix(XSD) } else { None };
    match (value.meaning(), cast) {
        (_, Some("string")) => {}
        (Meaning::Date(_), _) if matches!(function, Function::Hours | Function::Minutes | Function::Seconds) => {
            return None;
        }
        (Meaning::Date(date), _) => return Some(Constant::Literal(DateTime::try_from(date).ok()?.into())),
        (Meaning::String(text), Some(name)) => {
            let text = text.trim_ascii();
            let is_valid = Number::parser(name).is_none_or(|parse| parse(text).is_some());
            return is_valid.then(|| Constant::Literal(Literal::new_simple_literal(text)));
        }
        (Meaning::Opaque(..), _) => return None,
        _ => {}
    }
    Some(match value.spelled() {
        Value::Iri(iri) => Constant::NamedNode(NamedNode::new_unchecked(iri)),
        Value::Literal(text, suffix) => Constant::Literal(match suffix {
            Suffix::None => Literal::new_simple_literal(text),
            Suffix::Language(tag) => Literal::new_language_tagged_literal_unchecked(text, tag),
            Suffix::Datatype(iri) => Literal::new_typed_literal(text, NamedNode::new_unchecked(iri)),
        }),
        _ => return None,
    })
}

/// Basic filtering: RFC 4647, 3.3.1.
fn language_matches(tag: &str, range: &str) -> bool {
    if range == "*" {
        return !tag.is_empty();
    }
    tag.split_at_checked(range.len())
        .is_some_and(|(start, rest)| start.eq_ignore_ascii_case(range) && (rest.is_empty() || rest.starts_with('-')))
}
