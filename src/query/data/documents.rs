//! Tells pages from RDF, so that a run of pages can go to the pool of workers together.

use std::sync::{Arc, Mutex, MutexGuard};

use super::{Dataset, Inputs, PageData};
use crate::input::{Pages, Source, Stream};
use crate::rdf::{self, Reader};
use crate::report::Report;
use crate::sync::lock;

pub(super) struct Document {
    pub source: Source,
    pub stream: Stream,
    pub is_page: bool,
}

/// The pages and RDF in some inputs. Clones share their place.
#[derive(Clone)]
pub(super) struct Documents(Arc<Mutex<State>>);

struct State {
    inputs: Box<dyn Inputs>,
    dataset: Dataset,
    /// One that was opened and put back.
    held: Option<Document>,
}

impl Documents {
    pub(super) fn new(inputs: Box<dyn Inputs>, dataset: &Dataset) -> Self {
        Self(Arc::new(Mutex::new(State { inputs, dataset: dataset.clone(), held: None })))
    }

    /// The next document, which becomes the report's source. Inputs of other kinds are reported.
    pub(super) fn next(&self, report: &mut Report) -> Option<Document> {
        let State { inputs, dataset, held } = &mut *self.state();
        if let Some(document) = held.take() {
            report.set_source(&document.source.name);
            return Some(document);
        }
        let options = rdf::ReadOptions { format: dataset.format, ..Default::default() };
        loop {
            let (source, mut stream) = inputs.open_next(report)?;
            let is_page = is_page(dataset, &source, &mut stream);
            if is_page || Reader::accepts(&source, &mut stream, &options, report) {
                return Some(Document { source, stream, is_page });
            }
        }
    }

    /// The pages from `first` up to the next RDF.
    pub(super) fn pages_from(&self, first: Document) -> Pages {
        self.state().held = Some(first);
        let documents = self.clone();
        let next = move |report: &mut Report| match documents.next(report)? {
            Document { source, stream, is_page: true } => Some((source, stream)),
            rdf => {
                documents.state().held = Some(rdf);
                None
            }
        };
        Pages::of_streams(Box::new(next), self.state().dataset.split.clone())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }
}

/// Text that holds no markup is left to the RDF reader, which says what is wrong with it.
fn is_page(dataset: &Dataset, source: &Source, stream: &mut Stream) -> bool {
    use crate::input::Content::{self, Arc, Markup, Pyx, Rdf, Text, Warc, Xml};
    if dataset.format.is_some() || dataset.split.format.is_some() {
        return dataset.format.is_none();
    }
    !rdf::is_rdf(source, stream)
        && match Content::of_stream(stream) {
            Warc | Arc | Pyx | Xml => true,
            Markup | Text if matches!(dataset.pages, PageData::Tree(_)) => true,
            Markup | Text if matches!(&*source.extension(), "html" | "htm" | "xhtml" | "pyx") => true,
            Markup => source.answer().is_some() || rdf::first_sign(stream) != Some(Rdf),
            Text => rdf::first_sign(stream) == Some(Markup),
            _ => false,
        }
}
