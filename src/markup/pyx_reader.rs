//! Reads PYX: ours, TagSoup's and xmlstarlet's.
//!
//! Our own PYX says where the window advanced, and is cut at just those places, so that a visitor
//! sees the same windows as it would on the page itself.

use std::io;

use super::builder::{Builder, HTML_TREE_DEPTH};
use super::pyx::{COLLECTION_LINE, LITERAL_XMLNS_LINE, TARGETS, WINDOW_MARKER, is_disguised};
use crate::report::{Class, Kind, Position, Report};
use crate::scan;
use crate::tree::limits::{self, TOKEN_LIMIT};
use crate::tree::{Attr, AttributeList, Doctype, Namespace, NodeKind, Show, Slot, Span, Syntax, Tag, Tree};

/// A text line is taken in pieces once this much of it is waiting.
const TEXT_PIECE: usize = 1 << 20;
/// For a line, and for all attribute lines of an element. A token may triple when its NULs are replaced.
const LINE_LIMIT: usize = 3 * (limits::TOKEN + limits::WINDOW) / 2;
/// How many open elements may be searched for each line, on average, for one that a stray end tag names.
const SEARCH_RATE: u64 = 64;

static UNBALANCED: Kind = Kind::new(Class::Repair, "unbalanced-pyx");
static BAD_LINE: Kind = Kind::new(Class::Drop, "bad-pyx-line");

pub(crate) struct PyxParser {
    builder: Builder,
    /// The syntax on the `?page` line; `None` for the PYX of other tools.
    syntax: Option<Syntax>,
    /// The element whose attribute lines are being read.
    pending: Option<(Tag, Span)>,
    attributes: AttributeList,
    attribute_bytes: usize,
    /// One of them is an `xmlns` that does not give the namespace.
    has_false_xmlns: bool,
    skips_rest_of_line: bool,
    line: u64,
    searched: u64,
}

impl PyxParser {
    pub(crate) fn new(syntax: Option<Syntax>) -> Self {
        let (builder, attributes) = (Builder::new(HTML_TREE_DEPTH), AttributeList::default());
        Self {
            builder,
            syntax,
            pending: None,
            attributes,
            attribute_bytes: 0,
            has_false_xmlns: false,
            skips_rest_of_line: false,
            line: 0,
            searched: 0,
        }
    }

    /// Reads the complete lines of `text`, or all of it if `is_last`. Returns the bytes taken.
    pub(crate) fn parse(
        &mut self,
        tree: &mut Tree<'_>,
        text: &str,
        is_last: bool,
        report: &mut Report,
        show: &mut Show<'_>,
    ) -> io::Result<usize> {
        let bytes = text.as_bytes();
        let mut at = 0;
        if self.skips_rest_of_line {
            let Some(end) = memchr::memchr(b'\n', bytes) else { return Ok(text.len()) };
            (at, self.skips_rest_of_line) = (end + 1, false);
        }
        while at < bytes.len() {
            let stop = scan::find(bytes, at, |block| block.is(b'\n') | block.is(b'\\'));
            let has_escapes = bytes.get(stop) == Some(&b'\\');
            let end = if has_escapes { scan::find(bytes, stop, |block| block.is(b'\n')) } else { stop };
            if end == bytes.len() && !is_last {
                return Ok(at);
            }
            self.line += 1;
            self.read_line(tree, &text[at..end], has_escapes, report, show)?;
            at = end + 1;
        }
        Ok(text.len())
    }

    /// Takes what it can of `line`, which is not complete yet, if it has grown long.
    pub(crate) fn shorten(
        &mut self,
        tree: &mut Tree<'_>,
        line: &mut String,
        report: &mut Report,
        show: &mut Show<'_>,
    ) -> io::Result<()> {
        if line.starts_with('-') && line.len() > TEXT_PIECE {
            let half_escape = line.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2;
            let end = line.len() - half_escape;
            self.read_line(tree, &line[..end], true, report, show)?;
            line.drain(1..end);
        } else if line.len() + if line.starts_with('A') { self.attribute_bytes } else { 0 } > LINE_LIMIT {
            self.line += 1;
            self.note_excess(report);
            self.skips_rest_of_line = true;
            line.clear();
        }
        Ok(())
    }

