//! Turns what was meant to be JSON into JSON, in one pass, keeping its layout and as much data as possible.

use std::borrow::Cow;
use std::fmt::Write;

use super::json;
use crate::extract::limits::SCRIPT;
use crate::scan::{self, Block};
use crate::soup::{Context, decode_references};

/// How far a look ahead for a key goes.
const KEY_LENGTH: usize = 100;
/// How often a template may have escaped the same text.
const ESCAPINGS: usize = 3;

/// The ways to open a string, and to close it.
const QUOTES: [(&str, &[&str]); 13] = [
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
];

/// What wraps a script for the sake of old browsers and XML.
const WRAPPERS: [&str; 5] = ["<![CDATA[", "<!--[CDATA[", "]]>", "<!--", "-->"];

/// Valid JSON for the objects and arrays in `text`, or `None` if it has none. Several become one array.
///
/// The result can stand in a `script` element of HTML.
pub(crate) fn mend(text: &str) -> Option<String> {
    let text = unescape_html(text);
    let (text, ending) = text.split_at(text.trim_ascii_end().len());
    let mut mender = Mender { rest: text, out: String::with_capacity(text.len() + 16), ..Mender::default() };
    while mender.skip_filler() {
        match mender.open.last() {
            None => mender.outside(),
            Some(_) => mender.inside(),
        }
    }
    mender.finish(ending)
}

/// As much of `text` as can be mended in bounded memory. A control character grows sixfold.
pub(crate) fn mendable_length(text: &str) -> usize {
    let controls = || text.bytes().filter(|byte| *byte < b' ' && !byte.is_ascii_whitespace()).count();
    if text.len() > SCRIPT / 6 && controls() > SCRIPT / 64 { SCRIPT / 6 } else { text.len() }
}

/// Decodes character references for as long as the first quote is one.
fn unescape_html(text: &str) -> Cow<'_, str> {
    let mut text = Cow::from(text);
    for _ in 0..ESCAPINGS {
        let Some(start) = text.find(['"', '\'', '&']).filter(|&start| text[start..].starts_with('&')) else { break };
        let closed = close_references(&text[start..]);
        let decoded = format!("{}{}", &text[..start], decode_references(&closed, Context::Attribute));
        text = decoded.into();
    }
    text
}

/// Takes out the blanks that code formatters put in numeric references: `& #34;` and `&# 34;`.
fn close_references(text: &str) -> String {
    text.replace("& #", "&#").replace("&# ", "&#").replace("& quot;", "&quot;")
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Container {
    Array,
    Object,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Key,
    Member,
    Item,
}

#[derive(Default)]
struct Mender<'a> {
    rest: &'a str,
    out: String,
    /// White space that was read and not yet written.
    space: String,
    open: Vec<Container>,
    /// Whether the innermost container has nothing in it yet.
    is_empty: bool,
    /// Whether a key was written, and its value was not.
    awaits_value: bool,
    top_values: usize,
    has_key: bool,
}

