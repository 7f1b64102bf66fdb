//! Tells N-Quads from Turtle and TriG in an input whose name does not.

use super::Line;
use super::context::Context;
use super::ntriples::Respeller;
use super::recognise::SAMPLE;
use super::rio::try_parse;
use super::statements::{Piece, Scanner};
use super::tokens::Repairs;

/// The lead that settles a trial early. One line cannot give it to Turtle.
const LEAD: usize = 2;

/// Watches the first lines of an input without a known format for one that only Turtle or TriG allows.
///
/// It looks at no more than has come, so a slow pipe is not kept waiting.
pub(super) struct Guess {
    context: Context,
    remaining: usize,
    has_statement: bool,
}

impl Guess {
    pub(super) fn new(context: Context) -> Self {
        Self { context, remaining: SAMPLE, has_statement: false }
    }

    /// Where in `lines` Turtle seems to begin, if it does.
    pub(super) fn turtle_start(&mut self, lines: &[u8]) -> Option<usize> {
        let mut at = 0;
        for line in lines.split_inclusive(|&byte| byte == b'\n') {
            if self.remaining == 0 {
                break;
            }
            self.remaining = self.remaining.saturating_sub(line.len());
            if str::from_utf8(line).is_ok_and(|line| self.is_turtle(line)) {
                return Some(at);
            }
            at += line.len();
        }
        None
    }

    /// What decides whether Turtle does begin there.
    pub(super) fn trial(&self) -> Trial {
        Trial { context: self.context.clone(), scanner: Scanner::default(), start: 0, gained: 0, lost: 0, plain: 0 }
    }

    fn is_turtle(&mut self, line: &str) -> bool {
        let rest = line.trim_ascii();
        if let Some(lines) = as_lines(line.as_bytes()) {
            self.has_statement |= !lines.is_empty();
            if Line::scan(&lines).is_some_and(|line| line.graph().is_some()) {
                self.remaining = 0;
            }
            return false;
        }
        let is_first = !std::mem::replace(&mut self.has_statement, true);
        let keyword = rest.split_ascii_whitespace().next().unwrap_or_default().to_ascii_lowercase();
        let (is_start, is_whole) = try_parse(line.as_bytes(), &self.context);
        // A line that merely stops short is more likely a damaged triple, unless it opens the input with a subject.
        let goes_on = rest.ends_with([';', ',', '{', '[', '(', '}'])
            || rest.contains("\"\"\"")
            || rest.contains("'''")
            || (is_first && rest.split_ascii_whitespace().count() < 3);
        matches!(keyword.as_str(), "@prefix" | "@base") || is_whole || (is_start && goes_on)
    }
}

/// Weighs what follows a line that looks like Turtle, since that may be just a bad line.
pub(super) struct Trial {
    context: Context,
    scanner: Scanner,
    start: usize,
    /// Statements that only Turtle or TriG can read.
    gained: usize,
    /// Good lines of N-Quads that reading them so would spoil.
    lost: usize,
    /// Statements that both read alike.
    plain: usize,
}

impl Trial {
    /// Whether `text`, which grows from call to call, is Turtle or TriG; `None` if more of it is needed.
    pub(super) fn is_turtle(&mut self, text: &[u8], is_last: bool) -> Option<bool> {
        let (is_last, text) = (is_last && text.len() <= SAMPLE, &text[..text.len().min(SAMPLE)]);
        while self.gained.abs_diff(self.lost) < LEAD && (self.lost <= self.gained || self.plain < LEAD) {
            let Some(piece) = self.scanner.next(text, is_last) else {
                if !is_last && text.len() < SAMPLE {
                    return None;
                }
                self.lost += count_statements(&text[self.start..]);
                break;
            };
            self.weigh(piece, &text[self.start..self.scanner.at]);
            self.start = self.scanner.at;
        }
        Some(self.lost + self.plain == 0 || self.gained > self.lost)
    }

    fn weigh(&mut self, piece: Piece, text: &[u8]) {
        let is_good = match piece {
            Piece::Blank => return,
            Piece::Triples => try_parse(text, &self.context).1,
            Piece::LastTriples => try_parse(text, &self.context).0,
            _ => self.context.follow(piece, text, 0, &mut Repairs::new(false)).is_ok(),
        };
        match is_good {
            true if as_lines(text).is_some() => self.plain += 1,
            true => self.gained += 1,
            false => self.lost += count_statements(text),
        }
    }
}

/// The canonical form of a valid line of N-Quads, which is empty if it holds no statement.
fn as_lines(line: &[u8]) -> Option<String> {
    let rest = str::from_utf8(line).ok()?.trim_ascii();
    let (repairs, mut out) = (&mut Repairs::new(false), Vec::new());
    Respeller { rest, base: None, repairs, out: &mut out, limit: SAMPLE }.line().ok()?;
    String::from_utf8(out).ok()
}

fn count_statements(text: &[u8]) -> usize {
    text.split(|byte| b"\r\n".contains(byte)).filter_map(as_lines).filter(|lines| !lines.is_empty()).count()
}
