//! Start tags, end tags and their attributes.

use super::{Remedy, TagToken, Tokenizer, is_space};
use crate::report::Report;
use crate::scan::{self, Block};
use crate::soup::references::{self, Context};
use crate::tree::{Attr, Span, Tag, Tree, limits};

/// The name of the attribute that stands in for dropped ones. No page can spell it.
const STAND_IN: &str = "\r";

/// The text ended inside a tag. Holds markup that leads to the same state.
type Unfinished = &'static str;

impl Tokenizer {
    /// Scans the tag ahead, whose name follows `opening`, unless the text ends inside it.
    #[inline(always)]
    pub(in crate::soup) fn tag(&mut self, tree: &mut Tree<'_>, opening: &str, report: &mut Report) -> Option<TagToken> {
        let bytes = tree.input.as_bytes();
        let start = self.at + opening.len();
        let mut at = scan::find(bytes, start, is_unusual_in_name);
        let (mut tag, is_known) = Tag::guess(bytes, start, at - start);
        let mut name = Span::default();
        // A branch, so that the builder can go on with the guess while it is being checked.
        if !(is_known && bytes.get(at).is_some_and(|&byte| ends_tag_name(byte))) {
            (tag, name, at) = other_tag_name(tree, start, at, report);
        }
        if bytes.get(at) == Some(&b'>') {
            self.at = at + 1;
            return Some(TagToken { name, ..TagToken::implied(tag) });
        }
        let self_closing = self.attributes(tree, at, report)?;
        Some(TagToken { tag, name, attributes: self.attributes.finish(tree, report), self_closing })
    }

    /// Moves past the end tag ahead if it is that of `expected`, in its usual spelling. Returns whether it is.
    #[inline(always)]
    pub(in crate::soup) fn skip_end_tag(&mut self, tree: &Tree<'_>, expected: Tag) -> bool {
        let (bytes, start) = (tree.input.as_bytes(), self.at + "</".len());
        let end = start + expected.name().len();
        let is_expected = bytes.get(end) == Some(&b'>') && expected.is_at(bytes, start);
        if is_expected {
            self.at = end + 1;
        }
        is_expected
    }

    /// Scans from the end of the name to the end of the tag, and returns whether the tag closes itself.
    #[inline(never)]
    fn attributes(&mut self, tree: &mut Tree<'_>, mut at: usize, report: &mut Report) -> Option<bool> {
        let bytes = tree.input.as_bytes();
        self.attributes.start(tree);
        let mut sound_end = at;
        let unfinished = loop {
            let gap_start = at;
            at += usize::from(bytes.get(at) == Some(&b' '));
            if !bytes.get(at).is_some_and(u8::is_ascii_lowercase) {
                while bytes.get(at).is_some_and(|&byte| is_space(byte) || byte == b'/') {
                    at += 1;
                }
                match bytes.get(at) {
                    Some(b'>') => {
                        self.at = at + 1;
                        return Some(at > gap_start && bytes[at - 1] == b'/');
                    }
                    Some(_) => {}
                    None => break if bytes[at - 1] == b'/' { " /" } else { " \r=\"\"" },
                }
            }
            match self.attribute(tree, at, report) {
                Ok(end) => at = end,
                Err(unfinished) => break unfinished,
            }
            if at - self.at < limits::TOKEN / 2 {
                sound_end = at;
            }
        };
        self.attributes.discard(tree);
        let keep = sound_end - self.at;
        self.remedy =
            if keep < limits::TOKEN / 2 { Remedy::DropAttributes(keep, unfinished) } else { Remedy::Truncate };
        None
    }

    /// Scans one attribute and returns where it ends.
    #[inline(always)]
    fn attribute(&mut self, tree: &mut Tree<'_>, start: usize, report: &mut Report) -> Result<usize, Unfinished> {
        let bytes = tree.input.as_bytes();
        let mut at = scan::find(bytes, start, |block| is_unusual_in_name(block) | block.is(b'='));
        let (name, known);
        let mut is_stand_in = false;
        if bytes.get(at).is_some_and(|&byte| ends_attribute_name(byte)) && (1..=limits::NAME).contains(&(at - start)) {
            (name, known) = (Span::of_input(start, at), Attr::at(bytes, start, at - start));
        } else {
            (name, at) = unusual_name(tree, start, ends_attribute_name, report);
            known = Attr::from_name(tree.str(name));
            is_stand_in = tree.str(name).starts_with(STAND_IN);
        }

        let name_end = at;
        let is_usual = bytes.get(at..at + 2) == Some(b"=\"");
        if !is_usual {
            at = skip_space(bytes, at);
        }
        let value = match bytes.get(at) {
            _ if is_usual => {
                at += 1;
                quoted_value(tree, &mut at, b'"')?
            }
            Some(b'=') => {
                at = skip_space(bytes, at + 1);
                value(tree, &mut at)?
            }
            Some(_) => {
                at = name_end;
                Span::default()
            }
            None => return Err(if at == name_end { " \r" } else { " \r " }),
        };
        if !is_stand_in {
            self.attributes.push(tree, known, name, value);
        }
        Ok(at)
    }
}

