//! Pages that follow one another in a stream: PYX, NUL-separated HTML, or just one.

use std::io::{self, BufRead, Read};

use memchr::memmem;

use super::page::WHOLE_LIMIT;
use super::{Body, Stream, UNREADABLE};
use crate::report::{Position, Report};

/// What ends a page.
#[derive(Clone, Copy)]
pub(super) struct Delimiter<'a> {
    /// Empty if only the end of the stream does.
    pub(super) pattern: &'a [u8],
    /// How many of its bytes go with neither page.
    pub(super) gap: usize,
}

impl Delimiter<'_> {
    pub(super) const NONE: Self = Self { pattern: b"", gap: 0 };

    fn find(&self, bytes: &[u8]) -> Option<usize> {
        if self.pattern.is_empty() { None } else { memmem::find(bytes, self.pattern) }
    }

    /// The length of the next page and whether a delimiter ends it, or `None` if the page is large.
    pub(super) fn measure(&self, stream: &mut Stream) -> Option<(usize, bool)> {
        let mut searched = 0;
        loop {
            let wanted = if self.pattern.is_empty() { WHOLE_LIMIT + 1 } else { searched + self.pattern.len() };
            let bytes = stream.peek(wanted);
            match self.find(&bytes[searched..]) {
                Some(found) => return Some((searched + found, true)).filter(|&(length, _)| length <= WHOLE_LIMIT),
                None if bytes.len() < wanted => {
                    return Some((bytes.len(), false)).filter(|&(length, _)| length <= WHOLE_LIMIT);
                }
                None if bytes.len() > WHOLE_LIMIT + self.pattern.len() => return None,
                None => searched = bytes.len() + 1 - self.pattern.len(),
            }
        }
    }

    /// Lends the next page to `take` and moves past it. A read error ends the page and is reported.
    pub(super) fn next_page(
        &self,
        stream: &mut Stream,
        report: &mut Report,
        take: impl FnOnce(Body<'_>, &mut Report) -> io::Result<()>,
    ) -> io::Result<()> {
        if let Some((length, is_delimited)) = self.measure(stream) {
            take(Body::Whole(&stream.peek(length)[..length]), report)?;
            stream.consume(length + if is_delimited { self.gap } else { 0 });
            return Ok(());
        }
        let mut page = UpTo { stream, delimiter: *self, clear: 0, has_ended: false };
        take(Body::Large(&mut page), report)?;
        io::copy(&mut page, &mut io::sink()).map(drop)
    }
}

/// Whether anything is left in `stream`. Errors on the way are reported.
pub(super) fn has_more(stream: &mut Stream, report: &mut Report) -> bool {
    loop {
        match stream.fill_buf() {
            Ok(bytes) => return !bytes.is_empty(),
            Err(error) => {
                let at = super::Damage::of(&error).map_or(stream.offset(), |damage| damage.offset);
                report.origin.record = None;
                report.note(&UNREADABLE, Position::Offset(at), error);
            }
        }
    }
}

/// Reads up to the delimiter, or up to an error, which stays in the stream.
struct UpTo<'a> {
    stream: &'a mut Stream,
    delimiter: Delimiter<'a>,
    /// The buffered bytes that are known to be part of the page.
    clear: usize,
    has_ended: bool,
}

impl Read for UpTo<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.clear == 0 && !self.has_ended {
            let length = self.delimiter.pattern.len().max(1);
            let bytes = self.stream.peek(length);
            self.clear = self.delimiter.find(bytes).unwrap_or(if bytes.len() < length {
                bytes.len()
            } else {
                bytes.len() + 1 - length
            });
            self.has_ended = self.clear == 0;
            if self.has_ended && !bytes.is_empty() {
                self.stream.consume(self.delimiter.gap);
            }
        }
        let count = (&self.stream.peek(self.clear)[..self.clear]).read(out)?;
        self.stream.consume(count);
        self.clear -= count;
        Ok(count)
    }
}
