//! Order, duplicates, blank nodes, and the modes that do not sort.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::{self, Scratch};
use crate::{ntmerge, random_lines, rdf, sort_unique};

const GLOBAL: &str = "_:sl0123456789abcdef0123456789abcdef";

#[test]
fn the_result_is_that_of_sort_for_any_budget_and_number_of_workers() {
    let lines = random_lines(1, 30_000);
    let expected = sort_unique(lines.lines());
    assert!(expected.len() < lines.len());
    for flags in [["-j1", "--memory=256M"], ["-j3", "--memory=256M"], ["-j1", "--memory=200K"], ["-j3", "--memory=1M"]]
    {
        assert!(ntmerge(&flags, &lines).ok() == expected, "{flags:?}");
    }
    assert!(ntmerge(&["--no-sort", "-j3"], &lines).ok() == lines);
}

#[test]
fn spellings_of_one_triple_are_duplicates() {
    let input = "<x:s> <x:p> \"é\\t\" .\n<x:s>\t<x:\\u0070>  \"\\u00e9\t\"^^<http://www.w3.org/2001/XMLSchema#string>. # c\r\n\
                 <x:s> <x:p> \"a\"@en-GB .\n<x:s><x:p>\"a\"@EN-gb.";
    assert_eq!(ntmerge(&[], input).ok(), "<x:s> <x:p> \"a\"@en-gb .\n<x:s> <x:p> \"é\\t\" .\n");
}

#[test]
fn quads_stay_quads_unless_triples_are_asked_for() {
    let input = "<x:s> <x:p> <x:o> <x:h> .\n<x:s> <x:p> <x:o> .\n<x:s> <x:p> <x:o> <x:g> .\n";
    assert_eq!(ntmerge(&[], input).ok(), sort_unique(input.lines()));
    assert_eq!(ntmerge(&["--to", "nt"], input).ok(), "<x:s> <x:p> <x:o> .\n");
    let scratch = Scratch::new();
    ntmerge(&["-o", &scratch.path("out.nt")], input).ok();
    assert_eq!(fs::read_to_string(scratch.path("out.nt")).unwrap(), "<x:s> <x:p> <x:o> .\n");
}

#[test]
fn blank_nodes_of_different_inputs_stay_apart_unless_global() {
    let scratch = Scratch::new();
    let text = format!("_:b <x:p> _:b _:b .\n{GLOBAL} <x:p> \"_:b\" .\n");
    let (a, b) = (scratch.file("a.nq", &text), scratch.file("b.nq", &text));
    let merged = ntmerge(&[&a, &b], "").ok();
    rdf::assert_graph(&merged, "_:a { _:a <x:p> _:a } _:b { _:b <x:p> _:b } _:g <x:p> '_:b' .");
    assert!(merged.contains(GLOBAL));
    assert_eq!(ntmerge(&[], &merged).ok(), merged);
    assert_eq!(ntmerge(&[&a], "").ok(), text);
    assert_eq!(ntmerge(&["--keep-labels", &a, &b], "").ok(), text);
}

#[test]
fn sorted_inputs_stay_sorted_when_their_labels_change() {
    let scratch = Scratch::new();
    let labels = ["_:a", "_:a-0", "_:a1", "_:s", "_:sk", "_:sl", GLOBAL, "_:sl5", "_:sm", "_:z"];
    let lines: Vec<_> = labels.iter().flat_map(|s| labels.map(|o| format!("{s} <x:p> {o} ."))).collect();
    let text = sort_unique(lines.iter().map(String::as_str).chain(random_lines(2, 9000).lines()));
    let (a, b) = (scratch.file("a.nt", &text), scratch.file("b.nt", &text));
    assert!(ntmerge(&["--sorted", &a, &b], "").ok() == ntmerge(&[&a, &b], "").ok());
}

#[test]
fn sorted_fails_clearly_on_disorder() {
    let scratch = Scratch::new();
    let input = scratch.file("a.nt", "# note\n<x:a> <x:p> <x:o> .\n<x:c> <x:p> <x:o> .\n<x:b> <x:p> <x:o> .\n");
    let outcome = ntmerge(&["--sorted", &input, "-o", &scratch.path("out.nt")], "");
    assert_eq!(outcome.status, 2);
    assert!(outcome.stderr.contains("a.nt:4: the input is not sorted"), "{}", outcome.stderr);
    assert_eq!(fs::read_dir(scratch.root()).unwrap().count(), 1);
    assert_eq!(ntmerge(&["--sorted", "--check", &input], "").status, 1);
}

#[test]
fn there_may_be_more_inputs_than_open_files() {
    let scratch = Scratch::new();
    let texts: Vec<_> = (0..100).map(|seed| sort_unique(random_lines(seed, 40).lines())).collect();
    for (number, text) in texts.iter().enumerate() {
        scratch.file(&format!("{number}.nt"), text);
    }
    scratch.file("README", "These are triples.");
    for mode in ["--memory=64K", "--sorted"] {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", "ulimit -n 20; exec \"$@\"", "sh"]).arg(support::binaries().join("ntmerge"));
        let outcome = support::run_command(shell.arg(mode).arg(scratch.root()), b"");
        assert!(outcome.stderr.contains("1 other-file"), "{}", outcome.stderr);
        assert_eq!(outcome.ok(), sort_unique(texts.concat().lines()));
    }
}

#[test]
fn check_writes_nothing() {
    assert_eq!(ntmerge(&["--check"], "<x:s> <x:p> <x:o> .\n").ok(), "");
    let outcome = ntmerge(&["--check"], "<x:s> <x:p> <x:o> .\n<x:s> <x:p> .\n");
    assert_eq!((outcome.status, outcome.text()), (1, ""));
}

#[test]
fn a_stream_flows_while_its_input_stalls() {
    for (first, second) in [
        ("<x:s> <http://e/p> <x:o> .\n", "<x:s> <x:p> \"2\" .\n"),
        ("@prefix : <x:> . :s <http://e/p> :o .\n", ":s :p '2' .\n"),
    ] {
        let mut child =
            support::command("ntmerge").arg("--no-sort").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut stdin, mut lines) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
        for (input, expected) in [(first, "<x:s> <http://e/p> <x:o> ."), (second, "<x:s> <x:p> \"2\" .")] {
            stdin.write_all(input.as_bytes()).unwrap();
            assert_eq!(lines.next().unwrap().unwrap(), expected);
        }
        drop(lines);
        stdin.write_all(second.as_bytes()).unwrap();
        assert!(child.wait().unwrap().success(), "a closed pipe ends it though the input stays open");
    }
}
