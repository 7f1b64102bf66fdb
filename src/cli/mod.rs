//! What the tools share on the command line. Only this module and the binaries print or exit.

mod extension;
mod extract;
mod flags;
mod journal;
mod manual;
mod output;
mod pages;
mod rdf;
mod run;
mod side_files;
mod web;

pub mod dom2rdf;
pub mod erdf;
pub mod grddl_links;
pub mod html2rdf;
pub mod mf2rdf;
pub mod ntmerge;
pub mod pyx;
pub mod scutter;
pub mod soup2xml;
pub mod soupd;
pub mod soupfix;
pub mod sparql_lite;

pub use flags::{CommonFlags, parse_address, parse_size};
pub use output::Output;
pub use pages::PageFlags;
pub use run::{Run, parse, run, tool_name};
pub use side_files::convert_to_side_files;
