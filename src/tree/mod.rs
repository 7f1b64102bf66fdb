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

use std::cell::OnceCell;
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
#[derive(Clone, Debug)]
pub struct Page {
    /// Its address: a valid absolute IRI.
    pub address: String,
    /// Worked out when first needed: many jobs never need it.
    id: OnceCell<PageId>,
    /// The rules by which it was read.
    pub syntax: Syntax,
}

impl Page {
    const UNNAMED: &str = "http://stdin.invalid/";

    /// A page whose first window holds `text`. Without an address it gets one from its ID.
    pub(crate) fn new(address: Option<&str>, text: &str, syntax: Syntax) -> Self {
        let Some(address) = address else {
            let id = PageId::of("", text);
            return Self::with_id(format!("{}{id}/", Self::UNNAMED), id, syntax);
        };
        Self { address: address.to_owned(), id: OnceCell::new(), syntax }
    }

    pub(crate) fn with_id(address: String, id: PageId, syntax: Syntax) -> Self {
        Self { address, id: id.into(), syntax }
    }

    /// Its ID. On the first call, `text` must be that of its first window.
    pub(crate) fn id(&self, text: &str) -> PageId {
        *self.id.get_or_init(|| PageId::of(&self.address, text))
    }

    /// Whether the address is a stand-in: a `file:` URL, or the one for standard input.
    pub fn has_stand_in_address(&self) -> bool {
        self.address.starts_with("file:") || self.address.starts_with(Self::UNNAMED)
    }
}

/// A hash of a page's address and of the decoded text of its first window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PageId(pub u128);

impl PageId {
    fn of(address: &str, text: &str) -> Self {
        let hash = |text: &str| xxhash_rust::xxh3::xxh3_128(text.as_bytes());
        Self(hash(text).wrapping_add(hash(address).rotate_left(1)))
    }
}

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
    fn finish(&mut self, tree: &mut Tree<'_>, report: &mut Report);
}

/// Shows the tree up to a cut to the visitor.
pub(crate) type Show<'a> = dyn FnMut(&Tree<'_>, &Cut, &mut Report) -> io::Result<()> + 'a;
