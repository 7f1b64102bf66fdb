//! The public suites for RDFa, Microdata and JSON-LD, run with `--strict`, and the corpus.

use std::fs;
use std::path::Path;

use oxrdf::{Dataset, GraphName, NamedNode, Quad};
use serde_json::Value;
use spareval::{QueryEvaluator, QueryResults};
use spargebra::SparqlParser;

use crate::rdf::{self, Manifest};
use crate::support::suite::{Suite, shared};
use crate::support::{Outcome, Scratch, run};

fn strict(extractor: &str, page: &Path, base: &str, more: &[String]) -> Outcome {
    let arguments = ["--strict", "-e", extractor, "--base", base, page.to_str().unwrap()].map(String::from);
    run("html2rdf", &[&arguments, more].concat(), "")
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn rdfa_case(folder: &Path, folder_iri: &str, page: &str, number: &str, expected: bool) -> Result<(), String> {
    let outcome = strict("rdfa", &folder.join(page), &format!("{folder_iri}{page}"), &[]);
    let dataset: Dataset = rdf::parse_lines(&outcome.stdout)?.into_iter().collect();
    let query = fs::read_to_string(folder.join(format!("{number}.sparql"))).unwrap();
    let query =
        SparqlParser::new().with_base_iri(folder_iri).unwrap().parse_query(&query).map_err(|e| e.to_string())?;
    match QueryEvaluator::new().prepare(&query).execute(&dataset) {
        Ok(QueryResults::Boolean(answer)) if answer == expected && outcome.status == 0 => Ok(()),
        _ => Err(format!("{}{}", outcome.stderr, outcome.text())),
    }
}

#[test]
#[ignore = "needs the public suites"]
fn rdfa() {
    let mut suite = Suite::new("rdfa");
    let manifest = read_json(&shared("suites/rdfa/test-suite/manifest.jsonld"));
    for (version, host) in [("1.1", "html5"), ("1.1", "html4"), ("1.1", "xhtml1"), ("1.1", "xhtml5"), ("1.0", "xhtml1")]
    {
        let path = format!("test-suite/test-cases/rdfa{version}/{host}/");
        let has = |list: &Value, wanted: &str| list.as_array().unwrap().iter().any(|item| item == wanted);
        for case in manifest["@graph"].as_array().unwrap() {
            if has(&case["versions"], &format!("rdfa{version}")) && has(&case["hostLanguages"], host) {
                let number = case["num"].as_str().unwrap();
                let page = format!("{number}.{}", host.trim_end_matches(char::is_numeric));
                let (folder, iri) = (shared(&format!("suites/rdfa/{path}")), format!("http://rdfa.info/{path}"));
                let outcome = rdfa_case(&folder, &iri, &page, number, case["expectedResults"] != false);
                suite.case(&format!("{version}/{host}/{number}"), outcome);
            }
        }
    }
    suite.finish(814);
}

#[test]
#[ignore = "needs the public suites"]
fn microdata() {
    let mut suite = Suite::new("microdata-rdf");
    let folder = shared("suites/microdata-rdf/tests");
    let manifest =
        Manifest::read(&folder.join("manifest.ttl"), "http://w3c.github.io/microdata-rdf/tests/manifest.ttl");
    let registry = [format!("--microdata-registry={}", folder.join("test-registry.json").display())];
    for case in manifest.entries() {
        let page = manifest.action(case);
        let outcome = strict("microdata", &manifest.path(page), rdf::text(page), &registry);
        let verdict = match (manifest.result(case), outcome.status) {
            (Some(result), 0) => rdf::parse_lines(&outcome.stdout).and_then(|actual| {
                rdf::isomorphic(&actual, &rdf::parse_file(&manifest.path(result), rdf::text(result))?)
            }),
            (None, 1) if outcome.stderr.contains("itemref-cycle") => Ok(()),
            (_, status) => Err(format!("exit {status}: {}", outcome.stderr)),
        };
        suite.case(rdf::local_name(case), verdict);
    }
    suite.finish(84);
}

const JSON_LD_TESTS: &str = "https://w3c.github.io/json-ld-api/tests/";

/// `--context` for each file of the suite that the case could name.
fn json_ld_contexts(folder: &Path, files: &[String], input: &str) -> Vec<String> {
    let stem = input.split(['-', '.']).next().unwrap();
    let text = fs::read_to_string(folder.join(input)).unwrap();
    let is_related = |name: &&String| name.starts_with(stem) || text.contains(name.rsplit('/').next().unwrap());
    let flag = |name: &String| format!("--context={JSON_LD_TESTS}{name}={}", folder.join(name).display());
    files.iter().filter(is_related).map(flag).collect()
}

/// The JSON-LD files below `folder`, by their paths from it.
fn json_ld_files(folder: &Path) -> Vec<String> {
    let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(next) = folders.pop() {
        for path in fs::read_dir(next).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "jsonld") {
                files.push(path.strip_prefix(folder).unwrap().to_str().unwrap().to_owned());
            }
        }
    }
    files
}

