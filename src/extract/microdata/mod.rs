//! Microdata, by the W3C's mapping to RDF.
//!
//! One walk over the page writes each property as it is met, so an item may be of any size.

mod claims;
mod property;
mod references;
mod registry;

use std::sync::Arc;

pub(crate) use claims::{Claims, referenced_ids};
pub(crate) use property::url_attribute;
pub use registry::Registry;

use self::property::{Item, Writer};
use self::references::References;
use super::path::{Path, new_elements_with};
use super::{Emitter, Extractor};
use crate::report::{Class, Kind};
use crate::tree::{Attr, AttrSet, Node, Window};

static ORPHAN: Kind = Kind::new(Class::Repair, "itemprop-outside-item");

const PROPERTY: AttrSet = AttrSet::of(&[Attr::Itemprop, Attr::ItempropReverse]);
const MICRODATA: AttrSet = AttrSet::of(&[Attr::Itemscope, Attr::Itemprop, Attr::ItempropReverse]);

/// The extractor for Microdata.
pub struct Microdata {
    writer: Writer,
    /// The open items. One that counts only through a reference is `None`.
    path: Path<Option<Item>>,
    references: References,
}

impl Microdata {
    /// An extractor that knows the vocabularies of `registry`.
    pub fn new(registry: Arc<Registry>) -> Self {
        Self { writer: Writer::new(registry), path: Path::default(), references: References::default() }
    }

    fn element(&mut self, element: Node<'_>, names: AttrSet, out: &mut Emitter<'_>) {
        let Self { writer, path, references } = self;
        while path.pop_before(Some(element)).is_some() {}
        references.end_items(element.window(), element.index(), writer, out);
        let outer = path.last().and_then(Option::as_ref).filter(|_| names.intersects(PROPERTY));
        if !names.contains(Attr::Itemscope) {
            return outer.into_iter().for_each(|item| writer.properties(element, item, None, out));
        }
        if !path.has_room(element, out.report) {
            return;
        }
        if outer.is_none() && names.intersects(PROPERTY) {
            let is_orphan = path.last().is_none() && !references.claims(element.window()).cover(element);
            if !(is_orphan && out.report.repair(&ORPHAN, element, "an item has itemprop, but lies in no other item")) {
                return path.push(element, None, 0);
            }
        }
        let subject = Writer::subject(element, out);
        outer.into_iter().for_each(|item| writer.properties(element, item, Some(&subject), out));
        let item = writer.item(element, subject, outer, out);
        if names.contains(Attr::Itemref) {
            references.start_item(element, &item, writer, out);
        }
        let weight = item.weight();
        path.push(element, Some(item), weight);
    }
}

impl Extractor for Microdata {
    fn name(&self) -> &'static str {
        "microdata"
    }

    fn extract(&mut self, window: &Window<'_>, out: &mut Emitter<'_>) {
        if window.is_whole() && !window.may_hold(AttrSet::of(&[Attr::Itemscope])) {
            return;
        }
        self.path.resume(window);
        self.references.resume(window, &mut self.writer, out);
        new_elements_with(window, MICRODATA).for_each(|element| self.element(element, element.attribute_set(), out));
        self.references.end_items(window, u32::MAX, &mut self.writer, out);
    }
}
