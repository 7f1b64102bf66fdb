//! What the PYX reader and writer agree on. Its instructions are described in `docs/pyx.md`.

use std::borrow::Cow;
use std::fmt;

use crate::tree::{PageId, Syntax};

/// The first line of a stream that holds any number of pages.
pub(crate) const COLLECTION_LINE: &str = "?pages\n";
/// What the line that opens a page starts with.
pub(crate) const PAGE_MARKER: &str = "?page ";
/// Starts the line where the window advanced, which gives the running hash.
pub(super) const WINDOW_MARKER: &str = "?window ";
/// Says that the `xmlns` line above stood in the page, and is not just the element's namespace.
pub(super) const LITERAL_XMLNS_LINE: &str = "?xmlns-in-page";

/// The instruction targets that are ours.
pub(super) const TARGETS: &[&str] = &["page", "pages", "window", "xmlns-in-page"];

/// Gives a name from a page one more leading `_` if it could be taken for one of the `reserved`.
pub(super) fn disguise<'n>(name: &'n str, reserved: &[&str]) -> Cow<'n, str> {
    if reserved.contains(&name.trim_start_matches('_')) { format!("_{name}").into() } else { name.into() }
}

/// Whether [`disguise`] has added a `_` to this name.
pub(super) fn is_disguised(name: &str, reserved: &[&str]) -> bool {
    name.starts_with('_') && reserved.contains(&name.trim_start_matches('_'))
}

/// The line that opens a page.
pub(crate) struct PageLine<'a> {
    pub(crate) address: &'a str,
    pub(crate) id: PageId,
    pub(crate) syntax: Syntax,
}

impl<'a> PageLine<'a> {
    /// Reads the line that `text` starts with.
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let mut fields = text.strip_prefix(PAGE_MARKER)?.lines().next()?.split(' ');
        let (address, id) = (fields.next()?, PageId(u128::from_str_radix(fields.next()?, 16).ok()?));
        match fields.next()? {
            "html" => Some(Self { address, id, syntax: Syntax::Html }),
            "xml" => Some(Self { address, id, syntax: Syntax::Xml }),
            _ => None,
        }
    }
}

impl fmt::Display for PageLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { address, id, syntax } = self;
        writeln!(f, "{PAGE_MARKER}{address} {id} {}", if *syntax == Syntax::Html { "html" } else { "xml" })
    }
}
