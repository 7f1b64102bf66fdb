//! Rules for RDFa's prefixes and for namespaces.

use std::ops::Range;

use hashbrown::HashSet;

use super::BuiltIn;
use super::scripts::{misspelled_contexts, replace_strings, replaced};
use crate::extract::rdfa::Dialect;
use crate::extract::rdfa::namespaces::{intended, well_known};
use crate::extract::rdfa::prefixes::{declarations, lower_case, safe_curie, split_curie};
use crate::extract::schema;
use crate::markup::names::is_ncname;
use crate::tree::Attr;
use crate::validate::Element;
use crate::validate::inspection::MENDED_ATTRIBUTES;

const CURIE_ATTRIBUTES: &[Attr] =
    &[Attr::Property, Attr::Typeof, Attr::Rel, Attr::Rev, Attr::Datatype, Attr::About, Attr::Resource];
/// What looks like a prefix, but needs no declaration.
const RESERVED: [&str; 10] = ["", "_", "xml", "urn", "tag", "mailto", "tel", "data", "did", "info"];

pub(super) const META_NAME_MISUSE: BuiltIn = BuiltIn {
    name: "meta-name-misuse",
    summary: "name= on a meta where property= was meant",
    attributes: &[Attr::Name],
    check: |element| {
        let name = element.prefixes().misplaced_property(element.node())?;
        Some(format!("name={name:?} should be property={name:?}"))
    },
    fix: Some(|element| element.rename_attribute("name", "property")),
    ..BuiltIn::ERROR
};

pub(super) const MISSING_OPENGRAPH_NAMESPACE: BuiltIn = BuiltIn {
    name: "missing-opengraph-namespace",
    summary: "og: is used and not declared",
    attributes: CURIE_ATTRIBUTES,
    check: |element| undeclared(element, is_opengraph).map(|_| "the OpenGraph prefix \"og\" is not declared".into()),
    fix: Some(|element| declare(element, is_opengraph)),
    ..BuiltIn::ERROR
};

pub(super) const MISSING_PREFIX: BuiltIn = BuiltIn {
    name: "missing-prefix",
    summary: "another well-known prefix, such as dcterms:, is used and not declared",
    attributes: CURIE_ATTRIBUTES,
    check: |element| {
        let prefix = undeclared(element, is_well_known)?;
        Some(format!("the prefix {prefix:?} is not declared; it stands for <{}>", well_known(&prefix)?))
    },
    fix: Some(|element| declare(element, is_well_known)),
    ..BuiltIn::ERROR
};

pub(super) const PREFIX_IN_OLD_RDFA: BuiltIn = BuiltIn {
    name: "prefix-in-old-rdfa",
    summary: "prefix= on a page that declares RDFa 1.0, which knows only xmlns:",
    attributes: &[Attr::Prefix],
    check: |element| {
        let (name, _) = missing_twins(element).into_iter().next()?;
        Some(format!("the page declares RDFa 1.0, where prefix= means nothing without {name}"))
    },
    fix: Some(|element| {
        let twins = missing_twins(element);
        if element.attributes().count() + twins.len() <= MENDED_ATTRIBUTES {
            twins.iter().for_each(|(name, value)| element.set_attribute(name, value));
        }
    }),
    ..BuiltIn::ERROR
};

pub(super) const UNKNOWN_PREFIX: BuiltIn = BuiltIn {
    name: "unknown-prefix",
    summary: "a prefix that is neither declared nor well known",
    attributes: CURIE_ATTRIBUTES,
    check: |element| {
        let prefix = undeclared(element, |prefix| well_known(prefix).is_none())?;
        Some(format!("the prefix {prefix:?} is neither declared nor well known"))
    },
    ..BuiltIn::WARNING
};

