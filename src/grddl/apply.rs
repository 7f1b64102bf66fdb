//! A page's GRDDL result: finds its transformations by all four routes, and applies each in turn.

use std::collections::BTreeSet;
use std::sync::Arc;

use url::Url;

use super::agent::Agent;
use super::built_ins::extractors_for;
use super::discovery::{Discovery, Link, LinkKind};
use super::faults::{self, FAILED, GRDDL_LIMIT, NOT_APPLIED};
use super::known;
use super::profiles::{self, Trail};
use super::results::Input;
use super::stylesheets::Author;
use crate::extract::{Emitter, Extractor};
use crate::rdf::vocabulary::RDF;
use crate::report::{Class, Kind, Position};
use crate::tree::limits::WINDOW_LIMIT;
use crate::tree::{Syntax, Window};
use crate::web::public_form;

/// How many profiles of a page are read, and how many stylesheets are applied to it.
const FETCHED_LIMIT: usize = 16;

static UNKNOWN_TRANSFORMATION: Kind = Kind::new(Class::Skip, "unknown-transformation");
static NOT_BUILT_IN: Kind = Kind::new(Class::Hint, "transformation-not-built-in");

/// The extractor that gives a page's GRDDL result. By default it fetches nothing.
///
/// A transformation must be named in the first window, since it has to see the whole page.
#[derive(Default)]
pub struct Grddl {
    agent: Arc<Agent>,
    trail: Trail,
    discovery: Discovery,
    /// Those that the first window named, in order. `None` if the page is left alone.
    links: Option<Vec<Link>>,
    extractors: Vec<Box<dyn Extractor>>,
}

impl Grddl {
    /// An extractor that fetches what `agent` may.
    pub fn new(agent: Arc<Agent>) -> Self {
        Self { agent, trail: Trail::default(), discovery: Discovery::default(), links: None, extractors: Vec::new() }
    }

    fn start_page(&mut self, window: &Window<'_>, out: &mut Emitter<'_>) {
        (self.links, self.extractors) = (None, Vec::new());
        let own = if self.trail.is_empty() { &self.agent.options.stylesheets[..] } else { &[] };
        if self.discovery.is_empty() && own.is_empty() && window.is_whole() {
            return;
        }
        let is_among = |pages| !self.trail.is_empty() || self.agent.is_among(pages, out.address());
        let (may_fetch, applies) = (is_among(self.agent.options.reach), is_among(self.agent.options.applies_to));
        let input = Input::new(window);
        for url in own {
            match window.is_whole() {
                true => input.transform(&self.agent.stylesheets, url, Author::User { may_fetch }, out),
                false => note_too_large(&NOT_APPLIED, &public_form(url), out),
            }
        }
        if !applies {
            return;
        }
        match is_rdf_xml(window) {
            true if window.is_whole() => input.add_own_graph(out),
            true => note_too_large(&NOT_APPLIED, &"the reading of RDF/XML (ntmerge does that)", out),
            false => {}
        }

        let links = self.discovery.links(out.address(), out.report);
        let transformations = self.transformations(&links, may_fetch, out);
        let (mut built_ins, mut others) = (Vec::new(), Vec::new());
        for url in &transformations {
            match known::built_in(url) {
                Some(built_in) if built_ins.contains(&built_in) => {}
                Some(built_in) => built_ins.push(built_in),
                None => others.push(url),
            }
        }
        (self.links, self.extractors) = (Some(links), extractors_for(&built_ins));
        if !may_fetch {
            return note_unknown(&others, out);
        }
        for url in limited(others, "transformations", out) {
            match Url::parse(url) {
                Ok(_) if !window.is_whole() => note_too_large(&WINDOW_LIMIT, url, out),
                Ok(url) => input.transform(&self.agent.stylesheets, &public_form(&url), Author::Stranger, out),
                Err(error) => faults::note(&FAILED, format_args!("{url}: {error}"), out.report),
            }
        }
    }

    /// Those that the page names, and those that its profiles and namespace declare.
    fn transformations(&self, links: &[Link], may_fetch: bool, out: &mut Emitter<'_>) -> BTreeSet<String> {
        let named = links.iter().filter(|link| link.kind == LinkKind::Transformation);
        let mut transformations: BTreeSet<_> = named.map(|link| link.url.clone()).collect();
        let may_declare = |link: &&Link| {
            may_fetch && matches!(link.kind, LinkKind::Profile | LinkKind::Namespace) && known::needs_reading(&link.url)
        };
        let nest: profiles::Nest = |agent, trail| Box::new(Self { trail, ..Self::new(agent) });
        for link in limited(links.iter().filter(may_declare).collect(), "profiles", out) {
            let declaration = profiles::declaration(&self.agent, link, &self.trail, nest);
            transformations.extend(declaration.transformations.iter().cloned());
            declaration.faults.iter().for_each(|(kind, message)| faults::note(kind, message, out.report));
        }
        transformations
    }

    fn note_late_links(&self, out: &mut Emitter<'_>) {
        let Some(early) = &self.links else { return };
        for link in self.discovery.links(out.address(), out.report) {
            if link.kind == LinkKind::Transformation && early.binary_search(&link).is_err() {
                let message = format_args!("{} was named too late to be applied", link.url);
                out.report.note(&WINDOW_LIMIT, Position::Unknown, message);
            }
        }
    }
}

impl Extractor for Grddl {
    fn name(&self) -> &'static str {
        "grddl"
    }

    fn extract(&mut self, window: &Window<'_>, out: &mut Emitter<'_>) {
        self.discovery.visit_for_transformations(window);
        if window.is_first() {
            self.start_page(window, out);
        } else if window.is_last() {
            self.note_late_links(out);
        }
        self.extractors.iter_mut().for_each(|extractor| out.delegate(extractor.as_mut()));
    }
}

fn is_rdf_xml(window: &Window<'_>) -> bool {
    let root = window.root().filter(|root| window.page().syntax == Syntax::Xml && root.local_name() == "RDF");
    root.is_some_and(|root| root.resolve_prefix(root.name().split_once(':').map_or("", |name| name.0)) == Some(RDF))
}

fn limited<T>(mut all: Vec<T>, what: &str, out: &mut Emitter<'_>) -> Vec<T> {
    if all.len() > FETCHED_LIMIT {
        let message = format_args!("the page has {} {what}, of which {FETCHED_LIMIT} are fetched", all.len());
        faults::note(&GRDDL_LIMIT, message, out.report);
    }
    all.truncate(FETCHED_LIMIT);
    all
}

fn note_too_large(kind: &'static Kind, what: &dyn std::fmt::Display, out: &mut Emitter<'_>) {
    faults::note(kind, format_args!("the page is larger than the --window, and {what} needs it whole"), out.report);
}

fn note_unknown(transformations: &[&String], out: &mut Emitter<'_>) {
    for url in transformations {
        out.report.note(&UNKNOWN_TRANSFORMATION, Position::Unknown, format_args!("{url} was not applied"));
    }
    if let Some(url) = transformations.first() {
        let message = format_args!("the transformation {url} is not built in; --fetch applies it");
        out.report.note(&NOT_BUILT_IN, Position::Unknown, message);
    }
}
