//! Writes any tree as namespace-well-formed XML 1.0.
//!
//! What XML cannot hold is changed as in "coercing an HTML DOM into an infoset" (HTML §13.2.9).

mod escape;
mod qualified;

pub use escape::{escape_xml_attribute, escape_xml_text};

use super::Style;
use super::buffer::{self, Out};
use super::scopes::Scopes;
use super::style::NodeWriter;
use crate::report::{Class, Kind, Report};
use crate::scan::{Block, WIDTH};
use crate::tree::{Attr, Doctype, Events, Namespace, Node, NodeKind, Piece, Syntax, Window};

static ILLEGAL_CHARACTER: Kind = Kind::new(Class::Repair, "xml-character");
static ILLEGAL_COMMENT: Kind = Kind::new(Class::Repair, "xml-comment");

/// What is open, from one window to the next.
#[derive(Default)]
pub(super) struct State {
    /// The namespace of each open element, which on an HTML page is the default inside it.
    namespaces: Vec<Namespace>,
    prefixes: Scopes<qualified::Binding>,
}

impl State {
    pub(super) fn write(&mut self, window: &Window<'_>, style: &Style, out: &mut Out<'_>, report: &mut Report) {
        Writer { state: self, style, syntax: window.page().syntax, out, report }.write(window.markup_events());
    }
}

/// The content of `node` as XML, comments included. Its namespaces are declared where they start.
pub fn inner_xml(node: Node<'_>) -> String {
    let style = &Style { lexical: true, ..Style::default() };
    let (state, report) = (&mut State::default(), &mut Report::default());
    buffer::collect(|out| {
        Writer { state, style, syntax: node.window().page().syntax, out, report }.write(node.inner_markup_events())
    })
}

struct Writer<'a, 'o> {
    state: &'a mut State,
    style: &'a Style,
    syntax: Syntax,
    out: &'a mut Out<'o>,
    report: &'a mut Report,
}

impl NodeWriter for Writer<'_, '_> {
    #[inline(always)]
    fn start_tag(&mut self, node: Node<'_>) {
        if node.is_top_level() {
            self.doctype_before(node);
        }
        let namespace = node.namespace();
        let starts_namespace = self.state.namespaces.last() != Some(&namespace)
            && self.syntax == Syntax::Html
            && !self.style.no_namespaces;
        self.state.namespaces.push(namespace);
        self.out.bytes(b"<");
        if has_plain_name(node) {
            self.out.piece(node.piece());
            for (index, (known, name, value)) in node.attribute_pieces().enumerate() {
                if !self.is_plain_attribute(known, name) {
                    self.finish_start_tag(node, Some(index));
                    break;
                } else if known != Attr::Xmlns {
                    self.attribute(node, name, value);
                }
            }
        } else {
            self.finish_start_tag(node, None);
        }
        if starts_namespace {
            self.named_attribute(node, "xmlns", namespace.uri());
        }
        if self.closes_itself(node) { self.out.bytes(b"/>") } else { self.out.bytes(b">") }
    }

    #[inline(always)]
    fn end_tag(&mut self, node: Node<'_>) {
        self.state.prefixes.leave(self.state.namespaces.len());
        self.state.namespaces.pop();
        if !self.closes_itself(node) {
            self.out.bytes(b"</");
            if has_plain_name(node) {
                self.out.piece(node.piece())
            } else {
                self.out.str(&self.element_name(node).to_string())
            }
            self.out.bytes(b">");
        }
    }

    #[inline(always)]
    fn leaf(&mut self, node: Node<'_>) {
        if node.kind() != NodeKind::Text {
            return self.other_leaf(node);
        }
        let is_legal = escape::text(self.out, node.piece());
        self.note_unless(is_legal, node);
    }
}

impl Writer<'_, '_> {
    fn write(&mut self, events: Events<'_>) {
        self.style.walk(events, self);
    }

    #[inline(always)]
    fn note_unless(&mut self, is_legal: bool, node: Node<'_>) {
        if !is_legal {
            self.report.note(&ILLEGAL_CHARACTER, node, "a character that XML does not allow was replaced");
        }
    }

    fn named_attribute(&mut self, node: Node<'_>, name: &str, value: &str) {
        self.attribute(node, name.into(), value.into());
    }

