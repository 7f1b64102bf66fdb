//! One value as triples, in the shape that its table asks for.

use std::borrow::Cow;

use super::classes::{Roots, class_of, has_class, modern_property};
use super::format::{Dialect, Field, Kind, Own, Part, Shape};
use super::items::Item;
use super::values::{Reader, Value, reference_of};
use super::{dates, tables};
use crate::extract::Emitter;
use crate::rdf::vocabulary::RDF_TYPE;
use crate::rdf::{GlobalLabel, Term};
use crate::report;
use crate::tree::{Attr, Node};

static NOT_A_URL: report::Kind = report::Kind::new(report::Class::Drop, "text-for-url");

/// All of a triple but its value.
#[derive(Clone, Copy)]
pub(super) struct Statement<'a> {
    pub(super) subject: GlobalLabel,
    pub(super) predicate: &'a str,
    pub(super) shape: Shape,
    pub(super) element: Node<'a>,
}

impl Statement<'_> {
    /// States the value, unless it is empty.
    pub(super) fn state(self, value: &Value, out: &mut Emitter<'_>) {
        let text = value.text.trim_ascii();
        if text.is_empty() && !value.is_reference {
            return;
        }
        match self.shape {
            Shape::Iri if !is_url(value) && text.contains(char::is_whitespace) => {
                out.report.note(&NOT_A_URL, self.element, format_args!("the text {text:?} is no URL"));
            }
            Shape::Iri => self.iri(text, out),
            Shape::Email => {
                let address = strip_scheme(text, &["mailto:"]).unwrap_or(text);
                if value.is_reference && address.len() == text.len() && !is_bare_mailbox(text) {
                    // A contact form, or an address hidden from robots.
                    self.iri(text, out);
                } else if let Some(address) = address.split('?').next().filter(|address| !address.is_empty()) {
                    self.iri(&["mailto:", address.trim_ascii()].concat(), out);
                }
            }
            Shape::Telephone => self.telephone(text, out),
            Shape::Location => {
                let node = out.blank(self.element, 0);
                if state_coordinates(node, text, out) {
                    out.triple(node.term(), RDF_TYPE, Term::Iri(tables::LOCATION.class));
                    out.triple(self.subject.term(), self.predicate, node.term());
                }
            }
            Shape::Card => {
                let node = out.blank(self.element, 0);
                out.triple(self.subject.term(), self.predicate, node.term());
                Self { subject: node, predicate: tables::FULL_NAME, ..self }.literal(&on_one_line(text), out);
            }
            _ if value.is_reference => {
                if let Some(url) = out.url(text, self.element) {
                    self.literal(&url, out);
                }
            }
            Shape::Words | Shape::Grouped(_) => self.literal(&on_one_line(text), out),
            Shape::List => text.split(',').for_each(|entry| self.literal(entry.trim_ascii(), out)),
            Shape::Date => self.literal(dates::spell_out(text).as_deref().unwrap_or(text), out),
            _ => self.literal(text, out),
        }
    }

    fn literal(&self, text: &str, out: &mut Emitter<'_>) {
        if !text.is_empty() {
            out.triple(self.subject.term(), self.predicate, Term::string(text));
        }
    }

    fn iri(&self, reference: &str, out: &mut Emitter<'_>) {
        if let Some(iri) = out.url(reference, self.element) {
            out.triple(self.subject.term(), self.predicate, Term::Iri(&iri));
        }
    }

    fn telephone(self, text: &str, out: &mut Emitter<'_>) {
        const SCHEMES: &[&str] = &["tel:", "fax:", "modem:"];
        let linked = reference_of(self.element).and_then(|href| strip_scheme(href.trim_ascii(), SCHEMES));
        let number = linked.or_else(|| strip_scheme(text, SCHEMES)).unwrap_or(text);
        // RFC 3966 allows no spaces in a number.
        let iri: String = std::iter::once("tel:").chain(number.split_whitespace()).collect();
        let mut is_typed = false;
        if out.afford_walk(self.element) {
            for element in self.element.descendants().filter(|&node| has_class(node, "type")) {
                let mut stated = Value::default();
                let reader = Reader { dialect: Dialect::Rdf, classic: Default::default() };
                _ = reader.read(Kind::Plain, element, &mut stated, out);
                for (name, predicate) in tables::TELEPHONE_TYPES {
                    if stated.text.split(|c: char| !c.is_alphabetic()).any(|word| word.eq_ignore_ascii_case(name)) {
                        is_typed = true;
                        Self { predicate, ..self }.iri(&iri, out);
                    }
                }
            }
        }
        if !is_typed {
            self.iri(&iri, out);
        }
    }
}

