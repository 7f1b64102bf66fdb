//! `ntmerge`, and through it the readers and writers of RDF.

#[path = "../support/rdf.rs"]
mod rdf;
#[path = "../support/mod.rs"]
mod support;

mod suites;
