//! The profiles and transformations that are known without fetching anything.

use crate::extract::erdf;
use crate::extract::microformats::Family;

/// The profile under which `rel="transformation"` names a transformation.
pub const DATA_VIEW: &str = "http://www.w3.org/2003/g/data-view";
/// The namespace of the `transformation` attribute, and of the property.
pub const NAMESPACE: &str = "http://www.w3.org/2003/g/data-view#";
pub(super) const PROFILE_PROPERTY: &str = "http://www.w3.org/2003/g/data-view#profileTransformation";
pub(super) const NAMESPACE_PROPERTY: &str = "http://www.w3.org/2003/g/data-view#namespaceTransformation";

/// Profiles and namespaces that are everywhere and declare no transformation.
const BARREN: &[&str] = &[
    DATA_VIEW,
    "http://www.w3.org/1999/xhtml/vocab",
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "http://www.w3.org/1999/XSL/Transform",
    "http://www.w3.org/2001/XMLSchema",
    "http://www.w3.org/2000/svg",
    "http://www.w3.org/1998/Math/MathML",
];

/// A transformation that one of our extractors stands in for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltIn {
    /// Embedded RDF.
    Erdf,
    /// One family of microformats.
    Microformats(Family),
    /// Dublin Core in `meta` and `link`.
    DublinCore,
    /// `meta name="ICBM"`.
    GeoUrl,
    /// Links to a licence.
    CreativeCommons,
    /// RDFa.
    Rdfa,
    /// The page of a profile.
    ProfilePage,
}

struct Entry {
    profiles: &'static [&'static str],
    /// The first is the one that the profiles name.
    transformations: &'static [&'static str],
    built_in: Option<BuiltIn>,
}

const KNOWN: &[Entry] = &[
    Entry {
        profiles: &[erdf::PROFILE],
        transformations: &["http://purl.org/NET/erdf/extract-rdf.xsl"],
        built_in: Some(BuiltIn::Erdf),
    },
    Entry {
        profiles: &["http://www.w3.org/2006/03/hcard", "http://microformats.org/profile/hcard"],
        transformations: &["http://www.w3.org/2006/vcard/hcard2rdf.xsl"],
        built_in: Some(BuiltIn::Microformats(Family::Card)),
    },
    Entry {
        profiles: &[
            "http://www.w3.org/2002/12/cal/hcal",
            "http://microformats.org/profile/hcalendar",
            "http://dannyayers.com/microformats/hcalendar-profile",
        ],
        transformations: &["http://www.w3.org/2002/12/cal/glean-hcal.xsl"],
        built_in: Some(BuiltIn::Microformats(Family::Calendar)),
    },
    Entry {
        profiles: &[
            "http://www.purl.org/stuff/rev",
            "http://microformats.org/profile/hreview",
            "http://dannyayers.com/micromodels/profiles/hreview",
        ],
        transformations: &[
            "http://danja.talis.com/xmlns/rev_2007-11-09/hreview2rdfxml.xsl",
            "http://www.w3.org/2001/sw/grddl-wg/doc29/hreview2rdfxml.xsl",
        ],
        built_in: Some(BuiltIn::Microformats(Family::Review)),
    },
    Entry {
        profiles: &["http://gmpg.org/xfn/11", "http://gmpg.org/xfn/1"],
        transformations: &["http://www.w3.org/2003/12/rdf-in-xhtml-xslts/grokXFN.xsl"],
        built_in: Some(BuiltIn::Microformats(Family::Xfn)),
    },
    Entry {
        profiles: &["http://dublincore.org/documents/dcq-html/"],
        transformations: &["http://www.w3.org/2000/06/dc-extract/dc-extract.xsl"],
        built_in: Some(BuiltIn::DublinCore),
    },
    Entry {
        profiles: &["http://dublincore.org/documents/2008/08/04/dc-html/"],
        transformations: &["http://dublincore.org/transform/dc-html-20080804-grddl/dc-html2rdfxml.xsl"],
        built_in: Some(BuiltIn::DublinCore),
    },
    Entry {
        profiles: &[],
        transformations: &["http://www.w3.org/2003/12/rdf-in-xhtml-xslts/grokCC.xsl"],
        built_in: Some(BuiltIn::CreativeCommons),
    },
    Entry {
        profiles: &[],
        transformations: &["http://www.w3.org/2003/12/rdf-in-xhtml-xslts/grokGeoURL.xsl"],
        built_in: Some(BuiltIn::GeoUrl),
    },
    Entry {
        profiles: &["http://ns.inria.fr/grddl/rdfa/"],
        transformations: &[
            "http://ns.inria.fr/grddl/rdfa/2008/09/03/RDFa2RDFXML.xsl",
            "http://www.w3.org/2001/sw/grddl-wg/td/RDFa2RDFXML.xsl",
        ],
        built_in: Some(BuiltIn::Rdfa),
    },
    Entry {
        profiles: &[],
        transformations: &["http://www.w3.org/2003/g/glean-profile"],
        built_in: Some(BuiltIn::ProfilePage),
    },
    Entry {
        profiles: &["http://www.w3.org/2000/08/w3c-synd/"],
        transformations: &["http://www.w3.org/2000/08/w3c-synd/home2rss.xsl"],
        built_in: None,
    },
];

/// The transformation that a well-known profile names.
pub fn transformation_of(profile: &str) -> Option<&'static str> {
    let profile = essence(profile);
    let entry = KNOWN.iter().find(|entry| entry.profiles.iter().any(|known| essence(known) == profile))?;
    entry.transformations.first().copied()
}

/// Whether only the document of a profile or namespace can tell what it declares.
pub(super) fn needs_reading(url: &str) -> bool {
    let has_document = ["http:", "https:", "file:"].iter().any(|scheme| url.starts_with(scheme));
    has_document && transformation_of(url).is_none() && !BARREN.iter().any(|barren| is_same(barren, url))
}

/// What stands in for a well-known transformation.
pub fn built_in(transformation: &str) -> Option<BuiltIn> {
    KNOWN.iter().find(|entry| entry.transformations.iter().any(|known| is_same(known, transformation)))?.built_in
}

/// Whether a URL is a well-known one, in any of the spellings that lead to the same document.
pub fn is_same(known: &str, url: &str) -> bool {
    essence(known) == essence(url)
}

#[inline]
fn essence(url: &str) -> &str {
    let url = url.strip_prefix("http://").or_else(|| url.strip_prefix("https://")).unwrap_or(url);
    let url = url.strip_prefix("www.").unwrap_or(url).trim_end_matches(['#', '/']);
    url.strip_suffix(".xsl").unwrap_or(url)
}
