//! Lines of canonical N-Quads, and the scanner that recognises them without copying.

use crate::iri;
use crate::markup::names::{is_name_char, is_name_start};
use crate::rdf::canonical::{
    has_numeric_escape, may_need_escape, needs_language, parse_hex, parse_resource, parse_term,
};
use crate::rdf::vocabulary::XSD_STRING;
use crate::rdf::{GlobalLabel, Quad, language};
use crate::scan::{self, Block};

/// One valid statement in canonical N-Triples or N-Quads.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line<'a> {
    text: &'a str,
    /// Where the subject, the predicate and the object end.
    ends: [usize; 3],
    /// Where in its input a reader found it, counted from 1.
    pub number: u64,
}

const END: &str = " .\n";

impl<'a> Line<'a> {
    /// The line that `text` opens with, if it is valid, canonical and ends in a line feed.
    #[inline]
    pub(crate) fn scan(text: &'a str) -> Option<Self> {
        Self::scan_after_subject(text, resource_end(text, 0)?)
    }

    /// Like [`Self::scan`], and quicker if the subject is that of `previous`.
    #[inline]
    pub(super) fn scan_next(text: &'a str, previous: Option<Self>) -> Option<Self> {
        match previous.map(|line| &line.text.as_bytes()[..=line.ends[0]]) {
            Some(subject) if text.as_bytes().starts_with(subject) => Self::scan_after_subject(text, subject.len() - 1),
            _ => Self::scan(text),
        }
    }

    #[inline(always)]
    fn scan_after_subject(text: &'a str, subject: usize) -> Option<Self> {
        let bytes = text.as_bytes();
        let after_space = |at: usize| (bytes.get(at) == Some(&b' ')).then_some(at + 1);
        let predicate = iri_end(text, after_space(subject)?)?;
        let object = match after_space(predicate)? {
            start if bytes.get(start) == Some(&b'"') => literal_end(text, start)?,
            start => resource_end(text, start)?,
        };
        let is_end = |at: usize| bytes[at..].starts_with(END.as_bytes());
        let last =
            if is_end(object) { object } else { resource_end(text, after_space(object)?).filter(|&at| is_end(at))? };
        Some(Self { text: &text[..last + END.len()], ends: [subject, predicate, object], number: 1 })
    }

    /// The whole line, with its line feed.
    #[inline]
    pub(crate) fn text(&self) -> &'a str {
        self.text
    }

    /// The first three terms and the spaces between them.
    #[inline]
    pub(crate) fn triple(&self) -> &'a str {
        &self.text[..self.ends[2]]
    }

    /// The subject, as it is spelled.
    #[inline]
    pub(crate) fn subject(&self) -> &'a str {
        &self.text[..self.ends[0]]
    }

    /// The predicate, with its angle brackets.
    #[inline]
    pub(crate) fn predicate(&self) -> &'a str {
        &self.text[self.ends[0] + 1..self.ends[1]]
    }

    /// The object, as it is spelled.
    #[inline]
    pub(crate) fn object(&self) -> &'a str {
        &self.text[self.ends[1] + 1..self.ends[2]]
    }

    /// The graph, as it is spelled; `None` is the default graph.
    #[inline]
    pub(crate) fn graph(&self) -> Option<&'a str> {
        self.text.get(self.ends[2] + 1..self.text.len() - END.len())
    }

    /// The terms, unescaped. `scratch` is used if the object has escapes.
    pub(crate) fn quad<'s>(&self, scratch: &'s mut String) -> Quad<'s>
    where
        'a: 's,
    {
        Quad {
            subject: parse_resource(self.subject()),
            predicate: &self.text[self.ends[0] + 2..self.ends[1] - 1],
            object: parse_term(self.object(), scratch),
            graph: self.graph().map(parse_resource),
        }
    }

    /// This line with its blank nodes, other than global ones, confined to `scope`.
    #[inline]
    pub(super) fn confined<'s>(self, scope: &str, buffer: &'s mut String) -> Line<'s>
    where
        'a: 's,
    {
        let local = |term: &'a str| term.strip_prefix("_:").filter(|label| !GlobalLabel::matches(label.as_bytes()));
        let labels = [local(self.subject()), local(self.object()), self.graph().and_then(local)];
        if labels == [None; 3] {
            return self;
        }
        buffer.clear();
        let (mut ends, mut copied) = (self.ends, 0);
        for (label, (term, start)) in labels.into_iter().zip([(0, 2), (2, self.ends[1] + 3), (3, self.ends[2] + 3)]) {
            let Some(label) = label else { continue };
            buffer.push_str(&self.text[copied..start]);
            push_confined(buffer, label, scope);
            copied = start + label.len();
            ends[term..].iter_mut().for_each(|end| *end += scope.len() + 2);
        }
        buffer.push_str(&self.text[copied..]);
        Line { text: buffer, ends, number: self.number }
    }
}

