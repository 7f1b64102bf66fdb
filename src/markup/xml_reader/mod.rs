//! Reads XML on quick-xml's events, adding the checks for well-formedness that it leaves out.
//!
//! Nothing external is ever loaded. Two faults are let through, because the meaning is still clear:
//! undeclared prefixes and control characters.

mod dtd;
mod plain;

use std::borrow::Cow;
use std::io;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, BytesText, Event};

use self::dtd::Dtd;
use super::builder::Builder;
use super::names::is_name;
use crate::report::{Class, Kind, Locate, Position, Report};
use crate::scan::{self, Block};
use crate::tree::{Attr, AttributeList, Doctype, Namespace, NodeKind, Parser, Pause, Show, Tag, Tree, limits};

/// XML that is not well-formed. The rest of the page is lost.
pub static XML_ERROR: Kind = Kind::new(Class::Loss, "xml-error");

/// The bytes at the end of the text that may be the start of a closing delimiter.
const SAFE_TAIL: usize = "]]>".len();

type Fault = Cow<'static, str>;

pub(crate) struct XmlParser {
    builder: Builder,
    dtd: Dtd,
    attributes: AttributeList,
    /// The input of earlier windows.
    consumed: u64,
    /// Whether the doctype or root element is HTML's; `None` before either.
    is_xhtml: Option<bool>,
    error: Option<(Position, Fault)>,
}

impl XmlParser {
    pub(crate) fn new() -> Self {
        let (builder, attributes) = (Builder::new(limits::DEPTH), AttributeList::default());
        Self { builder, dtd: Dtd::default(), attributes, consumed: 0, is_xhtml: None, error: None }
    }

    /// Whether the doctype or root element is HTML's; `None` if neither was reached.
    pub(crate) fn is_xhtml(&self) -> Option<bool> {
        self.is_xhtml
    }

    /// The error that ended the page.
    pub(crate) fn take_error(&mut self) -> Option<(Position, Fault)> {
        self.error.take()
    }

    fn fail(&mut self, tree: &Tree<'_>, fault: Fault) -> Pause {
        self.error = Some((tree.locate(), fault));
        Pause::Done
    }

    /// `nesting` counts the entities whose replacement text is being read.
    fn event(
        &mut self,
        tree: &mut Tree<'_>,
        event: Event<'_>,
        nesting: usize,
        report: &mut Report,
    ) -> Result<(), Fault> {
        let is_outside = self.builder.is_at_top_level();
        match event {
            Event::Start(tag) => self.start_tag(tree, &tag, report)?,
            Event::Empty(tag) => {
                self.start_tag(tree, &tag, report)?;
                self.builder.close(tree, tag.name().as_ref());
            }
            Event::End(tag) if self.builder.close(tree, tag.name().as_ref()) => {}
            Event::End(tag) => {
                let open = self.builder.open_nodes().next_back().map(|node| format!("<{}>", tree.name(node)));
                return Err(
                    format!("</{}> does not match {}", &*tag, open.as_deref().unwrap_or("any start tag")).into()
                );
            }
            Event::Text(text) if is_outside && text.trim_ascii().is_empty() => {}
            Event::Text(_) | Event::CData(_) | Event::GeneralRef(_) if is_outside => {
                return Err("text outside the root element".into());
            }
            Event::Text(text) => self.text(tree, &text, report),
            Event::CData(text) => self.leaf(tree, NodeKind::Cdata, &text, report),
            Event::Comment(text) => self.leaf(tree, NodeKind::Comment, &text, report),
            Event::PI(instruction) => {
                let text = format!("{} {}", instruction.target(), instruction.content().trim_ascii_start());
                self.leaf(
                    tree,
                    NodeKind::Instruction,
                    text.strip_suffix(' ').filter(|bare| !bare.contains(' ')).unwrap_or(&text),
                    report,
                );
            }
            Event::GeneralRef(name) => self.reference(tree, &name, nesting, report)?,
            Event::DocType(text) => {
                let (doctype, subset) = Doctype::parse(&text, |c| c == '[' || c.is_ascii_whitespace());
                self.is_xhtml = Some(doctype.name.eq_ignore_ascii_case("html"));
                if !self.builder.doctype(tree, doctype) {
                    return Err("a doctype is out of place".into());
                }
                self.dtd.read(subset, doctype.system_id.is_some())?;
            }
            Event::Decl(_) if self.builder.has_root() => return Err("an XML declaration is out of place".into()),
            Event::Decl(_) | Event::Eof => {}
        }
        Ok(())
    }

