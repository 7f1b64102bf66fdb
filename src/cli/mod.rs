//! What the tools share on the command line. Only this module and the binaries print or exit.

mod flags;
mod journal;
mod manual;
mod output;
mod run;

pub mod dom2rdf;
pub mod erdf;
pub mod extract;
pub mod grddl_links;
pub mod html2rdf;
pub mod mf2rdf;
pub mod ntmerge;
pub mod rdf;
pub mod soupfix;
pub mod sparql_lite;

pub use flags::{CommonFlags, parse_address, parse_size};
pub use output::Output;
pub use run::{Run, parse, run, tool_name};
