//! The SPARQL 1.1 Protocol.

use crate::site::{HTML, Server, TURTLE};
use crate::support::{Scratch, run};
use crate::{PAGE, Soupd, encode, sparql};

const DATA: &str = "<urn:x:a> <urn:x:name> \"Ad\u{e4}\" <urn:x:one> .\n<urn:x:b> <urn:x:name> \"Bram\" <urn:x:two> .\n";
const NAMES: &str = "SELECT ?name { ?s <urn:x:name> ?name } ORDER BY ?name";
const COPY: &str = "CONSTRUCT WHERE { ?s ?p ?o }";
const FORM: &str = "Content-Type: application/x-www-form-urlencoded";
const DIRECT: &str = "Content-Type: application/sparql-query";

fn with_data(arguments: &[&str]) -> (Soupd, String, Scratch) {
    let scratch = Scratch::new();
    let data = scratch.file("data.nq", DATA);
    (Soupd::new(&[&[&*data], arguments].concat()), data, scratch)
}

/// The answer as bare values.
fn values(soupd: &Soupd, query: &str, parameters: &str) -> String {
    soupd.get(&format!("{}&to=text&{parameters}", sparql(query))).ok()
}

#[test]
fn a_query_comes_in_three_ways() {
    let (soupd, data, _scratch) = with_data(&[]);
    let query = "SELECT ?s { ?s ?p 'Ad\u{e4}' FILTER(1 + 1 = 2) }";
    let expected = run("sparql-lite", &["--to", "json", query, &data], "").ok();
    assert!(expected.contains("urn:x:a"));
    assert_eq!(soupd.get(&sparql(query)).ok(), expected);
    assert_eq!(soupd.ask("POST /sparql", &[FORM], format!("query={}", encode(query))).ok(), expected);
    assert_eq!(soupd.ask("POST /sparql", &[DIRECT], query).ok(), expected);
    assert_eq!(soupd.ask("POST /sparql", &[DIRECT], format!("\u{FEFF}{query}\r\n")).ok(), expected);
}

#[test]
fn formats_are_negotiated() {
    let (soupd, data, _scratch) = with_data(&[]);
    let (json, xml) = ("application/sparql-results+json", "application/sparql-results+xml");
    let cases = [
        (NAMES, "*/*", "json", json),
        (NAMES, "application/json", "json", json),
        (NAMES, "Application/SPARQL-Results+XML", "xml", xml),
        (NAMES, "text/csv;q=0.5, text/tab-separated-values", "tsv", "text/tab-separated-values"),
        (NAMES, "*/*, text/csv; charset=utf-8", "csv", "text/csv"),
        (NAMES, "application/sparql-results+json;q=0, */*", "xml", xml),
        (NAMES, "text/*", "csv", "text/csv"),
        (NAMES, "text/html, image/gif, *; q=.2, */*; q=.2", "json", json),
        ("ASK {}", xml, "xml", xml),
        (COPY, "*/*", "ttl", "text/turtle"),
        (COPY, "application/sparql-results+json, application/n-triples;q=0.1", "nt", "application/n-triples"),
        ("DESCRIBE <urn:x:a>", "application/rdf+xml", "rdfxml", "application/rdf+xml"),
    ];
    for (query, accept, format, media_type) in cases {
        let answer = soupd.ask(&format!("GET {}", sparql(query)), &[&format!("Accept: {accept}")], "");
        assert_eq!(answer.ok(), run("sparql-lite", &["--to", format, query, &data], "").ok(), "{accept}");
        assert_eq!(answer.field("content-type"), format!("{media_type}; charset=utf-8"));
        assert_eq!(answer.field("vary"), "accept");
    }
    let named = soupd.get(&format!("{}&format=csv&output=csv&results=text/csv", sparql(NAMES)));
    assert_eq!(named.field("content-type"), "text/csv; charset=utf-8");
    soupd.ask(&format!("GET {}", sparql(NAMES)), &["Accept: text/turtle"], "").fails(406, json);
    soupd.ask(&format!("GET {}", sparql(COPY)), &["Accept: text/csv"], "").fails(406, "text/turtle");
}

#[test]
fn wrong_requests_get_their_status() {
    let (soupd, ask) = (Soupd::new(&[]), sparql("ASK {}"));
    soupd.get("/sparql").fails(400, "exactly one query");
    soupd.get(&format!("{ask}&query=ASK")).fails(400, "more than once");
    soupd.ask(&format!("POST {ask}"), &[DIRECT], "ASK {}").fails(400, "exactly one query");
    soupd.get(&sparql("SELECT ?a {\n ?a ?b }")).fails(400, "line 2");
    soupd.get(&sparql("SELECT * { SERVICE <http://127.0.0.1:9/> { ?s ?p ?o } }")).fails(400, "SERVICE");
    soupd.get(&format!("{ask}&to=ttl")).fails(400, "give no graph");
    soupd.get(&format!("{ask}&default-graph-uri=a+b")).fails(400, "not an IRI");
    soupd.get(&format!("{ask}&named-graph-uri=urn:x:none")).fails(403, "not a graph here");
    soupd.ask("POST /sparql", &[FORM], "update=CLEAR+ALL").fails(400, "no updates");
    soupd.ask("POST /sparql", &["Content-Type: application/sparql-update"], "CLEAR ALL").fails(415, "no updates");
    soupd.ask("POST /sparql", &["Content-Type: text/plain"], "ASK {}").fails(415, "application/sparql-query");
    soupd.ask("POST /sparql", &[&format!("{DIRECT}; charset=UTF-16")], "ASK {}").fails(415, "UTF-8");
    soupd.ask("POST /sparql", &[DIRECT], b"ASK { ?s ?p '\xFF' }").fails(400, "UTF-8");
    soupd.post("/sparql", "ASK {}").fails(415, "application/sparql-query");
    soupd.ask(&format!("PUT {ask}"), &[], "").fails(405, "GET");
}

