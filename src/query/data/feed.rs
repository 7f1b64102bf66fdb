//! Reads a data set on other threads, and lends its events to the calling one in the order of the input.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use super::batch::Outbox;
use super::matcher::{Collector, Matcher};
use super::pages::PageWorker;
use super::{Dataset, Event, Inputs, Location, PageData, Watch};
use crate::input::{PageReader, Pages, Parse, Source, Stream};
use crate::query::flow::Flow;
use crate::query::store::Budget;
use crate::query::store::record::Fields;
use crate::query::{Options, Query};
use crate::rdf::{self, Reader};
use crate::report::{Class, Kind, Position, Report};
use crate::tree::Window;

static MISSING_GRAPH: Kind = Kind::new(Class::Loss, "missing-graph");

/// Their blocks and batches fit the allowance beyond the budget.
const MOST_RDF_WORKERS: usize = 8;
/// What a worker needs for ordinary pages.
const PAGE_WORKER_BYTES: usize = 32 << 20;
/// A smaller file is not worth a thread.
const PARALLEL_BYTES: u64 = 128 << 10;

/// Which graph the triples of an input are in.
enum Role {
    /// The one that each names.
    Own,
    /// The one named by the input's address.
    Address,
    Graph(String),
}

pub(crate) struct Feed<'a> {
    matcher: Arc<Matcher>,
    dataset: &'a Dataset,
    options: &'a Options,
    pending: Vec<(Role, Box<dyn Inputs>)>,
    /// Whether blank nodes are relabelled, to keep them apart from others.
    relabels: bool,
    may_stop_early: bool,
}

impl<'a> Feed<'a> {
    /// Fails if the opener refuses a part of the data set.
    pub(crate) fn open(query: &'a Query, dataset: &'a Dataset, options: &'a Options, watch: Watch) -> io::Result<Self> {
        let (mut pending, mut iris, mut on_the_web) = (Vec::new(), Vec::new(), 0);
        let mut needs_inputs = query.from.is_none() && (!query.program.leaves.is_empty() || options.per_graph);
        for iri in query.graphs() {
            if !iris.contains(&iri) {
                iris.push(iri);
                match dataset.opener.open(Location::Graph(iri.as_str()))? {
                    Some(inputs) => pending.push((Role::Graph(iri.to_string()), inputs)),
                    None => {
                        needs_inputs |= !(dataset.are_inputs_implied && iri.as_str().starts_with("file:"));
                        on_the_web += usize::from(iri.as_str().starts_with("http"));
                    }
                }
            }
        }
        let inputs = if needs_inputs || !dataset.are_inputs_implied { &dataset.inputs[..] } else { &[] };
        for (role, arguments) in [(Role::Own, inputs), (Role::Address, &dataset.named)] {
            if !arguments.is_empty() {
                pending.extend(dataset.opener.open(Location::Arguments(arguments))?.map(|inputs| (role, inputs)));
            }
        }
        let are_several = pending.len() + on_the_web > 1 || pending.iter().any(|(_, inputs)| inputs.are_several());
        Ok(Self {
            matcher: Matcher::new(&query.program.leaves, query.from.as_ref(), watch).into(),
            dataset,
            options,
            pending,
            relabels: are_several || query.program.makes_blank_nodes,
            may_stop_early: query.program.may_stop_early && !options.per_graph,
        })
    }

    /// Reads all input, unless `take` stops it. This works once.
    pub(crate) fn read(
        &mut self,
        budget: &Budget,
        report: &mut Report,
        take: &mut impl FnMut(Event<'_>) -> Flow,
    ) -> Flow {
        let (pending, is_closed, mut for_pages) =
            (std::mem::take(&mut self.pending), AtomicBool::new(false), budget.share());
        let (outbox, inbox, confirm) = Outbox::new(self.may_stop_early, &is_closed, &self.options.cancel);
        let Self { matcher, dataset, options, relabels, .. } = &*self;
        thread::scope(|scope| {
            let reader = scope.spawn(move || {
                Reading { matcher, dataset, options, outbox: &outbox, relabels: *relabels, count: 0, single: None }
                    .all(pending, report)
            });
            let taken = inbox.into_iter().try_for_each(|batch| {
                let mut rest = Fields(&batch);
                while let Some(event) = Event::take(&mut rest) {
                    match event {
                        Event::Pages => for_pages.set(options.memory / 2),
                        event => take(event)?,
                    }
                }
                // Nobody may be listening.
                let _ = confirm.try_send(());
                Flow::Ok(())
            });
            is_closed.store(true, Relaxed);
            drop(confirm);
            let read = reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            taken.and_then(|()| Ok(read?))
        })
    }

    /// Says why the result is empty, if a predicate that never occurred may be why.
    pub(crate) fn explain_empty_result(&self, report: &mut Report) {
        self.matcher.hints.report(report);
    }
}

/// The work of the thread that opens the inputs.
struct Reading<'r> {
    matcher: &'r Arc<Matcher>,
    dataset: &'r Dataset,
    options: &'r Options,
    outbox: &'r Outbox<'r>,
    relabels: bool,
    /// The inputs of RDF so far.
    count: u64,
    /// Kept from one file of a single page to the next.
    single: Option<(PageReader, PageWorker)>,
}

