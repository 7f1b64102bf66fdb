//! What the scutter follows, writes and reports.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::rdf::parse_lines;
use crate::server::{HTML, RDF_XML, Reply, Server, TURTLE};
use crate::support::{Outcome, Scratch};
use crate::{assert_holds, assert_lost, run};

pub const SEE_ALSO: &str = "http://www.w3.org/2000/01/rdf-schema#seeAlso";

pub fn scutter(arguments: &[&str]) -> Outcome {
    run("scutter", &[&["--delay", "0"], arguments].concat())
}

/// The kinds of note on each path, from a `--report` file.
pub fn fates(report: &str, server: &Server) -> BTreeMap<String, String> {
    let mut fates = BTreeMap::<_, String>::new();
    for line in fs::read_to_string(report).unwrap().lines() {
        let note: serde_json::Value = serde_json::from_str(line).unwrap();
        if let Some(path) = note["source"].as_str().unwrap().strip_prefix(&server.url("")) {
            let kinds = fates.entry(path.to_owned()).or_default();
            *kinds = format!("{kinds} {}", note["kind"].as_str().unwrap()).trim().to_owned();
        }
    }
    fates
}

/// `/N` links to `/2N` and `/2N+1`, up to `/last`.
pub fn tree(path: &str, last: u32) -> Reply {
    let Ok(number) = path[1..].parse::<u32>() else { return Reply::status(404) };
    let children = [2 * number, 2 * number + 1].into_iter().filter(|&child| child <= last);
    let links: String = children.map(|child| format!("<> <{SEE_ALSO}> <{child}#it>, <1> .\n")).collect();
    Reply::ok(TURTLE, format!("[] <urn:number> {number} .\n{links}"))
}

/// Serves examples/planet as its own server does.
fn planet() -> Server {
    Server::new(|request| {
        let site = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/planet/site");
        let path = site.join(&request.path[1..]).join(if request.path.ends_with('/') { "index.html" } else { "" });
        let path = path.components().as_path();
        match (fs::read(path), fs::read_to_string(path.with_added_extension("moved"))) {
            (Ok(body), _) => Reply::ok(if request.path.ends_with('/') { HTML } else { RDF_XML }, body),
            (_, Ok(target)) => Reply::redirect(target.trim()),
            _ => Reply::status(404),
        }
    })
}

#[test]
fn the_example_planet_has_each_fault_of_the_census() {
    let (server, scratch) = (planet(), Scratch::new());
    let (report, augmented) = (scratch.path("report"), scratch.path("more.nt"));
    let outcome = scutter(&["--report", &report, "--augmented", &augmented, &server.url("/blogroll.rdf")]);
    assert_holds(
        &outcome.stderr,
        "census: 18 documents read, 5 pages with RDF links, 5 FOAF files, 1 404s, 1 feeds that moved, \
         1 XML broken by encoding, 1 RSS 2.0 behind an RDF link, 1 Atom behind an RDF link, 1 RDF that is not RSS",
    );
    let quads = outcome.ok();
    parse_lines(&quads).unwrap();

    let fates = fates(&report, &server);
    for path in server.paths().iter().filter(|path| *path != "/robots.txt") {
        assert!(fates.contains_key(path) && server.hits(path) == 1, "{path}");
    }
    for (path, fate) in [
        ("/bram/index.rdf", "moved"),
        ("/cleo/index.rdf", "broken-encoding"),
        ("/cleo/foaf.rdf", "fetched"),
        ("/edda/foaf.rdf", "not-found"),
        ("/ada/private/contacts.rdf", "disallowed-by-robots"),
    ] {
        assert_eq!(fates[path], fate, "{path}");
    }
    assert!(!quads.contains("Cleo writes"), "the broken feed gave triples");
    assert_holds(&quads, &format!("\"Edda Example\" <{}> .", server.url("/edda/")));

    let augmented = fs::read_to_string(augmented).unwrap();
    let own = quads.lines().filter(|line| line.ends_with(&format!("<{}> .", server.url("/blogroll.rdf")))).count();
    let added: Vec<_> = augmented.lines().skip(own).map(|line| line.replace(&server.url(""), "")).collect();
    let expected =
        ["ada", "bram", "cleo", "dov", "edda"].map(|name| format!("</{name}/> <{SEE_ALSO}> </{name}/foaf.rdf> ."));
    assert_eq!(added, expected);
}

