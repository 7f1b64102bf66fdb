//! An element as rules see it and fixes change it.

use std::borrow::Cow;

use super::edits::Edit;
use super::inspection::Surroundings;
use crate::extract::rdfa::Dialect;
use crate::extract::rdfa::prefixes::{Prefixes, lower_case};
use crate::tree::Node;

/// An element of the parsed page, with the edits that fixes have made to it so far.
pub struct Element<'a> {
    node: Node<'a>,
    surroundings: &'a mut Surroundings,
    /// Each attribute that was edited, with its name in the page, and its name and value now.
    attributes: Vec<(String, Option<(String, String)>)>,
    content: Option<String>,
    /// Attributes for an ancestor.
    declarations: Vec<(Node<'a>, Edit)>,
    edit_count: usize,
}

impl<'a> Element<'a> {
    #[inline]
    pub(super) fn new(node: Node<'a>, surroundings: &'a mut Surroundings) -> Self {
        Self { node, surroundings, attributes: Vec::new(), content: None, declarations: Vec::new(), edit_count: 0 }
    }

    /// The element as it was parsed, for looking around the page.
    pub fn node(&self) -> Node<'a> {
        self.node
    }

    /// The value of an attribute.
    #[inline]
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes().find(|attribute| attribute.0 == name).map(|attribute| attribute.1)
    }

    /// The names and values of all attributes.
    #[inline]
    pub fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        let parsed = self.node.attributes().filter(|it| !self.attributes.iter().any(|edited| edited.0 == it.name));
        let edited =
            self.attributes.iter().filter_map(|(_, now)| now.as_ref().map(|(name, value)| (&**name, &**value)));
        parsed.map(|attribute| (attribute.name, attribute.value)).chain(edited)
    }

    /// The text inside it, or the content that a fix gave it.
    pub fn text(&self) -> Cow<'_, str> {
        let mut pieces = self.node.text_pieces();
        match (&self.content, pieces.next(), pieces.next()) {
            (Some(content), ..) => content.into(),
            (_, only, None) => only.unwrap_or_default().into(),
            _ => self.node.text_pieces().collect::<String>().into(),
        }
    }

    /// Whether `xmlns:` or `prefix`, here or above, declares `prefix`.
    pub fn declares(&self, prefix: &str) -> bool {
        let (prefix, (holder, added)) = (lower_case(prefix), &self.surroundings.added_prefixes);
        self.prefixes().get(&prefix).is_some()
            || (added.contains(&*prefix) && *holder == self.surroundings.top(self.node).key())
    }

    /// Whether it lies inside a Microdata item, or an item's `itemref` reaches it.
    pub fn belongs_to_item(&self) -> bool {
        self.surroundings.open_items > 0 || self.surroundings.is_claimed(self.node)
    }

    pub(super) fn dialect(&self) -> Dialect {
        self.surroundings.dialect
    }

    pub(super) fn prefixes(&self) -> &Prefixes {
        &self.surroundings.prefixes
    }

    /// Gives an attribute a value, adding the attribute if need be. `name` must be a legal attribute name.
    pub fn set_attribute(&mut self, name: &str, value: &str) {
        self.edit(name, Some((name.to_owned(), value.to_owned())));
    }

    /// Gives an attribute another name, unless that is taken.
    pub fn rename_attribute(&mut self, name: &str, new_name: &str) {
        if let (Some(value), None) = (self.attribute(name), self.attribute(new_name)) {
            self.edit(name, Some((new_name.to_owned(), value.to_owned())));
        }
    }

    /// Takes an attribute away.
    pub fn remove_attribute(&mut self, name: &str) {
        if self.attribute(name).is_some() {
            self.edit(name, None);
        }
    }

    /// Replaces all between its start and end tag with `markup`, which is written as it is.
    pub fn set_content(&mut self, markup: &str) {
        self.content = Some(markup.to_owned());
        self.edit_count += 1;
    }

    /// Declares a prefix with `xmlns:` on `<html>` or, in a fragment, on the outermost element around this one.
    pub fn declare_prefix(&mut self, prefix: &str, namespace: &str) {
        let (top, prefix) = (self.surroundings.top(self.node), lower_case(prefix));
        let (holder, added) = &mut self.surroundings.added_prefixes;
        if std::mem::replace(holder, top.key()) != top.key() {
            added.clear();
        }
        if added.insert(prefix.to_string()) {
            self.declarations.push((top, Edit::Set(format!("xmlns:{prefix}"), namespace.to_owned())));
            self.edit_count += 1;
        }
    }

    fn edit(&mut self, name: &str, now: Option<(String, String)>) {
        let has_name =
            |(old, current): &&mut (String, Option<(String, String)>)| current.as_ref().map_or(old, |it| &it.0) == name;
        match self.attributes.iter_mut().find(has_name) {
            Some(edited) => edited.1 = now,
            None => self.attributes.push((name.to_owned(), now)),
        }
        self.edit_count += 1;
    }

    #[inline]
    pub(super) fn is_edited(&self) -> bool {
        self.edit_count > 0
    }

    pub(super) fn edit_count(&self) -> usize {
        self.edit_count
    }

    /// The edits, and the element that each is for.
    pub(super) fn into_edits(self) -> impl Iterator<Item = (Node<'a>, Edit)> {
        let node = self.node;
        let edits = self.attributes.into_iter().flat_map(move |(old, now)| match (node.attribute_named(&old), now) {
            (None, None) => [None, None],
            (None, Some((name, value))) => [Some(Edit::Set(name, value)), None],
            (Some(_), None) => [Some(Edit::Remove(old)), None],
            (Some(parsed), Some((name, value))) => [
                (name != old).then(|| Edit::Rename(old.clone(), name)),
                (value != parsed).then_some(Edit::Set(old, value)),
            ],
        });
        edits.flatten().chain(self.content.map(Edit::Content)).map(move |edit| (node, edit)).chain(self.declarations)
    }
}
