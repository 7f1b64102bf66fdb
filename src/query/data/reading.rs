//! Opens the inputs of a query one after another, and hands each to the readers of RDF or of pages.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::batch::Outbox;
use super::documents::{Document, Documents};
use super::matcher::{Collector, Matcher};
use super::pages::PageWorker;
use super::{Dataset, Event, Inputs};
use crate::input::{PageReader, Pages, Parse};
use crate::query::Options;
use crate::rdf::{self, Block, Reader};
use crate::report::{Class, Kind, Position, Report};
use crate::tree::Window;

static MISSING_GRAPH: Kind = Kind::new(Class::Loss, "missing-graph");

/// Their blocks and batches fit the allowance beyond the budget.
const MOST_RDF_WORKERS: usize = 8;
/// What a worker needs for ordinary pages.
const PAGE_WORKER_BYTES: usize = 32 << 20;
/// A smaller file is not worth a thread.
const PARALLEL_BYTES: u64 = 128 << 10;

pub(crate) fn is_small_file(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() < PARALLEL_BYTES)
}

/// Which graph the triples of an input are in.
pub(super) enum Role {
    /// The one that each names.
    Own,
    /// The one named by the input's address.
    Address,
    Graph(String),
}

pub(super) struct Reading<'r> {
    pub matcher: &'r Arc<Matcher>,
    pub dataset: &'r Dataset,
    pub options: &'r Options,
    /// Takes this thread's events.
    pub out: &'r mut dyn Write,
    /// Takes the events of other threads, if any may be started.
    pub outbox: Option<&'r Outbox<'r>>,
    /// The number of inputs of RDF so far, if their blank nodes are relabelled.
    pub scopes: Option<u64>,
    /// Kept from one file of a single page to the next.
    pub single: Option<(PageReader, PageWorker)>,
}

impl Reading<'_> {
    pub(super) fn all(mut self, pending: Vec<(Role, Box<dyn Inputs>)>, report: &mut Report) -> io::Result<()> {
        let mut opened = Vec::new();
        for (role, inputs) in pending {
            let may_pool = matches!(role, Role::Own) && inputs.are_several() && self.page_workers() > 1;
            let (documents, mut page_bytes) = (Documents::new(inputs, self.dataset), 0);
            while let Some(document) = documents.next(report) {
                let source = &document.source;
                // Workers are started once the pages in a row are worth it.
                let size = || source.path.as_ref().and_then(|path| path.metadata().ok()).map_or(0, |file| file.len());
                page_bytes = if may_pool && document.is_page { page_bytes + size() } else { 0 };
                if page_bytes >= PARALLEL_BYTES {
                    self.pages(documents.pages_from(document), None, report)?;
                    continue;
                }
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
                    self.input(document, graph.map(Arc::from), report)?;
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
            let Some(inputs) = self.dataset.opener.open_missing(graph.trim_matches(['<', '>'])) else {
                let advice = if graph.starts_with("<http") { "; --fetch gets it from the web" } else { "" };
                let message =
                    format!("the query is FROM {graph}, which is neither a local file nor a graph in the input");
                report.set_source(&"".into());
                report.note(&MISSING_GRAPH, Position::Unknown, message + advice);
                continue;
            };
            let documents = Documents::new(inputs, self.dataset);
            while let Some(document) = documents.next(report) {
                self.input(document, Some(graph.to_string().into()), report)?;
            }
        }
        Ok(())
    }

    fn input(
        &mut self,
        Document { source, stream, is_page }: Document,
        graph: Option<Arc<str>>,
        report: &mut Report,
    ) -> io::Result<()> {
        if let Some(name) = &graph {
            let mut collector = Collector::new(self.matcher, graph.clone(), &mut *self.out);
            collector.declare(name);
            collector.send()?;
        }
        if is_page {
            return self.pages(Pages::of_stream(source, stream, self.dataset.split.clone(), report), graph, report);
        }
        let base = self.dataset.split.base.clone();
        let options = rdf::ReadOptions {
            format: self.dataset.format,
            base,
            line_limit: self.options.term_limit(),
            ..Default::default()
        };
        self.scopes = self.scopes.map(|count| count + 1);
        let Some(mut reader) = Reader::open(&source, stream, self.scopes, &options, report) else { return Ok(()) };
        let Some(outbox) = self.outbox.filter(|_| !source.path.as_deref().is_some_and(is_small_file)) else {
            let (mut block, mut collector) = (Block::default(), Collector::new(self.matcher, graph, &mut *self.out));
            while reader.next_block(&mut block, &mut |_| Ok(()), report)? {
                block.read(report, &mut |line| collector.add_line(line))?;
                collector.send()?;
            }
            return Ok(());
        };
        // Each worker counts its own references to the graph's name.
        let collector = |_| Collector::new(self.matcher, graph.as_deref().map(Arc::from), outbox);
        let mut collectors: Vec<_> = (0..self.options.jobs.clamp(1, MOST_RDF_WORKERS)).map(collector).collect();
        let mut reader = Some(reader);
        outbox.set_gathering(source.path.as_deref().is_some_and(Path::is_file));
        rdf::read_parallel(&mut |_| reader.take(), &mut collectors, report)?;
        outbox.set_gathering(false);
        self.out.flush()
    }

    fn page_workers(&self) -> usize {
        self.options.jobs.min(self.options.memory / 2 / PAGE_WORKER_BYTES).max(1)
    }

    fn pages(&mut self, mut pages: Pages, graph: Option<Arc<str>>, report: &mut Report) -> io::Result<()> {
        let mut notice = Vec::new();
        Event::Pages.push(&mut notice);
        self.out.write_all(&notice)?;
        let (matcher, dataset) = (self.matcher, self.dataset);
        let Some(mut outbox) = self.outbox.filter(|_| pages.is_collection(report)) else {
            let (reader, worker) =
                self.single.get_or_insert_with(|| (PageReader::new(dataset.read), PageWorker::new(matcher, dataset)));
            let mut visitor = |window: &Window<'_>, report: &mut Report| worker.visit(window, &graph, self.out, report);
            return pages.for_each(report, &mut |page, report| reader.read(page, &mut visitor, report));
        };
        self.single = None;
        pages.run(self.page_workers(), &mut outbox, report, &|mut lane| {
            let (mut worker, graph) = (PageWorker::new(matcher, dataset), graph.clone());
            let visitor =
                move |window: &Window<'_>, report: &mut Report| worker.visit(window, &graph, &mut lane, report);
            Box::new(Parse::new(dataset.read, visitor))
        })
    }
}
