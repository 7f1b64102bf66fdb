//! Feeds discovery from a tree: XML, PYX, and HTML that a flat scan could misread.

use hashbrown::HashSet;

use super::discovery::{Anchor, Discovery, Route};
use super::known;
use crate::iri::{self, Base};
use crate::tree::{Attr, AttrSet, Namespace, Node, Syntax, Tag, Window};

/// The bytes in a base that `xml:base` attributes make. Relative links under a longer one are dropped.
const XML_BASE_BYTES: usize = 8 << 10;

impl Discovery {
    /// Takes the next window of a page.
    pub fn visit(&mut self, window: &Window<'_>) {
        self.take_window(window, true);
    }

    /// Like [`visit`](Self::visit), without autodiscovery links. It costs nothing on HTML with no profile.
    pub fn visit_for_transformations(&mut self, window: &Window<'_>) {
        self.take_window(window, false);
    }

    fn take_window(&mut self, window: &Window<'_>, wants_rdf: bool) {
        if window.is_first() {
            *self = Self::default();
        }
        let Some(root) = window.root() else { return };
        let is_xml = window.page().syntax == Syntax::Xml;
        let is_html = root.is(Tag::Html);
        let head = root.children().find(|node| is_html && node.is(Tag::Head));
        let profiles = head.filter(|head| !head.is_carried()).and_then(|head| head.attribute(Attr::Profile));
        let transformations = root_transformations(root);
        if !(is_xml || transformations.is_some() || wants_rdf || self.has_profile() || profiles.is_some()) {
            return;
        }
        if is_html
            && window.may_hold_tag(Tag::Base)
            && let Some(href) =
                window.elements().filter(|node| node.is(Tag::Base)).find_map(|base| base.attribute(Attr::Href))
        {
            self.add_base(href);
        }
        let mut bases =
            XmlBases { is_used: is_xml && window.may_hold(AttrSet::of(&[Attr::XmlBase])), open: Vec::new() };
        for element in window.elements().take(if is_html { usize::MAX } else { 1 }) {
            bases.enter(element, self);
            if element.is_carried() {
                continue;
            }
            if element == root {
                for reference in transformations.unwrap_or_default().split_ascii_whitespace() {
                    bases.add(self, Route::TransformationAttribute, reference);
                }
                if is_xml {
                    self.add_namespace(root);
                }
            } else if Some(element) == head {
                profiles
                    .unwrap_or_default()
                    .split_ascii_whitespace()
                    .for_each(|profile| bases.add(self, Route::Profile, profile));
            } else if let Some(anchor) = self.anchor(element) {
                let routes = self.routes_of(&anchor).filter(|&route| wants_rdf || route != Route::Autodiscovery);
                routes.for_each(|route| bases.add(self, route, anchor.href));
            }
        }
    }

    fn add_namespace(&mut self, root: Node<'_>) {
        let prefix = root.name().split_once(':').map_or("", |(prefix, _)| prefix);
        if let Some(namespace) = root.resolve_prefix(prefix).filter(|&uri| uri != Namespace::Html.uri()) {
            self.add(Route::Namespace, namespace);
        }
    }

    fn anchor<'w>(&self, element: Node<'w>) -> Option<Anchor<'w>> {
        let is_link_element = element.is(Tag::Link);
        let href = (is_link_element || (self.has_profile() && element.is(Tag::A)))
            .then(|| element.attribute(Attr::Href))??;
        let [rel, media_type, title] =
            [Attr::Rel, Attr::Type, Attr::Title].map(|name| element.attribute(name).unwrap_or_default());
        Some(Anchor { is_link_element, rel, href, media_type, title })
    }
}

/// The value of `grddl:transformation`. It counts in HTML too, since XHTML is mostly served as that.
fn root_transformations(root: Node<'_>) -> Option<&str> {
    let declarations = root.attributes().filter(|attribute| attribute.value == known::NAMESPACE);
    let prefixes: HashSet<_> = declarations.filter_map(|attribute| attribute.name.strip_prefix("xmlns:")).collect();
    let is_meant = |name: &str| name.strip_suffix(":transformation").is_some_and(|prefix| prefixes.contains(prefix));
    root.attributes().find(|attribute| is_meant(attribute.name)).map(|attribute| attribute.value)
}

/// The `xml:base` of each open element that has one.
struct XmlBases<'w> {
    is_used: bool,
    /// `None` stands for one that is too long.
    open: Vec<(Node<'w>, Option<Base>)>,
}

impl<'w> XmlBases<'w> {
    fn enter(&mut self, element: Node<'w>, discovery: &Discovery) {
        if !self.is_used {
            return;
        }
        while self.open.pop_if(|(holder, _)| !holder.contains(element)).is_some() {}
        let Some(reference) = element.attribute(Attr::XmlBase) else { return };
        let resolve =
            |outer: Option<&Base>| Base::new(iri::resolve_exactly(outer, &iri::mend(reference), &mut String::new())?);
        let base = match self.open.last() {
            Some((_, outer)) => resolve(outer.as_ref()),
            None => resolve(Some(&discovery.base(&element.window().page().address))),
        };
        self.open.extend(base.map(|base| (element, Some(base).filter(|base| base.as_str().len() <= XML_BASE_BYTES))));
    }

    fn add(&self, discovery: &mut Discovery, route: Route, reference: &str) {
        let Some((_, base)) = self.open.last() else { return discovery.add(route, reference) };
        match iri::resolve_exactly(base.as_ref(), &iri::mend(reference), &mut String::new()) {
            None if base.is_none() => discovery.lacks_base = true,
            resolved => discovery.add(route, resolved.unwrap_or(reference)),
        }
    }
}
