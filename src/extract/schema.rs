//! The many spellings of schema.org.

/// The one spelling that we write.
pub(crate) const NAMESPACE: &str = "http://schema.org/";

/// What follows the host, if `iri` starts with some spelling of schema.org's.
pub(crate) fn after_host(iri: &str) -> Option<&str> {
    let rest = strip(iri, "http://").or_else(|| strip(iri, "https://")).or_else(|| strip(iri, "//")).unwrap_or(iri);
    strip(strip(rest, "www.").unwrap_or(rest), "schema.org")
}

/// The local name, if `iri` is some spelling of a term of schema.org. That of the vocabulary itself is empty.
pub(crate) fn term(iri: &str) -> Option<&str> {
    let rest = after_host(iri)?;
    let local = rest.trim_start_matches(['/', '#']).trim_end_matches('/');
    let is_name = local.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
    (is_name && !rest.starts_with(['-', '_'])).then_some(local)
}

fn strip<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}
