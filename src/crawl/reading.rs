//! From a fetched document to a visit. A document that proves broken gives no triples at all.

use std::io;
use std::sync::Arc;

use super::census::{Trait, Traits};
use super::fate::{self, Fate};
use super::findings::{Findings, Overflow};
use super::links::{Genre, Links};
use super::task::{Role, Task};
use super::visit::Visit;
use crate::extract::{Destination, Extraction};
use crate::input::{Document, Notebook, PageFormat, PageReader, RawPage, XML_ENCODING_ERROR};
use crate::markup::XML_ERROR;
use crate::rdf;
use crate::report::{Class, Kind, Note, Report};
use crate::selection::Selection;
use crate::tree::Window;

/// The most bytes of quads and links from one document.
const FINDINGS_LIMIT: u64 = 256 << 20;
/// How far into a document the root element of a feed is looked for.
pub(super) const SAMPLE: usize = 1024;

/// A loss inside a page, such as a transformation that failed. The rest of the page is kept.
static PART_LOST: Kind = Kind::new(Class::Drop, "part-of-page");

/// Reads documents one after another, reusing its buffers.
pub(super) struct Reader {
    pages: PageReader,
    extraction: Extraction,
}

/// What a document turned out to be, or its fate if it cannot be used.
type Outcome = Result<String, Fate>;

impl Reader {
    pub fn new(selection: &Selection) -> Self {
        Self { pages: PageReader::default(), extraction: Extraction::new(selection.extractors()) }
    }

    /// Repairs go to `report`, if the document is used.
    pub fn read(&mut self, task: Task, document: &Document, report: &mut Report) -> io::Result<Visit> {
        let fresh = || {
            let mut findings = Findings::new(document.served.address(), &document.bytes, task.depth);
            findings.limit = FINDINGS_LIMIT;
            findings
        };
        let (mut findings, mut traits) = (fresh(), Traits::default());
        let name: Arc<str> = task.name().into();
        report.set_source(&name);
        let mut notebook = Notebook::new(report);
        let outcome = self.read_any(&task, document, &mut findings, &mut traits, &mut notebook);
        let fate = match outcome {
            Ok(Ok(what)) => {
                for note in notebook.into_notes() {
                    let kind = if note.class == Class::Loss { &PART_LOST } else { note.kind };
                    report.note(kind, note.position, note.message);
                }
                traits.set(Trait::Read, true);
                Fate::new(&fate::FETCHED, format_args!("{what}, {} triples", findings.triples))
            }
            Ok(Err(mut fate)) => {
                (findings, traits) = (fresh(), Traits::default());
                traits.set(Trait::BrokenEncoding, *fate.kind == fate::BROKEN_ENCODING);
                if *fate.kind != fate::OTHER_DOCUMENT {
                    let has_site = self.rescue_site(document, &mut findings)?;
                    fate.message += if has_site { "; only its site link is used" } else { "; nothing of it is used" };
                }
                fate
            }
            Err(error) if error.get_ref().is_some_and(|error| error.is::<Overflow>()) => {
                let message = format_args!("it gives over {} MiB of quads; none is used", FINDINGS_LIMIT >> 20);
                return Ok(Visit::fruitless(task, Fate::new(&fate::FINDINGS_LIMIT, message)));
            }
            Err(error) => return Err(error),
        };
        findings.note_limits(report);
        Ok(Visit { task, fate, traits, entries: findings.entries })
    }

