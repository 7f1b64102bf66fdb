//! The items that are open at one point of a page, and the values of their properties.

use super::classes::Formats;
use super::format::{Dialect, Field, Kind};
use super::values::{Reader, Value, tag_of};
use super::{dates, limits};
use crate::extract::{Emitter, has_word};
use crate::tree::{Attr, Node};

/// A property that an element gives to an open item.
#[derive(Clone, Copy)]
pub(super) struct Property<'w> {
    /// The item's place among the open ones.
    pub(super) owner: usize,
    pub(super) kind: Kind,
    pub(super) name: &'w str,
    /// The table's row, if the item is a classic one.
    pub(super) field: Option<&'static Field>,
}

/// An open item.
#[derive(Default)]
pub(super) struct Item {
    pub(super) formats: Formats,
    pub(super) is_classic: bool,
    /// Whether it has a root name that no table knows.
    pub(super) has_unknown_type: bool,
    /// Its first `p-name` and `u-url`, which stand for it where it is a property.
    name: Kept,
    url: Kept,
    last_date: String,
}

#[derive(Default)]
struct Kept {
    is_set: bool,
    value: Value,
}

impl Item {
    /// Its first plain name.
    pub(super) fn name(&self) -> Option<&str> {
        self.name.is_set.then_some(&self.name.value.text)
    }
}

/// The open items, outermost first. Closed ones keep their buffers for the next.
pub(super) struct Items {
    dialect: Dialect,
    slots: Vec<Item>,
    len: usize,
    kept_bytes: usize,
}

impl std::ops::Index<usize> for Items {
    type Output = Item;

    fn index(&self, index: usize) -> &Item {
        &self.slots[index]
    }
}

impl Items {
    pub(super) fn new(dialect: Dialect) -> Self {
        Self { dialect, slots: Vec::new(), len: 0, kept_bytes: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The innermost one.
    pub(super) fn last(&self) -> &Item {
        &self.slots[self.len - 1]
    }

    pub(super) fn push(&mut self, formats: Formats, is_classic: bool, has_unknown_type: bool) {
        if self.len == self.slots.len() {
            self.slots.push(Item::default());
        }
        let item = &mut self.slots[self.len];
        (item.formats, item.is_classic, item.has_unknown_type) = (formats, is_classic, has_unknown_type);
        item.last_date.clear();
        self.len += 1;
    }

    pub(super) fn pop(&mut self) {
        self.len -= 1;
        let item = &mut self.slots[self.len];
        for kept in [&mut item.name, &mut item.url] {
            self.kept_bytes -= size(&kept.value);
            kept.is_set = false;
            kept.value.clear();
            kept.value.text.shrink_to(256);
        }
    }

    /// Reads as the item at `index` does.
    pub(super) fn reader(&self, index: usize) -> Reader {
        let item = &self.slots[index];
        Reader { dialect: self.dialect, classic: if item.is_classic { item.formats } else { Formats::default() } }
    }

    /// Reads a property of `element`. `nested` is the item that the element is the root of, if any.
    pub(super) fn read(
        &mut self,
        property: &Property<'_>,
        element: Node<'_>,
        nested: Option<usize>,
        value: &mut Value,
        out: &mut Emitter<'_>,
    ) -> Option<()> {
        let stand_in = nested.map(|index| &self.slots[index]).and_then(|item| match property.kind {
            Kind::Plain => Some(&item.name),
            Kind::Url => Some(&item.url),
            _ => None,
        });
        if let Some(kept) = stand_in.filter(|kept| kept.is_set) {
            out.afford(size(&kept.value)).then(|| copy(&kept.value, value))?;
        } else if let Some(href) = property.field.and_then(|field| self.href_of_link(field, element)) {
            out.afford(href.len()).then(|| value.clear())?;
            if property.kind == Kind::Url {
                value.text.push_str(href);
                value.is_reference = true;
            } else {
                value.text.push_str(&tag_of(href));
            }
        } else {
            self.reader(nested.unwrap_or(property.owner)).read(property.kind, element, value, out)?;
        }
        self.remember(property, element, value, out);
        Some(())
    }

    /// The target of a classic element whose value is in its link.
    fn href_of_link<'w>(&self, field: &Field, element: Node<'w>) -> Option<&'w str> {
        let is_tag = |rel| has_word(rel, "tag");
        let is_tagged_category = || {
            self.dialect == Dialect::Rdf && field.name == "category" && element.attribute(Attr::Rel).is_some_and(is_tag)
        };
        (!field.rel.is_empty() || is_tagged_category()).then(|| element.attribute(Attr::Href))?
    }

    fn remember(&mut self, property: &Property<'_>, element: Node<'_>, value: &mut Value, out: &mut Emitter<'_>) {
        let item = &mut self.slots[property.owner];
        let kept = match (property.kind, property.name) {
            (Kind::Plain | Kind::ImpliedName, "name") if !item.name.is_set => &mut item.name,
            (Kind::Url, "url") if !item.url.is_set => &mut item.url,
            (Kind::Date, name) => return dates::imply_date(name, &mut value.text, &mut item.last_date),
            _ => return,
        };
        if self.kept_bytes + size(value) > limits::KEPT_VALUES {
            return out.report.note(
                &limits::ITEM_SIZE_LIMIT,
                element,
                "a name or URL is too long to stand for its item",
            );
        }
        self.kept_bytes += size(value);
        kept.is_set = true;
        copy(value, &mut kept.value);
    }
}

fn size(value: &Value) -> usize {
    value.text.len() + value.alt.as_ref().map_or(0, String::len)
}

fn copy(from: &Value, to: &mut Value) {
    to.text.clone_from(&from.text);
    to.alt.clone_from(&from.alt);
    to.is_reference = from.is_reference;
}
