//! Start tags, end tags and their attributes.

use super::{Remedy, Starved, TagToken, Token, Tokenizer, is_space};
use crate::report::Report;
use crate::scan::{self, Block};
use crate::soup::references::{self, Context};
use crate::tree::{Attr, AttributeRange, Span, Tag, Tree, limits};

/// The name of the attribute that stands in for dropped ones. No page can spell it.
const STAND_IN: &str = "\r";

/// The text ended inside a tag. Holds markup that leads to the same state.
type Unfinished = &'static str;

impl Tokenizer {
    #[inline(always)]
    pub(super) fn end_tag(&mut self, tree: &mut Tree<'_>, report: &mut Report) -> Result<Option<Token>, Starved> {
        let tag = self.tag(tree, 2, report)?;
        Ok(tag.map(Token::End))
    }

    /// Scans the tag whose name starts after `opening` bytes. A tag that the page cuts off is no token.
    #[inline(always)]
    pub(super) fn tag(
        &mut self,
        tree: &mut Tree<'_>,
        opening: usize,
        report: &mut Report,
    ) -> Result<Option<TagToken>, Starved> {
        let bytes = tree.input.as_bytes();
        let start = self.at + opening;
        let mut at = scan::find(bytes, start, is_unusual_in_name);
        let mut token = TagToken::implied(Tag::Other);
        if bytes.get(at).is_some_and(|&byte| ends_tag_name(byte)) && at - start <= limits::NAME {
            token.tag = Tag::at(bytes, start, at - start);
            if token.tag == Tag::Other {
                token.name = Span::of_input(start, at);
            }
        } else {
            (token.name, at) = unusual_name(tree, start, ends_tag_name, report);
            token.tag = Tag::from_name(tree.str(token.name));
            if token.tag != Tag::Other {
                token.name = Span::default();
            }
        }
        match bytes.get(at) {
            Some(b'>') => self.at = at + 1,
            Some(_) => match self.attributes(tree, at, report) {
                Ok(rest) => (token.attributes, token.self_closing) = rest,
                Err(remedy) => return self.give_up(tree, remedy),
            },
            None => return self.give_up(tree, Remedy::Truncate),
        }
        Ok(Some(token))
    }

    #[cold]
    fn give_up(&mut self, tree: &Tree<'_>, remedy: Remedy) -> Result<Option<TagToken>, Starved> {
        self.need_more(remedy)?;
        self.at = tree.input.len();
        Ok(None)
    }

    /// Scans from the end of the name to the end of the tag. Also returns whether the tag closes itself.
    fn attributes(
        &mut self,
        tree: &mut Tree<'_>,
        mut at: usize,
        report: &mut Report,
    ) -> Result<(AttributeRange, bool), Remedy> {
        let bytes = tree.input.as_bytes();
        self.attributes.start(tree);
        let mut sound_end = at;
        let unfinished = loop {
            let gap_start = at;
            while bytes.get(at).is_some_and(|&byte| is_space(byte) || byte == b'/') {
                at += 1;
            }
            match bytes.get(at) {
                Some(b'>') => {
                    self.at = at + 1;
                    return Ok((self.attributes.finish(tree, report), at > gap_start && bytes[at - 1] == b'/'));
                }
                Some(_) => match self.attribute(tree, at, report) {
                    Ok(end) => at = end,
                    Err(unfinished) => break unfinished,
                },
                None => break if bytes[at - 1] == b'/' { " /" } else { " \r=\"\"" },
            }
            if at - self.at < limits::TOKEN / 2 {
                sound_end = at;
            }
        };
        self.attributes.discard(tree);
        Err(if sound_end - self.at < limits::TOKEN / 2 {
            Remedy::DropAttributes(sound_end - self.at, unfinished)
        } else {
            Remedy::Truncate
        })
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
        at = skip_space(bytes, at);
        let value = match bytes.get(at) {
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
    let bytes = tree.input.as_bytes();
    let (start, end);
    match bytes.get(*at) {
        Some(&quote @ (b'"' | b'\'')) => {
            start = *at + 1;
            let stop = scan::find(bytes, start, |block| block.is(quote) | block.is(b'&') | block.is(0));
            if bytes.get(stop) == Some(&quote) {
                *at = stop + 1;
                return Ok(Span::of_input(start, stop));
            }
            end = stop + memchr::memchr(quote, &bytes[stop..]).ok_or(if quote == b'"' { " \r=\"" } else { " \r='" })?;
            *at = end + 1;
        }
        Some(_) => {
            start = *at;
            end = scan::find(bytes, start, |block| {
                block.is(b'>') | block.is(b' ') | block.within(b'\t', b'\n') | block.is(b'\x0C')
            });
            if end == bytes.len() {
                return Err(" \r=\r");
            }
            *at = end;
            if scan::find(&bytes[..end], start, |block| block.is(b'&') | block.is(0)) == end {
                return Ok(Span::of_input(start, end));
            }
        }
        None => return Err(" \r="),
    }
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
