//! GRDDL: discovery and transformation.
//!
//! [`Discovery`] holds the rules for a page's links, and [`known`] the well-known profiles and
//! transformations. Neither applies anything: [`Listing`] prints links, and [`Grddl`] runs the
//! transformations that are built in.

mod apply;
mod discovery;
pub mod known;
mod listing;
mod scan;
mod tree;

pub use apply::Grddl;
pub use discovery::{Discovery, LINK_BYTES, Link, LinkKind};
pub use listing::{LinkFinder, LinkOutput, Listing};
