//! What a query is answered from, and the one place where it is opened.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use url::Url;

use crate::extract::dom::Namespace;
use crate::input::{self, Source, Sources, SplitOptions, Stream};
use crate::rdf;
use crate::report::Report;
use crate::selection::Selection;

/// The inputs of a query, and how to read them.
#[derive(Clone)]
pub struct Dataset {
    /// The arguments whose union is the default graph.
    pub inputs: Vec<PathBuf>,
    /// Whether `inputs` stand in for arguments that were not given. If so, a query that has no use
    /// for them leaves them unread.
    pub are_inputs_implied: bool,
    /// Files that are each a named graph, under their own address, and not in the default graph.
    pub named: Vec<PathBuf>,
    /// Opens all of these, and what `FROM` and `FROM NAMED` name.
    pub opener: Arc<dyn Opener>,
    /// The format of all inputs, if they are RDF. By default, and if `split` names none, content tells.
    pub format: Option<rdf::Format>,
    /// How inputs are taken apart into pages. Its base is also that of RDF.
    pub split: SplitOptions,
    /// How pages are parsed.
    pub read: input::ReadOptions,
    /// Which triples a page stands for.
    pub pages: PageData,
}

impl Dataset {
    /// Local files and folders, with the usual extractors for pages.
    pub fn new(inputs: Vec<PathBuf>) -> Self {
        Self {
            inputs,
            are_inputs_implied: false,
            named: Vec::new(),
            opener: Arc::new(LocalFiles),
            format: None,
            split: SplitOptions::default(),
            read: input::ReadOptions::default(),
            pages: PageData::Embedded(Selection::default()),
        }
    }
}

/// Which triples a page stands for.
#[derive(Clone)]
pub enum PageData {
    /// The structured data in it.
    Embedded(Selection),
    /// Its element tree.
    Tree(Namespace),
}

/// Something that is to be opened.
#[derive(Clone, Copy, Debug)]
pub enum Location<'a> {
    /// What the user named: [`Dataset::inputs`] or [`Dataset::named`]. Never empty.
    Arguments(&'a [PathBuf]),
    /// An IRI after `FROM` or `FROM NAMED`.
    Graph(&'a str),
}

/// The documents at a location.
pub trait Inputs: Send {
    /// Whether there may be more than one.
    fn are_several(&self) -> bool;

    /// Opens the next one, and makes it the report's source. Those that fail are reported and passed over.
    fn open_next(&mut self, report: &mut Report) -> Option<(Source, Stream)>;
}

impl Inputs for Sources {
    fn are_several(&self) -> bool {
        Self::are_several(self)
    }

    fn open_next(&mut self, report: &mut Report) -> Option<(Source, Stream)> {
        Self::open_next(self, report)
    }
}

/// Decides what a query may read. A query opens nothing by any other way.
pub trait Opener: Send + Sync {
    /// The documents at `location`. An error refuses the whole query before anything is read.
    ///
    /// `None` for a graph means that it is no document, but one of the graphs in the inputs.
    fn open(&self, location: Location<'_>) -> io::Result<Option<Box<dyn Inputs>>>;

    /// The documents for a graph that [`Self::open`] left to the inputs, and that they did not hold.
    fn open_missing(&self, _graph: &str) -> Option<Box<dyn Inputs>> {
        None
    }
}

/// Opens arguments as every tool does, and of graphs only those with a `file:` IRI.
pub(crate) struct LocalFiles;

impl Opener for LocalFiles {
    fn open(&self, location: Location<'_>) -> io::Result<Option<Box<dyn Inputs>>> {
        let sources = match location {
            Location::Arguments(arguments) => Some(Sources::new(arguments)),
            Location::Graph(iri) => {
                let path =
                    Url::parse(iri).ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
                path.filter(|path| path.exists()).map(|path| Sources::new(&[path]))
            }
        };
        Ok(sources.map(|sources| Box::new(sources) as _))
    }
}
