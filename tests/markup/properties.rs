//! What must hold for any soup, any window and any reads.

use std::io::{self, Read};

use fastrand::Rng;
use soupline::input::{Body, PageFormat, PageHints, PageReader, RawPage, ReadOptions};
use soupline::markup::{Format, MarkupWriter, Style};
use soupline::report::Report;
use soupline::tree::{Event, Visitor, Window, limits};

use crate::{dump, generate, text_of};

fn read(body: Body<'_>, format: PageFormat, window: usize, visitor: &mut dyn Visitor) -> Report {
    let page = RawPage { hints: PageHints { address: None, format, charset: Some(encoding_rs::UTF_8) }, body };
    let mut report = Report::default();
    PageReader::new(ReadOptions { window, ..ReadOptions::default() }).read(page, visitor, &mut report).unwrap();
    report
}

fn convert(body: Body<'_>, from: PageFormat, window: usize, format: Format) -> String {
    let mut out = Vec::new();
    read(body, from, window, &mut MarkupWriter::new(&mut out, Style { format, lexical: true, ..Style::default() }));
    String::from_utf8(out).unwrap()
}

fn whole(text: &str) -> Body<'_> {
    Body::Whole(text.as_bytes())
}

/// All that an extractor could tell about each step of each window.
fn observe(text: &str, format: PageFormat, window: usize) -> Vec<String> {
    let mut seen = Vec::new();
    read(whole(text), format, window, &mut |window: &Window<'_>, _: &mut Report| {
        seen.push(format!("{} {} {:?}", window.page().address, window.page_id(), window.page().syntax));
        for event in window.events() {
            let (Event::Enter(node) | Event::Leave(node) | Event::Leaf(node)) = event;
            let attributes: Vec<_> = node.attributes().collect();
            seen.push(format!(
                "{event:?} {} {} {:?} {:?} {attributes:?}",
                node.key(),
                node.is_whole(),
                node.tag(),
                node.namespace()
            ));
        }
        Ok(())
    });
    seen
}

struct Trickle<'a>(&'a [u8], Rng);

impl Read for Trickle<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = out.len().min(self.1.usize(1..8));
        self.0.read(&mut out[..length])
    }
}

fn sorted(text: &str) -> Vec<char> {
    let mut characters: Vec<_> = text.chars().filter(|c| !c.is_ascii_whitespace()).collect();
    characters.sort_unstable();
    characters
}

fn check(seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let html = generate::soup(seed, 150, &[]);
    let full = convert(whole(&html), PageFormat::Html, limits::WINDOW, Format::Xml);
    for window in [limits::WINDOW, 1 << rng.u32(..12)] {
        let context = format!("seed {seed}, window {window}: {html:?}");
        let xml = convert(whole(&html), PageFormat::Html, window, Format::Xml);
        // A frameset discards the body, which is no longer possible once that is written.
        if !html.contains("<frameset") {
            assert_eq!(sorted(&text_of(&xml)), sorted(&text_of(&full)), "{context}");
        }
        assert_eq!(
            convert(Body::Large(&mut Trickle(html.as_bytes(), rng.fork())), PageFormat::Html, window, Format::Xml),
            xml,
            "{context}"
        );

        let pyx = convert(whole(&html), PageFormat::Html, window, Format::Pyx);
        let (through_pyx, direct) =
            (observe(&pyx, PageFormat::Pyx, limits::WINDOW), observe(&html, PageFormat::Html, window));
        assert!(through_pyx == direct, "{:?} {context}", through_pyx.iter().zip(&direct).find(|(a, b)| a != b));
        assert_eq!(
            convert(Body::Large(&mut pyx.as_bytes()), PageFormat::Pyx, limits::WINDOW, Format::Xml),
            xml,
            "{context}"
        );

        let mut report = Report::default();
        let tree = dump::ours(&html, window, &mut report);
        assert!(
            report.tally().iter().any(|(_, kind, _)| *kind == "window-limit")
                || tree == dump::ours(&html, limits::WINDOW, &mut report),
            "{context}"
        );

        let reread = convert(whole(&full), PageFormat::Xml, window, Format::Xml);
        assert_eq!(text_of(&reread), text_of(&full), "{context}");

        let edited: String = pyx.split_inclusive('\n').filter(|_| rng.u8(..4) > 0).collect();
        text_of(&convert(whole(&edited), PageFormat::Pyx, window, Format::Xml));
    }
}

#[test]
fn generated_soup() {
    (0..300).for_each(check);
}

#[test]
#[ignore = "slow in a debug build"]
fn much_generated_soup() {
    (300..30_000).for_each(check);
}
