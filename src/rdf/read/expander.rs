//! The usual statements of Turtle, spelled out as lines without a detour through terms.
//!
//! The scanner of lines does the checking. At a mistake, or at anything rare such as a collection, this
//! gives up and leaves the statement to Rio. The two agree on the order of triples and on labels.

use super::Line;
use super::context::Context;
use super::labels::Labels;
use crate::iri;
use crate::markup::names::{is_name_char, is_name_start};
use crate::rdf::canonical::{may_need_escape, parse_escape, push_character};
use crate::rdf::vocabulary::{RDF_TYPE, XSD, XSD_STRING};
use crate::scan::{self, Block};

const DEEPEST: usize = 32;
/// No line limit is lower than this.
const LONGEST_LINE: usize = 512 << 10;

/// Each method returns `None` to give up.
pub(super) struct Expander<'a, T> {
    /// What is left of the statement, without its full stop.
    pub rest: &'a str,
    pub context: &'a Context,
    pub labels: Labels<'a>,
    /// The canonical name of the graph.
    pub graph: Option<&'a str>,
    /// The starts of the lines that wait for an object in brackets, and then the current line.
    pub lines: &'a mut String,
    pub take: T,
}

/// A place in the nest of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    depth: usize,
    /// Where its line starts in `lines`.
    start: usize,
}

