//! From inputs to matches: workers read RDF and pages, and pass on only what the leaves want.

mod batch;
mod dataset;
mod documents;
mod feed;
mod hints;
mod matcher;
mod pages;
mod reading;

pub(super) use batch::Event;
pub(crate) use dataset::LocalFiles;
pub use dataset::{Dataset, Inputs, Location, Opener, PageData};
pub(super) use feed::Feed;
pub(super) use matcher::Watch;
pub(super) use reading::is_small_file;
