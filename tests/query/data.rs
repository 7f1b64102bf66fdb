//! What the data set is made of.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::{Scratch, command, run};
use crate::{PREFIX, ask, rows, sorted_rows};

const QUADS: &str = ":a :p 1 . :g { :a :p 1, 2 } :h { :a :p 2 . :b :q 3 }";
const CARD: &str = "<div class=vcard><span class=fn>Zed Example</span></div>";

#[test]
fn the_default_graph_is_a_set_union() {
    assert_eq!(rows("SELECT (COUNT(*) AS ?n) { ?s :p ?o }", QUADS), ["2"]);
    assert_eq!(rows("SELECT ?s { ?s :p ?o . ?s :p 2 }", QUADS), [":a", ":a"]);
    assert_eq!(sorted_rows("SELECT ?g ?o { GRAPH ?g { :a :p ?o } }", QUADS), [":g 1", ":g 2", ":h 2"]);
    assert_eq!(rows("SELECT ?g ?n { GRAPH ?g { SELECT (COUNT(*) AS ?n) { ?s :q ?o } } }", QUADS), [":g 0", ":h 1"]);
}

#[test]
fn from_picks_graphs_of_the_input_and_reports_a_missing_one() {
    assert_eq!(rows("SELECT ?o FROM :h { ?s ?p ?o }", QUADS), ["2", "3"]);
    assert_eq!(rows("SELECT ?g FROM :h FROM NAMED :g { GRAPH ?g {} }", QUADS), [":g"]);
    let outcome = ask("ASK FROM :nowhere { ?s ?p ?o }", &[], QUADS);
    assert!(outcome.status == 1 && outcome.stderr.contains("<http://e/nowhere>"), "{}", outcome.stderr);
}

#[test]
fn named_files_stay_out_of_the_default_graph() {
    let scratch = Scratch::new();
    let file = scratch.file("other.nt", "_:x <http://e/p> \"named\" .\n");
    let answer = |query: &str| ask(query, &["--named", &file, "--to", "text"], ":a :p 1 .").ok();
    assert_eq!(answer("SELECT ?o { ?s ?p ?o }"), "1\n");
    assert_eq!(answer("SELECT ?g ?o { GRAPH ?g { ?s ?p ?o } }"), format!("file://{file}\tnamed\n"));
    assert_eq!(answer(&format!("SELECT ?o FROM <file://{file}> {{ ?s ?p ?o }}")), "named\n");
}

#[test]
fn inputs_keep_their_blank_nodes_apart_unless_they_are_global() {
    let scratch = Scratch::new();
    let file = scratch.file("a.nt", format!("_:b <http://e/p> \"1\" .\n_:sl{} <http://e/p> \"1\" .\n", "0".repeat(32)));
    assert_eq!(run("sparql-lite", &["SELECT (COUNT(*) AS ?n) { ?s ?p ?o }", &file, &file], "").ok(), "?n\n3\n");
}

#[test]
fn a_bad_line_costs_only_itself() {
    let outcome = run("sparql-lite", &["SELECT ?o { ?s ?p ?o }"], "<http://e/a> <http://e/p> \"1\" .\n<oops\n");
    assert_eq!((outcome.status, outcome.text()), (1, "?o\n\"1\"\n"));
}

#[test]
fn stray_text_hides_neither_a_page_nor_rdf() {
    let names = |input: String| run("sparql-lite", &["--to", "text", "SELECT ?o { ?c vcard:fn ?o }"], input);
    for start in ["Warning: failed on line 3<br>\n", "Notice\n\nNotice\n", "Hello "] {
        assert_eq!(names(format!("{start}{CARD}")).ok(), "Zed Example\n");
    }
    for start in ["oops\noops\n", "<oops\n"] {
        let outcome = names(format!("{start}_:c <http://www.w3.org/2006/vcard/ns#fn> \"<b>Yan\" .\n"));
        assert_eq!((outcome.status, outcome.text()), (1, "<b>Yan\n"));
    }
}

#[test]
fn pages_and_rdf_mix_and_pyx_gives_the_same() {
    let scratch = Scratch::new();
    let page = scratch.file("site/card.html", CARD);
    scratch.file("site/more.nt", "_:c <http://www.w3.org/2006/vcard/ns#fn> \"Yan Example\" .\n");
    let query = "SELECT ?name { ?card vcard:fn ?name }";
    assert_eq!(
        run("sparql-lite", &["--to", "text", query, &scratch.path("site")], "").ok(),
        "Zed Example\nYan Example\n"
    );
    assert_eq!(run("sparql-lite", &["-e", "jsonld", query, &page], "").ok(), "?name\n");
    let all = "SELECT * { GRAPH ?g { ?s ?p ?o } }";
    assert_eq!(
        run("sparql-lite", &[all], run("pyx", &[&page], "").ok()).ok(),
        run("sparql-lite", &[all, &page], "").ok()
    );
}

