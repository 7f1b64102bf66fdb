//! XML and HTML literals. Each call says false, with a report, if the content was repeated too often.

use std::collections::BTreeMap;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::prefixes::Prefixes;
use crate::extract::Emitter;
use crate::markup::names::is_ncname;
use crate::markup::{escape_xml_attribute, inner_html, inner_xml};
use crate::tree::{Namespace, Node, Syntax};

pub(super) fn html(element: Node<'_>, text: &mut String, out: &mut Emitter<'_>) -> bool {
    if !afford(element, out) {
        return false;
    }
    *text = inner_html(element, &mut |_, _| None);
    true
}

/// RDFa has every prefix in force declared on each outermost element, so that the markup keeps its meaning.
pub(super) fn xml(element: Node<'_>, prefixes: &Prefixes, text: &mut String, out: &mut Emitter<'_>) -> bool {
    let outermost = element.children().filter(|child| child.is_element()).count();
    if !afford(element, out) || !out.afford(prefixes.size().saturating_mul(outermost) / 4) {
        return false;
    }
    let default = match element.window().page().syntax {
        Syntax::Html => Some(Namespace::Html.uri()),
        Syntax::Xml => element.resolve_prefix(""),
    };
    let xml = inner_xml(element);
    let mut reader = Reader::from_str(&xml);
    let (mut depth, mut copied) = (0usize, 0);
    loop {
        let start = reader.buffer_position() as usize;
        let (tag, is_open) = match reader.read_event() {
            Ok(Event::Start(tag)) => (tag, true),
            Ok(Event::Empty(tag)) => (tag, false),
            Ok(Event::End(_)) => {
                depth -= 1;
                continue;
            }
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => continue,
        };
        if depth == 0 {
            text.push_str(&xml[copied..start + 1]);
            copied = start + 1 + tag.len();
            push_tag(&tag, default, prefixes, text);
        }
        depth += usize::from(is_open);
    }
    text.push_str(&xml[copied..]);
    true
}

/// The name, the attributes, and then the declarations in the order of their names.
fn push_tag(tag: &BytesStart<'_>, default: Option<&str>, prefixes: &Prefixes, text: &mut String) {
    let in_force = prefixes.iter().filter(|(prefix, _)| is_ncname(prefix) && !prefix.starts_with("xml"));
    let mut declarations: BTreeMap<_, _> = in_force
        .map(|(prefix, namespace)| (format!("xmlns:{prefix}"), escape_xml_attribute(namespace).to_string()))
        .collect();
    declarations.extend(default.map(|namespace| ("xmlns".to_owned(), escape_xml_attribute(namespace).into_owned())));
    text.push_str(tag.name().as_ref());
    for attribute in tag.attributes().with_checks(false).flatten() {
        let name: &str = attribute.key.as_ref();
        if name == "xmlns" || name.starts_with("xmlns:") {
            declarations.insert(name.to_owned(), attribute.value.into_owned());
        } else {
            text.extend([" ", name, "=\"", &attribute.value, "\""]);
        }
    }
    declarations.iter().for_each(|(name, namespace)| text.extend([" ", name, "=\"", namespace, "\""]));
}

fn afford(element: Node<'_>, out: &mut Emitter<'_>) -> bool {
    let size =
        |node: Node<'_>| node.text().len() + node.attributes().map(|it| it.name.len() + it.value.len()).sum::<usize>();
    out.afford_walk(element) && out.afford(element.descendants().map(size).sum())
}
