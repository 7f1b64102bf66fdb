//! SPARQL straight over the web.

use std::process::Stdio;

use crate::grddl::profile_page;
use crate::rdf::assert_graph;
use crate::server::{HTML, Server, TURTLE};
use crate::support::{self, Scratch};
use crate::xslt::{XML, soup, stylesheet, value_of};
use crate::{assert_holds, assert_lost, run};

const HOMEPAGE: &str = r##"<html><head profile="http://purl.org/NET/erdf/profile http://www.w3.org/2002/12/cal/hcal">
    <link rel="schema.foaf" href="http://xmlns.com/foaf/0.1/"></head>
    <div id="ada"><span class="foaf-name">Ada</span> writes <a rel="foaf-weblog" href="/blog">here</a>
    and will be at <a rel="foaf-interest" href="/soup-days">this</a>.</div>
    <p class="vevent"><a class="url summary" href="/soup-days">Soup Days</a>
    <abbr class="dtstart" title="2006-05-23">in May</abbr>"##;

fn ask(query: &str, more: &[&str]) -> String {
    run("sparql-lite", &[&[query, "--to", "text"], more].concat()).ok()
}

#[test]
fn a_homepage_answers_select_construct_and_describe() {
    let server = Server::of(&[("/", HTML, HOMEPAGE)]);
    let (home, blog) = (server.url("/"), server.url("/blog"));
    let pattern = format!("<{home}#ada> foaf:weblog ?blog");
    assert_eq!(ask(&format!("SELECT ?blog FROM <{home}> WHERE {{ {pattern} }}"), &[]), format!("{blog}\n"));
    assert_eq!(server.paths(), ["/"]);

    let join = "?me foaf:name ?name; foaf:interest ?url . ?event ical:url ?url; ical:summary ?what; ical:dtstart ?when";
    let expected = "Ada\tSoup Days\t2006-05-23\n";
    assert_eq!(ask(&format!("SELECT ?name ?what ?when FROM <{home}> {{ {join} }}"), &[]), expected);
    assert_eq!(ask(&format!("SELECT ?name ?what ?when {{ {join} }}"), &[&home]), expected);

    let graph = |query: String| run("sparql-lite", &[&query]).ok();
    let constructed = graph(format!("CONSTRUCT {{ <urn:s> <urn:p> ?blog }} FROM <{home}> {{ {pattern} }}"));
    assert_graph(&constructed, &format!("<urn:s> <urn:p> <{blog}> ."));
    assert_holds(&graph(format!("DESCRIBE <{home}#ada> FROM <{home}>")), "name> \"Ada\"");
}

#[test]
fn graphs_keep_their_names_and_their_blank_nodes() {
    let server = Server::of(&[("/a", TURTLE, "_:x <urn:p> 1 ."), ("/b", "text/plain", "_:x <urn:p> \"2\" .\n")]);
    let [a, b] = ["/a", "/b"].map(|path| server.url(path));
    assert_eq!(ask(&format!("SELECT (COUNT(DISTINCT ?s) AS ?n) FROM <{a}> FROM <{b}> {{ ?s ?p ?o }}"), &[]), "2\n");
    let named = format!("SELECT ?g ?o FROM <{a}> FROM NAMED <{b}> {{ GRAPH ?g {{ ?s ?p ?o }} }}");
    assert_eq!(ask(&named, &[]), format!("{b}\t2\n"));
    assert_lost(run("sparql-lite", &[&format!("ASK FROM <{}> {{}}", server.url("/none"))]), "404");
}

#[test]
fn with_inputs_a_graph_is_fetched_only_if_asked_for() {
    let server = Server::of(&[("/a", TURTLE, "<urn:s> <urn:p> 'web' ."), ("/b", TURTLE, "<urn:s> <urn:p> 'web' .")]);
    let [a, b] = ["/a", "/b"].map(|path| server.url(path));
    let quads = format!("<urn:s> <urn:p> \"local\" <{a}> .\n");
    let query = format!("SELECT ?o FROM <{a}> FROM <{b}> {{ ?s ?p ?o }} ORDER BY ?o");
    assert_lost(support::run("sparql-lite", &[&query], &quads), "--fetch gets it");
    assert!(server.requests().is_empty());
    assert_eq!(ask(&query, &["--fetch", &Scratch::new().file("a.nq", &quads)]), "local\nweb\n");
    assert_eq!(server.paths(), ["/b"]);
}

#[test]
fn an_idle_pipe_does_not_hold_up_a_query_from_a_url() {
    let server = Server::of(&[("/", TURTLE, "<urn:s> <urn:p> 1 .")]);
    let mut command = support::command("sparql-lite");
    command.arg(format!("SELECT ?s FROM <{}> {{ ?s ?p ?o }}", server.url("/")));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let pipe = child.stdin.take();
    std::thread::spawn(move || (std::thread::sleep(std::time::Duration::from_secs(20)), drop(pipe)));
    let output = child.wait_with_output().unwrap();
    assert_holds(&String::from_utf8_lossy(&output.stdout), "<urn:s>");
    assert_holds(&String::from_utf8_lossy(&output.stderr), "standard input was silent");
}

#[test]
#[ignore = "needs libxslt"]
fn each_tool_applies_stylesheets_only_when_the_rule_allows() {
    let sheet = stylesheet("", "title", &value_of("//h:title"));
    let page = soup(&[]).replace(crate::grddl::DATA_VIEW, "/profile");
    let server = Server::of(&[("/", HTML, &page), ("/profile", HTML, &profile_page("1.xsl")), ("/1.xsl", XML, &sheet)]);
    let scratch = Scratch::new();
    let (url, file, own) = (server.url("/"), scratch.file("page.html", &page), scratch.file("own.xsl", &sheet));
    let (query, host, map) =
        ("CONSTRUCT WHERE { ?s ?p ?o }", server.host(), format!("--map=https://www.w3.org/={own}"));
    let check = |tool, arguments: &[&str], is_applied: bool, profiles| {
        let before = server.hits("/profile");
        let output = run(tool, &[arguments, &["--base", &url, "--allow-host", &host, &map]].concat()).ok();
        assert_eq!(
            (output.contains("<urn:title>"), server.hits("/profile") - before),
            (is_applied, profiles),
            "{arguments:?}"
        );
    };
    check("html2rdf", &["-e", "grddl", &url], false, 0);
    check("html2rdf", &["--fetch", &url], false, 0);
    check("html2rdf", &["-e", "grddl", "--fetch", &file], true, 1);
    check("html2rdf", &["--transform", &own, "--fetch", &file], true, 0);
    check("sparql-lite", &[query, &url], true, 1);
    check("sparql-lite", &[query, "-e", "rdfa", &url], false, 0);
    check("sparql-lite", &[query, &file], false, 0);
    check("sparql-lite", &[query, "--fetch", &file], true, 1);
    check("sparql-lite", &[query, "--transform", &own, &file], true, 0);
}
