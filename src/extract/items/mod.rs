//! Items: triples seen as nested records. Working on triples serves every syntax alike.

mod filter;
mod graph;
mod json;

pub use filter::TypeFilter;
pub(super) use graph::Graph;
pub(super) use json::write_items;
