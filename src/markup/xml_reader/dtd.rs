//! References, and what the internal subset declares: entities and attribute defaults.

use std::rc::Rc;

use hashbrown::HashMap;

use super::Fault;
use crate::soup::named_reference;
use crate::tree::limits;

/// How deep entities may refer to entities.
const NESTING: usize = 16;
/// What one reference or start tag may expand to.
const TOKEN_EXPANSION: u64 = 1 << 20;
/// Charged for each expansion, so that empty entities are not free.
const EXPANSION_COST: usize = 16;
/// The words and literals in all declarations.
const WORDS: usize = 200_000;

type Defaults = Rc<Vec<(String, String)>>;

#[derive(Default)]
pub(super) struct Dtd {
    /// The replacement text of each general entity; `None` if it is external.
    entities: HashMap<String, Option<Rc<str>>>,
    /// The same for parameter entities.
    parameters: HashMap<String, Option<Rc<str>>>,
    defaults: HashMap<String, Defaults>,
    /// An external subset is not read, but is taken to declare HTML's entities, as XHTML's and RSS's do.
    has_external_subset: bool,
    expanded: u64,
    expanded_before_token: u64,
    consumed: u64,
}

impl Dtd {
    /// Reads what follows the identifiers in a doctype.
    pub(super) fn read(&mut self, text: &str, has_external_subset: bool) -> Result<(), Fault> {
        self.has_external_subset = has_external_subset;
        if text.is_empty() {
            return Ok(());
        }
        let subset = text.trim_ascii_end().strip_prefix('[').and_then(|text| text.strip_suffix(']'));
        self.read_declarations(subset.ok_or("a bad doctype")?, 0, &mut { WORDS })
    }

    fn read_declarations(&mut self, mut rest: &str, nesting: usize, room: &mut usize) -> Result<(), Fault> {
        loop {
            rest = rest.trim_ascii_start();
            let after = |end| rest.split_once(end).map(|(_, after)| after);
            rest = match rest.as_bytes() {
                [] => return Ok(()),
                [b'<', b'!', b'-', b'-', ..] => after("-->"),
                [b'<', b'?', ..] => after("?>"),
                [b'%', ..] => {
                    let name = rest[1..].split(';').next().unwrap_or_default();
                    match self.parameters.get(name).cloned().flatten() {
                        Some(replacement) => {
                            self.enter(name, &replacement, nesting)?;
                            self.read_declarations(&replacement, nesting + 1, room)?;
                        }
                        None => self.has_external_subset = true,
                    }
                    after(";")
                }
                [b'<', b'!', ..] => {
                    words(&rest[2..], room).and_then(|(words, after)| self.declare(&words).and(Some(after)))
                }
                _ => None,
            }
            .ok_or(match *room {
                0 => "doctype-limit: the doctype declares too much",
                _ => "a bad declaration in the doctype",
            })?;
        }
    }

    fn declare(&mut self, words: &[&str]) -> Option<()> {
        match words {
            ["ELEMENT" | "NOTATION", ..] => {}
            ["ENTITY", "%", name, definition, ..] | ["ENTITY", name, definition, ..] => {
                let replacement = unquoted(definition).map(|literal| decode_character_references(literal).into());
                let entities = if words[1] == "%" { &mut self.parameters } else { &mut self.entities };
                entities.entry_ref(*name).or_insert(replacement);
            }
            ["ATTLIST", element, definitions @ ..] => {
                let mut name = None;
                for word in definitions {
                    match (name, unquoted(word)) {
                        (None, _) => name = Some(*word),
                        (Some(attribute), Some(value)) => {
                            Rc::make_mut(self.defaults.entry_ref(*element).or_default())
                                .push((attribute.into(), value.into()));
                            name = None;
                        }
                        _ if matches!(*word, "#REQUIRED" | "#IMPLIED") => name = None,
                        _ => {}
                    }
                }
            }
            _ => return None,
        }
        Some(())
    }

    #[inline]
    pub(super) fn defaults(&self, element: &str) -> Option<Defaults> {
        if self.defaults.is_empty() { None } else { self.defaults.get(element).cloned() }
    }

