//! The tools that `soupd` serves, and the flags of each that a request may set.
//!
//! A flag that is not listed here is refused. List none that names a file, a folder or a limit.

use crate::cli::extract::Target;
use crate::cli::soupfix::Listing;
use crate::cli::{CommonFlags, html2rdf, pyx, soup2xml, soupfix, sparql_lite};
use crate::markup::Format;
use crate::query::ParseOptions;
use crate::serve::{Conversion, QuerySettings, Reporting, Tool};

/// Requests run side by side, so each has one worker.
const ONE_WORKER: &str = "--jobs=1";

const COMMON: &[&str] = &["base", "from", "encoding", "strict", "stats", "quiet"];
const MARKUP: &[&str] = &["pages", "null", "nocdata", "norestart"];
const SOUP2XML: &[&str] = &[
    "nons",
    "lexical",
    "pyx",
    "html",
    "nocolons",
    "nobogons",
    "emptybogons",
    "any",
    "method",
    "omit-xml-declaration",
    "doctype-system",
    "doctype-public",
    "output-encoding",
    "pyxin",
    "nodefaults",
    "norootbogons",
    "ignorable",
    "reuse",
];
const PYX: &[&str] = &["to"];
const HTML2RDF: &[&str] = &["to", "extractors", "type", "fetch"];
const SOUPFIX: &[&str] = &["check", "to", "rule", "skip", "list-rules", "null"];
const SPARQL_LITE: &[&str] = &["to", "dom", "extractors", "per-graph", "explain", "raw-csv", "namespace", "fetch"];

const TEXT: &str = "text/plain";
const JSON_LINES: &str = "application/x-ndjson";

pub(super) fn filters() -> Vec<Tool<Conversion>> {
    vec![
        Tool::new(&[ONE_WORKER], &[SOUP2XML, MARKUP, COMMON], for_soup2xml),
        Tool::new(&[ONE_WORKER], &[PYX, MARKUP, COMMON], for_pyx),
        Tool::new(&[ONE_WORKER], &[HTML2RDF, COMMON], for_html2rdf),
        Tool::new(&[ONE_WORKER], &[SOUPFIX, COMMON], for_soupfix),
    ]
}

/// The empty argument stands for the query, which the server finds in the request.
pub(super) fn sparql() -> Tool<QuerySettings> {
    Tool::new(&[""], &[SPARQL_LITE, COMMON], for_sparql_lite)
}

fn for_soup2xml(flags: soup2xml::Flags) -> Conversion {
    let style = flags.style();
    Conversion {
        split: flags.split_options(),
        reporting: reporting(&flags.common),
        media_type: Some(format!("{}; charset={}", markup_type(style.format), style.encoding.name().to_lowercase())),
        needs_input: true,
        fetches: false,
        work: Box::new(move |pages, out, report| flags.convert(pages, out, report)),
    }
}

fn for_pyx(flags: pyx::Flags) -> Conversion {
    Conversion {
        split: flags.split_options(),
        reporting: reporting(&flags.common),
        media_type: in_utf8(markup_type(flags.format())),
        needs_input: true,
        fetches: false,
        work: Box::new(move |pages, out, report| flags.convert(pages, out, report)),
    }
}

fn for_html2rdf(flags: html2rdf::Flags) -> Conversion {
    Conversion {
        split: flags.pages.split_options(),
        reporting: reporting(&flags.common),
        media_type: in_utf8(match Target::choose(flags.extract.to, &flags.common) {
            Target::Rdf(format) => format.media_type(),
            Target::Items => JSON_LINES,
        }),
        needs_input: true,
        fetches: flags.syntaxes.links.fetch,
        work: Box::new(move |pages, out, report| flags.extract(pages, out, report)),
    }
}

fn for_soupfix(flags: soupfix::Flags) -> Conversion {
    Conversion {
        split: flags.pages.split_options(),
        reporting: reporting(&flags.common),
        media_type: match flags.to {
            Some(Listing::Jsonl) => in_utf8(JSON_LINES),
            _ if flags.check || flags.list_rules => in_utf8(TEXT),
            _ => None,
        },
        needs_input: !flags.list_rules,
        fetches: false,
        work: Box::new(move |pages, out, report| flags.run(pages, out, report)),
    }
}

fn for_sparql_lite(flags: sparql_lite::Flags) -> QuerySettings {
    let prefixes = vec![("html".to_owned(), flags.namespace.namespace.to_string())];
    QuerySettings {
        parse: ParseOptions { base: flags.base.clone(), prefixes },
        dataset: flags.dataset(),
        format: flags.to,
        explains: flags.explain,
        reporting: reporting(&flags.common),
        options: Box::new(move |query| flags.options(query, false)),
    }
}

fn reporting(flags: &CommonFlags) -> Reporting {
    Reporting { is_strict: flags.strict, is_quiet: flags.quiet, has_statistics: flags.stats }
}

fn markup_type(format: Format) -> &'static str {
    match format {
        Format::Xml => "application/xml",
        Format::Html => "text/html",
        Format::Pyx => TEXT,
    }
}

fn in_utf8(media_type: &str) -> Option<String> {
    Some(format!("{media_type}; charset=utf-8"))
}
