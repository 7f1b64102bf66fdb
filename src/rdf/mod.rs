//! RDF terms, the sink that takes them, and the readers and writers of RDF formats.

pub mod canonical;
mod format;

pub mod language;

mod read;

mod term;
pub mod vocabulary;
mod write;

pub use format::Format;
pub use read::{
    BAD_LINE, Block, LINE_LIMIT, Line, LineSink, MENDED_ESCAPE, MakeRoom, NextReader, REJECTED_LINE, ReadOptions,
    Reader, Rejects, is_rdf, read_parallel, readers,
};
pub use term::{Annotation, GlobalLabel, Literal, Quad, Sink, Term};
pub use write::{UNWRITABLE, Writer};
