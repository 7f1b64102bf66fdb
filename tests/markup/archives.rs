//! WARC and ARC files, sound and damaged.

use crate::pages;
use crate::support::suite::{Suite, shared};
use crate::support::{Outcome, Scratch, gzip, run, warc_record as record, warc_response as response};

pub fn html(number: usize) -> Vec<u8> {
    let filler = crate::generate::soup(number as u64, 50, &[]).replace(['-', '>'], "");
    response(
        &format!("http://example.org/{number}"),
        "Content-Type: text/html",
        format!("<!--{filler}--><p>page {number}").as_bytes(),
    )
}

fn texts(outcome: &Outcome) -> Vec<String> {
    pages(outcome.text()).into_iter().map(|(_, text)| text).collect()
}

fn convert(archive: &[u8]) -> Outcome {
    let outcome = run("soup2xml", &["-j1"], archive);
    let parallel = run("soup2xml", &["-j3"], archive);
    assert_eq!((outcome.status, outcome.text(), &outcome.stderr), (parallel.status, parallel.text(), &parallel.stderr));
    outcome
}

#[test]
fn bodies_in_every_coding() {
    let page = b"<p>hello</p>";
    let mut zlib = Vec::new();
    std::io::copy(&mut flate2::read::ZlibEncoder::new(&page[..], flate2::Compression::fast()), &mut zlib).unwrap();
    // One uncompressed meta-block and an empty last one.
    let brotli = [&(((page.len() as u32 - 1) << 4) | 1 << 20).to_le_bytes()[..3], page, &[3]].concat();
    let chunked = |body: &[u8]| {
        [
            b"3;x=y\r\n",
            &body[..3],
            format!("\r\n{:X}\r\n", body.len() - 3).as_bytes(),
            &body[3..],
            b"\r\n0\r\nA: b\r\n\r\n",
        ]
        .concat()
    };
    let bodies = [
        ("Transfer-Encoding: chunked", chunked(page)),
        ("content-encoding: GZIP", [gzip(&page[..5]), gzip(&page[5..]), b"\r\n".to_vec()].concat()),
        ("Content-Encoding: gzip\r\nTransfer-Encoding: chunked", chunked(&gzip(page))),
        ("Content-Encoding: deflate", zlib.clone()),
        ("Content-Encoding: deflate", zlib[2..zlib.len() - 4].to_vec()),
        ("Content-Encoding: br", brotli),
        ("Content-Encoding: zstd", zstd::bulk::compress(page, 3).unwrap()),
        // Stored decoded, under the header that the server sent.
        ("Content-Encoding: gzip\r\nTransfer-Encoding: chunked", page.to_vec()),
        ("Content-Encoding: br", page.to_vec()),
        ("Content-Encoding: utf-8", page.to_vec()),
    ];
    for (headers, body) in bodies {
        let outcome =
            convert(&response("http://example.org/", &format!("Content-Type: text/html\r\n{headers}"), &body));
        assert_eq!((outcome.status, texts(&outcome)), (0, vec!["hello".into()]), "{headers}: {}", outcome.stderr);
    }
}

#[test]
fn other_records_are_counted() {
    let archive = [
        record("warcinfo", "", "application/warc-fields", b"software: x"),
        record("request", "http://example.org/", "application/http", b"GET / HTTP/1.1\r\n\r\n"),
        record(
            "response",
            "http://example.org/gone",
            "application/http",
            b"HTTP/1.1 404 Not Found\r\nContent-Type: text/html\r\n\r\ngone",
        ),
        response("http://example.org/a.png", "Content-Type: image/png", b"<p>no"),
        response("http://example.org/b.png", "Content-Type: text/html", b"\x89PNG\r\n\x1A\n"),
        response("http://example.org/feed", "Content-Type: text/xml", b"<rss/>"),
        record("revisit", "http://example.org/", "application/http", b""),
        record("resource", "<http://example.org/a b>", "text/html", b"resource"),
        response(
            "http://example.org/koi",
            "Content-Type: TEXT/HTML; charset=\"koi8-r\"",
            b"<meta charset=utf-8>\xD3\xD5\xD0",
        ),
        response("http://example.org/x", "Content-Type: application/xhtml+xml", b"<html><title/>xhtml</html>"),
        response("http://example.org/untyped", "Server: x", b"<p>sniffed"),
        response("http://example.org/pyx", "Content-Type: text/html", b"?page a 1 html\n(p\nWARC/1.0"),
    ];
    let outcome = convert(&archive.concat());
    assert_eq!(texts(&outcome), ["resource", "суп", "xhtml", "sniffed", "?page a 1 html\n(p\nWARC/1.0"]);
    assert_eq!(pages(outcome.text())[0].0, "http://example.org/a%20b");
    assert_eq!(
        (outcome.status, &*outcome.stderr),
        (0, "soup2xml: passed over: 1 non-2xx-record, 3 non-html-record, 1 other-record\n")
    );
}

