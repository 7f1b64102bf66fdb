//! Text, and tags in their usual spelling: the bulk of any document, at twice the speed of quick-xml's events.
//!
//! Whatever is not plainly well-formed and complete is left to quick-xml, which names the fault.

use super::{Fault, XmlParser};
use crate::report::Report;
use crate::scan::{self, Block};
use crate::tree::{Attr, Span, Tree, limits};

impl XmlParser {
    /// Takes the token at `at` inside the root element, if it is a plain one, and returns its end.
    #[inline(always)]
    pub(super) fn plain_token(
        &mut self,
        tree: &mut Tree<'_>,
        at: usize,
        report: &mut Report,
    ) -> Result<Option<usize>, Fault> {
        let input = tree.input;
        Ok(match input.as_bytes()[at..] {
            [b'<', b'/', ..] => {
                let end = name_end(input.as_bytes(), at + 2).filter(|&end| input.as_bytes()[end] == b'>');
                end.filter(|&end| self.builder.close(tree, &input[at + 2..end])).map(|end| end + 1)
            }
            [b'<', ..] => self.plain_start_tag(tree, at, report)?,
            _ => self.plain_text(tree, at, report),
        })
    }

    #[inline(always)]
    fn plain_text(&mut self, tree: &mut Tree<'_>, start: usize, report: &mut Report) -> Option<usize> {
        let (input, mut end) = (tree.input, text_end(tree.input, start));
        let mut text = Span::of_input(start, end);
        if predefined_entity(&input.as_bytes()[end..]).is_some() {
            text = tree.store_with(|stored| {
                stored.push_str(&input[start..end]);
                while let Some((character, length)) = predefined_entity(&input.as_bytes()[end..]) {
                    let start = end + length;
                    end = text_end(input, start);
                    stored.push(character);
                    stored.push_str(&input[start..end]);
                }
            });
        }
        self.builder.text(tree, text, report);
        (end > start).then_some(end)
    }

    fn plain_start_tag(
        &mut self,
        tree: &mut Tree<'_>,
        start: usize,
        report: &mut Report,
    ) -> Result<Option<usize>, Fault> {
        let (input, bytes) = (tree.input, tree.input.as_bytes());
        let Some(mut at) = name_end(bytes, start + 1) else { return Ok(None) };
        let name = &input[start + 1..at];
        self.start_attributes(tree);
        loop {
            let gap = bytes[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\n' | b'\t')).count();
            at += gap;
            let is_empty = bytes[at..].starts_with(b"/>");
            if is_empty || bytes.get(at) == Some(&b'>') {
                self.open(tree, name, report)?;
                if is_empty {
                    self.builder.close(tree, name);
                }
                return Ok(Some(at + 1 + usize::from(is_empty)));
            }
            let Some(end) = self.plain_attribute(tree, at, report)?.filter(|_| gap > 0) else {
                self.attributes.discard(tree);
                return Ok(None);
            };
            at = end;
        }
    }

    /// Adds the attribute at `start`, if it is new and in double quotes, and returns its end.
    #[inline(always)]
    fn plain_attribute(
        &mut self,
        tree: &mut Tree<'_>,
        start: usize,
        report: &mut Report,
    ) -> Result<Option<usize>, Fault> {
        let (input, bytes) = (tree.input, tree.input.as_bytes());
        let Some(equals) = name_end(bytes, start).filter(|&end| bytes[end..].starts_with(b"=\"")) else {
            return Ok(None);
        };
        let stop = scan::find(bytes, equals + 2, |block| block.is(b'"') | super::needs_normalising(block));
        if bytes.get(stop) == Some(&b'"') {
            let (known, name) = (Attr::at(bytes, start, equals - start), Span::of_input(start, equals));
            return Ok(self.attributes.push(tree, known, name, Span::of_input(equals + 2, stop)).then_some(stop + 1));
        }
        let Some(end) = memchr::memchr(b'"', &bytes[stop..]).map(|length| stop + length) else { return Ok(None) };
        Ok(self.attribute(tree, &input[start..equals], &input[equals + 2..end], report)?.then_some(end + 1))
    }
}

/// The end of the name at `start`, if it starts with a letter, is in ASCII and something follows it.
#[inline(always)]
fn name_end(bytes: &[u8], start: usize) -> Option<usize> {
    let is_in_name = |block: Block| {
        block.within(b'a', b'z')
            | block.within(b'A', b'Z')
            | block.within(b'0', b':')
            | block.within(b'-', b'.')
            | block.is(b'_')
    };
    let end = scan::find(bytes, start, |block| !is_in_name(block));
    (end < bytes.len() && bytes[start].is_ascii_alphabetic() && end - start <= limits::NAME).then_some(end)
}

#[inline(always)]
pub(super) fn text_end(input: &str, start: usize) -> usize {
    scan::find_wide::<32>(input.as_bytes(), start, |block| block.is(b'<') | block.is(b'&'))
}

/// The character and length of the reference that `bytes` start with, if it is one of the usual four.
#[inline(always)]
fn predefined_entity(bytes: &[u8]) -> Option<(char, usize)> {
    match bytes {
        [b'&', b'a', b'm', b'p', b';', ..] => Some(('&', 5)),
        [b'&', b'l', b't', b';', ..] => Some(('<', 4)),
        [b'&', b'g', b't', b';', ..] => Some(('>', 4)),
        [b'&', b'q', b'u', b'o', b't', b';', ..] => Some(('"', 6)),
        _ => None,
    }
}
