//! Recognises JSON-LD that does not say rightly what it is.

use super::json::{Kind, Tape, Value};
use super::schema_org::Spelling;
use crate::extract::schema;
use crate::tree::{Attr, Node, Tag};

pub(crate) const MEDIA_TYPE: &str = "application/ld+json";

/// The letters of the media types that can only mean JSON-LD's.
const MISTAKEN: [&str; 6] = ["applicationldjson", "applicationjsonld", "textldjson", "textjsonld", "ldjson", "jsonld"];

/// Whether `element` is a script whose `type` is JSON-LD's.
#[inline]
pub(crate) fn is_script(element: Node<'_>) -> bool {
    script_type(element) == Some(Spelling::Exact)
}

#[inline]
pub(super) fn script_type(element: Node<'_>) -> Option<Spelling> {
    element.is(Tag::Script).then(|| media_type_spelling(element.attribute(Attr::Type)?))?
}

/// `None` unless a script's `type` means JSON-LD. Any letter case and any parameters are exact.
pub(crate) fn media_type_spelling(value: &str) -> Option<Spelling> {
    if value == MEDIA_TYPE {
        return Some(Spelling::Exact);
    }
    if !value.bytes().any(|byte| byte | 0x20 == b'd') {
        return None;
    }
    let essence = value.split(';').next().unwrap_or_default().trim_ascii();
    if essence.eq_ignore_ascii_case(MEDIA_TYPE) {
        return Some(Spelling::Exact);
    }
    let is_meant = |name: &&str| {
        let mut letters = essence.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
        letters.by_ref().take(name.len()).eq(name.bytes()) && letters.zip("charset".bytes()).all(|(a, b)| a == b)
    };
    MISTAKEN.iter().any(is_meant).then_some(Spelling::Loose)
}

pub(super) fn has_context(value: Value<'_>) -> bool {
    value.kind() == Kind::Object && value.members().any(|(key, _)| key == "@context")
}

/// Whether `value` is an object without `@context` whose type is the bare name of a class of schema.org.
pub(super) fn lacks_context(value: Value<'_>) -> bool {
    let is_class = |name: &str| name.starts_with(|c: char| c.is_ascii_uppercase()) && schema::is_plain_term(name);
    let names_class = |(key, types): (&str, Value<'_>)| {
        (key == "type" || key.eq_ignore_ascii_case("@type")) && types.items().filter_map(Value::as_str).any(is_class)
    };
    value.kind() == Kind::Object && !has_context(value) && value.members().any(names_class)
}

/// Where the top-level objects of a script start that [lack their context](lacks_context).
pub(crate) fn contextless_objects(text: &str) -> Vec<usize> {
    let (mut tape, mut offsets) = (Tape::default(), Vec::new());
    if tape.parse(text).is_ok() {
        for object in tape.root(text).value().items().filter(|&it| it.kind() == Kind::Object && !has_context(it)) {
            let graph = object.members().filter(|(key, _)| *key == "@graph").flat_map(|(_, nodes)| nodes.items());
            match lacks_context(object) {
                true => offsets.push(object.offset()),
                false => offsets.extend(graph.filter(|&node| lacks_context(node)).map(Value::offset)),
            }
        }
    }
    offsets
}
