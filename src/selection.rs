//! The syntaxes that `-e` picks from, and their extractors.
//!
//! ```
//! use soupline::selection::{Selection, Syntax};
//!
//! let selection = Selection { syntaxes: vec![Syntax::Head, Syntax::JsonLd], ..Selection::default() };
//! let names: Vec<_> = selection.extractors().iter().map(|extractor| extractor.name()).collect();
//! assert_eq!(names, ["jsonld", "head"]);
//! ```

mod contexts;

use std::sync::Arc;

use clap::ValueEnum;

pub(crate) use self::contexts::FetchedContexts;
use crate::extract::Extractor;
use crate::extract::erdf::Erdf;
use crate::extract::head::Head;
use crate::extract::jsonld::JsonLd;
pub use crate::extract::jsonld::{ContextLoader, LocalContexts};
use crate::extract::microdata::Microdata;
pub use crate::extract::microdata::Registry;
use crate::extract::microformats::Microformats;
use crate::extract::rdfa::Rdfa;
use crate::grddl::{Agent, Grddl};

/// A way to put data in a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "lower")]
pub enum Syntax {
    /// JSON-LD 1.1 in script elements
    #[value(alias = "json-ld")]
    JsonLd,
    /// Microdata
    Microdata,
    /// RDFa 1.1 and 1.0, with OpenGraph
    Rdfa,
    /// Microformats 1 and 2
    #[value(alias = "mf", alias = "mf2")]
    Microformats,
    /// Embedded RDF, on pages with its profile
    Erdf,
    /// The title, meta elements, ICBM position and links to RDF
    Head,
    /// The GRDDL transformations that a page names; all but the well-known ones need --fetch
    Grddl,
}

impl Syntax {
    /// The syntaxes that are read unless others are asked for.
    pub const DEFAULT: &[Self] = &[Self::JsonLd, Self::Microdata, Self::Rdfa, Self::Microformats, Self::Erdf];
}

/// Which syntaxes to read, and how.
#[derive(Clone)]
pub struct Selection {
    /// The syntaxes. Their order here makes no difference.
    pub syntaxes: Vec<Syntax>,
    /// Where JSON-LD's remote contexts come from.
    pub contexts: Arc<dyn ContextLoader>,
    /// The vocabularies that Microdata knows.
    pub registry: Arc<Registry>,
    /// What GRDDL may fetch and apply. Only the tools can change it from fetching nothing.
    #[doc(hidden)]
    pub grddl: Arc<Agent>,
}

impl Default for Selection {
    fn default() -> Self {
        Self {
            syntaxes: Syntax::DEFAULT.into(),
            contexts: Arc::new(LocalContexts::default()),
            registry: Arc::default(),
            grddl: Arc::default(),
        }
    }
}

impl Selection {
    /// Fresh extractors, for one thread.
    pub fn extractors(&self) -> Vec<Box<dyn Extractor>> {
        let extractor = |syntax: &Syntax| -> Box<dyn Extractor> {
            match syntax {
                Syntax::JsonLd => Box::new(JsonLd::new(self.contexts.clone())),
                Syntax::Microdata => Box::new(Microdata::new(self.registry.clone())),
                Syntax::Rdfa => Box::<Rdfa>::default(),
                Syntax::Microformats => Box::<Microformats>::default(),
                Syntax::Erdf => Box::<Erdf>::default(),
                Syntax::Grddl => Box::new(Grddl::new(self.grddl.clone())),
                Syntax::Head => Box::<Head>::default(),
            }
        };
        Syntax::value_variants().iter().filter(|syntax| self.syntaxes.contains(syntax)).map(extractor).collect()
    }
}
