//! IRIs: checking, resolving and mending. An IRI is valid if `oxiri` accepts it.
//!
//! ```
//! use soupline::iri::{self, Base};
//!
//! let base = Base::new("http://example.org/a/b");
//! let (reference, mut buffer) = (iri::mend(" ../c d "), String::new());
//! assert_eq!(iri::resolve_exactly(base.as_ref(), &reference, &mut buffer), Some("http://example.org/c%20d"));
//! ```

use std::fmt::Write as _;

use oxiri::Iri;

use crate::report::{Class, Kind, Locate, Report};
use crate::scan::{self, Block};

/// An IRI with spaces or other characters that no IRI may hold.
pub(crate) static MENDED_IRI: Kind = Kind::new(Class::Repair, "malformed-iri");
/// An IRI that could not be mended, or a relative one without a base.
pub(crate) static INVALID_IRI: Kind = Kind::new(Class::Drop, "invalid-iri");

/// Whether `text` is an absolute IRI, with or without a fragment.
#[inline]
pub fn is_valid(text: &str) -> bool {
    match ordinary_end(text, 0) {
        Some(end) if end == text.len() => true,
        _ => Iri::parse(text).is_ok(),
    }
}

/// The bytes that are not allowed, as they stand, all over a path, query and fragment.
#[inline(always)]
fn is_unusual(bytes: Block) -> Block {
    let brackets = bytes.within(b'[', b'^') | bytes.within(b'{', b'}') | bytes.is(b'<') | bytes.is(b'>');
    // The characters from U+00C0 to U+D7FF are all allowed.
    let is_usual = bytes.within(b'$', b'~') | bytes.within(0x80, 0xED);
    !is_usual | bytes.is(0xC2) | bytes.is(b'%') | bytes.is(b'`') | brackets
}

