//! RDF/XML, as a visitor over our XML reader. A mistake costs the element that it is in.

mod grammar;
mod lines;
mod literal;
mod names;

use std::io::{self, Read, Write};

use self::grammar::{Grammar, ID_LIMIT};
use super::BAD_LINE;
use super::delivery::Input;
use super::relay::Sender;
use crate::input::{Body, PageFormat, PageHints, PageReader, RawPage, ReadOptions, Stream, UNREADABLE};
use crate::markup::XML_ERROR;
use crate::report::{Class, Position, Report};

/// Nothing looks back or ahead, so a small window will do.
const WINDOW: usize = 512 << 10;

/// Takes whole canonical lines.
pub(super) trait Outlet {
    fn send(&mut self, lines: &[u8]) -> io::Result<()>;

    /// Is told that one line is about to take so many bytes.
    fn ask_for_room(&self, _bytes: usize) {}
}

impl Outlet for Sender {
    fn send(&mut self, lines: &[u8]) -> io::Result<()> {
        self.write_all(lines)
    }

    fn ask_for_room(&self, bytes: usize) {
        Self::ask_for_room(self, bytes);
    }
}

/// Sends the triples of `stream` as canonical lines.
pub(super) fn read(stream: Stream, input: &Input, mut sender: Sender, mut report: Report) -> Report {
    let mut bytes = UntilError { stream, error: None };
    // The only error is that nobody wants the lines any more.
    let _ = read_body(Body::Large(&mut bytes), input, &mut sender, &mut report);
    if let Some(error) = bytes.error {
        report.note(&UNREADABLE, Position::Unknown, error);
    }
    report
}

/// `report` must have no notes yet. An error is the outlet's.
pub(super) fn read_body(body: Body<'_>, input: &Input, outlet: &mut dyn Outlet, report: &mut Report) -> io::Result<()> {
    let address = input.base.as_ref().map(|base| base.as_str().to_owned());
    let page = RawPage { hints: PageHints { address, format: PageFormat::Xml, charset: input.charset }, body };
    let mut grammar = Grammar::new(input, outlet);
    let outcome =
        PageReader::new(ReadOptions { window: WINDOW, ..ReadOptions::default() }).read(page, &mut grammar, report);
    if !grammar.has_given_up {
        outcome?;
    }
    let tally = report.tally();
    // A page survives these limits, but a graph comes out changed.
    for (_, limit, _) in tally.iter().filter(|(class, name, _)| *class == Class::Limit && *name != ID_LIMIT.name) {
        report.note(&BAD_LINE, Position::Unknown, format_args!("the XML reached the {limit}"));
    }
    grammar.finish(tally.iter().all(|&(_, name, _)| name != XML_ERROR.name))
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
