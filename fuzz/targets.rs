//! Fuzz targets, picked by the variable `TARGET`. libFuzzer watches for panics, hangs and memory;
//! each target checks that the output is valid.

#![no_main]

use std::io::Cursor;
use std::sync::LazyLock;

use soupline::extract::{Destination, Extraction};
use soupline::input::{
    Body, InputFormat, PageFormat, PageHints, PageReader, Pages, RawPage, ReadOptions, Source, SplitOptions, Stream,
};
use soupline::markup::{self, MarkupWriter, Style};
use soupline::rdf::{self, Format};
use soupline::report::Report;
use soupline::selection::{Selection, Syntax};
use soupline::tree::{Visitor, Window, limits};

const ADDRESS: &str = "http://example.org/a/page";

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match &*std::env::var("TARGET").unwrap_or_default() {
    "html" => html,
    "pyx" => |data| drop(xml_of(data, PageFormat::Pyx, window_for(data))),
    "warc" => warc,
    "ntriples" => ntriples,
    "json" => |data| extract(&[b"<script type=application/ld+json>", data].concat(), &[Syntax::JsonLd], limits::WINDOW),
    "rdfxml" => rdfxml,
    "robots" => robots,
    "extractors" => |data| extract(data, &[Syntax::DEFAULT, &[Syntax::Head, Syntax::Grddl]].concat(), window_for(data)),
    other => panic!("there is no target {other:?}"),
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| TARGET(data));

/// Half of all inputs get a tiny window.
fn window_for(data: &[u8]) -> usize {
    if data.len().is_multiple_of(2) { limits::WINDOW } else { 1 + data.len() % 200 }
}

fn read(data: &[u8], format: PageFormat, window: usize, visitor: &mut dyn Visitor) {
    let page =
        RawPage { hints: PageHints { address: Some(ADDRESS.into()), format, charset: None }, body: Body::Whole(data) };
    PageReader::new(ReadOptions { window, ..ReadOptions::default() })
        .read(page, visitor, &mut Report::default())
        .unwrap();
}

fn write(data: &[u8], from: PageFormat, window: usize, format: markup::Format) -> String {
    let mut out = Vec::new();
    read(data, from, window, &mut MarkupWriter::new(&mut out, Style { format, lexical: true, ..Style::default() }));
    String::from_utf8(out).unwrap()
}

fn xml_of(data: &[u8], from: PageFormat, window: usize) -> String {
    let xml = write(data, from, window, markup::Format::Xml);
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    // The checker recurses, so it cannot take our deepest trees; and it mistakes `a:xmlns` and `<xml:a>`.
    if xml.matches('<').count() < 2000 && !xml.contains(":xmlns=") && !xml.contains("<xml:") {
        roxmltree::Document::parse_with_options(&xml, options).unwrap_or_else(|error| panic!("{error} in {xml}"));
    }
    xml
}

fn html(data: &[u8]) {
    let pyx = write(data, PageFormat::Html, window_for(data), markup::Format::Pyx);
    let xml = xml_of(data, PageFormat::Html, window_for(data));
    assert_eq!(write(pyx.as_bytes(), PageFormat::Pyx, limits::WINDOW, markup::Format::Xml), xml);
}

fn stream(data: &[u8]) -> Stream {
    Stream::plain(Cursor::new(data.to_vec()))
}

fn warc(data: &[u8]) {
    let Ok(stream) = Stream::decompressed(Cursor::new(data.to_vec())) else { return };
    let format = if data.starts_with(b"filedesc") { InputFormat::Arc } else { InputFormat::Warc };
    let report = &mut Report::default();
    let pages = Pages::of_stream(
        Source::standard_input(),
        stream,
        SplitOptions { format: Some(format), ..SplitOptions::default() },
        report,
    );
    let mut check = |page: RawPage<'_>, _: &mut Report| {
        assert!(page.hints.address.as_deref().is_none_or(soupline::iri::is_valid));
        page.body.split(1 << 16);
        Ok(())
    };
    pages.for_each(report, &mut check).unwrap();
}

/// The quads that a strict parser finds, which must be all that `lines` holds.
fn strict(lines: &[u8]) -> usize {
    let quads = oxttl::NQuadsParser::new().for_slice(lines);
    quads.map(|quad| quad.unwrap_or_else(|error| panic!("{error} in {}", String::from_utf8_lossy(lines)))).count()
}

fn quads_of(data: &[u8], format: Format, repair: bool) -> Vec<u8> {
    let (mut out, report) = (Vec::new(), &mut Report::default());
    let options = rdf::ReadOptions { repair, ..rdf::ReadOptions::for_memory(64 << 20) };
    let mut writer = rdf::Writer::document(Format::NQuads, &mut out);
    rdf::Reader::new(stream(data), format, Some(ADDRESS), None, &options, report)
        .read_into(&mut writer, report)
        .unwrap();
    writer.finish(report).unwrap();
    strict(&out);
    out
}

fn ntriples(data: &[u8]) {
    let format = if data.len().is_multiple_of(4) { Format::TriG } else { Format::NQuads };
    let quads = quads_of(data, format, data.len().is_multiple_of(3));
    assert_eq!(quads_of(&quads, Format::NQuads, false), quads);
}

fn rdfxml(data: &[u8]) {
    quads_of(data, Format::RdfXml, data.len().is_multiple_of(3));
    let ours = xml_of(data, PageFormat::Xml, window_for(data));
    let text = |xml: &str| {
        let document = roxmltree::Document::parse(xml).ok()?;
        Some(document.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()).collect::<String>())
    };
    // The checker knows no encodings, and lets some ill-formed instructions and references through.
    let is_comparable = |xml: &&str| !xml.contains("<?") && !xml.contains("&#") && !xml.contains('\r');
    if let Some((expected, found)) = str::from_utf8(data).ok().filter(is_comparable).and_then(text).zip(text(&ours)) {
        assert_eq!(found, expected);
    }
}

fn robots(data: &[u8]) {
    let robots = soupline::web::Robots::parse(data, &["soupline"]);
    let last_line = String::from_utf8_lossy(data.rsplit(|&byte| byte == b'\n').next().unwrap_or_default());
    if let Ok(url) = url::Url::parse(&format!("http://example.org/{last_line}")) {
        robots.allows(&url);
    }
    assert!(robots.allows(&"http://example.org/robots.txt".parse().unwrap()));
}

fn extract(data: &[u8], syntaxes: &[Syntax], window: usize) {
    let selection = Selection { syntaxes: syntaxes.into(), ..Selection::default() };
    let (mut extraction, mut out) = (Extraction::new(selection.extractors()), Vec::new());
    if data.len().is_multiple_of(5) {
        let mut visit =
            |window: &Window<'_>, report: &mut Report| extraction.run(window, Destination::Items(&mut out), report);
        read(data, PageFormat::Html, window, &mut visit);
        for line in str::from_utf8(&out).unwrap().lines() {
            let parsed = serde_json::from_str::<serde_json::Value>(line);
            assert!(
                parsed.map_or_else(|error| error.to_string().contains("recursion limit"), |item| item.is_object()),
                "{line}"
            );
        }
    } else {
        read(data, PageFormat::Html, window, &mut extraction.into_visitor(rdf::Writer::body(Format::NQuads, &mut out)));
        strict(&out);
    }
}
