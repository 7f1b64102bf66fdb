//! The window and the visitor: the seam between whatever reads markup and whatever uses it.
//!
//! A page that fits the window is shown to the visitor once, whole. A larger page is shown as a
//! series of windows, each starting where the last one stopped, below the elements that are still
//! open. Only an element of more than about 2 MiB is ever split between windows.

mod arena;
mod attributes;
mod carry;
mod doctype;
pub mod limits;
mod lines;
mod names;
mod node;
mod order;
mod window;

use std::{fmt, io};

pub(crate) use arena::Arena;
pub(crate) use arena::{AttributeRange, NodeId, Place, ROOT, Slot, Span, Tree};
pub(crate) use attributes::AttributeList;
pub(crate) use carry::Cut;
pub use doctype::Doctype;
pub use names::{Attr, AttrSet, Tag};
pub(crate) use node::Piece;
pub use node::{Attribute, Namespace, Node, NodeKind};
pub use window::{Event, Events, Window};

use crate::report::Report;

/// Takes pages, a window at a time.
pub trait Visitor {
    /// Takes the next window of a page. All output for it must be written on return.
    fn visit(&mut self, window: &Window<'_>, report: &mut Report) -> io::Result<()>;
}

impl<F: FnMut(&Window<'_>, &mut Report) -> io::Result<()>> Visitor for F {
    fn visit(&mut self, window: &Window<'_>, report: &mut Report) -> io::Result<()> {
        self(window, report)
    }
}

/// What is known of a page apart from its markup.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    /// Its address: a valid absolute IRI.
    pub address: String,
    /// Tells it from every other page.
    pub id: PageId,
    /// The rules by which it was read.
    pub syntax: Syntax,
}

impl Page {
    const UNNAMED: &str = "http://stdin.invalid/";

    /// A page whose first window holds `text`. Without an address it gets one from its ID.
    pub fn new(address: Option<&str>, text: &[u8], syntax: Syntax) -> Self {
        let hash = xxhash_rust::xxh3::xxh3_128;
        let id = PageId(hash(text).wrapping_add(hash(address.unwrap_or_default().as_bytes()).rotate_left(1)));
        Self { address: address.map_or_else(|| format!("{}{id}/", Self::UNNAMED), str::to_owned), id, syntax }
    }

    /// Whether the address is a stand-in: a `file:` URL, or the one for standard input.
    pub fn has_stand_in_address(&self) -> bool {
        self.address.starts_with("file:") || self.address.starts_with(Self::UNNAMED)
    }
}

/// A hash of a page's address and of the decoded text of its first window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PageId(pub u128);

impl fmt::Display for PageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// The rules by which a page was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// The WHATWG algorithm. Names have no prefixes, though they may hold a colon.
    Html,
    /// XML with namespaces.
    Xml,
}

/// Why a parser stopped taking text.
#[derive(Debug)]
pub(crate) enum Pause {
    /// The page is complete.
    Done,
    /// The tree has outgrown the window.
    Full,
    /// The text ended before the page did.
    Starved,
}

/// A reader of decoded text that builds a tree and can pause between tokens.
pub(crate) trait Parser {
    /// Takes `tree.input` from `*at` on. The page ends with it if `is_last`.
    fn parse(&mut self, tree: &mut Tree<'_>, at: &mut usize, is_last: bool, report: &mut Report) -> Pause;

    /// Rewrites `text`, the start of one endless token, so that parsing gets past it.
    fn shorten(&mut self, text: &mut String, report: &mut Report);

    /// Puts the tree in order, passes it to `show`, and keeps only what is still needed.
    fn advance(&mut self, tree: &mut Tree<'_>, report: &mut Report, show: &mut Show<'_>) -> io::Result<()>;

    /// Puts the tree in order after [`Pause::Done`].
    fn finish(&mut self, tree: &mut Tree<'_>);
}

/// Shows the tree up to a cut to the visitor.
pub(crate) type Show<'a> = dyn FnMut(&Tree<'_>, &Cut, &mut Report) -> io::Result<()> + 'a;
