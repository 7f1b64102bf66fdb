//! Rules for IRIs and language tags.

use std::sync::LazyLock;

use super::BuiltIn;
use super::scripts::{bad_links, replace_strings};
use crate::extract::microdata::url_attribute;
use crate::extract::rdfa::prefixes::{safe_curie, split_curie};
use crate::iri::{self, Base};
use crate::rdf::language;
use crate::tree::Attr;
use crate::validate::Element;

pub(super) const ABOUT_NOT_IRI: BuiltIn = BuiltIn {
    name: "about-not-iri",
    summary: "an about that is neither an IRI nor a CURIE",
    attributes: &[Attr::About],
    check: |element| describe(element, bad_iris(element, &["about"]).next()?),
    fix: Some(|element| mend_iris(element, &["about"])),
    ..BuiltIn::ERROR
};

pub(super) const MALFORMED_IRI: BuiltIn = BuiltIn {
    name: "malformed-iri",
    summary: "a resource, itemid, @id or property's URL that is no IRI",
    attributes: &[
        Attr::Resource,
        Attr::Itemid,
        Attr::Itemprop,
        Attr::Property,
        Attr::Typeof,
        Attr::Rel,
        Attr::Rev,
        Attr::Type,
    ],
    check: |element| {
        let in_script =
            || Some(format!("{:?} is not an IRI", bad_links(element, |link| !is_reference(link)).first()?.1));
        bad_iris(element, &iri_attributes(element)).next().and_then(|name| describe(element, name)).or_else(in_script)
    },
    fix: Some(|element| {
        mend_iris(element, &iri_attributes(element));
        let links =
            bad_links(element, |link| !is_reference(link)).into_iter().map(|(span, link)| (span, iri::mend(&link)));
        replace_strings(element, links.filter(|(_, link)| is_reference(link)).collect());
    }),
    ..BuiltIn::ERROR
};

pub(super) const MALFORMED_LANGUAGE_TAG: BuiltIn = BuiltIn {
    name: "malformed-language-tag",
    summary: "a lang such as en_US",
    attributes: &[Attr::Lang, Attr::XmlLang],
    check: |element| bad_tags(element).next().map(|(name, tag)| format!("{name}={tag:?} is not a language tag")),
    fix: Some(|element| {
        let mended: Vec<_> = bad_tags(element).filter_map(|(name, tag)| Some((name, language::mend(tag)?))).collect();
        mended.iter().for_each(|(name, tag)| element.set_attribute(name, tag));
    }),
    ..BuiltIn::ERROR
};

fn describe(element: &Element<'_>, name: &str) -> Option<String> {
    Some(format!("{name}={:?} is not an IRI", element.attribute(name)?))
}

/// The attributes that give data an IRI. Ordinary links are none of our business.
fn iri_attributes(element: &Element<'_>) -> [&'static str; 4] {
    let is_rdfa = element.attributes().any(|(name, value)| match name {
        "property" | "typeof" => true,
        "rel" | "rev" => value.contains(':') || value.eq_ignore_ascii_case("license"),
        _ => false,
    });
    let url = url_attribute(element.node()).filter(|_| element.attribute("itemprop").is_some()).map_or("", Attr::name);
    if is_rdfa { ["resource", "itemid", "href", "src"] } else { ["resource", "itemid", url, ""] }
}

fn is_reference(value: &str) -> bool {
    static ANY_BASE: LazyLock<Option<Base>> = LazyLock::new(|| Base::new("http://base.invalid/"));
    iri::resolve_exactly(ANY_BASE.as_ref(), value.trim_ascii(), &mut String::new()).is_some()
}

fn bad_iris<'e>(element: &'e Element<'_>, names: &'e [&'static str]) -> impl Iterator<Item = &'static str> {
    names.iter().copied().filter(|&name| {
        let Some(value) = (!name.is_empty()).then(|| element.attribute(name)).flatten() else { return false };
        let curie = split_curie(value.trim_ascii()).filter(|_| matches!(name, "about" | "resource"));
        match curie {
            Some(("_", _)) => false,
            Some(_) if safe_curie(value).is_some() => false,
            Some((prefix, reference)) if prefix.is_empty() || element.declares(prefix) => {
                !is_reference(&format!("./{reference}"))
            }
            _ => !is_reference(value),
        }
    })
}

fn mend_iris(element: &mut Element<'_>, names: &[&'static str]) {
    let mend = |name| {
        let value = element.attribute(name).filter(|&value| safe_curie(value).is_none())?;
        let mended = iri::mend(value);
        // Mending keeps a colon from looking like a scheme's, but a prefix must stay one.
        let is_curie =
            split_curie(value.trim_ascii()).is_some_and(|(prefix, _)| prefix.is_empty() || element.declares(prefix));
        is_reference(&mended)
            .then(|| (name, mended.strip_prefix("./").filter(|_| is_curie).unwrap_or(&mended).to_owned()))
    };
    let mended: Vec<_> = bad_iris(element, names).filter_map(mend).collect();
    for (name, value) in mended {
        if element.attribute(name) != Some(&value) {
            element.set_attribute(name, &value);
        }
    }
}

fn bad_tags<'e>(element: &'e Element<'_>) -> impl Iterator<Item = (&'static str, &'e str)> {
    let tags = ["lang", "xml:lang"].into_iter().filter_map(|name| Some((name, element.attribute(name)?.trim_ascii())));
    tags.filter(|(_, tag)| !tag.is_empty() && !language::is_valid(tag))
}