    fn text(&mut self, tree: &mut Tree<'_>, text: &str, report: &mut Report) {
        let text = tree.span_of(text);
        self.builder.text(tree, text, report);
    }

    fn leaf(&mut self, tree: &mut Tree<'_>, kind: NodeKind, text: &str, report: &mut Report) {
        let text = tree.span_of(text);
        self.builder.leaf(tree, kind, text, report);
    }

    fn start_tag(&mut self, tree: &mut Tree<'_>, tag: &BytesStart<'_>, report: &mut Report) -> Result<(), Fault> {
        let name = tag.name().into_inner();
        if self.builder.is_at_top_level() {
            if self.builder.has_root() {
                return Err("a second root element".into());
            }
            let root = Tag::from_name(&tag.local_name().into_inner().to_ascii_lowercase());
            // Names such as `a` or `table` are as likely to be some other vocabulary's.
            let is_html = matches!(
                root,
                Tag::Html | Tag::Head | Tag::Body | Tag::Div | Tag::Meta | Tag::Script | Tag::Center | Tag::Br
            );
            self.is_xhtml = Some(
                is_html
                    || self.is_xhtml == Some(true)
                    || tag.attributes_raw().contains(Namespace::Html.uri()) && root.is_standard(),
            );
        }
        check_name(name)?;
        self.start_attributes(tree);
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| format!("a bad attribute in <{name}>: {error}"))?;
            if !self.attribute(tree, attribute.key.as_ref(), &attribute.value, report)? {
                return Err(format!("the attribute {} is repeated", attribute.key.as_ref()).into());
            }
        }
        self.open(tree, name, report)
    }

    #[inline(always)]
    fn start_attributes(&mut self, tree: &Tree<'_>) {
        self.dtd.start_token(self.consumed + u64::from(tree.offset));
        self.attributes.start(tree);
    }

    /// Opens the element whose attributes were just read.
    #[inline(always)]
    fn open(&mut self, tree: &mut Tree<'_>, name: &str, report: &mut Report) -> Result<(), Fault> {
        for (name, value) in self.dtd.defaults(name).iter().flat_map(|defaults| defaults.iter()) {
            self.dtd.charge(name.len() + value.len())?;
            self.attribute(tree, name, value, report)?;
        }
        let (name, attributes) = (tree.span_of(name), self.attributes.finish(tree, report));
        self.builder.open_xml(tree, name, attributes, report);
        Ok(())
    }

    /// Returns whether the name is new.
    #[inline]
    fn attribute(&mut self, tree: &mut Tree<'_>, name: &str, raw: &str, report: &mut Report) -> Result<bool, Fault> {
        let known = Attr::from_name(name);
        if known == Attr::Other {
            check_name(name)?;
        }
        let value = if scan::find(raw.as_bytes(), 0, needs_normalising) == raw.len() {
            tree.span_of(raw)
        } else {
            let mut outcome = Ok(());
            let value = tree.store_with(|stored| outcome = self.dtd.normalise(raw, 0, stored));
            outcome.map(|()| value)?
        };
        let name = tree.span_of(name);
        let name = tree.limit_name(name, report);
        Ok(self.attributes.push(tree, known, name, value))
    }

    fn reference(&mut self, tree: &mut Tree<'_>, name: &str, nesting: usize, report: &mut Report) -> Result<(), Fault> {
        if nesting == 0 {
            self.dtd.start_token(self.consumed + u64::from(tree.offset));
        }
        let mut outcome = Ok(None);
        let text = tree.store_with(|stored| outcome = self.dtd.resolve(name, nesting, stored));
        let Some(replacement) = outcome? else {
            self.builder.text(tree, text, report);
            return Ok(());
        };
        let depth = self.builder.open_nodes().len();
        let mut reader = reader(&replacement);
        loop {
            match reader.read_event().map_err(|error| format!("in the entity {name}: {error}"))? {
                Event::Eof if self.builder.open_nodes().len() == depth => return Ok(()),
                Event::Eof => return Err(format!("the tags in the entity {name} do not balance").into()),
                event => self.event(tree, event, nesting + 1, report)?,
            }
        }
    }
}

