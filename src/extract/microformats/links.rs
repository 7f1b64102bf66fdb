//! The formats that are only a `rel` value: XFN, rel-license and rel-tag.

use super::tables::{PERSON, TAG};
use super::values::tag_of;
use crate::extract::Emitter;
use crate::rdf::Term;
use crate::rdf::vocabulary::{RDF_TYPE, RDFS_LABEL};
use crate::tree::Node;

const LICENSE: &str = "http://www.w3.org/1999/xhtml/vocab#license";
const ME_PAGE: &str = "http://vocab.sindice.com/xfn#mePage";
const ME_HYPERLINK: &str = "http://vocab.sindice.com/xfn#me-hyperlink";

macro_rules! relationships {
    ($($name:literal)*) => {
        [$(($name, concat!("http://vocab.sindice.com/xfn#", $name), concat!("http://vocab.sindice.com/xfn#", $name, "-hyperlink")),)*]
    };
}

/// Each XFN value but `me`, with its predicates between people and between pages.
const RELATIONSHIPS: [(&str, &str, &str); 17] = relationships!(
    "contact" "acquaintance" "friend" "met" "co-worker" "colleague" "co-resident" "neighbor" "child" "parent"
    "sibling" "spouse" "kin" "muse" "crush" "date" "sweetheart"
);

/// Tells the label of the person at the other end of a link from that of an item on the same element.
const LINKED_PERSON: u64 = 8;

/// Which of the formats are wanted.
#[derive(Clone, Copy)]
pub(super) struct LinkFormats {
    pub(super) xfn: bool,
    pub(super) license: bool,
    pub(super) tag: bool,
}

pub(super) struct Links {
    wanted: LinkFormats,
    has_owner: bool,
}

impl Links {
    pub(super) fn new(wanted: LinkFormats) -> Self {
        Self { wanted, has_owner: false }
    }

    pub(super) fn start_page(&mut self) {
        self.has_owner = false;
    }

    pub(super) fn state(&mut self, element: Node<'_>, rel: &str, href: &str, out: &mut Emitter<'_>) {
        let (mut is_license, mut is_tag, mut is_me, mut relationships) = (false, false, false, 0_u32);
        for token in rel.split_ascii_whitespace() {
            is_license |= self.wanted.license && token.eq_ignore_ascii_case("license");
            is_tag |= self.wanted.tag && token.eq_ignore_ascii_case("tag");
            if self.wanted.xfn {
                is_me |= token.eq_ignore_ascii_case("me");
                let index = RELATIONSHIPS.iter().position(|(name, ..)| token.eq_ignore_ascii_case(name));
                relationships |= index.map_or(0, |index| 1 << index);
            }
        }
        // XFN allows no other value beside `me`.
        let is_xfn = is_me != (relationships != 0);
        if !(is_license || is_tag || is_xfn) || href.trim_ascii().is_empty() {
            return;
        }
        let Some(url) = out.url(href, element) else { return };
        let (page, target) = (Term::Iri(out.address()), Term::Iri(&url));
        if is_license {
            out.triple(page, LICENSE, target);
        }
        if is_tag {
            out.triple(page, TAG, target);
            if let Some(tag) = Some(tag_of(href)).filter(|tag| !tag.is_empty()) {
                out.triple(target, RDFS_LABEL, Term::string(&tag));
            }
        }
        if !is_xfn {
            return;
        }
        let owner = out.named_blank("me");
        if !std::mem::replace(&mut self.has_owner, true) {
            out.triple(owner.term(), RDF_TYPE, Term::Iri(PERSON));
            out.triple(owner.term(), ME_PAGE, page);
        }
        if is_me {
            out.triple(owner.term(), ME_PAGE, target);
            return out.triple(page, ME_HYPERLINK, target);
        }
        let person = out.blank(element, LINKED_PERSON);
        out.triple(person.term(), RDF_TYPE, Term::Iri(PERSON));
        out.triple(person.term(), ME_PAGE, target);
        for (index, (_, between_people, between_pages)) in RELATIONSHIPS.iter().enumerate() {
            if relationships & (1 << index) != 0 {
                out.triple(owner.term(), between_people, person.term());
                out.triple(page, between_pages, target);
            }
        }
    }
}
