//! The IRIs of tags and attributes. Different names always get different IRIs, and each is valid.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::iri;
use crate::rdf::vocabulary::PREFIXES;

/// The properties that describe the tree. No attribute may pass for one.
pub(super) const PROPERTIES: [&str; 7] =
    ["parent", "children", "children_position", "children_level", "children_count", "text", "text_content"];
/// The type of comments. No element may pass for one.
pub(super) const COMMENT: &str = "comment";

/// The start of every IRI of the vocabulary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Namespace(Arc<str>);

impl Namespace {
    /// A term of the vocabulary itself.
    pub(super) fn term(&self, name: &str) -> String {
        format!("{self}{name}")
    }

    /// The IRI for a name from a page, which gets `@` in front if it is `reserved`.
    pub(super) fn name(&self, name: &str, reserved: &[&str]) -> String {
        let mut iri = self.to_string();
        // `@text` must then make way in turn, and so on.
        if reserved.contains(&name.trim_start_matches('@')) {
            iri.push('@');
        }
        for character in name.chars() {
            let is_legal = match character {
                _ if character.is_ascii() => {
                    character.is_ascii_alphanumeric() || "-._~!$&'()*+,;=:@".contains(character)
                }
                _ => character.is_alphanumeric() && character <= '\u{D7FF}',
            };
            if is_legal {
                iri.push(character);
            } else {
                iri.extend(character.encode_utf8(&mut [0; 4]).bytes().map(|byte| format!("%{byte:02X}")));
            }
        }
        iri
    }
}

impl Default for Namespace {
    fn default() -> Self {
        let (_, iri) = PREFIXES.iter().find(|(prefix, _)| *prefix == "html").expect("html: is predeclared");
        Self((*iri).into())
    }
}

impl FromStr for Namespace {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // Names must not run on into a host or a port.
        if iri::is_valid(text) && iri::is_valid(&format!("{text}a:b@c:d@e")) {
            Ok(Self(text.into()))
        } else {
            Err("expected an absolute IRI that a name can follow, such as http://example.org/dom#")
        }
    }
}

impl fmt::Display for Namespace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