#[test]
fn graphs_are_picked_from_the_default_data() {
    let scratch = Scratch::new();
    let named = scratch.file("named.nt", "<urn:x:c> <urn:x:name> \"Cleo\" .\n");
    let (soupd, _, _scratch) = with_data(&["--named", &named]);
    let from = |graph: &str| NAMES.replace("{", &format!("FROM <{graph}> {{"));
    assert_eq!(values(&soupd, NAMES, ""), "Ad\u{e4}\nBram\n");
    assert_eq!(values(&soupd, NAMES, "default-graph-uri="), "Ad\u{e4}\nBram\n");
    assert_eq!(values(&soupd, &from("urn:x:two"), ""), "Bram\n");
    assert_eq!(values(&soupd, &from(&format!("file://{named}")), ""), "Cleo\n");
    assert_eq!(values(&soupd, &from("urn:x:two"), "default-graph-uri=urn:x:one"), "Ad\u{e4}\n");
    assert_eq!(values(&soupd, &from("urn:x:two"), "named-graph-uri=urn:x:one"), "");
    assert_eq!(values(&soupd, "SELECT ?g { GRAPH ?g { ?s ?p ?o } }", "named-graph-uri=urn:x:two"), "urn:x:two\n");
    let direct = soupd.ask("POST /sparql?to=text&default-graph-uri=urn:x:two", &[DIRECT], NAMES);
    assert_eq!(direct.ok(), "Bram\n");
}

#[test]
fn other_graphs_are_fetched() {
    let site = Server::of(&[
        ("/page", HTML, PAGE),
        ("/dov", TURTLE, "<#me> <urn:x:name> 'Dov' ."),
        ("/bad", TURTLE, "<a> oops ."),
    ]);
    let (host, scratch) = (site.host(), Scratch::new());
    let data = scratch.file("data.nq", format!("{DATA}<urn:x:e> <urn:x:name> \"Edda\" <http://{host}/kept> .\n"));
    let soupd = Soupd::online(&["--allow-host", &host, &data]);
    assert_eq!(values(&soupd, NAMES, &format!("default-graph-uri=http://{host}/kept")), "Edda\n");
    assert!(site.requests().is_empty());

    let cards = format!("SELECT ?name FROM <http://{host}/page> {{ ?card vcard:fn ?name }}");
    assert_eq!(values(&soupd, &cards, ""), "Ada Example\n");
    assert_eq!(values(&soupd, NAMES, &format!("url=http://{host}/dov")), "Dov\n");
    let both = format!("default-graph-uri=http://{host}/dov&default-graph-uri=urn:x:two");
    assert_eq!(values(&soupd, NAMES, &both), "Bram\nDov\n");
    let named = values(&soupd, "SELECT ?g ?s { GRAPH ?g { ?s ?p ?o } }", &format!("named-graph-uri=http://{host}/dov"));
    assert_eq!(named, format!("http://{host}/dov\thttp://{host}/dov#me\n"));
    soupd.get(&format!("{}&default-graph-uri=http://{host}/none", sparql(NAMES))).fails(502, "404");
    soupd.get(&format!("{}&default-graph-uri=http://{host}/bad", sparql(NAMES))).fails(422, "/bad:1");
    let graphs: String = (0..33).map(|number| format!("&named-graph-uri=http://{host}/dov%23{number}")).collect();
    soupd.get(&(sparql(NAMES) + &graphs)).fails(400, "graph-limit");
}

#[test]
fn a_body_can_be_the_data() {
    let (soupd, _, _scratch) = with_data(&[]);
    let ask = |query: &str, parameters: &str, media_type: &str, body: &str| {
        let line = format!("POST {}&to=text&{parameters}", sparql(query));
        soupd.ask(&line, &[&format!("Content-Type: {media_type}")], body).ok()
    };
    assert_eq!(ask("SELECT ?name { [] a schema:Event; schema:name ?name }", "", HTML, PAGE), "Gala\n");
    assert_eq!(ask("SELECT ?src { [] html:src ?src }", "dom", HTML, "a <img src=urn:x:i>"), "urn:x:i\n");
    assert_eq!(ask(NAMES, "", TURTLE, "[] <urn:x:name> 'Finn' ."), "Finn\n");
    let quads = DATA.replace("Bram", "Gus");
    assert_eq!(ask(NAMES, "default-graph-uri=urn:x:two", "application/n-quads", &quads), "Gus\n");
}

#[test]
fn a_bad_line_in_the_default_data_is_never_silent() {
    let scratch = Scratch::new();
    let data = scratch.file("data.nq", format!("{DATA}<urn:x:c> oops .\n"));
    let soupd = Soupd::new(&[&data]);
    for parameters in ["", "&default-graph-uri=urn:x:one"] {
        let answer = soupd.get(&(sparql(NAMES) + parameters));
        answer.fails(500, "lost: 1 ");
        assert!(!answer.text().contains("data.nq"));
    }
    let answer = Soupd::new(&[&data, "--partial"]).get(&sparql(NAMES));
    assert!(answer.ok().contains("Bram") && answer.field("soupline-report").contains(";loss=1"));
}

#[test]
fn grddl_looks_up_the_profile_of_a_fetched_page() {
    let site = Server::of(&[("/page", HTML, "<head profile=/profile>"), ("/profile", HTML, "<title>Profile</title>")]);
    let soupd = Soupd::online(&["--allow-host", &site.host()]);
    values(&soupd, NAMES, &format!("default-graph-uri={}", site.url("/page")));
    assert_eq!(site.paths(), ["/page", "/profile"]);
}
