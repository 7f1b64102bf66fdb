//! What holds for every syntax: messy pages, addresses, formats, PYX and windows.

use crate::support::{Scratch, run};
use crate::{PAGE, assert_extracts, cases, cases_folder, html2rdf, rdf, script};

#[test]
fn every_messy_page_gives_its_data_and_valid_lines() {
    let cases = cases();
    assert_eq!(cases.len(), 35);
    for (_, fields) in cases {
        let lines = html2rdf(&[cases_folder().join(&fields[0]).to_str().unwrap()], "").ok();
        rdf::parse_lines(&lines).unwrap();
        assert!(lines.contains(&fields[2]), "{}:\n{lines}", fields[0]);
        assert!(fields[3].is_empty() || !lines.contains(&fields[3]), "{}:\n{lines}", fields[0]);
    }
}

#[test]
fn pyx_and_workers_change_no_byte() {
    let folder = cases_folder();
    let folder = folder.to_str().unwrap();
    let pyx = run("pyx", &["--base", PAGE, folder], "").ok();
    for to in ["nq", "trig", "jsonl"] {
        let direct = html2rdf(&["--to", to, "-j1", folder], "").ok();
        assert!(direct.lines().count() > 30);
        assert_eq!(run("html2rdf", &["--to", to, "-j3"], &pyx).ok(), direct);
    }
}