    fn read_any(
        &mut self,
        task: &Task,
        document: &Document,
        findings: &mut Findings,
        traits: &mut Traits,
        notebook: &mut Notebook,
    ) -> io::Result<Outcome> {
        let has_moved = !task.via.is_empty() && task.role != Role::Listed;
        findings.see_also = if task.role == Role::Start { Role::Listed } else { Role::SeeAlso };
        if rdf::Reader::read_document(document, findings, &mut notebook.report)? {
            if let Some(fate) = breakage(&notebook.losses()) {
                return Ok(Err(fate));
            }
            findings.link_to_sites()?;
            let is_feed = findings.is_feed();
            traits.set(Trait::MovedFeed, is_feed && has_moved);
            traits.set(Trait::Blogroll, !is_feed && task.role == Role::Start);
            traits.set(Trait::RdfNotRss, !is_feed && task.role == Role::Listed);
            let is_blogroll = task.role == Role::Start && findings.has_links && !findings.is_personal;
            let is_foaf = findings.has_foaf && !is_feed && !is_blogroll;
            traits.set(Trait::Foaf, is_foaf);
            let genre = match (is_feed, is_foaf) {
                (true, _) => "RSS 1.0",
                (_, true) => "FOAF",
                _ => "RDF",
            };
            return Ok(Ok(genre.into()));
        }

        let page = match document.page() {
            _ if is_feed_or_outline(&document.bytes) => document.page_in(PageFormat::Xml),
            Ok(page) => page,
            Err(what) => return Ok(Err(Fate::new(&fate::OTHER_DOCUMENT, format_args!("{what}, not RDF or a page")))),
        };
        let links = self.read_page(page, task.role, findings, &mut notebook.report)?;
        let mut losses = notebook.losses();
        losses.retain(|note| *note.kind == XML_ERROR || *note.kind == XML_ENCODING_ERROR);
        if let Some(fate) = breakage(&losses) {
            return Ok(Err(fate));
        }
        let is_behind_rdf_link = !matches!(task.role, Role::Start | Role::Site);
        traits.set(Trait::MovedFeed, matches!(links.genre, Genre::Rss2 | Genre::Atom) && has_moved);
        traits.set(Trait::Rss2BehindRdfLink, links.genre == Genre::Rss2 && is_behind_rdf_link);
        traits.set(Trait::AtomBehindRdfLink, links.genre == Genre::Atom && is_behind_rdf_link);
        traits.set(Trait::PageWithRdfLinks, links.genre == Genre::Page && links.count > 0);
        traits.set(Trait::Blogroll, links.genre == Genre::Opml && task.role == Role::Start);
        Ok(Ok(match links.genre {
            Genre::Rss2 => "RSS 2.0".into(),
            Genre::Atom => "Atom".into(),
            Genre::Opml => "OPML".into(),
            Genre::Page | Genre::Rdf => format!("a page with {} links to RDF", links.count),
        }))
    }

    /// Finds the links of a page, feed or outline, and what a page embeds.
    pub fn read_page(
        &mut self,
        page: RawPage<'_>,
        role: Role,
        findings: &mut Findings,
        report: &mut Report,
    ) -> io::Result<Links> {
        let mut links = Links::default();
        let visitor = &mut |window: &Window<'_>, report: &mut Report| {
            findings.see_also = if role == Role::Start { Role::Listed } else { Role::SeeAlso };
            links.visit(window, findings, report)?;
            if links.genre != Genre::Page {
                return Ok(());
            }
            findings.see_also = Role::SeeAlso;
            self.extraction.run(window, Destination::Triples(findings), report)
        };
        self.pages.read(page, visitor, report)?;
        Ok(links)
    }

    /// A broken feed usually names its site before it breaks.
    fn rescue_site(&mut self, document: &Document, findings: &mut Findings) -> io::Result<bool> {
        let mut links = Links::default();
        let visitor = &mut |window: &Window<'_>, report: &mut Report| match Genre::of(window) {
            Genre::Page | Genre::Opml => Ok(()),
            _ => links.visit(window, findings, report),
        };
        self.pages.read(document.page_in(PageFormat::Xml), visitor, &mut Report::default())?;
        Ok(links.count > 0)
    }
}

/// Whether `start` opens a feed or an outline. Those are XML, whatever they are served or saved as.
pub(super) fn is_feed_or_outline(start: &[u8]) -> bool {
    let start = encoding_rs::UTF_8.decode(&start[..start.len().min(SAMPLE)]).0;
    let root = start.split('<').skip(1).find(|tag| !tag.starts_with(['?', '!'])).unwrap_or_default();
    matches!(root.split([' ', '\t', '\r', '\n', '>']).next(), Some("rss" | "feed" | "opml"))
}

fn breakage(losses: &[Note]) -> Option<Fate> {
    let encoding = losses.iter().find(|note| *note.kind == XML_ENCODING_ERROR);
    let kind = if encoding.is_some() { &fate::BROKEN_ENCODING } else { &fate::BROKEN_DOCUMENT };
    Some(Fate::new(kind, Notebook::describe(encoding.or(losses.first())?)))
}
