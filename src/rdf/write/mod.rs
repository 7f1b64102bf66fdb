//! The writers of RDF formats.
//!
//! A document is a header, any number of bodies, and a footer. A body ends at each
//! [`Sink::flush`] and depends on nothing before it, so bodies that were written apart can be joined.

mod dot;
mod rdfxml;
mod turtle;

use std::collections::BTreeMap;
use std::io::{self, Write};

pub(crate) use self::rdfxml::is_xml_text;
pub(crate) use self::turtle::is_bare;
use super::canonical::{self, parse_resource, parse_term};
use super::vocabulary::PREFIXES;
use super::{Format, Literal, Quad, Sink, Term};
use crate::report::{Class, Kind, Position, Report};

/// A triple that RDF/XML has no way to spell.
static UNWRITABLE: Kind = Kind::new(Class::Drop, "not-expressible-in-rdfxml");

const BUFFER: usize = 64 << 10;
/// Triples that are left out are reported with their predicate, up to this many different messages.
const NAMED_DROPS: usize = 1024;

impl Format {
    /// What a document opens with.
    pub fn header(self) -> String {
        self.header_with(PREFIXES)
    }

    fn header_with(self, prefixes: &[(&str, &str)]) -> String {
        match self {
            Self::NTriples | Self::NQuads => String::new(),
            Self::Turtle | Self::TriG => turtle::header(prefixes),
            Self::RdfXml => rdfxml::header(prefixes),
            Self::Dot => dot::HEADER.to_owned(),
        }
    }

    /// What a document closes with.
    pub fn footer(self) -> &'static str {
        match self {
            Self::NTriples | Self::NQuads | Self::Turtle | Self::TriG => "",
            Self::RdfXml => rdfxml::FOOTER,
            Self::Dot => dot::FOOTER,
        }
    }
}

/// Bytes on their way out.
struct Buffer<W: ?Sized> {
    bytes: Vec<u8>,
    /// The format whose header has yet to go before them.
    header_due: Option<Format>,
    out: W,
}

impl<W: Write + ?Sized> Buffer<W> {
    fn push(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
    }

    /// Escapes `text` a piece at a time, so that the buffer stays small.
    fn push_long(&mut self, mut text: &str, escape: fn(&mut Vec<u8>, &str)) -> io::Result<()> {
        while text.len() > BUFFER {
            let piece;
            (piece, text) = text.split_at((0..BUFFER).rfind(|&at| text.is_char_boundary(at)).unwrap_or_default());
            escape(&mut self.bytes, piece);
            self.drain()?;
        }
        escape(&mut self.bytes, text);
        Ok(())
    }

    fn push_quoted(&mut self, text: &str) -> io::Result<()> {
        self.push("\"");
        self.push_long(text, canonical::push_escaped)?;
        self.push("\"");
        Ok(())
    }

    fn drain(&mut self) -> io::Result<()> {
        if let Some(format) = self.header_due.take() {
            self.out.write_all(format.header().as_bytes())?;
        }
        let outcome = if self.bytes.is_empty() { Ok(()) } else { self.out.write_all(&self.bytes) };
        self.bytes.clear();
        outcome
    }
}

type Out<'a> = Buffer<dyn Write + 'a>;

/// A format that groups triples, and so has something to close.
trait Body: Send {
    /// Returns what the format cannot hold, if it leaves the quad out.
    fn quad(&mut self, quad: &Quad<'_>, out: &mut Out<'_>) -> io::Result<Option<&'static str>>;

    /// Closes what is open and forgets all.
    fn end(&mut self, out: &mut Out<'_>);
}

/// Writes quads in any format. Formats without graphs leave them out.
///
/// It buffers 64 KiB. [`Sink::flush`] writes that to `W`, but never flushes `W`.
pub struct Writer<W> {
    format: Format,
    /// `None` for the formats with a line to a quad.
    body: Option<Box<dyn Body>>,
    scratch: String,
    /// How many triples were left out, by their message.
    unwritten: BTreeMap<String, u64>,
    buffer: Buffer<W>,
}

impl<W: Write> Writer<W> {
    /// Writes bodies only: [`Format::header`] and [`Format::footer`] are left to the caller.
    pub fn body(format: Format, out: W) -> Self {
        let body: Option<Box<dyn Body>> = match format {
            Format::NTriples | Format::NQuads => None,
            Format::Turtle | Format::TriG => Some(Box::<turtle::Turtle>::default()),
            Format::RdfXml => Some(Box::<rdfxml::RdfXml>::default()),
            Format::Dot => Some(Box::<dot::Dot>::default()),
        };
        Self {
            format,
            body,
            scratch: String::new(),
            unwritten: BTreeMap::new(),
            buffer: Buffer { bytes: Vec::new(), header_due: None, out },
        }
    }

    /// Writes a whole document, which [`Self::finish`] must end.
    pub fn document(format: Format, out: W) -> Self {
        let mut writer = Self::body(format, out);
        writer.buffer.push(&format.header());
        writer
    }

    /// Like [`Self::document`], but if it ends before anything was written out, only the prefixes in use are declared.
    pub(crate) fn brief_document(format: Format, out: W) -> Self {
        let mut writer = Self::body(format, out);
        writer.buffer.header_due = Some(format);
        writer
    }

