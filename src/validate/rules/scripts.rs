//! The rule for JSON-LD, and the spelling of schema.org in it.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use super::BuiltIn;
use crate::extract::jsonld::{Broken, Refusal, Tape, is_loose_schema_org, is_script, mend, mendable_length, parse};
use crate::extract::limits::SCRIPT;
use crate::tree::{Attr, Syntax};
use crate::validate::Element;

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

/// The text of a JSON-LD script, if there is any and all of it is in the window.
fn json<'e>(element: &'e Element<'_>) -> Option<Cow<'e, str>> {
    let text = (is_script(element.node()) && element.node().is_whole()).then(|| element.text())?;
    Some(text).filter(|text| text.len() <= SCRIPT && !text.trim_ascii().is_empty())
}

/// Writes JSON so that the page can hold it. Characters that the script did not have may be beyond its encoding.
pub(super) fn set_json(element: &mut Element<'_>, json: &str) {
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

/// The strings after `"@context":` and `"@vocab":` that misspell schema.org, and where they lie in the text.
pub(super) fn misspelled_contexts(element: &Element<'_>) -> Vec<(Range<usize>, String)> {
    let Some(text) = json(element) else { return Vec::new() };
    let misspelling = |at: usize| {
        let (key, rest) =
            ["\"@context\"", "\"@vocab\""].iter().find_map(|key| Some((*key, text[at..].strip_prefix(key)?)))?;
        let rest = rest
            .trim_ascii_start()
            .strip_prefix(':')?
            .trim_start_matches(|c: char| c == '[' || c.is_ascii_whitespace());
        let literal = &rest[..rest.strip_prefix('"')?.find('"')? + 2];
        let url: String = serde_json::from_str(literal).ok()?;
        let start = text.len() - rest.len();
        is_loose_schema_org(&url, key == "\"@vocab\"").then(|| (start + 1..start + literal.len() - 1, url))
    };
    let found: Vec<_> = memchr::memmem::find_iter(text.as_bytes(), "\"@").filter_map(misspelling).collect();
    if found.is_empty() || parse(&mut Tape::default(), &text).is_ok() { found } else { Vec::new() }
}