impl Mender<'_> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn skip_character(&mut self) {
        self.rest = &self.rest[self.rest.chars().next().map_or(0, char::len_utf8)..];
    }

    fn skip_past(&mut self, end: &str) {
        self.rest = self.rest.split_once(end).map_or("", |(_, rest)| rest);
    }

    /// Passes white space, comments and wrappers, and says whether anything is left.
    fn skip_filler(&mut self) -> bool {
        while let Some(next) = self.rest.chars().next() {
            if next.is_ascii_graphic() && !matches!(next, '<' | '/' | '#' | ']' | '-') {
                return true;
            } else if matches!(next, ' ' | '\n' | '\t' | '\r') {
                self.space.push(next);
                self.skip_character();
            } else if is_blank(next) {
                self.skip_character();
            } else if !self.open.is_empty() && self.eat("<!--") {
                self.skip_past("-->");
            } else if self.eat("/*") {
                self.skip_past("*/");
            } else if self.eat("//") || (!self.open.is_empty() && self.eat("# ")) {
                self.skip_line_comment();
            } else if !WRAPPERS.iter().any(|wrapper| self.eat(wrapper)) {
                return true;
            }
        }
        false
    }

    /// A minifier may have joined the lines, so a comment on the last one ends where JSON goes on.
    fn skip_line_comment(&mut self) {
        if WRAPPERS.iter().any(|wrapper| self.rest.trim_start_matches(' ').starts_with(wrapper)) {
            return;
        }
        // Looking only so far keeps a long line of many comments linear.
        let near = &self.rest.as_bytes()[..self.rest.len().min(4096)];
        let line_end = memchr::memchr2(b'\n', b'\r', near);
        let goes_on = |&(at, c): &(usize, char)| matches!(c, '{' | '}' | '\n') || starts_with_key(&self.rest[at..]);
        let end = line_end.or_else(|| self.rest.char_indices().find(goes_on).map(|(at, _)| at));
        self.rest = &self.rest[end.unwrap_or(self.rest.len())..];
    }

    fn outside(&mut self) {
        if self.rest.starts_with(['{', '[']) {
            if self.top_values > 0 {
                self.out.push(',');
            }
            self.top_values += 1;
            self.is_empty = true;
            self.inside();
        } else if starts_with_key(self.rest) {
            // The object was closed too early, or never opened.
            if self.out.ends_with('}') {
                self.out.pop();
                self.is_empty = self.out.trim_end().ends_with('{');
            } else {
                self.out.push_str(if self.top_values > 0 { ",{" } else { "{" });
                (self.top_values, self.is_empty) = (self.top_values + 1, true);
            }
            self.open.push(Container::Object);
        } else {
            self.skip_character();
        }
    }

    fn inside(&mut self) {
        let container = self.open.last().copied();
        let wants_key = container == Some(Container::Object) && !self.awaits_value;
        match self.rest.as_bytes()[0] {
            b',' | b';' => {
                self.fill_missing_value();
                self.skip_character();
            }
            b':' | b'=' | b'(' | b')' => self.skip_character(),
            b'}' => self.closing_bracket(Container::Object),
            b']' => self.closing_bracket(Container::Array),
            b'{' if container.is_some() && self.skip_placeholder() => {}
            b'{' | b'[' if wants_key => self.value_without_key(),
            b'{' => self.open(Container::Object),
            b'[' => self.open(Container::Array),
            _ if wants_key => self.key(),
            _ if starts_with_key(self.rest) => self.key_without_room(),
            _ => {
                let role = if self.awaits_value { Role::Member } else { Role::Item };
                self.begin_value();
                if !self.string(role) {
                    self.bare_value(role);
                }
            }
        }
    }

    /// Passes over a template's `{{ name }}` or `{% tag %}`.
    fn skip_placeholder(&mut self) -> bool {
        let end = match self.rest.as_bytes() {
            [b'{', b'{', ..] if !starts_with_key(self.rest[2..].trim_start()) => b"}}",
            [b'{', b'%', ..] => b"%}",
            _ => return false,
        };
        let near = &self.rest.as_bytes()[..self.rest.len().min(KEY_LENGTH)];
        memchr::memmem::find(near, end).map(|at| self.rest = &self.rest[at + 2..]).is_some()
    }

    fn begin_value(&mut self) {
        if !self.is_empty && !self.awaits_value {
            self.out.push(',');
        }
        self.write_space();
        (self.is_empty, self.awaits_value) = (false, false);
    }

    fn write_space(&mut self) {
        self.out.push_str(&self.space);
        self.space.clear();
    }

    fn fill_missing_value(&mut self) {
        if std::mem::take(&mut self.awaits_value) {
            self.out.push_str("null");
        }
    }

    fn open(&mut self, container: Container) {
        self.begin_value();
        self.out.push(if container == Container::Array { '[' } else { '{' });
        self.open.push(container);
        self.is_empty = true;
        self.skip_character();
    }

    fn close(&mut self) {
        self.fill_missing_value();
        self.write_space();
        self.out.extend(self.open.pop().map(|container| if container == Container::Array { ']' } else { '}' }));
        self.is_empty = false;
    }

    fn parent(&self) -> Option<Container> {
        self.open.len().checked_sub(2).map(|level| self.open[level])
    }

    /// A bracket that does not match is one too many, or comes after one that is missing.
    fn closing_bracket(&mut self, closes: Container) {
        self.skip_character();
        if self.open.last() != Some(&closes) {
            let next = self.rest.trim_start();
            let follower = next.strip_prefix(',').unwrap_or(next).trim_start();
            let array_goes_on = closes == Container::Object && follower.starts_with(['{', ']']);
            if array_goes_on || self.parent() != Some(closes) {
                return;
            }
            self.close();
        }
        self.close();
    }

    /// An object or array where a key should be.
    fn value_without_key(&mut self) {
        if self.is_empty {
            self.skip_character();
        } else if self.parent() == Some(Container::Array) || self.rest[1..].trim_start().starts_with("\"@context\"") {
            self.close();
        } else {
            self.begin_value();
            self.out.push_str("\"@included\":");
            self.awaits_value = true;
        }
    }

    /// A key where a value should be.
    fn key_without_room(&mut self) {
        if self.awaits_value {
            return self.fill_missing_value();
        }
        if self.parent() == Some(Container::Object) && !self.is_empty && !self.rest.starts_with("\"@type\"") {
            return self.close();
        }
        self.begin_value();
        self.out.push('{');
        self.open.push(Container::Object);
        self.is_empty = true;
    }

    fn key(&mut self) {
        let (length, was_empty) = (self.out.len(), self.is_empty);
        self.begin_value();
        let is_quoted = self.string(Role::Key);
        if !is_quoted {
            let end = self.rest.find(|c: char| c.is_whitespace() || ":,{}[]\"".contains(c)).unwrap_or(self.rest.len());
            self.write_string(&self.rest[..end]);
            self.rest = &self.rest[end..];
            self.eat("\"");
        }
        self.skip_filler();
        let lacks_only_colon = is_quoted && !self.rest.starts_with([',', '}', ']']) && !self.rest.is_empty();
        if self.eat(":") || self.eat("=>") || lacks_only_colon {
            self.out.push(':');
            (self.awaits_value, self.has_key) = (true, true);
        } else {
            self.out.truncate(length);
            self.is_empty = was_empty;
        }
    }

    /// A number, a constant of some language, or a string without quotes.
    fn bare_value(&mut self, role: Role) {
        let bytes = self.rest.as_bytes();
        let ends_here = |&at: &usize| match bytes[at..] {
            // A decimal or thousands comma.
            [b',', next, ..] if role == Role::Member && at > 0 => {
                !(bytes[at - 1].is_ascii_digit() && next.is_ascii_digit())
            }
            [b',' | b'}' | b']' | b'\n' | b'\r' | b'"', ..] | [b'/', b'*', ..] | [b' ' | b'\t', b'/', b'/', ..] => true,
            [b'/', b'/', ..] => json::word(bytes).is_some_and(|(_, length)| length == at),
            _ => false,
        };
        let (word, rest) = self.rest.split_at((0..bytes.len()).find(ends_here).unwrap_or(bytes.len()));
        // The string may lack only its opening quote.
        self.rest = rest.strip_prefix('"').filter(|after| ends_string(after, role)).unwrap_or(rest);
        match word.trim_end().trim_end_matches(';') {
            word if json::word(word.as_bytes()).is_some_and(|(_, length)| length == word.len()) => {
                self.out.push_str(word)
            }
            "True" | "TRUE" => self.out.push_str("true"),
            "False" | "FALSE" => self.out.push_str("false"),
            "" | "None" | "NULL" | "nil" | "undefined" | "NaN" | "Infinity" | "-Infinity" => self.out.push_str("null"),
            word => self.write_string(word),
        }
    }

    fn write_string(&mut self, text: &str) {
        self.out.push('"');
        text.chars().for_each(|character| self.write_character(character));
        self.out.push('"');
    }

    fn write_character(&mut self, character: char) {
        match character {
            '"' | '\\' => self.out.extend(['\\', character]),
            '\n' => self.out.push_str("\\n"),
            '\r' => self.out.push_str("\\r"),
            '\t' => self.out.push_str("\\t"),
            // `</script` and `<!--` would end or derail the element.
            '/' if self.out.ends_with('<') => self.out.push_str("\\/"),
            '!' if self.out.ends_with('<') => self.out.push_str("\\u0021"),
            '\0'..='\x1F' => write!(self.out, "\\u{:04x}", character as u32).expect("a string takes any text"),
            _ => self.out.push(character),
        }
    }

    /// Copies the string that starts here, if one does.
    fn string(&mut self, role: Role) -> bool {
        let Some((opening, closings)) = opening_quote(self.rest) else { return false };
        self.rest = &self.rest[opening.len()..];
        self.out.push('"');
        let start = self.out.len();
        while let Some(character) = self.copy_plain_text() {
            if let Some(after) = closings.iter().find_map(|closing| self.rest.strip_prefix(closing)) {
                if self.is_unclosed(start, role) {
                    break;
                }
                if ends_string(after, role) {
                    self.rest = after;
                    if !self.join_next_string() {
                        break;
                    }
                    continue;
                }
            }
            match character {
                ':' if role == Role::Key && self.rest[1..].trim_start().starts_with(['"', '{', '[']) => {
                    if !ends_string(&self.rest[1..].trim_start()[1..], role) {
                        break;
                    }
                }
                '\\' => {
                    self.escape();
                    continue;
                }
                '&' if opening.starts_with('&') && self.reference() => continue,
                _ => {}
            }
            self.write_character(character);
            self.skip_character();
        }
        self.out.push('"');
        true
    }

    /// Copies what can neither end a string nor need an escape, and returns the character after it.
    fn copy_plain_text(&mut self) -> Option<char> {
        // 0xE2 opens the typographic quotes.
        let is_special = |b: Block| {
            b.at_most(0x1F) | b.within(b'!', b'\'') | b.is(b'\\') | b.is(b'`') | b.is(b'/') | b.is(b':') | b.is(0xE2)
        };
        let (plain, rest) = self.rest.split_at(scan::find(self.rest.as_bytes(), 0, is_special));
        self.out.push_str(plain);
        self.rest = rest;
        rest.chars().next()
    }

    /// Whether the quote here opens the next key. If so, takes back the comma before it.
    fn is_unclosed(&mut self, start: usize, role: Role) -> bool {
        if role == Role::Key || !starts_with_key(self.rest) {
            return false;
        }
        let mut text = self.out[start..].trim_end_matches(' ');
        while let Some(shorter) = ["\\n", "\\r", "\\t"].iter().find_map(|space| text.strip_suffix(space)) {
            text = shorter.trim_end_matches(' ');
        }
        text.strip_suffix(',').map(str::len).map(|length| self.out.truncate(start + length)).is_some()
    }

    /// Passes JavaScript's `+ "` between two parts of a string.
    fn join_next_string(&mut self) -> bool {
        let next =
            self.rest.trim_start().strip_prefix('+').and_then(|rest| rest.trim_start().strip_prefix(['"', '\'']));
        next.map(|rest| self.rest = rest).is_some()
    }

    fn reference(&mut self) -> bool {
        let Some(end) = self.rest.bytes().take(34).position(|byte| byte == b';') else { return false };
        let (reference, rest) = self.rest.split_at(end + 1);
        if reference[1..].contains(['&', '\\']) {
            return false;
        }
        decode_references(reference, Context::Attribute).chars().for_each(|character| self.write_character(character));
        self.rest = rest;
        true
    }

    fn escape(&mut self) {
        let hex = |digits: usize| {
            let text = self.rest.get(2..2 + digits).filter(|text| text.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
            u32::from_str_radix(text, 16).ok()
        };
        if let Some((_, length)) = json::escape(self.rest.as_bytes()) {
            self.out.push_str(&self.rest[..length]);
            self.rest = &self.rest[length..];
            return;
        }
        let (character, length) = match self.rest.as_bytes().get(1) {
            // Half a surrogate pair.
            Some(b'u') if hex(4).is_some() => (char::REPLACEMENT_CHARACTER, 6),
            Some(b'x') if hex(2).is_some() => (hex(2).and_then(char::from_u32).unwrap_or_default(), 4),
            Some(&needless) if needless.is_ascii_punctuation() || needless == b'\n' => (char::from(needless), 2),
            _ => ('\\', 1),
        };
        self.write_character(character);
        self.rest = &self.rest[length..];
    }

    fn finish(mut self, ending: &str) -> Option<String> {
        while !self.open.is_empty() {
            self.close();
        }
        if self.top_values > 1 {
            self.out.insert(self.out.len() - self.out.trim_start().len(), '[');
            self.out.push(']');
        }
        self.out.extend(ending.chars().filter(|&space| space != '\x0C'));
        self.has_key.then_some(self.out)
    }
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || character.is_control() || matches!(character, '\u{FEFF}' | '\u{200B}' | '\u{FFFD}')
}

