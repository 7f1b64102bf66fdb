//! What queries mean, and how bad ones are refused.

use crate::rdf::assert_graph;
use crate::support::{Scratch, run};
use crate::{PREFIX, ask, rows, sorted_rows};

#[test]
fn terms_keep_their_lexical_form() {
    let data = r#":a :n "01"^^xsd:integer, 1, "1"^^xsd:int ."#
        .replace("xsd:integer", "<http://www.w3.org/2001/XMLSchema#integer>")
        .replace("xsd:int", "<http://www.w3.org/2001/XMLSchema#int>");
    assert_eq!(rows("SELECT (STR(?n) AS ?s) { ?a :n ?n FILTER(?n = 1) }", &data), ["01", "1", "1"]);
    assert_eq!(rows("SELECT (COUNT(*) AS ?c) { ?a :n 1 }", &data), ["1"]);
    assert_eq!(rows("SELECT ?n { ?a :n ?n FILTER(DATATYPE(?n) = xsd:int) }", &data), ["1"]);
}

#[test]
fn order_by_sorts_kinds_then_values_and_keeps_ties() {
    let data = r#":a :v 10, 9.5, -1e1, "b", "a", :z, "a\u0000", true ."#;
    assert_eq!(rows("SELECT ?v { ?a :v ?v } ORDER BY ?v", data), [":z", "-1e1", "9.5", "10", "true", "a", "a\0", "b"]);
    assert_eq!(rows("SELECT ?v { ?a :v ?v } ORDER BY DESC(?v) OFFSET 1 LIMIT 2", data), ["a\0", "a"]);
    assert_eq!(rows("SELECT ?v { ?a :v ?v } ORDER BY ?a LIMIT 2", data), ["10", "9.5"]);
}

#[test]
fn star_shows_variables_in_the_order_of_the_query() {
    assert!(ask("SELECT * { ?s ?p ?o }", &[], "").ok().starts_with("?s\t?p\t?o\n"));
}

#[test]
fn valid_spellings_that_the_parser_mistakes_work() {
    assert_eq!(
        rows(
            "SELECT ?k (CONCAT ('n', STR(COUNT(*))) AS ?n) { ?s :p ?o FILTER(TRUE) } GROUP BY (?s AS ?k)",
            ":a :p 1, 2 ."
        ),
        [":a n2"]
    );
}

