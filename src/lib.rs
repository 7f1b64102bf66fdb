//! Streaming conversion of messy HTML into XML, PYX and RDF, and SPARQL over the result.
//!
//! [`input`] turns files, archives and URLs into pages, and shows each page's tree to a
//! [`tree::Visitor`]. The writers in [`markup`] and the extractors in [`extract`] are such visitors.
//! Triples go to an [`rdf::Sink`]. Nothing here prints or exits: what was mended or lost is counted
//! in a [`report::Report`].
//!
//! Look at a page's tree:
//!
//! ```
//! use soupline::input::{PageReader, RawPage};
//! use soupline::report::Report;
//! use soupline::tree::{Attr, Window};
//!
//! let mut links = Vec::new();
//! let mut visitor = |window: &Window<'_>, _: &mut Report| {
//!     links.extend(window.elements().filter_map(|element| element.attribute(Attr::Href)).map(String::from));
//!     Ok(())
//! };
//! let page = RawPage::html(b"<p><A HREF=/a?b&amp;c>unclosed", None);
//! PageReader::default().read(page, &mut visitor, &mut Report::default())?;
//! assert_eq!(links, ["/a?b&c"]);
//! # std::io::Result::Ok(())
//! ```
//!
//! Extract its structured data:
//!
//! ```
//! use soupline::extract::Extraction;
//! use soupline::input::{PageReader, RawPage};
//! use soupline::rdf::{Format, Writer};
//! use soupline::report::Report;
//! use soupline::selection::Selection;
//!
//! let page = RawPage::html(b"<meta property=og:title content=Soup>", Some("http://example.org/"));
//! let mut lines = Vec::new();
//! let extraction = Extraction::new(Selection::default().extractors());
//! let writer = Writer::body(Format::NTriples, &mut lines);
//! PageReader::default().read(page, &mut extraction.into_visitor(writer), &mut Report::default())?;
//! assert_eq!(lines, b"<http://example.org/> <http://ogp.me/ns#title> \"Soup\" .\n");
//! # std::io::Result::Ok(())
//! ```

#![warn(missing_docs)]

// Its doc comments are the tools' help text.
#[doc(hidden)]
#[allow(missing_docs, rustdoc::bare_urls, rustdoc::broken_intra_doc_links)]
pub mod cli;
mod convert;
mod crawl;
pub mod extract;
mod grddl;
pub mod input;
pub mod iri;
pub mod markup;
pub mod merge;
pub mod query;
pub mod rdf;
pub mod report;
mod scan;
pub mod selection;
mod serve;
mod soup;
mod spill;
mod sync;
pub mod tree;
pub mod validate;
pub mod web;
mod xslt;