/// The quote that `text` opens with, and those that close it.
#[inline]
fn opening_quote(text: &str) -> Option<(&'static str, &'static [&'static str])> {
    let first = text.as_bytes().first()?;
    QUOTES
        .iter()
        .copied()
        .find(|(opening, _)| opening.as_bytes()[0] == *first && (opening.len() == 1 || text.starts_with(opening)))
}

/// Whether `text` opens with a quoted name and a colon.
fn starts_with_key(text: &str) -> bool {
    opening_quote(text).is_some_and(|(opening, closings)| {
        let name = &text[opening.len()..];
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"@_-:./#$".contains(byte);
        let length = name.bytes().take(KEY_LENGTH).take_while(is_in_name).count();
        let mut after = closings.iter().filter_map(|closing| name[length..].strip_prefix(closing));
        length > 0 && after.any(|after| after.trim_start_matches([' ', '\t']).starts_with(':'))
    })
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
        _ => after.is_empty() || after.starts_with([':', '"', '{', '[', ',', '}']),
    }
}

/// Whether what comes `after` a quote shows that the quote ends a string in this role.
fn ends_string(after: &str, role: Role) -> bool {
    let next = after.trim_start_matches(is_blank);
    let gap = &after[..after.len() - next.len()];
    let is_comment = |text: &str| ["//", "/*", "<!--", "-->", "]]>", "# ", "{%"].iter().any(|it| text.starts_with(it));
    let is_quote = |text: &str| opening_quote(text).is_some();
    match next.as_bytes().first() {
        None => true,
        Some(b':' | b'=' | b',' | b'}' | b'{' | b'[') if role == Role::Key => true,
        _ if role == Role::Key => {
            is_comment(next) || (!gap.is_empty() && (is_quote(next) || json::word(next.as_bytes()).is_some()))
        }
        Some(b',' | b';') => {
            let next = next[1..].trim_start_matches(is_blank);
            let starts_value = || is_quote(next) || json::word(next.as_bytes()).is_some();
            next.is_empty()
                || next.starts_with(['}', ']', ',', '{', '['])
                || is_comment(next)
                || if role == Role::Item { starts_value() } else { may_start_with_key(next) }
        }
        Some(b'}' | b']') => {
            let follower = next[1..].trim_start_matches(is_blank);
            let is_prose = follower.starts_with(char::is_alphanumeric) && !next[1..].starts_with(['\n', '\r']);
            !is_prose && (!follower.starts_with('"') || starts_with_key(follower))
        }
        Some(b'+') => next[1..].trim_start().starts_with(['"', '\'']),
        _ if is_comment(next) => !gap.is_empty() || !next.starts_with("//") || next.starts_with("// "),
        // A comma is missing.
        _ => {
            starts_with_key(next)
                || (role == Role::Item && !gap.is_empty() && (is_quote(next) || next.starts_with('{')))
        }
    }
}
