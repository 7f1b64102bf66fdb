//! JSON-LD contexts from the web.

use crate::server::{HTML, Reply, Server};
use crate::support::Scratch;
use crate::{assert_holds, run};

pub fn page(context: &str) -> String {
    format!(r#"<script type="application/ld+json">{{"@context": "{context}", "@id": "urn:s", "name": "Ada"}}</script>"#)
}

fn contexts() -> Server {
    Server::new(|request| match &*request.path {
        "/vocabulary" => Reply::ok(HTML, "").with("Link", r#"</c/outer>; rel="alternate"; type="application/ld+json""#),
        "/c/outer" => Reply::ok("application/ld+json", r#"{"@context": ["inner"]}"#),
        _ => Reply::ok("application/json", "\u{FEFF}{\"@context\": {\"name\": \"urn:name\"}}"),
    })
}

#[test]
fn fetch_loads_each_unknown_context_once() {
    let (server, scratch) = (contexts(), Scratch::new());
    (0..10).for_each(|number| drop(scratch.file(&format!("{number}.html"), page(&server.url("/vocabulary")))));
    let extract = |more: &[&str]| run("html2rdf", &[&[&*scratch.path("")], more].concat());
    assert_eq!(extract(&["--allow-host", &server.host()]).ok(), "");
    assert_eq!(extract(&["--fetch"]).ok(), "");
    assert!(server.requests().is_empty());
    assert_eq!(extract(&["--fetch", "--allow-host", &server.host()]).ok(), "<urn:s> <urn:name> \"Ada\" .\n".repeat(10));
    assert_eq!(server.paths(), ["/vocabulary", "/c/outer", "/c/inner"]);
}

#[test]
fn a_context_is_never_a_local_file() {
    let scratch = Scratch::new();
    scratch.file("context.json", r#"{"@context": {"name": "urn:name"}}"#);
    let outcome =
        run("html2rdf", &["--fetch", "--report", &scratch.path("r"), &scratch.file("a.html", page("context.json"))]);
    assert_eq!(outcome.ok(), "");
    assert_holds(&std::fs::read_to_string(scratch.path("r")).unwrap(), "only http and https");
}

#[test]
fn a_context_past_the_limit_is_not_loaded() {
    let server = Server::new(|request| {
        let context = r#"{"@context": {"name": "urn:name"}}"#;
        let size: usize = request.path[1..].parse().unwrap();
        Reply::ok("application/json", context.to_owned() + &" ".repeat(size - context.len()))
    });
    let scratch = Scratch::new();
    let extract = |size: usize| {
        let page = scratch.file("a.html", page(&server.url(&format!("/{size}"))));
        run("html2rdf", &["--fetch", "--allow-host", &server.host(), "--report", &scratch.path("r"), &page]).ok()
    };
    assert_holds(&extract(2 << 20), "<urn:name>");
    assert_eq!(extract((2 << 20) + 1), "");
    assert_holds(&std::fs::read_to_string(scratch.path("r")).unwrap(), "context-size-limit");
}
