//! The content of `script`, `style`, `title` and the like, and of CDATA sections.

use super::tag::ends_tag_name;
use super::{Remedy, Starved, State, Token, Tokenizer};
use crate::tree::Tree;

impl Tokenizer {
    /// Scans text up to a NUL, the end of the input or the markup that ends this state.
    pub(super) fn raw_text(&mut self, tree: &mut Tree<'_>) -> Result<Option<Token>, Starved> {
        let bytes = tree.input.as_bytes();
        let is_rcdata = self.state == State::Rcdata;
        // Enough to recognise any of the markers below.
        let lookahead = self.end_tag.len().max("script".len()) + 3;
        let mut at = self.at;
        let mut section_end = 0;
        loop {
            let rest = &bytes[at..];
            at += match self.state {
                State::Plaintext => memchr::memchr(0, rest),
                State::Cdata => memchr::memchr2(b']', 0, rest),
                State::ScriptEscaped | State::ScriptDoubleEscaped => memchr::memchr3(b'<', b'-', 0, rest),
                _ => memchr::memchr2(b'<', 0, rest),
            }
            .unwrap_or(rest.len());
            let rest = &bytes[at..];
            if matches!(rest, [] | [0, ..]) || (rest.len() < lookahead && !self.is_last) {
                break;
            }
            match (self.state, rest) {
                (State::Cdata, [b']', b']', b'>', ..]) => {
                    (self.state, section_end) = (State::Data, "]]>".len());
                    break;
                }
                (State::ScriptDoubleEscaped, [b'<', b'/', name @ ..]) if is_tag(name, "script") => {
                    self.state = State::ScriptEscaped
                }
                (State::ScriptDoubleEscaped, [b'<', ..]) => {}
                (_, [b'<', b'/', name @ ..]) if is_tag(name, self.end_tag) => {
                    self.state = State::Data;
                    break;
                }
                (State::Script, [b'<', b'!', b'-', b'-', ..]) => self.state = State::ScriptEscaped,
                (State::ScriptEscaped, [b'<', name @ ..]) if is_tag(name, "script") => {
                    self.state = State::ScriptDoubleEscaped
                }
                (_, [b'-', b'-', b'>', ..]) => self.state = State::Script,
                _ => {}
            }
            at += 1;
        }

        let token = match at - self.at {
            0 if self.state == State::Data => None,
            0 => return self.need_more(Remedy::Truncate).map(|()| None),
            _ if is_rcdata && bytes[self.at..at].contains(&b'&') => {
                Some(Some(self.take_decoded_text(tree, at)).filter(|text| !text.is_empty()).ok_or(Starved)?)
            }
            _ => Some(self.take_text(at)),
        };
        self.at += section_end;
        Ok(token.map(Token::Text))
    }
}

/// Whether `rest` starts with this tag name, in any case, and the name ends there.
fn is_tag(rest: &[u8], name: &str) -> bool {
    !name.is_empty()
        && rest.get(name.len()).is_some_and(|&byte| ends_tag_name(byte))
        && rest[..name.len()].eq_ignore_ascii_case(name.as_bytes())
}
