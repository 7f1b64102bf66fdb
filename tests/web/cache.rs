//! `--cache`, `--offline` and `--map`.

use std::fs;

use crate::fetch::CARD;
use crate::server::{HTML, Reply, Server, TURTLE};
use crate::support::Scratch;
use crate::{assert_holds, assert_lost, run};

#[test]
fn the_cache_asks_whether_a_document_has_changed() {
    const DATE: &str = "Mon, 29 Mar 2004 10:00:00 GMT";
    let server = Server::new(|request| match (&*request.path, request.repeat) {
        ("/old", _) => Reply::redirect("/page"),
        (_, 0) => Reply::ok(HTML, "<p>one").with("ETag", "\"1\"").with("Last-Modified", DATE),
        (_, 1) => Reply::status(304),
        _ => Reply::ok(HTML, "<p>two"),
    });
    let scratch = Scratch::new();
    let (cache, url) = (scratch.path("new/cache"), server.url("/old"));
    let fetch = |more: &[&str]| run("pyx", &[&["--cache", &cache, &url], more].concat());
    assert_lost(fetch(&["--offline"]), "not in the cache");
    assert!(server.requests().is_empty());

    let first = fetch(&[]).ok();
    assert_eq!(fetch(&[]).ok(), first);
    let request = server.requests().pop().unwrap();
    assert_eq!((request.header("if-none-match"), request.header("if-modified-since")), (Some("\"1\""), Some(DATE)));
    assert_eq!(fetch(&["--offline"]).ok(), first);
    assert_eq!(server.requests().len(), 4);

    assert_holds(&fetch(&[]).ok(), "-two");
    assert_holds(&fetch(&["--offline"]).ok(), "-two");

    for entry in fs::read_dir(format!("{cache}/127.0.0.1_{}", server.port)).unwrap() {
        let path = entry.unwrap().path();
        fs::write(&path, fs::read_to_string(&path).unwrap().replace("\"soupline-cache\":1", "\"soupline-cache\":2"))
            .unwrap();
    }
    assert_lost(fetch(&["--offline"]), "not in the cache");
}

#[test]
fn half_a_body_is_not_kept() {
    let server = Server::new(|_| Reply::raw(|out| write!(out, "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n<p>half")));
    let scratch = Scratch::new();
    assert_lost(run("pyx", &["--cache", &scratch.path("c"), &server.url("/")]), "broke");
    assert_lost(run("pyx", &["--cache", &scratch.path("c"), "--offline", &server.url("/")]), "not in the cache");
}

#[test]
fn a_copy_of_another_variant_is_not_confirmed() {
    let server = Server::new(|request| match request.header("accept").unwrap().starts_with(HTML) {
        _ if request.header("if-none-match").is_some() => Reply::status(304),
        true => Reply::ok(HTML, CARD).with("Vary", "Accept").with("ETag", "\"1\""),
        false => Reply::ok(TURTLE, "<urn:s> <urn:p> 1 ."),
    });
    let scratch = Scratch::new();
    run("pyx", &["--cache", &scratch.path("c"), &server.url("/")]).ok();
    assert_holds(&run("ntmerge", &["--cache", &scratch.path("c"), &server.url("/")]).ok(), "<urn:s>");
}

#[test]
fn a_mapped_prefix_is_read_from_its_folder_alone() {
    let scratch = Scratch::new();
    scratch.file("site/a b/index.html", CARD);
    scratch.file("site/data.ttl", "<s> <urn:p> 1 .");
    scratch.file("secret.html", "<p>secret");
    let special = format!("http://site.invalid/in/data?v=2={}", scratch.file("two.ttl", "<urn:two> <urn:p> 1 ."));
    let folder = format!("http://site.invalid/in={}", scratch.path("site"));
    let fetch = |tool, url| run(tool, &["--offline", "--map", &folder, "--map", &special, url]);
    assert_holds(&fetch("mf2rdf", "http://site.invalid/in/a%20b/").ok(), "<http://site.invalid/in/a%20b/me>");
    assert_holds(&fetch("ntmerge", "http://site.invalid/in/data").ok(), "<http://site.invalid/in/s>");
    assert_holds(&fetch("ntmerge", "http://site.invalid/in/data?v=2").ok(), "<urn:two>");
    assert_lost(fetch("pyx", "http://site.invalid/in/none"), "does not exist");
    assert_lost(fetch("pyx", "http://site.invalid/indata.ttl"), "not in the cache");
    assert_lost(fetch("pyx", "http://site.invalid/in/..%2Fsecret.html"), "leads out of the folder");
    assert_lost(fetch("pyx", "http://site.invalid/in/%2e%2e/secret.html"), "not in the cache");
    assert_eq!(run("pyx", &["--map", "http://site.invalid/=/no/such/folder"]).status, 2);
}