    /// Whether the attribute needs no thought about namespaces. On an HTML page, `xmlns` means nothing.
    #[inline(always)]
    fn is_plain_attribute(&self, known: Attr, name: Piece<'_>) -> bool {
        match known {
            Attr::Other => is_plain_name(name),
            Attr::Xmlns => self.syntax == Syntax::Html,
            Attr::XmlLang | Attr::XmlBase => !self.style.no_colons,
            _ => true,
        }
    }

    #[inline(always)]
    fn attribute(&mut self, node: Node<'_>, name: Piece<'_>, value: Piece<'_>) {
        self.out.bytes(b" ");
        self.out.piece(name);
        self.out.bytes(b"=\"");
        let is_legal = escape::attribute(self.out, value);
        self.out.bytes(b"\"");
        self.note_unless(is_legal, node);
    }

    /// An HTML parser would misread `<div/>`, so only void elements are written that way in XHTML.
    #[inline(always)]
    fn closes_itself(&self, node: Node<'_>) -> bool {
        node.is_empty() && (node.namespace() != Namespace::Html || node.tag().is_void())
    }

    #[inline(never)]
    fn other_leaf(&mut self, node: Node<'_>) {
        let is_legal = match node.kind() {
            NodeKind::Comment if self.style.lexical => self.comment(node),
            NodeKind::Cdata if self.style.lexical && self.style.encoding.is_unicode() => {
                self.enclosed("<![CDATA[", &node.text().replace("]]>", "]]]]><![CDATA[>"), "]]>")
            }
            NodeKind::Cdata => escape::text(self.out, node.piece()),
            NodeKind::Instruction => {
                let (target, data) = node.text().split_once(' ').unwrap_or((node.text(), ""));
                let escape = if target.eq_ignore_ascii_case("xml") { "_" } else { "" };
                let opening =
                    format!("<?{escape}{}{}", self.legal_name(target), if data.is_empty() { "" } else { " " });
                self.enclosed(&opening, &data.replace("?>", "? >"), "?>")
            }
            _ => return self.doctype_before(node),
        };
        self.note_unless(is_legal, node);
    }

    fn comment(&mut self, node: Node<'_>) -> bool {
        let text = node.text();
        if !text.contains("--") && !text.ends_with('-') {
            return self.enclosed("<!--", text, "-->");
        }
        self.report.note(&ILLEGAL_COMMENT, node, "hyphens in a comment were spaced out");
        self.enclosed(
            "<!--",
            &text.replace("--", "- -").replace("--", "- -"),
            if text.ends_with('-') { " -->" } else { "-->" },
        )
    }

    fn enclosed(&mut self, opening: &str, text: &str, closing: &str) -> bool {
        self.out.str(opening);
        let is_legal = escape::verbatim(self.out, text.into());
        self.out.str(closing);
        is_legal
    }

    #[cold]
    fn doctype_before(&mut self, node: Node<'_>) {
        let Some(Doctype { name, public_id, system_id }) = self.style.doctype_before(node) else { return };
        let name = self.qualified_name(if name.is_empty() { "html" } else { name });
        self.out.str(&format!("<!DOCTYPE {name}"));
        if let Some(id) = public_id {
            let is_allowed = |c: char| c.is_ascii_alphanumeric() || " \n-'()+,./:=?;!*#@$_%".contains(c);
            self.enclosed(" PUBLIC \"", &id.replace(|c| !is_allowed(c), " "), "\"");
            self.note_unless(id.chars().all(is_allowed), node);
        } else if system_id.is_some() {
            self.out.str(" SYSTEM");
        }
        if let Some(id) = system_id.or(public_id.and(Some(""))) {
            self.enclosed(" \"", &id.replace('"', "%22"), "\"");
        }
        self.out.bytes(b">\n");
    }
}

#[inline(always)]
fn has_plain_name(node: Node<'_>) -> bool {
    node.has_known_name() || is_plain_name(node.piece())
}

/// Whether the name is legal, in ASCII and without a colon.
#[inline(always)]
fn is_plain_name(name: Piece<'_>) -> bool {
    let is_odd = |block: Block| {
        !(block.within(b'a', b'z')
            | block.within(b'-', b'.')
            | block.within(b'0', b'9')
            | block.within(b'A', b'Z')
            | block.is(b'_'))
    };
    let (mut at, mut odd) = (0, 0);
    while at < name.len {
        odd |= is_odd(Block::load(name.buffer, at)).first(name.len - at).mask();
        at += WIDTH;
    }
    odd == 0 && name.len > 0 && name.buffer[0].is_ascii_alphabetic()
}