#[test]
fn per_graph_answers_for_each_run_and_page() {
    let answer = |query| {
        ask(query, &["--per-graph"], ":g { :a :p 1, 2 } :h { :b :q 3 } :g { :a :p 1 }").ok().replace("http://e/", "")
    };
    assert_eq!(answer("SELECT (COUNT(*) AS ?n) { ?s :p ?o }"), "?graph\t?n\n<g>\t2\n<h>\t0\n<g>\t1\n");
    assert_eq!(answer("ASK { ?s :q ?o }"), "?graph\t?answer\n<g>\tfalse\n<h>\ttrue\n<g>\tfalse\n");
    assert_eq!(answer("CONSTRUCT { ?s :r ?s } { ?s :q ?o }"), "<b> <r> <b> <h> .\n");

    let hints = |data| ask("ASK { ?s :p ?o }", &["--per-graph"], data).stderr.contains("several runs");
    assert!(hints(":g { :a :p 1 } :h { :a :p 2 } :g { :a :p 3 }") && !hints(":g { :a :p 1 } :h { :a :p 2 }"));

    let flags = ["--per-graph", "--from", "html0", "--to", "text", "SELECT (COUNT(*) AS ?n) { ?card vcard:fn ?name }"];
    let counts = run("sparql-lite", &flags, format!("{CARD}\0<p>none\0{CARD}{CARD}")).ok();
    assert_eq!(counts.lines().map(|line| line.rsplit('\t').next().unwrap()).collect::<Vec<_>>(), ["1", "0", "2"]);

    let refused = ask("ASK {}", &["--per-graph"], ":a :p 1 .");
    assert!(refused.status == 2 && refused.stdout.is_empty() && refused.stderr.contains("no graphs"));
}

#[test]
fn an_empty_result_names_the_near_miss() {
    let data = ":a <http://xmlns.com/foaf/0.1/name> 'A' .";
    let outcome = ask("PREFIX foaf: <http://xmlns.com/foaf/0.1> SELECT ?n { ?s foaf:name ?n }", &[], data);
    assert!(
        outcome.stderr.contains("<http://xmlns.com/foaf/0.1name> (did you mean <http://xmlns.com/foaf/0.1/name>?)")
    );
    assert_eq!(ask("SELECT ?s { ?s foaf:name 'B' }", &[], data).stderr, "");
}

/// Each of these would hang if it waited for the end of its input.
#[test]
fn rows_come_and_limits_end_the_run_while_the_input_stalls() {
    for (query, first, ends) in [
        ("SELECT ?o { { ?s :q ?o } UNION { ?s :r ?o } }", "x", false),
        ("SELECT DISTINCT ?o { ?s :q ?o } LIMIT 1", "x", true),
        ("SELECT ?o { ?s :p/:q ?o } LIMIT 1", "x", true),
        ("ASK { :a :p+ ?b . ?b :q ?o }", "true", true),
    ] {
        let mut tool = command("sparql-lite");
        let mut child = tool
            .args(["--to", "text", &format!("{PREFIX}{query}")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take();
        stdin
            .as_mut()
            .unwrap()
            .write_all(b"<http://e/a> <http://e/p> <http://e/b> .\n<http://e/b> <http://e/q> \"x\" .\n")
            .unwrap();
        assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), first);
        drop(stdin.take_if(|_| !ends));
        assert!(child.wait().unwrap().success(), "{query}");
    }
}

#[test]
fn a_small_file_gives_what_a_pipe_does() {
    let scratch = Scratch::new();
    let trig = format!("{PREFIX}\n{QUADS}");
    for (name, data) in [("a.trig", trig.as_str()), ("a.html", CARD)] {
        for query in ["SELECT * { ?s ?p ?o } LIMIT 2", "ASK { ?s ?p ?o, ?other }", "SELECT * { GRAPH ?g { ?s ?p ?o } }"]
        {
            let flags = ["--base", "http://e/", query];
            let piped = run("sparql-lite", &flags, data).ok();
            assert_eq!(run("sparql-lite", &[&flags[..], &[&scratch.file(name, data)]].concat(), "").ok(), piped);
        }
    }
}

#[test]
fn a_folder_gives_the_same_rows_and_notes_for_any_workers() {
    let scratch = Scratch::new();
    for n in 0..30 {
        let (name, content) = match n % 10 {
            4 => ("css", "p { color: red }".to_owned()),
            9 => ("nt", format!("_:b <http://www.w3.org/2006/vcard/ns#fn> \"{n}\" .\n<oops\n")),
            _ => ("html", format!("{CARD}<p class=vcard lang=en_US><b class=fn>{n}</b><!--{}-->", " ".repeat(50_000))),
        };
        scratch.file(&format!("site/{n:02}.{name}"), content);
    }
    let answer = |jobs| {
        let (query, report) = ("SELECT * { ?card vcard:fn ?name }", scratch.path("report"));
        let flags = [query, &scratch.path("site"), "--base", "http://e/", "--report", &report, "-j", jobs];
        let outcome = run("sparql-lite", &flags, "");
        (outcome.status, outcome.text().to_owned(), std::fs::read_to_string(report).unwrap())
    };
    let alone = answer("1");
    assert_eq!((alone.0, alone.1.lines().count()), (1, 1 + 2 * 24 + 3));
    assert_eq!(answer("3"), alone);
}
