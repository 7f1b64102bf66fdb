//! Terms as canonical N-Triples spells them: equal terms are equal bytes.

use super::vocabulary::XSD_STRING;
use super::{Annotation, Literal, Quad, Term};
use crate::scan::{self, Block};

/// Appends a term. A call would copy it right after it was made, which stalls.
#[inline(always)]
pub(crate) fn push_term(out: &mut Vec<u8>, term: Term<'_>) {
    match term {
        Term::Iri(iri) => push_iri(out, iri),
        Term::Blank(label) => {
            out.extend_from_slice(b"_:");
            out.extend_from_slice(label.as_bytes());
        }
        Term::Literal(Literal { value, annotation }) => {
            push_quoted(out, value);
            push_annotation(out, annotation);
        }
    }
}

#[inline(never)]
fn push_quoted(out: &mut Vec<u8>, value: &str) {
    out.push(b'"');
    push_escaped(out, value);
    out.push(b'"');
}

/// Appends a line of N-Quads, or of N-Triples if the quad is in the default graph.
#[inline]
pub(crate) fn push_quad(out: &mut Vec<u8>, quad: &Quad<'_>) {
    push_line_start(out, quad);
    push_term(out, quad.object);
    push_line_end(out, quad.graph);
}

/// Like [`push_quad`], but keeps a datatype that needs a language, so that the line is found to be bad.
pub(super) fn push_quad_as_read(out: &mut Vec<u8>, quad: &Quad<'_>) {
    push_line_start(out, quad);
    push_term(out, quad.object);
    if let Term::Literal(Literal { annotation: Annotation::Datatype(datatype), .. }) = quad.object
        && needs_language(datatype)
    {
        out.extend_from_slice(b"^^");
        push_iri(out, datatype);
    }
    push_line_end(out, quad.graph);
}

/// Reads one term that is known to be canonical. `scratch` is used if it has escapes.
pub(crate) fn parse_term<'a>(text: &'a str, scratch: &'a mut String) -> Term<'a> {
    if !text.starts_with('"') {
        return parse_resource(text);
    }
    let end = text.rfind('"').unwrap_or_default();
    let annotation = match &text[end + 1..] {
        "" => Annotation::None,
        tag if tag.starts_with('@') => Annotation::Language(&tag[1..]),
        datatype => Annotation::Datatype(&datatype[3..datatype.len() - 1]),
    };
    Term::Literal(Literal { value: unescape(&text[1..end], scratch), annotation })
}

/// Reads a canonical IRI or blank node.
#[inline]
pub(crate) fn parse_resource(text: &str) -> Term<'_> {
    text.strip_prefix("_:").map_or_else(|| Term::Iri(&text[1..text.len() - 1]), Term::Blank)
}

/// The lexical form that `text` spells, which is in `scratch` if it has escapes.
pub(crate) fn unescape<'a>(mut text: &'a str, scratch: &'a mut String) -> &'a str {
    if !text.contains('\\') {
        return text;
    }
    scratch.clear();
    while let Some((plain, escape)) = text.split_once('\\') {
        let (character, length) = parse_escape(escape.as_bytes()).unwrap_or(('\\', 0));
        scratch.push_str(plain);
        scratch.push(character);
        text = &escape[length..];
    }
    scratch.push_str(text);
    scratch
}

/// The character that an ECHAR or UCHAR stands for, and its length, both without the backslash.
pub(super) fn parse_escape(text: &[u8]) -> Option<(char, usize)> {
    let character = match *text.first()? {
        b'u' => return Some((char::from_u32(parse_hex(text.get(1..5)?)?)?, 5)),
        b'U' => return Some((char::from_u32(parse_hex(text.get(1..9)?)?)?, 9)),
        b'b' => '\u{8}',
        b't' => '\t',
        b'n' => '\n',
        b'f' => '\u{C}',
        b'r' => '\r',
        byte @ (b'"' | b'\'' | b'\\') => byte.into(),
        _ => return None,
    };
    Some((character, 1))
}

pub(super) fn parse_hex(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |number, &digit| Some(number << 4 | char::from(digit).to_digit(16)?))
}

#[inline]
pub(super) fn push_line_start(out: &mut Vec<u8>, quad: &Quad<'_>) {
    push_term(out, quad.subject);
    out.extend_from_slice(b" <");
    out.extend_from_slice(quad.predicate.as_bytes());
    out.extend_from_slice(b"> ");
}

