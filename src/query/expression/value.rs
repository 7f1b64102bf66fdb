//! Terms as expressions see them. A term from the data keeps its lexical form and datatype.

use std::borrow::Cow;
use std::cmp::Ordering;

use oxsdatatypes::{Boolean, Date, DateTime};

use super::number::Number;
use crate::rdf::canonical::{push_term, unescape};
use crate::rdf::vocabulary::{RDF_LANG_STRING, XSD, XSD_STRING};
use crate::rdf::{Annotation, Literal, Term};

const XSD_BOOLEAN: &str = "http://www.w3.org/2001/XMLSchema#boolean";

#[derive(Clone, PartialEq)]
pub(crate) enum Suffix<'a> {
    None,
    Language(Cow<'a, str>),
    Datatype(Cow<'a, str>),
}

#[derive(Clone)]
pub(crate) enum Value<'a> {
    Iri(Cow<'a, str>),
    Blank(Cow<'a, str>),
    Literal(Cow<'a, str>, Suffix<'a>),
    /// The result of a test.
    Boolean(bool),
    /// The result of arithmetic.
    Number(Number),
}

/// What a value means to the operators.
pub(super) enum Meaning<'a> {
    Blank(&'a str),
    Iri(&'a str),
    Number(Number),
    Boolean(bool),
    DateTime(DateTime),
    Date(Date),
    String(&'a str),
    Tagged(&'a str, &'a str),
    /// The datatype is unknown, or the lexical form is not one of its own.
    Opaque(&'a str, &'a str),
}

/// A term in a row as text.
#[inline]
pub(crate) fn text_of(term: &[u8]) -> &str {
    // This is faster than `str::from_utf8`.
    match encoding_rs::UTF_8.decode_without_bom_handling_and_without_replacement(term) {
        Some(Cow::Borrowed(text)) => text,
        _ => unreachable!("terms are UTF-8"),
    }
}

impl<'a> Value<'a> {
    /// Reads a canonical term; `None` if it is empty.
    pub(crate) fn of(term: &'a [u8]) -> Option<Self> {
        let text = text_of(term);
        Some(match term.first()? {
            b'<' => Self::Iri(text[1..text.len() - 1].into()),
            b'_' => Self::Blank(text[2..].into()),
            _ => {
                let end = memchr::memrchr(b'"', term)?;
                let suffix = match term.get(end + 1) {
                    None => Suffix::None,
                    Some(b'@') => Suffix::Language(text[end + 2..].into()),
                    Some(_) => Suffix::Datatype(text[end + 4..text.len() - 1].into()),
                };
                if memchr::memchr(b'\\', term).is_none() {
                    return Some(Self::Literal(text[1..end].into(), suffix));
                }
                let mut unescaped = String::new();
                unescape(&text[1..end], &mut unescaped);
                Self::Literal(unescaped.into(), suffix)
            }
        })
    }

    pub(crate) fn string(text: impl Into<Cow<'a, str>>) -> Self {
        Self::Literal(text.into(), Suffix::None)
    }

    pub(super) fn typed(text: Cow<'a, str>, datatype: Cow<'a, str>) -> Self {
        Self::Literal(text, if datatype == XSD_STRING { Suffix::None } else { Suffix::Datatype(datatype) })
    }

    pub(super) fn lend(&self) -> Value<'_> {
        match self {
            Self::Iri(iri) => Value::Iri(Cow::Borrowed(iri)),
            Self::Blank(label) => Value::Blank(Cow::Borrowed(label)),
            Self::Literal(text, suffix) => Value::Literal(
                Cow::Borrowed(text),
                match suffix {
                    Suffix::None => Suffix::None,
                    Suffix::Language(tag) => Suffix::Language(Cow::Borrowed(tag)),
                    Suffix::Datatype(iri) => Suffix::Datatype(Cow::Borrowed(iri)),
                },
            ),
            Self::Boolean(truth) => Value::Boolean(*truth),
            Self::Number(number) => Value::Number(*number),
        }
    }

    /// Appends the canonical term.
    pub(crate) fn push(&self, out: &mut Vec<u8>) {
        match self {
            Self::Iri(iri) => push_term(out, Term::Iri(iri)),
            Self::Blank(label) => push_term(out, Term::Blank(label)),
            Self::Literal(value, suffix) => {
                let annotation = match suffix {
                    Suffix::None => Annotation::None,
                    Suffix::Language(tag) => Annotation::Language(tag),
                    Suffix::Datatype(iri) => Annotation::Datatype(iri),
                };
                push_term(out, Term::Literal(Literal { value, annotation }));
            }
            Self::Boolean(_) | Self::Number(_) => self.lend().spelled().push(out),
        }
    }

    /// The same value, with a computed one turned into a literal.
    pub(super) fn spelled(self) -> Self {
        match self {
            Self::Boolean(truth) => Self::typed(if truth { "true" } else { "false" }.into(), XSD_BOOLEAN.into()),
            Self::Number(number) => Self::typed(number.to_string().into(), number.datatype().into()),
            other => other,
        }
    }

    /// `STR`.
    pub(crate) fn into_text(self) -> Option<Cow<'a, str>> {
        match self.spelled() {
            Self::Iri(text) | Self::Literal(text, _) => Some(text),
            _ => None,
        }
    }

    /// A string with or without a language.
    pub(super) fn into_string(self) -> Option<(Cow<'a, str>, Suffix<'a>)> {
        match self {
            Self::Literal(text, suffix @ (Suffix::None | Suffix::Language(_))) => Some((text, suffix)),
            _ => None,
        }
    }

    /// A string without a language.
    pub(crate) fn into_simple(self) -> Option<Cow<'a, str>> {
        if let Self::Literal(text, Suffix::None) = self { Some(text) } else { None }
    }

    pub(super) fn into_datatype(self) -> Option<Cow<'a, str>> {
        match self.spelled() {
            Self::Literal(_, Suffix::None) => Some(XSD_STRING.into()),
            Self::Literal(_, Suffix::Language(_)) => Some(RDF_LANG_STRING.into()),
            Self::Literal(_, Suffix::Datatype(iri)) => Some(iri),
            _ => None,
        }
    }

    pub(crate) fn number(&self) -> Option<Number> {
        if let Meaning::Number(number) = self.meaning() { Some(number) } else { None }
    }

    pub(super) fn meaning(&self) -> Meaning<'_> {
        match self {
            Self::Iri(iri) => Meaning::Iri(iri),
            Self::Blank(label) => Meaning::Blank(label),
            Self::Boolean(truth) => Meaning::Boolean(*truth),
            Self::Number(number) => Meaning::Number(*number),
            Self::Literal(text, Suffix::None) => Meaning::String(text),
            Self::Literal(text, Suffix::Language(tag)) => Meaning::Tagged(text, tag),
            Self::Literal(text, Suffix::Datatype(iri)) => match iri.strip_prefix(XSD) {
                Some("boolean") => text.parse::<Boolean>().ok().map(|truth| Meaning::Boolean(truth.into())),
                Some("dateTime" | "dateTimeStamp") => text.parse().ok().map(Meaning::DateTime),
                Some("date") => text.parse().ok().map(Meaning::Date),
                Some(name) => Number::parser(name).and_then(|parse| parse(text)).map(Meaning::Number),
                None => None,
            }
            .unwrap_or(Meaning::Opaque(text, iri)),
        }
    }

    /// The effective boolean value (SPARQL 1.1, 17.2.2).
    pub(super) fn truth(&self) -> Option<bool> {
        match self.meaning() {
            Meaning::Boolean(truth) => Some(truth),
            Meaning::Number(number) => Some(number.to_f64() != 0.0 && !number.to_f64().is_nan()),
            Meaning::String(text) | Meaning::Tagged(text, _) => Some(!text.is_empty()),
            Meaning::Opaque(_, iri) => {
                iri.strip_prefix(XSD).filter(|&name| name == "boolean" || Number::parser(name).is_some()).map(|_| false)
            }
            _ => None,
        }
    }

    pub(super) fn is_same_term(&self, other: &Value<'_>) -> bool {
        match (self.lend().spelled(), other.lend().spelled()) {
            (Value::Iri(a), Value::Iri(b)) | (Value::Blank(a), Value::Blank(b)) => a == b,
            (Value::Literal(a, a_suffix), Value::Literal(b, b_suffix)) => a == b && a_suffix == b_suffix,
            _ => false,
        }
    }

    /// `=`. Literals whose values are not known may yet be equal, which is an error.
    pub(super) fn equals(&self, other: &Value<'_>) -> Option<bool> {
        use Meaning::{Blank, Iri, Opaque, Tagged};
        match (self.meaning(), other.meaning()) {
            (Iri(_) | Blank(_) | Tagged(..), _) | (_, Iri(_) | Blank(_) | Tagged(..)) => Some(self.is_same_term(other)),
            (Opaque(..), _) | (_, Opaque(..)) => self.is_same_term(other).then_some(true),
            (a, b) if std::mem::discriminant(&a) != std::mem::discriminant(&b) => Some(false),
            _ => self.compare(other).map(|order| order == Some(Ordering::Equal)),
        }
    }

    /// `<` and its kin. The inner `None` is for NaN, with which every comparison is false.
    pub(super) fn compare(&self, other: &Value<'_>) -> Option<Option<Ordering>> {
        Some(Some(match (self.meaning(), other.meaning()) {
            (Meaning::Number(a), Meaning::Number(b)) => return Some(a.compare(b)),
            (Meaning::String(a), Meaning::String(b)) => a.cmp(b),
            (Meaning::Tagged(a, a_tag), Meaning::Tagged(b, b_tag)) if a_tag == b_tag => a.cmp(b),
            (Meaning::Boolean(a), Meaning::Boolean(b)) => a.cmp(&b),
            (Meaning::DateTime(a), Meaning::DateTime(b)) => a.partial_cmp(&b)?,
            (Meaning::Date(a), Meaning::Date(b)) => a.partial_cmp(&b)?,
            _ => return None,
        }))
    }
}

impl From<oxrdf::Term> for Value<'static> {
    fn from(term: oxrdf::Term) -> Self {
        match term {
            oxrdf::Term::NamedNode(iri) => Self::Iri(iri.into_string().into()),
            oxrdf::Term::BlankNode(node) => Self::Blank(node.into_string().into()),
            oxrdf::Term::Literal(literal) => match literal.language() {
                Some(tag) => {
                    Self::Literal(literal.value().to_owned().into(), Suffix::Language(tag.to_lowercase().into()))
                }
                None => Self::typed(literal.value().to_owned().into(), literal.datatype().as_str().to_owned().into()),
            },
        }
    }
}
