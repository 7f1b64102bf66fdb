//! A page before it is parsed.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::Encoding;

use crate::iri;

/// A page of up to this size is lent whole, straight from the input's buffer.
pub(super) const WHOLE_LIMIT: usize = 4 << 20;

/// How a page's bytes are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageFormat {
    /// By the WHATWG rules.
    Html,
    /// As XML; as HTML after all if it is ill-formed and its doctype or root is HTML's.
    Xml,
    /// As XML; as HTML after all if it is ill-formed and not plainly some other kind of XML.
    Xhtml,
    /// As PYX.
    Pyx,
}

/// The bytes of a page.
pub enum Body<'a> {
    /// All of them.
    Whole(&'a [u8]),
    /// A reader for them. It never fails: whoever made it reports why it ended early.
    Large(&'a mut (dyn Read + Send)),
}

impl<'a> Body<'a> {
    /// The first `size` bytes or more, and a reader for the rest if there may be any.
    pub fn split(self, size: usize) -> (Cow<'a, [u8]>, Option<&'a mut (dyn Read + Send)>) {
        match self {
            Self::Whole(bytes) => (bytes.into(), None),
            Self::Large(reader) => {
                let mut head = Vec::with_capacity(size + 1);
                let is_more = reader.take(size as u64 + 1).read_to_end(&mut head).is_ok_and(|length| length > size);
                (head.into(), is_more.then_some(reader))
            }
        }
    }
}

/// What the input says about a page.
#[derive(Clone, Debug)]
pub struct PageHints {
    /// Its address, a valid IRI. A `?page` line in PYX overrides it.
    pub address: Option<String>,
    /// How it is to be read.
    pub format: PageFormat,
    /// The encoding that HTTP or the user gave it.
    pub charset: Option<&'static Encoding>,
}

/// A page before it is parsed.
pub struct RawPage<'a> {
    /// What is known about it.
    pub hints: PageHints,
    /// Its bytes.
    pub body: Body<'a>,
}

impl<'a> RawPage<'a> {
    /// An HTML page in memory.
    pub fn html(bytes: &'a [u8], address: Option<&str>) -> Self {
        Self {
            hints: PageHints { address: address.map(str::to_owned), format: PageFormat::Html, charset: None },
            body: Body::Whole(bytes),
        }
    }
}

/// `text` as a valid absolute IRI, mended if need be.
pub(super) fn valid_address(text: &str) -> Option<String> {
    if iri::is_valid(text) {
        Some(text.to_owned())
    } else {
        iri::Base::mended(text).map(|base| base.as_str().to_owned())
    }
}