impl Parser for XmlParser {
    fn parse(&mut self, tree: &mut Tree<'_>, at: &mut usize, is_last: bool, report: &mut Report) -> Pause {
        let input = tree.input;
        let pause = loop {
            tree.offset = *at as u32;
            if self.error.is_some() {
                break Pause::Done;
            } else if tree.is_full() {
                break Pause::Full;
            }
            if !self.builder.is_at_top_level() {
                match self.plain_token(tree, *at, report) {
                    Ok(None) => {}
                    Ok(Some(end)) => {
                        *at = end;
                        continue;
                    }
                    Err(fault) => break self.fail(tree, fault),
                }
            }
            let (event, end) = event_at(input, *at);
            let outcome = match event {
                Ok(Event::Eof) if !is_last => break Pause::Starved,
                Err(_) if !is_last && end >= input.len() - SAFE_TAIL.min(input.len()) => break Pause::Starved,
                Err(quick_xml::Error::Syntax(_)) if !is_last => break Pause::Starved,
                Ok(Event::Eof) if !self.builder.has_root() => Err("there is no root element".into()),
                Ok(Event::Eof) if !self.builder.is_at_top_level() => Err("the document ends inside an element".into()),
                Ok(Event::Eof) => break Pause::Done,
                Ok(event) => self.event(tree, event, 0, report),
                Err(error) => Err(error.to_string().into()),
            };
            if let Err(fault) = outcome {
                break self.fail(tree, fault);
            }
            *at = end;
        };
        if matches!(pause, Pause::Starved) {
            self.consumed += *at as u64;
        }
        pause
    }

    fn shorten(&mut self, text: &mut String, report: &mut Report) {
        let seam = [("<![CDATA[", "]]><![CDATA["), ("<!--", " --><!-- ")]
            .into_iter()
            .find(|(opening, _)| text.starts_with(opening));
        match (seam, (0..text.len() - SAFE_TAIL).rfind(|&at| text.is_char_boundary(at))) {
            (Some((opening, seam)), Some(at)) => {
                if opening == "<!--" {
                    report.note(&limits::TOKEN_LIMIT, Position::Unknown, "a huge comment was split");
                }
                text.insert_str(at, seam);
            }
            _ => {
                self.error = Some((
                    Position::Unknown,
                    format!("token-limit: a token is over {} MiB long", limits::TOKEN >> 20).into(),
                ))
            }
        }
    }

    fn advance(&mut self, tree: &mut Tree<'_>, report: &mut Report, show: &mut Show<'_>) -> io::Result<()> {
        self.builder.advance(tree, report, show)
    }

    fn finish(&mut self, tree: &mut Tree<'_>, _: &mut Report) {
        self.builder.finish(tree);
    }
}

/// The event at `start`, and its end.
fn event_at(input: &str, start: usize) -> (quick_xml::Result<Event<'_>>, usize) {
    // quick-xml would take a U+FEFF at the start of the text for a byte order mark.
    let end = plain::text_end(input, start);
    if end > start {
        return (Ok(Event::Text(BytesText::from_escaped(&input[start..end]))), end);
    }
    let mut reader = reader(&input[start..]);
    (reader.read_event(), start + reader.buffer_position() as usize)
}

/// The bytes that cannot stay as they are in an attribute value.
#[inline(always)]
fn needs_normalising(block: Block) -> Block {
    block.is(b'&') | block.is(b'<') | block.within(b'\t', b'\n')
}

/// The builder matches end tags, since a reader may start in the middle of a document.
fn reader(text: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(text);
    let config = reader.config_mut();
    (config.check_end_names, config.allow_unmatched_ends) = (false, true);
    reader
}

#[inline]
fn check_name(name: &str) -> Result<(), Fault> {
    if (!name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphabetic())) || is_name(name) {
        Ok(())
    } else {
        Err(format!("\"{name}\" is not a name").into())
    }
}