/// Scans the valid IRI that starts at `start`, as far as it goes.
/// Gives up on, or stops early at, what is rare: user names, IPv6 hosts, private-use characters.
#[inline(always)]
pub(crate) fn ordinary_end(text: &str, start: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = match &bytes[start..] {
        [b'h', b't', b't', b'p', b's', b':', b'/', b'/', ..] => authority_end(bytes, start + 8)?,
        [b'h', b't', b't', b'p', b':', b'/', b'/', ..] => authority_end(bytes, start + 7)?,
        rest => match start + scheme_length(rest)? + 1 {
            end if bytes[end..].starts_with(b"//") => authority_end(bytes, end + 2)?,
            end => end,
        },
    };
    let mut in_fragment = false;
    loop {
        at = scan::find_wide::<64>(bytes, at, is_unusual);
        at += match bytes[at..] {
            [b'>', ..] | [] => return Some(at),
            [b'#', ..] if !std::mem::replace(&mut in_fragment, true) => 1,
            [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => 3,
            [b'!', ..] => 1,
            _ => match text[at..].chars().take_while(|&c| is_ucschar(c)).map(char::len_utf8).sum() {
                0 => return Some(at),
                length => length,
            },
        };
    }
}

/// The length of the scheme that `bytes` open with, if a colon follows it.
fn scheme_length(bytes: &[u8]) -> Option<usize> {
    let length = bytes.iter().position(|byte| !byte.is_ascii_alphanumeric() && !matches!(byte, b'+' | b'-' | b'.'))?;
    (bytes[0].is_ascii_alphabetic() && bytes[length] == b':').then_some(length)
}

#[inline(always)]
fn authority_end(bytes: &[u8], start: usize) -> Option<usize> {
    let is_in_name =
        |b: Block| b.within(b'a', b'z') | b.within(b'0', b'9') | b.within(b'-', b'.') | b.within(b'A', b'Z');
    let mut at = scan::find_wide::<32>(bytes, start, |bytes| !is_in_name(bytes));
    if bytes.get(at) == Some(&b':') {
        at += 1 + bytes[at + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    }
    matches!(bytes.get(at), None | Some(b'/' | b'?' | b'#' | b'>')).then_some(at)
}

/// RFC 3987's `ucschar`.
#[inline]
fn is_ucschar(c: char) -> bool {
    match c {
        '\u{A0}'..='\u{D7FF}' | '\u{F900}'..='\u{FDCF}' | '\u{FDF0}'..='\u{FFEF}' => true,
        '\u{10000}'..='\u{DFFFF}' | '\u{E1000}'..='\u{EFFFF}' => c as u32 & 0xFFFF <= 0xFFFD,
        _ => false,
    }
}

/// An absolute IRI to resolve references against.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Base(Iri<String>);

impl Base {
    /// `None` unless `text` is a valid absolute IRI.
    pub fn new(text: &str) -> Option<Self> {
        Iri::parse(text.to_owned()).ok().map(Self)
    }

    /// Like [`Self::new`], but mends `text` without a report: for addresses, which are not the page's fault.
    pub(crate) fn mended(text: &str) -> Option<Self> {
        Self::new(text).or_else(|| Self::new(&mend(text)))
    }

    /// The IRI.
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// The IRI up to its fragment.
    pub(crate) fn without_fragment(&self) -> &str {
        let text = self.as_str();
        &text[..text.len() - self.0.fragment().map_or(0, |fragment| fragment.len() + 1)]
    }

    /// Puts the resolved `reference` in `out`, and says whether it is valid.
    fn resolve_into(&self, reference: &str, out: &mut String) -> bool {
        out.clear();
        let scheme_end = self.0.scheme().len() + 1;
        let has_dots = |path: &str| path.contains("/.");
        let kept = match (reference.as_bytes(), self.0.authority()) {
            ([] | [b'#', ..], _) => self.without_fragment().len(),
            ([b'/', b'/', ..], _) if !has_dots(reference) => scheme_end,
            // `oxiri` keeps the dot segments after a host, and those of the base, so they are put where it looks.
            ([b'/', b'/', ..], _) => {
                let path_start = reference[2..].find(['/', '?', '#']).map_or(reference.len(), |at| at + 2);
                let (host, path) = reference.split_at(path_start);
                let dot = if path.starts_with('/') { "/." } else { "" };
                return Iri::parse([&self.as_str()[..scheme_end], host].concat())
                    .is_ok_and(|host| host.resolve_into(&[dot, path].concat(), out).is_ok());
            }
            ([b'/', ..], Some(authority)) if !has_dots(reference) => scheme_end + 2 + authority.len(),
            ([first, ..], Some(_)) if !b"/?".contains(first) && has_dots(self.0.path()) => {
                let folder = self.0.path().rsplit_once('/').unwrap_or_default().0;
                return self.0.resolve_into(&format!("/.{folder}/{reference}"), out).is_ok();
            }
            _ => return self.0.resolve_into(reference, out).is_ok(),
        };
        out.push_str(&self.as_str()[..kept]);
        out.push_str(reference);
        is_valid(out)
    }
}

/// Whether `reference` opens with a scheme, and so needs no base.
#[inline]
pub(crate) fn has_scheme(reference: &str) -> bool {
    scheme_length(reference.as_bytes()).is_some()
}

/// Resolves `reference` by RFC 3986, mending nothing. An absolute IRI is returned as it is.
pub fn resolve_exactly<'a>(base: Option<&Base>, reference: &'a str, buffer: &'a mut String) -> Option<&'a str> {
    if has_scheme(reference) {
        return is_valid(reference).then_some(reference);
    }
    base?.resolve_into(reference, buffer).then_some(buffer)
}

/// Resolves `reference`, mending it if need be. Repairs and failures are reported.
///
/// White space around it counts as a mistake, so trim it first where a standard allows some.
#[inline]
pub(crate) fn resolve<'a>(
    base: Option<&Base>,
    reference: &'a str,
    buffer: &'a mut String,
    at: impl Locate,
    report: &mut Report,
) -> Option<&'a str> {
    if has_scheme(reference) {
        if is_valid(reference) {
            return Some(reference);
        }
    } else if base.is_some_and(|base| base.resolve_into(reference, buffer)) {
        return Some(buffer);
    }
    match resolve_mended(base, reference) {
        Some(mended) => {
            *buffer = mended;
            report.repair(&MENDED_IRI, at, format_args!("<{reference}> is not a valid IRI")).then_some(buffer)
        }
        None => {
            report.note(&INVALID_IRI, at, format_args!("<{reference}> cannot be made an absolute IRI"));
            None
        }
    }
}

#[cold]
pub(crate) fn resolve_mended(base: Option<&Base>, reference: &str) -> Option<String> {
    resolve_exactly(base, &mend(reference), &mut String::new()).map(str::to_owned)
}

