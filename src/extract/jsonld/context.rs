//! The active context, and IRI expansion (JSON-LD 1.1 API §4.1, §5.2).

use std::borrow::Cow;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::extract::rdfa::prefixes::split_curie;
use crate::extract::schema;
use crate::iri::Base;
use crate::iri::has_scheme;

/// The keywords that can be keys or types in data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keyword {
    Context,
    Direction,
    Graph,
    Id,
    Included,
    Index,
    Json,
    Language,
    List,
    Nest,
    None,
    Reverse,
    Set,
    Type,
    Value,
    Vocab,
    /// One that only contexts use.
    Other,
}

impl Keyword {
    #[inline]
    pub(super) fn parse(text: &str) -> Option<Self> {
        Some(match text.strip_prefix('@')? {
            "type" => Self::Type,
            "id" => Self::Id,
            "context" => Self::Context,
            "direction" => Self::Direction,
            "graph" => Self::Graph,
            "included" => Self::Included,
            "index" => Self::Index,
            "json" => Self::Json,
            "language" => Self::Language,
            "list" => Self::List,
            "nest" => Self::Nest,
            "none" => Self::None,
            "reverse" => Self::Reverse,
            "set" => Self::Set,
            "value" => Self::Value,
            "vocab" => Self::Vocab,
            "base" | "container" | "import" | "prefix" | "propagate" | "protected" | "version" => Self::Other,
            _ => return None,
        })
    }

    /// The keyword of a node or value that `text` spells with capitals.
    #[inline]
    pub(super) fn miscased(text: &str) -> Option<Self> {
        let keyword = text.starts_with('@').then(|| Self::parse(&text.to_ascii_lowercase()))?;
        keyword.filter(|keyword| matches!(keyword, Self::Type | Self::Id | Self::Graph | Self::Value | Self::Language))
    }
}

/// Whether `text` has the form that is reserved for keywords.
#[inline]
pub(super) fn looks_like_keyword(text: &str) -> bool {
    text.strip_prefix('@').is_some_and(|name| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

/// What a term, key or type stands for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum Meaning<'a> {
    /// Nothing: it is dropped.
    #[default]
    Nothing,
    Keyword(Keyword),
    /// An IRI reference, not yet checked, or a blank node identifier.
    Iri(Cow<'a, str>),
}

impl Meaning<'_> {
    pub(super) fn into_owned(self) -> Meaning<'static> {
        match self {
            Self::Nothing => Meaning::Nothing,
            Self::Keyword(keyword) => Meaning::Keyword(keyword),
            Self::Iri(iri) => Meaning::Iri(iri.into_owned().into()),
        }
    }

    #[inline]
    pub(super) fn borrow(&self) -> Meaning<'_> {
        match self {
            Self::Nothing => Meaning::Nothing,
            Self::Keyword(keyword) => Meaning::Keyword(*keyword),
            Self::Iri(iri) => Meaning::Iri(Cow::Borrowed(iri)),
        }
    }
}

/// A container mapping.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Container {
    pub(super) is_set: bool,
    pub(super) is_graph: bool,
    /// `@list`, or what the keys of a map are: `@id`, `@index`, `@language` or `@type`.
    pub(super) shape: Option<Keyword>,
}

/// A context that a term brings with it.
#[derive(Debug)]
pub(super) struct ScopedContext {
    pub(super) json: serde_json::Value,
    /// The URL of the remote context that it stood in.
    pub(super) origin: Option<Base>,
}

impl PartialEq for ScopedContext {
    fn eq(&self, other: &Self) -> bool {
        self.json == other.json
    }
}

/// A term definition.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Definition {
    pub(super) meaning: Meaning<'static>,
    pub(super) is_prefix: bool,
    pub(super) is_protected: bool,
    pub(super) is_reverse: bool,
    pub(super) coercion: Meaning<'static>,
    pub(super) container: Container,
    /// The property that the keys of an index map are values of.
    pub(super) index: Option<String>,
    /// `Some(None)` turns the default language off.
    pub(super) language: Option<Option<String>>,
    /// Directions and nesting do not show in triples, but a protected term may not change them.
    pub(super) direction: Option<serde_json::Value>,
    pub(super) nest: Option<String>,
    pub(super) context: Option<Arc<ScopedContext>>,
}

