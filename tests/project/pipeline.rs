//! The tools, joined as users join them.

use crate::in_project;
use crate::support::run;
use crate::support::suite::shared;

fn names(pages: &str) -> String {
    let pyx = run("pyx", &[pages], "").ok();
    let merged = run::<&str>("ntmerge", &[], run::<&str>("mf2rdf", &[], pyx).ok()).ok();
    run("sparql-lite", &["SELECT ?name { ?card vcard:fn ?name } ORDER BY ?name"], merged).ok()
}

fn pyx_changes_nothing(pages: &str, window: &str) {
    let pyx = run("pyx", &["--window", window, pages], "").ok();
    let tools: [&[&str]; 10] = [
        &["soup2xml", "--lexical"],
        &["soup2xml", "--html"],
        &["pyx"],
        &["mf2rdf"],
        &["mf2rdf", "--to=json"],
        &["erdf", "--force"],
        &["grddl-links"],
        &["html2rdf", "--to=nq"],
        &["html2rdf", "--to=jsonl"],
        &["dom2rdf"],
    ];
    for words in tools {
        let (tool, flags) = words.split_first().unwrap();
        let direct = run(tool, &[flags, &["-j1", "--window", window, pages]].concat(), "").ok();
        assert!(run(tool, &[flags, &["-j3"]].concat(), &pyx).ok() == direct, "{words:?} with a window of {window}");
    }
}

#[test]
fn the_main_pipeline() {
    let expected = "?name\n\"Café Exemple\"\n\"Example Bakery\"\n\"Example Choir\"\n";
    assert_eq!(names(in_project("examples/pages").to_str().unwrap()), expected);
}

#[test]
fn every_page_tool_gives_the_same_bytes_through_pyx() {
    for window in ["9M", "200"] {
        pyx_changes_nothing(in_project("examples/pages").to_str().unwrap(), window);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn on_real_pages() {
    let corpus = shared("corpus/pages.warc.gz");
    assert!(names(corpus.to_str().unwrap()).lines().count() > 100);
    for window in ["9M", "20K"] {
        pyx_changes_nothing(corpus.to_str().unwrap(), window);
    }
}
