//! Mends the IRIs, language tags and escapes in the text of a Turtle or TriG statement.

use super::tokens::Repairs;
use crate::iri;
use crate::rdf::canonical;

/// The mended text, if repairs are allowed and there was something to mend.
pub(super) fn mend_statement(text: &[u8], repairs: &mut Repairs) -> Option<Vec<u8>> {
    let mut rest = str::from_utf8(text).ok().filter(|_| repairs.are_allowed())?;
    let mut out = Vec::new();
    while let Some(at) = rest.find(['<', '"', '\'', '#', '\\']) {
        out.extend_from_slice(&rest.as_bytes()[..at]);
        rest = &rest[at..];
        rest = match rest.as_bytes()[0] {
            b'<' => mend_iri(rest, repairs, &mut out)?,
            b'"' | b'\'' => mend_literal(rest, repairs, &mut out)?,
            b'#' => rest.trim_start_matches(|c| c != '\n' && c != '\r'),
            _ => {
                let (escape, after) = rest.split_at_checked(2)?;
                out.extend_from_slice(escape.as_bytes());
                after
            }
        };
    }
    out.extend_from_slice(rest.as_bytes());
    (!repairs.is_empty()).then_some(out)
}

fn mend_iri<'a>(text: &'a str, repairs: &mut Repairs, out: &mut Vec<u8>) -> Option<&'a str> {
    let (inside, rest) =
        text[1..].split_once('>').filter(|(inside, _)| !inside.contains(" <") && !inside.contains('\n'))?;
    let mut reference = repairs.reference(inside).ok()?;
    if oxiri::IriRef::parse(&*reference).is_err() {
        repairs.iri(&reference).ok()?;
        reference = iri::mend(&reference).into();
    }
    canonical::push_iri(out, &reference);
    Some(rest)
}

fn mend_literal<'a>(text: &'a str, repairs: &mut Repairs, out: &mut Vec<u8>) -> Option<&'a str> {
    let quotes = &text[..if text.starts_with("\"\"\"") || text.starts_with("'''") { 3 } else { 1 }];
    let mut rest = &text[quotes.len()..];
    out.extend_from_slice(quotes.as_bytes());
    while !rest.starts_with(quotes) {
        let length = match rest.chars().next()? {
            '\\' => repairs.escape(rest).ok().map(|(character, length)| {
                out.extend((character == '\'').then_some(b'\\'));
                canonical::push_character(out, character);
                length
            })?,
            character => {
                out.extend_from_slice(&rest.as_bytes()[..character.len_utf8()]);
                character.len_utf8()
            }
        };
        rest = &rest[length..];
    }
    out.extend_from_slice(quotes.as_bytes());
    let rest = &rest[quotes.len()..];
    let Some(rest) = rest.strip_prefix('@') else { return Some(rest) };
    let (tag, length) = repairs.language(rest).ok()?;
    out.extend(tag.iter().flat_map(|tag| "@".bytes().chain(tag.bytes())));
    Some(&rest[length..])
}
