//! The second pass: copies the page, and splices the edits into its tags.
//!
//! lol_html says where each name and value lies. Only those bytes are replaced, since writing the
//! tag anew would change the white space between its attributes.

use std::fmt::Write as _;
use std::io::{self, Read, Write};
use std::ops::Range;

use encoding_rs::Encoding;

use super::edits::{Batch, Edit, Edits};
use super::source::Source;
use super::tag::{self, AttributeParts, TagParts};
use crate::report::{Class, Kind, Position, Report};
use crate::tree::limits::{TOKEN, WINDOW};

static UNAPPLIED: Kind = Kind::new(Class::Skip, "unapplied-fix");

type Splice = (Range<usize>, String);

pub(super) fn apply(
    edits: Edits,
    input: &mut dyn Read,
    encoding: &'static Encoding,
    out: &mut dyn Write,
    report: &mut Report,
) -> io::Result<()> {
    let (mut edits, mut source) = (edits.sorted()?, Source::new(input, encoding, out));
    while let Some(batch) = edits.next()? {
        let splices = if source.seek(batch.place)? { plan(&batch, &mut source)? } else { None };
        let (splices, is_complete) = splices.unwrap_or_default();
        splices.into_iter().try_for_each(|(span, text)| source.replace(span, &text))?;
        if !is_complete {
            let message = "the element, or its attribute, comes from another tag than the one here";
            report.note(&UNAPPLIED, Position::LineColumn(batch.place.0, batch.place.1), message);
        }
    }
    source.finish()
}

/// The splices for the tag at the source's cursor, and whether they make all of the edits.
fn plan(batch: &Batch, source: &mut Source<'_>) -> io::Result<Option<(Vec<Splice>, bool)>> {
    let wants_content = batch.edits.iter().any(|edit| matches!(edit, Edit::Content(_)));
    let mut length = 1024;
    let (outline, parts) = loop {
        let outline = source.outline(length)?;
        let is_all = outline.len() < length;
        match tag::find(&outline, wants_content) {
            Some(parts) if !wants_content || parts.content_end.is_some() || is_all => break (outline, Some(parts)),
            _ if is_all || length > TOKEN.max(WINDOW) || !outline[1].is_ascii_alphabetic() => break (outline, None),
            _ => length = (4 * length).min(TOKEN.max(WINDOW) + 1),
        }
    };
    let writer = Splicer { outline: &outline, is_unicode: source.is_unicode() };
    let is_own = |name: &str| {
        name.eq_ignore_ascii_case(&batch.element)
            || !batch.element.is_ascii()
            || (name, &*batch.element) == ("image", "img")
    };
    Ok(match parts {
        Some(parts) if is_own(&parts.name) => Some(writer.splices(&parts, &batch.edits)),
        _ if matches!(&*batch.element, "html" | "body") => writer.new_tag(batch),
        _ => None,
    })
}

struct Splicer<'a> {
    outline: &'a [u8],
    is_unicode: bool,
}

