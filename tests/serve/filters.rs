//! The page tools.

use crate::client::Answer;
use crate::site::{HTML, Reply, Server};
use crate::support::run;
use crate::{PAGE, Soupd, encode, gzip, long_page};

#[test]
fn answers_are_the_bytes_of_the_tools() {
    let soupd = Soupd::new(&[]);
    let cases = [
        ("soup2xml", "", "application/xml; charset=utf-8"),
        ("soup2xml", "nons&pyx", "text/plain; charset=utf-8"),
        ("soup2xml", "lexical&nobogons&doctype-system=a.dtd&pages", "application/xml; charset=utf-8"),
        ("soup2xml", "html&output-encoding=latin1", "text/html; charset=iso-8859-1"),
        ("pyx", "base=http://example.org/a", "text/plain; charset=utf-8"),
        ("pyx", "to=xml&encoding=koi8-r", "application/xml; charset=utf-8"),
        ("html2rdf", "", "application/n-triples; charset=utf-8"),
        ("html2rdf", "to=ttl&extractors=jsonld,head&extractors=rdfa", "text/turtle; charset=utf-8"),
        ("html2rdf", "to=jsonl&type=Event", "application/x-ndjson; charset=utf-8"),
        ("html2rdf", "strict", "application/n-triples; charset=utf-8"),
        ("soupfix", "", "text/html"),
        ("soupfix", "check", "text/plain; charset=utf-8"),
        ("soupfix", "check&to=jsonl", "application/x-ndjson; charset=utf-8"),
        ("soupfix", "list-rules", "text/plain; charset=utf-8"),
    ];
    for (tool, parameters, media_type) in cases {
        let flags: Vec<_> = parameters.split_terminator('&').map(|parameter| format!("--{parameter}")).collect();
        let (answer, expected) = (soupd.post(&format!("/{tool}?{parameters}"), PAGE), run(tool, &flags, PAGE).stdout);
        assert!(!expected.is_empty() && answer.body == expected, "{tool}?{parameters}: {}", answer.ok());
        assert_eq!((answer.status, answer.field("content-type")), (200, media_type), "{tool}?{parameters}");
    }
}

#[test]
fn switches_take_the_values_that_forms_send() {
    let soupd = Soupd::new(&[]);
    for (value, is_on) in [("", true), ("1", true), ("TRUE", true), ("on", true), ("0", false), ("false", false)] {
        let xml = soupd.post(&format!("/soup2xml?nons={value}"), PAGE).ok();
        assert_eq!(xml.contains("<html>"), is_on, "{value}");
    }
    soupd.post("/soup2xml?nons=perhaps", PAGE).fails(400, "true or false");
}

