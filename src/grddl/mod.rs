//! GRDDL: discovery and transformation.
//!
//! [`Discovery`] holds the rules for a page's links, and [`known`] the well-known profiles and
//! transformations. Neither applies anything: [`Listing`] prints links, and [`Grddl`] applies the
//! transformations, fetching what its [`Agent`] may.

mod agent;
mod apply;
mod built_ins;
mod discovery;
mod faults;
mod known;
mod listing;
mod profiles;
mod results;
mod scan;
mod stylesheets;
mod tree;

pub use agent::{Agent, Options, Reach};
pub use apply::Grddl;
pub use discovery::{Discovery, LinkKind};
pub use listing::{LinkOutput, Listing};