impl Splicer<'_> {
    /// The start tag of an element that was only implied here. Its attributes override those of a later tag.
    fn new_tag(&self, batch: &Batch) -> Option<(Vec<Splice>, bool)> {
        let attribute =
            |edit: &Edit| if let Edit::Set(name, value) = edit { Some(self.attribute(name, value)) } else { None };
        let attributes: Vec<_> = batch.edits.iter().filter_map(attribute).collect();
        let tag = format!("<{}{}>", batch.element, attributes.concat());
        (!attributes.is_empty()).then(|| (vec![(0..0, tag)], attributes.len() == batch.edits.len()))
    }

    fn splices(&self, tag: &TagParts, edits: &[Edit]) -> (Vec<Splice>, bool) {
        let (mut splices, mut is_complete) = (Vec::new(), true);
        for edit in edits {
            // A repeated attribute would take over from the first, so it shares its fate.
            let named =
                |name: &str| tag.attributes.iter().filter(|it| it.name.eq_ignore_ascii_case(name)).collect::<Vec<_>>();
            match edit {
                Edit::Rename(name, _) | Edit::Remove(name) if named(name).is_empty() => is_complete = false,
                Edit::Rename(name, new_name) => {
                    splices.extend(named(name).iter().map(|it| (it.name_span.clone(), new_name.clone())));
                }
                Edit::Remove(name) => splices.extend(named(name).iter().map(|it| (self.with_space(it), String::new()))),
                Edit::Set(name, value) => splices.push(match named(name).first() {
                    Some(attribute) => self.set_value(attribute, value),
                    None => (self.after_attributes(tag)..self.after_attributes(tag), self.attribute(name, value)),
                }),
                Edit::Content(markup) => {
                    let span = tag.end..tag.content_end.unwrap_or(self.outline.len());
                    splices.push((span.clone(), self.with_line_ends_of(span, markup)));
                }
            }
        }
        splices.sort_by_key(|(span, _)| (span.start, span.end));
        (splices, is_complete)
    }

    fn quote(&self, attribute: &AttributeParts) -> Option<char> {
        Some(char::from(self.outline[attribute.value_span.as_ref()?.start - 1]))
            .filter(|quote| matches!(quote, '"' | '\''))
    }

    /// The offset after an attribute, and after its `=` if it has no value.
    fn end(&self, attribute: &AttributeParts) -> usize {
        let after_name = &self.outline[attribute.name_span.end..];
        match (&attribute.value_span, after_name.trim_ascii_start()) {
            (Some(value), _) => value.end + usize::from(self.quote(attribute).is_some()),
            (None, [b'=', rest @ ..]) => self.outline.len() - rest.len(),
            (None, _) => attribute.name_span.end,
        }
    }

    /// An attribute with the white space before it, if more white space or the end of the tag follows.
    fn with_space(&self, attribute: &AttributeParts) -> Range<usize> {
        let end = self.end(attribute);
        let is_apart = self.outline[end].is_ascii_whitespace() || self.outline[end] == b'>';
        let before = &self.outline[..attribute.name_span.start];
        (if is_apart { before.trim_ascii_end() } else { before }).len()..end
    }

    /// Where an attribute can be added. After a dangling `=` it would become the value.
    fn after_attributes(&self, tag: &TagParts) -> usize {
        let ends = tag.attributes.iter().map(|attribute| (attribute, self.end(attribute)));
        let is_complete = |(it, end): &(&AttributeParts, usize)| {
            *end == it.name_span.end
                || self.quote(it).is_some()
                || it.value_span.as_ref().is_some_and(|value| !value.is_empty())
        };
        let name_end =
            || self.outline.iter().position(|byte| byte.is_ascii_whitespace() || b"/>".contains(byte)).unwrap_or(1);
        ends.rev().find(is_complete).map_or_else(name_end, |(_, end)| end)
    }

    fn set_value(&self, attribute: &AttributeParts, value: &str) -> Splice {
        match (&attribute.value_span, self.quote(attribute)) {
            (Some(span), Some(quote)) => {
                (span.clone(), self.with_line_ends_of(span.clone(), &self.escaped(value, quote)))
            }
            _ => (attribute.name_span.end..self.end(attribute), format!("=\"{}\"", self.escaped(value, '"'))),
        }
    }

    fn attribute(&self, name: &str, value: &str) -> String {
        format!(" {name}=\"{}\"", self.escaped(value, '"'))
    }

    /// In a page that is not Unicode, a new byte could also change the guess at its encoding.
    fn escaped(&self, value: &str, quote: char) -> String {
        let mut escaped = String::with_capacity(value.len());
        for character in value.chars() {
            match character {
                '&' => escaped.push_str("&amp;"),
                '<' => escaped.push_str("&lt;"),
                _ if character == quote || character == '\r' || !(character.is_ascii() || self.is_unicode) => {
                    write!(escaped, "&#{};", u32::from(character)).expect("a string takes any text");
                }
                _ => escaped.push(character),
            }
        }
        escaped
    }

    fn with_line_ends_of(&self, span: Range<usize>, text: &str) -> String {
        let old = &self.outline[span];
        match memchr::memchr(b'\r', old) {
            Some(at) => text.replace('\n', if old.get(at + 1) == Some(&b'\n') { "\r\n" } else { "\r" }),
            None => text.to_owned(),
        }
    }
}
