//! Start tags with prefixes, namespace declarations or illegal names.

use std::borrow::Cow;
use std::fmt::{self, Write};

use hashbrown::{HashMap, HashSet};

use super::Writer;
use crate::markup::names::{is_name_char, is_name_start, is_ncname, is_portable};
use crate::report::{Class, Kind};
use crate::tree::{Attr, Namespace, Node, Syntax};

const XMLNS_URI: &str = "http://www.w3.org/2000/xmlns/";
const XLINK_URI: &str = "http://www.w3.org/1999/xlink";

static ILLEGAL_NAME: Kind = Kind::new(Class::Repair, "xml-name");
static UNDECLARED_PREFIX: Kind = Kind::new(Class::Repair, "xml-prefix");

/// A legal name.
pub(super) struct Name<'n> {
    prefix: Option<Cow<'n, str>>,
    local: Cow<'n, str>,
}

impl Name<'_> {
    fn was_changed(&self) -> bool {
        self.prefix.iter().chain([&self.local]).any(|part| matches!(part, Cow::Owned(_)))
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.prefix.iter().try_for_each(|prefix| write!(f, "{prefix}:"))?;
        f.write_str(&self.local)
    }
}

/// The prefixes that one start tag declares or uses, with their namespaces.
type Bindings = HashMap<String, String>;

impl Writer<'_, '_> {
    /// Writes the name and attributes of `node`.
    #[inline(never)]
    pub(super) fn qualified_start_tag(&mut self, node: Node<'_>) {
        let mut bindings = Bindings::new();
        for attribute in node.attributes() {
            if let Some((prefix, uri)) = self.declaration(attribute.name, attribute.value) {
                self.bind(prefix, &uri);
                if !self.style.no_namespaces {
                    bindings.insert(prefix.to_owned(), uri.into_owned());
                }
            }
        }

        let name = self.element_name(node);
        self.out.str(&name.to_string());
        self.resolve(node, node.name(), &name, &mut bindings);
        let mut taken = HashSet::new();
        for attribute in node.attributes() {
            if attribute.known == Attr::Xmlns {
                if self.syntax == Syntax::Xml && !self.style.no_namespaces {
                    self.named_attribute(node, "xmlns", &namespace_name(attribute.value).unwrap_or_default());
                }
            } else if let Some((_, uri)) = self.declaration(attribute.name, attribute.value) {
                if !self.style.no_namespaces {
                    self.named_attribute(node, attribute.name, &uri);
                }
            } else {
                let mut name = self.qualified_name(attribute.name);
                let uri = self.resolve(node, attribute.name, &name, &mut bindings);
                // Two prefixes may name one namespace, and two mended names may come out the same.
                let (length, mut tries) = (name.local.len(), taken.len());
                while !taken.insert((uri.clone(), name.local.to_string())) {
                    name.local = format!("{}_{tries}", &name.local[..length]).into();
                    tries += 1;
                }
                self.named_attribute(node, &name.to_string(), attribute.value);
            }
        }
    }

    /// The prefix and namespace that an attribute declares, if it does so legally.
    fn declaration<'n>(&self, name: &'n str, value: &'n str) -> Option<(&'n str, Cow<'n, str>)> {
        let prefix = name.strip_prefix("xmlns:").filter(|_| !self.style.no_colons)?;
        match prefix {
            "xml" => (value == Namespace::XML_URI).then_some((prefix, value.into())),
            _ if prefix == "xmlns" || !is_ncname(prefix) || self.legal_name(prefix) != prefix => None,
            _ => Some((prefix, namespace_name(value).filter(|uri| !uri.is_empty())?)),
        }
    }

    fn bind(&mut self, prefix: &str, uri: &str) {
        self.state.prefixes.bind(self.state.namespaces.len(), prefix, uri.into(), uri.len());
    }

    /// The namespace of `name`. Its prefix is declared here if it has to be.
    fn resolve(&mut self, node: Node<'_>, source: &str, name: &Name<'_>, bindings: &mut Bindings) -> String {
        if name.was_changed() && !(self.style.no_colons && is_ncname(&source.replace(':', "_"))) {
            self.report.note(&ILLEGAL_NAME, node, format_args!("the name {source} is written as {name}"));
        }
        let prefix = match name.prefix.as_deref() {
            None => return String::new(),
            Some("xml") => return Namespace::XML_URI.into(),
            Some(prefix) => prefix,
        };
        if let Some(uri) = bindings.get(prefix) {
            return uri.clone();
        }
        let uri = match self.state.prefixes.get(prefix).map(|uri| uri.to_string()) {
            Some(uri) if !self.style.no_namespaces => return uri,
            Some(uri) => uri,
            None if prefix == "xlink" => XLINK_URI.into(),
            None => {
                self.report.note(&UNDECLARED_PREFIX, node, format_args!("the prefix {prefix} is not declared"));
                format!("urn:x-prefix:{}", percent_encode(prefix))
            }
        };
        self.named_attribute(node, &format!("xmlns:{prefix}"), &uri);
        self.bind(prefix, &uri);
        bindings.insert(prefix.to_owned(), uri.clone());
        uri
    }

    pub(super) fn element_name<'n>(&self, node: Node<'n>) -> Name<'n> {
        let name = self.qualified_name(node.name());
        if self.style.no_namespaces { Name { prefix: None, ..name } } else { name }
    }

    pub(super) fn qualified_name<'n>(&self, name: &'n str) -> Name<'n> {
        match name.split_once(':') {
            Some((prefix, local)) if !self.style.no_colons && !matches!(prefix, "" | "xmlns") && !local.is_empty() => {
                Name { prefix: Some(self.legal_name(prefix)), local: self.legal_name(local) }
            }
            _ => Name { prefix: None, local: self.legal_name(name) },
        }
    }

    /// `name` with each illegal character written as `U` and six hexadecimal digits.
    pub(super) fn legal_name<'n>(&self, name: &'n str) -> Cow<'n, str> {
        let is_legal = |(index, c): (usize, char)| {
            (if index == 0 { is_name_start(c) } else { is_name_char(c) })
                && (c.is_ascii()
                    || (self.style.encoding.is_unicode() && (self.syntax == Syntax::Xml || is_portable(c))))
        };
        if !name.is_empty() && name.char_indices().all(is_legal) {
            return name.into();
        }
        let mut legal = String::from(if name.is_empty() { "_" } else { "" });
        for (index, c) in name.char_indices() {
            match c {
                _ if is_legal((index, c)) => legal.push(c),
                ':' if self.style.no_colons => legal.push('_'),
                _ => _ = write!(legal, "U{:06X}", u32::from(c)),
            }
        }
        legal.into()
    }
}

/// `uri` as a name that a namespace may have, which parsers expect to be a URI reference.
fn namespace_name(uri: &str) -> Option<Cow<'_, str>> {
    let is_valid = |uri: &str| uri.is_ascii() && oxiri::IriRef::parse(uri).is_ok();
    let uri: Cow<'_, str> =
        if is_valid(uri) { uri.into() } else { Some(percent_encode(uri.trim())).filter(|uri| is_valid(uri))?.into() };
    (uri != Namespace::XML_URI && uri != XMLNS_URI).then_some(uri)
}

fn percent_encode(text: &str) -> String {
    let mut encoded = String::new();
    for byte in text.bytes() {
        match byte.is_ascii_graphic() && !b"\"<>\\^`{|}[]".contains(&byte) {
            true => encoded.push(byte.into()),
            false => _ = write!(encoded, "%{byte:02X}"),
        }
    }
    encoded
}