impl Reading<'_> {
    fn all(mut self, pending: Vec<(Role, Box<dyn Inputs>)>, report: &mut Report) -> io::Result<()> {
        let mut opened = Vec::new();
        for (role, mut inputs) in pending {
            while let Some((source, stream)) = inputs.open_next(report) {
                let graph = match &role {
                    Role::Own => None,
                    Role::Graph(graph) => Some(graph.clone()),
                    Role::Address => {
                        let address = source.address(None).or_else(|| self.dataset.split.base.clone());
                        Some(format!("<{}>", crate::iri::mend(address.as_deref().unwrap_or("http://stdin.invalid/"))))
                    }
                };
                // A second reading would double the triples that have blank nodes.
                if !(matches!(role, Role::Address) && graph.as_ref().is_some_and(|graph| opened.contains(graph))) {
                    self.input(source, stream, graph.map(Arc::from), report)?;
                }
            }
            opened.extend(if let Role::Graph(graph) = role { Some(graph) } else { None });
        }
        let matcher = self.matcher;
        let chosen = matcher.chosen.iter().flatten();
        let mut missing: Vec<_> =
            chosen.filter(|(_, chosen)| !chosen.is_seen.load(Relaxed)).map(|(graph, _)| graph).collect();
        missing.sort_unstable();
        for graph in missing {
            let Some(mut inputs) = self.dataset.opener.open_missing(graph.trim_matches(['<', '>'])) else {
                let advice = if graph.starts_with("<http") { "; --fetch gets it from the web" } else { "" };
                let message =
                    format!("the query is FROM {graph}, which is neither a local file nor a graph in the input");
                report.set_source(&"".into());
                report.note(&MISSING_GRAPH, Position::Unknown, message + advice);
                continue;
            };
            while let Some((source, stream)) = inputs.open_next(report) {
                self.input(source, stream, Some(graph.to_string().into()), report)?;
            }
        }
        Ok(())
    }

    fn input(
        &mut self,
        source: Source,
        mut stream: Stream,
        graph: Option<Arc<str>>,
        report: &mut Report,
    ) -> io::Result<()> {
        if let Some(name) = &graph {
            let mut collector = Collector::new(self.matcher, graph.clone(), self.outbox);
            collector.declare(name);
            collector.send()?;
        }
        if self.is_page(&source, &mut stream) {
            return self.pages(Pages::of_stream(source, stream, self.dataset.split.clone(), report), graph, report);
        }
        let base = self.dataset.split.base.clone();
        let options = rdf::ReadOptions {
            format: self.dataset.format,
            base,
            line_limit: self.options.term_limit(),
            ..Default::default()
        };
        self.count += 1;
        let mut reader = Reader::open(&source, stream, self.relabels.then_some(self.count), &options, report);
        let size = source.path.and_then(|path| path.metadata().ok()).filter(|metadata| metadata.is_file());
        let workers = if size.as_ref().is_some_and(|size| size.len() < PARALLEL_BYTES) {
            1
        } else {
            self.options.jobs.clamp(1, MOST_RDF_WORKERS)
        };
        // Each worker counts its own references to the graph's name.
        let collector = |_| Collector::new(self.matcher, graph.as_deref().map(Arc::from), self.outbox);
        self.outbox.set_gathering(size.is_some());
        rdf::read_parallel(&mut |_| reader.take(), &mut (0..workers).map(collector).collect::<Vec<_>>(), report)?;
        self.outbox.set_gathering(false);
        self.outbox.flush()
    }

    /// Text that is neither markup nor an archive is left to the RDF reader, which says what is wrong with it.
    fn is_page(&self, source: &Source, stream: &mut Stream) -> bool {
        use crate::input::Content::{self, Arc, Markup, Pyx, Text, Warc, Xml};
        if self.dataset.format.is_some() || self.dataset.split.format.is_some() {
            return self.dataset.format.is_none();
        }
        !rdf::is_rdf(source, stream)
            && match Content::of_stream(stream) {
                Warc | Arc | Pyx | Xml | Markup => true,
                Text => {
                    matches!(self.dataset.pages, PageData::Tree(_))
                        || matches!(&*source.extension(), "html" | "htm" | "xhtml" | "pyx")
                }
                _ => false,
            }
    }

    fn pages(&mut self, mut pages: Pages, graph: Option<Arc<str>>, report: &mut Report) -> io::Result<()> {
        let mut notice = Vec::new();
        Event::Pages.push(&mut notice);
        self.outbox.write_all(&notice)?;
        let (matcher, dataset) = (self.matcher, self.dataset);
        if !pages.is_collection(report) {
            let (reader, worker) =
                self.single.get_or_insert_with(|| (PageReader::new(dataset.read), PageWorker::new(matcher, dataset)));
            let mut visitor =
                |window: &Window<'_>, report: &mut Report| worker.visit(window, &graph, &mut self.outbox, report);
            return pages.for_each(report, &mut |page, report| reader.read(page, &mut visitor, report));
        }
        self.single = None;
        let workers = self.options.jobs.min(self.options.memory / 2 / PAGE_WORKER_BYTES).max(1);
        pages.run(workers, &mut self.outbox, report, &|mut lane| {
            let (mut worker, graph) = (PageWorker::new(matcher, dataset), graph.clone());
            let visitor =
                move |window: &Window<'_>, report: &mut Report| worker.visit(window, &graph, &mut lane, report);
            Box::new(Parse::new(dataset.read, visitor))
        })
    }
}