    #[cold]
    fn note_excess(&self, report: &mut Report) {
        let message = format_args!("a line was dropped, since its tag or comment is over {} MiB", LINE_LIMIT >> 20);
        report.note(&TOKEN_LIMIT, self.position(), message);
    }

    pub(crate) fn finish(&mut self, tree: &mut Tree<'_>, report: &mut Report) {
        self.open_pending(tree, false, report);
        if !self.builder.is_at_top_level() {
            report.note(&UNBALANCED, self.position(), "elements were left open");
        }
        if self.builder.has_wrapper() || !self.builder.has_root() {
            report.note(&UNBALANCED, self.position(), "there is not exactly one root element");
        }
        self.builder.finish(tree);
    }

    /// Lines count from the start of the page.
    fn position(&self) -> Position {
        Position::Line(self.line)
    }

    #[inline(always)]
    fn read_line(
        &mut self,
        tree: &mut Tree<'_>,
        line: &str,
        has_escapes: bool,
        report: &mut Report,
        show: &mut Show<'_>,
    ) -> io::Result<()> {
        let Some((&marker, rest)) = line.as_bytes().first().zip(line.get(1..)) else {
            if !line.is_empty() {
                self.drop_line(line, report);
            }
            return Ok(());
        };
        if marker == b'A' {
            self.attribute(tree, rest, has_escapes, report);
            return Ok(());
        }
        if self.pending.is_some() {
            self.open_pending(tree, line == LITERAL_XMLNS_LINE, report);
        }
        if if self.syntax.is_some() { tree.is_overfull() } else { tree.is_full() } {
            self.builder.advance(tree, report, show)?;
            tree.arena.salt = xxhash_rust::xxh3::xxh3_64_with_seed(line.as_bytes(), tree.arena.salt ^ self.line);
        }
        match marker {
            b'-' => {
                let text = value(tree, rest, has_escapes);
                self.builder.text(tree, text, report);
            }
            b'(' if !rest.is_empty() => {
                let tag = Tag::from_name(rest);
                self.pending = Some((
                    tag,
                    if tag == Tag::Other || self.syntax != Some(Syntax::Html) {
                        value(tree, rest, has_escapes)
                    } else {
                        Span::default()
                    },
                ));
                self.attributes.start(tree);
                self.attribute_bytes = 0;
            }
            b')' if !has_escapes && self.builder.close(tree, rest) => {}
            b')' => self.end_tag(tree, rest, report),
            b'?' => return self.instruction(tree, line, report, show),
            // Perl's modules write comments with an underscore.
            b'C' | b'_' | b'[' => {
                let text = value(tree, rest, has_escapes);
                self.builder.leaf(tree, if marker == b'[' { NodeKind::Cdata } else { NodeKind::Comment }, text, report);
            }
            b'D' if self.doctype(tree, rest) => {}
            _ => self.drop_line(line, report),
        }
        Ok(())
    }

    fn doctype(&mut self, tree: &mut Tree<'_>, line: &str) -> bool {
        // xmlstarlet writes PUBLIC and an empty field where it means SYSTEM.
        let text = if self.syntax.is_none() { line.replacen(" PUBLIC  ", " SYSTEM ", 1) } else { line.into() };
        self.builder.doctype(tree, Doctype::parse(&unescaped(&text), |c| c == ' ').0)
    }

    #[cold]
    fn drop_line(&self, line: &str, report: &mut Report) {
        if !line.trim_ascii().is_empty() {
            report.note(&BAD_LINE, self.position(), format_args!("this line has no place in PYX: {line}"));
        }
    }

    #[inline(always)]
    fn attribute(&mut self, tree: &mut Tree<'_>, line: &str, has_escapes: bool, report: &mut Report) {
        let space = scan::find(line.as_bytes(), 0, |block| block.is(b' '));
        let (mut name, text) = (&line[..space], line.get(space + 1..).unwrap_or_default());
        if self.pending.is_none() || name.is_empty() {
            return self.drop_line(&format!("A{line}"), report);
        }
        if self.attribute_bytes + line.len() > LINE_LIMIT {
            return self.note_excess(report);
        }
        self.attribute_bytes += line.len();
        let known = Attr::from_name(name);
        if known == Attr::Other && self.syntax == Some(Syntax::Html) && is_disguised(name, &["xmlns"]) {
            name = &name[1..];
            self.has_false_xmlns |= name == "xmlns";
        }
        let name = value(tree, name, has_escapes);
        let name = tree.limit_name(name, report);
        let text = match self.syntax {
            // xmlstarlet leaves this one reference undecoded.
            None if text.contains("&#38;") => value(tree, &text.replace("&#38;", "&"), has_escapes),
            _ => value(tree, text, has_escapes),
        };
        self.attributes.push(tree, known, name, text);
    }

