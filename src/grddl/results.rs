//! A page as the input of transformations, and their output as its triples.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::io;

use url::Url;

use super::faults::{self, FAILED, NOT_APPLIED};
use super::stylesheets::{Author, Faults, Stylesheets};
use crate::extract::Emitter;
use crate::input::{Document, MediaType, Notebook, Served};
use crate::iri::{self, Base};
use crate::markup::{MarkupWriter, Style};
use crate::rdf::{Format, Quad, Reader, Sink, Term};
use crate::report::{Class, Report};
use crate::tree::{Attr, Syntax, Visitor, Window};

/// A page that is whole in its window.
pub(super) struct Input<'w> {
    window: &'w Window<'w>,
    xml: OnceCell<Vec<u8>>,
}

impl<'w> Input<'w> {
    pub fn new(window: &'w Window<'w>) -> Self {
        Self { window, xml: OnceCell::new() }
    }

    fn xml(&self) -> &[u8] {
        self.xml.get_or_init(|| {
            let mut xml = Vec::new();
            let mut writer = MarkupWriter::new(&mut xml, Style { lexical: true, ..Style::default() });
            writer.visit(self.window, &mut Report::default()).expect("writing to memory does not fail");
            xml
        })
    }

    /// States the triples of a page that is RDF/XML itself.
    pub fn add_own_graph(&self, out: &mut Emitter<'_>) {
        let mut faults = Faults::new();
        add_graph(self.xml().to_vec(), out.address(), "", out, &mut faults);
        faults.into_iter().for_each(|(kind, message)| faults::note(kind, message, out.report));
    }

    /// States the result of the stylesheet at `url`.
    pub fn transform(&self, stylesheets: &Stylesheets, url: &Url, author: Author, out: &mut Emitter<'_>) {
        let (base, mut faults) = (self.base(out), Faults::new());
        let output = stylesheets.apply(url, author, (base.as_str(), self.xml()), &mut faults);
        let has_failed = output.is_none();
        if let Some(output) = output.filter(|output| !output.trim_ascii().is_empty()) {
            add_graph(output, base.as_str(), url.as_str(), out, &mut faults);
        }
        let is_lost = author != Author::Stranger && (has_failed || faults.iter().any(|fault| *fault.0 == FAILED));
        let url = crate::web::public_form(url);
        for (kind, message) in faults {
            faults::note(if is_lost { &NOT_APPLIED } else { kind }, format_args!("{url}: {message}"), out.report);
        }
    }

    /// The base of relative references in a result: that of `base` in XHTML, or of `xml:base` on the root.
    fn base(&self, out: &Emitter<'_>) -> Base {
        let root = self.window.root().filter(|_| self.window.page().syntax == Syntax::Xml);
        let stated = root.and_then(|root| root.attribute(Attr::XmlBase)).map(iri::mend);
        let stated =
            stated.and_then(|stated| Base::new(iri::resolve_exactly(Some(out.base()), &stated, &mut String::new())?));
        stated.unwrap_or_else(|| out.base().clone())
    }
}

/// Merges a graph in any format of RDF. Its blank nodes are shared with no other `scope`.
fn add_graph(bytes: Vec<u8>, base: &str, scope: &str, out: &mut Emitter<'_>, faults: &mut Faults) {
    let Ok(url) = Url::parse(base) else { return faults.push((&FAILED, format!("{base} cannot be a base"))) };
    let is_xml = bytes.trim_ascii_start().starts_with(b"<") && memchr::memmem::find(&bytes, b"xmlns").is_some();
    let media_type = MediaType::parse(if is_xml { Format::RdfXml } else { Format::Turtle }.media_type().as_bytes());
    let document = Document { served: Served { url, media_type, link: String::new() }, bytes };
    let mut notebook = Notebook::new(out.report);
    let mut merge = Merge { scope, numbers: HashMap::new(), out };
    if !Reader::read_document(&document, &mut merge, &mut notebook.report).expect("merging does not fail") {
        faults.push((&FAILED, "its output is not RDF".into()));
    }
    for note in notebook.into_notes() {
        let kind = if note.class == Class::Loss { &FAILED } else { note.kind };
        faults.push((kind, format!("in the RDF, {}", Notebook::describe(&note))));
    }
}

struct Merge<'m, 'e> {
    scope: &'m str,
    /// Blank nodes in the order of their first use, since `generate-id()` may differ from run to run.
    numbers: HashMap<String, usize>,
    out: &'m mut Emitter<'e>,
}

impl Sink for Merge<'_, '_> {
    fn quad(&mut self, quad: &Quad<'_>) -> io::Result<()> {
        let [subject, object] = [quad.subject, quad.object].map(|term| {
            let Term::Blank(label) = term else { return None };
            let next = self.numbers.len();
            let number = self.numbers.entry(label.to_owned()).or_insert(next);
            Some(self.out.named_blank(&format!("{number} {}", self.scope)))
        });
        let [subject, object] = [(&subject, quad.subject), (&object, quad.object)]
            .map(|(label, term)| label.as_ref().map_or(term, |it| it.term()));
        self.out.triple(subject, quad.predicate, object);
        Ok(())
    }
}