#[test]
fn a_document_speaks_only_for_itself() {
    let label = "_:sl00000000000000000000000000000000";
    let body = format!("_:a <urn:p> {label} <urn:forged> .\n");
    let server = Server::of(&[("/a", "application/n-quads", &body), ("/b", "application/n-quads", &body)]);
    let quads = scutter(&[&server.url("/a"), &server.url("/b")]).ok();
    let mut labels: Vec<_> = quads.split(' ').flat_map(str::lines).filter(|term| term.starts_with("_:")).collect();
    labels.sort_unstable();
    labels.dedup();
    assert!(labels.len() == 4 && !labels.contains(&label) && !quads.contains("forged"), "{quads}");
}

#[test]
fn a_broken_document_gives_nothing_and_stops_nothing() {
    let start = format!("<> <{SEE_ALSO}> <turtle>, <xml>, <cut>, <big>, <image>, <loop>, <denied>, <good> .");
    let server = Server::new(move |request| match &*request.path {
        "/" => Reply::ok(TURTLE, &start),
        "/turtle" => Reply::ok(TURTLE, format!("<urn:half> <{SEE_ALSO}> <hidden> .\n<urn:s> oops .")),
        "/xml" => Reply::ok(
            RDF_XML,
            "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#'><r:Bag r:about='urn:half'/><a></r:RDF>",
        ),
        "/cut" => {
            Reply::raw(|out| write!(out, "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n<urn:half> <urn:p> <urn:o> .\n"))
        }
        "/big" => Reply::ok(TURTLE, "<urn:half> <urn:p> <urn:o> .\n".repeat(999)),
        "/image" => Reply::ok("image/png", b"\x89PNG\r\n\x1A\n"),
        "/loop" => Reply::redirect("/pool"),
        "/pool" => Reply::redirect("/loop"),
        "/denied" => Reply::status(403),
        "/good" => Reply::ok(TURTLE, "<urn:whole> <urn:p> 1 ."),
        _ => Reply::status(404),
    });
    let scratch = Scratch::new();
    let quads = scutter(&["--max-download", "9K", "--report", &scratch.path("r"), &server.url("/")]).ok();
    assert!(quads.contains("urn:whole") && !quads.contains("urn:half"), "{quads}");
    let expected = [
        ("/", "fetched"),
        ("/big", "download-size-limit"),
        ("/cut", "unreachable"),
        ("/denied", "http-error"),
        ("/good", "fetched"),
        ("/image", "other-document"),
        ("/loop", "moved"),
        ("/pool", "redirect-limit"),
        ("/turtle", "broken-document"),
        ("/xml", "broken-document"),
    ];
    assert_eq!(fates(&scratch.path("r"), &server), expected.map(|(path, fate)| (path.into(), fate.into())).into());
    assert_lost(scutter(&[&server.url("/missing")]), "404");
}

#[test]
fn depth_pages_and_allowances_bound_a_crawl() {
    let count = |arguments: &[&str], note| {
        let server = Server::new(|request| tree(&request.path, 200));
        let arguments: Vec<_> = arguments.iter().map(|argument| argument.replace("ORIGIN", &server.url(""))).collect();
        let outcome = scutter(&arguments.iter().map(String::as_str).collect::<Vec<_>>());
        assert_holds(&outcome.stderr, note);
        assert_eq!(outcome.ok().matches("urn:number").count(), server.requests().len() - 1);
        server.requests().len() - 1
    };
    assert_eq!(count(&["ORIGIN/1"], "64 crawl-depth-limit"), 63);
    assert_eq!(count(&["--depth", "0", "ORIGIN/1"], "2 crawl-depth-limit"), 1);
    assert_eq!(count(&["--depth", "99", "ORIGIN/1", "ORIGIN/1#again"], "200 documents read"), 200);
    assert_eq!(count(&["--max-pages", "10", "ORIGIN/1"], "11 crawl-page-limit"), 10);
    assert_eq!(count(&["--allow", "ORIGIN/2", "ORIGIN/1"], "3 not-allowed"), 2);
}

