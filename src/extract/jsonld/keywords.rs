//! A first look at an object: its keywords say what kind of object it is.

use std::borrow::Cow;
use std::sync::Arc;

use super::context::{Context, Keyword, Meaning};
use super::expansion::Expander;
use super::json::{Kind, Value};
use super::processing::Scope;
use crate::report::{self, Class};

static KEYWORD_CASE: report::Kind = report::Kind::new(Class::Repair, "jsonld-keyword-case");

/// The keyword entries of an object.
#[derive(Default)]
pub(super) struct Keywords<'j> {
    pub(super) id: Option<Value<'j>>,
    pub(super) kind: Option<Value<'j>>,
    pub(super) value: Option<Value<'j>>,
    pub(super) language: Option<Value<'j>>,
    pub(super) direction: Option<Value<'j>>,
    pub(super) list: Option<Value<'j>>,
    pub(super) set: Option<Value<'j>>,
    /// A bit for each keyword that is there.
    present: u32,
    has_properties: bool,
    /// The objects under `@nest`, whose entries count as this one's.
    pub(super) nests: Vec<(Arc<Context>, Value<'j>)>,
}

impl Keywords<'_> {
    pub(super) fn has(&self, keyword: Keyword) -> bool {
        self.present & 1 << keyword as u32 != 0
    }

    pub(super) fn has_only(&self, allowed: &[Keyword]) -> bool {
        let allowed = allowed.iter().fold(1 << Keyword::Context as u32, |bits, &keyword| bits | 1 << keyword as u32);
        !self.has_properties && self.present & !allowed == 0
    }
}

impl Expander<'_, '_> {
    pub(super) fn gather<'j>(&mut self, context: &Arc<Context>, object: Value<'j>, keywords: &mut Keywords<'j>) {
        for (key, value) in object.members() {
            let may_mend =
                |_: &Keyword| self.script.improve(&KEYWORD_CASE, format_args!("\"{key}\" must be in lower case"));
            let Some(keyword) = context.keyword(key).or_else(|| Keyword::miscased(key).filter(may_mend)) else {
                keywords.has_properties = keywords.has_properties || is_property(context, key);
                continue;
            };
            let may_repeat = matches!(keyword, Keyword::Context | Keyword::Type | Keyword::Included | Keyword::Nest);
            if keywords.has(keyword) && !may_repeat {
                self.script.error("colliding keywords", key);
                if !key.starts_with('@') {
                    continue;
                }
            }
            keywords.present |= u32::from(keyword != Keyword::Nest) << keyword as u32;
            match keyword {
                Keyword::Id => keywords.id = Some(value),
                Keyword::Type => keywords.kind = Some(value),
                Keyword::Value => keywords.value = Some(value),
                Keyword::Direction => keywords.direction = Some(value),
                Keyword::List => keywords.list = Some(value),
                Keyword::Set => keywords.set = Some(value),
                Keyword::Language if value.kind() == Kind::String => keywords.language = Some(value),
                Keyword::Language => self.script.error("invalid language-tagged string", key),
                Keyword::Index if value.kind() != Kind::String => self.script.error("invalid @index value", key),
                Keyword::Nest => self.deeper(|this| this.gather_nests(context, (key, value), keywords)),
                _ => {}
            }
        }
    }

    fn gather_nests<'j>(&mut self, outer: &Arc<Context>, (key, nests): (&str, Value<'j>), keywords: &mut Keywords<'j>) {
        let mut context = Cow::Borrowed(outer);
        self.enter_scope(&mut context, outer.term(key), Scope::Property);
        for nest in nests.items() {
            if nest.kind() != Kind::Object
                || nest.members().any(|(key, _)| context.keyword(key) == Some(Keyword::Value))
            {
                self.script.error("invalid @nest value", key);
            } else {
                keywords.nests.push((Arc::clone(&context), nest));
                self.gather(&context, nest, keywords);
            }
        }
    }
}

fn is_property(context: &Context, key: &str) -> bool {
    match context.term(key) {
        Some(definition) => definition.meaning != Meaning::Nothing,
        None => key.contains(':') || context.namespace_of(key).is_some(),
    }
}
