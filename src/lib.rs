//! Streaming conversion of messy HTML into XML, PYX and RDF, and SPARQL over the result.

#![warn(missing_docs)]

#[doc(hidden)]
#[allow(missing_docs)]
pub mod cli;
pub mod convert;
pub mod crawl;
pub mod extract;
pub mod grddl;
pub mod input;
pub mod markup;
pub mod merge;
pub mod query;
pub mod rdf;
pub mod report;
mod scan;
pub mod selection;
pub mod serve;
pub mod soup;
mod spill;
pub mod tree;
pub mod validate;
pub mod web;
pub mod xslt;