#[inline]
pub(super) fn push_line_end(out: &mut Vec<u8>, graph: Option<Term<'_>>) {
    if let Some(graph) = graph {
        out.push(b' ');
        push_term(out, graph);
    }
    out.extend_from_slice(b" .\n");
}

#[inline]
pub(super) fn push_iri(out: &mut Vec<u8>, iri: &str) {
    out.push(b'<');
    out.extend_from_slice(iri.as_bytes());
    out.push(b'>');
}

#[inline]
pub(super) fn push_annotation(out: &mut Vec<u8>, annotation: Annotation<'_>) {
    match written_annotation(annotation) {
        Annotation::None => {}
        Annotation::Language(tag) => {
            out.push(b'@');
            out.extend(tag.bytes().map(|byte| byte.to_ascii_lowercase()));
        }
        Annotation::Datatype(datatype) => {
            out.extend_from_slice(b"^^");
            push_iri(out, datatype);
        }
    }
}

/// Leaves out the datatype of a plain string, and those that no literal without a language may have.
#[inline]
pub(super) fn written_annotation(annotation: Annotation<'_>) -> Annotation<'_> {
    match annotation {
        Annotation::Datatype(datatype) if datatype == XSD_STRING || needs_language(datatype) => Annotation::None,
        _ => annotation,
    }
}

/// Whether `datatype` is `rdf:langString` or RDF 1.2's `rdf:dirLangString`.
#[inline]
pub(crate) fn needs_language(datatype: &str) -> bool {
    datatype == super::vocabulary::RDF_LANG_STRING
        || datatype == "http://www.w3.org/1999/02/22-rdf-syntax-ns#dirLangString"
}

/// The bytes that may start a character that is escaped in a literal. 0xEF starts U+FFFE and U+FFFF.
#[inline(always)]
pub(super) fn may_need_escape(bytes: Block) -> Block {
    bytes.at_most(0x1F) | bytes.is(b'"') | bytes.is(b'\\') | bytes.is(0x7F) | bytes.is(0xEF)
}

/// Whether `character` is spelled `\uXXXX` in a literal.
#[inline]
pub(super) fn has_numeric_escape(character: char) -> bool {
    matches!(character, '\0'..='\u{7}' | '\u{B}' | '\u{E}'..='\u{1F}' | '\u{7F}' | '\u{FFFE}' | '\u{FFFF}')
}

/// Appends a lexical form, without its quotes.
#[inline]
pub(super) fn push_escaped(out: &mut Vec<u8>, mut text: &str) {
    loop {
        let (plain, rest) = text.split_at(scan::find(text.as_bytes(), 0, may_need_escape));
        out.extend_from_slice(plain.as_bytes());
        let mut characters = rest.chars();
        let Some(character) = characters.next() else { return };
        push_character(out, character);
        text = characters.as_str();
    }
}

/// Appends one character of a lexical form.
pub(super) fn push_character(out: &mut Vec<u8>, character: char) {
    match character {
        '\u{8}' => out.extend_from_slice(b"\\b"),
        '\t' => out.extend_from_slice(b"\\t"),
        '\n' => out.extend_from_slice(b"\\n"),
        '\u{C}' => out.extend_from_slice(b"\\f"),
        '\r' => out.extend_from_slice(b"\\r"),
        '"' => out.extend_from_slice(b"\\\""),
        '\\' => out.extend_from_slice(b"\\\\"),
        _ if has_numeric_escape(character) => {
            out.extend_from_slice(b"\\u");
            out.extend([12, 8, 4, 0].map(|shift| b"0123456789ABCDEF"[character as usize >> shift & 15]));
        }
        _ => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
    }
}

/// Whether the lexical form of `term`, if it has one, is at most `limit` bytes long when escaped.
#[inline]
pub(super) fn fits(term: Term<'_>, limit: usize) -> bool {
    let escaped_length = |c: char| match c {
        _ if has_numeric_escape(c) => 6,
        '\0'..' ' | '"' | '\\' => 2,
        _ => c.len_utf8(),
    };
    let Term::Literal(Literal { value, .. }) = term else { return true };
    value.len() <= limit / 6 || value.chars().map(escaped_length).sum::<usize>() <= limit
}
