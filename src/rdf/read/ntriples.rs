//! Lines of N-Triples and N-Quads that are not canonical: respelled, mended or explained.

use super::line::label_end;
use super::tokens::{MENDED_ESCAPE, Repairs, describe_iri, excerpt};
use crate::iri::{self, Base};
use crate::rdf::Annotation;
use crate::rdf::canonical::{self, may_need_escape, needs_language};
use crate::rdf::language::INVALID_LANGUAGE;
use crate::scan;

pub(super) struct Respeller<'a> {
    /// What is left of the line, which has no line feed.
    pub rest: &'a str,
    /// Used only to mend relative IRIs.
    pub base: Option<&'a Base>,
    pub repairs: &'a mut Repairs,
    pub out: &'a mut Vec<u8>,
    /// Respelling stops once `out` is longer than this.
    pub limit: usize,
}

impl Respeller<'_> {
    /// Appends the line's statements in canonical form: usually one, but a carriage return ends a line too.
    pub(super) fn line(&mut self) -> Result<(), String> {
        // Joining files with `cat` leaves their byte order marks at the start of a line.
        self.rest = self.rest.trim_start_matches('\u{FEFF}');
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
            if self.rest.is_empty() {
                return Ok(());
            }
            if !self.rest.starts_with('#') {
                self.statement()?;
            }
            match self.peek() {
                None | Some(b'\r' | b'#') => self.rest = self.rest.split_once('\r').map_or("", |(_, rest)| rest),
                Some(_) => return Err(self.unexpected("the end of the line")),
            }
        }
    }

    fn statement(&mut self) -> Result<(), String> {
        self.resource("a subject")?;
        if self.peek() != Some(b'<') {
            return Err(self.unexpected("a predicate"));
        }
        self.resource("a predicate")?;
        match self.peek() {
            Some(b'"') => self.literal()?,
            _ => self.resource("an object")?,
        }
        if matches!(self.peek(), Some(b'<' | b'_')) {
            self.resource("a graph")?;
        }
        self.peek();
        self.rest = self.rest.strip_prefix('.').ok_or_else(|| self.unexpected("a full stop"))?;
        self.out.extend_from_slice(b".\n");
        Ok(())
    }

    /// Skips blanks and returns the byte after them.
    fn peek(&mut self) -> Option<u8> {
        let blanks = self.rest.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        self.rest = &self.rest[blanks..];
        self.rest.bytes().next()
    }

    fn unexpected(&self, wanted: &str) -> String {
        match excerpt(self.rest).trim_end() {
            "" => format!("expected {wanted}, but the line ends"),
            found if found.starts_with("<<") => "RDF 1.2 triple terms are not supported".to_owned(),
            found => format!("expected {wanted}, found: {found}"),
        }
    }

    fn resource(&mut self, wanted: &str) -> Result<(), String> {
        if self.rest.starts_with("_:") {
            let end = label_end(self.rest, 2).ok_or_else(|| self.unexpected("a blank node label"))?;
            self.out.extend_from_slice(&self.rest.as_bytes()[..end]);
            self.rest = &self.rest[end..];
        } else {
            self.iri(wanted, |iri, out| canonical::push_iri(out, iri))?;
        }
        self.out.push(b' ');
        Ok(())
    }

    fn iri<T>(&mut self, wanted: &str, push: fn(&str, &mut Vec<u8>) -> T) -> Result<T, String> {
        let inside = self.rest.strip_prefix('<').filter(|rest| !rest.starts_with('<'));
        let (text, rest) = inside.and_then(|rest| rest.split_once('>')).ok_or_else(|| self.unexpected(wanted))?;
        self.rest = rest;
        if iri::is_valid(text) {
            return Ok(push(text, self.out));
        }
        let reference = self.repairs.reference(text)?;
        if iri::is_valid(&reference) {
            return Ok(push(&reference, self.out));
        }
        // An IRI that lacks its `>` runs into the next term, and mending would make one of the two.
        if text.contains(" <") {
            return Err(describe_iri(&reference));
        }
        self.repairs.iri(&reference)?;
        let mended = iri::resolve_mended(self.base, &reference).ok_or_else(|| describe_iri(&reference))?;
        Ok(push(&mended, self.out))
    }

    fn literal(&mut self) -> Result<(), String> {
        self.string()?;
        match self.peek() {
            Some(b'@') => {
                let (tag, length) = self.repairs.language(&self.rest[1..])?;
                canonical::push_annotation(self.out, tag.as_deref().map_or(Annotation::None, Annotation::Language));
                self.rest = &self.rest[1 + length..];
            }
            Some(b'^') if self.rest.starts_with("^^") => {
                self.rest = &self.rest[2..];
                self.peek();
                let lacks_language = self.iri("a datatype", |datatype, out| {
                    canonical::push_annotation(out, Annotation::Datatype(datatype));
                    needs_language(datatype)
                })?;
                if lacks_language {
                    self.repairs.make(&INVALID_LANGUAGE, "an rdf:langString has no language tag".to_owned())?;
                }
            }
            _ => {}
        }
        self.out.push(b' ');
        Ok(())
    }

    fn string(&mut self) -> Result<(), String> {
        self.out.push(b'"');
        self.rest = &self.rest[1..];
        while self.out.len() <= self.limit {
            let (plain, rest) = self.rest.split_at(scan::find(self.rest.as_bytes(), 0, may_need_escape));
            self.out.extend_from_slice(plain.as_bytes());
            let (character, length) = match rest.chars().next().ok_or("a string has no closing quote")? {
                '\\' => self.repairs.escape(rest)?,
                '"' if !self.repairs.are_allowed() || is_closing_quote(&rest[1..]) => {
                    self.out.push(b'"');
                    self.rest = &rest[1..];
                    return Ok(());
                }
                '\r' if rest.len() == 1 => ('\r', 1),
                bare @ ('"' | '\r') => {
                    self.repairs.make(&MENDED_ESCAPE, format!("a string holds a bare {bare:?}"))?;
                    (bare, 1)
                }
                character => (character, character.len_utf8()),
            };
            canonical::push_character(self.out, character);
            self.rest = &rest[length..];
        }
        Err("the line is too long".to_owned())
    }
}

/// Whether what comes `after` a quote can follow a string, or else has no quote that could close it.
fn is_closing_quote(after: &str) -> bool {
    let next = after.trim_start_matches([' ', '\t']);
    let is_comment_or_nothing =
        |rest: &str| matches!(rest.trim_start().bytes().next(), None | Some(b'#' | b'<' | b'_'));
    next.starts_with(['@', '^', '<', '_'])
        || next.strip_prefix('.').is_some_and(is_comment_or_nothing)
        || !next.contains('"')
}