#[test]
fn an_archive_is_a_collection_however_many_pages_it_holds() {
    assert_eq!(pages(&convert(&record("warcinfo", "", "", b"")).ok()), []);
    let pyx = run::<&str>("pyx", &[], html(1)).ok();
    assert_eq!(pages(&run::<&str>("soup2xml", &[], pyx).ok()), [("http://example.org/1".into(), "page 1".into())]);
}

#[test]
fn arc_records() {
    let entry = |address: &str, media_type: &str, block: &str| {
        format!("{address} 10.0.0.1 20040102030405 {media_type} {}\n{block}\n", block.len())
    };
    let archive = [
        entry("filedesc://a.arc", "text/plain", "1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n"),
        entry("dns:example.org", "text/dns", "example.org. 300 IN A 10.0.0.1"),
        entry("http://example.org/a b", "text/html", "HTTP/1.0 200 OK\nContent-Type: text/html\n\n<p>old"),
    ];
    assert_eq!(pages(&convert(archive.concat().as_bytes()).ok()), [("http://example.org/a%20b".into(), "old".into())]);
}

#[test]
fn reading_resumes_after_damage() {
    type Damage = fn(&mut Vec<u8>);
    type Packing = fn(&[u8]) -> Vec<u8>;
    let halve: Damage = |bytes| bytes.truncate(bytes.len() / 2);
    let behead: Damage = |bytes| bytes[..2].copy_from_slice(b"??");
    let cut_head: Damage = |bytes| bytes.truncate(30);
    let flip: Damage = |bytes| bytes[60] ^= 0x55;
    let zstd: Packing = |bytes| {
        let mut compressor = zstd::bulk::Compressor::new(3).unwrap();
        compressor.include_checksum(true).and_then(|()| compressor.compress(bytes)).unwrap()
    };
    let cases: [(Packing, &[Damage]); 3] = [
        (<[u8]>::to_vec, &[halve, behead, cut_head]),
        (gzip, &[halve, behead, cut_head, flip]),
        (zstd, &[halve, behead, flip]),
    ];
    for (packing, (pack, damages)) in cases.into_iter().enumerate() {
        for (index, damage) in damages.iter().enumerate() {
            let mut records: Vec<_> = (0..4).map(|number| pack(&html(number))).collect();
            damage(&mut records[1]);
            let outcome = convert(&records.concat());
            assert_eq!(texts(&outcome), ["page 0", "page 2", "page 3"], "{packing}.{index}: {}", outcome.stderr);
            assert_eq!(outcome.status, 1);
            assert!(
                outcome.stderr.contains(&format!("offset {}:", records[0].len())),
                "{packing}.{index}: {}",
                outcome.stderr
            );
        }
    }
}

#[test]
fn a_cut_anywhere_is_a_loss_and_keeps_what_came_before() {
    let records = [html(0), html(1)];
    for (first, second) in [(records[0].clone(), records[1].clone()), (gzip(&records[0]), gzip(&records[1]))] {
        for length in (1..second.len() - 4).step_by(13) {
            let outcome = run("soup2xml", &["-j1"], [&first, &second[..length]].concat());
            assert_eq!((outcome.status, &*texts(&outcome)[0]), (1, "page 0"), "cut at {length}");
        }
    }
}

#[test]
fn a_large_record_is_streamed_and_the_next_is_found() {
    let text = "x".repeat(5 << 20);
    let large = |headers, body: &[u8]| response("http://example.org/large", headers, body);
    let archive = [
        large("Content-Type: text/html", text.as_bytes()),
        large("Content-Type: text/html\r\nContent-Encoding: gzip", &gzip(text.as_bytes())),
        large("Content-Type: video/mp4", text.as_bytes()),
        html(1),
    ];
    assert!(texts(&convert(&archive.concat())) == [&text, &text, "page 1"]);
}

