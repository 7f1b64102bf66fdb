//! Judges what a quote is for by the text after it.

use crate::extract::jsonld::json;

/// How far a look ahead for a key goes.
pub(super) const KEY_LENGTH: usize = 100;

/// The ways to open a string, and to close it.
const QUOTES: [(&str, &[&str]); 16] = [
    ("\"", &["\""]),
    ("'", &["'"]),
    ("`", &["`"]),
    ("\\\"", &["\\\""]),
    ("“", &["”", "“", "\""]),
    ("”", &["”", "“", "\""]),
    ("„", &["”", "“", "\""]),
    ("‘", &["’", "'"]),
    ("&quot;", &["&quot;"]),
    ("&#34;", &["&#34;"]),
    ("&#034;", &["&#034;"]),
    ("&#x22;", &["&#x22;"]),
    ("&#39;", &["&#39;"]),
    ("&#039;", &["&#039;"]),
    ("&#x27;", &["&#x27;"]),
    ("&apos;", &["&apos;"]),
];

/// What editors and templates make of a line end.
const BREAKS: [&str; 10] = ["<br>", "<br/>", "<br />", "<p>", "</p>", "<div>", "</div>", "\\n", "\\r", "\\t"];

/// Where a string stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Key,
    Member,
    Item,
}

pub(super) fn is_blank(character: char) -> bool {
    character.is_whitespace() || character.is_control() || matches!(character, '\u{FEFF}' | '\u{200B}' | '\u{FFFD}')
}

/// What follows the [break](BREAKS) that `text` opens with.
pub(super) fn after_break(text: &str) -> Option<&str> {
    text.starts_with(['<', '\\']).then(|| BREAKS.iter().find_map(|it| text.strip_prefix(it)))?
}

/// `text` without the blanks and breaks at its start.
fn after_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_blank);
        let Some(rest) = after_break(text) else { return text };
        text = rest;
    }
}

/// The quote that `text` opens with, and those that close it.
#[inline]
pub(super) fn opening_quote(text: &str) -> Option<(&'static str, &'static [&'static str])> {
    let first = text.as_bytes().first()?;
    QUOTES
        .iter()
        .copied()
        .find(|(opening, _)| opening.as_bytes()[0] == *first && (opening.len() == 1 || text.starts_with(opening)))
}

/// Whether `text` opens with a quoted name and a colon.
pub(super) fn starts_with_key(text: &str) -> bool {
    opening_quote(text).is_some_and(|(opening, closings)| {
        let name = &text[opening.len()..];
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"@_-:./#$".contains(byte);
        let length = name.bytes().take(KEY_LENGTH).take_while(is_in_name).count();
        let mut after = closings.iter().filter_map(|closing| name[length..].strip_prefix(closing));
        length > 0 && after.any(|after| after.trim_start_matches([' ', '\t']).starts_with([':', '：']))
    })
}

/// Whether a value follows a colon inside a key, which then lacks its closing quote.
pub(super) fn starts_with_value(text: &str) -> bool {
    text.trim_start().strip_prefix(['"', '{', '[']).is_some_and(|after| !ends_string(after, Role::Key))
}

/// Whether `text` opens with anything that could be a key, with or without quotes.
fn may_start_with_key(text: &str) -> bool {
    let is_end = |c: char| matches!(c, '"' | '\'' | '”' | '’' | ';' | ':' | '\n');
    let opening = opening_quote(text).map(|(opening, _)| &text[opening.len()..]);
    let mut name = opening.unwrap_or(text).char_indices().take(KEY_LENGTH);
    let Some((at, end)) = name.find(|&(_, c)| is_end(c) || (opening.is_none() && c == ' ')) else {
        // The text was cut off inside the key.
        return opening.is_some() && text.len() < KEY_LENGTH;
    };
    let after = opening.unwrap_or(text)[at + end.len_utf8()..].trim_start();
    match (opening, end) {
        (None, ':') => {
            ["\"", "'", "{", "[", "True", "False", "None"].iter().any(|it| after.starts_with(it))
                || json::word(after.as_bytes()).is_some()
        }
        (_, ':') => true,
        (None, _) => after.starts_with(':'),
        _ => after.is_empty() || after.starts_with([':', '：', '"', '{', '[', ',', '}']),
    }
}

/// Whether what comes `after` a quote shows that the quote ends a string in this role.
pub(super) fn ends_string(after: &str, role: Role) -> bool {
    let (next, has_gap) = (after_blanks(after), after.starts_with(is_blank));
    let is_comment = |text: &str| ["//", "/*", "<!--", "-->", "]]>", "# ", "{%"].iter().any(|it| text.starts_with(it));
    let is_quote = |text: &str| opening_quote(text).is_some();
    match next.as_bytes().first() {
        None => true,
        Some(b':' | b'=' | b',' | b'}' | b'{' | b'[') if role == Role::Key => true,
        _ if role == Role::Key => {
            is_comment(next)
                || next.starts_with('：')
                || (has_gap && (is_quote(next) || json::word(next.as_bytes()).is_some()))
        }
        Some(b',' | b';') => {
            let next = after_blanks(&next[1..]);
            let starts_value = || is_quote(next) || json::word(next.as_bytes()).is_some();
            next.is_empty()
                || next.starts_with(['}', ']', ',', ';', '{', '['])
                || is_comment(next)
                || if role == Role::Item { starts_value() } else { may_start_with_key(next) }
        }
        Some(b'}' | b']') => {
            let follower = after_blanks(&next[1..]);
            follower.is_empty()
                || follower.starts_with([',', '}', ']', '{', ';', ')'])
                || follower.strip_prefix('[').is_some_and(|items| after_blanks(items).starts_with('{'))
                || next[1..next.len() - follower.len()].contains('\n')
                || is_comment(follower)
                || starts_with_key(follower)
        }
        Some(b'+') => next[1..].trim_start().starts_with(['"', '\'']),
        _ if is_comment(next) => has_gap || !next.starts_with("//") || next.starts_with("// "),
        // A comma is missing, or another mark stands for it.
        _ => {
            let starts_line = after[..after.len() - next.len()].contains('\n');
            starts_with_key(after_blanks(next.strip_prefix(['.', '，', '、', '；']).unwrap_or(next)))
                || (starts_line && next.starts_with(|c: char| c.is_ascii_lowercase()) && may_start_with_key(next))
                || (role == Role::Item && has_gap && (is_quote(next) || next.starts_with('{')))
        }
    }
}
