//! Picks the format of an answer by `Accept` (RFC 9110, 12.5.1).

use crate::query::ResultFormat::{self, Csv, Json, Rdf, Table, Tsv, Xml};
use crate::rdf::Format;

/// The formats for a kind of answer, the preferred one first.
pub(super) fn offers(is_graph: bool) -> &'static [ResultFormat] {
    use Format::{Dot, NQuads, NTriples, RdfXml, TriG, Turtle};
    if is_graph {
        &[Rdf(Turtle), Rdf(NTriples), Rdf(RdfXml), Rdf(NQuads), Rdf(TriG), Rdf(Dot)]
    } else {
        &[Json, Xml, Csv, Tsv, Table]
    }
}

/// The looser names under which clients ask for a format.
fn aliases(format: ResultFormat) -> &'static [&'static str] {
    match format {
        Json => &["application/json"],
        Xml | Rdf(Format::RdfXml) => &["application/xml", "text/xml"],
        Rdf(Format::Turtle) => &["application/x-turtle", "application/turtle", "text/n3"],
        Rdf(Format::NTriples) => &["text/plain"],
        _ => &[],
    }
}

/// The offer that `accept` likes best, if it likes any. An empty field likes all.
pub(super) fn choose(accept: &str, offers: &[ResultFormat]) -> Option<ResultFormat> {
    let accept = if accept.trim().is_empty() { "*/*".into() } else { accept.to_ascii_lowercase() };
    let ranges: Vec<_> = accept.split(',').map(range).collect();
    let rank = |format: ResultFormat| {
        let media_type = format.media_type();
        let precision = |range: &str| match range.strip_suffix('*') {
            _ if range == media_type => Some(3),
            _ if aliases(format).contains(&range) => Some(2),
            Some("*/" | "") => Some(0),
            kind => kind.filter(|kind| kind.ends_with('/') && media_type.starts_with(kind)).map(|_| 1),
        };
        // The most precise range decides.
        let (precision, weight) =
            ranges.iter().filter_map(|&(range, weight)| Some((precision(range)?, weight))).max()?;
        (weight > 0).then_some((weight, precision))
    };
    // Of equals, the last one is the maximum.
    let ranked = offers.iter().rev().filter_map(|&format| Some((rank(format)?, format)));
    ranked.max_by_key(|(rank, _)| *rank).map(|(_, format)| format)
}

/// A media range, and its weight in thousandths.
fn range(text: &str) -> (&str, u32) {
    let mut parts = text.split(';').map(str::trim);
    let range = parts.next().unwrap_or_default();
    let weight = parts.find_map(|part| part.strip_prefix("q=")?.parse::<f32>().ok()).unwrap_or(1.0);
    (range, (weight.clamp(0.0, 1.0) * 1000.0).round() as u32)
}

/// The format in one of the parameters that some clients send beside `Accept`, such as `format=json`.
pub(super) fn by_name(name: &str, is_graph: bool) -> Option<ResultFormat> {
    let offers = offers(is_graph);
    let format = match name {
        "rdf+xml" => Some(Rdf(Format::RdfXml)),
        _ if name.contains('/') => choose(name, offers),
        _ => ResultFormat::from_extension(name, is_graph),
    };
    format.filter(|format| offers.contains(format))
}

/// Whether such a parameter names a format at all, be it one that is not written here.
pub(super) fn is_format_name(name: &str) -> bool {
    matches!(name, "json-ld" | "application/ld+json") || by_name(name, true).or(by_name(name, false)).is_some()
}
