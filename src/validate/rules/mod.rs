//! The built-in rules. What counts as a mistake, and what was meant, they take from the extractors.

mod microdata;
mod prefixes;
mod scripts;
mod values;

use super::{Element, Level, Rule, Validator};
use crate::tree::{Attr, AttrSet};

#[derive(Clone, Copy)]
struct BuiltIn {
    name: &'static str,
    summary: &'static str,
    level: Level,
    attributes: &'static [Attr],
    is_default: bool,
    check: fn(&Element<'_>) -> Option<String>,
    fix: Option<fn(&mut Element<'_>)>,
}

impl BuiltIn {
    /// What most rules have in common.
    const ERROR: Self = Self {
        name: "",
        summary: "",
        level: Level::Error,
        attributes: &[],
        is_default: true,
        check: |_| None,
        fix: None,
    };
    const WARNING: Self = Self { level: Level::Warning, ..Self::ERROR };
}

impl Rule for BuiltIn {
    fn name(&self) -> &'static str {
        self.name
    }

    fn check(&self, element: &Element<'_>) -> Option<String> {
        (self.check)(element)
    }

    fn summary(&self) -> &'static str {
        self.summary
    }

    fn level(&self) -> Level {
        self.level
    }

    fn attributes(&self) -> Option<AttrSet> {
        Some(AttrSet::of(self.attributes))
    }

    fn is_default(&self) -> bool {
        self.is_default
    }
}

pub(super) fn register(validator: &mut Validator) {
    for rule in [
        prefixes::META_NAME_MISUSE,
        prefixes::MISSING_OPENGRAPH_NAMESPACE,
        prefixes::MISSING_PREFIX,
        prefixes::PREFIX_IN_OLD_RDFA,
        prefixes::UNKNOWN_PREFIX,
        scripts::SCRIPT_TYPE,
        scripts::BROKEN_JSON_LD,
        scripts::MISSING_CONTEXT,
        prefixes::MISSPELLED_NAMESPACE,
        values::ABOUT_NOT_IRI,
        values::MALFORMED_IRI,
        values::MALFORMED_LANGUAGE_TAG,
        microdata::ITEMPROP_OUTSIDE_ITEM,
        microdata::ITEMTYPE_WITHOUT_ITEMSCOPE,
        microdata::MISSING_ITEMSCOPE_VALUE,
    ] {
        match rule.fix {
            Some(fix) => validator.add_rule(rule, fix),
            None => validator.add_check(rule),
        }
    }
}
