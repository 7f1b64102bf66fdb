//! Reads a property's value from its element.

use super::classes::{Formats, Roots, class_of, modern_property};
use super::dates::Assembly;
use super::format::{Dialect, Kind};
use super::{implied, includes};
use crate::extract::Emitter;
use crate::extract::emitter::SMALL;
use crate::iri;
use crate::report::Position;
use crate::tree::{Attr, Event, Node, Tag};

/// A property's value. A URL is as it was written.
#[derive(Clone, Default)]
pub(super) struct Value {
    pub(super) text: String,
    /// Whether the text comes from an attribute that holds URLs.
    pub(super) is_reference: bool,
    /// The `alt` of an image that gave a URL.
    pub(super) alt: Option<String>,
}

impl Value {
    pub(super) fn clear(&mut self) {
        self.text.clear();
        (self.is_reference, self.alt) = (false, None);
    }
}

/// What an image adds to the text around it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Images {
    Nothing,
    Alt,
    AltOrUrl,
}

/// Reads the values of one item. Each method returns `None` if the page has used up its allowance.
#[derive(Clone, Copy)]
pub(super) struct Reader {
    pub(super) dialect: Dialect,
    /// The item's formats if it is a classic one.
    pub(super) classic: Formats,
}

impl Reader {
    pub(super) fn read(self, kind: Kind, element: Node<'_>, value: &mut Value, out: &mut Emitter<'_>) -> Option<()> {
        value.clear();
        if kind == Kind::Url
            && let Some(reference) = reference_of(element)
        {
            value.is_reference = true;
            if let Some(alt) = element.attribute(Attr::Alt).filter(|_| element.is(Tag::Img))
                && self.dialect == Dialect::Canonical
                && self.classic.is_empty()
            {
                append(value.alt.insert(String::new()), alt, out)?;
            }
            return append(&mut value.text, reference, out);
        }
        let has_value_class = match kind {
            Kind::Plain | Kind::Url => self.join_value_classes(element, &mut value.text, out)?,
            Kind::Date => self.assemble_date(element, &mut value.text, out)?,
            Kind::Embedded | Kind::ImpliedName => false,
        };
        if has_value_class { Some(()) } else { self.read_whole(kind, element, &mut value.text, out) }
    }

    /// The value without the value-class pattern, and without the attributes that hold URLs.
    pub(super) fn read_whole(
        self,
        kind: Kind,
        element: Node<'_>,
        text: &mut String,
        out: &mut Emitter<'_>,
    ) -> Option<()> {
        let stated = match (kind, element.tag()) {
            (Kind::Embedded, _) => None,
            (Kind::ImpliedName, _) => implied::name(element).map(str::trim_ascii),
            (_, Tag::Abbr) | (Kind::Plain, Tag::Link) => element.attribute(Attr::Title),
            (_, Tag::Data | Tag::Input) => element.attribute(Attr::Value),
            (Kind::Plain, Tag::Img | Tag::Area) => element.attribute(Attr::Alt),
            (Kind::Date, Tag::Time | Tag::Ins | Tag::Del) => element.attribute(Attr::Datetime),
            _ => None,
        };
        if let Some(stated) = stated {
            return append(text, stated, out);
        }
        // The classic formats never took an image for text; it still stands in where there is none.
        let is_text_only = self.dialect == Dialect::Rdf && !self.classic.is_empty();
        let images = match kind {
            Kind::Plain | Kind::Embedded if !is_text_only => Images::AltOrUrl,
            Kind::ImpliedName => Images::Alt,
            _ => Images::Nothing,
        };
        self.text(element, images, text, out)?;
        if is_text_only && text.trim_ascii().is_empty() && !element.is_empty() && kind != Kind::Url {
            self.text(element, Images::Alt, text, out)?;
        }
        trim_in_place(text);
        Some(())
    }

