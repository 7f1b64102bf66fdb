//! What the class names of an element mean.

use super::format::{Dialect, Format, Kind, Sieve};
use super::tables::FORMATS;
use crate::scan::{Block, WIDTH};
use crate::tree::{Attr, Node, Piece};

/// The root of a calendar. It is no item: its components are.
pub(super) const CALENDAR: &str = "vcalendar";

/// A set of formats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Formats(u32);

impl Formats {
    pub(super) const fn only(index: usize) -> Self {
        Self(1 << index)
    }

    /// The formats that pass a test.
    pub(super) fn matching(test: impl Fn(&Format) -> bool) -> Self {
        Self(FORMATS.iter().enumerate().fold(0, |bits, (index, format)| bits | u32::from(test(format)) << index))
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(super) fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub(super) fn iter(mut self) -> impl Iterator<Item = &'static Format> {
        std::iter::from_fn(move || {
            let format = FORMATS.get(self.0.trailing_zeros() as usize)?;
            self.0 &= self.0 - 1;
            Some(format)
        })
    }
}

/// The root class names of one element.
#[derive(Clone, Copy, Default)]
pub(super) struct Roots {
    pub(super) classic: Formats,
    pub(super) modern: Formats,
    /// Whether there is a root name that no table knows, such as `h-widget`.
    pub(super) has_unknown: bool,
    /// Whether one of those starts with `h-x-`, which no style sheet uses.
    pub(super) has_experimental: bool,
    pub(super) has_calendar: bool,
}

impl Roots {
    pub(super) fn of(class: &str, dialect: Dialect) -> Self {
        let mut roots = Self::default();
        for token in class.split_ascii_whitespace() {
            if let Some(name) = token.strip_prefix("h-") {
                match FORMATS.iter().position(|format| format.modern == token) {
                    Some(index) => roots.modern.0 |= 1 << index,
                    None if is_name(name, dialect) => {
                        roots.has_unknown = true;
                        roots.has_experimental |= name.starts_with("x-");
                    }
                    None => {}
                }
            } else if CLASSIC_ROOTS.may_hold(token.as_bytes()) {
                let is_named =
                    |format: &Format| format.classic == token && (format.is_canonical || dialect == Dialect::Rdf);
                roots.classic.0 |= FORMATS.iter().position(is_named).map_or(0, |index| 1 << index);
                roots.has_calendar |= token == CALENDAR;
            }
        }
        roots
    }

    pub(super) fn is_empty(self) -> bool {
        self.classic.is_empty() && self.modern.is_empty() && !self.has_unknown
    }
}

static CLASSIC_ROOTS: Sieve = {
    let (mut sieve, mut index) = (Sieve::EMPTY, 0);
    sieve.insert(CALENDAR);
    while index < FORMATS.len() {
        sieve.insert(FORMATS[index].classic);
        index += 1;
    }
    sieve
};

/// False only if a class attribute holds no root name. Nearly every element of a crawl stops here.
///
/// It tests how each token starts, without a branch for each.
#[inline(always)]
pub(super) fn may_hold_root(class: Piece<'_>) -> bool {
    let (mut at, mut follows_space, mut starts) = (0, 1, 0);
    while at < class.len {
        let [first, second, third] = [0, 1, 2].map(|offset| Block::load(class.buffer, at + offset));
        let after_h =
            second.is(b'-') | second.within(b'f', b'h') | second.within(b'l', b'n') | second.within(b'p', b'r');
        let after_v = second.is(b'c') | second.within(b'e', b'f') | second.is(b'j') | second.is(b't');
        let openings = (first.is(b'h') & (after_h | (second.is(b'e') & third.is(b'n'))))
            | (first.is(b'v') & after_v)
            | (first.is(b'a') & third.is(b'r'))
            | ((first.is(b'g') | first.is(b'b')) & (second.is(b'e') | second.is(b'i')) & third.is(b'o'));
        let spaces = first.at_most(b' ').mask();
        starts |= openings.mask() & (spaces << 1 | follows_space) & ((1 << (class.len - at).min(WIDTH)) - 1);
        (at, follows_space) = (at + WIDTH, spaces >> (WIDTH - 1));
    }
    starts != 0
}

