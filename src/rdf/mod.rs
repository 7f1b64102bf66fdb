//! RDF terms, the sink that takes them, and the readers and writers of RDF formats.
//!
//! Convert Turtle to N-Triples:
//!
//! ```
//! use soupline::input::Stream;
//! use soupline::rdf::{Format, ReadOptions, Reader, Writer};
//! use soupline::report::Report;
//!
//! let (turtle, mut report) = (Stream::plain(&b"<#me> <name> 'Ann' ."[..]), Report::default());
//! let reader = Reader::new(turtle, Format::Turtle, Some("http://e/"), None, &ReadOptions::default(), &report);
//! let mut writer = Writer::document(Format::NTriples, Vec::new());
//! reader.read_into(&mut writer, &mut report)?;
//! assert_eq!(writer.finish(&mut report)?, b"<http://e/#me> <http://e/name> \"Ann\" .\n");
//! # std::io::Result::Ok(())
//! ```

pub(crate) mod canonical;
mod format;
pub(crate) mod language;
mod read;
mod term;
pub mod vocabulary;
mod write;

pub use format::Format;
pub(crate) use read::{
    Block, LINE_LIMIT, Line, LineSink, NextReader, REJECTED_LINE, first_sign, is_rdf, read_parallel, readers,
};
pub use read::{ReadOptions, Reader, Rejects};
pub use term::{Annotation, GlobalLabel, Literal, Quad, Sink, Term};
pub use write::Writer;
pub(crate) use write::{abbreviate, is_bare, is_xml_text};
