//! The extractors that stand in for well-known transformations.

use super::faults::{self, GRDDL_LIMIT};
use super::known::{self, BuiltIn};
use crate::extract::erdf::Erdf;
use crate::extract::head::{Head, Part};
use crate::extract::microformats::{Family, Microformats};
use crate::extract::rdfa::Rdfa;
use crate::extract::{Emitter, Extractor, has_word};
use crate::rdf::Term;
use crate::rdf::vocabulary::RDF_TYPE;
use crate::tree::{Attr, Node, Tag, Window};

/// How many other addresses a profile page may give itself.
const ALIAS_LIMIT: usize = 16;

/// The microformats share one extractor, so that an item is read once.
pub(super) fn extractors_for(built_ins: &[BuiltIn]) -> Vec<Box<dyn Extractor>> {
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
            BuiltIn::ProfilePage => extractors.push(Box::new(ProfilePage)),
        }
    }
    if !families.is_empty() {
        extractors.push(Box::new(Microformats::only(&families)));
    }
    extractors
}

/// The window's new `a` and `link` elements that have this relation.
fn links<'w>(window: &'w Window<'w>, relation: &'static str) -> impl Iterator<Item = Node<'w>> {
    let links =
        window.elements().filter(|element| matches!(element.tag(), Tag::A | Tag::Link) && !element.is_carried());
    links.filter(move |link| link.attribute(Attr::Rel).is_some_and(|rel| has_word(rel, relation)))
}

fn target(link: Node<'_>, out: &mut Emitter<'_>) -> Option<String> {
    out.url(link.attribute(Attr::Href)?, link)
}

/// `rel="cc-license"`, the forerunner of rel-license, which only this transformation reads.
struct CreativeCommons;

impl Extractor for CreativeCommons {
    fn name(&self) -> &'static str {
        "grddl"
    }

    fn extract(&mut self, window: &Window<'_>, out: &mut Emitter<'_>) {
        for link in links(window, "cc-license") {
            let Some(license) = target(link, out) else { continue };
            let page = Term::Iri(out.address());
            out.triple(page, RDF_TYPE, Term::Iri("http://web.resource.org/cc/Work"));
            out.triple(page, "http://web.resource.org/cc/license", Term::Iri(&license));
        }
    }
}

/// `glean-profile`: the transformations that a profile's page names, for itself and for each `rel="profile"`.
struct ProfilePage;

impl Extractor for ProfilePage {
    fn name(&self) -> &'static str {
        "grddl"
    }

    fn extract(&mut self, window: &Window<'_>, out: &mut Emitter<'_>) {
        let mut profiles = vec![out.base().without_fragment().to_owned()];
        profiles.extend(links(window, "profile").take(ALIAS_LIMIT).filter_map(|link| target(link, out)));
        if links(window, "profile").nth(ALIAS_LIMIT).is_some() {
            faults::note(&GRDDL_LIMIT, format_args!("a profile may have {ALIAS_LIMIT} other addresses"), out.report);
        }
        for link in links(window, "profileTransformation") {
            let Some(transformation) = target(link, out) else { continue };
            for profile in &profiles {
                out.triple(Term::Iri(profile), known::PROFILE_PROPERTY, Term::Iri(&transformation));
            }
        }
    }
}
