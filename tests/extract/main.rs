//! `html2rdf` and `soupfix`, driven as users drive them.

#[path = "../support/rdf.rs"]
mod rdf;
#[path = "../support/mod.rs"]
mod support;

mod suites;
