//! Trees in the notation of html5lib's tests: ours, and html5ever's.

use std::fmt::Write;

use html5ever::tendril::TendrilSink;
use markup5ever_rcdom::{Handle, NodeData, RcDom};
use soupline::input::{PageReader, RawPage, ReadOptions};
use soupline::report::Report;
use soupline::tree::{Event, Namespace, NodeKind, Tag, Window};

const ADJUSTED: &str = "xlink:actuate xlink:arcrole xlink:href xlink:role xlink:show xlink:title xlink:type xml:lang xml:space xmlns:xlink";

#[derive(Default)]
struct Dump {
    lines: String,
    depth: usize,
    text: String,
}

impl Dump {
    /// Writes waiting text, then `line` if it is not empty.
    fn line(&mut self, line: &str) {
        let text = std::mem::take(&mut self.text);
        for line in [if text.is_empty() { text } else { format!("\"{text}\"") }.as_str(), line] {
            if !line.is_empty() {
                writeln!(self.lines, "| {}{line}", "  ".repeat(self.depth)).unwrap();
            }
        }
    }

    fn enter(&mut self, namespace: Namespace, name: &str, mut attributes: Vec<(String, String)>) {
        let prefix = match namespace {
            Namespace::Svg => "svg ",
            Namespace::MathMl => "math ",
            _ => "",
        };
        self.line(&format!("<{prefix}{name}>"));
        self.depth += 1;
        for (name, _) in attributes
            .iter_mut()
            .filter(|(name, _)| !prefix.is_empty() && ADJUSTED.split(' ').any(|known| known == name))
        {
            *name = name.replace(':', " ");
        }
        attributes.sort_by_key(|(name, _)| name.encode_utf16().collect::<Vec<_>>());
        attributes.iter().for_each(|(name, value)| self.line(&format!("{name}=\"{value}\"")));
        if namespace == Namespace::Html && name == "template" {
            self.line("content");
            self.depth += 1;
        }
    }

    fn leave(&mut self, is_template: bool) {
        self.line("");
        self.depth -= 1 + usize::from(is_template);
    }

    fn doctype(&mut self, name: &str, public_id: &str, system_id: &str) {
        let ids = if public_id.is_empty() && system_id.is_empty() {
            String::new()
        } else {
            format!(" \"{public_id}\" \"{system_id}\"")
        };
        self.line(&format!("<!DOCTYPE {name}{ids}>"));
    }
}

/// Our tree for `html`, read `window` bytes at a time.
pub fn ours(html: &str, window: usize, report: &mut Report) -> String {
    let mut dump = Dump::default();
    let mut page = RawPage::html(html.as_bytes(), None);
    page.hints.charset = Some(encoding_rs::UTF_8);
    let mut visit = |window: &Window<'_>, _: &mut Report| {
        for event in window.markup_events() {
            match event {
                Event::Enter(node) => dump.enter(
                    node.namespace(),
                    node.name(),
                    node.attributes().map(|a| (a.name.into(), a.value.into())).collect(),
                ),
                Event::Leave(node) => dump.leave(node.is(Tag::Template)),
                Event::Leaf(node) if node.is_text() => {
                    assert!(dump.text.is_empty() || !window.is_whole(), "two text nodes in a row");
                    dump.text.push_str(node.text());
                }
                Event::Leaf(node) if node.kind() == NodeKind::Comment => {
                    dump.line(&format!("<!-- {} -->", node.text()))
                }
                Event::Leaf(node) => {
                    let doctype = node.doctype();
                    dump.doctype(
                        doctype.name,
                        doctype.public_id.unwrap_or_default(),
                        doctype.system_id.unwrap_or_default(),
                    );
                }
            }
        }
        Ok(())
    };
    PageReader::new(ReadOptions { window, ..ReadOptions::default() }).read(page, &mut visit, report).unwrap();
    assert_eq!(dump.depth, 0);
    dump.lines
}

/// html5ever's tree for `html`, with scripting off.
pub fn theirs(html: &str) -> String {
    let mut options = html5ever::ParseOpts::default();
    options.tree_builder.scripting_enabled = false;
    let dom = html5ever::parse_document(RcDom::default(), options).one(html);
    let mut dump = Dump::default();
    walk(&dom.document, &mut dump);
    dump.lines
}

fn walk(parent: &Handle, dump: &mut Dump) {
    for node in parent.children.borrow().iter() {
        match &node.data {
            NodeData::Text { contents } => dump.text.push_str(&contents.borrow()),
            NodeData::Comment { contents } => dump.line(&format!("<!-- {contents} -->")),
            NodeData::Doctype { name, public_id, system_id } => dump.doctype(name, public_id, system_id),
            NodeData::Element { name, attrs, template_contents, .. } => {
                let qualified = |name: &html5ever::QualName| match name.prefix.as_deref() {
                    None | Some("") => name.local.to_string(),
                    Some(prefix) => format!("{prefix}:{}", name.local),
                };
                let attributes = attrs
                    .borrow()
                    .iter()
                    .map(|attribute| (qualified(&attribute.name), attribute.value.to_string()))
                    .collect();
                dump.enter(Namespace::from_uri(&name.ns), &name.local, attributes);
                walk(template_contents.borrow().as_ref().unwrap_or(node), dump);
                dump.leave(template_contents.borrow().is_some());
            }
            _ => panic!("an HTML tree has no other nodes"),
        }
    }
}
