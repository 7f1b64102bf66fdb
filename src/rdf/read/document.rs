//! Documents that are whole in memory. A crawl reads many small ones, so these get no thread or large buffer.

use std::io;

use super::delivery::{Delivery, Input};
use super::rdfxml::{self, Outlet};
use super::recognise::{Verdict, recognise};
use super::text::Text;
use super::{Line, ReadOptions, Reader};
use crate::input::{Body, Document};
use crate::rdf::{Format, Sink};
use crate::report::Report;

impl Reader {
    /// Gives the quads of `document` to `sink`, with repairs. Returns false, and notes nothing, if it is not RDF.
    pub(crate) fn read_document(document: &Document, sink: &mut dyn Sink, report: &mut Report) -> io::Result<bool> {
        let (source, mut stream) = document.open();
        let format = match recognise(&source, &mut stream) {
            Verdict::Format(format) => Some(format),
            Verdict::Statements => None,
            Verdict::Text | Verdict::Other(_) => return Ok(false),
        };
        let options = ReadOptions { repair: true, ..ReadOptions::default() };
        let input = Input::of_source(&source, format, None, &options, report);
        if input.format != Format::RdfXml {
            let text = Text::new(stream, options.line_limit).of_length(document.bytes.len());
            let reader = Self::of_text(text, input, Default::default(), &options);
            return reader.guessing(format.is_none(), &source, &options).read_into(sink, report).map(|_| true);
        }
        let (mut own, mut scratch) = (report.fork(), String::new());
        let take = &mut |line: &Line<'_>| sink.quad(&line.quad(&mut scratch));
        let (confined, respelled) = Default::default();
        let mut delivery = Delivery { input: &input, take, report, rejects: None, count: 0, confined, respelled };
        let outcome = rdfxml::read_body(Body::Whole(&document.bytes), &input, &mut delivery, &mut own);
        report.absorb(own);
        outcome.map(|()| true)
    }
}

impl Outlet for Delivery<'_> {
    fn send(&mut self, lines: &[u8]) -> io::Result<()> {
        self.lines(lines, 1)
    }
}