/// Trims a reference, takes out tabs and line ends, and percent-encodes what is not allowed where it stands.
/// A host in brackets and a port are left alone, so the result may still be invalid.
pub fn mend(reference: &str) -> String {
    let text = reference.trim_matches(|c: char| c.is_whitespace() || c.is_control()).replace(['\t', '\n', '\r'], "");
    let mut out = String::with_capacity(text.len() + 8);
    let (scheme, mut rest) = text.split_at(scheme_length(text.as_bytes()).map_or(0, |length| length + 1));
    out.push_str(scheme);
    if let Some(after) = rest.strip_prefix("//") {
        let mut host;
        (host, rest) = after.split_at(after.find(['/', '?', '#']).unwrap_or(after.len()));
        out.push_str("//");
        if let Some((user, after)) = host.rsplit_once('@') {
            push_encoded(&mut out, user, ":");
            out.push('@');
            host = after;
        }
        push_encoded(&mut out, host, if host.starts_with('[') { "[:]" } else { ":" });
    } else if scheme.is_empty() && rest.split(['/', '?', '#']).next().is_some_and(|first| first.contains(':')) {
        // RFC 3986, 4.2: a colon in the first segment would make it a scheme.
        out.push_str("./");
    }
    for (index, part) in rest.splitn(2, '#').enumerate() {
        out.extend((index > 0).then_some('#'));
        push_encoded(&mut out, part, ":@/?");
    }
    out
}

fn push_encoded(out: &mut String, text: &str, delimiters: &str) {
    for (at, c) in text.char_indices() {
        let is_escape = || text.as_bytes().get(at + 1..at + 3).is_some_and(|hex| hex.iter().all(u8::is_ascii_hexdigit));
        let is_allowed = c.is_ascii_alphanumeric() || "-._~!$&'()*+,;=".contains(c) || delimiters.contains(c);
        if is_allowed || is_ucschar(c) || (c == '%' && is_escape()) {
            out.push(c);
        } else {
            for byte in c.encode_utf8(&mut [0; 4]).bytes() {
                let _ = write!(out, "%{byte:02X}");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_reference(random: &mut fastrand::Rng) -> String {
        const STARTS: [&str; 8] = ["http://", "https://example.org", "urn:", "x://", "", "/", "//", "#"];
        const PIECES: [&str; 20] = [
            "a",
            "/",
            "/",
            ".",
            "..",
            ":",
            "80",
            "@",
            "#",
            "?",
            "%",
            "%4f",
            "[::1]",
            "é",
            "\u{E000}",
            "\u{FFFE}",
            "\u{1FFFE}",
            "\u{E0001}",
            "😀",
            "0123456789abcdef",
        ];
        let mut text = STARTS[random.usize(..STARTS.len())].to_owned();
        for _ in 0..random.usize(..6) {
            match random.usize(..5) {
                0 => text.push(random.char('\0'..'\u{A2}')),
                _ => text.push_str(PIECES[random.usize(..PIECES.len())]),
            }
        }
        text
    }

    #[test]
    fn the_fast_paths_agree_with_oxiri() {
        let mut random = fastrand::Rng::with_seed(1);
        let bases = ["http://u@example.org:80/a/b?q#f", "urn:a:b", "file:///a"].map(|base| Base::new(base).unwrap());
        for _ in 0..60_000 {
            let text = random_reference(&mut random);
            assert_eq!(is_valid(&text), Iri::parse(text.as_str()).is_ok(), "{text:?}");
            if text.starts_with("//") && text.contains("/.") {
                continue;
            }
            let base = &bases[random.usize(..bases.len())];
            let expected = base.0.resolve(&text).ok().map(Iri::into_inner);
            assert_eq!(resolve_exactly(Some(base), &text, &mut String::new()), expected.as_deref(), "{text:?}");
        }
    }

    #[test]
    fn all_dot_segments_of_a_merged_path_go() {
        let base = Base::new("http://a/b/c/./x/../d?q").unwrap();
        for (reference, expected) in [
            ("g", "http://a/b/c/g"),
            ("../g", "http://a/b/g"),
            ("?y", "http://a/b/c/./x/../d?y"),
            ("//h/../x/./y?/../z", "http://h/x/y?/../z"),
            ("//h?/.", "http://h?/."),
            ("//h//a/.", "http://h//a/"),
        ] {
            assert_eq!(resolve_exactly(Some(&base), reference, &mut String::new()), Some(expected));
        }
    }

    #[test]
    fn mending_changes_only_what_is_wrong() {
        let base = Base::new("http://example.org/a/b").unwrap();
        for (reference, expected) in [
            (" http://example.org/a b\n", Some("http://example.org/a%20b")),
            ("/x\n/y?q[]=100%&r=%41|é#a#b", Some("http://example.org/x/y?q%5B%5D=100%25&r=%41%7Cé#a%23b")),
            ("//me@home@[::1]:80/{x}", Some("http://me%40home@[::1]:80/%7Bx%7D")),
            ("10:30 am", Some("http://example.org/a/10:30%20am")),
            ("http://example.org:port/", None),
        ] {
            assert_eq!(resolve_mended(Some(&base), reference).as_deref(), expected);
        }
    }
}
