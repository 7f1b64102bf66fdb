//! Character data for XML. Each function returns whether all characters were legal.

use std::borrow::Cow;

use crate::markup::buffer::{self, Escape, Out, REFERENCES};
use crate::scan::{self, Block};
use crate::tree::Piece;

/// `text` as XML character data. Characters that XML does not allow are replaced.
pub fn escape_xml_text(text: &str) -> Cow<'_, str> {
    escape_with(text, is_special_in_text, self::text)
}

/// `value` as the content of an XML attribute in double quotes.
pub fn escape_xml_attribute(value: &str) -> Cow<'_, str> {
    escape_with(value, is_special_in_attribute, attribute)
}

fn escape_with(text: &str, is_special: fn(Block) -> Block, write: fn(&mut Out<'_>, Piece<'_>) -> bool) -> Cow<'_, str> {
    if scan::find(text.as_bytes(), 0, is_special) == text.len() {
        return text.into();
    }
    buffer::collect(|out| _ = write(out, text.into())).into()
}

#[inline(always)]
pub(super) fn text(out: &mut Out<'_>, text: Piece<'_>) -> bool {
    write(out, text, is_special_in_text)
}

#[inline(always)]
pub(super) fn attribute(out: &mut Out<'_>, value: Piece<'_>) -> bool {
    write(out, value, is_special_in_attribute)
}

/// For comments and the like, where references mean nothing.
pub(super) fn verbatim(out: &mut Out<'_>, text: Piece<'_>) -> bool {
    write(out, text, |block| may_be_illegal(block) & !block.is(b'\r'))
}

/// Controls but tab and line feed, and the first byte of U+FFFE and U+FFFF.
#[inline(always)]
fn may_be_illegal(block: Block) -> Block {
    (block.at_most(0x1F) & !block.within(b'\t', b'\n')) | block.is(0xEF)
}

#[inline(always)]
fn is_special_in_text(block: Block) -> Block {
    may_be_illegal(block) | block.is(b'<') | block.is(b'>') | block.is(b'&')
}

#[inline(always)]
fn is_special_in_attribute(block: Block) -> Block {
    block.at_most(0x1F) | block.is(0xEF) | block.is(b'<') | block.is(b'"') | block.is(b'&')
}

#[inline(always)]
fn write(out: &mut Out<'_>, text: Piece<'_>, is_special: impl Fn(Block) -> Block) -> bool {
    let mut is_legal = true;
    out.escaped(text, is_special, |rest| match rest {
        [0x20..0xEF, ..] => REFERENCES[usize::from(rest[0])],
        _ => escape_rare(rest, &mut is_legal),
    });
    is_legal
}

#[cold]
fn escape_rare(rest: &[u8], is_legal: &mut bool) -> Escape {
    let replacement = match rest {
        [0xEF, 0xBF, 0xBE | 0xBF, ..] => Escape::new(3, "\u{FFFD}".as_bytes()),
        [b'\t' | b'\n' | b'\r' | 0xEF, ..] => return REFERENCES[usize::from(rest[0])],
        [b'\x0C', ..] => Escape::new(1, b" "),
        _ => Escape::new(1, "\u{FFFD}".as_bytes()),
    };
    *is_legal = false;
    replacement
}
