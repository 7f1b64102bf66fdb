//! Spilling changes no answer, and keeps to the budget.

use std::io::Write;

use crate::PREFIX;
use crate::support::{Scratch, run, run_measured};

fn write_graph(out: &mut dyn Write, nodes: usize, padding: usize) {
    let padding = "x".repeat(padding);
    for n in (0..nodes).chain(0..nodes / 4) {
        let lines = format!(
            "<http://e/{n}> <http://e/next> <http://e/{}> .\n<http://e/{n}> <http://e/name> \"{}{padding}\" .\n",
            n + 1,
            n * 7 % (nodes / 2)
        );
        // A query that fails stops reading.
        let _ = out.write_all(lines.as_bytes());
    }
}

#[test]
fn answers_are_the_same_at_any_budget_and_for_any_workers() {
    let (scratch, mut data) = (Scratch::new(), Vec::new());
    write_graph(&mut data, 4000, 20);
    let file = scratch.file("data.nt", data);
    for (query, count) in [
        ("SELECT * { ?s ?p ?o }", 8000),
        ("SELECT DISTINCT ?name { ?s :name ?name } ORDER BY DESC(?name)", 2000),
        ("SELECT * { ?s :name ?name } ORDER BY ?name LIMIT 1500", 1500),
        ("SELECT * { ?a :next ?b OPTIONAL { ?b :name ?name } }", 4000),
        ("SELECT * { ?a :name ?name . ?b :name ?name MINUS { ?a :next :1 } }", 7998),
        (
            "SELECT ?name (COUNT(DISTINCT ?s) AS ?n) (MIN(?s) AS ?m) { ?s :name ?name } GROUP BY ?name ORDER BY ?name",
            2000,
        ),
        ("SELECT (GROUP_CONCAT(?s) AS ?all) { ?s :name ?name } GROUP BY ?name", 2000),
        ("SELECT ?b { :0 :next+ ?b }", 4000),
    ] {
        let answer = |memory, jobs| {
            run("sparql-lite", &[&format!("{PREFIX}{query}"), &file, "--memory", memory, "-j", jobs], "").ok()
        };
        let whole = answer("256M", "1");
        assert_eq!(whole.lines().count(), count + 1, "{query}");
        assert!(whole == answer("40K", "3"), "{query}");
    }
}

#[test]
fn a_join_over_many_times_the_budget_keeps_to_it() {
    let query = format!("{PREFIX} SELECT DISTINCT ?name {{ ?a :next ?b . ?b :name ?name }} ORDER BY ?name");
    let measured = run_measured("sparql-lite", &[&query, "--memory", "4M"], |out| write_graph(out, 6000, 10_000));
    assert_eq!(measured.status, 0, "{}", measured.stderr);
    assert!(measured.output_bytes > 30_000_000 && measured.peak_mib <= 36, "{} MiB", measured.peak_mib);
}

#[test]
fn what_cannot_spill_stops_with_advice() {
    let query = format!("{PREFIX} SELECT (GROUP_CONCAT(?name) AS ?all) {{ ?s :name ?name }}");
    let measured = run_measured("sparql-lite", &[&query, "--memory", "1M"], |out| write_graph(out, 1000, 10_000));
    assert_eq!((measured.status, measured.output_bytes), (2, 0));
    assert!(measured.stderr.contains("GROUP_CONCAT") && measured.stderr.contains("raise --memory"));
}

#[test]
fn a_path_or_a_string_that_outgrows_the_budget_stops_with_advice() {
    let doubling: String = (0..40).map(|n| format!("BIND(CONCAT(?v{n}, ?v{n}) AS ?v{})", n + 1)).collect();
    let star: String =
        (0..700).map(|n| format!("<http://e/a> <http://e/p> <http://e/{n}/{}> .\n", "x".repeat(10_000))).collect();
    for (pattern, cause) in
        [(":a :p+ ?b".to_owned(), "property path"), (format!("BIND('x' AS ?v0) {doubling}"), "string")]
    {
        let outcome = run(
            "sparql-lite",
            &["--memory", "1M", &format!("{PREFIX} SELECT (COUNT(*) AS ?n) {{ {pattern} }}")],
            &star,
        );
        assert_eq!((outcome.status, outcome.text()), (2, ""));
        assert!(outcome.stderr.contains(cause) && outcome.stderr.contains("raise --memory"), "{}", outcome.stderr);
    }
}
