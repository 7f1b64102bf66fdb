//! GRDDL over the web, as far as it needs no libxslt.

use crate::rdf::assert_graph;
use crate::server::{HTML, RDF_XML, Server, TURTLE};
use crate::support::Scratch;
use crate::{assert_holds, run};

pub const DATA_VIEW: &str = "http://www.w3.org/2003/g/data-view";
const DUBLIN_CORE: &str = "http://www.w3.org/2000/06/dc-extract/dc-extract.xsl";
const TITLE: &str = "<http://purl.org/dc/elements/1.1/title> \"Soup\"";

fn page(profiles: &str) -> String {
    format!("<head profile='{profiles}'><meta name=DC.title content=Soup>")
}

/// A profile's page, which names `transformation` by way of the built-in `glean-profile`.
pub fn profile_page(transformation: &str) -> String {
    format!(
        "<head profile={DATA_VIEW}><link rel=transformation href=https://www.w3.org/2003/g/glean-profile></head>\
         <a rel=profileTransformation href='{transformation}'>"
    )
}

/// Runs `grddl-links --apply`. Should a well-known URL ever be asked for, it is missing from an empty folder.
pub fn apply(arguments: &[&str]) -> crate::support::Outcome {
    let empty = Scratch::new();
    let maps = ["http://www.w3.org/", "https://www.w3.org/"].map(|host| format!("--map={host}={}", empty.path("")));
    run("grddl-links", &[&["--apply", &maps[0], &maps[1]], arguments].concat())
}

#[test]
fn profiles_are_read_for_a_named_page_or_with_fetch() {
    let server =
        Server::of(&[("/page", HTML, &page("/profile /none")), ("/profile", HTML, &profile_page(DUBLIN_CORE))]);
    let outcome = apply(&[&server.url("/page")]);
    assert_holds(&outcome.stderr, "1 unreadable-profile");
    assert_holds(&outcome.ok(), TITLE);

    let scratch = Scratch::new();
    (0..20).for_each(|number| drop(scratch.file(&format!("{number}.html"), page("/profile"))));
    let local = ["-j4", "--base", &server.url("/"), "--allow-host", &server.host(), &scratch.path("")];
    assert_eq!(apply(&local).ok(), "");
    assert_eq!(server.hits("/profile"), 1);
    assert_eq!(apply(&[&local[..], &["--fetch"]].concat()).ok().matches(TITLE).count(), 20);
    assert_eq!(server.hits("/profile"), 2);
}

#[test]
fn a_named_archive_does_not_vouch_for_its_pages() {
    let scratch = Scratch::new();
    let inner = Server::of(&[("/profile", HTML, &profile_page(DUBLIN_CORE))]);
    let pyx = run("pyx", &["--base", &inner.url("/page"), &scratch.file("a.html", page("/profile"))]).ok();
    let server = Server::of(&[("/pages.pyx", "text/plain", &pyx)]);
    assert_eq!(apply(&["--allow-host", &inner.host(), &server.url("/pages.pyx")]).ok(), "");
    assert_holds(&apply(&["--fetch", &server.url("/pages.pyx")]).stderr, "1 unreadable-profile");
    assert!(inner.requests().is_empty());
}

#[test]
fn a_declaration_must_be_about_the_profile_itself() {
    let declare = |subject, property| format!("<{subject}> <{DATA_VIEW}#{property}Transformation> <{DUBLIN_CORE}> .");
    for (subject, property, counts) in [("", "profile", true), ("other", "profile", false), ("", "namespace", false)] {
        let server =
            Server::of(&[("/page", HTML, &page("/profile")), ("/profile", TURTLE, &declare(subject, property))]);
        assert_eq!(apply(&[&server.url("/page")]).ok().contains(TITLE), counts, "{subject} {property}");
    }
}

#[test]
fn loops_and_endless_chains_of_profiles_end() {
    let looped = profile_page(DUBLIN_CORE).replace(DATA_VIEW, &format!("'/a /b {DATA_VIEW}'"));
    let server = Server::of(&[("/page", HTML, &page("/a")), ("/a", HTML, &looped), ("/b", HTML, &page("/a /b /page"))]);
    assert_holds(&apply(&[&server.url("/page")]).ok(), TITLE);
    assert!(server.requests().len() < 8);

    let server = Server::new(|request| crate::server::Reply::ok(HTML, page(&format!("{0}a {0}b", request.path))));
    assert_holds(&apply(&[&server.url("/")]).stderr, "grddl-limit");
    assert_eq!(server.requests().len(), 1 + 2 * 17);
}

#[test]
fn rdf_xml_is_its_own_result() {
    let rdf = "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns:u='urn:' xml:base='http://b.invalid/'>\
        <r:Description r:about='s'><u:p><u:T/></u:p></r:Description></r:RDF>";
    let server = Server::of(&[("/", RDF_XML, rdf)]);
    assert_graph(&apply(&[&server.url("/")]).ok(), "<http://b.invalid/s> <urn:p> [ a <urn:T> ] .");
}

#[test]
fn the_root_attribute_counts_in_xhtml_that_is_served_as_html() {
    let page =
        format!("<html xmlns:g='{DATA_VIEW}#' g:transformation='{DUBLIN_CORE}'><meta name=DC.title content=Soup>");
    let server = Server::of(&[("/", HTML, &page)]);
    assert_holds(&apply(&[&server.url("/")]).ok(), TITLE);
    assert_eq!(
        run("grddl-links", &[&server.url("/")]).ok(),
        format!("{}\ttransformation\t{DUBLIN_CORE}\n", server.url("/"))
    );
}
