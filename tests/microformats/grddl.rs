//! Link discovery and the built-in transformations.

use crate::support::run;
use crate::{BASE, assert_graph, run_on};

const DATA_VIEW: &str = "http://www.w3.org/2003/g/data-view";
const FOAF: &str = "<link rel=meta type='application/rdf+xml' href=foaf.rdf>";

#[track_caller]
fn links(flags: &[&str], page: impl AsRef<[u8]>) -> Vec<String> {
    let output = run_on("grddl-links", flags, page).ok();
    output.lines().map(|line| line.strip_prefix(BASE).unwrap().trim().replace("\thttp://example.org/", " ")).collect()
}

#[test]
fn transformations_need_the_profile() {
    let body = "<link rel='x Transformation' href=a.xsl></head><a rel=transformation href='b.xsl?x&amp;y'></a><a rel=transformation href=a.xsl>";
    assert_eq!(
        links(&[], format!("<head profile='{DATA_VIEW} mine'><base href=/base/>{body}")),
        [
            "profile base/mine",
            &format!("profile\t{DATA_VIEW}"),
            "transformation base/a.xsl",
            "transformation base/b.xsl?x&y"
        ]
    );
    assert_eq!(links(&[], format!("<head profile=mine>{body}")), ["profile dir/mine"]);
    assert_eq!(
        links(&["--kind", "transformation"], "<head profile=https://www.w3.org/2006/03/hcard>"),
        ["transformation\thttp://www.w3.org/2006/vcard/hcard2rdf.xsl"]
    );
}

#[test]
fn xml_roots() {
    let page = format!(
        "<?xml version='1.0'?><p:doc xmlns:p='http://example.org/ns' xmlns:g='{DATA_VIEW}#' xml:base='/x/'
         g:transformation='a.xsl  b.xsl' transformation='no.xsl'><in g:transformation='no.xsl'/></p:doc>"
    );
    assert_eq!(links(&[], page), ["transformation x/a.xsl", "transformation x/b.xsl", "namespace ns"]);
    assert!(links(&[], "<?xml version='1.0'?><html xmlns='http://www.w3.org/1999/xhtml'/>").is_empty());
}

#[test]
fn autodiscovery() {
    let page = "<link rel=alternate type='Text/Turtle; charset=utf-8' href=a><link rel=meta title=FOAF href=b>
        <link rel=alternate type=application/rss+xml title='RSS 1.0' href=c><link rel=alternate type=application/rss+xml href=rss2>
        <a type=text/turtle href=no></a><link type='application/&#114;df&plus;xml' href=d>";
    assert_eq!(links(&[], page), ["rdf dir/a", "rdf dir/b", "rdf dir/c", "rdf dir/d"]);
    assert_graph(run_on("grddl-links", &["--to", "nt"], FOAF), ":page rdfs:seeAlso :foaf.rdf.");
}

