//! The `rels` and `rel-urls` of microformats2 JSON.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::limits;
use super::values::absolute;
use crate::extract::Emitter;
use crate::tree::{Attr, Node};

/// What keeping a string costs beyond its bytes, roughly.
const OVERHEAD: usize = 96;
const ATTRIBUTES: [Attr; 4] = [Attr::Hreflang, Attr::Media, Attr::Title, Attr::Type];

/// The links of one page, up to [`limits::JSON`].
#[derive(Default)]
pub(super) struct Rels {
    /// For each `rel` value, indexes into `targets` in document order.
    rels: BTreeMap<String, Vec<usize>>,
    targets: Vec<Target>,
    indexes: HashMap<String, usize>,
    size: usize,
}

#[derive(Default)]
struct Target {
    url: String,
    rels: BTreeSet<String>,
    /// The first value of each of [`ATTRIBUTES`], and the first text.
    details: Vec<(&'static str, String)>,
}

impl Rels {
    pub(super) fn add(&mut self, element: Node<'_>, rel: &str, href: &str, out: &mut Emitter<'_>) {
        if rel.trim_ascii().is_empty() || self.size > limits::JSON {
            return;
        }
        let buffer = &mut String::new();
        let Some(url) = absolute(href, buffer, out) else { return };
        let index = *self.indexes.entry_ref(url).or_insert_with(|| {
            self.size += 2 * url.len() + 4 * OVERHEAD;
            self.targets.push(Target { url: url.to_owned(), ..Target::default() });
            self.targets.len() - 1
        });
        let target = &mut self.targets[index];
        for token in rel.split_ascii_whitespace() {
            if self.size <= limits::JSON && target.rels.insert(token.to_owned()) {
                self.size += url.len() + 2 * token.len() + OVERHEAD;
                self.rels.entry(token.to_owned()).or_default().push(index);
            }
        }
        let has = |target: &Target, name| target.details.iter().any(|(known, _)| *known == name);
        let mut text = String::new();
        let has_text = !has(target, "text") && out.text(element, &mut text) && !text.is_empty();
        let attributes = ATTRIBUTES.into_iter().filter_map(|name| Some((name.name(), element.attribute(name)?)));
        for (name, value) in attributes.chain(has_text.then_some(("text", &*text))) {
            if !has(target, name) {
                self.size += escaped_length(value) + OVERHEAD;
                target.details.extend((self.size <= limits::JSON).then(|| (name, value.to_owned())));
            }
        }
        if self.size > limits::JSON {
            out.report.note(
                &limits::ITEM_SIZE_LIMIT,
                element,
                "the page has too many links for JSON; further ones were dropped",
            );
        }
    }

    /// Appends `"rels":{…},"rel-urls":{…}`.
    pub(super) fn write(&self, json: &mut Vec<u8>) {
        json.extend(br#""rels":{"#);
        for (position, (rel, indexes)) in self.rels.iter().enumerate() {
            json.extend((position > 0).then_some(b','));
            push_string(rel, json);
            json.push(b':');
            push_array(indexes.iter().map(|&index| &*self.targets[index].url), json);
        }
        json.extend(br#"},"rel-urls":{"#);
        for (position, target) in self.targets.iter().enumerate() {
            json.extend((position > 0).then_some(b','));
            push_string(&target.url, json);
            json.extend(br#":{"rels":"#);
            push_array(target.rels.iter().map(String::as_str), json);
            for (name, value) in &target.details {
                json.push(b',');
                push_string(name, json);
                json.push(b':');
                push_string(value, json);
            }
            json.push(b'}');
        }
        json.push(b'}');
    }
}

/// At least the length of `text` in JSON.
pub(super) fn escaped_length(text: &str) -> usize {
    let extra = |byte| match byte {
        b'"' | b'\\' | b'\n' | b'\t' => 1,
        ..b' ' => 5,
        _ => 0,
    };
    text.len() + text.bytes().map(extra).sum::<usize>()
}

pub(super) fn push_string(text: &str, json: &mut Vec<u8>) {
    serde_json::to_writer(json, text).expect("a vector takes all");
}

pub(super) fn push_array<'t>(texts: impl IntoIterator<Item = &'t str>, json: &mut Vec<u8>) {
    json.push(b'[');
    for (index, text) in texts.into_iter().enumerate() {
        json.extend((index > 0).then_some(b','));
        push_string(text, json);
    }
    json.push(b']');
}