/// Adds `scope` and two more bytes to a label. Labels stay in order among themselves and
/// against global ones, which start with `sl`, so that sorted input stays sorted.
#[inline]
fn push_confined(out: &mut String, label: &str, scope: &str) {
    let parts = match label.as_bytes() {
        [b's', b'l', ..] => [label, "--", scope, ""],
        [..b's', ..] | [b's'] | [b's', ..b'l', ..] => ["f", scope, "_", label],
        _ => ["t", scope, "_", label],
    };
    parts.into_iter().for_each(|part| out.push_str(part));
}

#[inline(always)]
fn resource_end(text: &str, start: usize) -> Option<usize> {
    match text.as_bytes()[start..] {
        [b'_', b':', ..] => label_end(text, start + 2),
        _ => iri_end(text, start),
    }
}

#[inline]
fn iri_end(text: &str, start: usize) -> Option<usize> {
    if text.as_bytes().get(start) != Some(&b'<') {
        return None;
    }
    match iri::ordinary_end(text, start + 1) {
        Some(end) if text.as_bytes().get(end) == Some(&b'>') => Some(end + 1),
        _ => rare_iri_end(text, start),
    }
}

#[cold]
fn rare_iri_end(text: &str, start: usize) -> Option<usize> {
    let end = scan::find(text.as_bytes(), start, |bytes| bytes.is(b'>') | bytes.is(b'\\') | bytes.at_most(b' '));
    (text[end..].starts_with('>') && iri::is_valid(&text[start + 1..end])).then_some(end + 1)
}

/// The end of the blank node label that starts at `start`, after `_:`.
#[inline]
pub(super) fn label_end(text: &str, start: usize) -> Option<usize> {
    let is_common = |b: Block| b.within(b'a', b'z') | b.within(b'0', b'9') | b.within(b'A', b'Z') | b.is(b'_');
    let end = scan::find_wide::<48>(text.as_bytes(), start, |bytes| !is_common(bytes));
    if end > start && text.as_bytes().get(end) == Some(&b' ') {
        return Some(end);
    }
    let label = text[start..].split(|c| !is_name_char(c)).next()?.trim_end_matches('.');
    label.starts_with(|c: char| is_name_start(c) || c.is_ascii_digit()).then_some(start + label.len())
}

#[inline(always)]
fn literal_end(text: &str, start: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = start + 1;
    loop {
        at = scan::find_wide::<64>(bytes, at, may_need_escape);
        at += match &bytes[at..] {
            [b'"', ..] => break,
            [b'\\', b'"' | b'\\' | b'n' | b'r' | b't' | b'b' | b'f', ..] => 2,
            [b'\\', b'u', rest @ ..] if is_canonical_escape(rest.get(..4)?) => 6,
            [0xEF, 0xBF, 0xBE | 0xBF, ..] => return None,
            [0xEF, ..] => 3,
            _ => return None,
        };
    }
    match bytes[at + 1..] {
        [b'@', ..] => {
            let is_in_tag = |b: Block| b.within(b'a', b'z') | b.within(b'0', b'9') | b.is(b'-');
            let end = scan::find(bytes, at + 2, |bytes| !is_in_tag(bytes));
            language::is_valid(&text[at + 2..end]).then_some(end)
        }
        [b'^', b'^', ..] => iri_end(text, at + 3).filter(|end| {
            let datatype = &text[at + 4..end - 1];
            datatype != XSD_STRING && !needs_language(datatype)
        }),
        _ => Some(at + 1),
    }
}

fn is_canonical_escape(digits: &[u8]) -> bool {
    !digits.iter().any(u8::is_ascii_lowercase)
        && parse_hex(digits).and_then(char::from_u32).is_some_and(has_numeric_escape)
}
