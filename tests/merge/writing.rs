//! The output formats.

use crate::support::Scratch;
use crate::{ntmerge, rdf};

const AWKWARD: &str = r#"@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix s: <http://schema.org/> .
    <http://e/a?b&c='d'> a s:Thing, <http://schema.org/3D>, <http://schema.org/a.>, s: ;
        s:name "]]> <&\"\\ \r\n\t", " ", ""@en, "é"@fr-ca ; <http://e/p/1é> _:1, _:_1, _:a ;
        s:value 1, -1.50, true, "01"^^xsd:integer, "1."^^xsd:decimal, "1"^^xsd:boolean, ""^^xsd:integer, 1e3 .
    _:1 s:knows _:_1 ."#;

#[test]
fn every_format_reads_back_the_same() {
    for format in ["ttl", "trig", "rdfxml"] {
        let written = ntmerge(&["--to", format], AWKWARD).ok();
        rdf::assert_graph(&ntmerge(&[], &written).ok(), AWKWARD);
        if format != "rdfxml" {
            rdf::assert_graph(&ntmerge(&[], AWKWARD).ok(), &written);
        }
    }
}

#[test]
fn trig_groups_by_graph_subject_and_predicate() {
    let input = "<x:b> <http://xmlns.com/foaf/0.1/nick> \"2\" <x:g> .\n<x:a> <x:p> <x:o> .\n<x:c> <x:p> <x:o> .\n\
                 <x:b> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <x:T> <x:g> .\n\
                 <x:b> <http://xmlns.com/foaf/0.1/nick> \"1\" <x:g> .\n";
    let expected = "\n<x:a>\n    <x:p> <x:o> .\n\n<x:c>\n    <x:p> <x:o> .\n\n\
                    <x:g> {\n    <x:b>\n        a <x:T> ;\n        foaf:nick \"1\" ,\n            \"2\" .\n}\n";
    assert_eq!(
        ntmerge(&["--to", "trig"], input).ok(),
        format!("@prefix foaf: <http://xmlns.com/foaf/0.1/> .\n{expected}")
    );
}

#[test]
fn what_rdfxml_cannot_hold_is_counted() {
    let outcome =
        ntmerge(&["--to", "rdfxml"], "<x:s> <http://e/1> \"a\" .\n<x:s> <x:p> \"\\u0001\" .\n<x:s> <x:p> \"b\" .\n");
    assert!(outcome.stderr.contains("2 not-expressible-in-rdfxml"), "{}", outcome.stderr);
    assert_eq!(ntmerge(&[], outcome.stdout).ok(), "<x:s> <x:p> \"b\" .\n");
}

#[test]
fn what_rdfxml_cannot_hold_is_named() {
    let scratch = Scratch::new();
    let input = "<x:s> <http://e/1> 1 ; <x:p> '\\u0001' ; <http://www.w3.org/1999/02/22-rdf-syntax-ns#li> 1 .";
    ntmerge(&["--from", "ttl", "--to", "rdfxml", "--report", &scratch.path("report")], input).ok();
    let report = std::fs::read_to_string(scratch.path("report")).unwrap();
    for cause in ["XML name: <http://e/1>", "control character in the value of a predicate: <x:p>", "reserves: <http"] {
        assert!(report.contains(cause), "{report}");
    }
}

#[test]
fn a_drawing_shows_names_and_keeps_text_as_text() {
    let input =
        "@prefix f: <http://xmlns.com/foaf/0.1/> . _:a f:name 'A \"&lt;\\\\N', 'Second' ; f:knows <http://e/b> .";
    let drawing = ntmerge(&["--to", "dot"], input).ok();
    assert!(drawing.starts_with("digraph {") && drawing.ends_with("}\n"));
    assert!(drawing.contains(r#" [label="A \"&amp;lt;\\N"]"#), "{drawing}");
    for label in ["Second", "foaf:knows", "http://e/b"] {
        assert!(drawing.contains(&format!("label=\"{label}\"")), "{drawing}");
    }
    assert_eq!(drawing.matches(" -> ").count(), 2);
}