    #[inline]
    fn open_pending(&mut self, tree: &mut Tree<'_>, has_literal_xmlns: bool, report: &mut Report) {
        let Some((tag, name)) = self.pending.take() else { return };
        if self.syntax != Some(Syntax::Html) {
            let attributes = self.attributes.finish(tree, report);
            return self.builder.open_xml(tree, name, attributes, report);
        }
        let inherited = self.builder.default_namespace();
        let namespace = match self.attributes.value(tree, Attr::Xmlns).map_or(inherited, Namespace::from_uri) {
            Namespace::None | Namespace::Other => Namespace::Html,
            namespace => namespace,
        };
        if namespace != inherited && !has_literal_xmlns {
            self.attributes.pop_if(tree, Attr::Xmlns);
        }
        let attributes = self.attributes.finish(tree, report);
        if std::mem::take(&mut self.has_false_xmlns) {
            tree.recognise_attribute(attributes, Attr::Xmlns);
        }
        let name = tree.limit_name(name, report);
        self.builder.open(tree, Slot::element(tag, namespace, name, attributes), namespace, report);
    }

    #[cold]
    fn end_tag(&mut self, tree: &Tree<'_>, name: &str, report: &mut Report) {
        let name = unescaped(name);
        if !self.builder.close(tree, &name) {
            report.note(
                &UNBALANCED,
                self.position(),
                format_args!("the end of {name} does not match the open element"),
            );
            let open = self.builder.open_nodes();
            let (depth, reach) = (open.len(), SEARCH_RATE * (self.line + HTML_TREE_DEPTH as u64) - self.searched);
            let inner = open.rev().take(reach as usize).position(|node| tree.has_name(node, &name));
            match inner {
                Some(inner) => self.builder.close_down_to(depth - 1 - inner),
                None => self.searched += reach.min(depth as u64),
            }
        }
    }

    #[cold]
    fn instruction(
        &mut self,
        tree: &mut Tree<'_>,
        line: &str,
        report: &mut Report,
        show: &mut Show<'_>,
    ) -> io::Result<()> {
        let (target, data) = line[1..].split_once(' ').unwrap_or((&line[1..], ""));
        let is_ours = self.syntax.is_some();
        if let Some(salt) =
            line.strip_prefix(WINDOW_MARKER).and_then(|hash| u64::from_str_radix(hash, 16).ok()).filter(|_| is_ours)
        {
            self.builder.advance_fully(tree, report, show)?;
            tree.arena.salt = salt;
        } else if !((is_ours && TARGETS.contains(&target))
            || line == COLLECTION_LINE.trim_end()
            || matches!(target, "" | "xml"))
        {
            let start = if is_ours && is_disguised(target, TARGETS) { 2 } else { 1 };
            let text = value(tree, &line[start..if data.is_empty() { 1 + target.len() } else { line.len() }], true);
            self.builder.leaf(tree, NodeKind::Instruction, text, report);
        }
        Ok(())
    }
}

#[inline(always)]
fn value(tree: &mut Tree<'_>, text: &str, has_escapes: bool) -> Span {
    if has_escapes { tree.store_with(|stored| unescape(text, stored)) } else { tree.span_of(text) }
}

fn unescaped(text: &str) -> String {
    let mut plain = String::new();
    unescape(text, &mut plain);
    plain
}

/// A backslash that starts no escape stays, since TagSoup does not escape attribute values.
fn unescape(text: &str, out: &mut String) {
    let bytes = text.as_bytes();
    let mut at = 0;
    while at < bytes.len() {
        if bytes[at] != b'\\' {
            let end = scan::find(bytes, at, |block| block.is(b'\\'));
            out.push_str(&text[at..end]);
            at = end;
            continue;
        }
        let (plain, length) = match bytes.get(at + 1) {
            Some(b'n') => ('\n', 2),
            Some(b't') => ('\t', 2),
            Some(b'r') => ('\r', 2),
            next => ('\\', 1 + usize::from(next == Some(&b'\\'))),
        };
        out.push(plain);
        at += length;
    }
}