#[test]
fn the_report_names_record_and_address() {
    let scratch = Scratch::new();
    let archive = [html(0), response("http://example.org/bad", "Content-Type: text/html", b"\n  <p @a>")].concat();
    run("soup2xml", &["--report", &scratch.path("report"), &scratch.file("a.warc", archive)], "").ok();
    let note: serde_json::Value = serde_json::from_slice(&std::fs::read(scratch.path("report")).unwrap()).unwrap();
    assert_eq!(note["source"], scratch.path("a.warc"));
    assert_eq!(
        (&note["record"], &note["address"], &note["kind"]),
        (&html(0).len().into(), &"http://example.org/bad".into(), &"xml-name".into())
    );
    assert_eq!(note["position"], serde_json::json!({"line": 2, "column": 3}));
}

#[test]
#[ignore = "needs the public suites"]
fn archives_as_really_written() {
    // The file, the pages in it, and the exit status. These expectations are model-labelled.
    const EXPECTED: &[(&str, usize, i32)] = &[
        ("jwarc/test-resources/org/netpreserve/jwarc/cc.warc.gz", 1, 0),
        ("jwarc/test-resources/org/netpreserve/jwarc/gzip_extra_sl.warc.gz", 0, 0),
        ("warcio/test/data/bad.arc", 0, 1),
        ("warcio/test/data/example-bad-non-chunked.warc.gz", 1, 0),
        ("warcio/test/data/example-bad.warc.gz.bad", 1, 0),
        ("warcio/test/data/example-digest.warc", 0, 0),
        ("warcio/test/data/example-iana.org-chunked.warc", 1, 0),
        ("warcio/test/data/example-resource.warc.gz", 1, 0),
        ("warcio/test/data/example-space-in-target-uri.warc.gz", 0, 0),
        ("warcio/test/data/example-space-in-url.arc", 1, 1),
        ("warcio/test/data/example-trunc.warc", 1, 1),
        ("warcio/test/data/example-wget-bad-target-uri.warc.gz", 1, 0),
        ("warcio/test/data/example-wrong-chunks.warc.gz", 1, 0),
        ("warcio/test/data/example.arc", 1, 0),
        ("warcio/test/data/example.arc.gz", 1, 0),
        ("warcio/test/data/example.warc", 1, 0),
        ("warcio/test/data/example.warc.gz", 1, 0),
        ("warcio/test/data/post-test.warc.gz", 0, 0),
        ("whirlwind-python/whirlwind.warc", 1, 0),
        ("whirlwind-python/whirlwind.warc.gz", 1, 0),
        ("whirlwind-python/whirlwind.warc.wat.gz", 0, 0),
        ("whirlwind-python/whirlwind.warc.wet.gz", 0, 0),
    ];
    let mut suite = Suite::new("warc");
    for &(file, count, status) in EXPECTED {
        let outcome = run("soup2xml", &[shared(&format!("suites/warc/{file}"))], "");
        let found = (pages(outcome.text()).len(), outcome.status);
        suite.case(file, if found == (count, status) { Ok(()) } else { Err(format!("{found:?}: {}", outcome.stderr)) });
    }
    suite.finish(22);
}

#[test]
fn a_long_run_of_false_starts_is_got_past() {
    let junk = |unit: &[u8]| unit.repeat((4 << 20) / unit.len());
    let http_head = response("http://example.org/", &format!("X: {}", "y".repeat(5 << 20)), b"lost");
    for archive in [
        [html(0), junk(b"WARC/"), html(1)],
        [html(0), junk(b"WARC/1.0\r\n"), html(1)],
        [html(0), junk(b"WARC/0.18\n"), html(1)],
        [html(0), http_head, html(1)],
        [gzip(&html(0)), [junk(b"\x1F\x8B\x08\x08"), vec![0; 1 << 20]].concat(), gzip(&html(1))],
    ] {
        let outcome = run("soup2xml", &["-j1"], archive.concat());
        assert_eq!((outcome.status, texts(&outcome)), (1, vec!["page 0".into(), "page 1".into()]));
    }
}

#[test]
fn a_far_too_large_length_ends_with_its_member() {
    let first = String::from_utf8(html(0)).unwrap().replacen("Content-Length: ", "Content-Length: 100000", 1);
    let outcome = convert(&[gzip(first.as_bytes()), gzip(&html(1)), gzip(&html(2))].concat());
    assert_eq!((outcome.status, texts(&outcome)), (1, vec!["page 0\n\n".into(), "page 1".into(), "page 2".into()]));
}
