//! Character references (HTML §13.2.5.72 and following).

use std::borrow::Cow;

use crate::scan;

/// The longest name, with its semicolon.
const NAME_LENGTH: usize = 32;
/// The longest name that works without a semicolon.
const LEGACY_NAME_LENGTH: usize = 6;

include!(concat!(env!("OUT_DIR"), "/named_references.rs"));

/// Where a reference stands. In an attribute, `&copy=1` is left alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    /// In text.
    Text,
    /// In an attribute value.
    Attribute,
}

/// Decodes the character references in `text` as a browser does.
pub fn decode_references(text: &str, context: Context) -> Cow<'_, str> {
    if !text.contains('&') {
        return text.into();
    }
    let mut decoded = String::with_capacity(text.len());
    decode_into(text, context, &mut decoded);
    decoded.into()
}

pub(super) fn decode_into(text: &str, context: Context, out: &mut String) {
    let bytes = text.as_bytes();
    let (mut copied, mut at) = (0, 0);
    loop {
        at = scan::find(bytes, at, |block| block.is(b'&'));
        if at == bytes.len() {
            return out.push_str(&text[copied..]);
        }
        at += 1;
        if let Some((length, [first, second])) = reference(&bytes[at..], context) {
            out.push_str(&text[copied..at - 1]);
            out.push(first);
            if second != '\0' {
                out.push(second);
            }
            at += length;
            copied = at;
        }
    }
}

/// Where a reference starts that more text could complete, or the length of `text`.
pub(super) fn unfinished_start(text: &[u8]) -> usize {
    let tail = text.iter().rposition(|&byte| !byte.is_ascii_alphanumeric() && byte != b'#');
    let may_grow =
        |&start: &usize| text[start] == b'&' && (text.len() - start <= NAME_LENGTH || text[start + 1] == b'#');
    tail.filter(may_grow).unwrap_or(text.len())
}

/// The characters of `&name;`.
pub(crate) fn named_reference(name: &str) -> Option<impl Iterator<Item = char>> {
    Some(look_up(format!("{name};").as_bytes())?.into_iter().filter(|&c| c != '\0'))
}

/// The length and value of the reference that follows an ampersand.
#[inline]
fn reference(rest: &[u8], context: Context) -> Option<(usize, [char; 2])> {
    let (length, character) = match rest {
        [b'a', b'm', b'p', b';', ..] => (4, '&'),
        [b'q', b'u', b'o', b't', b';', ..] => (5, '"'),
        [b'n', b'b', b's', b'p', b';', ..] => (5, '\u{A0}'),
        [b'l', b't', b';', ..] => (3, '<'),
        [b'g', b't', b';', ..] => (3, '>'),
        [b'#', b'x' | b'X', ..] => numeric(rest, 2, 16)?,
        [b'#', ..] => numeric(rest, 1, 10)?,
        _ => return named(rest, context),
    };
    Some((length, [character, '\0']))
}

fn numeric(rest: &[u8], start: usize, radix: u32) -> Option<(usize, char)> {
    let (mut end, mut code) = (start, 0u32);
    while let Some(digit) = rest.get(end).and_then(|&byte| char::from(byte).to_digit(radix)) {
        code = code.saturating_mul(radix).saturating_add(digit);
        end += 1;
    }
    let character = match code {
        0 => None,
        0x80..=0x9F => encoding_rs::WINDOWS_1252.decode_without_bom_handling(&[code as u8]).0.chars().next(),
        _ => char::from_u32(code),
    };
    (end > start)
        .then(|| (end + usize::from(rest.get(end) == Some(&b';')), character.unwrap_or(char::REPLACEMENT_CHARACTER)))
}

fn named(rest: &[u8], context: Context) -> Option<(usize, [char; 2])> {
    let run = rest.iter().take(NAME_LENGTH).take_while(|byte| byte.is_ascii_alphanumeric()).count();
    let prefix = |length| Some((length, look_up(&rest[..length])?));
    if rest.get(run) == Some(&b';')
        && let Some(found) = prefix(run + 1)
    {
        return Some(found);
    }
    match rest.get(run) {
        _ if context == Context::Text => (2..=run.min(LEGACY_NAME_LENGTH)).rev().find_map(prefix),
        Some(b'=') => None,
        _ => prefix(run),
    }
}

fn look_up(name: &[u8]) -> Option<[char; 2]> {
    let mut key = [0; NAME_LENGTH];
    key.get_mut(..name.len())?.copy_from_slice(name);
    let head = |name: &[u8; NAME_LENGTH]| name.first_chunk().map(|head| u64::from_be_bytes(*head));
    let index = NAMED.binary_search_by(|(known, _)| head(known).cmp(&head(&key)).then_with(|| known.cmp(&key))).ok()?;
    Some(NAMED[index].1)
}
