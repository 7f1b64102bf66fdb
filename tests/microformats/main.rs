//! `mf2rdf`, `erdf` and `grddl-links`.

#[path = "../support/rdf.rs"]
mod graphs;
#[path = "../support/mod.rs"]
mod support;

mod bounds;
mod erdf;
mod grddl;
mod json;
mod rdf;
mod suites;

use support::{Outcome, run};

const BASE: &str = "http://example.org/dir/page";

const PREFIXES: &str = "
@prefix : <http://example.org/dir/> .
@prefix dc: <http://purl.org/dc/elements/1.1/> .
@prefix dct: <http://purl.org/dc/terms/> .
@prefix doac: <http://ramonantonio.net/doac/0.1/#> .
@prefix foaf: <http://xmlns.com/foaf/0.1/> .
@prefix hl: <http://sindice.com/hlisting/0.1/> .
@prefix hr: <http://vocab.sindice.net/any23#hrecipe/> .
@prefix ical: <http://www.w3.org/2002/12/cal/icaltzd#> .
@prefix mf: <http://microformats.org/profile/> .
@prefix nest: <http://vocab.sindice.net/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix rev: <http://purl.org/stuff/rev#> .
@prefix revagg: <http://purl.org/stuff/revagg#> .
@prefix v: <http://www.w3.org/2006/vcard/ns#> .
@prefix wo: <http://purl.org/ontology/wo/> .
@prefix xfn: <http://vocab.sindice.com/xfn#> .
@prefix xhv: <http://www.w3.org/1999/xhtml/vocab#> .
";

/// Runs a tool on one page at [`BASE`], and checks that the page's PYX gives the same bytes.
#[track_caller]
fn run_on(tool: &str, flags: &[&str], page: impl AsRef<[u8]>) -> Outcome {
    let outcome = run(tool, &[&["--base", BASE], flags].concat(), &page);
    let pyx = run("pyx", &["--base", BASE], &page).ok();
    assert_eq!(run(tool, flags, pyx).text(), outcome.text(), "through PYX");
    outcome
}

#[track_caller]
fn assert_graph(outcome: Outcome, turtle: &str) {
    graphs::assert_graph(&outcome.ok(), &[PREFIXES, turtle].concat());
}
