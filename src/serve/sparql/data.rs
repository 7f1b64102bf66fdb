//! What a request's query may read.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use hyper::StatusCode;

use crate::input::{Source, Sources, Stream};
use crate::query::{Dataset, Inputs, Location, Opener, Options, ParseOptions, Query, ResultFormat};
use crate::rdf::Format;
use crate::report::Report;
use crate::serve::failure::Failure;
use crate::serve::input::Input;
use crate::serve::job::Shared;
use crate::serve::pipe::Pipe;
use crate::web::Accept;

/// The graphs that one query may name. Each costs a download or a search of the data.
const GRAPH_LIMIT: usize = 32;

/// Opens a request's own input or else the default data set, and fetches the graphs that are in neither.
#[derive(Clone)]
pub(super) struct Access {
    shared: Arc<Shared>,
    pipe: Arc<Pipe>,
    input: Option<Arc<Input>>,
    names_graphs: bool,
    /// The graphs that the query names and the data holds.
    held: Vec<String>,
}

impl Access {
    pub fn new(shared: Arc<Shared>, pipe: Arc<Pipe>, input: Option<Input>) -> Self {
        Self { shared, pipe, input: input.map(Arc::new), names_graphs: false, held: Vec::new() }
    }

    /// Points `dataset`, which has the request's flags, at what `query` is to read.
    pub fn prepare(&mut self, dataset: &mut Dataset, query: &Query, options: &Options) -> Result<(), Failure> {
        let mut graphs: Vec<_> = query.graphs().map(|graph| graph.as_str()).collect();
        graphs.sort_unstable();
        graphs.dedup();
        if graphs.len() > GRAPH_LIMIT {
            return Err(Failure::bad_request(format_args!("graph-limit: a query may name {GRAPH_LIMIT} graphs")));
        }
        self.names_graphs = !graphs.is_empty();
        self.aim(dataset)?;
        // A search would fetch the URL once more.
        if !matches!(self.input.as_deref(), Some(Input::Url(_))) {
            dataset.opener = Arc::new(self.clone());
            for graph in graphs {
                self.held.extend(holds(dataset, graph, options)?.then(|| graph.to_owned()));
            }
        }
        if !self.reads_default_data() {
            dataset.named.clear();
        }
        dataset.opener = Arc::new(self.clone());
        Ok(())
    }

    /// Whether the query reads any of the files that the server was given.
    pub fn reads_default_data(&self) -> bool {
        self.input.is_none() && (!self.names_graphs || !self.held.is_empty())
    }

    fn aim(&self, dataset: &mut Dataset) -> Result<(), Failure> {
        dataset.are_inputs_implied = true;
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
        // A data set has one format for all its documents.
        if let (Input::Posted(_, media_type), false, None) = (&**input, self.names_graphs, dataset.format) {
            let (_, mut stream) = input.open(Accept::Rdf, &self.shared.fetcher, &self.pipe, &mut Report::default())?;
            input.complete(&mut dataset.split, &mut stream);
            let format = Format::from_media_type(&media_type.essence).filter(|&format| format != Format::Dot);
            dataset.format = format.filter(|_| dataset.split.format.is_none());
        }
        Ok(())
    }

    fn single(&self, input: Arc<Input>) -> Box<dyn Inputs> {
        Box::new(Single { access: self.clone(), input: Some(input) })
    }
}

/// Whether `dataset` has a graph of this name. The search ends at its first triple.
fn holds(dataset: &Dataset, graph: &str, options: &Options) -> io::Result<bool> {
    let query = Query::parse(&format!("ASK {{ GRAPH <{graph}> {{ ?s ?p ?o }} }}"), &ParseOptions::default())?;
    let (options, mut answer) = (Options { format: ResultFormat::Text, per_graph: false, ..options.clone() }, vec![]);
    query.answer(dataset, &options, &mut answer, &mut Report::default())?;
    Ok(answer.trim_ascii() == b"true")
}

impl Opener for Access {
    fn open(&self, location: Location<'_>) -> io::Result<Option<Box<dyn Inputs>>> {
        Ok(match (location, &self.input) {
            (Location::Arguments(_), Some(input)) => Some(self.single(input.clone())),
            (Location::Arguments(arguments), None) => {
                Some(Box::new(Sources::with_fetcher(arguments, &self.shared.trusting_fetcher)))
            }
            (Location::Graph(graph), _) if self.held.iter().any(|held| held == graph) => None,
            (Location::Graph(graph), _) => {
                let input = Input::url(graph).map_err(|_| {
                    let message = format_args!("refused: <{graph:.200}> is not a graph here, nor an http or https URL");
                    Failure::new(StatusCode::FORBIDDEN, message)
                })?;
                Some(self.single(input.into()))
            }
        })
    }
}

/// One input, without which the whole request fails.
struct Single {
    access: Access,
    input: Option<Arc<Input>>,
}

impl Inputs for Single {
    fn are_several(&self) -> bool {
        false
    }

    fn open_next(&mut self, report: &mut Report) -> Option<(Source, Stream)> {
        let Access { shared, pipe, .. } = &self.access;
        pipe.check().ok()?;
        let opened = self.input.take()?.open(Accept::Rdf, &shared.fetcher, pipe, report);
        opened.map_err(|failure| pipe.close(Err(failure))).ok()
    }
}
