//! Runs the transformations that are built in. Nothing is fetched.

use super::discovery::{Discovery, LinkKind};
use super::known::{self, BuiltIn};
use crate::extract::erdf::Erdf;
use crate::extract::head::{Head, Part};
use crate::extract::microformats::{Family, Microformats};
use crate::extract::rdfa::Rdfa;
use crate::extract::{Emitter, Extractor};
use crate::rdf::Term;
use crate::rdf::vocabulary::RDF_TYPE;
use crate::report::{Class, Kind, Position};
use crate::tree::limits::WINDOW_LIMIT;
use crate::tree::{Attr, Tag, Window};

static UNKNOWN_TRANSFORMATION: Kind = Kind::new(Class::Skip, "unknown-transformation");
static NOT_BUILT_IN: Kind = Kind::new(Class::Hint, "transformation-not-built-in");

/// The extractor that gives a page's GRDDL result, as far as our own extractors can.
///
/// A transformation must be named in the first window, since it has to see the whole page.
#[derive(Default)]
pub struct Grddl {
    discovery: Discovery,
    /// Those that the first window named, in order.
    transformations: Vec<String>,
    extractors: Vec<Box<dyn Extractor>>,
}

impl Grddl {
    fn find_transformations(&self, out: &mut Emitter<'_>) -> Vec<String> {
        let links = self.discovery.links(out.address(), out.report).into_iter();
        links.filter(|link| link.kind == LinkKind::Transformation).map(|link| link.url).collect()
    }

    fn start_page(&mut self, out: &mut Emitter<'_>) {
        self.transformations = self.find_transformations(out);
        let (mut built_ins, mut first_unknown) = (Vec::new(), None);
        for url in &self.transformations {
            match known::built_in(url) {
                Some(built_in) if built_ins.contains(&built_in) => {}
                Some(built_in) => built_ins.push(built_in),
                None => {
                    out.report.note(&UNKNOWN_TRANSFORMATION, Position::Unknown, format_args!("{url} was not applied"));
                    first_unknown.get_or_insert(url);
                }
            }
        }
        if let Some(url) = first_unknown {
            out.report.note(&NOT_BUILT_IN, Position::Unknown, format_args!("the transformation {url} is not built in"));
        }
        self.extractors = extractors_for(&built_ins);
    }
}

impl Extractor for Grddl {
    fn name(&self) -> &'static str {
        "grddl"
    }

    fn extract(&mut self, window: &Window<'_>, out: &mut Emitter<'_>) {
        self.discovery.visit_for_transformations(window);
        if window.is_first() {
            self.start_page(out);
        } else if window.is_last() {
            for url in
                self.find_transformations(out).iter().filter(|url| self.transformations.binary_search(url).is_err())
            {
                out.report.note(
                    &WINDOW_LIMIT,
                    Position::Unknown,
                    format_args!("{url} was named too late to be applied"),
                );
            }
        }
        self.extractors.iter_mut().for_each(|extractor| out.delegate(extractor.as_mut()));
    }
}

/// The microformats share one extractor, so that an item is read once.
fn extractors_for(built_ins: &[BuiltIn]) -> Vec<Box<dyn Extractor>> {
    let (mut extractors, mut families) = (Vec::<Box<dyn Extractor>>::new(), Vec::new());
    for built_in in built_ins {
        match built_in {
            BuiltIn::Erdf => extractors.push(Box::new(Erdf::forced())),
            BuiltIn::Microformats(family) => families.push(*family),
            BuiltIn::DublinCore => extractors.push(Box::new(Head::only(Part::DublinCore))),
            BuiltIn::GeoUrl => extractors.push(Box::new(Head::only(Part::Geo))),
            BuiltIn::CreativeCommons => {
                families.push(Family::License);
                extractors.push(Box::new(CreativeCommons));
            }
            BuiltIn::Rdfa => extractors.push(Box::<Rdfa>::default()),
        }
    }
    if !families.is_empty() {
        extractors.push(Box::new(Microformats::only(&families)));
    }
    extractors
}

/// `rel="cc-license"`, the forerunner of rel-license, which only this transformation reads.
struct CreativeCommons;

impl Extractor for CreativeCommons {
    fn name(&self) -> &'static str {
        "grddl"
    }

    fn extract(&mut self, window: &Window<'_>, out: &mut Emitter<'_>) {
        let is_license = |rel: &str| rel.split_ascii_whitespace().any(|token| token.eq_ignore_ascii_case("cc-license"));
        for link in
            window.elements().filter(|element| matches!(element.tag(), Tag::A | Tag::Link) && !element.is_carried())
        {
            if link.attribute(Attr::Rel).is_some_and(is_license)
                && let Some(license) = link.attribute(Attr::Href).and_then(|href| out.url(href, link))
            {
                let page = Term::Iri(out.address());
                out.triple(page, RDF_TYPE, Term::Iri("http://web.resource.org/cc/Work"));
                out.triple(page, "http://web.resource.org/cc/license", Term::Iri(&license));
            }
        }
    }
}
