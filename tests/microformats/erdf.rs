//! Embedded RDF.

use crate::{assert_graph, run_on};

const SCHEMAS: &str = r#"<link rel="schema.dc" href="http://purl.org/dc/elements/1.1/">
    <link rel="Schema.FOAF schema.my-own" href="http://xmlns.com/foaf/0.1/"><link rel="schema.foaf" href="urn:late:">"#;

#[track_caller]
fn check(head: &str, body: &str, turtle: &str) {
    let page = format!("<head profile='urn:other http://purl.org/NET/erdf/profile'>{head}{SCHEMAS}</head><body>{body}");
    assert_graph(run_on("erdf", &[], page), turtle);
}

#[test]
fn the_head_describes_the_page() {
    check(
        "<base href='other#top'><title class=dc-title>No</title><meta name='DC.title dc.date.created x.y' content=T>
         <link rel='foaf.maker' rev='my-own-made' href='#mo'>",
        "",
        r#":other dc:title "T"; dc:date.created "T"; foaf:maker <http://example.org/dir/other#mo>.
           <http://example.org/dir/other#mo> foaf:made :other."#,
    );
}

#[test]
fn ids_make_subjects() {
    check(
        "",
        "<div id=mo class='-foaf-Person dc-creator'><b class=foaf-name> Mo <i>Reed</i></b><i class=foaf-nick title=mo>x</i>
         <img class=foaf-depiction src=mo.png alt=Mo><img rel=foaf-img src=no.png><p class=-foaf-Nothing></p></div><i class=dc-date>2006</i>",
        r#":page dc:creator <http://example.org/dir/page#mo>; dc:date "2006".
           <http://example.org/dir/page#mo> a foaf:Person; foaf:name " Mo Reed"; foaf:nick "mo"; foaf:depiction :mo.png."#,
    );
}

#[test]
fn anchors() {
    check(
        "",
        "<a href=log id=x rel=foaf-weblog class='-foaf-Document dc-subject'><i class=dc-title>Log</i></a>
         <a rev=foaf-member href=club>club</a><a rel=foaf-page>no target</a>",
        r#":page foaf:weblog :log; dc:subject "Log". :log a foaf:Document; rdfs:label "Log"; dc:title "Log".
           :club foaf:member :page."#,
    );
}

#[test]
fn a_page_without_the_profile_is_reported_or_forced() {
    let page = format!("{SCHEMAS}<p class=dc-title>T");
    let outcome = run_on("erdf", &[], &page);
    assert!(outcome.stderr.contains("--force"), "{}", outcome.stderr);
    assert_graph(outcome, "");
    assert_graph(run_on("erdf", &["--force"], &page), r#":page dc:title "T"."#);
    assert_eq!(run_on("erdf", &[], format!("{SCHEMAS}<p class=title>T")).stderr, "");
}
