//! The HTML tokenizer (HTML §13.2.5).
//!
//! It gives the standard's tokens without its state machine: each token is scanned whole, many
//! bytes at a time. If the text ends inside a token, nothing is consumed and the token is scanned
//! again when there is more. Line ends are already normalised, so the input holds no CR.

mod declaration;
mod raw_text;
#[cfg(test)]
mod suite;
mod tag;

pub(super) use declaration::DoctypeToken;

use super::references::{self, Context};
use crate::report::Report;
use crate::scan;
use crate::tree::{AttributeList, AttributeRange, Span, Tag, Tree, limits};

/// The most NULs in one token, since each may become three bytes.
const NUL_RUN: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub(super) struct TagToken {
    pub(super) tag: Tag,
    /// The name in lower case; empty if `tag` gives it.
    pub(super) name: Span,
    pub(super) attributes: AttributeRange,
    pub(super) self_closing: bool,
}

impl TagToken {
    /// A tag that the page left out.
    pub(super) fn implied(tag: Tag) -> Self {
        Self { tag, name: Span::default(), attributes: AttributeRange::default(), self_closing: false }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Token {
    /// Characters other than NUL.
    Text(Span),
    /// This many NULs.
    Nul(usize),
    Start(TagToken),
    End(TagToken),
    Comment(Span),
    /// What stands between `<!DOCTYPE` and `>`, and whether that `>` was there.
    Doctype(Span, bool),
    Eof,
}

#[derive(Clone, Copy)]
pub(super) enum Ahead {
    Text,
    StartTag,
    EndTag,
    Other,
}

/// What kind of content comes next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum State {
    #[default]
    Data,
    Rcdata,
    Rawtext,
    Script,
    ScriptEscaped,
    ScriptDoubleEscaped,
    Plaintext,
    Cdata,
}

/// The text ended inside a token.
struct Starved;

/// How to rewrite an endless token so that the tokenizer is left in the same state.
#[derive(Clone, Copy, Debug, Default)]
enum Remedy {
    /// Keep the first bytes of a name, doctype or number.
    #[default]
    Truncate,
    /// Close the comment and open another.
    SplitComment(&'static str),
    /// Replace all from this far into the tag by a stand-in attribute.
    DropAttributes(usize, &'static str),
}

#[derive(Default)]
pub(super) struct Tokenizer {
    pub(super) state: State,
    /// The name of the end tag that ends raw text.
    pub(super) end_tag: &'static str,
    /// Whether the current node is foreign, where CDATA sections exist.
    pub(super) allows_cdata: bool,
    /// Whether the page ends with the current input.
    pub(super) is_last: bool,
    pub(super) at: usize,
    attributes: AttributeList,
    remedy: Remedy,
}

impl Tokenizer {
    /// The kind of token that comes next. The builder asks for the common kinds directly,
    /// which spares it a round trip through [`Token`].
    #[inline(always)]
    pub(super) fn ahead(&self, tree: &Tree<'_>) -> Ahead {
        match tree.input.as_bytes()[self.at..] {
            _ if self.state != State::Data => Ahead::Other,
            [b'<', first, ..] if first.is_ascii_alphabetic() => Ahead::StartTag,
            [b'<', b'/', first, ..] if first.is_ascii_alphabetic() => Ahead::EndTag,
            [] | [0 | b'<', ..] => Ahead::Other,
            _ => Ahead::Text,
        }
    }

    /// The next token, or `None` if it needs more text.
    #[inline(never)]
    pub(super) fn next(&mut self, tree: &mut Tree<'_>, report: &mut Report) -> Option<Token> {
        loop {
            tree.offset = self.at as u32;
            let scanned = match (self.ahead(tree), &tree.input.as_bytes()[self.at..]) {
                (Ahead::Text, _) => self.text(tree).map(|text| Some(Token::Text(text))).ok_or(Starved),
                (Ahead::StartTag, _) => {
                    self.tag(tree, "<", report).map_or_else(|| self.cut_tag(tree), |tag| Ok(Some(Token::Start(tag))))
                }
                (Ahead::EndTag, _) => {
                    self.tag(tree, "</", report).map_or_else(|| self.cut_tag(tree), |tag| Ok(Some(Token::End(tag))))
                }
                (_, []) => self.need_more(Remedy::Truncate).map(|()| Some(Token::Eof)),
                (_, [0, ..]) => Ok(Some(self.nul_run(tree))),
                _ if self.state == State::Data => self.declaration(tree),
                _ => self.raw_text(tree),
            };
            match scanned {
                Ok(None) => {}
                Ok(token) => return token,
                Err(Starved) => return None,
            }
        }
    }

    /// Rewrites `text`, the start of the token that the last call was waiting to complete.
    pub(super) fn shorten(&self, text: &mut String) {
        let boundary = |text: &str, at: usize| (0..=at).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
        match self.remedy {
            Remedy::Truncate => text.truncate(boundary(text, 2 * limits::NAME)),
            // The last bytes may be the start of `--!>`.
            Remedy::SplitComment(seam) => text.insert_str(boundary(text, text.len() - 3), seam),
            Remedy::DropAttributes(keep, stand_in) => text.replace_range(keep.., stand_in),
        }
    }

    /// Succeeds only if the page really ends here.
    fn need_more(&mut self, remedy: Remedy) -> Result<(), Starved> {
        self.remedy = remedy;
        if self.is_last { Ok(()) } else { Err(Starved) }
    }

    /// A tag that the page cuts off is no token.
    fn cut_tag(&mut self, tree: &Tree<'_>) -> Result<Option<Token>, Starved> {
        self.need_more(self.remedy)?;
        self.at = tree.input.len();
        Ok(None)
    }

    /// Scans the text ahead, unless it is only the start of a reference.
    #[inline(always)]
    pub(super) fn text(&mut self, tree: &mut Tree<'_>) -> Option<Span> {
        let bytes = tree.input.as_bytes();
        let stop = scan::find_wide::<32>(bytes, self.at, |block| block.is(b'<') | block.is(b'&') | block.is(0));
        if bytes.get(stop) != Some(&b'&') {
            return Some(self.take_text(stop));
        }
        let text = self.take_decoded_text(tree, scan::find(bytes, stop, |block| block.is(b'<') | block.is(0)));
        (!text.is_empty()).then_some(text)
    }

    #[inline(always)]
    fn take_text(&mut self, end: usize) -> Span {
        Span::of_input(std::mem::replace(&mut self.at, end), end)
    }

    /// Leaves a reference that more text could complete, so the result may be empty.
    #[inline(never)]
    fn take_decoded_text(&mut self, tree: &mut Tree<'_>, mut end: usize) -> Span {
        let input = tree.input;
        if end == input.len() && !self.is_last {
            end = self.at + references::unfinished_start(&input.as_bytes()[self.at..]);
            self.remedy = Remedy::Truncate;
        }
        let text = &input[std::mem::replace(&mut self.at, end)..end];
        tree.store_with(|stored| references::decode_into(text, Context::Text, stored))
    }

    #[cold]
    fn nul_run(&mut self, tree: &mut Tree<'_>) -> Token {
        let count = tree.input.as_bytes()[self.at..].iter().take(NUL_RUN).take_while(|&&byte| byte == 0).count();
        self.at += count;
        match self.state {
            State::Data | State::Cdata => Token::Nul(count),
            _ => Token::Text(replacement_characters(tree, count)),
        }
    }
}

pub(super) fn replacement_characters(tree: &mut Tree<'_>, count: usize) -> Span {
    tree.store_with(|stored| stored.extend(std::iter::repeat_n(char::REPLACEMENT_CHARACTER, count)))
}

/// ASCII whitespace. A CR can only come from a reference, and counts in the tree builder alone.
#[inline(always)]
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\t' | b'\x0C')
}