    /// Ends a document, and reports what its format could not hold.
    pub fn finish(mut self, report: &mut Report) -> io::Result<W> {
        if let Some(format) = self.buffer.header_due.take() {
            let text = [&self.buffer.bytes, format.footer().as_bytes()].concat();
            let is_used =
                |(prefix, _): &(&str, &str)| memchr::memmem::find(&text, format!("{prefix}:").as_bytes()).is_some();
            let used: Vec<_> = PREFIXES.iter().copied().filter(is_used).collect();
            self.buffer.out.write_all(format.header_with(&used).as_bytes())?;
        }
        self.flush()?;
        self.report_drops(report);
        self.buffer.out.write_all(self.format.footer().as_bytes())?;
        Ok(self.buffer.out)
    }

    /// Reports the triples that were left out since the last call. Only RDF/XML leaves any out.
    pub(crate) fn report_drops(&mut self, report: &mut Report) {
        for (message, count) in std::mem::take(&mut self.unwritten) {
            (0..count).for_each(|_| report.note(&UNWRITABLE, Position::Unknown, &message));
        }
    }

    #[cold]
    fn leave_out(&mut self, predicate: &str, cause: &str) {
        let mut message = format!("RDF/XML cannot hold {cause}: <{predicate:.200}>");
        if self.unwritten.len() >= NAMED_DROPS && !self.unwritten.contains_key(&message) {
            message = format!("RDF/XML cannot hold {cause}");
        }
        *self.unwritten.entry(message).or_default() += 1;
    }

    /// Takes a quad whose terms are in canonical N-Triples.
    pub(crate) fn terms(
        &mut self,
        subject: &str,
        predicate: &str,
        object: &str,
        graph: Option<&str>,
    ) -> io::Result<()> {
        if self.body.is_none() {
            for term in [subject, predicate, object].into_iter().chain(graph.filter(|_| self.format.has_graphs())) {
                self.buffer.push_long(term, |out, text| out.extend_from_slice(text.as_bytes()))?;
                self.buffer.push(" ");
            }
            self.buffer.push(".\n");
            return self.drain_if_full();
        }
        let mut scratch = std::mem::take(&mut self.scratch);
        self.quad(&Quad {
            subject: parse_resource(subject),
            predicate: &predicate[1..predicate.len() - 1],
            object: parse_term(object, &mut scratch),
            graph: graph.map(parse_resource),
        })?;
        self.scratch = scratch;
        Ok(())
    }

    /// Writes what is buffered without ending the body.
    pub(crate) fn drain(&mut self) -> io::Result<()> {
        self.buffer.drain()
    }

    /// Where the bytes go. Flush first.
    pub fn get_mut(&mut self) -> &mut W {
        &mut self.buffer.out
    }

    #[inline]
    fn drain_if_full(&mut self) -> io::Result<()> {
        if self.buffer.bytes.len() >= BUFFER { self.drain() } else { Ok(()) }
    }
}

impl<W: Write> Sink for Writer<W> {
    fn quad(&mut self, quad: &Quad<'_>) -> io::Result<()> {
        let graph = if self.format.has_graphs() { quad.graph } else { None };
        if let Some(body) = &mut self.body {
            if let Some(cause) = body.quad(&Quad { graph, ..*quad }, &mut self.buffer)? {
                self.leave_out(quad.predicate, cause);
            }
            return self.drain_if_full();
        }
        canonical::push_line_start(&mut self.buffer.bytes, quad);
        match quad.object {
            Term::Literal(Literal { value, annotation }) if value.len() > BUFFER => {
                self.buffer.push_quoted(value)?;
                canonical::push_annotation(&mut self.buffer.bytes, annotation);
            }
            _ => canonical::push_term(&mut self.buffer.bytes, quad.object),
        }
        canonical::push_line_end(&mut self.buffer.bytes, graph);
        self.drain_if_full()
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Some(body) = &mut self.body {
            body.end(&mut self.buffer);
        }
        self.drain()
    }
}

/// The subject, predicate or graph of the quad before.
#[derive(Default)]
struct Last {
    is_blank: bool,
    /// Empty for none.
    text: String,
}

impl Last {
    fn is_set(&self) -> bool {
        !self.text.is_empty()
    }

    fn is(&self, term: Option<Term<'_>>) -> bool {
        (self.is_blank, self.text.as_str()) == Self::parts(term)
    }

    fn set(&mut self, term: Option<Term<'_>>) {
        let text;
        (self.is_blank, text) = Self::parts(term);
        text.clone_into(&mut self.text);
    }

    fn parts(term: Option<Term<'_>>) -> (bool, &str) {
        match term {
            Some(Term::Iri(iri)) => (false, iri),
            Some(Term::Blank(label)) => (true, label),
            Some(Term::Literal(_)) | None => (false, ""),
        }
    }
}

/// The well-known prefix and the local name of `iri`, if that is a name in every format.
pub(crate) fn abbreviate(iri: &str) -> Option<(&'static str, &str)> {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let (namespace, name) = iri.split_at(iri.len() - iri.bytes().rev().take_while(is_in_name).count());
    let &(prefix, _) = PREFIXES.iter().find(|(_, known)| *known == namespace)?;
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_').then_some((prefix, name))
}