/// Describes the node of a property element. `item` is the item that the element is the root of.
///
/// Returns the predicate for the part's own value if it was stated, and leaves that in `value`.
pub(super) fn describe(
    part: &Part,
    element: Node<'_>,
    kind: Kind,
    item: Option<&Item>,
    reader: Reader,
    value: &mut Value,
    out: &mut Emitter<'_>,
) -> Option<&'static str> {
    let node = out.blank(element, 0);
    if let Some(class) = part.class {
        out.triple(node.term(), RDF_TYPE, Term::Iri(class));
    }
    let (mut own, mut stated) = (None, 0_u32);
    if !part.fields.is_empty() && out.afford_walk(element) {
        for holder in std::iter::once(element).chain(element.descendants()) {
            let class = class_of(holder);
            out.afford(class.len()).then_some(())?;
            for (index, field) in class.split_ascii_whitespace().filter_map(|token| field_for(part, token)) {
                if field.is_single && stated & (1 << index) != 0 {
                    continue;
                }
                read_field(field, holder, reader, value, out)?;
                let predicate = field.predicate.unwrap_or_default();
                Statement { subject: node, predicate, shape: field.shape, element: holder }.state(value, out);
                if !value.text.is_empty() {
                    stated |= 1 << index;
                    own = own.or_else(|| part.own.is_some_and(|(own, _)| own == predicate).then(|| value.clone()));
                }
            }
        }
    }
    let (predicate, source) = part.own?;
    if let Some(own) = own {
        *value = own;
        return Some(predicate);
    }
    value.clear();
    let mailbox = || {
        element.descendants().take(8).filter_map(reference_of).find(|href| strip_scheme(href, &["mailto:"]).is_some())
    };
    let address = if source == Own::Address { reference_of(element).or_else(mailbox) } else { None };
    match (address, item.and_then(Item::name)) {
        (Some(href), _) => {
            value.text.push_str(href);
            value.is_reference = true;
        }
        (_, Some(name)) => value.text.push_str(name),
        _ if source == Own::Whole => reader.read_whole(kind, element, &mut value.text, out)?,
        _ => reader.read(kind, element, value, out)?,
    }
    Statement { subject: node, predicate, shape: Shape::Words, element }.state(value, out);
    Some(predicate)
}

/// A part's fields go by their classic and their microformats2 names alike.
fn field_for(part: &Part, token: &str) -> Option<(usize, &'static Field)> {
    let name = modern_property(token, Dialect::Canonical).map(|(_, name)| name);
    part.fields.iter().enumerate().find(|(_, field)| field.class == token || Some(field.name) == name)
}

fn read_field(field: &Field, holder: Node<'_>, reader: Reader, value: &mut Value, out: &mut Emitter<'_>) -> Option<()> {
    if field.class != "value-title" {
        return reader.read(field.kind, holder, value, out);
    }
    value.clear();
    value.text.push_str(holder.attribute(Attr::Title).unwrap_or_default());
    Some(())
}

/// Whether there is an item of a known format below `element`.
pub(super) fn holds_item(element: Node<'_>, out: &mut Emitter<'_>) -> bool {
    let is_root = |roots: Roots| !roots.classic.is_empty() || !roots.modern.is_empty();
    out.afford_walk(element)
        && element
            .descendants()
            .map(class_of)
            .any(|class| out.afford(class.len()) && is_root(Roots::of(class, Dialect::Rdf)))
}

/// States the coordinates that the root of a location gives as its own value.
pub(super) fn state_own_coordinates(
    node: GlobalLabel,
    root: Node<'_>,
    reader: Reader,
    value: &mut Value,
    out: &mut Emitter<'_>,
) -> bool {
    reference_of(root).is_some_and(|href| href.starts_with("geo:") && state_coordinates(node, href, out))
        || (root.is_whole()
            && reader.read(Kind::Plain, root, value, out).is_some()
            && state_coordinates(node, &value.text, out))
}

/// Takes `latitude;longitude` or a `geo:` URI, either with an optional altitude.
fn state_coordinates(node: GlobalLabel, text: &str, out: &mut Emitter<'_>) -> bool {
    let text = strip_scheme(text, &["geo:"]).and_then(|uri| uri.split([';', '?']).next()).unwrap_or(text);
    let separator = if text.contains(';') { ';' } else { ',' };
    let numbers = text.split(separator).map(str::trim);
    let is_number = |number: &str| number.replace(',', ".").replace('−', "-").parse().is_ok_and(f64::is_finite);
    let is_location = matches!(numbers.clone().take(4).count(), 2 | 3) && numbers.clone().all(is_number);
    if is_location {
        for (predicate, number) in tables::COORDINATES.into_iter().zip(numbers) {
            out.triple(node.term(), predicate, Term::string(number));
        }
    }
    is_location
}

/// Pages put `url` and `photo` on a wrapper. Where its text is no URL, the first link or image inside is meant.
pub(super) fn prefer_inner_reference(element: Node<'_>, value: &mut Value, out: &mut Emitter<'_>) {
    if !is_url(value)
        && out.afford_walk(element)
        && let Some(reference) = element.descendants().find_map(reference_of).filter(|it| out.afford(it.len()))
    {
        reference.clone_into(&mut value.text);
        value.is_reference = true;
    }
}

/// Whether the value of a `u-` property is a URL, and not a word or a sentence.
pub(super) fn is_url(value: &Value) -> bool {
    let text = value.text.trim_ascii();
    value.is_reference || crate::iri::is_valid(text) || (text.starts_with('/') && !text.contains(char::is_whitespace))
}

/// Runs of white space as one space each.
pub(super) fn on_one_line(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    match bytes.iter().any(|&byte| byte < b' ') || bytes.windows(2).any(|pair| pair == b"  ") {
        true => text.split_ascii_whitespace().collect::<Vec<_>>().join(" ").into(),
        false => text.into(),
    }
}

fn strip_scheme<'t>(text: &'t str, schemes: &[&str]) -> Option<&'t str> {
    schemes.iter().find_map(|scheme| {
        text.split_at_checked(scheme.len())
            .filter(|(start, _)| start.eq_ignore_ascii_case(scheme))
            .map(|(_, rest)| rest)
    })
}

fn is_bare_mailbox(text: &str) -> bool {
    text.contains('@') && !text.contains([':', '/'])
}
