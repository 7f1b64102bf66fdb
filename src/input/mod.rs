//! From arguments to bytes, and from bytes to pages.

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

pub use crate::soup::Dialect;
pub use download::{Document, Download, Served};
pub use http::MediaType;
pub use members::Damage;
pub(crate) use notebook::Notebook;
use page::valid_address;
pub use page::{Body, PageFormat, PageHints, RawPage};
pub use pages::{InputFormat, Pages, SplitOptions};
pub use pool::{Lane, MakeJob, PageJob, Parse};
pub use reader::{PageReader, ReadOptions, XML_ENCODING_ERROR};
pub use sniff::Content;
pub use source::{OTHER_FILE, Source, Sources, UNREADABLE, WRONG_KIND, format_extension};
pub use stream::Stream;
