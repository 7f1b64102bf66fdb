//! The prefixes that RDFa predefines, those that pages take for granted, and misspellings of their namespaces.

use crate::extract::schema;
use crate::iri::has_scheme;

/// The prefixes of RDFa 1.1's initial context, sorted.
const INITIAL: &[(&str, &str)] = &[
    ("as", "https://www.w3.org/ns/activitystreams#"),
    ("cc", "http://creativecommons.org/ns#"),
    ("csvw", "http://www.w3.org/ns/csvw#"),
    ("ctag", "http://commontag.org/ns#"),
    ("dc", "http://purl.org/dc/terms/"),
    ("dc11", "http://purl.org/dc/elements/1.1/"),
    ("dcat", "http://www.w3.org/ns/dcat#"),
    ("dcterms", "http://purl.org/dc/terms/"),
    ("dqv", "http://www.w3.org/ns/dqv#"),
    ("duv", "https://www.w3.org/ns/duv#"),
    ("foaf", "http://xmlns.com/foaf/0.1/"),
    ("gr", "http://purl.org/goodrelations/v1#"),
    ("grddl", "http://www.w3.org/2003/g/data-view#"),
    ("ical", "http://www.w3.org/2002/12/cal/icaltzd#"),
    ("jsonld", "http://www.w3.org/ns/json-ld#"),
    ("ldp", "http://www.w3.org/ns/ldp#"),
    ("ma", "http://www.w3.org/ns/ma-ont#"),
    ("oa", "http://www.w3.org/ns/oa#"),
    ("odrl", "http://www.w3.org/ns/odrl/2/"),
    ("og", "http://ogp.me/ns#"),
    ("org", "http://www.w3.org/ns/org#"),
    ("owl", "http://www.w3.org/2002/07/owl#"),
    ("prov", "http://www.w3.org/ns/prov#"),
    ("qb", "http://purl.org/linked-data/cube#"),
    ("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"),
    ("rdfa", "http://www.w3.org/ns/rdfa#"),
    ("rdfs", "http://www.w3.org/2000/01/rdf-schema#"),
    ("rev", "http://purl.org/stuff/rev#"),
    ("rif", "http://www.w3.org/2007/rif#"),
    ("rr", "http://www.w3.org/ns/r2rml#"),
    ("schema", "http://schema.org/"),
    ("sd", "http://www.w3.org/ns/sparql-service-description#"),
    ("sioc", "http://rdfs.org/sioc/ns#"),
    ("skos", "http://www.w3.org/2004/02/skos/core#"),
    ("skosxl", "http://www.w3.org/2008/05/skos-xl#"),
    ("sosa", "http://www.w3.org/ns/sosa/"),
    ("ssn", "http://www.w3.org/ns/ssn/"),
    ("time", "http://www.w3.org/2006/time#"),
    ("v", "http://rdf.data-vocabulary.org/#"),
    ("vcard", "http://www.w3.org/2006/vcard/ns#"),
    ("void", "http://rdfs.org/ns/void#"),
    ("wdr", "http://www.w3.org/2007/05/powder#"),
    ("wdrs", "http://www.w3.org/2007/05/powder-s#"),
    ("xhv", "http://www.w3.org/1999/xhtml/vocab#"),
    ("xml", "http://www.w3.org/XML/1998/namespace"),
    ("xsd", "http://www.w3.org/2001/XMLSchema#"),
];

/// Other prefixes whose meaning is beyond doubt, sorted.
const CUSTOMARY: &[(&str, &str)] = &[
    ("article", "http://ogp.me/ns/article#"),
    ("bibo", "http://purl.org/ontology/bibo/"),
    ("book", "http://ogp.me/ns/book#"),
    ("books", "http://ogp.me/ns/books#"),
    ("business", "http://ogp.me/ns/business#"),
    ("content", "http://purl.org/rss/1.0/modules/content/"),
    ("dct", "http://purl.org/dc/terms/"),
    ("doap", "http://usefulinc.com/ns/doap#"),
    ("fb", "http://ogp.me/ns/fb#"),
    ("geo", "http://www.w3.org/2003/01/geo/wgs84_pos#"),
    ("music", "http://ogp.me/ns/music#"),
    ("place", "http://ogp.me/ns/place#"),
    ("product", "http://ogp.me/ns/product#"),
    ("profile", "http://ogp.me/ns/profile#"),
    ("restaurant", "http://ogp.me/ns/restaurant#"),
    ("sioct", "http://rdfs.org/sioc/types#"),
    ("video", "http://ogp.me/ns/video#"),
    ("website", "http://ogp.me/ns/website#"),
];