/// Scans the value at `*at` and moves past it.
#[inline(always)]
fn value(tree: &mut Tree<'_>, at: &mut usize) -> Result<Span, Unfinished> {
    let (bytes, start) = (tree.input.as_bytes(), *at);
    if let quote @ (b'"' | b'\'') = *bytes.get(start).ok_or(" \r=")? {
        return quoted_value(tree, at, quote);
    }
    *at = scan::find(bytes, start, |block| {
        block.is(b'>') | block.is(b' ') | block.within(b'\t', b'\n') | block.is(b'\x0C')
    });
    if *at == bytes.len() {
        return Err(" \r=\r");
    }
    let is_plain = !bytes[start..*at].iter().any(|byte| matches!(byte, b'&' | 0));
    Ok(if is_plain { Span::of_input(start, *at) } else { decoded_value(tree, start, *at) })
}

#[inline(always)]
fn quoted_value(tree: &mut Tree<'_>, at: &mut usize, quote: u8) -> Result<Span, Unfinished> {
    let (bytes, start) = (tree.input.as_bytes(), *at + 1);
    let stop = scan::find_wide::<64>(bytes, start, |block| block.is(quote) | block.is(b'&') | block.is(0));
    if bytes.get(stop) == Some(&quote) {
        *at = stop + 1;
        return Ok(Span::of_input(start, stop));
    }
    let end = stop + memchr::memchr(quote, &bytes[stop..]).ok_or(if quote == b'"' { " \r=\"" } else { " \r='" })?;
    *at = end + 1;
    Ok(decoded_value(tree, start, end))
}

fn decoded_value(tree: &mut Tree<'_>, start: usize, end: usize) -> Span {
    let mut raw = &tree.input[start..end];
    tree.store_with(|stored| {
        while let Some(nul) = memchr::memchr(0, raw.as_bytes()) {
            references::decode_into(&raw[..nul], Context::Attribute, stored);
            stored.push(char::REPLACEMENT_CHARACTER);
            raw = &raw[nul + 1..];
        }
        references::decode_into(raw, Context::Attribute, stored);
    })
}

/// Scans a tag name that is not a known one in lower case, and is usual up to `at`. Returns it and its end.
#[cold]
fn other_tag_name(tree: &mut Tree<'_>, start: usize, at: usize, report: &mut Report) -> (Tag, Span, usize) {
    if tree.input.as_bytes().get(at).is_some_and(|&byte| ends_tag_name(byte)) && at - start <= limits::NAME {
        return (Tag::Other, Span::of_input(start, at), at);
    }
    let (name, end) = unusual_name(tree, start, ends_tag_name, report);
    let tag = Tag::from_name(tree.str(name));
    (tag, if tag == Tag::Other { name } else { Span::default() }, end)
}

/// Scans a name that has capitals or controls, starts with `=` or is too long. Returns it and its end.
fn unusual_name(tree: &mut Tree<'_>, start: usize, ends_name: fn(u8) -> bool, report: &mut Report) -> (Span, usize) {
    let input = tree.input;
    let Some(end) = input.bytes().skip(start + 1).position(ends_name).map(|length| start + 1 + length) else {
        return (Span::default(), input.len());
    };
    let lower = |c: char| if c == '\0' { char::REPLACEMENT_CHARACTER } else { c.to_ascii_lowercase() };
    let name = tree.store_with(|stored| stored.extend(input[start..end].chars().take(limits::NAME + 1).map(lower)));
    (tree.limit_name(name, report), end)
}

#[inline(always)]
fn is_unusual_in_name(block: Block) -> Block {
    block.at_most(b' ') | block.is(b'/') | block.is(b'>') | block.within(b'A', b'Z')
}

#[inline(always)]
pub(super) fn ends_tag_name(byte: u8) -> bool {
    byte == b'>' || byte == b'/' || is_space(byte)
}

#[inline(always)]
fn ends_attribute_name(byte: u8) -> bool {
    byte == b'=' || ends_tag_name(byte)
}

#[inline(always)]
fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at).is_some_and(|&byte| is_space(byte)) {
        at += 1;
    }
    at
}
