//! The rules for JSON-LD, and the strings in it that other rules look at.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use super::BuiltIn;
use crate::extract::jsonld::{
    Broken, MEDIA_TYPE, Refusal, Spelling, Tape, contextless_objects, is_loose_schema_org, media_type_spelling, mend,
    mendable_length, parse,
};

use crate::extract::schema;
use crate::tree::{Attr, Syntax, Tag};
use crate::validate::Element;
use crate::validate::inspection::CHECKED_SCRIPT;

pub(super) const SCRIPT_TYPE: BuiltIn = BuiltIn {
    name: "jsonld-script-type",
    summary: "a script's type that misspells application/ld+json",
    attributes: &[Attr::Type],
    check: |element| {
        let written = element.attribute("type").filter(|_| script_type(element) == Some(Spelling::Loose))?;
        Some(format!("type={written:?} should be {MEDIA_TYPE:?}"))
    },
    fix: Some(|element| element.set_attribute("type", MEDIA_TYPE)),
    ..BuiltIn::ERROR
};

pub(super) const BROKEN_JSON_LD: BuiltIn = BuiltIn {
    name: "broken-jsonld",
    summary: "a JSON-LD script that is not JSON",
    attributes: &[Attr::Type],
    check: |element| {
        let text = json(element)?;
        let refusal =
            parse(&mut Tape::default(), &text).err().filter(|refusal| matches!(refusal, Refusal::Syntax(_)))?;
        Some(Broken(&text, refusal).to_string())
    },
    fix: Some(|element| {
        let text = element.text();
        if let Some(mended) = (mendable_length(&text) == text.len()).then(|| mend(&text)).flatten() {
            set_json(element, &mended);
        }
    }),
    ..BuiltIn::ERROR
};

pub(super) const MISSING_CONTEXT: BuiltIn = BuiltIn {
    name: "missing-jsonld-context",
    summary: "a JSON-LD object of a schema.org type that has no @context",
    attributes: &[Attr::Type],
    check: |element| {
        contextless_objects(&json(element)?).first().map(|_| "an object of a schema.org type has no @context".into())
    },
    fix: Some(|element| {
        let entry = |at: usize| (at + 1..at + 1, format!("\"@context\":\"{}\",", schema::NAMESPACE));
        replace_strings(element, contextless_objects(&element.text()).into_iter().map(entry).collect());
    }),
    ..BuiltIn::ERROR
};

fn script_type(element: &Element<'_>) -> Option<Spelling> {
    element.node().is(Tag::Script).then(|| media_type_spelling(element.attribute("type")?))?
}

/// The text of a JSON-LD script, if there is any and all of it is in the window.
fn json<'e>(element: &'e Element<'_>) -> Option<Cow<'e, str>> {
    let text = (script_type(element) == Some(Spelling::Exact) && element.node().is_whole()).then(|| element.text())?;
    Some(text).filter(|text| text.len() <= CHECKED_SCRIPT && !text.trim_ascii().is_empty())
}

/// Writes JSON so that the page can hold it. Characters that the script did not have may be beyond its encoding.
fn set_json(element: &mut Element<'_>, json: &str) {
    let is_xml = element.node().window().page().syntax == Syntax::Xml;
    let old: hashbrown::HashSet<char> =
        element.node().text_pieces().flat_map(str::chars).filter(|c| !c.is_ascii()).collect();
    let mut markup = String::with_capacity(json.len());
    for character in json.chars() {
        let is_safe = match character {
            '<' | '>' | '&' => !is_xml,
            char::REPLACEMENT_CHARACTER => false,
            _ => character.is_ascii() || (!is_xml && old.contains(&character)),
        };
        if is_safe {
            markup.push(character);
        } else {
            for unit in character.encode_utf16(&mut [0; 2]) {
                write!(markup, "\\u{unit:04x}").expect("a string takes any text");
            }
        }
    }
    element.set_content(&markup);
}

/// A stretch of text, and its value or replacement.
pub(super) type Found = (Range<usize>, String);

/// The strings of `"@context"` and `"@vocab"` that misspell schema.org.
pub(super) fn misspelled_contexts(element: &Element<'_>) -> Vec<Found> {
    let Some(text) = json(element) else { return Vec::new() };
    find_strings(
        &text,
        |key| matches!(key, "@context" | "@vocab"),
        |key, url| is_loose_schema_org(url, key == "@vocab"),
    )
}

/// The strings that are to be IRIs, by `"@id"` or by schema.org's context, and for which `is_bad` holds.
pub(super) fn bad_links(element: &Element<'_>, is_bad: impl Fn(&str) -> bool) -> Vec<Found> {
    let Some(text) = json(element) else { return Vec::new() };
    let names_schema_org = text.contains("schema.org");
    let is_link = |key: &str| key == "@id" || (names_schema_org && schema::is_link_term(key));
    find_strings(&text, is_link, |key, value| {
        !value.starts_with(['_', '@']) && !schema::is_url_template(key, value) && is_bad(value)
    })
}

/// The wanted strings, decoded, among the values of the wanted keys. Invalid JSON has none.
fn find_strings(text: &str, wants_key: impl Fn(&str) -> bool, wants: impl Fn(&str, &str) -> bool) -> Vec<Found> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    let (mut found, mut key, mut outer_keys) = (Vec::new(), None, Vec::new());
    while let Some(skipped) = bytes.get(at..).and_then(|rest| memchr::memchr3(b'"', b'{', b'}', rest)) {
        at += skipped + 1;
        match bytes[at - 1] {
            b'{' => outer_keys.push(key.take()),
            b'}' => key = outer_keys.pop().flatten(),
            _ => {
                let Some(end) = string_end(bytes, at) else { break };
                if text[end + 1..].trim_ascii_start().starts_with(':') {
                    key = Some(&text[at..end]).filter(|key| wants_key(key));
                } else if let Some(key) = key
                    && let Ok(value) = serde_json::from_str::<String>(&text[at - 1..=end])
                    && wants(key, &value)
                {
                    found.push((at..end, value));
                }
                at = end + 1;
            }
        }
    }
    if found.is_empty() || parse(&mut Tape::default(), text).is_ok() { found } else { Vec::new() }
}

fn string_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at);
        }
        at += 2;
    }
}

/// Replaces stretches of a script, such as the content of strings. Nothing is escaped.
pub(super) fn replace_strings(element: &mut Element<'_>, strings: Vec<Found>) {
    if let Some(json) = Some(strings).filter(|it| !it.is_empty()).and_then(|it| replaced(&element.text(), it)) {
        set_json(element, &json);
    }
}

/// `None` if there is nothing to replace.
pub(super) fn replaced(text: &str, replacements: Vec<Found>) -> Option<String> {
    let (mut result, mut copied) = (String::new(), 0);
    for (span, new) in &replacements {
        result.extend([&text[copied..span.start], new]);
        copied = span.end;
    }
    (!replacements.is_empty()).then(|| result + &text[copied..])
}
