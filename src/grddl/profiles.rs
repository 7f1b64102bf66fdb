//! Profile and namespace documents: which transformations their own GRDDL results declare.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use memchr::memmem;
use url::Url;

use super::agent::Agent;
use super::discovery::{Link, LinkKind};
use super::faults::{self, GRDDL_LIMIT, UNREADABLE_PROFILE};
use super::known;
use super::stylesheets::Faults;
use crate::extract::{Destination, Extraction, Extractor};
use crate::input::{Document, Notebook, PageReader};
use crate::rdf::{Quad, Reader, Sink, Term};
use crate::report::Report;
use crate::tree::Window;
use crate::web::{Accept, Request, public_form};

/// How many further documents one profile or namespace of a page may lead to.
const NESTED_LIMIT: usize = 16;
/// How many transformations one document may declare.
const DECLARED_LIMIT: usize = 64;

/// What a profile or namespace document says of itself.
#[derive(Default)]
pub(super) struct Declaration {
    pub transformations: BTreeSet<String>,
    pub faults: Faults,
}

/// The documents whose reading has led here. It is empty for a page of the input.
#[derive(Clone, Default)]
pub(super) struct Trail {
    links: Vec<Link>,
    /// How many were read since the trail's first.
    spent: Option<Arc<AtomicUsize>>,
}

impl Trail {
    pub fn is_empty(&self) -> bool {
        self.links.is_empty()
    }
}

/// Makes the extractor that gives the GRDDL result of a document on this trail.
pub(super) type Nest = fn(Arc<Agent>, Trail) -> Box<dyn Extractor>;

/// What the document of a profile or namespace declares.
///
/// Only what a page asks for is remembered. What is asked for on a trail depends on where a loop was cut.
pub(super) fn declaration(agent: &Arc<Agent>, link: &Link, trail: &Trail, nest: Nest) -> Arc<Declaration> {
    let longer = |spent| Trail { links: [&trail.links[..], std::slice::from_ref(link)].concat(), spent: Some(spent) };
    match &trail.spent {
        None => agent.declarations.get(&format!("{} {}", link.kind.name(), link.url), || {
            let declaration = read(agent, link, nest(agent.clone(), longer(Arc::default())));
            let size = declaration.transformations.iter().chain(declaration.faults.iter().map(|fault| &fault.1));
            let size = size.map(String::len).sum();
            (declaration.into(), size)
        }),
        Some(_) if trail.links.contains(link) => Arc::default(),
        Some(spent) if spent.fetch_add(1, Ordering::Relaxed) >= NESTED_LIMIT => {
            let message = format!("{} was not read: a profile may lead to {NESTED_LIMIT} others", link.url);
            Declaration { faults: vec![(&GRDDL_LIMIT, message)], ..Declaration::default() }.into()
        }
        Some(spent) => read(agent, link, nest(agent.clone(), longer(spent.clone()))).into(),
    }
}

fn read(agent: &Agent, link: &Link, grddl: Box<dyn Extractor>) -> Declaration {
    let unreadable = |why: &dyn ToString| (&UNREADABLE_PROFILE, format!("{}: {}", link.url, why.to_string()));
    let fetched = Url::parse(&link.url).map_err(|error| unreadable(&error)).and_then(|url| {
        let request = Request::linked(public_form(&url), Accept::Rdf);
        Document::fetch(&agent.fetcher, request).map_err(|error| unreadable(&error))
    });
    let document = match fetched {
        Ok(document) => document,
        Err(fault) => return Declaration { faults: vec![fault], ..Declaration::default() },
    };
    let mut reader = DeclarationReader {
        // A document that has moved speaks of itself by its new address.
        subjects: [link.url.clone(), link.url.trim_end_matches('#').to_owned(), document.served.address()],
        property: if link.kind == LinkKind::Profile { known::PROFILE_PROPERTY } else { known::NAMESPACE_PROPERTY },
        transformations: BTreeSet::new(),
    };
    let mut notebook = Notebook::new(&Report::default());
    let outcome = read_result(&document, grddl, &mut reader, &mut notebook.report);
    let losses = notebook.losses().into_iter().filter(|loss| !faults::is_fault(loss.kind));
    let mut faults: Faults = losses.take(1).map(|loss| unreadable(&Notebook::describe(&loss))).collect();
    faults.extend(outcome.err().map(|error| (&GRDDL_LIMIT, format!("{}: {error}", link.url))));
    let notes = notebook.into_notes().into_iter().filter(|note| faults::is_fault(note.kind));
    faults.extend(notes.take(NESTED_LIMIT).map(|note| (note.kind, format!("for {}: {}", link.url, note.message))));
    Declaration { transformations: reader.transformations, faults }
}

/// Gives `sink` the GRDDL result of `document`.
fn read_result(
    document: &Document,
    grddl: Box<dyn Extractor>,
    sink: &mut dyn Sink,
    report: &mut Report,
) -> io::Result<()> {
    // RDF/XML may name transformations of its own.
    if Reader::read_document(document, sink, report)? && memmem::find(&document.bytes, b":transformation").is_none() {
        return Ok(());
    }
    let Ok(page) = document.page() else { return Ok(()) };
    let mut extraction = Extraction::new(vec![grddl]);
    let visitor =
        &mut |window: &Window<'_>, report: &mut Report| extraction.run(window, Destination::Triples(sink), report);
    PageReader::default().read(page, visitor, report)
}

struct DeclarationReader {
    subjects: [String; 3],
    property: &'static str,
    transformations: BTreeSet<String>,
}

impl Sink for DeclarationReader {
    fn quad(&mut self, quad: &Quad<'_>) -> io::Result<()> {
        if let (Term::Iri(subject), Term::Iri(transformation)) = (quad.subject, quad.object)
            && quad.predicate == self.property
            && self.subjects.iter().any(|own| own == subject)
        {
            self.transformations.insert(transformation.to_owned());
        }
        if self.transformations.len() > DECLARED_LIMIT {
            return Err(io::Error::other(format!("it declares more than {DECLARED_LIMIT} transformations")));
        }
        Ok(())
    }
}