#[test]
fn functions_follow_xpath() {
    for (expression, value) in [
        (r#"REPLACE("abc", "(b)", "$1x\\$")"#, "abx$c"),
        (r#"REGEX("a#b", "a # b", "x")"#, "true"),
        (r#"YEAR("2020-03-04"^^xsd:date)"#, "2020"),
        (r#"xsd:date("2020-03-04") < "2021-01-01"^^xsd:date"#, "true"),
        ("100000000000000000000000 > 5", "true"),
        ("1 / 0", ""),
        ("100 / 3 * -1.1", "-36.666666666666666666"),
        ("1000 / (1 / 3)", "3000.000000000000003"),
        ("0 / 1.5", "0"),
        ("100000000000.5 * 100000000000.5", ""),
        (r#"xsd:decimal(" 1.5\n")"#, "1.5"),
        (r#"xsd:string(" 1 ")"#, " 1 "),
        (r#"xsd:double("infinity")"#, ""),
        (r#"xsd:double("-INF")"#, "-INF"),
        (r#"isNumeric("1200"^^xsd:byte) || isNumeric("nan"^^xsd:float)"#, "false"),
        (r#"isNumeric("18446744073709551615"^^xsd:unsignedLong)"#, "true"),
        (r#"HOURS("2020-03-04"^^xsd:date)"#, ""),
        (r#"STRDT("a", rdf:dirLangString)"#, ""),
        (r#"REPLACE("abe1", "[a-z-[aeiou]]", "_")"#, "a_e1"),
        (r#"REPLACE("a12", "[^a-z-[2]]", "_")"#, "a_2"),
        (r#"REPLACE("a&b c", "[a&&b]", "")"#, " c"),
        (r#""b" IN ("a", "b", :b) && :c IN (:b, 1, :c) && "c" NOT IN ("a", "b", :c)"#, "true"),
        (r#""c"^^:unknown NOT IN ("a", "b")"#, ""),
    ] {
        assert_eq!(rows(&format!("SELECT ({expression} AS ?v) {{}}"), ""), [value], "{expression}");
    }
}

#[test]
fn paths_end_on_cycles_and_run_from_either_end() {
    let data = ":a :p :b . :b :p :c . :c :p :a . :d :q :a .";
    assert_eq!(sorted_rows("SELECT ?x { :a :p+ ?x }", data), [":a", ":b", ":c"]);
    assert_eq!(sorted_rows("SELECT ?x { ?x :q/:p* :c }", data), [":d"]);
    assert_eq!(sorted_rows("SELECT ?x { ?x :p* ?x }", data), [":a", ":b", ":c", ":d"]);
    assert_eq!(sorted_rows("SELECT ?x ?y { ?x (:q|^:p)/!:q ?y FILTER(?x = :d) }", data), [":d :b"]);
}

#[test]
fn describe_follows_blank_nodes_only() {
    let data = ":a :p [ :q _:x ], :b . _:x :r _:x . :b :p 1 . [] :p 2 .";
    for query in ["DESCRIBE :a", "DESCRIBE ?s { ?s :p :b }"] {
        assert_graph(&ask(query, &[], data).ok(), &format!("{PREFIX} :a :p [ :q _:x ], :b . _:x :r _:x ."));
    }
}

#[test]
fn new_blank_nodes_are_not_those_of_the_input() {
    let graph = ask("CONSTRUCT { ?s :made [] } { ?s :p ?o }", &[], "_:q0 :p 1 .").ok();
    assert_graph(&graph, &format!("{PREFIX} [] :made [] ."));
}

#[test]
fn a_syntax_error_shows_its_line_with_a_caret() {
    let scratch = Scratch::new();
    let query = scratch.file("q.rq", "\u{FEFF}SELECT * {\r\n  ?s ?p ?o OPTINAL { ?s ?q ?r }\r\n}");
    let outcome = run("sparql-lite", &["-f", &query], "");
    assert_eq!(outcome.status, 2);
    assert!(
        outcome
            .stderr
            .ends_with("line 2, column 12: unexpected 'OPTINAL'\n    ?s ?p ?o OPTINAL { ?s ?q ?r }\n             ^\n"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn refusals_name_their_cause() {
    for (query, cause) in [
        ("SELECT * { SERVICE <http://e/sparql> { ?s ?p ?o } }", "SERVICE is not supported"),
        ("INSERT DATA { :a :b :c }", "this is an update"),
        ("SELECT * { ?s x:p ?o }", "the prefix 'x:' is not declared"),
        ("SELECT * { ?s ?p ?o", "ends too soon"),
        (r#"ASK { FILTER REGEX("a", "(") }"#, "unclosed group"),
    ] {
        let outcome = ask(query, &[], "");
        assert!(
            outcome.status == 2 && outcome.stdout.is_empty() && outcome.stderr.contains(cause),
            "{cause}: {}",
            outcome.stderr
        );
    }
}

#[test]
fn a_query_is_answered_below_each_size_limit_and_refused_past_it() {
    let nested =
        |open: &str, inner: &str, close: &str, count| format!("{}{inner}{}", open.repeat(count), close.repeat(count));
    type Shape<'a> = &'a dyn Fn(usize) -> String;
    let shapes: [(Shape<'_>, usize, usize); 10] = [
        (&|count| format!("ASK {{}} #{}", "x".repeat(count)), (4 << 20) - 100, 4 << 20),
        (&|count| format!("ASK {{ FILTER{} }}", nested("(", "1", ")", count)), 63, 64),
        (&|count| format!("ASK {{ FILTER(1{}) }}", "+1".repeat(count)), 200, 4_900),
        (&|count| format!("ASK {{ FILTER(1 IN (1{})) }}", ",2".repeat(count)), 9_900, 10_000),
        (
            &|count| format!("ASK {{ VALUES ({}) {{}} }}", (0..count).map(|n| format!("?v{n} ")).collect::<String>()),
            99,
            10_000,
        ),
        (&|count| format!("ASK {{ {} }}", "OPTIONAL {} ".repeat(count)), 190, 9_000),
        (
            &|count| format!("ASK {{ {} }}", nested(&("OPTIONAL {} ".repeat(90) + "FILTER EXISTS {"), "", "}", count)),
            2,
            50,
        ),
        (&|count| format!("ASK {{ FILTER({}) }}", nested("!(", "1", ")", count)), 8, 40),
        (
            &|count| format!("PREFIX p: <x:{}> ASK {{ VALUES ?v {{ {} }} }}", "x".repeat(10_000), "p:a ".repeat(count)),
            20,
            7_000,
        ),
        (&|count| format!("ASK {{ {} }}", r#"FILTER REGEX("a", "\\w{9}") "#.repeat(count)), 2, 17),
    ];
    let scratch = Scratch::new();
    for (shape, below, past) in shapes {
        let answer = |count| run("sparql-lite", &["-f", &scratch.file("q.rq", shape(count))], "");
        answer(below).ok();
        let refused = answer(past);
        assert!(refused.status == 2 && refused.stderr.contains("query-size-limit"), "{past}: {}", refused.stderr);
    }
}

#[test]
fn the_longest_accepted_join_runs() {
    assert_eq!(rows(&format!("SELECT ?o {{ {} }}", "?s :p ?o . ".repeat(390)), ":a :p 1 ."), ["1"]);
}

#[test]
fn explain_shows_the_plan_without_reading() {
    let plan = ask("SELECT (COUNT(*) AS ?n) { ?s :p ?o FILTER(?o > 1) }", &["--explain"], "not RDF").ok();
    assert!(plan.starts_with("Streams") && plan.contains("match ?s <http://e/p> ?o where (?o > "), "{plan}");
    assert_eq!(plan, ask("SELECT (COUNT(*) AS ?n) { ?s :p ?o FILTER(?o > 1) }", &["--explain"], "").ok());
}

#[test]
fn a_filter_joins_two_patterns_by_value() {
    let data = ":a :p 1, 0.0, 'x'@en, 16777217 . :b :q 1.0, 1e0, -0e0, 'x', 16777216 .";
    let query = |condition| format!("SELECT ?x ?y {{ ?a :p ?x . ?b :q ?y FILTER({condition}) }}");
    assert_eq!(sorted_rows(&query("?x = ?y"), data), ["0.0 -0e0", "1 1.0", "1 1e0"]);
    assert_eq!(rows(&query("STR(?x) = STR(?y)"), data), ["x x"]);
    assert!(ask(&query("?x = ?y"), &["--explain"], "").ok().contains("keyed by ?y"));
}

#[test]
fn a_negated_path_gives_a_pair_once_in_each_direction() {
    let data = ":a :p :b ; :q :b ; :r :b . :b :r :a ; :s :a . :g { :a :q :b ; :r :b } :h { :a :q :b }";
    for (pattern, count) in [
        ("?s !:p ?o", "2"),
        (":a !:p ?o", "1"),
        (":a !:p :b", "1"),
        (":a !(:p|^:q) :b", "2"),
        (":a !:p/!:p ?o", "1"),
        ("GRAPH ?g { ?s !:p ?o }", "2"),
    ] {
        assert_eq!(rows(&format!("SELECT (COUNT(*) AS ?n) {{ {pattern} }}"), data), [count], "{pattern}");
    }
}
