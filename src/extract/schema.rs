//! The terms of schema.org, and its many spellings.

use std::sync::LazyLock;

use hashbrown::HashSet;

use super::improve;
use crate::report::{Class, Kind, Locate, Report};

pub(crate) static RESPELLED: Kind = Kind::new(Class::Repair, "schema-org-spelling");

/// The one spelling that we write.
pub(crate) const NAMESPACE: &str = "http://schema.org/";
/// The other spelling that schema.org itself uses.
pub(crate) const SECURE_NAMESPACE: &str = "https://schema.org/";

/// What follows the host, if `iri` starts with some spelling of schema.org's.
pub(crate) fn after_host(iri: &str) -> Option<&str> {
    // Templates put a scheme before one that is there already.
    let rest = without_scheme(without_scheme(iri.trim_start_matches(is_stray)));
    strip(strip(rest, "www.").unwrap_or(rest), "schema.org")
}

/// What follows `http://`, `https://` or `//`, even if a colon or slash is missing.
#[inline(always)]
fn without_scheme(iri: &str) -> &str {
    let Some(rest) = strip(iri, "http") else { return iri.strip_prefix("//").unwrap_or(iri) };
    let rest = strip(rest, "s").unwrap_or(rest);
    match rest.bytes().take_while(|byte| matches!(byte, b':' | b'/')).count() {
        0 => iri,
        length => &rest[length..],
    }
}

/// What editors and templates leave around an IRI.
#[inline]
fn is_stray(character: char) -> bool {
    character.is_whitespace()
        || matches!(character, '"' | '\'' | '\\' | ',' | ';' | '\u{200B}' | '\u{FEFF}' | '‘'..='„')
}

/// The local name, if `iri` is some spelling of a term of schema.org. That of the vocabulary itself is empty.
pub(crate) fn term(iri: &str) -> Option<&str> {
    let rest = after_host(iri)?;
    // The namespace may stand before a whole IRI.
    let rest = after_host(rest.trim_start_matches('/')).unwrap_or(rest);
    let local = rest.trim_start_matches(['/', '#']).trim_end_matches(|c| c == '/' || is_stray(c));
    let is_name = local.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
    (is_name && !rest.starts_with(['-', '_'])).then_some(local)
}

/// Whether `iri` is a term in our spelling, and so valid too. Most IRIs in data are.
#[inline]
pub(crate) fn is_sound(iri: &str) -> bool {
    iri.strip_prefix(NAMESPACE).is_some_and(|local| local.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}

/// Our spelling of `iri`, if it is another of a term of schema.org. The repair is counted.
///
/// Any IRI is a correct name, so in strict mode there is neither a repair nor a fault.
#[inline]
pub(crate) fn respelled(iri: &str, at: impl Locate, report: &mut Report) -> Option<String> {
    let local = term(iri).filter(|&local| !local.is_empty() && iri.strip_prefix(NAMESPACE) != Some(local))?;
    is_respelling_allowed(iri, at, report).then(|| [NAMESPACE, local].concat())
}

/// Whether `iri` is another spelling of the namespace itself, and is to be replaced. The repair is counted.
pub(crate) fn is_misspelled_namespace(iri: &str, at: impl Locate, report: &mut Report) -> bool {
    iri != NAMESPACE && term(iri) == Some("") && is_respelling_allowed(iri, at, report)
}

fn is_respelling_allowed(iri: &str, at: impl Locate, report: &mut Report) -> bool {
    improve(report, &RESPELLED, at, format_args!("<{iri}> is written with <{NAMESPACE}>"))
}

/// One of the lists of what schema.org's JSON-LD context defines.
pub(super) fn section(name: &str) -> &'static str {
    let rest = include_str!("schema.txt").split_once(name).expect("the file has each section").1;
    rest.split_once("\n\n").map_or(rest, |(section, _)| section)
}

/// Whether the JSON-LD context maps `name` into the namespace, and says no more about it.
pub(super) fn is_plain_term(name: &str) -> bool {
    static TERMS: LazyLock<HashSet<&str>> = LazyLock::new(|| section("[others]").split_ascii_whitespace().collect());
    TERMS.contains(name)
}

/// Whether a link is a URL template, as that of a `SearchAction` is. It is text: encoding its braces would break it.
pub(crate) fn is_url_template(term: &str, link: &str) -> bool {
    term == "target" && link.split_once('{').is_some_and(|(_, rest)| rest.contains('}'))
}

/// Whether the JSON-LD context takes the strings of this term for IRIs.
pub(crate) fn is_link_term(name: &str) -> bool {
    static TERMS: LazyLock<HashSet<&str>> = LazyLock::new(|| section("[links]").split_ascii_whitespace().collect());
    name == "id" || TERMS.contains(name)
}

#[inline(always)]
fn strip<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    (start == prefix || start.eq_ignore_ascii_case(prefix)).then_some(rest)
}