/// The microformats2 root names in a class attribute.
pub(super) fn modern_roots(class: &str, dialect: Dialect) -> impl Iterator<Item = &str> {
    class
        .split_ascii_whitespace()
        .filter(move |token| token.strip_prefix("h-").is_some_and(|name| is_name(name, dialect)))
}

/// The kind and name in a microformats2 property class.
#[inline]
pub(super) fn modern_property(token: &str, dialect: Dialect) -> Option<(Kind, &str)> {
    let (kind, name) = match token.as_bytes() {
        [b'p', b'-', ..] => (Kind::Plain, &token[2..]),
        [b'u', b'-', ..] => (Kind::Url, &token[2..]),
        [b'e', b'-', ..] => (Kind::Embedded, &token[2..]),
        [b'd', b't', b'-', ..] => (Kind::Date, &token[3..]),
        _ => return None,
    };
    is_name(name, dialect).then_some((kind, name))
}

/// Lower-case words between hyphens; the first of several may be a vendor prefix, with digits.
fn is_name(name: &str, dialect: Dialect) -> bool {
    let is_word = |word: &[u8]| !word.is_empty() && word.iter().all(u8::is_ascii_lowercase);
    let is_vendor = |word: &[u8]| !word.is_empty() && word.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'));
    let mut words = name.as_bytes().split(|&byte| byte == b'-');
    let first = words.next().unwrap_or_default();
    let has_more = first.len() < name.len();
    (if has_more { is_vendor(first) && words.all(is_word) } else { is_word(first) })
        && (dialect == Dialect::Canonical || !is_utility(first, has_more))
}

/// Whether a name that starts with `word` is a style: a size, as in `h-full` and `p-md`, or a layout, as in `u-hidden`.
#[rustfmt::skip]
fn is_utility(word: &[u8], has_more: bool) -> bool {
    match word {
        b"auto" | b"full" | b"screen" | b"fit" | b"px" | b"rem" | b"em" | b"half" | b"none" | b"inherit" | b"initial"
        | b"unset" | b"vh" | b"dvh" | b"svh" | b"lvh" | b"dvw" | b"svw" | b"lvw" | b"lh"
        | b"xxs" | b"xs" | b"sm" | b"md" | b"lg" | b"xl" | b"xxl"
        | b"absolute" | b"align" | b"bg" | b"block" | b"bold" | b"border" | b"center" | b"cf" | b"clear" | b"clearfix"
        | b"col" | b"con" | b"fixed" | b"flex" | b"float" | b"font" | b"grid" | b"hidden" | b"hide" | b"inline"
        | b"margin" | b"nowrap" | b"overflow" | b"padding" | b"pull" | b"relative" | b"sr" | b"truncate"
        | b"underline" | b"uppercase" | b"visually" | b"visuallyhidden" => true,
        b"min" | b"max" => !has_more,
        b"text" | b"color" | b"display" | b"position" | b"size" | b"width" | b"height" => has_more,
        _ => word[0].is_ascii_digit(),
    }
}

/// The class attribute; empty if there is none.
#[inline]
pub(super) fn class_of(element: Node<'_>) -> &str {
    element.attribute(Attr::Class).unwrap_or_default()
}

#[inline]
pub(super) fn has_class(element: Node<'_>, name: &str) -> bool {
    class_of(element).split_ascii_whitespace().any(|token| token == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_root_name_passes_the_quick_test_wherever_it_stands() {
        let names = FORMATS.iter().flat_map(|format| [format.classic, format.modern]).chain([CALENDAR]);
        for name in names.filter(|name| !name.is_empty()) {
            for offset in 0..40 {
                assert!(may_hold_root(format!("{}\t{name}", "x".repeat(offset)).as_str().into()), "{name} at {offset}");
            }
        }
        assert!(!may_hold_root("header has-grid active nav-adr".into()));
    }
}
