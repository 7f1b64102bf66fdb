//! Lists each page's links, as lines or as RDF.

use std::io::{self, Write};

use super::discovery::{Discovery, Link, LinkKind};
use super::scan::{Scan, scan};
use crate::extract::STAND_IN_ADDRESS;
use crate::input::decode::Verdict;
use crate::input::{Body, PageFormat, PageJob, PageReader, RawPage, ReadOptions};
use crate::rdf::vocabulary::RDFS_SEE_ALSO;
use crate::rdf::{Quad, Sink, Term, Writer};
use crate::report::{Position, Report};
use crate::tree::Window;

const TRANSFORMATION: &str = "http://www.w3.org/2003/g/data-view#transformation";
const CONFORMS_TO: &str = "http://purl.org/dc/terms/conformsTo";

/// Finds the links of pages: by a flat scan where that is sure to agree with the tree, else by the tree.
pub struct LinkFinder {
    reader: PageReader,
}

impl LinkFinder {
    /// A finder that parses with `options` where it needs a tree.
    pub fn new(options: ReadOptions) -> Self {
        Self { reader: PageReader::new(options) }
    }

    /// A page's distinct links, by kind and then by URL. Its address is left in the report's origin.
    pub fn find(&mut self, mut page: RawPage<'_>, report: &mut Report) -> Vec<Link> {
        if let (&Body::Whole(bytes), PageFormat::Html) = (&page.body, page.hints.format)
            && Verdict::of(&bytes[..bytes.len().min(1024)], &page.hints).encoding().is_ascii_compatible()
        {
            // The stand-in for a missing address comes from all of the decoded text.
            match (scan(bytes), page.hints.address.as_deref()) {
                (Scan::Done(discovery), address) if address.is_some() || discovery.is_empty() => {
                    address.unwrap_or_default().clone_into(&mut report.origin.address);
                    report.count("pages", 1);
                    return discovery.links(address.unwrap_or_default(), report);
                }
                (Scan::NeedsTree(start), Some(_)) => page.body = Body::Whole(start),
                _ => {}
            }
        }
        let (mut discovery, mut links) = (Discovery::default(), Vec::new());
        let mut visitor = |window: &Window<'_>, report: &mut Report| {
            discovery.visit(window);
            if window.is_last() {
                links = discovery.links(&window.page().address, report);
            }
            Ok(())
        };
        self.reader.read(page, &mut visitor, report).expect("the visitor never fails");
        links
    }
}

/// Where listed links go.
pub enum LinkOutput<W> {
    /// `PAGE<TAB>KIND<TAB>URL`.
    Lines(W),
    /// A statement about the page for each link.
    Rdf(Box<Writer<W>>),
}

/// The job of listing each page's links of some kinds.
pub struct Listing<W> {
    finder: LinkFinder,
    kinds: Vec<LinkKind>,
    output: LinkOutput<W>,
    line: String,
}

impl<W: Write> Listing<W> {
    /// Lists the links of these `kinds`, or all if there are none.
    pub fn new(options: ReadOptions, kinds: &[LinkKind], output: LinkOutput<W>) -> Self {
        Self { finder: LinkFinder::new(options), kinds: kinds.to_vec(), output, line: String::new() }
    }
}

impl<W: Write> PageJob for Listing<W> {
    fn run(&mut self, page: RawPage<'_>, report: &mut Report) -> io::Result<()> {
        let mut links = self.finder.find(page, report);
        links.retain(|link| self.kinds.is_empty() || self.kinds.contains(&link.kind));
        report.count("links", links.len() as u64);
        let address = &report.origin.address;
        match &mut self.output {
            LinkOutput::Lines(output) => links.iter().try_for_each(|link| {
                self.line.clear();
                self.line.extend([address, "\t", link.kind.name(), "\t", &link.url, "\n"]);
                output.write_all(self.line.as_bytes())
            }),
            LinkOutput::Rdf(writer) => {
                for link in &links {
                    let predicate = match link.kind {
                        LinkKind::Profile | LinkKind::Namespace => CONFORMS_TO,
                        LinkKind::Transformation => TRANSFORMATION,
                        LinkKind::Rdf => RDFS_SEE_ALSO,
                    };
                    let page = Term::Iri(address);
                    writer.quad(&Quad { subject: page, predicate, object: Term::Iri(&link.url), graph: Some(page) })?;
                }
                if !links.is_empty() && (address.starts_with("file:") || address.starts_with("http://stdin.invalid/")) {
                    report.note(
                        &STAND_IN_ADDRESS,
                        Position::Unknown,
                        "a page has no address of its own; name it with --base URL",
                    );
                }
                Sink::flush(&mut **writer)?;
                writer.report_drops(report);
                Ok(())
            }
        }
    }
}
