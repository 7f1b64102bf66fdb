//! Finds where the statements of Turtle and TriG end, without parsing them.
//!
//! That is what lets blocks be parsed side by side, bounds what the parser holds, and gives
//! a place to go on from after a mistake.

use crate::scan;

/// What a piece of a document is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Piece {
    /// Nothing but white space and comments.
    #[default]
    Blank,
    /// Triples, up to their full stop or the end of the input.
    Triples,
    /// `@prefix` or `@base`, up to its full stop.
    Directive,
    /// `PREFIX` or `BASE`, which ends with its IRI.
    SparqlDirective,
    /// A graph's name, if any, and `{`.
    GraphStart,
    /// Triples that lack a full stop because `}` follows.
    LastTriples,
    /// `}`
    GraphEnd,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Within {
    #[default]
    Syntax,
    Comment,
    Iri,
    String(u8),
    LongString(u8),
}

/// The state of a search that more bytes can resume.
#[derive(Default)]
pub(super) struct Scanner {
    /// How far it has come. Whoever moves the bytes must move this too.
    pub at: usize,
    within: Within,
    piece: Piece,
}

pub(super) const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

enum Step {
    Go(usize),
    End(Piece, usize),
    Wait,
}

impl Scanner {
    /// The next whole piece, which ends at `self.at`. The last byte of the input is a line feed.
    pub(super) fn next(&mut self, bytes: &[u8], is_last: bool) -> Option<Piece> {
        while self.at < bytes.len() {
            let step = match self.within {
                Within::Syntax if self.piece == Piece::Blank => self.start(&bytes[self.at..], is_last),
                Within::Syntax => self.syntax(bytes, is_last),
                _ => self.token(bytes, is_last),
            };
            match step {
                Step::Go(count) => self.at += count,
                Step::End(piece, count) => {
                    *self = Self { at: self.at + count, ..Self::default() };
                    return Some(piece);
                }
                Step::Wait => return None,
            }
        }
        Some(self.piece).filter(|&piece| is_last && piece != Piece::Blank).inspect(|_| self.piece = Piece::Blank)
    }

    /// White space and each comment are pieces, so that a statement starts with its first token.
    fn start(&mut self, rest: &[u8], is_last: bool) -> Step {
        let word = rest.iter().take("PREFIX".len() + 1).take_while(|byte| byte.is_ascii_alphabetic()).count();
        self.piece = match rest {
            [b' ' | b'\t' | b'\r' | b'\n', ..] => {
                return Step::End(Piece::Blank, rest.iter().take_while(|byte| b" \t\r\n".contains(byte)).count());
            }
            [b'#', ..] => return self.enter(Within::Comment, 1),
            [b'}', ..] => return Step::End(Piece::GraphEnd, 1),
            [b'.', ..] => return Step::End(Piece::Triples, 1),
            _ if rest.starts_with(BYTE_ORDER_MARK) => return Step::End(Piece::Blank, BYTE_ORDER_MARK.len()),
            _ if !is_last && (word == rest.len() || BYTE_ORDER_MARK.starts_with(rest)) => return Step::Wait,
            [b'@', ..] => Piece::Directive,
            _ if matches!(rest.get(word), Some(..=b' ' | b'<' | b'#'))
                && [&b"PREFIX"[..], b"BASE"].iter().any(|keyword| keyword.eq_ignore_ascii_case(&rest[..word])) =>
            {
                Piece::SparqlDirective
            }
            _ => Piece::Triples,
        };
        Step::Go(0)
    }

    fn enter(&mut self, within: Within, count: usize) -> Step {
        self.within = within;
        Step::Go(count)
    }

    fn syntax(&mut self, bytes: &[u8], is_last: bool) -> Step {
        self.at = scan::find(bytes, self.at, |b| {
            b.within(b'"', b'#') | b.is(b'\'') | b.is(b'.') | b.is(b'<') | b.is(b'\\') | b.is(b'{') | b.is(b'}')
        });
        match bytes[self.at..] {
            [] => Step::Go(0),
            [b'#', ..] => self.enter(Within::Comment, 1),
            [b'<', ..] => self.enter(Within::Iri, 1),
            [b'}', ..] => Step::End(Piece::LastTriples, 0),
            [_] => Step::Wait,
            [b'\\', ..] => Step::Go(2),
            // RDF 1.2's `{| … |}` is no graph.
            [b'{', b'|', ..] => Step::Go(2),
            [b'{', ..] => Step::End(Piece::GraphStart, 1),
            [b'.', next, ..] if ends_statement(bytes[..self.at].last().copied(), next) => Step::End(self.piece, 1),
            [b'.', ..] => Step::Go(1),
            [quote, second] if quote == second && !is_last => Step::Wait,
            [quote, second, third, ..] if [second, third] == [quote; 2] => self.enter(Within::LongString(quote), 3),
            [quote, ..] => self.enter(Within::String(quote), 1),
        }
    }

    fn token(&mut self, bytes: &[u8], is_last: bool) -> Step {
        let close = match self.within {
            Within::String(quote) | Within::LongString(quote) => quote,
            Within::Iri => b'>',
            Within::Comment | Within::Syntax => b'\n',
        };
        self.at = scan::find(bytes, self.at, |b| b.is(close) | b.is(b'\\') | b.is(b'\n') | b.is(b'\r'));
        match (self.within, &bytes[self.at..]) {
            (_, []) => Step::Go(0),
            (Within::Comment, [b'\\', ..]) | (Within::LongString(_), [b'\n' | b'\r', ..]) => Step::Go(1),
            (Within::Comment, _) if self.piece == Piece::Blank => Step::End(Piece::Blank, 1),
            (_, [b'\\']) => Step::Wait,
            (_, [b'\\', next, ..]) => Step::Go(if matches!(next, b'\n' | b'\r') { 1 } else { 2 }),
            (Within::LongString(quote), rest) if rest.starts_with(&[quote; 3]) => self.enter(Within::Syntax, 3),
            (Within::LongString(_), rest) if rest.len() < 3 && !is_last && rest.iter().all(|&b| b == close) => {
                Step::Wait
            }
            (Within::LongString(_), _) => Step::Go(1),
            (Within::Iri, _) if self.piece == Piece::SparqlDirective => Step::End(self.piece, 1),
            // A token that is left open swallows the full stop at the end of its line.
            (Within::Iri | Within::String(_), [b'\n' | b'\r', ..]) if bytes[..self.at].ends_with(b".") => {
                Step::End(self.piece, 1)
            }
            _ => self.enter(Within::Syntax, 1),
        }
    }
}

/// Whether a full stop between these bytes cannot be part of a name or number.
fn ends_statement(previous: Option<u8>, next: u8) -> bool {
    let may_continue = next.is_ascii_alphanumeric() || !next.is_ascii() || b"_-:.%\\".contains(&next);
    let follows_token = previous.is_some_and(|byte| byte <= b' ' || b">\"]".contains(&byte));
    !may_continue || (follows_token && !next.is_ascii_digit())
}
