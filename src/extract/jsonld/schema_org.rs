//! The context of schema.org, built in.

use std::sync::{Arc, LazyLock};

use hashbrown::HashMap;

use super::context::{Context, Definition, Keyword, Meaning, Terms};
use crate::extract::schema::{self, NAMESPACE, is_plain_term, section};
use crate::rdf::vocabulary::RDF_HTML;

/// How well a name, such as the URL of schema.org's context, is spelled.
#[derive(PartialEq, Eq)]
pub(crate) enum Spelling {
    Exact,
    Loose,
}

/// `None` unless `url` lies on schema.org or one of its extensions' hosts.
pub(super) fn spelling(url: &str) -> Option<Spelling> {
    let path = ["http://schema.org", "https://schema.org"].iter().find_map(|origin| url.strip_prefix(origin));
    if matches!(path, Some("" | "/" | "/docs/jsonldcontext.json" | "/docs/jsonldcontext.jsonld")) {
        return Some(Spelling::Exact);
    }
    let host_and_path = url.trim().split_once("//").map_or(url.trim(), |(_, rest)| rest);
    let without_extension = host_and_path.split_once('.').filter(|(name, _)| !name.contains('/')).map(|(_, rest)| rest);
    let mut paths = [Some(url.trim()), without_extension].into_iter().flatten().filter_map(schema::after_host);
    paths.any(|path| path.is_empty() || path.starts_with(['/', '#', '?'])).then_some(Spelling::Loose)
}

/// Whether the value of `@context`, or else of `@vocab`, means schema.org and does not say so rightly.
pub(crate) fn is_loose_schema_org(url: &str, is_vocabulary: bool) -> bool {
    match is_vocabulary {
        true => schema::term(url) == Some("") && ![NAMESPACE, schema::SECURE_NAMESPACE].contains(&url),
        false => spelling(url) == Some(Spelling::Loose),
    }
}

/// The definitions, less the thousands that only repeat `@vocab`.
static TERMS: LazyLock<Arc<Terms>> = LazyLock::new(|| {
    let iri = |iri: String| Meaning::Iri(iri.into());
    let mut terms = HashMap::with_capacity(256);
    let mut define = |term: &str, meaning, coercion, is_prefix| {
        terms.insert(term.into(), Arc::new(Definition { meaning, coercion, is_prefix, ..Definition::default() }));
    };
    define("id", Meaning::Keyword(Keyword::Id), Meaning::Nothing, false);
    define("type", Meaning::Keyword(Keyword::Type), Meaning::Nothing, false);
    define("HTML", iri(RDF_HTML.into()), Meaning::Nothing, false);
    for (prefix, namespace) in section("[prefixes]").lines().filter_map(|line| line.split_once(' ')) {
        define(prefix, iri(namespace.into()), Meaning::Nothing, namespace.ends_with(['/', '#']));
    }
    for (name, coercion) in [("[links]", Meaning::Keyword(Keyword::Id)), ("[dates]", iri(format!("{NAMESPACE}Date")))] {
        for term in section(name).split_ascii_whitespace() {
            define(term, iri([NAMESPACE, term].concat()), coercion.clone(), false);
        }
    }
    Arc::new(terms)
});

/// Applies the context. Protected terms stay as they are.
pub(super) fn apply(context: &mut Context) {
    if context.terms.is_empty() {
        context.terms = TERMS.clone();
    } else if !Arc::ptr_eq(&context.terms, &TERMS) {
        let terms = Arc::make_mut(&mut context.terms);
        terms.retain(|name, term| term.is_protected || !(TERMS.contains_key(name) || is_plain_term(name)));
        for (name, term) in TERMS.iter() {
            terms.entry(name.clone()).or_insert_with(|| term.clone());
        }
    }
    context.vocabulary = Some(NAMESPACE.into());
    context.has_schema_org_terms = true;
}
