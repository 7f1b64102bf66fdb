//! robots.txt, by RFC 9309, and the `Crawl-delay` that many sites add to it.

use std::fmt::Write;
use std::time::Duration;

use memchr::{memmem, memrchr2};
use url::Url;

/// How much of a robots.txt is read; section 2.5 asks for at least 500 KiB.
pub(crate) const ROBOTS_LIMIT: usize = 512 << 10;

/// What one site asks of one crawler. The default allows everything.
#[derive(Debug, Default)]
pub struct Robots {
    /// Patterns and whether they allow, in order of precedence.
    rules: Vec<(Box<str>, bool)>,
    /// The pause that it asks for between requests.
    pub delay: Option<Duration>,
}

impl Robots {
    /// The rules of all groups that name one of `products`, or else of those for `*`.
    pub fn parse(bytes: &[u8], products: &[&str]) -> Self {
        // The start of a rule covers more than the whole of it.
        let whole_lines = |start| memrchr2(b'\n', b'\r', start).unwrap_or(0);
        let end = if bytes.len() > ROBOTS_LIMIT { whole_lines(&bytes[..=ROBOTS_LIMIT]) } else { bytes.len() };
        let text = encoding_rs::UTF_8.decode(&bytes[..end]).0;
        let (mut own, mut general, mut is_named) = (Self::default(), Self::default(), false);
        let (mut in_own, mut in_general, mut has_rules) = (false, false, false);
        for line in text.split(['\n', '\r']) {
            let Some((key, value)) = line.split('#').next().and_then(|line| line.split_once(':')) else { continue };
            let (key, value) = (key.trim().to_ascii_lowercase(), value.trim());
            if key == "user-agent" {
                if std::mem::take(&mut has_rules) {
                    (in_own, in_general) = (false, false);
                }
                let token = value.split(|c: char| !c.is_ascii_alphabetic() && c != '-' && c != '_').next();
                in_own |= products.iter().any(|product| token.is_some_and(|token| token.eq_ignore_ascii_case(product)));
                in_general |= value.starts_with('*');
                is_named |= in_own;
            } else if matches!(&*key, "allow" | "disallow" | "crawl-delay") {
                has_rules = true;
                for (robots, _) in [(&mut own, in_own), (&mut general, in_general)].into_iter().filter(|side| side.1) {
                    robots.add(&key, value);
                }
            }
        }
        let mut robots = if is_named { own } else { general };
        robots.rules.sort_by_key(|(pattern, allows)| std::cmp::Reverse((pattern.len(), *allows)));
        robots
    }

    fn add(&mut self, key: &str, value: &str) {
        if key == "crawl-delay" {
            self.delay = value.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        } else if !value.is_empty() {
            let (pattern, anchor) = value.strip_suffix('$').map_or((value, ""), |pattern| (pattern, "$"));
            self.rules.push(((normalise(pattern) + anchor).into(), key == "allow"));
        }
    }

    /// The longest pattern that matches decides, and `allow` wins a tie.
    pub fn allows(&self, url: &Url) -> bool {
        if self.rules.is_empty() || url.path() == "/robots.txt" {
            return true;
        }
        let path = normalise(&url[url::Position::BeforePath..url::Position::AfterQuery]).replace('*', "%2A");
        self.rules.iter().find(|(pattern, _)| matches(pattern, &path)).is_none_or(|(_, allows)| *allows)
    }

    /// About the bytes of memory that the rules take.
    pub(crate) fn size(&self) -> usize {
        self.rules.iter().map(|(pattern, _)| pattern.len() + 48).sum()
    }
}

/// One spelling for each octet (section 2.2.2).
fn normalise(text: &str) -> String {
    let (mut out, mut rest) = (String::with_capacity(text.len()), text.as_bytes());
    while let [first, tail @ ..] = rest {
        let digit = |at: usize| char::from(*tail.get(at)?).to_digit(16);
        let escaped = digit(0).zip(digit(1)).filter(|_| *first == b'%').map(|(high, low)| (high * 16 + low) as u8);
        let octet = escaped.unwrap_or(*first);
        let is_unreserved = octet.is_ascii_alphanumeric() || b"-._~".contains(&octet);
        if is_unreserved || (escaped.is_none() && b":/?@!&()*+,;=".contains(&octet)) {
            out.push(octet.into());
        } else {
            let _ = write!(out, "%{octet:02X}");
        }
        rest = &tail[if escaped.is_some() { 2 } else { 0 }..];
    }
    out
}

/// Taking each piece at its first place needs no backtracking, so time is linear.
fn matches(pattern: &str, path: &str) -> bool {
    let (pattern, is_anchored) = pattern.strip_suffix('$').map_or((pattern, false), |pattern| (pattern, true));
    let mut pieces = pattern.split('*');
    let Some(rest) = path.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let last = if is_anchored { pieces.next_back() } else { Some("") };
    let rest = pieces
        .try_fold(rest, |rest, piece| Some(&rest[memmem::find(rest.as_bytes(), piece.as_bytes())? + piece.len()..]));
    rest.is_some_and(|rest| last.map_or(rest.is_empty(), |last| rest.ends_with(last)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, allowed: &[&str], forbidden: &[&str]) {
        let robots = Robots::parse(text.as_bytes(), &["soupline"]);
        for (paths, expected) in [(allowed, true), (forbidden, false)] {
            for path in paths {
                assert_eq!(robots.allows(&Url::parse(&format!("http://h{path}")).unwrap()), expected, "{path}");
            }
        }
    }

    #[test]
    fn own_groups_are_joined_and_replace_the_general_one() {
        let text = "Disallow: /early\nUser-agent: *\nDisallow: /\n\nUSER-AGENT: other\nuser-agent: SoupLine/2 # us\n\n\
            Sitemap: /map\nDisallow: /a\nUser-agent: souplines\nDisallow: /b\nUser-agent: soupline\nDisallow: /c";
        check(text, &["/", "/b", "/early"], &["/a", "/c/d"]);
        check("User-agent: *\nDisallow: /\nUser-agent: soupline\nDisallow:", &["/a"], &[]);
        check("\u{FEFF}User-agent: *\rDisallow: /\r", &["/robots.txt"], &["/", "/a"]);
    }

    #[test]
    fn the_longest_match_wins_and_allow_wins_a_tie() {
        let text = "User-agent: *\nAllow: /a\nDisallow: /a/b\nAllow: /a/b/c\nDisallow: /t\nAllow: /t";
        check(text, &["/a", "/a/b/c/d", "/t", "/A/b"], &["/a/b", "/a/bc"]);
    }

    #[test]
    fn wildcards_and_anchors() {
        let text = "User-agent: *\nDisallow: /*.gif$\nDisallow: /x$\nDisallow: /*?*id=\nDisallow: /ab*b$";
        check(text, &["/a.gif?x", "/x/", "/id=?", "/ab"], &["/a.gif.gif", "/x", "/p?a&id=1", "/abb"]);
    }

    #[test]
    fn octets_are_compared_whatever_their_spelling() {
        let text = "User-agent: *\nDisallow: /é\nDisallow: /%7Ea\nDisallow: /s%2fb\nDisallow: /q%2A\nDisallow: /d%24";
        check(text, &["/s/b", "/qq"], &["/%c3%a9", "/~a", "/%7e%61", "/s%2Fb", "/q*", "/d$"]);
    }
}
