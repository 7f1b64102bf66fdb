//! From arguments to bytes, and from bytes to pages.

mod archive;
pub(crate) mod decode;
mod delimited;
mod http;
mod members;
mod page;
mod pages;
mod pool;
mod reader;
mod record;
mod sniff;
mod source;
mod stream;

pub use http::MediaType;
pub use members::Damage;
use page::valid_address;
pub use page::{Body, PageFormat, PageHints, RawPage};
pub use pages::{InputFormat, Pages, SplitOptions};
pub use pool::{Lane, MakeJob, PageJob, Parse};
pub use reader::{PageReader, ReadOptions, XML_ENCODING_ERROR};
pub use sniff::Content;
pub use source::{OTHER_FILE, Source, Sources, UNREADABLE, WRONG_KIND, format_extension};
pub use stream::Stream;
