//! The W3C's suites for the five formats and for canonical N-Triples.

use std::fs;

use oxrdf::Term;

use crate::rdf::{self, Manifest};
use crate::support::suite::{Suite, shared};
use crate::support::{Outcome, run};

fn score(name: &str, folder: &str, cases: usize) {
    let path = format!("rdf/{folder}/manifest.ttl");
    let manifest = Manifest::read(
        &shared(&format!("suites/rdf-tests/{path}")),
        &format!("https://w3c.github.io/rdf-tests/{path}"),
    );
    let mut suite = Suite::new(name);
    for test in manifest.entries() {
        suite.case(rdf::local_name(test), judge(&manifest, test));
    }
    suite.finish(cases);
}

fn judge(manifest: &Manifest, test: &Term) -> Result<(), String> {
    let (kind, action) = (manifest.kind(test), manifest.action(test));
    let (path, base) = (manifest.path(action), rdf::text(action));
    let convert = |to: &str| run("ntmerge", &["--no-sort", "--to", to, "--base", base, path.to_str().unwrap()], "");
    let outcome = convert("nq");
    let quads = rdf::parse_lines(&outcome.stdout)?;
    if kind.contains("Negative") {
        return if outcome.status == 1 { Ok(()) } else { Err(format!("exit {}", outcome.status)) };
    }
    succeeded(&outcome)?;
    rdf::isomorphic(&rdf::parse_turtle(convert("trig").stdout, base)?, &quads)
        .map_err(|why| format!("as TriG, {why}"))?;
    match manifest.result(test).map(|result| manifest.path(result)) {
        Some(result) if !kind.contains("C14N") => rdf::isomorphic(&quads, &rdf::parse_file(&result, base)?),
        Some(result) if outcome.stdout != fs::read(&result).unwrap() => Err(format!("wrote {}", outcome.text())),
        _ => Ok(()),
    }
}

fn succeeded(outcome: &Outcome) -> Result<(), String> {
    if outcome.status == 0 { Ok(()) } else { Err(outcome.stderr.clone()) }
}

#[test]
#[ignore = "needs the public suites"]
fn n_triples() {
    score("n-triples", "rdf11/rdf-n-triples", 70);
}

#[test]
#[ignore = "needs the public suites"]
fn n_quads() {
    score("n-quads", "rdf11/rdf-n-quads", 87);
}

#[test]
#[ignore = "needs the public suites"]
fn turtle() {
    score("turtle", "rdf11/rdf-turtle", 313);
}

#[test]
#[ignore = "needs the public suites"]
fn trig() {
    score("trig", "rdf11/rdf-trig", 356);
}

#[test]
#[ignore = "needs the public suites"]
fn rdf_xml() {
    score("rdf-xml", "rdf11/rdf-xml", 166);
}

#[test]
#[ignore = "needs the public suites"]
fn canonical_n_triples() {
    score("canonical-n-triples", "rdf12/rdf-n-triples/c14n", 41);
}