#[test]
fn a_start_file_may_be_rdf_opml_or_a_list() {
    let feed = "<rss version='2.0'><channel><image><link>/no</link></image><link> /site </link></channel></rss>";
    let page = "<base href=/people/><link rel=meta type=application/rdf+xml href=me>";
    let server =
        Server::of(&[("/feed", HTML, feed), ("/site", HTML, page), ("/people/me", TURTLE, "<urn:me> <urn:p> 1 .")]);
    let (scratch, url) = (Scratch::new(), server.url("/feed"));
    for (name, content, owners) in [
        ("roll.ttl", format!("<urn:a> <{SEE_ALSO}> <{url}> . <urn:b> <{SEE_ALSO}> <{url}> ."), &["urn:a", "urn:b"][..]),
        (
            "roll.opml",
            format!("<opml><body><outline text='A' htmlUrl='urn:a' xmlUrl='{url}'/></body></opml>"),
            &["urn:a"],
        ),
        ("urls.txt", format!("\u{FEFF}# feeds\r\n\r\n {url}\r\n"), &[&*url]),
    ] {
        assert_holds(
            &scutter(&["--augmented", &scratch.path("more.nt"), &scratch.file(name, content)]).ok(),
            "<urn:me>",
        );
        for owner in owners {
            let line = format!("<{owner}> <{SEE_ALSO}> <{}> .", server.url("/people/me"));
            assert_holds(&fs::read_to_string(scratch.path("more.nt")).unwrap(), &line);
        }
    }
    assert_lost(scutter(&[&scratch.file("bad.txt", "no url\n")]), "bad.txt:1: not an http URL");
}

#[test]
fn a_url_past_the_limit_is_noted_and_the_rest_goes_on() {
    let long = "a".repeat(8 << 10);
    let server = Server::of(&[("/", TURTLE, &format!("<> <{SEE_ALSO}> <{long}>, <short> ."))]);
    let list = format!("{}\n{}", server.url(&format!("/{long}")), server.url("/"));
    let outcome = scutter(&[&Scratch::new().file("urls.txt", list)]);
    assert_holds(&outcome.stderr, "1 crawl-url-limit");
    assert_lost(outcome, "urls.txt:1: crawl-url-limit");
    assert_eq!(server.paths(), ["/robots.txt", "/", "/short"]);
}

#[test]
fn a_channel_is_found_behind_any_number_of_items() {
    let items: String = (0..10_001).map(|number| format!("<i{number}> :link '/item' .\n")).collect();
    let feed = format!("@prefix : <http://purl.org/rss/1.0/> .\n{items}<> a :channel; :link '/site' .");
    let server = Server::of(&[("/", TURTLE, &feed)]);
    scutter(&[&server.url("/")]).ok();
    assert_eq!(server.paths(), ["/robots.txt", "/", "/site"]);
}

#[test]
fn trouble_with_tmpdir_is_not_blamed_on_a_server() {
    let server =
        Server::of(&[("/", TURTLE, &format!("<> <{SEE_ALSO}> <big> .")), ("/big", HTML, &" ".repeat(1 << 20))]);
    let variables = [("TMPDIR", &*Scratch::new().path("missing"))];
    let outcome = crate::run_with("scutter", &["--delay", "0", &server.url("/")], &variables);
    assert_eq!(outcome.status, 2, "{}", outcome.stderr);
    assert_holds(&outcome.stderr, "cannot use a temporary file");
}

#[test]
#[ignore = "writes 256 MiB"]
fn a_document_that_expands_past_the_limit_is_dropped() {
    let objects = vec![":o"; 1000].join(",");
    let bomb = format!("@prefix : <urn:{}> . :s :p {objects} .", "a".repeat(100_000));
    let server = Server::of(&[("/", TURTLE, &format!("<> <{SEE_ALSO}> <bomb> .")), ("/bomb", TURTLE, &bomb)]);
    let outcome = scutter(&[&server.url("/")]);
    assert_holds(&outcome.stderr, "1 crawl-output-limit");
    assert_eq!(outcome.ok().lines().count(), 1);
}
