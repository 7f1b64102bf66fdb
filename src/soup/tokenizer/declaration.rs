//! Comments, doctypes, and whatever else follows a `<` that opens no tag.

use super::{Remedy, Starved, State, Token, Tokenizer};
use crate::tree::{Span, Tree};

const CDATA: &[u8] = b"<![CDATA[";
const DOCTYPE: &[u8] = b"<!doctype";
const SPACE: [char; 4] = [' ', '\n', '\t', '\x0C'];

impl Tokenizer {
    pub(super) fn declaration(&mut self, tree: &mut Tree<'_>) -> Result<Option<Token>, Starved> {
        let start = self.at;
        let rest = &tree.input.as_bytes()[start..];
        if rest.len() < DOCTYPE.len() {
            self.need_more(Remedy::Truncate)?;
        }
        let token = match rest {
            [_, b'!', b'-', b'-', ..] => self.comment(tree, start + 4)?,
            _ if rest.get(..DOCTYPE.len()).is_some_and(|word| word.eq_ignore_ascii_case(DOCTYPE)) => {
                let (text, is_closed) = self.up_to_bracket(tree, start + DOCTYPE.len(), Remedy::Truncate)?;
                Token::Doctype(text, is_closed)
            }
            _ if self.allows_cdata && rest.starts_with(CDATA) => {
                (self.state, self.at) = (State::Cdata, start + CDATA.len());
                return Ok(None);
            }
            [_, b'/', b'>', ..] => {
                self.at += 3;
                return Ok(None);
            }
            [_, b'?', ..] => self.bogus_comment(tree, start + 1)?,
            [_, b'!', ..] | [_, b'/', _, ..] => self.bogus_comment(tree, start + 2)?,
            _ => Token::Text(self.take_text(start + 1)),
        };
        Ok(Some(token))
    }

    fn comment(&mut self, tree: &mut Tree<'_>, start: usize) -> Result<Token, Starved> {
        let rest = &tree.input.as_bytes()[start..];
        let closing = memchr::memchr_iter(b'>', rest).find_map(|bracket| match &rest[..bracket] {
            b"" | b"-" => Some((0, bracket)),
            [text @ .., b'-', b'-'] | [text @ .., b'-', b'-', b'!'] => Some((text.len(), bracket)),
            _ => None,
        });
        let length = match closing {
            Some((length, bracket)) => {
                self.at = start + bracket + 1;
                length
            }
            None => {
                self.need_more(Remedy::SplitComment("--><!-- "))?;
                self.at = tree.input.len();
                [&b"--!"[..], b"--", b"-"].iter().find_map(|ending| rest.strip_suffix(*ending)).unwrap_or(rest).len()
            }
        };
        Ok(Token::Comment(without_nul(tree, start, start + length)))
    }

    fn bogus_comment(&mut self, tree: &mut Tree<'_>, start: usize) -> Result<Token, Starved> {
        Ok(Token::Comment(self.up_to_bracket(tree, start, Remedy::SplitComment("><! "))?.0))
    }

    /// The text up to the next `>`, and whether there is one.
    fn up_to_bracket(&mut self, tree: &mut Tree<'_>, start: usize, remedy: Remedy) -> Result<(Span, bool), Starved> {
        let bracket = memchr::memchr(b'>', &tree.input.as_bytes()[start..]).map(|length| start + length);
        if bracket.is_none() {
            self.need_more(remedy)?;
        }
        let end = bracket.unwrap_or(tree.input.len());
        self.at = end + usize::from(bracket.is_some());
        Ok((without_nul(tree, start, end), bracket.is_some()))
    }
}

fn without_nul(tree: &mut Tree<'_>, start: usize, end: usize) -> Span {
    let text = &tree.input[start..end];
    if memchr::memchr(0, text.as_bytes()).is_none() {
        return Span::of_input(start, end);
    }
    tree.store_with(|stored| {
        stored.extend(text.chars().map(|c| if c == '\0' { char::REPLACEMENT_CHARACTER } else { c }))
    })
}

/// The parts of a doctype.
#[derive(Debug, Default)]
pub(in crate::soup) struct DoctypeToken {
    pub(in crate::soup) name: String,
    pub(in crate::soup) public_id: Option<String>,
    pub(in crate::soup) system_id: Option<String>,
    pub(in crate::soup) forces_quirks: bool,
}

impl DoctypeToken {
    /// Parses the content of [`Token::Doctype`].
    pub(in crate::soup) fn parse(text: &str, is_closed: bool) -> Self {
        let text = text.trim_start_matches(SPACE);
        let (name, rest) = text.split_once(SPACE).unwrap_or((text, ""));
        let mut doctype = Self { name: name.to_ascii_lowercase(), ..Self::default() };
        doctype.forces_quirks = name.is_empty() || doctype.read_identifiers(rest, is_closed).is_none();
        doctype
    }

    /// Returns `None` where the standard sets the force-quirks flag.
    fn read_identifiers(&mut self, text: &str, is_closed: bool) -> Option<()> {
        let is_blank = |text: &str| text.trim_start_matches(SPACE).is_empty();
        let mut rest = text.trim_start_matches(SPACE);
        if !rest.is_empty() {
            let keyword;
            (keyword, rest) = rest.split_at_checked("public".len())?;
            if keyword.eq_ignore_ascii_case("public") {
                rest = read_quoted(rest, &mut self.public_id)?;
                if !is_blank(rest) {
                    rest = read_quoted(rest, &mut self.system_id)?;
                }
            } else if keyword.eq_ignore_ascii_case("system") {
                rest = read_quoted(rest, &mut self.system_id)?;
            } else {
                return None;
            }
        }
        // The bogus DOCTYPE state, which junk after the system identifier leads to, minds no end of file.
        (is_closed || !is_blank(rest)).then_some(())
    }
}

/// Reads an identifier, even one with no closing quote. Returns what follows that quote.
fn read_quoted<'t>(text: &'t str, identifier: &mut Option<String>) -> Option<&'t str> {
    let text = text.trim_start_matches(SPACE);
    let quote = text.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
    let mut parts = text[1..].splitn(2, quote);
    *identifier = parts.next().map(str::to_owned);
    parts.next()
}
