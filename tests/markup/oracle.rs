//! Our trees beside html5ever's.

use soupline::input::{Body, Pages, Sources, SplitOptions};
use soupline::report::Report;
use soupline::tree::limits;

use crate::support::suite::shared;
use crate::{dump, generate};

fn agrees(html: &str) -> bool {
    dump::ours(html, limits::WINDOW, &mut Report::default()) == dump::theirs(html)
}

/// A short part of `html` on which the parsers still differ.
fn shrink(mut html: String) -> String {
    let mut length = html.len() / 2;
    while length > 0 {
        let without = |at: usize| Some(format!("{}{}", html.get(..at)?, html.get(at + length..)?));
        match (0..html.len()).step_by(length.div_ceil(32)).filter_map(without).find(|shorter| !agrees(shorter)) {
            Some(shorter) => html = shorter,
            None => length = length * 9 / 10,
        }
    }
    html
}

/// What the generator leaves out, because html5ever departs from the standard there.
const KNOWN_DIFFERENCES: &[&str] = &[
    // The standard lists these as special (§13.2.4.2); html5ever does not.
    "search",
    "keygen",
    // A doctype ends a run of table text like any other token (§13.2.6.4.10); html5ever drops it first.
    "<!DOCTYPE html>",
    "<!doctype x public 'a\"b'>",
];

/// Rarer departures of html5ever, told by the shortest page that shows them.
fn is_known_difference(page: &str) -> bool {
    let holds = |parts: &[&str]| parts.iter().all(|part| page.contains(part));
    // The integration points are special, and annotation-xml ends a scope (§13.2.4.2).
    ["<title", "<desc", "<foreignObject"].iter().any(|point| holds(&["<svg", point]))
        || ["<mi", "<mtext", "<annotation-xml"].iter().any(|point| holds(&["<math", point]))
        // A thead is in table scope as much as a tbody is (§13.2.6.4.13).
        || holds(&["<template", "<thead"])
        // Text directly in a template is table text too (§13.2.6.4.9).
        || ["<tr", "<tbody", "<tfoot", "<td", "<th", "<caption", "<col"].iter().any(|part| holds(&["<template", part]))
        // `</>` is no token, so the line feed after it is still the next one (§13.2.6.4.7).
        || ["<pre", "<listing"].iter().any(|element| holds(&[element, "</>"]))
}

fn compare_soup(seeds: std::ops::Range<u64>) {
    let pages = seeds.map(|seed| generate::soup(seed, 60, KNOWN_DIFFERENCES));
    let differences: Vec<_> =
        pages.filter(|page| !agrees(page)).map(shrink).filter(|page| !is_known_difference(page)).take(25).collect();
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn generated_soup() {
    compare_soup(0..3000);
}

#[test]
#[ignore = "slow in a debug build"]
fn much_generated_soup() {
    compare_soup(3000..200_000);
}

#[test]
#[ignore = "needs the corpus"]
fn corpus() {
    let mut compared = 0;
    let pages = Pages::new(Sources::new(&[shared("corpus/pages.warc.gz")]), SplitOptions::default());
    let mut compare = |page: soupline::input::RawPage<'_>, _: &mut Report| {
        let Body::Whole(bytes) = page.body else { panic!("corpus pages are small") };
        assert!(agrees(&String::from_utf8_lossy(bytes)), "{:?}", page.hints.address);
        compared += 1;
        Ok(())
    };
    pages.for_each(&mut Report::default(), &mut compare).unwrap();
    assert_eq!(compared, 403);
}
