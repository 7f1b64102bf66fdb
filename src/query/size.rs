//! Refuses a query on which the parser would take too much stack, time or memory.

use super::tokens::{Class, Token};
use super::{Query, QueryError};

const NESTING_LIMIT: usize = 64;
/// Terms and operators outside the rows of VALUES. Each can make the parser's tree one level deeper.
const PARTS_LIMIT: usize = 10_000;
/// The parser reads the arguments of these functions twice, and so those of a nested one four times.
/// It does the same after `!`.
const REREAD: [&str; 4] = ["REGEX", "REPLACE", "SUBSTR", "GROUP_CONCAT"];
const READING_LIMIT: usize = 2 * Query::SIZE_LIMIT;
/// The bytes that prefixes, the base and repeated subjects may stand for.
const EXPANSION_LIMIT: usize = 64 << 20;

pub(super) fn check_length(text: &str) -> Result<(), QueryError> {
    if text.len() > Query::SIZE_LIMIT {
        return Err(QueryError::TooLarge(format!("more than {} MiB", Query::SIZE_LIMIT >> 20)));
    }
    Ok(())
}

pub(super) fn check_tokens(tokens: &[Token<'_>]) -> Result<(), QueryError> {
    let (depth, reading) = nesting(tokens);
    Err(QueryError::TooLarge(if depth > NESTING_LIMIT {
        format!("brackets nested more than {NESTING_LIMIT} deep")
    } else if reading > READING_LIMIT {
        format!("{} or ! nested too deep; BIND can take them apart", REREAD.join(", "))
    } else if parts(tokens) > PARTS_LIMIT {
        format!("more than {PARTS_LIMIT} terms and operators; VALUES can hold long lists")
    } else if expansion(tokens) > EXPANSION_LIMIT {
        format!("abbreviations that may stand for more than {} MiB", EXPANSION_LIMIT >> 20)
    } else {
        return Ok(());
    }))
}

/// Whether any thread has the stack to parse it.
pub(super) fn is_shallow(tokens: &[Token<'_>]) -> bool {
    nesting(tokens).0 <= 8 && parts(tokens) <= 100
}

/// How deep brackets nest, and how many bytes the parser reads.
fn nesting(tokens: &[Token<'_>]) -> (usize, usize) {
    // How often each open bracket is read, and how often the next one will be for each reading of those.
    let (mut open, mut next) = (Vec::<usize>::new(), 1);
    let (mut deepest, mut reading) = (0, 0usize);
    for token in tokens {
        let times = open.last().unwrap_or(&1).saturating_mul(next);
        reading = reading.saturating_add(times.saturating_mul(token.text.len()));
        next = match token.text {
            "!" => next + 1,
            _ if REREAD.iter().any(|name| token.is(name)) => next.saturating_mul(2).min(READING_LIMIT),
            _ if token.class == Class::Word || token.text.starts_with('<') => next,
            _ => 1,
        };
        match token.text {
            "(" | "[" | "{" => open.push(times),
            ")" | "]" | "}" => drop(open.pop()),
            _ => {}
        }
        deepest = deepest.max(open.len());
    }
    (deepest, reading)
}

fn parts(tokens: &[Token<'_>]) -> usize {
    let (mut is_in_values, mut is_in_rows) = (false, false);
    let counts = |token: &&Token<'_>| {
        is_in_values = token.is("VALUES") || (is_in_values && !token.is("}"));
        is_in_rows = is_in_values && (is_in_rows || token.is("{"));
        let is_keyword =
            token.text.bytes().all(|byte| byte.is_ascii_alphabetic()) && !token.is("true") && !token.is("false");
        !is_in_rows && !is_keyword && !matches!(token.text, "," | ")" | "]" | "}" | "^^")
    };
    tokens.iter().filter(counts).count()
}

/// An upper bound.
fn expansion(tokens: &[Token<'_>]) -> usize {
    let (mut base, mut namespace, mut longest, mut bytes) = (0, 0, 0, 0usize);
    for (index, token) in tokens.iter().enumerate() {
        let follows = |distance, keyword| index.checked_sub(distance).is_some_and(|at| tokens[at].is(keyword));
        if follows(1, "BASE") {
            base += token.text.len();
        } else if follows(2, "PREFIX") {
            namespace = namespace.max(token.text.len());
        }
        longest = longest.max(token.text.len());
        bytes = bytes.saturating_add(match token.class {
            Class::Mark if matches!(token.text, "," | ";") => base + namespace + longest,
            Class::Word if token.text.contains(':') => base + namespace,
            Class::Quoted => base,
            _ => 0,
        });
    }
    bytes
}
