//! From lines to the records that are sorted, and from records to the output.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use crate::rdf::{Format, Line, Writer};
use crate::report::Report;

/// How a statement is spelled while it is sorted. A record ends in a line feed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    Quads,
    /// Without its graph, so that triples which differ only in that become duplicates.
    Triples,
    /// After its graph and a space, so that each graph stays together.
    GraphFirst,
}

impl Layout {
    pub(super) fn new(format: Option<Format>, is_sorted_here: bool) -> Self {
        match format {
            Some(Format::TriG) if is_sorted_here => Self::GraphFirst,
            Some(format) if !format.has_graphs() => Self::Triples,
            _ => Self::Quads,
        }
    }

    /// Gives the parts of the record for `line` to `take`.
    #[inline]
    pub(super) fn record<T>(self, line: &Line<'_>, take: impl FnOnce(&[&[u8]]) -> T) -> T {
        match self {
            Self::Triples if line.graph().is_some() => take(&[line.triple().as_bytes(), b" .\n"]),
            Self::Quads | Self::Triples => take(&[line.text().as_bytes()]),
            Self::GraphFirst => take(&[line.graph().unwrap_or_default().as_bytes(), b" ", line.text().as_bytes()]),
        }
    }
}

enum Target<'a> {
    Nothing,
    /// Records are lines of the output already.
    Lines(&'a mut (dyn Write + Send)),
    Document(Writer<&'a mut (dyn Write + Send)>),
}

pub(super) struct Printer<'a> {
    target: Target<'a>,
    layout: Layout,
    /// Whether someone may be waiting for each record.
    is_prompt: bool,
    count: u64,
}

impl<'a> Printer<'a> {
    pub(super) fn new(
        format: Option<Format>,
        layout: Layout,
        is_prompt: bool,
        out: &'a mut (dyn Write + Send),
    ) -> Self {
        let target = match format {
            None => Target::Nothing,
            Some(Format::NTriples | Format::NQuads) => Target::Lines(out),
            Some(format) if is_prompt => Target::Document(Writer::document(format, out)),
            Some(format) => Target::Document(Writer::brief_document(format, out)),
        };
        Self { target, layout, is_prompt, count: 0 }
    }

    /// Writes whole records.
    pub(super) fn print(&mut self, records: &[u8]) -> io::Result<()> {
        match &mut self.target {
            Target::Nothing => return Ok(()),
            Target::Lines(out) => out.write_all(records)?,
            Target::Document(writer) => {
                let mut rest = str::from_utf8(records).map_err(io::Error::other)?;
                while !rest.is_empty() {
                    if self.layout == Layout::GraphFirst {
                        rest = rest.split_once(' ').unwrap_or_default().1;
                    }
                    let line = scan(rest)?;
                    writer.terms(line.subject(), line.predicate(), line.object(), line.graph())?;
                    rest = &rest[line.text().len()..];
                }
                if self.is_prompt {
                    writer.drain()?;
                }
            }
        }
        self.count += memchr::memchr_iter(b'\n', records).count() as u64;
        Ok(())
    }
}

/// The line that a record holds.
pub(super) fn read_record(record: &[u8]) -> io::Result<Line<'_>> {
    scan(str::from_utf8(record).unwrap_or_default())
}

/// Only a failing disk can have spoiled a record.
fn scan(text: &str) -> io::Result<Line<'_>> {
    Line::scan(text).ok_or_else(|| io::Error::other("a temporary file is damaged"))
}

pub(super) fn finish(printer: Mutex<Printer<'_>>, report: &mut Report) -> io::Result<()> {
    let printer = printer.into_inner().unwrap_or_else(PoisonError::into_inner);
    report.origin = Default::default();
    report.count("statements written", printer.count);
    match printer.target {
        Target::Document(writer) => writer.finish(report).map(drop),
        Target::Nothing | Target::Lines(_) => Ok(()),
    }
}