#[test]
fn a_triple_that_several_syntaxes_state_is_written_once() {
    let page = script(r##"{"@context":"https://schema.org","@id":"#a","name":["Moss","Moss"]}"##)
        + r##"<p itemscope itemid="#a"><b itemprop="http://schema.org/name">Moss</b>
              <p about="#a" property="schema:name" datatype="xsd:string">Moss</p>"##;
    let line = format!("<{PAGE}#a> <http://schema.org/name> \"Moss\" <{PAGE}> .\n");
    assert_eq!(html2rdf(&["--to", "nq"], &page).ok(), line);
    assert_eq!(html2rdf(&["--to", "nq", "--from", "html0"], format!("{page}\0{page}")).ok().lines().count(), 2);
}

#[test]
fn blank_nodes_of_different_pages_and_syntaxes_stay_apart() {
    let page = r#"<p itemscope itemtype="http://e.org/A" typeof="http://e.org/A">"#;
    let output = html2rdf(&[], page).ok() + &run("html2rdf", &["--base", "http://example.org/other"], page).ok();
    rdf::assert_graph(&output, &"[] a <http://e.org/A> .".repeat(4));
}

#[test]
fn a_stand_in_address_earns_a_hint_only_when_it_shows() {
    let hints = |arguments: &[&str], page: &str| run("html2rdf", arguments, page).stderr.contains("--base");
    let blank = "<p itemscope itemtype=http://e.org/A>";
    assert!(hints(&[], "<meta property=og:title content=x>"));
    assert!(hints(&["--to", "nq"], blank));
    assert!(!hints(&[], blank));
    assert!(!hints(&["--to", "nq", "--base", PAGE], blank));
}

#[test]
fn the_extension_of_the_output_picks_the_format() {
    let scratch = Scratch::new();
    for (name, start) in [("a.jsonl", "{\"url\""), ("a.ttl", "@prefix"), ("a.rdf", "<?xml"), ("a.nq", "<http")] {
        html2rdf(&["-o", &scratch.path(name)], "<meta property=og:title content=x>").ok();
        assert!(std::fs::read_to_string(scratch.path(name)).unwrap().starts_with(start), "{name}");
    }
}

#[test]
fn iris_and_language_tags_are_mended_and_counted() {
    let page = r#"<div lang="en_US" itemscope itemtype="https://www.schema.org/Offer/" itemid="a|b">
        <b itemprop="name">x</b><link itemprop="availability" href="https://schema.org/InStock">
        <b lang="?" itemprop="a{b">y</b><a itemprop="url" href="http://[x]/">z</a></div>"#;
    let expected = r#"<a%7Cb> a s:Offer; s:name "x"@en-us; s:availability s:InStock; <http://schema.org/a%7Bb> "y" ."#;
    let closing = assert_extracts(&[], page, expected);
    let counts = ["1 invalid-iri", "1 invalid-language-tag", "2 malformed-iri", "1 malformed-language", "2 schema-org"];
    assert!(counts.iter().all(|count| closing.contains(count)), "{closing}");
    let strict = html2rdf(&["--strict"], page);
    assert_eq!(strict.status, 1);
    assert!(strict.text().contains("<https://www.schema.org/Offer/name> \"x\" ."), "{}", strict.text());
}

#[test]
fn small_windows_lose_nothing_of_small_items() {
    let item = |n: usize| {
        format!(
            r##"<div itemprop=hasPart itemscope itemid="#m{n}"><b itemprop=name>m{n}</b></div>
            <p property=about inlist typeof=Thing resource="#r{n}"><b property="x:name">r{n}</b></p>{}"##,
            script(&format!(r##"{{"@context":"http://schema.org","@id":"#j{n}","name":"j{n}"}}"##))
        )
    };
    let page = format!(
        r#"<html lang=de prefix="x: http://e.org/"><base href=/shop/>
        <body itemscope itemtype=http://schema.org/WebPage itemid=p itemref=late vocab=http://schema.org/ typeof=WebPage>
        <div itemscope>{}</div>{}<p itemscope><i id=late itemprop=text>end</i>"#,
        "<p>filler</p>".repeat(500),
        (0..60).map(item).collect::<String>(),
    );
    let whole = rdf::parse_lines(html2rdf(&[], &page).ok()).unwrap();
    assert_eq!(whole.len(), 60 * 7 + 6);
    let outcome = html2rdf(&["--window", "8K"], &page);
    assert_eq!(outcome.stderr, "");
    rdf::isomorphic(&rdf::parse_lines(outcome.ok()).unwrap(), &whole).unwrap();
}

#[test]
fn a_script_may_span_windows_and_other_values_say_that_they_were_cut() {
    let text = "moss ".repeat(4000);
    let page = script(&format!(r#"{{"@context":"http://schema.org","text":"{text}"}}"#));
    assert_extracts(&["--window", "2K"], &page, &format!(r#"[] s:text "{text}" ."#));
    let page = format!("<p itemscope><span itemprop=a>{}", "<i>moss</i>".repeat(2000));
    assert!(html2rdf(&["--window", "2K"], page).stderr.contains("window-limit"));
}

#[test]
fn a_garbled_name_of_schema_org_is_recognised() {
    for class in [
        "http:/schema.org/A",
        "https://http://schema.org/A",
        "&nbsp;“http://schema.org/A”",
        "http://schema.org/A,",
        "http://schema.org/http://schema.org/A",
    ] {
        assert_extracts(&[], &format!("<p itemscope itemtype='{class}'><b itemprop=b>x"), r#"[] a s:A; s:b "x" ."#);
    }
    let expected = r#"<page> rdfa:usesVocabulary s: . [] a s:A; s:b "x" ."#;
    assert_extracts(&[], "<p vocab=http://schema.org/A typeof=A><b property=b>x", expected);
}

#[test]
fn a_garbled_declaration_does_not_rename_opengraph() {
    for declaration in [
        "prefix='og: fb: http://ogp.me/ns/fb#'",
        "prefix='og: http://ogp.me/ns#og: http://ogp.me/ns#'",
        "xmlns:og=http://ogp.me/ns/fb#",
        "xmlns:og=og",
    ] {
        assert_extracts(&[], &format!("<html {declaration}><meta property=og:a content=x>"), r#"<page> og:a "x" ."#);
    }
}

#[test]
fn a_base_that_nothing_can_be_relative_to_is_ignored() {
    assert_extracts(&[], "<base href=about:blank><a property=og:url href=a>", "<page> og:url <a> .");
}
