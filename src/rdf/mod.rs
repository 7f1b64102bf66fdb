//! RDF terms, the sink that takes them, and the readers and writers of RDF formats.

pub mod canonical;
mod format;
pub mod iri;
pub mod language;
mod names;
mod term;
pub mod vocabulary;
mod write;

pub use format::Format;
pub use term::{Annotation, GlobalLabel, Literal, Quad, Sink, Term};
pub use write::{UNWRITABLE, Writer};
