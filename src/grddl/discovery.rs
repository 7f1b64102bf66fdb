//! The rules for which links a page has, whatever reads its markup.

use std::collections::BTreeSet;

use super::known;
use crate::extract::{document_base, has_word};
use crate::iri::{self, Base};
use crate::report::{Class, Kind, Position, Report};

/// The bytes in the distinct links of one page. Further ones are dropped.
const LINK_BYTES: usize = 8 << 20;
/// What keeping a link costs beyond its URL, roughly.
const OVERHEAD: usize = 64;

static LINK_LIMIT: Kind = Kind::new(Class::Limit, "link-limit");

const RDF_MEDIA_TYPES: &[&str] = &[
    "application/rdf+xml",
    "text/rdf",
    "text/turtle",
    "application/turtle",
    "application/x-turtle",
    "text/rdf+n3",
    "text/n3",
];

/// The tag of an autodiscovery link holds one of these, in some letter case.
pub(super) const RDF_CUES: &[&str] = &["rdf", "turtle", "text/n3", "foaf", "rss 1.0"];

/// Why a page points at a URL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum LinkKind {
    /// A token of the head's profile attribute
    Profile,
    /// A GRDDL transformation, named by the page or by a well-known profile
    Transformation,
    /// The namespace of an XML root, other than XHTML's
    Namespace,
    /// A link to RDF/XML, Turtle, RSS 1.0 or FOAF
    Rdf,
}

impl LinkKind {
    /// The word for it in output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Profile => "profile",
            Self::Transformation => "transformation",
            Self::Namespace => "namespace",
            Self::Rdf => "rdf",
        }
    }
}

/// A link of a page.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    /// Why the page points there.
    pub kind: LinkKind,
    /// A valid absolute IRI.
    pub url: String,
}

/// The attributes of a `link` or `a`; missing ones are empty.
pub(super) struct Anchor<'a> {
    pub(super) is_link_element: bool,
    pub(super) rel: &'a str,
    pub(super) href: &'a str,
    pub(super) media_type: &'a str,
    pub(super) title: &'a str,
}

impl Anchor<'_> {
    fn has_rel(&self, name: &str) -> bool {
        has_word(self.rel, name)
    }

    pub(super) fn is_transformation(&self) -> bool {
        self.has_rel("transformation")
    }

    pub(super) fn is_autodiscovery(&self) -> bool {
        let media_type = self.media_type.split(';').next().unwrap_or_default().trim_ascii();
        let is = |name: &&str| media_type.eq_ignore_ascii_case(name);
        // RSS 1.0 shares its media type with the versions that are not RDF.
        let is_rss_1 = || {
            let path = self.href.trim_ascii().split(['?', '#']).next().unwrap_or_default();
            self.title.to_ascii_lowercase().contains("rss 1.0") || path.to_ascii_lowercase().ends_with(".rdf")
        };
        let is_foaf = || self.has_rel("meta") && self.title.trim_ascii().eq_ignore_ascii_case("foaf");
        self.is_link_element
            && !self.href.trim_ascii().is_empty()
            && (RDF_MEDIA_TYPES.iter().any(is) || (is(&"application/rss+xml") && is_rss_1()) || is_foaf())
    }
}

/// Where a reference was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Route {
    Profile,
    /// `rel="transformation"`, which needs the data-view profile.
    TransformationLink,
    /// `grddl:transformation` on the root.
    TransformationAttribute,
    Namespace,
    Autodiscovery,
}

/// Collects the links of one page, up to [`LINK_BYTES`].
///
/// References are resolved only when the links are asked for, since a `base` may come after them.
#[derive(Default)]
pub struct Discovery {
    base_href: Option<String>,
    references: BTreeSet<(Route, String)>,
    size: usize,
    has_profile: bool,
    /// Whether a link was dropped because its `xml:base` is too long.
    pub(super) lacks_base: bool,
}

impl Discovery {
    /// Whether the page has named a profile so far.
    pub fn has_profile(&self) -> bool {
        self.has_profile
    }

    pub(super) fn is_empty(&self) -> bool {
        self.references.is_empty() && !self.lacks_base
    }

    pub(super) fn add(&mut self, route: Route, reference: &str) {
        let reference = reference.trim_matches(|c| c <= ' ');
        self.has_profile |= route == Route::Profile;
        if self.size <= LINK_BYTES && self.references.insert((route, reference.to_owned())) {
            self.size += reference.len() + OVERHEAD;
        }
    }

    /// Takes the `href` of a `base` element. The first counts.
    pub(super) fn add_base(&mut self, href: &str) {
        self.base_href.get_or_insert_with(|| href.to_owned());
    }

    /// The routes by which an anchor counts.
    pub(super) fn routes_of(&self, anchor: &Anchor<'_>) -> impl Iterator<Item = Route> + use<> {
        let transformation = (self.has_profile && anchor.is_transformation()).then_some(Route::TransformationLink);
        transformation.into_iter().chain(anchor.is_autodiscovery().then_some(Route::Autodiscovery))
    }

    pub(super) fn base(&self, address: &str) -> Base {
        document_base(address, self.base_href.as_deref())
    }

    /// The distinct links so far of the page at `address`, by kind and then by URL.
    pub fn links(&self, address: &str, report: &mut Report) -> Vec<Link> {
        if self.lacks_base {
            report.note(&LINK_LIMIT, Position::Unknown, "links under too long an xml:base were dropped");
        }
        if self.references.is_empty() {
            return Vec::new();
        }
        let (base, buffer) = (self.base(address), &mut String::new());
        let (mut links, mut size, mut has_data_view) = (Vec::new(), 0, false);
        // Profiles sort first.
        for (route, reference) in &self.references {
            let kind = match route {
                Route::Profile => LinkKind::Profile,
                Route::TransformationLink if !has_data_view => continue,
                Route::TransformationLink | Route::TransformationAttribute => LinkKind::Transformation,
                Route::Namespace => LinkKind::Namespace,
                Route::Autodiscovery => LinkKind::Rdf,
            };
            // A relative namespace name is only a name.
            let base = (kind != LinkKind::Namespace).then_some(&base);
            let Some(url) = iri::resolve(base, reference, buffer, Position::Unknown, report) else { continue };
            size += url.len();
            if size > LINK_BYTES {
                break;
            }
            if kind == LinkKind::Profile {
                has_data_view |= known::is_same(known::DATA_VIEW, url);
                links.extend(
                    known::transformation_of(url).map(|url| Link { kind: LinkKind::Transformation, url: url.into() }),
                );
            }
            links.push(Link { kind, url: url.to_owned() });
        }
        if size.max(self.size) > LINK_BYTES {
            report.note(&LINK_LIMIT, Position::Unknown, "the page has too many links; further ones were dropped");
        }
        links.sort_unstable();
        links.dedup();
        links
    }
}
