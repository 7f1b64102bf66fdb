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

fn compare_soup(seeds: std::ops::Range<u64>) {
    let pages = seeds.map(|seed| generate::soup(seed, 60, &["search", "keygen", "<!DOCTYPE html>", "<!doctype x public 'a\"b'>"]));
    let differences: Vec<_> = pages.filter(|page| !agrees(page)).take(25).map(shrink).collect();
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn generated_soup() {
    compare_soup(0..3000);
}

#[test]
#[ignore = "slow in a debug build"]
fn much_generated_soup() {
    compare_soup(3000..500_000);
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