/// What relative IRIs are resolved against.
#[derive(Clone, Debug, Default)]
pub(super) enum BaseIri {
    #[default]
    Document,
    Nothing,
    Own(Arc<Base>),
}

pub(super) type Terms = HashMap<Arc<str>, Arc<Definition>>;

/// An active context. It does not depend on the page unless its own text does.
#[derive(Clone, Debug, Default)]
pub(super) struct Context {
    pub(super) terms: Arc<Terms>,
    pub(super) base: BaseIri,
    pub(super) vocabulary: Option<Arc<str>>,
    pub(super) language: Option<Arc<str>>,
    /// What applies again in the next node object, if this context does not propagate.
    pub(super) previous: Option<Arc<Context>>,
    pub(super) has_scoped_contexts: bool,
    /// Whether all of schema.org's terms are defined, though `terms` does not list them.
    pub(super) has_schema_org_terms: bool,
    /// About the bytes that it and the contexts around it hold.
    pub(super) weight: usize,
    /// Whether a remote context was missing.
    pub(super) is_incomplete: bool,
}

impl Context {
    #[inline]
    pub(super) fn term(&self, name: &str) -> Option<&Definition> {
        self.terms.get(name).map(Arc::as_ref)
    }

    pub(super) fn base<'a>(&'a self, document: &'a Base) -> Option<&'a Base> {
        match &self.base {
            BaseIri::Document => Some(document),
            BaseIri::Nothing => None,
            BaseIri::Own(base) => Some(base),
        }
    }

    /// The keyword that `key` is, or is an alias of.
    #[inline]
    pub(super) fn keyword(&self, key: &str) -> Option<Keyword> {
        Keyword::parse(key).or_else(|| match self.term(key)?.meaning {
            Meaning::Keyword(keyword) => Some(keyword),
            _ => None,
        })
    }

    /// Expands a key or type: terms and the vocabulary mapping apply. Relative references stay relative.
    pub(super) fn expand_name<'a>(&'a self, name: &'a str) -> Meaning<'a> {
        match self.term(name) {
            Some(definition) => definition.meaning.borrow(),
            None => match self.namespace_of(name) {
                Some(namespace) => Meaning::Iri([namespace, name].concat().into()),
                None => self.expand_reference(name),
            },
        }
    }

    /// The vocabulary that `name`, which is no term, is relative to.
    #[inline]
    pub(super) fn namespace_of(&self, name: &str) -> Option<&str> {
        let stands_alone = |(prefix, suffix): (&str, &str)| {
            prefix == "_"
                || (!prefix.is_empty() && suffix.starts_with("//"))
                || has_scheme(name)
                || self.term(prefix).is_some_and(|term| term.is_prefix)
        };
        if looks_like_keyword(name)
            || (name.bytes().any(|b| b == b':') && name.split_once(':').is_some_and(stands_alone))
        {
            return None;
        }
        match self.vocabulary.as_deref() {
            Some(schema::NAMESPACE) => Some(schema::NAMESPACE),
            _ if self.has_schema_org_terms && schema::is_plain_term(name) => Some(schema::NAMESPACE),
            vocabulary => vocabulary,
        }
    }

    /// Expands the value of `@id`: only prefixes apply. Relative references stay relative.
    pub(super) fn expand_reference<'a>(&'a self, reference: &'a str) -> Meaning<'a> {
        if looks_like_keyword(reference) {
            return Keyword::parse(reference).map_or(Meaning::Nothing, Meaning::Keyword);
        }
        if let Some((prefix, suffix)) = split_curie(reference)
            && prefix != "_"
            && let Some(Definition { meaning: Meaning::Iri(namespace), is_prefix: true, .. }) = self.term(prefix)
        {
            return Meaning::Iri([namespace, suffix].concat().into());
        }
        Meaning::Iri(reference.into())
    }
}
