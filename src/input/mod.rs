//! From arguments to bytes, and from bytes to pages.
//!
//! [`Sources`] opens files, folders and URLs, [`Pages`] takes them apart, and a [`PageReader`] parses each page.
//! [`Pages::run`] does the last step on several threads, and keeps their output in order:
//!
//! ```
//! use std::io::Write;
//!
//! use soupline::input::{Pages, Parse, ReadOptions, Sources, SplitOptions};
//! use soupline::report::Report;
//! use soupline::tree::Window;
//!
//! let pages = Pages::new(Sources::new(&["examples/pages".into()]), SplitOptions::default());
//! let mut addresses = Vec::new();
//! pages.run(2, &mut addresses, &mut Report::default(), &|mut lane| {
//!     let visitor = move |window: &Window<'_>, _: &mut Report| writeln!(lane, "{}", window.page().address);
//!     Box::new(Parse::new(ReadOptions::default(), visitor))
//! })?;
//! assert!(String::from_utf8_lossy(&addresses).contains("/examples/pages/market.html\n"));
//! # std::io::Result::Ok(())
//! ```

mod allocator;
mod archive;
pub(crate) mod decode;
mod delimited;
mod download;
mod http;
mod members;
mod notebook;
mod page;
mod pages;
mod pool;
mod reader;
mod record;
mod single_byte;
mod sniff;
mod source;
mod stream;

pub(crate) use download::{Document, Download, Served};
pub(crate) use http::MediaType;
pub(crate) use members::Damage;
pub(crate) use notebook::Notebook;
use page::valid_address;
pub use page::{Body, PageFormat, PageHints, RawPage};
pub use pages::{InputFormat, Pages, SplitOptions};
pub use pool::{Lane, MakeJob, PageJob, Parse};
pub(crate) use reader::XML_ENCODING_ERROR;
pub use reader::{PageReader, ReadOptions};
pub(crate) use sniff::Content;
pub use source::{Source, Sources};
pub(crate) use source::{UNREADABLE, WRONG_KIND, format_extension, without_compression};
pub use stream::Stream;

pub use crate::soup::Dialect;
