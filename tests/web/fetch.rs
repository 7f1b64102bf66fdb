//! URLs wherever files go.

use std::io::Write;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};

use crate::server::{HTML, RDF_XML, Reply, Server, TURTLE};
use crate::support::Scratch;
use crate::{assert_holds, assert_lost, run, run_with};

pub const CARD: &str = r#"<div class="h-card"><a class="p-name u-url" href="me">Ada</a></div>"#;
const TRIPLE: &str = "<urn:s> <urn:p> \"o\" .\n";

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_page_tool_reads_a_url_as_it_reads_the_file() {
    let (server, scratch) = (Server::of(&[("/card", HTML, CARD)]), Scratch::new());
    let (url, file) = (server.url("/card"), scratch.file("card.html", CARD));
    for tool in ["soup2xml", "pyx", "mf2rdf", "erdf", "grddl-links", "html2rdf", "soupfix"] {
        assert_eq!(run(tool, &[&url]).ok(), run(tool, &["--base", &url, &file]).ok(), "{tool}");
        let request = server.requests().pop().unwrap();
        assert_eq!(request.header("user-agent"), Some(&*format!("soupline/{} ({tool})", env!("CARGO_PKG_VERSION"))));
        assert!(request.header("accept").unwrap().starts_with("text/html"));
    }
    run("pyx", &["--user-agent", "mine/1", &url]).ok();
    assert_eq!(server.requests().pop().unwrap().header("user-agent"), Some("mine/1"));
    assert_eq!(run("pyx", &["--user-agent", "a\r\nX: y", &url]).status, 2);
    assert_eq!(run("soup2xml", &[&format!("file://{file}")]).ok(), run("soup2xml", &[&file]).ok());
}

#[test]
fn the_final_url_is_the_base_and_holds_no_secret() {
    let server = Server::new(|request| match &*request.path {
        "/old" => Reply::redirect("/new/card#part"),
        "/loop" => Reply::redirect("/loop"),
        _ => Reply::ok(HTML, CARD),
    });
    let url = format!("http://ada:secret@{}/old#top", server.host());
    let quads = run("mf2rdf", &["--to", "nq", "--base", "http://base.invalid/", &url]).ok();
    assert_holds(&quads, &format!("<{}> <{}> .", server.url("/new/me"), server.url("/new/card")));
    assert!(!quads.contains("secret"));
    assert_eq!(server.requests()[0].header("authorization"), Some("Basic YWRhOnNlY3JldA=="));
    let outcome = run("mf2rdf", &[&url.replace("/old", "/loop")]);
    assert!(!outcome.stderr.contains("secret"));
    assert_lost(outcome, "redirect-limit");
}

#[test]
fn codings_and_compressed_files_are_undone() {
    let server = Server::new(|request| {
        let mut zlib = ZlibEncoder::new(Vec::new(), Compression::fast());
        zlib.write_all(TRIPLE.as_bytes()).unwrap();
        let body = match &request.path[1..] {
            "gzip" | "dump.nt.gz" => gzip(TRIPLE),
            "deflate" => zlib.finish().unwrap(),
            "zstd" => zstd::encode_all(TRIPLE.as_bytes(), 1).unwrap(),
            // One stored block, and an empty last one.
            _ => [&((TRIPLE.len() as u32 - 1) << 4 | 1 << 20).to_le_bytes()[..3], TRIPLE.as_bytes(), &[3]].concat(),
        };
        match request.path.contains('.') {
            true => Reply::ok("application/gzip", body),
            false => Reply::ok(TURTLE, body).with("Content-Encoding", &request.path[1..]),
        }
    });
    for path in ["/gzip", "/deflate", "/zstd", "/br", "/dump.nt.gz"] {
        assert_eq!(run("ntmerge", &[&server.url(path)]).ok(), TRIPLE, "{path}");
    }
}

