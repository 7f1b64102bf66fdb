//! From inputs to matches: workers read RDF and pages, and pass on only what the leaves want.

mod batch;
mod dataset;
mod feed;
mod hints;
mod matcher;
mod pages;

pub(super) use batch::Event;
pub use dataset::{Dataset, Inputs, LocalFiles, Location, Opener, PageData};
pub(super) use feed::Feed;
pub(super) use matcher::Watch;
