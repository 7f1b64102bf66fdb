//! The element tree as RDF.

use crate::rdf::{assert_graph, parse_lines};
use crate::support::run;

fn select(query: &str, page: &str) -> String {
    run("sparql-lite", &["--dom", "--to", "text", query], page).ok()
}

#[test]
fn a_page_gives_the_whole_vocabulary() {
    let graph =
        run("dom2rdf", &["--namespace", "http://e/"], "<!--out--><p id=x>&nbsp;One <b>two</b> three<!-- c -->four</p>")
            .ok();
    assert_graph(
        &graph,
        r#"@prefix : <http://e/> .
        _:html a :html; :children _:head, _:body; :children_count 2; :children_level 0; :text_content "One two threefour" .
        _:head a :head; :parent _:html; :children_count 0; :children_level 1; :children_position 0 .
        _:body a :body; :parent _:html; :children _:p; :children_count 1; :children_level 1; :children_position 1;
            :text_content "One two threefour" .
        _:p a :p; :parent _:body; :children _:b, _:c; :children_count 2; :children_level 2; :children_position 0;
            :id "x"; :text "One"; :text_content "One two threefour" .
        _:b a :b; :parent _:p; :children_count 0; :children_level 3; :children_position 0; :text "two"; :text_content "two" .
        _:c a :comment; :parent _:p; :children_count 0; :children_level 3; :children_position 1; :text "c"; :text_content "c" ."#,
    );
}

#[test]
fn names_are_valid_and_never_collide() {
    let page = r##"<body text=1 @text=2 a"b=3 a%22b=4 [x]=5 #=6 @click=7 xml:lang=8 é=9><comment>"##;
    parse_lines(run("dom2rdf", &[] as &[&str], page).ok()).unwrap();
    let names = select(
        "SELECT (STRAFTER(STR(?p), '#') AS ?n) { ?b a html:body; ?p ?v FILTER(DATATYPE(?v) = xsd:string) } ORDER BY ?v",
        page,
    );
    assert_eq!(names, "@text\n@@text\na%22b\na%2522b\n%5Bx%5D\n%23\n@click\nxml:lang\né\n");
    assert_eq!(select(r"ASK { ?e a html:\@comment FILTER NOT EXISTS { ?c a html:comment } }", page), "true\n");
}

#[test]
fn the_five_classic_queries_run_as_printed() {
    let page =
        "<script src=/a.js></script><script> var a </script><a class='x y' href=b><img src=c.png><img src=c.png></a>";
    for (query, answer) in [
        ("SELECT DISTINCT ?src { ?a rdf:type html:img. ?a html:src ?src. }", "c.png\n"),
        ("SELECT DISTINCT ?href { ?a rdf:type html:a. ?a html:href ?href. }", "b\n"),
        ("SELECT DISTINCT ?class { ?a html:class ?class. }", "x y\n"),
        ("SELECT ?text { ?a rdf:type html:script. ?a html:text ?text. }", "var a\n"),
        ("SELECT ?src { ?a rdf:type html:script. ?a html:src ?src. }", "/a.js\n"),
    ] {
        assert_eq!(select(query, page), answer);
        assert_eq!(run("sparql-lite", &["--to", "text", query], run("dom2rdf", &["-q"], page).ok()).ok(), answer);
    }
}

#[test]
fn windows_change_nothing_but_labels() {
    let page = format!("<div>{}</div>", "<p class=a>some <b>bold</b> text <!-- note --> </p>\n".repeat(200));
    let query = "SELECT ?p ?o { ?s ?p ?o FILTER(!isBlank(?o)) } ORDER BY ?p ?o";
    let answer = |window| run("sparql-lite", &[query], run("dom2rdf", &["--window", window], &page).ok()).ok();
    assert!(answer("1K") == answer("1M"));
}

#[test]
fn long_text_is_cut_and_reported() {
    let page = format!("<div>{}<p>last</p></div>", format!("<i>{}</i>", "é".repeat(800_000)).repeat(8));
    let query =
        "SELECT (STRLEN(?text) AS ?n) (COUNT(*) AS ?c) { ?e html:text_content ?text } GROUP BY ?text ORDER BY ?n";
    let outcome = run("sparql-lite", &["--dom", "--to", "text", query], page);
    assert!(outcome.stderr.contains("3 text-content-limit"), "{}", outcome.stderr);
    assert_eq!(outcome.ok(), "4\t1\n800000\t8\n2097152\t3\n");
}