#[test]
fn content_decides_when_the_type_is_vague_or_wrong() {
    let documents = [
        "@prefix u: <urn:> .\nu:s u:p 'o' .",
        TRIPLE,
        "<urn:s> <urn:p> \"o\" <urn:g> .\n",
        "<#ignored> { <urn:s> <urn:p> 'o' }",
        "@prefix u: <urn:> .\nu:g { u:s u:p 'o' }",
        "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns:u='urn:'><r:Description r:about='urn:s' u:p='o'/></r:RDF>",
    ];
    let types =
        ["", "text/plain", "application/octet-stream", HTML, "text/xml", RDF_XML, TURTLE, "application/n-triples"];
    let server = Server::new(move |request| {
        let [document, media_type] =
            [1, 2].map(|at| request.path.split('/').nth(at).unwrap().parse::<usize>().unwrap());
        Reply::ok(types[media_type], documents[document])
    });
    for (document, media_type) in (0..documents.len()).flat_map(|a| (0..types.len()).map(move |b| (a, b))) {
        let outcome = run("ntmerge", &["--to", "nt", &server.url(&format!("/{document}/{media_type}"))]);
        assert_eq!(outcome.text(), TRIPLE, "{} as {}: {}", documents[document], types[media_type], outcome.stderr);
    }
    assert!(server.requests()[0].header("accept").unwrap().starts_with(TURTLE));
}

#[test]
fn the_served_type_and_charset_decide_how_a_page_is_read() {
    let server = Server::new(|request| match &*request.path {
        "/koi" => Reply::ok("text/html; charset=koi8-r", b"<meta charset=utf-8><p>\xC4\xC1"),
        "/koi.rdf" => Reply::ok(
            "application/rdf+xml; charset=koi8-r",
            b"<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#'><r:Bag r:value='\xC4\xC1'/></r:RDF>",
        ),
        "/declared" => Reply::ok(HTML, "<?xml version='1.0'?><P/>x"),
        "/forged" => Reply::ok(HTML, "?page http://other.invalid/ 00000000000000000000000000000000 html\n(p\n)p\n"),
        _ => Reply::ok("application/json", "{\"a\": 1}"),
    });
    assert_holds(&run("soup2xml", &[&server.url("/koi")]).ok(), "<p>да</p>");
    assert_holds(&run("ntmerge", &[&server.url("/koi.rdf")]).ok(), "\"да\"");
    assert_holds(&run("soup2xml", &[&server.url("/declared")]).ok(), "<p>x</p>");
    assert!(run("pyx", &[&server.url("/forged")]).ok().starts_with(&format!("?page {}", server.url("/forged"))));
    assert_lost(run("soup2xml", &[&server.url("/data")]), "this is JSON");
}

#[test]
fn a_failed_url_is_a_loss_and_the_rest_goes_on() {
    let server = Server::new(|request| match &*request.path {
        "/good" => Reply::ok(TURTLE, TRIPLE),
        "/cut" => Reply::raw(|out| write!(out, "HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n{TRIPLE}")),
        _ => Reply::status(404),
    });
    let outcome = run("ntmerge", &[&server.url("/missing"), &server.url("/good")]);
    assert_eq!(outcome.text(), TRIPLE);
    assert_lost(outcome, "/missing: the server answered 404 Not Found");
    assert_eq!(server.hits("/missing"), 1);
    assert_lost(run("ntmerge", &[&server.url("/cut")]), "the connection broke");
    assert_lost(run("pyx", &["ftp://127.0.0.1/a"]), "neither a file nor a valid http");
}

