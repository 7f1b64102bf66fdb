//! The prefixes that are declared around an element, and the CURIEs that use them.

use std::borrow::Cow;

use hashbrown::HashMap;

use super::namespaces;
use crate::extract::limits;
use crate::tree::{Attr, AttrSet, Node, Tag};

/// Only an element with one of these can declare a prefix.
pub(crate) const DECLARING: AttrSet = AttrSet::of(&[Attr::Prefix, Attr::Other]);

/// The declared prefixes, in lower case, and their namespaces.
#[derive(Default)]
pub(crate) struct Prefixes {
    namespaces: HashMap<Box<str>, Box<str>>,
    /// Each declaration's prefix, and the namespace that it hides.
    history: Vec<(Box<str>, Option<Box<str>>)>,
    bytes: usize,
}

impl Prefixes {
    #[inline]
    pub(crate) fn get(&self, prefix: &str) -> Option<&str> {
        self.namespaces.get(prefix).map(AsRef::as_ref)
    }

    /// False if there is no room.
    pub(crate) fn declare(&mut self, prefix: &str, namespace: &str) -> bool {
        let has_room = self.bytes + weight(prefix, namespace) <= limits::HELD_BYTES;
        if has_room {
            let prefix: Box<str> = lower_case(prefix).into();
            self.bytes += weight(&prefix, namespace);
            self.history.push((prefix.clone(), self.namespaces.insert(prefix, namespace.into())));
        }
        has_room
    }

    /// A mark to [`rewind`](Self::rewind) to.
    #[inline]
    pub(crate) fn mark(&self) -> usize {
        self.history.len()
    }

    #[inline]
    pub(crate) fn rewind(&mut self, mark: usize) {
        while self.history.len() > mark
            && let Some((prefix, hidden)) = self.history.pop()
        {
            self.bytes -= self.namespaces.remove(&prefix).map_or(0, |namespace| weight(&prefix, &namespace));
            self.namespaces.extend(hidden.map(|namespace| (prefix, namespace)));
        }
    }

    /// About the bytes that they take.
    pub(super) fn size(&self) -> usize {
        self.bytes
    }

    /// All prefixes in force and their namespaces, in no order.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.namespaces.iter().map(|(prefix, namespace)| (&**prefix, &**namespace))
    }

    /// The `name` of a `meta` element that was meant to be its `property`: one with a prefix that means something.
    pub(crate) fn misplaced_property<'w>(&self, element: Node<'w>) -> Option<&'w str> {
        let name = prefixed_meta_name(element)?;
        let prefix = lower_case(name.trim_ascii().split_once(':')?.0);
        (self.get(&prefix).is_some() || namespaces::well_known(&prefix).is_some()).then_some(name)
    }
}

fn weight(prefix: &str, namespace: &str) -> usize {
    96 + 2 * prefix.len() + namespace.len()
}

/// The `name` of a `meta` element with `content` and no `property`, if it is one word with a colon.
#[inline]
pub(super) fn prefixed_meta_name(element: Node<'_>) -> Option<&str> {
    let name = element.is(Tag::Meta).then(|| element.attribute(Attr::Name))??;
    // Twitter's cards are right to use `name`.
    let is_curie =
        !name.starts_with("twitter:") && name.contains(':') && !name.trim_ascii().contains(char::is_whitespace);
    (is_curie && element.attribute(Attr::Content).is_some() && element.attribute(Attr::Property).is_none())
        .then_some(name)
}

#[inline]
pub(crate) fn lower_case(prefix: &str) -> Cow<'_, str> {
    if prefix.bytes().any(|byte| byte.is_ascii_uppercase()) {
        prefix.to_ascii_lowercase().into()
    } else {
        prefix.into()
    }
}

/// The prefixes and namespaces that one attribute declares.
pub(crate) fn declarations<'a>(name: &'a str, value: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> + Clone {
    let single = name.strip_prefix("xmlns:").map(|prefix| (prefix, value.trim_ascii()));
    let mut words = if name == "prefix" { value } else { "" }.split_ascii_whitespace();
    let pairs = std::iter::from_fn(move || Some((words.find_map(|word| word.strip_suffix(':'))?, words.next()?)));
    single.into_iter().chain(pairs).filter(|(prefix, namespace)| !matches!(*prefix, "" | "_") && !namespace.is_empty())
}

/// The prefix and reference of a word that may be a CURIE.
#[inline]
pub(crate) fn split_curie(word: &str) -> Option<(&str, &str)> {
    let colon = word.bytes().position(|byte| byte == b':')?;
    Some((&word[..colon], &word[colon + 1..])).filter(|(_, reference)| !reference.starts_with("//"))
}

/// The CURIE in brackets that the value of `about` or `resource` may be.
pub(crate) fn safe_curie(value: &str) -> Option<&str> {
    value.trim_ascii().strip_prefix('[')?.strip_suffix(']')
}
