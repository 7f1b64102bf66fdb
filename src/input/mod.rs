//! From arguments to bytes, and from bytes to pages.

mod members;
mod sniff;
mod source;
mod stream;

pub use members::Damage;
pub use sniff::Content;
pub use source::{OTHER_FILE, Source, Sources, UNREADABLE, WRONG_KIND, format_extension};
pub use stream::Stream;
