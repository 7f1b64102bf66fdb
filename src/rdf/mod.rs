//! RDF terms, the sink that takes them, and the readers and writers of RDF formats.

mod term;
pub mod vocabulary;

pub use term::{Annotation, GlobalLabel, Literal, Quad, Sink, Term};