    /// Appends the text below `element`, without scripts and styles, and with what it includes.
    pub(super) fn text(
        self,
        element: Node<'_>,
        images: Images,
        text: &mut String,
        out: &mut Emitter<'_>,
    ) -> Option<()> {
        let is_classic = !self.classic.is_empty();
        append_text(element, images, is_classic, text, out)?;
        if is_classic && includes::referenced_ids(element).next().is_some() {
            for target in includes::referenced_ids(element).filter_map(|id| includes::peek(element, id)) {
                append_included(target, images, text, out)?;
            }
        }
        Some(())
    }

    /// Says whether there are `value` elements, and appends their values.
    fn join_value_classes(self, element: Node<'_>, text: &mut String, out: &mut Emitter<'_>) -> Option<bool> {
        let mut is_found = false;
        self.for_value_classes(element, out, |part, is_title, out| {
            is_found = true;
            self.append_part(part, is_title, Kind::Plain, text, out)
        })?;
        Some(is_found)
    }

    /// Says whether the `value` elements make a date or a time, and appends it.
    fn assemble_date(self, element: Node<'_>, text: &mut String, out: &mut Emitter<'_>) -> Option<bool> {
        let (mut assembly, mut has_title) = (Assembly::default(), false);
        self.for_value_classes(element, out, |part, is_title, out| {
            let start = text.len();
            self.append_part(part, is_title, Kind::Date, text, out)?;
            assembly.add(&text[start..]);
            has_title |= is_title;
            Some(())
        })?;
        let length = text.len();
        if assembly.finish(text) {
            text.drain(..length);
        } else if !has_title && self.dialect == Dialect::Canonical {
            // A title is written for machines, so it stands even if it is a duration or a month.
            text.clear();
        }
        Some(!text.is_empty())
    }

    fn append_part(
        self,
        part: Node<'_>,
        is_title: bool,
        kind: Kind,
        text: &mut String,
        out: &mut Emitter<'_>,
    ) -> Option<()> {
        let stated = match part.tag() {
            _ if is_title => part.attribute(Attr::Title).or(Some("")),
            Tag::Img | Tag::Area => part.attribute(Attr::Alt),
            Tag::Data => part.attribute(Attr::Value),
            Tag::Abbr => part.attribute(Attr::Title),
            Tag::Time | Tag::Ins | Tag::Del if kind == Kind::Date => part.attribute(Attr::Datetime),
            _ => None,
        };
        match stated {
            Some(stated) => append(text, stated, out),
            None => append_text(part, Images::Nothing, false, text, out),
        }
    }

    /// Visits the `value` and `value-title` elements that belong to `element` and to nothing nested in it.
    fn for_value_classes(
        self,
        element: Node<'_>,
        out: &mut Emitter<'_>,
        mut visit: impl FnMut(Node<'_>, bool, &mut Emitter<'_>) -> Option<()>,
    ) -> Option<()> {
        let mut events = element.inner_events();
        while let Some(event) = events.next() {
            let Event::Enter(node) = event else { continue };
            let class = class_of(node);
            if class.is_empty() || node.is(Tag::Template) {
                continue;
            }
            out.afford(class.len()).then_some(())?;
            let has = |name| class.split_ascii_whitespace().any(|token| token == name);
            if class.contains("value") && (has("value") || has("value-title")) {
                visit(node, has("value-title"), out)?;
                events.skip_children();
            } else if self.starts_something(class) {
                events.skip_children();
            }
        }
        Some(())
    }

    /// Whether an element of this class is an item or a property.
    fn starts_something(self, class: &str) -> bool {
        let is_property = |token| match self.classic.is_empty() {
            true => modern_property(token, self.dialect).is_some(),
            false => self.classic.iter().any(|format| format.field_with_class(token, self.dialect).is_some()),
        };
        class.split_ascii_whitespace().any(is_property) || !Roots::of(class, self.dialect).is_empty()
    }
}

/// The URL that an element states in an attribute.
pub(super) fn reference_of(element: Node<'_>) -> Option<&str> {
    match element.tag() {
        Tag::A | Tag::Area | Tag::Link => element.attribute(Attr::Href),
        Tag::Img | Tag::Audio | Tag::Source | Tag::Iframe => element.attribute(Attr::Src),
        Tag::Video => element.attribute(Attr::Src).or_else(|| element.attribute(Attr::Poster)),
        Tag::Object => element.attribute(Attr::Data),
        _ => None,
    }
}

