//! The punctuation of a Turtle statement, which makes up for what Rio overlooks or refuses.

use std::ops::Range;

/// Each token's place and first byte. Tokens that touch may be taken for one; none is ever split.
fn tokens(text: &[u8]) -> impl Iterator<Item = (Range<usize>, u8)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].iter().position(|byte| !byte.is_ascii_whitespace())?;
        let rest = &text[start..];
        let length = match rest[0] {
            b'#' => memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
            b'<' => memchr::memchr(b'>', rest).map_or(rest.len(), |end| end + 1),
            quote @ (b'"' | b'\'') => {
                let quotes = &rest[..if rest.starts_with(&[quote; 3]) { 3 } else { 1 }];
                find_unescaped(rest, quotes.len(), |rest| rest[0] == quote && rest.starts_with(quotes)) + quotes.len()
            }
            b',' | b';' | b'[' | b']' | b'(' | b')' => 1,
            _ => find_unescaped(rest, 0, |rest| rest[0].is_ascii_whitespace() || b"#<\"',;[]()".contains(&rest[0])),
        };
        at = text.len().min(start + length);
        Some((start..at, rest[0]))
    })
}

fn find_unescaped(text: &[u8], mut at: usize, is_found: impl Fn(&[u8]) -> bool) -> usize {
    while at < text.len() && !is_found(&text[at..]) {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    at
}

/// Where the last mark that ends an object is, or 0.
pub(super) fn last_separator(text: &[u8]) -> usize {
    tokens(text).filter(|(_, first)| b",;]".contains(first)).last().map_or(0, |(place, _)| place.start)
}

/// Where, between brackets, a term first follows an object with no punctuation.
pub(super) fn surplus_term(text: &[u8]) -> Option<usize> {
    memchr::memchr(b'[', text)?;
    // How many more terms may come, here and in what is around. Only brackets count them.
    let (mut room, mut outer) = (None::<u8>, Vec::new());
    for (place, first) in tokens(text) {
        match first {
            b'#' | b'@' => {}
            b'^' => room = room.map(|room| room.saturating_add(u8::from(place.len() == "^^".len()))),
            b',' => room = room.and(Some(1)),
            b';' => room = room.and(Some(2)),
            b']' | b')' => room = outer.pop().flatten(),
            b'.' | b'{' if room == Some(0) => return None,
            _ if room == Some(0) => return Some(place.start),
            _ => {
                room = room.map(|room| room - 1);
                if matches!(first, b'[' | b'(') {
                    outer.push(std::mem::replace(&mut room, (first == b'[').then_some(2)));
                }
            }
        }
    }
    None
}

/// The statement without the valid spellings that Rio refuses, if it has any: `[ # comment ]` and `:a..b`.
pub(super) fn simplified(text: &[u8]) -> Option<Vec<u8>> {
    let (mut out, mut copied) = (Vec::new(), 0);
    for (place, first) in tokens(text) {
        let token = &text[place.clone()];
        if first == b'#' {
            out.extend_from_slice(&text[std::mem::replace(&mut copied, place.end)..place.start]);
        } else if let Some(colon) = memchr::memchr(b':', token).filter(|_| !b"<\"'_".contains(&first)) {
            let end = token.iter().rposition(|&byte| byte != b'.').unwrap_or_default();
            for at in (colon + 2..end).filter(|&at| token[at] == b'.' && token[at - 1] != b'\\') {
                out.extend_from_slice(&text[std::mem::replace(&mut copied, place.start + at)..place.start + at]);
                out.push(b'\\');
            }
        }
    }
    (copied > 0).then(|| [&out, &text[copied..]].concat())
}
