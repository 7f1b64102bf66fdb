//! Where a block's statements go: good ones to the caller as canonical lines, bad ones to the report.

use std::fmt::Display;
use std::io;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use memchr::{memchr, memrchr};

use super::ntriples::Respeller;
use super::text::describe_limit;
use super::tokens::Repairs;
use super::{BAD_LINE, LINE_LIMIT, Line, REJECTED_LINE};
use crate::iri::Base;
use crate::rdf::Format;
use crate::report::{Position, Report};

/// What holds for all blocks of one input.
pub(super) struct Input {
    pub name: Arc<str>,
    pub format: Format,
    pub base: Option<Base>,
    /// The encoding that a server gave it. It counts for XML, since the other formats are always UTF-8.
    pub charset: Option<&'static Encoding>,
    /// What sets its blank nodes apart from those of other inputs.
    pub scope: Option<String>,
    pub repair: bool,
    pub line_limit: usize,
}

pub(super) struct Delivery<'a> {
    pub input: &'a Input,
    pub take: &'a mut dyn FnMut(&Line<'_>) -> io::Result<()>,
    pub report: &'a mut Report,
    /// Where bad lines are kept, if they are.
    pub rejects: Option<&'a mut Vec<u8>>,
    pub count: u64,
    pub confined: String,
    pub respelled: Vec<u8>,
}

/// Text that is known to be UTF-8, checked again faster than `str::from_utf8` would.
pub(super) fn as_text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    UTF_8.decode_without_bom_handling(bytes).0
}

impl Delivery<'_> {
    /// Takes whole lines of N-Triples or N-Quads, of which the first has this `number`.
    pub(super) fn lines(&mut self, mut bytes: &[u8], mut number: u64) -> io::Result<()> {
        if let Some(text) = UTF_8.decode_without_bom_handling_and_without_replacement(bytes) {
            return self.text(&text, &mut number);
        }
        loop {
            let valid = Encoding::utf8_valid_up_to(bytes);
            let (good, rest) = bytes.split_at(memrchr(b'\n', &bytes[..valid]).map_or(0, |at| at + 1));
            self.text(&as_text(good), &mut number)?;
            let Some(end) = memchr(b'\n', rest) else { return Ok(()) };
            if !rest.starts_with(b"#") {
                self.reject(&rest[..end], number, "the line is not in UTF-8");
            }
            (bytes, number) = (&rest[end + 1..], number + 1);
        }
    }

    fn text(&mut self, mut text: &str, number: &mut u64) -> io::Result<()> {
        let mut previous = None;
        while !text.is_empty() {
            previous = Line::scan_next(text, previous);
            let length = match previous {
                Some(line) => self.line(line, *number).map(|()| line.text().len())?,
                None => {
                    let end = memchr(b'\n', text.as_bytes()).expect("a block ends in a line feed");
                    self.respell(&text[..end], *number).map(|()| end + 1)?
                }
            };
            text = &text[length..];
            *number += 1;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn line(&mut self, mut line: Line<'_>, number: u64) -> io::Result<()> {
        line.number = number;
        if self.input.format == Format::NTriples && line.graph().is_some() {
            self.reject(line.text().as_bytes(), number, "N-Triples has no graph names");
            return Ok(());
        }
        self.count += 1;
        match &self.input.scope {
            Some(scope) => (self.take)(&line.confined(scope, &mut self.confined)),
            None => (self.take)(&line),
        }
    }

    /// Takes a line, without its line feed, that is not both valid and canonical.
    pub(super) fn respell(&mut self, text: &str, number: u64) -> io::Result<()> {
        let (mut out, mut repairs) = (std::mem::take(&mut self.respelled), Repairs::new(self.input.repair));
        let (base, limit) = (self.input.base.as_ref(), self.input.line_limit);
        out.clear();
        match (Respeller { rest: text, base, repairs: &mut repairs, out: &mut out, limit }).line() {
            _ if out.len() > limit => self.refuse(number),
            Err(message) => self.reject(text.as_bytes(), number, message),
            Ok(()) => {
                repairs.report(Position::Line(number), self.report);
                let mut rest = &*as_text(&out);
                while !rest.is_empty() {
                    let line = Line::scan(rest).expect("what was respelled is canonical");
                    self.line(line, number)?;
                    rest = &rest[line.text().len()..];
                }
            }
        }
        self.respelled = out;
        Ok(())
    }

    #[cold]
    pub(super) fn reject(&mut self, text: &[u8], number: u64, message: impl Display) {
        let kind = if self.rejects.is_some() { &REJECTED_LINE } else { &BAD_LINE };
        self.report.note(kind, Position::Line(number), message);
        if let Some(rejects) = &mut self.rejects {
            rejects.extend_from_slice(text.strip_suffix(b"\n").unwrap_or(text));
            rejects.push(b'\n');
        }
    }

    #[cold]
    pub(super) fn refuse(&mut self, number: u64) {
        self.report.note(&LINE_LIMIT, Position::Line(number), describe_limit(self.input.line_limit));
    }
}
