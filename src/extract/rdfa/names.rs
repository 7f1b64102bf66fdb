//! From terms, CURIEs and IRIs in attributes to IRIs (RDFa Core §7.4).

use std::borrow::Cow;
use std::sync::Arc;

use super::namespaces;
use super::prefixes::{Prefixes, lower_case, safe_curie, split_curie};
use crate::extract::{Emitter, Resource, schema};
use crate::iri::Base;
use crate::iri::has_scheme;
use crate::markup::names::{is_name_char, is_name_start};
use crate::report::{Class, Kind};
use crate::tree::{Attr, Node, NodeKind, Syntax, Window};

static MISSING_PREFIX: Kind = Kind::new(Class::Repair, "missing-prefix");

const XHV: &str = "http://www.w3.org/1999/xhtml/vocab#";
const XHTML_TERMS: &str = "alternate appendix bookmark chapter cite contents copyright first glossary help icon index \
    last license meta next p3pv1 prev previous role section start stylesheet subsection top up";

/// The version of RDFa and its host language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// HTML+RDFa 1.1, in HTML or XHTML5.
    #[default]
    Html,
    /// XHTML+RDFa 1.1.
    Xhtml,
    /// XHTML+RDFa 1.0.
    Old,
}

impl Dialect {
    /// What a page declares in its first window.
    pub(crate) fn of(window: &Window<'_>) -> Self {
        let doctype = window.document().children().find(|node| node.kind() == NodeKind::Doctype);
        let public_id = doctype.and_then(|node| node.doctype().public_id).unwrap_or_default();
        let version = window.root().and_then(|root| root.attribute(Attr::Version)).filter(|it| it.contains("RDFa"));
        match version.unwrap_or(public_id) {
            declared if declared.contains("RDFa 1.0") => Self::Old,
            declared if declared.contains("XHTML+RDFa") => Self::Xhtml,
            declared if declared.contains("XHTML") && window.page().syntax == Syntax::Xml => Self::Xhtml,
            _ => Self::Html,
        }
    }

    /// The namespace and name of a predefined term.
    #[inline]
    pub(super) fn term(self, word: &str) -> Option<(&'static str, &'static str)> {
        let is_word = |term: &&str| term.eq_ignore_ascii_case(word);
        let term = match self {
            Self::Html => ["license", "role"].into_iter().find(is_word),
            _ => XHTML_TERMS.split(' ').find(is_word),
        };
        let described_by = || {
            (self != Self::Old && is_word(&"describedby"))
                .then_some(("http://www.w3.org/2007/05/powder-s#", "describedby"))
        };
        term.map(|term| (XHV, term)).or_else(described_by)
    }
}

/// All that the names in one element's attributes depend on.
pub(super) struct Names<'a> {
    pub(super) element: Node<'a>,
    pub(super) dialect: Dialect,
    pub(super) prefixes: &'a Prefixes,
    pub(super) vocabulary: Cow<'a, Option<Arc<str>>>,
    /// The base, if `xml:base` has changed it.
    pub(super) base: Option<Arc<Base>>,
}

impl Names<'_> {
    pub(super) fn base<'b, 'e: 'b>(&'b self, out: &Emitter<'e>) -> &'b Base {
        self.base.as_deref().unwrap_or(out.base())
    }

    /// The value of `href` or `src`.
    pub(super) fn url(&self, value: &str, out: &mut Emitter<'_>) -> Option<Arc<Resource>> {
        let url = out.url_against(Some(self.base(out)), value, self.element);
        Some(self.resolved(url, value, out))
    }

    /// The value of `about` or `resource`. A safe CURIE that means nothing is as good as no attribute.
    pub(super) fn resource(&self, value: &str, out: &mut Emitter<'_>) -> Option<Arc<Resource>> {
        let value = value.trim_ascii();
        if let Some(curie) = safe_curie(value) {
            return self.curie(curie, true, out)?.map(Arc::new);
        }
        // A bare word like `geo:1,2` may well be an IRI, so no prefix is guessed here.
        if (self.dialect != Dialect::Old || value.starts_with("_:"))
            && let Some(resource) = self.curie(value, false, out)
        {
            return resource.map(Arc::new);
        }
        let iri = out.iri_against(Some(self.base(out)), value, self.element);
        Some(self.resolved(iri, value, out))
    }

    /// What an unusable IRI names is still something other than the subject around it.
    fn resolved(&self, iri: Option<String>, value: &str, out: &mut Emitter<'_>) -> Arc<Resource> {
        Arc::new(match iri {
            Some(iri) => Resource::Iri(schema::respelled(&iri, self.element, out.report).unwrap_or(iri)),
            None => Resource::Blank(out.named_blank(value)),
        })
    }

    /// One word of `typeof`, `property`, `rel`, `rev` or `datatype`.
    pub(super) fn name(&self, word: &str, attribute: Attr, out: &mut Emitter<'_>) -> Option<Resource> {
        if word.bytes().any(|byte| byte == b':') {
            let is_iri = self.dialect != Dialect::Old && has_scheme(word);
            return self.curie(word, true, out).unwrap_or_else(|| is_iri.then(|| self.joined("", word, out))?);
        }
        let is_term = || {
            word.bytes().all(|byte| byte.is_ascii_alphabetic())
                || (word.starts_with(is_name_start) && word.chars().all(|c| is_name_char(c) || c == '/'))
        };
        let (namespace, name) = match self.vocabulary.as_deref() {
            _ if self.dialect == Dialect::Old && !matches!(attribute, Attr::Rel | Attr::Rev) => return None,
            Some(vocabulary) => is_term().then_some((vocabulary, word))?,
            None => self.dialect.term(word)?,
        };
        self.joined(namespace, name, out)
    }

    /// Like [`name`](Self::name), where only an IRI will do.
    pub(super) fn iri(&self, word: &str, attribute: Attr, out: &mut Emitter<'_>) -> Option<String> {
        match self.name(word, attribute, out)? {
            Resource::Iri(iri) => Some(iri),
            Resource::Blank(_) => None,
        }
    }

    /// `None` if `word` is no CURIE; `Some(None)` if it is one that gives no valid IRI.
    fn curie(&self, word: &str, may_guess: bool, out: &mut Emitter<'_>) -> Option<Option<Resource>> {
        let (prefix, reference) = split_curie(word)?;
        let namespace = match &*lower_case(prefix) {
            "_" => return Some(Some(Resource::Blank(out.named_blank(word)))),
            "" => XHV,
            prefix => {
                let initial = || namespaces::initial(prefix).filter(|_| self.dialect != Dialect::Old);
                self.prefixes.get(prefix).or_else(initial).or_else(|| {
                    // RDFa 1.0 prescribes ignoring such a CURIE, so that is no fault.
                    let may_guess = may_guess && !(self.dialect == Dialect::Old && out.report.is_strict());
                    let message = format_args!("the prefix \"{prefix}\" is not declared");
                    namespaces::well_known(prefix)
                        .filter(|_| may_guess && out.report.repair(&MISSING_PREFIX, self.element, message))
                })?
            }
        };
        Some(self.joined(namespace, reference, out))
    }

    fn joined(&self, namespace: &str, name: &str, out: &mut Emitter<'_>) -> Option<Resource> {
        let mut joined = out.afford(namespace.len()).then(|| String::with_capacity(namespace.len() + name.len()))?;
        joined.extend([namespace, name]);
        // A relative namespace is relative to the page's address, whatever its base.
        let address = out.address();
        Some(Resource::Iri(out.name(joined.into(), || Base::new(address), self.element)?.into_owned()))
    }
}