fn json_ld_case(folder: &Path, files: &[String], case: &Value) -> Result<(), String> {
    let input = case["input"].as_str().unwrap();
    let file = input.split('#').next().unwrap();
    let base = case["option"]["base"].as_str().map_or_else(|| format!("{JSON_LD_TESTS}{input}"), String::from);
    let scratch = Scratch::new();
    let mut page = folder.join(file);
    if !file.ends_with(".html") {
        let script = fs::read_to_string(&page).unwrap().replace("</", "<\\/");
        page = scratch
            .file("page.html", format!("<meta charset=utf-8><script type=application/ld+json>{script}</script>"))
            .into();
    }
    let outcome =
        strict("jsonld", &page, &base, &[json_ld_contexts(folder, files, file), vec!["--to=nq".into()]].concat());
    if let Some(code) = case["expectErrorCode"].as_str() {
        return if outcome.status == 1 && outcome.stderr.contains(code) {
            Ok(())
        } else {
            Err(format!("no \"{code}\" in: {}", outcome.stderr))
        };
    }
    // The standard skips ill-formed terms without a word. We report them, but nothing else.
    if outcome.stderr.lines().last().is_some_and(|line| line.contains("jsonld")) {
        return Err(outcome.stderr);
    }
    let page_graph = GraphName::from(NamedNode::new(&base).unwrap());
    let in_default_graph = |quad: Quad| {
        if quad.graph_name == page_graph { Quad { graph_name: GraphName::DefaultGraph, ..quad } } else { quad }
    };
    let actual: Vec<_> = rdf::parse_lines(&outcome.stdout)?.into_iter().map(in_default_graph).collect();
    match case["expect"].as_str() {
        Some(expected) => rdf::isomorphic(&actual, &rdf::parse_file(&folder.join(expected), &base)?),
        None => Ok(()),
    }
}

#[test]
#[ignore = "needs the public suites"]
fn json_ld() {
    let mut suite = Suite::new("json-ld");
    let folder = shared("suites/json-ld-api/tests");
    let files = json_ld_files(&folder);
    for manifest in ["toRdf", "html"] {
        for case in read_json(&folder.join(format!("{manifest}-manifest.jsonld")))["sequence"].as_array().unwrap() {
            if case["@type"].as_array().unwrap().iter().any(|kind| kind == "jld:ToRDFTest") {
                suite
                    .case(&format!("{manifest}{}", case["@id"].as_str().unwrap()), json_ld_case(&folder, &files, case));
            }
        }
    }
    suite.finish(487);
}

#[test]
#[ignore = "needs the public suites"]
fn the_corpus_gives_valid_distinct_lines_however_it_is_read() {
    let corpus = shared("corpus/pages.warc.gz");
    let corpus = corpus.to_str().unwrap();
    let all = ["--to", "nq", "-e", "jsonld,microdata,rdfa,head"];
    let outcome = run("html2rdf", &[&all[..], &["-j1", corpus]].concat(), "");
    assert!(!outcome.stderr.contains("unreadable-jsonld") && !outcome.stderr.contains("limit"), "{}", outcome.stderr);
    let lines = outcome.ok();
    let quads = rdf::parse_lines(&lines).unwrap();
    assert!(quads.len() > 30_000);
    assert_eq!(quads.iter().collect::<Dataset>().len(), quads.len());
    assert!(run("html2rdf", &[&all[..], &["-j3"]].concat(), run("pyx", &[corpus], "").stdout).ok() == lines);
}