impl<'a, T: FnMut(Line<'_>) -> Option<()>> Expander<'a, T> {
    pub(super) fn triples(mut self) -> Option<()> {
        self.lines.clear();
        let mut may_end = false;
        match self.peek()? {
            b'[' => may_end = self.brackets(Level::default())?,
            b'_' => self.label()?,
            _ => self.iri()?,
        }
        if !may_end || self.peek().is_some() {
            self.predicate_object_list(Level::default())?;
        }
        self.peek().is_none().then_some(())
    }

    /// Skips white space and comments, and returns the byte after them.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            let length = match *self.rest.as_bytes().first()? {
                b' ' | b'\t' | b'\r' | b'\n' => {
                    scan::find(self.rest.as_bytes(), 1, |b| !(b.is(b' ') | b.is(b'\n') | b.is(b'\t')))
                }
                b'#' => scan::find(self.rest.as_bytes(), 1, |b| b.is(b'\n') | b.is(b'\r')),
                byte => return Some(byte),
            };
            self.advance(length);
        }
    }

    #[inline]
    fn advance(&mut self, length: usize) -> &'a str {
        let passed;
        (passed, self.rest) = self.rest.split_at(length);
        passed
    }

    #[inline]
    fn eat(&mut self, mark: u8) -> bool {
        (self.peek() == Some(mark)).then(|| self.advance(1)).is_some()
    }

    /// Takes a word that is not the start of a prefixed name.
    #[inline]
    fn keyword(&mut self, word: &str) -> bool {
        let is_next = self.rest.starts_with(word) && name_end(self.rest, 0) == word.len();
        is_next.then(|| self.advance(word.len())).is_some()
    }

    #[inline]
    fn push(&mut self, text: &str) -> Option<()> {
        (self.lines.len() + text.len() <= LONGEST_LINE).then(|| self.lines.push_str(text))
    }

    fn predicate_object_list(&mut self, level: Level) -> Option<()> {
        let subject_end = self.lines.len();
        loop {
            self.lines.truncate(subject_end);
            self.lines.push(' ');
            match self.peek()? {
                b'a' if self.keyword("a") => self.lines.extend(["<", RDF_TYPE, ">"]),
                _ => self.iri()?,
            }
            self.lines.push(' ');
            self.object_list(level)?;
            while self.eat(b';') {}
            if matches!(self.peek(), None | Some(b']')) {
                return Some(());
            }
        }
    }

    /// Ends before a semicolon, a closing bracket or the end.
    fn object_list(&mut self, level: Level) -> Option<()> {
        let predicate_end = self.lines.len();
        loop {
            match self.peek()? {
                b'"' | b'\'' => self.literal()?,
                b'_' => self.label()?,
                b'[' => self.brackets(level).map(drop)?,
                b'0'..=b'9' | b'+' | b'-' => self.number()?,
                b't' if self.keyword("true") => self.push_typed("true", "boolean")?,
                b'f' if self.keyword("false") => self.push_typed("false", "boolean")?,
                _ => self.iri()?,
            }
            // Only what follows shows that the object was whole.
            match self.peek() {
                None | Some(b',' | b';') => {}
                Some(b']') if level.depth > 0 => {}
                _ => return None,
            }
            if let Some(graph) = self.graph {
                self.lines.push(' ');
                self.push(graph)?;
            }
            self.lines.push_str(" .\n");
            (self.take)(Line::scan(&self.lines[level.start..])?)?;
            self.lines.truncate(predicate_end);
            if !self.eat(b',') {
                return Some(());
            }
        }
    }

    /// An anonymous node, and whether it has properties.
    fn brackets(&mut self, outer: Level) -> Option<bool> {
        let level = Level { depth: outer.depth + 1, start: self.lines.len() };
        self.advance(1);
        self.lines.push_str("_:");
        self.labels.push_next(self.lines);
        let label_end = self.lines.len();
        if self.eat(b']') {
            return Some(false);
        }
        (level.depth <= DEEPEST).then(|| self.predicate_object_list(level))??;
        self.lines.truncate(label_end);
        self.eat(b']').then_some(true)
    }

    fn label(&mut self) -> Option<()> {
        self.rest.strip_prefix("_:")?;
        let label = self.advance(name_end(self.rest, 2));
        self.push(label)
    }

    #[inline]
    fn iri(&mut self) -> Option<()> {
        if !self.rest.starts_with('<') {
            return self.prefixed_name();
        }
        let end = scan::find_wide::<64>(self.rest.as_bytes(), 0, |b| b.is(b'>'));
        let (spelled, reference) = (self.rest.get(..=end)?, &self.rest[1..end]);
        self.advance(spelled.len());
        if reference.starts_with("http://") || reference.starts_with("https://") || iri::has_scheme(reference) {
            return self.push(spelled);
        }
        let resolved = self.context.base.as_ref()?.resolve(reference).ok()?;
        ["<", &resolved, ">"].into_iter().try_for_each(|part| self.push(part))
    }

    fn prefixed_name(&mut self) -> Option<()> {
        let end = name_end(self.rest, 0);
        let name = self.advance(end);
        let colon = name.bytes().position(|byte| byte == b':')?;
        let (prefix, local) = (&name[..colon], &name[colon + 1..]);
        let is_name = |name: &str| {
            let is_allowed =
                |(at, c): (usize, char)| c.is_ascii() || if at == 0 { is_name_start(c) } else { is_name_char(c) };
            name.is_ascii() || name.char_indices().all(is_allowed)
        };
        if local.starts_with(['-', '.']) || local.ends_with('.') || !is_name(local) {
            return None;
        }
        self.lines.push('<');
        self.push(self.context.namespace(prefix)?)?;
        self.push(local)?;
        self.push(">")
    }

    fn number(&mut self) -> Option<()> {
        let bytes = self.rest.as_bytes();
        let digits_end =
            |start: usize| Some(scan::find(bytes, start, |b| !b.within(b'0', b'9'))).filter(|&end| end > start);
        let signed_end = |start: usize| digits_end(start + usize::from(matches!(bytes.get(start), Some(b'+' | b'-'))));
        let (mut end, mut datatype) = (signed_end(0)?, "integer");
        if bytes.get(end) == Some(&b'.') {
            (end, datatype) = (digits_end(end + 1)?, "decimal");
        }
        if matches!(bytes.get(end), Some(b'e' | b'E')) {
            (end, datatype) = (signed_end(end + 1)?, "double");
        }
        let value = self.advance(end);
        self.push_typed(value, datatype)
    }

    fn push_typed(&mut self, value: &str, datatype: &str) -> Option<()> {
        ["\"", value, "\"^^<", XSD, datatype, ">"].into_iter().try_for_each(|part| self.push(part))
    }

    fn literal(&mut self) -> Option<()> {
        self.string()?;
        let start = self.lines.len();
        if self.rest.starts_with('@') {
            let tag = self.advance(name_end(self.rest, 1));
            self.push(tag)?;
            self.lines[start..].make_ascii_lowercase();
        } else if self.rest.starts_with("^^") {
            self.advance(2);
            self.lines.push_str("^^");
            self.iri()?;
            if self.lines[start + "^^<".len()..].strip_suffix('>') == Some(XSD_STRING) {
                self.lines.truncate(start);
            }
        }
        Some(())
    }

    fn string(&mut self) -> Option<()> {
        let quote = self.rest.as_bytes()[0];
        let quotes = self.advance(if self.rest.as_bytes().starts_with(&[quote; 3]) { 3 } else { 1 });
        self.lines.push('"');
        let mut escaped = Vec::new();
        loop {
            let plain = self.advance(scan::find(self.rest.as_bytes(), 0, |b| may_need_escape(b) | b.is(quote)));
            self.push(plain)?;
            let (character, length) = match self.rest.chars().next()? {
                first if first == char::from(quote) && (quotes.len() == 1 || self.rest.starts_with(quotes)) => break,
                '\\' => parse_escape(&self.rest.as_bytes()[1..]).map(|(character, length)| (character, 1 + length))?,
                '\n' | '\r' if quotes.len() == 1 => return None,
                character => (character, character.len_utf8()),
            };
            self.advance(length);
            escaped.clear();
            push_character(&mut escaped, character);
            self.push(str::from_utf8(&escaped).ok()?)?;
        }
        self.advance(quotes.len());
        self.push("\"")
    }
}

/// The end of the bytes from `start` on that may be part of a prefixed name without escapes.
#[inline]
fn name_end(text: &str, start: usize) -> usize {
    let is_letter = |b: Block| b.within(b'a', b'z') | b.within(b'A', b'Z') | b.within(0x80, 0xFF) | b.is(b'_');
    let is_in_name = |b: Block| is_letter(b) | b.within(b'0', b':') | b.within(b'-', b'.') | b.is(b'%');
    scan::find_wide::<32>(text.as_bytes(), start, |bytes| !is_in_name(bytes))
}