    #[inline]
    pub(super) fn start_token(&mut self, consumed: u64) {
        (self.consumed, self.expanded_before_token) = (consumed, self.expanded);
    }

    /// Counts bytes that the doctype adds to the page.
    pub(super) fn charge(&mut self, bytes: usize) -> Result<(), Fault> {
        self.expanded += (bytes + EXPANSION_COST) as u64;
        if self.expanded - self.expanded_before_token > TOKEN_EXPANSION
            || !limits::allows_expansion(self.expanded, self.consumed)
        {
            return Err("expansion-limit: entities expand to far more than the document".into());
        }
        Ok(())
    }

    /// Checks the limits before the replacement text of an entity is read.
    fn enter(&mut self, name: &str, replacement: &str, nesting: usize) -> Result<(), Fault> {
        if nesting >= NESTING {
            return Err(format!("expansion-limit: the entity {name} nests over {NESTING} deep").into());
        }
        self.charge(replacement.len())
    }

    /// Appends the characters that `&name;` stands for, or returns replacement text that must be parsed.
    pub(super) fn resolve(&mut self, name: &str, nesting: usize, out: &mut String) -> Result<Option<Rc<str>>, Fault> {
        if let Some(text) = quick_xml::escape::resolve_xml_entity(name) {
            out.push_str(text);
        } else if name.starts_with('#') {
            out.push(character_reference(name).ok_or_else(|| format!("&{name}; is not a character"))?);
        } else if let Some(entity) = self.entities.get(name) {
            let replacement = entity.clone().ok_or_else(|| format!("the external entity {name} is not loaded"))?;
            self.enter(name, &replacement, nesting)?;
            return Ok(Some(replacement));
        } else {
            let characters = named_reference(name).filter(|_| self.has_external_subset);
            out.extend(characters.ok_or_else(|| format!("the entity {name} is not declared"))?);
        }
        Ok(None)
    }

    /// Attribute-value normalisation (XML §3.3.3).
    pub(super) fn normalise(&mut self, mut raw: &str, nesting: usize, out: &mut String) -> Result<(), Fault> {
        while let Some(at) = raw.bytes().position(|byte| matches!(byte, b'&' | b'<' | b'\t' | b'\n' | b'\r')) {
            out.push_str(&raw[..at]);
            let special = raw.as_bytes()[at];
            raw = &raw[at + 1..];
            match special {
                b'<' => return Err("an attribute value holds <".into()),
                b'&' => {
                    let name;
                    (name, raw) = raw.split_once(';').ok_or("an attribute value holds a bare &")?;
                    if let Some(replacement) = self.resolve(name, nesting, out)? {
                        self.normalise(&replacement, nesting + 1, out)?;
                    }
                }
                _ => out.push(' '),
            }
        }
        out.push_str(raw);
        Ok(())
    }
}

/// The words and quoted literals of a declaration, if there is `room` for them, and the text after its `>`.
fn words<'t>(mut text: &'t str, room: &mut usize) -> Option<(Vec<&'t str>, &'t str)> {
    let mut words = Vec::new();
    loop {
        text = text.trim_ascii_start();
        let length = match text.chars().next()? {
            '>' => return Some((words, &text[1..])),
            quote @ ('"' | '\'') => text[1..].find(quote)? + 2,
            _ => text.find(|c: char| c.is_ascii_whitespace() || matches!(c, '>' | '"' | '\''))?,
        };
        *room = room.checked_sub(1)?;
        words.push(&text[..length]);
        text = &text[length..];
    }
}

fn unquoted(word: &str) -> Option<&str> {
    word.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])
}

fn character_reference(name: &str) -> Option<char> {
    quick_xml::events::BytesRef::new(name).resolve_char_ref().ok()?
}

/// In an entity's value these are decoded at once, and all other references when it is used.
fn decode_character_references(literal: &str) -> String {
    let mut parts = literal.split('&');
    let mut decoded = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (first, rest) = part
            .split_once(';')
            .and_then(|(name, rest)| Some((character_reference(name)?, rest)))
            .unwrap_or(('&', part));
        decoded.push(first);
        decoded.push_str(rest);
    }
    decoded
}