#[test]
fn wrong_requests_are_told_why() {
    let soupd = Soupd::new(&[]);
    soupd.post("/soup2xml?nonss", PAGE).fails(400, "there is no parameter nonss");
    soupd.post("/html2rdf?to=pdf", PAGE).fails(400, "possible values: nt");
    soupd.post("/pyx?pages&null", PAGE).fails(400, "cannot be used with");
    soupd.post("/pyx?base=%FF", PAGE).fails(400, "UTF-8");
    soupd.post("/pyx?url=http://127.0.0.1/", PAGE).fails(400, "not both");
    soupd.get("/pyx").fails(400, "POST a page");
    soupd.get("/tidy").fails(404, "/soup2xml");
    soupd.post("/soup2xml", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").fails(422, "PNG");
    soupd.ask("POST /pyx", &["Content-Encoding: br"], PAGE).fails(415, "gzip");
    soupd.ask("POST /pyx", &["Content-Type: multipart/form-data; boundary=b"], PAGE).fails(415, "--data-binary");
    let answer = soupd.ask("PUT /pyx", &[], PAGE);
    assert_eq!((answer.status, answer.field("allow")), (405, "GET, HEAD, POST"));
}

#[test]
fn content_type_says_how_to_read_a_page() {
    let soupd = Soupd::new(&[]);
    let ask = |target: &str, media_type: &str, body: &[u8]| {
        soupd.ask(&format!("POST {target}"), &[&format!("Content-Type: {media_type}")], body)
    };
    let cyrillic = b"<meta charset=utf-8><p>\xC4\xC1";
    assert!(ask("/pyx", "text/html; charset=KOI8-R", cyrillic).ok().contains("-\u{434}\u{430}\n"));
    assert!(ask("/pyx?encoding=latin1", "text/html; charset=KOI8-R", cyrillic).ok().contains("-\u{C4}\u{C1}\n"));
    assert_eq!(
        ask("/soupfix", "text/html; charset=KOI8-R", cyrillic).field("content-type"),
        "text/html; charset=KOI8-R"
    );
    assert!(!ask("/pyx", "application/xml", b"<Feed/>").ok().contains("(html"));
    assert!(ask("/pyx", "text/html", b"<?xml version='1.0'?><Feed/>").ok().contains("(html"));
}

#[test]
fn bodies_may_be_compressed_chunked_or_expected() {
    let (soupd, page) = (Soupd::new(&[]), long_page(5 << 20));
    let expected = run("soup2xml", &[""; 0], &page).ok();
    assert!(soupd.post("/soup2xml", &page).ok() == expected);
    assert!(soupd.ask("POST /soup2xml", &["Content-Encoding: gzip"], gzip(&page)).ok() == expected);

    let head = "POST /soup2xml HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n";
    let chunk = |bytes: &[u8]| format!("{:x}\r\n{}\r\n", bytes.len(), str::from_utf8(bytes).unwrap());
    let chunks: String = page.as_bytes().chunks(70_001).map(chunk).collect();
    let socket = soupd.send_raw(format!("{head}Transfer-Encoding: chunked\r\n\r\n{chunks}0\r\n\r\n"));
    assert!(Answer::read(socket).ok() == expected);

    let (mut socket, mut line) =
        (soupd.send_raw(format!("{head}Content-Length: 3\r\nExpect: 100-continue\r\n\r\n")), [0; 12]);
    std::io::Read::read_exact(&mut socket, &mut line).unwrap();
    assert_eq!(&line, b"HTTP/1.1 100");
}

#[test]
fn the_closing_line_comes_as_a_header_or_trailer() {
    let soupd = Soupd::new(&[]);
    assert!(soupd.post("/html2rdf", PAGE).field("soupline-report").contains(";repair=1"));
    assert!(soupd.post("/html2rdf?strict&quiet", PAGE).field("soupline-report").contains(";fault="));
    assert!(soupd.post("/html2rdf?stats", PAGE).field("soupline-report").contains("pages;count=1"));
    assert_eq!(soupd.post("/html2rdf?quiet", PAGE).field("soupline-report"), "");
    let streamed = soupd.ask("POST /soup2xml", &["TE: trailers"], long_page(2 << 20) + "<a @b>");
    assert_eq!(streamed.field("transfer-encoding"), "chunked");
    assert_eq!(streamed.field("soupline-report"), "xml-name;repair=1");
}

#[test]
fn a_loss_before_the_first_byte_is_a_status() {
    let (soupd, broken) = (Soupd::new(&[]), "<?xml version='1.0'?><feed><a></b></feed>");
    soupd.post("/soup2xml", broken).fails(422, "lost: 1 ");
    let partial = soupd.post("/soup2xml?partial", broken);
    assert_eq!(partial.ok(), run("soup2xml", &[""; 0], broken).text());
    assert!(partial.field("soupline-report").contains(";loss=1"));
}

#[test]
fn a_loss_after_the_first_byte_breaks_the_connection() {
    let (soupd, packed) = (Soupd::new(&[]), gzip(long_page(8 << 20)));
    let cut = &packed[..packed.len() - 100];
    let answer = soupd.post("/soup2xml", cut);
    assert!(answer.status == 200 && !answer.body.is_empty() && !answer.is_whole);

    // HTTP/1.0 has no chunks, so only a reset can tell.
    for (body, is_whole) in [(cut, false), (&packed, true)] {
        let head = format!("POST /soup2xml HTTP/1.0\r\nContent-Length: {}\r\n\r\n", body.len());
        let answer = Answer::read(soupd.send_raw([head.as_bytes(), body].concat()));
        assert_eq!((answer.status, answer.is_whole), (200, is_whole));
    }
}

#[test]
fn pages_are_fetched_by_url() {
    let site = Server::new(|request| match &*request.path {
        "/page" => Reply::ok(HTML, PAGE),
        "/old" => Reply::redirect("/page"),
        "/cut" => Reply::raw(|out| out.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n<p>start")),
        _ => Reply::status(404),
    });
    let host = site.host();
    let (soupd, url) = (Soupd::online(&["--allow-host", &host]), |path| format!("http://{host}{path}"));
    for tool in ["soup2xml", "pyx", "html2rdf", "soupfix"] {
        let answer = soupd.get(&format!("/{tool}?url={}", encode(&url("/old"))));
        assert_eq!(answer.ok(), run(tool, &[url("/old")], "").ok(), "{tool}");
    }
    soupd.get(&format!("/pyx?url={}", url("/none"))).fails(502, "404");
    soupd.get(&format!("/pyx?url={}", url("/cut"))).fails(422, "lost");
    soupd.get("/pyx?url=page.html").fails(400, "expected a URL");
}
