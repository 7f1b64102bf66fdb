//! Mends strings: their quotes, escapes and control characters.

use std::fmt::Write;

use super::Mender;
use super::lookahead::{Role, ends_string, opening_quote, starts_with_key, starts_with_value};
use crate::extract::jsonld::json;
use crate::scan::{self, Block};
use crate::soup::{Context, decode_references};

impl Mender<'_> {
    pub(super) fn write_string(&mut self, text: &str) {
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
    pub(super) fn string(&mut self, role: Role) -> bool {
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
                ':' if role == Role::Key && starts_with_value(&self.rest[1..]) => break,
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
}
