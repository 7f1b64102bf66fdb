//! What a run may fetch for GRDDL, and what its threads share of that.

use std::sync::Arc;
use std::time::Duration;

use url::Url;

use super::profiles::Declaration;
use super::stylesheets::Stylesheets;
use crate::web::{Fetcher, Memo};
use crate::xslt;

/// A set of pages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// None.
    NoPage,
    /// Those that the user named by URL.
    NamedPages,
    /// All.
    AllPages,
}

/// The settings of an [`Agent`].
#[derive(Clone, Debug)]
pub struct Options {
    /// The pages whose transformations, profiles and namespace documents are fetched.
    pub reach: Reach,
    /// The pages that get the transformations that they name, as far as those are built in or in reach.
    pub applies_to: Reach,
    /// The user's own stylesheets, which are applied to every page.
    pub stylesheets: Vec<Url>,
    /// How long a stylesheet may compute for one page.
    pub time_limit: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            reach: Reach::NoPage,
            applies_to: Reach::AllPages,
            stylesheets: Vec::new(),
            time_limit: xslt::TIME_LIMIT,
        }
    }
}

/// Fetches each profile and stylesheet once, for any number of [`Grddl`](super::Grddl) extractors.
pub struct Agent {
    pub(super) options: Options,
    pub(super) fetcher: Fetcher,
    pub(super) declarations: Memo<Arc<Declaration>>,
    pub(super) stylesheets: Stylesheets,
}

impl Agent {
    /// An agent that has fetched nothing yet.
    pub fn new(options: Options, fetcher: Fetcher) -> Self {
        options.stylesheets.iter().for_each(|url| fetcher.name(url));
        let stylesheets = Stylesheets::new(fetcher.clone(), options.time_limit);
        Self { options, fetcher, declarations: Memo::default(), stylesheets }
    }

    pub(super) fn is_among(&self, pages: Reach, address: &str) -> bool {
        match pages {
            Reach::NoPage => false,
            Reach::NamedPages => self.fetcher.is_named_document(address),
            Reach::AllPages => true,
        }
    }
}

/// An agent that fetches nothing.
impl Default for Agent {
    fn default() -> Self {
        Self::new(Options::default(), Fetcher::new(crate::web::Options { offline: true, ..Default::default() }))
    }
}
