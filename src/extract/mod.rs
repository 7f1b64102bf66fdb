//! Extractors, a module a syntax, and what they share.
//!
//! An [`Extractor`] reads a window and hands triples to an [`Emitter`]. An [`Extraction`] runs
//! several over each window and sends what they find to a [`Destination`]. The built-in extractors
//! come from a [`Selection`](crate::selection::Selection). This is one of your own:
//!
//! ```
//! use soupline::extract::{Emitter, Extraction, Extractor};
//! use soupline::input::{PageReader, RawPage};
//! use soupline::rdf::{Format, Term, Writer};
//! use soupline::report::Report;
//! use soupline::tree::{Attr, Window};
//!
//! struct Citations;
//!
//! impl Extractor for Citations {
//!     fn name(&self) -> &'static str {
//!         "citations"
//!     }
//!
//!     fn extract(&mut self, window: &Window<'_>, out: &mut Emitter<'_>) {
//!         for element in window.elements() {
//!             if let Some(source) = element.attribute(Attr::Cite).and_then(|cite| out.url(cite, element)) {
//!                 out.triple(Term::Iri(out.address()), "urn:x:cites", Term::Iri(&source));
//!             }
//!         }
//!     }
//! }
//!
//! let (page, mut lines) = (RawPage::html(b"<q cite='a b'>", Some("http://e.org/")), Vec::new());
//! let (extraction, writer) = (Extraction::new(vec![Box::new(Citations)]), Writer::body(Format::NTriples, &mut lines));
//! PageReader::default().read(page, &mut extraction.into_visitor(writer), &mut Report::default())?;
//! assert_eq!(lines, b"<http://e.org/> <urn:x:cites> <http://e.org/a%20b> .\n");
//! # std::io::Result::Ok(())
//! ```

pub(crate) mod dom;
mod emitter;
pub(crate) mod erdf;
pub(crate) mod head;
mod items;
pub(crate) mod jsonld;
pub(crate) mod limits;
pub(crate) mod microdata;
pub(crate) mod microformats;
mod outlet;
pub(crate) mod path;
pub(crate) mod rdfa;
pub(crate) mod schema;
mod xsd;

use std::fmt::Display;
use std::io;

pub use dom::{Dom, Namespace as DomNamespace};
pub use emitter::Emitter;
use emitter::Resource;
pub(crate) use emitter::{STAND_IN_ADDRESS, document_base};
pub use items::TypeFilter;
pub use outlet::Destination;

use crate::rdf::Sink;
use crate::report::{Kind, Locate, Report};
use crate::tree::{Visitor, Window};

/// Finds the triples of one syntax.
pub trait Extractor: Send {
    /// The syntax's name, as in `-e` and in JSON output. It is part of every blank node's label.
    fn name(&self) -> &'static str;

    /// Takes the next window. State must start afresh when [`Window::is_first`].
    fn extract(&mut self, window: &Window<'_>, out: &mut Emitter<'_>);
}

/// Runs extractors, one after the other, over each window. One thread needs one.
pub struct Extraction {
    extractors: Vec<Box<dyn Extractor>>,
    page: emitter::PageState,
    memory: outlet::Memory,
    shows_address: bool,
}

impl Extraction {
    /// An extraction that keeps all that `extractors` find.
    pub fn new(extractors: Vec<Box<dyn Extractor>>) -> Self {
        Self { extractors, page: Default::default(), memory: Default::default(), shows_address: false }
    }

    /// Keeps only the items of these types, and what they reach.
    pub fn with_types(mut self, types: TypeFilter) -> Self {
        self.memory = outlet::Memory::new(types);
        self
    }

    /// Says whether the output names each page, so that a stand-in address there earns a hint.
    pub(crate) fn with_address_shown(mut self, shows_address: bool) -> Self {
        self.shows_address = shows_address;
        self
    }

    /// Extracts from the next window. A sink is flushed afterwards.
    pub fn run(
        &mut self,
        window: &Window<'_>,
        mut destination: Destination<'_>,
        report: &mut Report,
    ) -> io::Result<()> {
        let outlet = outlet::Outlet::new(window, &mut self.memory, destination.reborrow());
        let mut out = Emitter::new(window, &mut self.page, outlet, self.shows_address, report);
        self.extractors.iter_mut().for_each(|extractor| out.take_turn(extractor.as_mut()));
        out.finish()
    }

    /// A visitor that sends every page's quads to `sink`.
    pub fn into_visitor(mut self, mut sink: impl Sink) -> impl Visitor {
        move |window: &Window<'_>, report: &mut Report| self.run(window, Destination::Triples(&mut sink), report)
    }
}

/// Like [`Report::repair`], for what a standard allows or says to ignore: in strict mode that is no fault.
fn improve(report: &mut Report, kind: &'static Kind, at: impl Locate, message: impl Display) -> bool {
    !report.is_strict() && report.repair(kind, at, message)
}

/// The start of `text` that is no longer than `length`.
fn cut(text: &str, length: usize) -> &str {
    &text[..text.floor_char_boundary(length)]
}

/// Whether a list such as `rel` holds `word`, in any letter case.
pub(crate) fn has_word(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|token| token.eq_ignore_ascii_case(word))
}