/// Addresses that are often taken for a namespace, without scheme and ending.
const MISTAKEN: &[(&str, &str)] = &[
    ("ogp.me", "http://ogp.me/ns#"),
    ("opengraphprotocol.org/schema", "http://ogp.me/ns#"),
    ("opengraph.org/schema", "http://ogp.me/ns#"),
    ("xmlns.com/foaf/spec", "http://xmlns.com/foaf/0.1/"),
];

/// XML Schema's own namespace has no `#`, and schema.org answers to both schemes.
const ALSO_RIGHT: [&str; 2] = ["http://www.w3.org/2001/XMLSchema", schema::SECURE_NAMESPACE];

fn find(table: &[(&str, &'static str)], prefix: &str) -> Option<&'static str> {
    table.binary_search_by_key(&prefix, |entry| entry.0).ok().map(|index| table[index].1)
}

/// The namespace that RDFa 1.1 gives a prefix in lower case.
pub(crate) fn initial(prefix: &str) -> Option<&'static str> {
    find(INITIAL, prefix)
}

/// The namespace that a page means by a prefix in lower case that it does not declare.
pub(crate) fn well_known(prefix: &str) -> Option<&'static str> {
    initial(prefix).or_else(|| find(CUSTOMARY, prefix))
}

/// The well-known namespace that `declared` is a misspelling of. `prefix` is empty for a `vocab`.
pub(crate) fn intended(prefix: &str, declared: &str) -> Option<&'static str> {
    let namespaces = || INITIAL.iter().chain(CUSTOMARY).map(|entry| entry.1);
    if declared == schema::NAMESPACE {
        return None;
    }
    if let Some(meant) = unmistakable(prefix, declared) {
        return Some(meant).filter(|&meant| meant != declared);
    }
    if ALSO_RIGHT.contains(&declared) || namespaces().any(|known| known == declared) {
        return None;
    }
    let written = essence(declared);
    let is_typo = |known: &&str| {
        // Another number is another version.
        written.len().abs_diff(essence(known).len()) <= 1
            && written.bytes().filter(u8::is_ascii_digit).eq(known.bytes().filter(u8::is_ascii_digit))
            && strsim::osa_distance(written, essence(known)) <= 1
    };
    namespaces()
        .find(|known| essence(known).eq_ignore_ascii_case(written))
        .or_else(|| MISTAKEN.iter().find(|entry| entry.0.eq_ignore_ascii_case(written)).map(|entry| entry.1))
        .or_else(|| well_known(if prefix.is_empty() { "schema" } else { prefix }).filter(is_typo))
}

/// The namespace of a declaration that cannot mean what it says.
fn unmistakable(prefix: &str, declared: &str) -> Option<&'static str> {
    if prefix.is_empty() {
        // A class stands for the vocabulary.
        return schema::term(declared)
            .filter(|class| !class.is_empty() && declared.ends_with(class))
            .map(|_| schema::NAMESPACE);
    }
    let usual = well_known(prefix)?;
    let runs_into_next = declared.ends_with(':') && (prefix == "og" || declared.starts_with(usual));
    let is_facebook = || ["ogp.me/", "facebook.com/"].iter().any(|host| essence(declared).starts_with(host));
    (runs_into_next || (prefix == "og" && (!has_scheme(declared) || is_facebook()))).then_some(usual)
}

/// A namespace without the parts that people get wrong.
fn essence(namespace: &str) -> &str {
    let rest = namespace.split_once(':').map_or(namespace, |(_, rest)| rest).trim_start_matches('/');
    rest.strip_prefix("www.").unwrap_or(rest).trim_end_matches(['/', '#'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_prefix_is_found() {
        for (prefix, namespace) in INITIAL.iter().chain(CUSTOMARY) {
            assert_eq!(well_known(prefix), Some(*namespace));
        }
    }
}
