//! Pages as data: extractors feed the matcher.

use std::io::{self, Write};
use std::mem::take;
use std::sync::Arc;

use foldhash::HashSet;

use super::matcher::{Collector, Matcher};
use super::{Dataset, PageData};
use crate::extract::dom::{Dom, Namespace};
use crate::extract::{Destination, Extraction};
use crate::report::Report;
use crate::tree::Window;

/// What one thread keeps from page to page.
pub(super) struct PageWorker {
    matcher: Arc<Matcher>,
    extraction: Extraction,
    other_predicates: HashSet<u64>,
}

impl PageWorker {
    pub(super) fn new(matcher: &Arc<Matcher>, dataset: &Dataset) -> Self {
        let extraction = Extraction::new(match &dataset.pages {
            PageData::Embedded(selection) => selection.extractors(),
            PageData::Tree(namespace) => vec![Box::new(tree_extractor(matcher, namespace.clone()))],
        });
        Self { matcher: matcher.clone(), extraction, other_predicates: HashSet::default() }
    }

    /// Writes the events of one window. Its triples are in `graph`, or else in that of their page.
    pub(super) fn visit(
        &mut self,
        window: &Window<'_>,
        graph: &Option<Arc<str>>,
        out: &mut dyn Write,
        report: &mut Report,
    ) -> io::Result<()> {
        let mut collector = Collector::new(&self.matcher, graph.clone(), out);
        collector.other_predicates = take(&mut self.other_predicates);
        collector.start_page(&window.page().address);
        let outcome = self.extraction.run(window, Destination::Triples(&mut collector), report);
        self.other_predicates = collector.other_predicates;
        outcome
    }
}

/// Makes only the triples that the query can match.
fn tree_extractor(matcher: &Matcher, namespace: Namespace) -> Dom {
    let (Some(predicates), hints) = (matcher.predicates(), matcher.hints.clone()) else { return Dom::new(namespace) };
    Dom::only(namespace, move |iri| {
        let term = format!("<{iri}>");
        let is_wanted = predicates.contains(&term);
        if !is_wanted {
            hints.see_other(&term);
        }
        is_wanted
    })
}