pub(super) const MISSPELLED_NAMESPACE: BuiltIn = BuiltIn {
    name: "misspelled-namespace",
    summary: "a well-known namespace with a wrong host, scheme or ending",
    attributes: &[
        Attr::Other,
        Attr::Prefix,
        Attr::Vocab,
        Attr::Itemtype,
        Attr::Itemprop,
        Attr::Typeof,
        Attr::Property,
        Attr::Type,
    ],
    check: |element| {
        let in_attribute = element.attributes().find_map(|(name, value)| {
            misspellings(name, value).into_iter().next().map(|(span, meant)| (value[span].to_owned(), meant))
        });
        let in_script =
            || misspelled_contexts(element).into_iter().next().map(|(_, url)| (url, schema::NAMESPACE.into()));
        in_attribute.or_else(in_script).map(|(written, meant)| format!("<{written}> should be <{meant}>"))
    },
    fix: Some(|element| {
        let respell =
            |(name, value): (&str, &str)| Some((name.to_owned(), replaced(value, misspellings(name, value))?));
        let attributes: Vec<_> = element.attributes().filter_map(respell).collect();
        attributes.iter().for_each(|(name, value)| element.set_attribute(name, value));
        let contexts = misspelled_contexts(element).into_iter().map(|(span, _)| (span, schema::NAMESPACE.into()));
        replace_strings(element, contexts.collect());
    }),
    ..BuiltIn::ERROR
};

fn is_opengraph(prefix: &str) -> bool {
    prefix == "og"
}

fn is_well_known(prefix: &str) -> bool {
    !is_opengraph(prefix) && well_known(prefix).is_some()
}

/// The first prefix in the element's CURIEs that is not declared and is `wanted`, in lower case.
fn undeclared(element: &Element<'_>, wanted: fn(&str) -> bool) -> Option<String> {
    let lists = element.attributes().filter_map(|(name, value)| match name {
        "property" | "typeof" | "rel" | "rev" | "datatype" => Some(value),
        "about" | "resource" => safe_curie(value),
        _ => None,
    });
    let mut prefixes =
        lists.flat_map(str::split_ascii_whitespace).filter_map(split_curie).map(|curie| lower_case(curie.0));
    prefixes
        .find(|prefix| wanted(prefix) && !RESERVED.contains(&&**prefix) && !element.declares(prefix))
        .map(Into::into)
}

fn declare(element: &mut Element<'_>, wanted: fn(&str) -> bool) {
    while let Some(prefix) = undeclared(element, wanted)
        && let Some(namespace) = well_known(&prefix)
    {
        element.declare_prefix(&prefix, namespace);
    }
}

/// The `xmlns:` attributes that would say in RDFa 1.0 what the element's `prefix` says.
fn missing_twins(element: &Element<'_>) -> Vec<(String, String)> {
    let Some(value) = element.attribute("prefix").filter(|_| element.dialect() == Dialect::Old) else {
        return Vec::new();
    };
    let legal = declarations("prefix", value).filter(|(prefix, _)| is_ncname(prefix) && !prefix.starts_with("xml"));
    let twins = legal
        .take(MENDED_ATTRIBUTES + 1)
        .map(|(prefix, namespace)| (format!("xmlns:{}", lower_case(prefix)), namespace.to_owned()));
    let mut names: HashSet<_> = twins.clone().map(|(name, _)| name).collect();
    for (name, _) in element.attributes() {
        names.remove(name);
    }
    twins.filter(|(name, _)| names.remove(name)).collect()
}

/// The parts of an attribute's value that misspell a namespace or a term in one, and what each means.
fn misspellings(name: &str, value: &str) -> Vec<(Range<usize>, String)> {
    let span = |part: &str| {
        let start = part.as_ptr().addr() - value.as_ptr().addr();
        start..start + part.len()
    };
    let namespace =
        |(prefix, declared): (&str, &str)| Some((span(declared), intended(&lower_case(prefix), declared)?.to_owned()));
    let term = |word: &str| {
        let local = schema::term(word).filter(|local| !local.is_empty())?;
        let is_right =
            [schema::NAMESPACE, schema::SECURE_NAMESPACE].iter().any(|it| word.strip_prefix(it) == Some(local));
        (!is_right).then(|| (span(word), [schema::NAMESPACE, local].concat()))
    };
    match name {
        "vocab" => namespace(("", value.trim_ascii())).into_iter().collect(),
        "itemtype" => value.split_ascii_whitespace().filter_map(term).collect(),
        "itemprop" | "typeof" | "property" => {
            value.split_ascii_whitespace().filter(|word| word.contains("://")).filter_map(term).collect()
        }
        _ => declarations(name, value).filter_map(namespace).collect(),
    }
}
