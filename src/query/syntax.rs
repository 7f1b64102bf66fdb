//! Parsing a query with `spargebra`, and saying where it is wrong.

use std::fmt::Write;

use spargebra::SparqlParser;
use spargebra::algebra::GraphPattern;
use unicode_width::UnicodeWidthStr;

use super::tokens::{Class, Token};
use super::{ParseOptions, QueryError};
use crate::rdf::vocabulary::PREFIXES;

const UPDATES: [&str; 10] = ["INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH"];
/// Longer than any keyword, since the parser fails only after the length of the one that it tries.
const PADDING: &str = "                                ";
/// The characters of a line that are shown on either side of the caret.
const CONTEXT: usize = 70;

/// The query, and its variables in the order in which it names them.
pub(super) fn parse(
    text: &str,
    tokens: &[Token<'_>],
    options: &ParseOptions,
) -> Result<(spargebra::Query, Vec<String>), QueryError> {
    let invalid =
        |error| QueryError::Unsupported(format!("the base or a prefix of the query is not a valid IRI: {error}"));
    let mut parser = options.base.iter().try_fold(SparqlParser::new(), SparqlParser::with_base_iri).map_err(invalid)?;
    let own = options.prefixes.iter().map(|(prefix, iri)| (prefix.as_str(), iri.as_str()));
    for (prefix, iri) in PREFIXES.iter().copied().chain(own) {
        parser = parser.with_prefix(prefix, iri).map_err(invalid)?;
    }

    let mut query =
        parser.clone().parse_query(&respelled(text, tokens)).map_err(|_| diagnose(text, tokens, &parser))?;
    let mut variables: Vec<String> = Vec::new();
    for token in tokens.iter().filter(|token| token.class == Class::Variable) {
        if !variables.iter().any(|known| *known == token.text[1..]) {
            variables.push(token.text[1..].to_owned());
        }
    }
    let mut selection = tokens.iter().skip_while(|token| !token.is("SELECT")).skip(1);
    if let spargebra::Query::Select { pattern, .. } = &mut query
        && selection.find(|token| !token.is("DISTINCT") && !token.is("REDUCED")).is_some_and(|token| token.is("*"))
    {
        order_columns(pattern, &variables);
    }
    Ok((query, variables))
}

/// The parser gives the columns of `SELECT *` in alphabetical order, where users expect their own.
fn order_columns(pattern: &mut GraphPattern, order: &[String]) {
    match pattern {
        GraphPattern::Slice { inner, .. } | GraphPattern::Distinct { inner } | GraphPattern::Reduced { inner } => {
            order_columns(inner, order);
        }
        GraphPattern::Project { variables, .. } => {
            variables.sort_by_cached_key(|variable| order.iter().position(|name| name == variable.as_str()));
        }
        _ => {}
    }
}

/// The query up to the last of `tokens`, with the spellings that the parser mistakes replaced.
fn respelled(text: &str, tokens: &[Token<'_>]) -> String {
    let (mut out, mut at, mut is_in_group_by) = (String::new(), 0, false);
    for (index, token) in tokens.iter().enumerate() {
        let previous = |keyword| index > 0 && tokens[index - 1].is(keyword);
        is_in_group_by = (token.is("BY") && previous("GROUP")) || (is_in_group_by && !token.is("}"));
        // It allows no space before these argument lists.
        if !(token.is("(") && ["BNODE", "CONCAT", "COALESCE"].into_iter().any(previous)) {
            out.push_str(&text[at..token.start]);
        }
        // It drops the new name in `GROUP BY (?old AS ?new)`.
        let is_renamed = previous("(") && tokens.get(index + 1).is_some_and(|next| next.is("AS"));
        if is_in_group_by && token.class == Class::Variable && is_renamed {
            let _ = write!(out, "COALESCE({})", token.text);
        } else if token.class == Class::Word && (token.is("true") || token.is("false")) {
            out.push_str(&token.text.to_ascii_lowercase());
        } else if token.class == Class::Quoted && token.text.starts_with('<') {
            // It would read `?a<?b&&?c>?d` as two comparisons, though the longest token is an IRI.
            out.push_str(&token.text.replace("&&", "\\u0026&"));
        } else {
            out.push_str(token.text);
        }
        at = token.end();
    }
    out
}

/// Finds the first token after which no query could go on.
fn diagnose(text: &str, tokens: &[Token<'_>], parser: &SparqlParser) -> QueryError {
    let mut body = tokens.iter().filter(|token| token.class == Class::Word && !token.text.contains(':'));
    if body
        .find(|token| !token.is("PREFIX") && !token.is("BASE"))
        .is_some_and(|first| UPDATES.iter().any(|word| first.is(word)))
    {
        return QueryError::Unsupported(
            "this is an update, and only queries are supported; CONSTRUCT can make a changed graph".into(),
        );
    }
    // Whether the parser gets to the end of the first `count` tokens, and what it then misses.
    let attempt = |count: usize| {
        let start = format!("{}\n{PADDING}", respelled(text, &tokens[..count]));
        let Err(error) = parser.clone().parse_query(&start) else { return (true, String::new()) };
        let error = error.to_string();
        let end = format!("error at {}:{}: ", start.matches('\n').count() + 1, PADDING.len() + 1);
        (error.starts_with(&end), error)
    };
    let index = (1..=tokens.len()).collect::<Vec<_>>().partition_point(|&count| attempt(count).0);
    let reason = stated_reason(&attempt(tokens.len().min(index + 1)).1);
    let (at, problem) = match (tokens.get(index), reason) {
        (Some(token), _) if is_undeclared(token, parser, &tokens[..index]) => {
            (token.start, format!("the prefix '{}:' is not declared", token.text.split(':').next().unwrap_or_default()))
        }
        (Some(token), Some(reason)) => (token.start, reason),
        (Some(token), None) => {
            (token.start, format!("unexpected '{}'", token.text.chars().take(CONTEXT).collect::<String>()))
        }
        (None, reason) => {
            (tokens.last().map_or(0, Token::end), reason.unwrap_or_else(|| "the query ends too soon".into()))
        }
    };
    point_at(text, at, problem)
}

fn is_undeclared(token: &Token<'_>, parser: &SparqlParser, before: &[Token<'_>]) -> bool {
    let Some((prefix, _)) =
        token.text.split_once(':').filter(|(prefix, _)| token.class == Class::Word && *prefix != "_")
    else {
        return false;
    };
    let is_declared =
        before.windows(2).any(|pair| pair[0].is("PREFIX") && pair[1].text.strip_suffix(':') == Some(prefix));
    !is_declared && parser.clone().parse_query(&format!("DESCRIBE {prefix}:")).is_err()
}

/// The parser lists the rules that a query breaks among the tokens that it expects. Only those have spaces.
fn stated_reason(error: &str) -> Option<String> {
    let (_, expected) = error.split_once("expected ")?;
    let items = expected.strip_prefix("one of ").unwrap_or(expected).split(", ");
    let is_sentence = |item: &&str| item.starts_with(|first: char| first.is_ascii_alphabetic()) && item.contains(' ');
    items
        .filter(is_sentence)
        .find(|item| !item.contains("SPARQL 1.2") && !item.contains("custom function") && *item != "Prefix not found")
        .map(str::to_owned)
}

fn point_at(text: &str, at: usize, problem: String) -> QueryError {
    let (before, after) = text.split_at(at);
    let start = before.rsplit(['\n', '\r']).next().unwrap_or_default();
    let column = start.chars().count();
    let shown = |character: char| if character.is_control() { ' ' } else { character };
    let start: String = start.chars().skip(column.saturating_sub(CONTEXT)).map(shown).collect();
    let end: String =
        after.chars().take_while(|character| !matches!(character, '\n' | '\r')).take(CONTEXT).map(shown).collect();
    let excerpt = format!("  {start}{end}\n  {}^", " ".repeat(start.width()));
    QueryError::Syntax { line: before.matches('\n').count() + 1, column: column + 1, problem, excerpt }
}