#[test]
fn the_tree_decides() {
    let found = ["rdf dir/foaf.rdf"];
    assert_eq!(links(&[], format!("<body><noscript>{FOAF}</noscript>")), found);
    assert_eq!(
        links(&[], format!("\u{FEFF}{FOAF}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
        found
    );
    assert_eq!(links(&[], b"<meta charset=koi8-r><link type=text/turtle href=\xC1>"), ["rdf dir/а"]);
    for hidden in ["<template>", "<svg>", "<!--", "<script>", "<textarea>"] {
        assert!(links(&[], format!("{hidden}{FOAF}")).is_empty(), "{hidden}");
    }
    for early in ["text", "<p>", "</br>"] {
        assert!(links(&[], format!("{early}<head profile=mine>")).is_empty(), "{early}");
    }
}

#[test]
fn the_scan_agrees_with_the_tree_on_random_soup() {
    let pieces: Vec<_> = "<html>|<head profile='http://www.w3.org/2003/g/data-view p'>|<HEAD\nPROFILE=q>|</head>|<body>|<base href=/a/>|\
        <base href=/b/>|<LINK rel=transformation href=t>|<a rel=transformation href=u>|<link title='>' type=text/turtle href=v>|\
        <link =\"x type=text/n3 href=w>|<link/type=text/rdf href=\"x&amp\r\ny\">|<noscript>|</noscript>|<svg>|</svg>|<title>|</title>|\
        <script>|</script>|<!--|-->|<table>|<td>|<select>|<frameset>|<template>|</template>|<xmp>|<iframe>|<plaintext>|text| |&#32;|\0|\
        <p title=\"|\">|</p>|<!DOCTYPE html>|<meta charset=utf-8>|<noframes>|<style>|</style>"
        .split('|')
        .collect();
    let mut random = fastrand::Rng::with_seed(3);
    let mut archive = String::new();
    for number in 0..4000 {
        // A short page is never given to lol_html.
        let mut page = format!("<!--{}-->", " ".repeat(random.usize(..2000)));
        page.extend((0..random.usize(1..9)).map(|_| *random.choice(&pieces).unwrap()));
        archive += &format!(
            "WARC/1.1\r\nWARC-Type: resource\r\nWARC-Target-URI: http://example.org/{number}/\r\n\
             Content-Type: text/html\r\nContent-Length: {}\r\n\r\n{page}\r\n\r\n",
            page.len()
        );
    }
    let scanned = run("grddl-links", &["-q"], &archive).ok();
    let parsed = run("grddl-links", &["-q"], run("pyx", &["-q"], &archive).ok()).ok();
    assert!(scanned.lines().count() > 500);
    assert_eq!(scanned.lines().zip(parsed.lines()).find(|(a, b)| a != b), None);
    assert_eq!(scanned.len(), parsed.len());
}

#[test]
fn apply_runs_only_what_the_page_names() {
    let body =
        "<p class=vcard><i class=fn>Mo</i></p><p class=vevent><i class=summary>Fair</i></p><a rel=me href=mo></a>";
    let apply = |head: &str| run_on("grddl-links", &["--apply"], format!("{head}{body}"));
    assert_graph(apply(""), "");
    assert_graph(
        apply("<head profile=http://www.w3.org/2006/03/hcard>"),
        r#"[] a v:VCard; v:fn "Mo"; v:n [a v:Name; v:nickname "Mo"]."#,
    );
    assert_graph(
        apply("<head profile='http://www.w3.org/2002/12/cal/hcal http://gmpg.org/xfn/11'>"),
        r#":page a ical:Vcalendar; ical:component [a ical:Vevent; ical:summary "Fair"]; xfn:me-hyperlink :mo.
           [] a foaf:Person; xfn:mePage :page, :mo."#,
    );
    let outcome = apply(&format!("<head profile={DATA_VIEW}><link rel=transformation href=mine.xsl>"));
    assert!(outcome.stderr.contains("http://example.org/dir/mine.xsl"), "{}", outcome.stderr);
    assert_graph(outcome, "");
}

#[test]
fn apply_knows_the_small_transformations() {
    let apply = |transformation: &str| {
        let page = format!(
            "<head profile={DATA_VIEW}><title>No</title><link rel=transformation href=http://www.w3.org/{transformation}.xsl>
             <meta name=DC.Creator content=Mo><meta name=ICBM content='53.7, -0.3'></head><a rel=license href=terms></a><a rel=cc-license href=cc></a>
             <p about=kit property=foaf:nick>kit"
        );
        run_on("grddl-links", &["--apply"], page)
    };
    assert_graph(apply("2000/06/dc-extract/dc-extract"), r#":page dc:creator "Mo"."#);
    assert_graph(
        apply("2003/12/rdf-in-xhtml-xslts/grokGeoURL"),
        r#"@prefix geo: <http://www.w3.org/2003/01/geo/wgs84_pos#> . :page dct:spatial [a geo:Point; geo:lat "53.7"; geo:long "-0.3"]."#,
    );
    assert_graph(
        apply("2003/12/rdf-in-xhtml-xslts/grokCC"),
        "@prefix cc: <http://web.resource.org/cc/> . :page a cc:Work; cc:license :cc; xhv:license :terms.",
    );
    assert_graph(apply("2001/sw/grddl-wg/td/RDFa2RDFXML"), r#":page xhv:license :terms. :kit foaf:nick "kit"."#);
}