#[test]
fn retries_honour_retry_after() {
    let server = Server::new(|request| match (&*request.path, request.repeat) {
        ("/busy", 0) => Reply::status(503).with("Retry-After", "1"),
        ("/dropped", 0) => Reply::raw(|_| Ok(())),
        ("/closed", _) => Reply::status(429)
            .with("Retry-After", &httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(900))),
        ("/down", _) => Reply::status(502).with("Retry-After", "0"),
        _ => Reply::ok(TURTLE, TRIPLE),
    });
    assert_eq!(run("ntmerge", &[&server.url("/busy")]).ok(), TRIPLE);
    let requests = server.requests();
    assert!(requests[1].time - requests[0].time >= Duration::from_secs(1));
    assert_eq!(run("ntmerge", &[&server.url("/dropped")]).ok(), TRIPLE);
    assert_lost(run("ntmerge", &[&server.url("/closed")]), "asks for a pause of 89");
    assert_lost(run("ntmerge", &["--retries", "2", &server.url("/down")]), "502");
    assert_eq!((server.hits("/closed"), server.hits("/down")), (1, 3));
}

#[test]
fn slow_and_endless_servers_meet_the_limits() {
    let server = Server::new(|request| {
        let stream = |piece: Vec<u8>, pause| {
            Reply::raw(move |out| {
                out.write_all(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")?;
                (0..200).try_for_each(|_| out.write_all(&piece).map(|()| sleep(Duration::from_millis(pause))))
            })
        };
        match &*request.path {
            "/silent" => {
                Reply::raw(|out| (0..200).try_for_each(|_| out.flush().map(|()| sleep(Duration::from_millis(50)))))
            }
            "/drip" => stream(b" ".into(), 50),
            "/long" => stream(vec![b'x'; 10_000], 0),
            "/declared" => Reply::ok(HTML, vec![b'x'; 200_000]),
            _ => Reply::ok(HTML, gzip(vec![b'x'; 2_000_000])).with("Content-Encoding", "gzip"),
        }
    });
    for path in ["/silent", "/drip"] {
        assert_lost(run("pyx", &["--http-timeout", "0.3", &server.url(path)]), "download-time-limit");
    }
    for path in ["/long", "/declared", "/packed"] {
        assert_lost(run("pyx", &["--max-download", "100K", &server.url(path)]), "download-size-limit");
    }
}

#[test]
fn https_needs_a_trusted_certificate() {
    let scratch = Scratch::new();
    let [(server, own), (_, other)] = [(); 2].map(|()| Server::secure(|_| Reply::ok(TURTLE, TRIPLE)));
    let fetch = |roots| {
        let variables = [("SSL_CERT_FILE", &*scratch.file("roots.pem", roots)), ("SSL_CERT_DIR", &scratch.path(""))];
        run_with("ntmerge", &[&server.url("/")], &variables)
    };
    assert_lost(fetch(&other), "certificate");
    assert!(server.requests().is_empty());
    assert_eq!(fetch(&own).ok(), TRIPLE);
}

#[test]
fn the_proxy_variables_count_by_scheme() {
    let (origin, proxy) = (Server::of(&[("/", TURTLE, TRIPLE)]), Server::new(|_| Reply::ok(TURTLE, TRIPLE)));
    let (url, address) = (origin.url("/"), proxy.url(""));
    for variable in ["http_proxy", "HTTP_PROXY", "all_proxy"] {
        assert_eq!(run_with("ntmerge", &[&url], &[(variable, &address)]).ok(), TRIPLE);
    }
    assert_eq!((proxy.hits(&url), origin.hits("/")), (3, 0));
    run_with("ntmerge", &[&url], &[("https_proxy", &address)]).ok();
    run_with("ntmerge", &[&url], &[("http_proxy", &address), ("no_proxy", "a.invalid, 127.0.0.1")]).ok();
    assert_eq!((proxy.requests().len(), origin.hits("/")), (3, 2));

    let secure = url.replace("http:", "https:");
    let roots = Scratch::new();
    let file = roots.file("roots.pem", Server::secure(|_| Reply::status(404)).1);
    let refuser = Server::new(|_| Reply::status(403));
    assert_lost(run_with("ntmerge", &[&secure], &[("https_proxy", &refuser.url("")), ("SSL_CERT_FILE", &file)]), "403");
    assert_eq!((&*refuser.requests()[0].method, refuser.paths()), ("CONNECT", vec![origin.host()]));
}
