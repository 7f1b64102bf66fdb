//! `sparql-lite` and `dom2rdf`.

#[path = "../support/rdf.rs"]
mod rdf;
#[path = "../support/mod.rs"]
mod support;

mod algebra;
mod data;
mod dom;
mod language;
mod library;
mod memory;
mod results;
mod suites;

use support::Outcome;

const PREFIX: &str = "PREFIX : <http://e/> ";

/// Runs `query`, which may use `:` for `http://e/`, over `data` in TriG, which may too.
fn ask(query: &str, flags: &[&str], data: &str) -> Outcome {
    let query = format!("{PREFIX}{query}");
    support::run("sparql-lite", &[&[query.as_str(), "--from", "trig"], flags].concat(), format!("{PREFIX}\n{data}"))
}

/// The rows of the answer in their order, with spaces between cells and `:` for `http://e/`.
#[track_caller]
fn rows(query: &str, data: &str) -> Vec<String> {
    let answer = ask(query, &["--to", "text"], data).ok();
    answer.lines().map(|line| line.replace("http://e/", ":").replace('\t', " ")).collect()
}

#[track_caller]
fn sorted_rows(query: &str, data: &str) -> Vec<String> {
    let mut rows = rows(query, data);
    rows.sort();
    rows
}
