//! The insides of IRIs, strings and language tags, as the text formats spell them, and their repairs.

use std::borrow::Cow;

use crate::iri::MENDED_IRI;
use crate::rdf::canonical::{parse_escape, parse_hex};
use crate::rdf::language::{self, INVALID_LANGUAGE, MENDED_LANGUAGE};
use crate::report::{Class, Kind, Position, Report};

/// A backslash that starts no escape, half of a surrogate pair, or a bare quote or carriage return.
pub(super) static MENDED_ESCAPE: Kind = Kind::new(Class::Repair, "malformed-escape");

/// A statement's repairs past this many are made but not listed.
const LISTED_LIMIT: usize = 16;

/// The repairs of one statement, which are reported only if they save it.
pub(super) struct Repairs {
    allowed: bool,
    made: Vec<(&'static Kind, String)>,
}

impl Repairs {
    pub(super) fn new(allowed: bool) -> Self {
        Self { allowed, made: Vec::new() }
    }

    pub(super) fn are_allowed(&self) -> bool {
        self.allowed
    }

    pub(super) fn is_empty(&self) -> bool {
        self.made.is_empty()
    }

    /// Fails with `mistake` unless it may be mended.
    pub(super) fn make(&mut self, kind: &'static Kind, mistake: String) -> Result<(), String> {
        if !self.allowed {
            return Err(mistake);
        }
        if self.made.len() < LISTED_LIMIT {
            self.made.push((kind, mistake));
        }
        Ok(())
    }

    pub(super) fn report(self, at: Position, report: &mut Report) {
        for (kind, mistake) in self.made {
            report.note(kind, at, mistake);
        }
    }

    /// The character of the escape that `text` opens with, and the escape's length.
    pub(super) fn escape(&mut self, text: &str) -> Result<(char, usize), String> {
        if let Some((character, length)) = parse_escape(&text.as_bytes()[1..]) {
            return Ok((character, 1 + length));
        }
        let unit = |at: usize| Some(parse_hex(text.as_bytes().get(at..at + 6)?.strip_prefix(b"\\u")?)? as u16);
        let Some(first) = unit(0) else {
            let shown: String = text.chars().take(2).collect();
            return self.make(&MENDED_ESCAPE, format!("{shown} starts no valid escape")).map(|()| ('\\', 1));
        };
        self.make(&MENDED_ESCAPE, format!("{} is a surrogate, not a character", &text[..6]))?;
        let pair = char::decode_utf16([first].into_iter().chain(unit(6))).next().and_then(Result::ok);
        Ok(pair.map_or((char::REPLACEMENT_CHARACTER, 6), |character| (character, 12)))
    }

    /// What stands between angle brackets, unescaped. Other backslashes stay, and make the IRI invalid.
    pub(super) fn reference<'a>(&mut self, mut text: &'a str) -> Result<Cow<'a, str>, String> {
        let mut unescaped = String::new();
        while let Some(at) = text.find('\\') {
            let is_numeric = text[at + 1..].starts_with(['u', 'U']);
            let (character, length) = if is_numeric { self.escape(&text[at..])? } else { ('\\', 1) };
            unescaped.push_str(&text[..at]);
            unescaped.push(character);
            text = &text[at + length..];
        }
        Ok(if unescaped.is_empty() { text.into() } else { (unescaped + text).into() })
    }

    pub(super) fn iri(&mut self, reference: &str) -> Result<(), String> {
        self.make(&MENDED_IRI, describe_iri(reference))
    }

    /// The tag that `text` opens with, after its `@`, and the length that it had there.
    pub(super) fn language<'a>(&mut self, text: &'a str) -> Result<(Option<Cow<'a, str>>, usize), String> {
        let length = text.find(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_')).unwrap_or(text.len());
        let tag = &text[..length];
        if language::is_valid(tag) {
            return Ok((Some(tag.into()), length));
        }
        let mended = language::mend(tag);
        let kind = if mended.is_some() { &MENDED_LANGUAGE } else { &INVALID_LANGUAGE };
        self.make(kind, format!("\"{}\" is not a language tag", excerpt(tag)))?;
        Ok((mended.map(Cow::Owned), length))
    }
}

/// Why `reference` is not an absolute IRI.
pub(super) fn describe_iri(reference: &str) -> String {
    let shown = excerpt(reference);
    match oxiri::IriRef::parse(reference) {
        Ok(_) => format!("<{shown}> is not an absolute IRI"),
        Err(error) => format!("<{shown}> is not a valid IRI: {error}"),
    }
}

/// Enough of `text` for a message.
pub(super) fn excerpt(text: &str) -> &str {
    &text[..text.char_indices().nth(120).map_or(text.len(), |(at, _)| at)]
}
