//! What a request's query may read.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use hyper::StatusCode;

use crate::input::{Source, Sources, Stream};
use crate::query::{Dataset, Inputs, Location, Opener, Query};
use crate::rdf::Format;
use crate::report::Report;
use crate::serve::failure::Failure;
use crate::serve::input::Input;
use crate::serve::job::Shared;
use crate::serve::pipe::Pipe;
use crate::sync::lock;
use crate::web::Accept;

/// The documents that one query may name.
const DOCUMENT_LIMIT: usize = 32;

/// Opens a request's own input or else the default data set, and fetches the graphs that are in neither.
#[derive(Clone)]
pub(super) struct Access {
    shared: Arc<Shared>,
    pipe: Arc<Pipe>,
    input: Option<Arc<Input>>,
    /// The names of the documents that the request brought or named.
    opened: Arc<Mutex<Vec<Arc<str>>>>,
}

impl Access {
    pub fn new(shared: Arc<Shared>, pipe: Arc<Pipe>, input: Option<Input>) -> Self {
        Self { shared, pipe, input: input.map(Arc::new), opened: Arc::default() }
    }

    /// Points `dataset`, which has the request's flags, at what `query` is to read.
    pub fn prepare(&self, dataset: &mut Dataset, query: &Query) -> Result<(), Failure> {
        let names_graphs = query.graphs().next().is_some();
        dataset.opener = Arc::new(self.clone());
        dataset.are_inputs_implied = !names_graphs;
        let Some(input) = &self.input else {
            // It could make pages of files that a folder of data merely happens to hold.
            if dataset.format.is_some() || dataset.split.format.is_some() {
                return Err(Failure::bad_request("the parameter from needs a body or url to apply to"));
            }
            let data = &self.shared.service.data;
            (dataset.inputs, dataset.named) = (data.inputs.clone(), data.named.clone());
            dataset.split.base = dataset.split.base.take().or(data.split.base.clone());
            return Ok(());
        };
        (dataset.inputs, dataset.named) = (vec![PathBuf::from("-")], Vec::new());
        // A data set has one format for all its documents, so a body's counts only if it is alone.
        if let (Input::Posted(_, media_type), false, None) = (&**input, names_graphs, dataset.format) {
            let (_, mut stream) = input.open(Accept::Rdf, &self.shared.fetcher, &self.pipe, &mut Report::default())?;
            input.complete(&mut dataset.split, &mut stream);
            let format = Format::from_media_type(&media_type.essence).filter(|&format| format != Format::Dot);
            dataset.format = format.filter(|_| dataset.split.format.is_none());
        }
        Ok(())
    }

    /// Whether a report's source is one of the files that the server was given.
    pub fn is_default_data(&self, source: &Arc<str>) -> bool {
        self.input.is_none() && !self.opened().contains(source)
    }

    fn opened(&self) -> MutexGuard<'_, Vec<Arc<str>>> {
        lock(&self.opened)
    }

    fn single(&self, input: Result<Arc<Input>, Failure>) -> Option<Box<dyn Inputs>> {
        Some(Box::new(Single { access: self.clone(), input: Some(input) }))
    }

    fn open_own(&self, input: &Input, report: &mut Report) -> Result<(Source, Stream), Failure> {
        self.pipe.check()?;
        if self.opened().len() == DOCUMENT_LIMIT {
            return Err(Failure::bad_request(format_args!("graph-limit: a query may fetch {DOCUMENT_LIMIT} graphs")));
        }
        let (source, stream) = input.open(Accept::Rdf, &self.shared.fetcher, &self.pipe, report)?;
        self.opened().push(source.name.clone());
        Ok((source, stream))
    }
}

impl Opener for Access {
    fn open(&self, location: Location<'_>) -> io::Result<Option<Box<dyn Inputs>>> {
        Ok(match (location, &self.input) {
            (Location::Arguments(_), Some(input)) => self.single(Ok(input.clone())),
            (Location::Arguments(arguments), None) => {
                Some(Box::new(Sources::with_fetcher(arguments, &self.shared.trusting_fetcher)))
            }
            (Location::Graph(_), _) => None,
        })
    }

    fn open_missing(&self, graph: &str) -> Option<Box<dyn Inputs>> {
        self.single(Input::url(graph).map(Arc::new).map_err(|_| {
            let message = format_args!("refused: <{graph:.200}> is not a graph here, nor an http or https URL");
            Failure::new(StatusCode::FORBIDDEN, message)
        }))
    }
}

/// One input, without which the whole request fails.
struct Single {
    access: Access,
    input: Option<Result<Arc<Input>, Failure>>,
}

impl Inputs for Single {
    fn are_several(&self) -> bool {
        false
    }

    fn open_next(&mut self, report: &mut Report) -> Option<(Source, Stream)> {
        let opened = self.input.take()?.and_then(|input| self.access.open_own(&input, report));
        opened.map_err(|failure| self.access.pipe.close(Err(failure))).ok()
    }
}
