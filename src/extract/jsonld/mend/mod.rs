//! Turns what was meant to be JSON into JSON, in one pass, keeping its layout and as much data as possible.

mod lookahead;
mod strings;

use std::borrow::Cow;

use self::lookahead::{KEY_LENGTH, Role, after_break, ends_string, is_blank, starts_with_key};
use super::json;
use crate::extract::limits::SCRIPT;
use crate::soup::{Context, decode_references};

/// How often a template may have escaped the same text.
const ESCAPINGS: usize = 3;

/// What wraps a script for the sake of old browsers and XML.
const WRAPPERS: [&str; 5] = ["<![CDATA[", "<!--[CDATA[", "]]>", "<!--", "-->"];

/// Valid JSON for the objects and arrays in `text`, or `None` if it has none. Several become one array.
///
/// The result can stand in a `script` element of HTML.
pub(crate) fn mend(text: &str) -> Option<String> {
    let unwrapped = quoted_document(text).or_else(|| escaped_document(text));
    let text = unescape_html(unwrapped.as_deref().unwrap_or(text));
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

/// The content of `text`, if that is one JSON string with an object or array in it: JSON that was encoded twice.
pub(super) fn quoted_document(text: &str) -> Option<String> {
    text.trim_ascii_start().strip_prefix('"').filter(|content| content.starts_with(['{', '[']))?;
    serde_json::from_str(text).ok()
}

/// The content of `text`, if that is such a string without the quotes around it.
fn escaped_document(text: &str) -> Option<String> {
    text[..text.find('"')?].ends_with('\\').then(|| quoted_document(&["\"", text.trim_ascii(), "\""].concat()))?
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
            if next.is_ascii_graphic() && !matches!(next, '<' | '/' | '#' | ']' | '-' | '\\') {
                return true;
            } else if matches!(next, ' ' | '\n' | '\t' | '\r') {
                self.space.push(next);
                self.skip_character();
            } else if is_blank(next) {
                self.skip_character();
            } else if let Some(rest) = after_break(self.rest) {
                self.rest = rest;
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
        // In `data["page"] = {` and `[error]`, the bracket opens no data.
        let is_index = |inside: &str| inside.starts_with(|c: char| c.is_alphabetic() || c == '"' || c == '\'');
        if self.rest.starts_with('{') || self.rest.strip_prefix('[').is_some_and(|inside| !is_index(inside)) {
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
        if self.eat(":") || self.eat("：") || self.eat("=>") || lacks_only_colon {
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
            [b'\'', ..] => at > 0 && starts_with_key(&self.rest[at..]),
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
