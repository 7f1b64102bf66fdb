//! Start tags with prefixes, namespace declarations or illegal names.

use std::borrow::Cow;
use std::fmt::{self, Write};

use hashbrown::HashSet;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Writer;
use crate::markup::names::{is_name_char, is_name_start, is_ncname, is_portable};
use crate::report::{Class, Kind};
use crate::tree::{Attr, Attribute, Namespace, Node, Syntax};

const XMLNS_URI: &str = "http://www.w3.org/2000/xmlns/";
const XLINK_URI: &str = "http://www.w3.org/1999/xlink";
#[rustfmt::skip]
const NOT_IN_URI: &AsciiSet = &CONTROLS
    .add(b' ').add(b'"').add(b'<').add(b'>').add(b'\\').add(b'^').add(b'`').add(b'{').add(b'|').add(b'}').add(b'[').add(b']');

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

/// The namespace of a prefix.
pub(super) struct Binding {
    uri: Box<str>,
    hash: u64,
    /// False while `--nons` has dropped the declaration and no attribute has needed it.
    is_written: bool,
}

impl Writer<'_, '_> {
    /// Writes the attributes of `node` after the plain ones that are `written`, or if `None`, its name too.
    #[inline(never)]
    pub(super) fn finish_start_tag(&mut self, node: Node<'_>, written: Option<usize>) {
        let declarations: Vec<bool> = node.attributes().map(|attribute| self.declare(node, attribute)).collect();
        if written.is_none() {
            self.write_element_name(node);
        }
        let mut attributes = node.attributes().zip(declarations);
        let written = attributes.by_ref().take(written.unwrap_or(0));
        let mut taken = written.map(|(attribute, _)| xxh3_64(attribute.name.as_bytes())).collect();
        for (attribute, is_declaration) in attributes {
            if !is_declaration && attribute.known != Attr::Xmlns {
                self.qualified_attribute(node, attribute, &mut taken);
            } else if !self.style.no_namespaces && (is_declaration || self.syntax == Syntax::Xml) {
                let uri = if attribute.name == "xmlns:xml" {
                    Some(attribute.value.into())
                } else {
                    namespace_name(attribute.value)
                };
                self.named_attribute(node, attribute.name, &uri.unwrap_or_default());
            }
        }
    }

    fn write_element_name(&mut self, node: Node<'_>) {
        let name = self.element_name(node);
        self.out.str(&name.to_string());
        self.note_change(node, node.name(), &name);
        if let Some(prefix) = &name.prefix
            && let Err(uri) = self.resolve(node, prefix)
        {
            self.write_declaration(node, prefix, &uri);
        }
    }

    /// `taken` holds a hash of the namespace and local name of each attribute before it.
    fn qualified_attribute(&mut self, node: Node<'_>, attribute: Attribute<'_>, taken: &mut HashSet<u64>) {
        let mut name = self.qualified_name(attribute.name);
        let namespace = name.prefix.as_deref().map_or(Ok(0), |prefix| self.resolve(node, prefix));
        if namespace.is_err() {
            name = Name { prefix: None, local: self.legal_name(attribute.name) };
        }
        self.note_change(node, attribute.name, &name);
        // Two prefixes may name one namespace, and two mended names may come out the same.
        let (namespace, length, mut tries) = (namespace.unwrap_or(0), name.local.len(), taken.len());
        while !taken.insert(xxh3_64_with_seed(name.local.as_bytes(), namespace)) {
            name.local = format!("{}_{tries}", &name.local[..length]).into();
            tries += 1;
        }
        self.named_attribute(node, &name.to_string(), attribute.value);
    }

    fn note_change(&mut self, node: Node<'_>, source: &str, name: &Name<'_>) {
        if name.was_changed() && !(self.style.no_colons && is_ncname(&source.replace(':', "_"))) {
            self.report.note(&ILLEGAL_NAME, node, format_args!("the name {source} is written as {name}"));
        }
    }

    /// Binds the prefix that an attribute declares, if it does so legally. Returns whether it does.
    fn declare(&mut self, node: Node<'_>, Attribute { name, value, .. }: Attribute<'_>) -> bool {
        match name.strip_prefix("xmlns:").filter(|_| !self.style.no_colons) {
            None | Some("xmlns") => false,
            Some("xml") => value == Namespace::XML_URI,
            Some(prefix) if !is_ncname(prefix) || self.legal_name(prefix) != prefix => false,
            Some(prefix) => namespace_name(value)
                .filter(|uri| !uri.is_empty())
                .is_some_and(|uri| self.bind(node, prefix, &uri, !self.style.no_namespaces).is_some()),
        }
    }

    /// Returns the hash of `uri`, unless a limit forbids the binding.
    fn bind(&mut self, node: Node<'_>, prefix: &str, uri: &str, is_written: bool) -> Option<u64> {
        let (depth, hash) = (self.state.namespaces.len(), xxh3_64(uri.as_bytes()));
        let binding = Binding { uri: uri.into(), hash, is_written };
        self.state.prefixes.bind(depth, prefix, uri, binding, node, self.report).then_some(hash)
    }

    /// The hash of the namespace of `prefix`, which is declared here if it has to be.
    /// If there is no room to remember that, nothing is written, and the error is the namespace.
    fn resolve(&mut self, node: Node<'_>, prefix: &str) -> Result<u64, Box<str>> {
        let uri = match self.state.prefixes.get(prefix) {
            _ if prefix == "xml" => return Ok(xxh3_64(Namespace::XML_URI.as_bytes())),
            Some(binding) if binding.is_written => return Ok(binding.hash),
            Some(binding) => binding.uri.clone(),
            None if prefix == "xlink" => XLINK_URI.into(),
            None => {
                self.report.note(&UNDECLARED_PREFIX, node, format_args!("the prefix {prefix} is not declared"));
                format!("urn:x-prefix:{}", utf8_percent_encode(prefix, NOT_IN_URI)).into()
            }
        };
        let Some(hash) = self.bind(node, prefix, &uri, true) else { return Err(uri) };
        self.write_declaration(node, prefix, &uri);
        Ok(hash)
    }

    fn write_declaration(&mut self, node: Node<'_>, prefix: &str, uri: &str) {
        self.named_attribute(node, &format!("xmlns:{prefix}"), uri);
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
    let encoded =
        || Some(utf8_percent_encode(uri.trim(), NOT_IN_URI).into()).filter(|uri: &Cow<'_, str>| is_valid(uri));
    let uri = if is_valid(uri) { uri.into() } else { encoded()? };
    (uri != Namespace::XML_URI && uri != XMLNS_URI).then_some(uri)
}
