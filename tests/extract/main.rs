//! `html2rdf` and `soupfix`, driven as users drive them.

#[path = "../support/rdf.rs"]
mod rdf;
#[path = "../support/mod.rs"]
mod support;

mod bounds;
mod items;
mod json_ld;
mod pages;
mod soupfix;
mod suites;
mod syntaxes;

use std::fs;
use std::path::{Path, PathBuf};

use support::{Outcome, run};

const PAGE: &str = "http://example.org/page";
const PREFIXES: &str = "@prefix s: <http://schema.org/> . @prefix og: <http://ogp.me/ns#> .
    @prefix dc: <http://purl.org/dc/terms/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
    @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> . @prefix rdfa: <http://www.w3.org/ns/rdfa#> .";

/// Runs `html2rdf` on a page whose address is [`PAGE`].
fn html2rdf(arguments: &[&str], page: impl AsRef<[u8]>) -> Outcome {
    run("html2rdf", &[&["--base", PAGE], arguments].concat(), page)
}

/// Asserts that `page` gives this graph, and returns the closing line.
#[track_caller]
fn assert_extracts(arguments: &[&str], page: &str, turtle: &str) -> String {
    let outcome = html2rdf(arguments, page);
    rdf::assert_graph(outcome.text(), &format!("{PREFIXES}{turtle}"));
    assert!(outcome.status == 0 || arguments.contains(&"--strict"), "{}", outcome.stderr);
    outcome.stderr
}

fn script(json: &str) -> String {
    format!("<meta charset=utf-8><script type=\"application/ld+json\">{json}</script>")
}

fn cases_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/extract/cases")
}

/// The messy pages, with the fields of their line in `cases.tsv`.
fn cases() -> Vec<(Vec<u8>, Vec<String>)> {
    let table = fs::read_to_string(cases_folder().join("cases.tsv")).unwrap();
    let rows = table.lines().skip(1).map(|line| line.split('\t').map(String::from).collect::<Vec<_>>());
    rows.map(|fields| (fs::read(cases_folder().join(&fields[0])).unwrap(), fields)).collect()
}
