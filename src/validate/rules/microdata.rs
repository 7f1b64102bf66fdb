//! Rules for Microdata.

use super::BuiltIn;
use crate::tree::Attr;

const NAMES: [&str; 2] = ["itemprop", "itemprop-reverse"];

pub(super) const ITEMPROP_OUTSIDE_ITEM: BuiltIn = BuiltIn {
    name: "itemprop-outside-item",
    summary: "itemprop outside any item; an item loses it, and so counts as top-level",
    attributes: &[Attr::Itemprop, Attr::ItempropReverse],
    check: |element| {
        let (attribute, names) = element.attributes().find(|(name, _)| NAMES.contains(name))?;
        (!element.belongs_to_item()).then(|| format!("{attribute}={names:?} lies outside any item"))
    },
    fix: Some(|element| {
        if element.attribute("itemscope").is_some() {
            NAMES.iter().for_each(|name| element.remove_attribute(name));
        }
    }),
    ..BuiltIn::WARNING
};

pub(super) const ITEMTYPE_WITHOUT_ITEMSCOPE: BuiltIn = BuiltIn {
    name: "itemtype-without-itemscope",
    summary: "itemtype on an element that is no item",
    attributes: &[Attr::Itemtype],
    check: |element| {
        let types = element.attribute("itemtype").filter(|_| element.attribute("itemscope").is_none())?;
        Some(format!("itemtype={types:?} has no effect without itemscope"))
    },
    ..BuiltIn::WARNING
};

pub(super) const MISSING_ITEMSCOPE_VALUE: BuiltIn = BuiltIn {
    name: "missing-itemscope-value",
    summary: "a bare itemscope, which HTML allows and XML does not",
    attributes: &[Attr::Itemscope],
    is_default: false,
    check: |element| element.attribute("itemscope")?.is_empty().then(|| "itemscope has no value".into()),
    fix: Some(|element| element.set_attribute("itemscope", "itemscope")),
    ..BuiltIn::WARNING
};
