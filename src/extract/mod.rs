//! Extractors, a module a syntax, and what they share.
//!
//! An [`Extractor`] reads a window and hands triples to an [`Emitter`]. An [`Extraction`] runs
//! several over each window and sends what they find to a [`Destination`].

pub mod dom;
mod emitter;
pub mod erdf;
pub mod head;
mod items;
pub mod jsonld;
pub mod limits;
pub mod microdata;
pub mod microformats;
mod outlet;
pub(crate) mod path;
pub mod rdfa;
pub(crate) mod schema;
mod xsd;

use std::io;

pub use emitter::{Emitter, Resource};
pub(crate) use emitter::{STAND_IN_ADDRESS, document_base};
pub use items::TypeFilter;
pub use outlet::Destination;

use crate::rdf::Sink;
use crate::report::Report;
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
    pub fn with_address_shown(mut self, shows_address: bool) -> Self {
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
