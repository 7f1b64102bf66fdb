//! RDF/XML, as a visitor over our XML reader. A mistake costs the element that it is in.

mod grammar;
mod literal;
mod names;

use std::io::{self, Read};

use self::grammar::Grammar;
use super::BAD_LINE;
use super::delivery::Input;
use super::relay::Sender;
use crate::input::{Body, PageFormat, PageHints, PageReader, RawPage, ReadOptions, Stream, UNREADABLE};
use crate::markup::XML_ERROR;
use crate::report::{Class, Position, Report};

/// Nothing looks back or ahead, so a small window will do.
const WINDOW: usize = 512 << 10;

/// Sends the triples of `stream` as canonical lines.
pub(super) fn read(stream: Stream, input: &Input, sender: Sender, mut report: Report) -> Report {
    let mut bytes = UntilError { stream, error: None };
    let address = input.base.as_ref().map(|base| base.as_str().to_owned());
    let page =
        RawPage { hints: PageHints { address, format: PageFormat::Xml, charset: None }, body: Body::Large(&mut bytes) };
    let mut grammar = Grammar::new(input, sender);
    // The only error is that nobody wants the lines any more.
    let _ =
        PageReader::new(ReadOptions { window: WINDOW, ..ReadOptions::default() }).read(page, &mut grammar, &mut report);
    let tally = report.tally();
    let _ = grammar.finish(tally.iter().all(|&(_, name, _)| name != XML_ERROR.name));
    if let Some(error) = bytes.error {
        report.note(&UNREADABLE, Position::Unknown, error);
    }
    // A page survives these limits, but a graph comes out changed.
    for (_, limit, _) in tally.iter().filter(|(class, ..)| *class == Class::Limit) {
        report.note(&BAD_LINE, Position::Unknown, format_args!("the XML reached the {limit}"));
    }
    report
}

/// XML cannot be picked up again after a gap, so the first error ends it.
struct UntilError {
    stream: Stream,
    error: Option<io::Error>,
}

impl Read for UntilError {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.error.is_some() {
            return Ok(0);
        }
        Ok(self.stream.read(out).map_err(|error| self.error = Some(error)).unwrap_or(0))
    }
}