/// A URL made absolute. One that is already, or cannot be, stays as it was written.
pub(super) fn absolute<'a>(reference: &'a str, buffer: &'a mut String, out: &mut Emitter<'_>) -> Option<&'a str> {
    let reference = reference.trim_matches(|c| c <= ' ');
    if iri::is_valid(reference) {
        return Some(reference);
    }
    let base = out.base();
    out.afford(base.as_str().len()).then_some(())?;
    let is_resolved = iri::resolve_exactly(Some(base), reference, buffer).is_some();
    if !is_resolved {
        let is_absolute = url::Url::parse(reference).is_ok() && !reference.contains(['\t', '\n']);
        let mended = iri::resolve_exactly(Some(base), &iri::mend(reference), buffer).map(str::to_owned);
        *buffer = mended.filter(|_| !is_absolute).unwrap_or_else(|| reference.to_owned());
    }
    Some(buffer)
}

/// The tag that a `rel="tag"` link names: the last segment of its path, decoded.
pub(super) fn tag_of(href: &str) -> String {
    let path = href.trim_ascii().split(['?', '#']).next().unwrap_or_default().trim_end_matches('/');
    let segment = path.rsplit('/').next().unwrap_or_default().replace('=', "%3D").replace('&', "%26");
    url::form_urlencoded::parse(segment.as_bytes()).next().map(|(tag, _)| tag.into_owned()).unwrap_or_default()
}

fn trim_in_place(text: &mut String) {
    text.truncate(text.trim_ascii_end().len());
    text.drain(..text.len() - text.trim_ascii_start().len());
}

/// Short values are free, so that one greedy property costs only itself.
#[inline]
fn append(text: &mut String, piece: &str, out: &mut Emitter<'_>) -> Option<()> {
    let is_allowed = text.len() + piece.len() <= SMALL || out.spend(piece.len(), Position::Unknown);
    is_allowed.then(|| text.push_str(piece))
}

fn append_included(target: Node<'_>, images: Images, text: &mut String, out: &mut Emitter<'_>) -> Option<()> {
    out.spend((target.subtree_end() - target.index()) as usize, target).then_some(())?;
    append_text(target, images, false, text, out)
}

/// Includes are followed one step, so this recurses once at most.
fn append_text(
    element: Node<'_>,
    images: Images,
    has_includes: bool,
    text: &mut String,
    out: &mut Emitter<'_>,
) -> Option<()> {
    out.afford_walk(element).then_some(())?;
    let mut events = element.inner_events();
    while let Some(event) = events.next() {
        match event {
            Event::Leaf(node) if node.is_text() => append(text, node.text(), out)?,
            Event::Enter(node) => match node.tag() {
                Tag::Script | Tag::Style => events.skip_children(),
                Tag::Other if matches!(node.name(), "script" | "style") => events.skip_children(),
                Tag::Img if images != Images::Nothing => append_image(node, images, text, out)?,
                Tag::A | Tag::Object if has_includes => {
                    if let Some(target) = includes::included_id(node).and_then(|id| includes::peek(node, id)) {
                        append_included(target, images, text, out)?;
                        events.skip_children();
                    }
                }
                _ => {}
            },
            _ => {}
        }
    }
    Some(())
}

fn append_image(image: Node<'_>, images: Images, text: &mut String, out: &mut Emitter<'_>) -> Option<()> {
    match (image.attribute(Attr::Alt), image.attribute(Attr::Src)) {
        (Some(alt), _) => append(text, alt, out),
        (None, Some(source)) if images == Images::AltOrUrl => {
            let buffer = &mut String::new();
            [" ", absolute(source, buffer, out)?, " "].iter().try_for_each(|piece| append(text, piece, out))
        }
        _ => Some(()),
    }
}
