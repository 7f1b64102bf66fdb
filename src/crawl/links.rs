//! The links in markup that a crawl follows: a page's links to RDF, a feed's site, an outline's feeds.

use std::io;

use url::Url;

use super::findings::Findings;
use super::task::Role;
use crate::grddl::{Discovery, LinkKind};
use crate::iri;
use crate::rdf::vocabulary::RDFS_SEE_ALSO;
use crate::rdf::{Quad, Sink, Term};
use crate::report::Report;
use crate::tree::{Attr, Event, Node, Syntax, Window};

const TITLE: &str = "http://purl.org/dc/elements/1.1/title";

/// What a document's root element makes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Genre {
    #[default]
    Page,
    /// RSS 2.0, or 0.91 and its like.
    Rss2,
    Atom,
    Opml,
    /// RDF/XML that could not be read as RDF.
    Rdf,
}

impl Genre {
    pub fn of(window: &Window<'_>) -> Self {
        match window.root().filter(|_| window.page().syntax == Syntax::Xml).map(Node::local_name) {
            Some("rss") => Self::Rss2,
            Some("feed") => Self::Atom,
            Some("opml") => Self::Opml,
            Some("RDF") => Self::Rdf,
            _ => Self::Page,
        }
    }
}

/// Finds the links of one document, window by window.
#[derive(Default)]
pub(super) struct Links {
    pub genre: Genre,
    /// How many links were found.
    pub count: usize,
    base: Option<Url>,
    discovery: Discovery,
}

impl Links {
    pub fn visit(&mut self, window: &Window<'_>, findings: &mut Findings, report: &mut Report) -> io::Result<()> {
        if window.is_first() {
            self.genre = Genre::of(window);
            self.base = base_of(window);
        }
        if self.genre == Genre::Page {
            return self.visit_page(window, findings, report);
        }
        for event in window.events() {
            let Event::Enter(element) = event else { continue };
            let is_in = |name| element.parent().is_some_and(|parent| parent.local_name() == name);
            let is_link = || element.local_name() == "link" && self.count == 0;
            match self.genre {
                Genre::Rss2 | Genre::Rdf if is_link() && is_in("channel") => {
                    self.follow(Some(&element.text_pieces().collect::<String>()), Role::Site, findings)?;
                }
                Genre::Atom if is_link() && is_in("feed") && is_alternate_page(element) => {
                    self.follow(element.attribute_named("href"), Role::Site, findings)?;
                }
                Genre::Opml if element.local_name() == "outline" => self.describe_outline(element, findings)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn visit_page(&mut self, window: &Window<'_>, findings: &mut Findings, report: &mut Report) -> io::Result<()> {
        self.discovery.visit(window);
        let links = if window.is_last() { self.discovery.links(&window.page().address, report) } else { Vec::new() };
        let mut links = links.iter().filter(|link| link.kind == LinkKind::Rdf);
        links.try_for_each(|link| self.follow(Some(&link.url), Role::Discovered, findings))
    }

    fn resolve(&self, reference: Option<&str>) -> Option<Url> {
        self.base.as_ref()?.join(reference.filter(|reference| !reference.trim_ascii().is_empty())?).ok()
    }

    fn follow(&mut self, reference: Option<&str>, role: Role, findings: &mut Findings) -> io::Result<()> {
        let Some(url) = self.resolve(reference) else { return Ok(()) };
        self.count += 1;
        findings.link(url.as_str(), role)
    }

    /// Says what a blogroll in RDF would: the weblog has a title, and its feed is an `rdfs:seeAlso`.
    fn describe_outline(&mut self, outline: Node<'_>, findings: &mut Findings) -> io::Result<()> {
        let value = |name: &str| outline.attributes().find(|it| it.name.eq_ignore_ascii_case(name)).map(|it| it.value);
        let iri = |name| self.resolve(value(name)).and_then(|url| iri::Base::mended(url.as_str()));
        let Some(feed) = iri("xmlUrl") else { return Ok(()) };
        let weblog = iri("htmlUrl");
        let subject = Term::Iri(weblog.as_ref().unwrap_or(&feed).as_str());
        if let Some(title) = value("title").or(value("text")) {
            findings.quad(&Quad { subject, predicate: TITLE, object: Term::string(title), graph: None })?;
        }
        self.count += 1;
        findings.quad(&Quad { subject, predicate: RDFS_SEE_ALSO, object: Term::Iri(feed.as_str()), graph: None })
    }
}

fn base_of(window: &Window<'_>) -> Option<Url> {
    let address = Url::parse(&window.page().address).ok()?;
    let stated = window.root().and_then(|root| root.attribute(Attr::XmlBase));
    stated.and_then(|stated| address.join(stated).ok()).or(Some(address))
}

fn is_alternate_page(link: Node<'_>) -> bool {
    link.attribute_named("rel").is_none_or(|relation| relation == "alternate")
        && link.attribute_named("type").is_none_or(|media_type| media_type.contains("html"))
}
