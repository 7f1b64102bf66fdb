//! Microdata, RDFa and the head, beyond what their public suites try.

use crate::{assert_extracts, html2rdf};

#[test]
fn microdata_values_depend_on_the_element() {
    let page = r#"<div itemscope itemtype="http://schema.org/Event" lang=fr>
        <time itemprop=startDate datetime=2026-05-01T20:00:00Z></time><time itemprop=endDate>soon</time>
        <data itemprop=size value=12>twelve</data><span itemprop=price content=9.50>9,50</span>
        <img itemprop="image photo" src=" a b.png "><a itemprop-reverse=event href=/hall>Hall</a>
        <template><b itemprop=name>hidden</b></template></div>"#;
    let expected = r#"_:e a s:Event; s:startDate "2026-05-01T20:00:00Z"^^xsd:dateTime; s:endDate "soon"@fr; s:size 12;
        s:price "9.50"@fr; s:image <a%20b.png>; s:photo <a%20b.png> . </hall> s:event _:e ."#;
    assert_extracts(&[], page, expected);
    assert_eq!(assert_extracts(&["--strict"], page, expected), "");
}

#[test]
fn itemref_reaches_both_ways_and_cycles_end() {
    let page = r#"<p id=before itemprop=brand itemscope itemref=name></p>
        <div itemscope itemtype="http://schema.org/Product" itemref="after before after gone"></div>
        <b id=name itemprop=name>Acme</b>
        <div id=after itemprop=a itemscope itemref=loop></div><div id=loop itemprop=b itemscope itemref=after></div>"#;
    let expected = r#"[] a s:Product; s:brand [ s:name "Acme" ]; s:a _:a . _:a s:b [ s:a _:a ] ."#;
    assert!(assert_extracts(&[], page, expected).contains("1 itemref-cycle"));
}

#[test]
fn an_item_with_a_stray_itemprop_is_kept_unless_strict() {
    let page =
        r#"<div itemprop=blogPost itemscope itemtype="http://schema.org/BlogPosting"><b itemprop=name>x</b></div>"#;
    assert_extracts(&[], page, r#"[] a s:BlogPosting; s:name "x" ."#);
    assert!(assert_extracts(&["--strict"], page, "").contains("itemprop-outside-item"));
}

#[test]
fn ordinary_links_and_names_state_nothing() {
    let page = r#"<link rel="stylesheet icon" href="a b"><meta name=viewport content=x>
        <meta name=twitter:card content=summary><a rel=nofollow href="http://[x]/"><img src=a.png></a>"#;
    assert_eq!(assert_extracts(&[], page, ""), "");
}

#[test]
fn opengraph_mistakes_are_mended() {
    let page = r#"<html xmlns:og="http://opengraphprotocol.org/schema/"><meta name="og:title" content=T>
        <meta property="article:tag" content=moss><meta property="zz:top" content=z>"#;
    assert_extracts(&[], page, r#"<> og:title "T"; <http://ogp.me/ns/article#tag> "moss"; <zz:top> "z" ."#);
    assert_extracts(&["--strict"], page, r#"<> <article:tag> "moss"; <zz:top> "z" ."#);
}

#[test]
fn rdfa_takes_subjects_from_ancestors_that_state_nothing() {
    let page = r#"<div prefix="e: http://e.org/"><div><a href=/a><span><b property="e:p">1</b></span></a></div>
        <div about=/b rel="e:knows"><p><img src=c.png></p><a href=d>d</a></div></div><b property="e:p">2</b>"#;
    assert_extracts(
        &[],
        page,
        r#"</a> <http://e.org/p> "1" . </b> <http://e.org/knows> <c.png>, <d> . <> <e:p> "2" ."#,
    );
}

#[test]
fn rdfa_has_lists_patterns_and_markup_literals() {
    let page = r##"<div vocab="https://schema.org" typeof=Recipe><link property=rdfa:copy href=#shared>
        <p property=step inlist>one</p><p property=step inlist>two</p><p rel=tool inlist></p>
        <p property=text datatype=rdf:HTML>a<br>&amp;</p><p property=text datatype=rdf:XMLLiteral>a<br></p>
        </div><div resource=#shared typeof=rdfa:Pattern><b property=schema:author>Ann</b></div>"##;
    let expected = r#"<> rdfa:usesVocabulary s: . [] a s:Recipe; s:step ("one" "two"); s:tool (); s:author "Ann";
        s:text "a<br>&amp;"^^rdf:HTML, "a<br xmlns=\"http://www.w3.org/1999/xhtml\"/>"^^rdf:XMLLiteral ."#;
    assert_extracts(&[], page, expected);
}

#[test]
fn rdfa_1_0_applies_where_it_is_declared() {
    let body = r#"<img src=a.png property="dc:title" content=A><p vocab="http://e.org/" property=p>x</p>"#;
    let page =
        format!(r#"<html version="XHTML+RDFa 1.0" xmlns:dc="http://purl.org/dc/terms/"><link rel=next href=2>{body}"#);
    assert_extracts(&[], &page, r#"<> <http://www.w3.org/1999/xhtml/vocab#next> <2> . <a.png> dc:title "A" ."#);
}

#[test]
fn the_head_is_read_only_when_asked_for() {
    let page = r#"<html lang=en><title> Dry
        walls </title><meta name=Author content=Ann><meta name=ICBM content="54.5, -3.1" lang="">
        <meta name=DC.Date.Created content=2026><link rel="meta" type="application/rdf+xml" title=FOAF href=foaf.rdf>
        <link rel=stylesheet href=a.css><svg><title>icon</title></svg>"#;
    assert_eq!(html2rdf(&[], page).ok(), "");
    let expected = r#"@prefix a: <http://vocab.sindice.net/any23#> . @prefix geo: <http://www.w3.org/2003/01/geo/wgs84_pos#> .
        <> dc:title "Dry walls"@en; a:author "Ann"@en; a:icbm "54.5, -3.1"; dc:created "2026"@en;
        dc:spatial [ a geo:Point; geo:lat "54.5"; geo:long "-3.1" ]; <http://www.w3.org/1999/xhtml/vocab#meta> <foaf.rdf> .
        <foaf.rdf> dc:format "application/rdf+xml"; dc:title "FOAF" ."#;
    assert_extracts(&["-e", "head"], page, expected);
}
