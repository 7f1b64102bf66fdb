//! Parses one page, whatever its format and size, and shows it to a visitor window by window.
//!
//! The window advances when its share of the input is used up or the tree is full, so only the
//! page's bytes decide where.

use std::io;

use encoding_rs::Encoding;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::decode::{PageText, Verdict};
use super::page::WHOLE_LIMIT;
use super::{PageFormat, PageHints, RawPage, valid_address};
use crate::markup::{PageLine, PyxParser, XML_ERROR, XmlParser};
use crate::report::{Class, Kind, Position, Report};
use crate::soup::{Dialect, HtmlParser};
use crate::tree::{Arena, Cut, Page, Parser, Pause, Syntax, Tree, Visitor, Window, limits};

const PYX_PIECE: usize = 256 << 10;

/// XML with bytes that are not valid in its encoding. They are read as U+FFFD.
pub static XML_ENCODING_ERROR: Kind = Kind::new(Class::Loss, "xml-encoding-error");
static BAD_BYTES: Kind = Kind::new(Class::Repair, "undecodable-bytes");
static ILL_FORMED_XHTML: Kind = Kind::new(Class::Repair, "ill-formed-xhtml");

/// How pages are parsed.
#[derive(Clone, Copy, Debug)]
pub struct ReadOptions {
    /// The bytes of input in one window.
    pub window: usize,
    /// Departures from the HTML standard.
    pub dialect: Dialect,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { window: limits::WINDOW, dialect: Dialect::default() }
    }
}

/// Parses pages one after another, reusing its buffers.
///
/// Its memory grows with the page up to about five times the window, and no further.
#[derive(Default)]
pub struct PageReader {
    options: ReadOptions,
    arena: Arena,
    html: HtmlParser,
    text: String,
    encoding: Option<&'static Encoding>,
}

/// The state after the first stretch of a page has been parsed.
struct Start<'a> {
    /// The text, if it is the page's own bytes and not the reader's buffer.
    borrowed: Option<&'a str>,
    is_last: bool,
    at: usize,
    pause: Pause,
}

impl PageReader {
    /// A reader with these options.
    pub fn new(options: ReadOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// The encoding that the last page was read in.
    pub fn encoding(&self) -> Option<&'static Encoding> {
        self.encoding
    }

    /// Parses `page`. Trouble with the page goes to `report`; an error is the visitor's.
    pub fn read(&mut self, page: RawPage<'_>, visitor: &mut dyn Visitor, report: &mut Report) -> io::Result<()> {
        let RawPage { hints, body } = page;
        report.origin.address.clear();
        report.origin.address.push_str(hints.address.as_deref().unwrap_or_default());
        let head_size =
            if hints.format == PageFormat::Pyx { WHOLE_LIMIT } else { self.options.window.max(limits::WINDOW) };
        let mut source = PageText::new(body, &hints, head_size);
        let outcome = match hints.format {
            PageFormat::Html => self.read_html(&mut source, &hints, visitor, report),
            PageFormat::Xml | PageFormat::Xhtml => self.read_xml(&mut source, hints, visitor, report),
            PageFormat::Pyx => self.read_pyx(&mut source, &hints, visitor, report),
        };
        self.encoding = Some(source.verdict().encoding());
        self.text.clear();
        self.text.shrink_to(WHOLE_LIMIT / 2);
        report.count("pages", 1);
        outcome
    }

    fn read_html(
        &mut self,
        source: &mut PageText<'_>,
        hints: &PageHints,
        visitor: &mut dyn Visitor,
        report: &mut Report,
    ) -> io::Result<()> {
        let mut parser = std::mem::take(&mut self.html);
        let start = loop {
            parser.start_page(self.options.dialect);
            let mut trial = report.trial();
            let start = self.start(&mut parser, source, &mut trial.report);
            // "Change the encoding".
            match (source.verdict(), parser.declared_encoding()) {
                (Verdict::Tentative(guessed), Some(declared)) if guessed != declared => {
                    source.restart(Verdict::Certain(declared))
                }
                (Verdict::Open, Some(declared)) if !declared.is_ascii_compatible() => {
                    source.restart(Verdict::Certain(declared))
                }
                (verdict, declared) => {
                    if let (Verdict::Open, Some(declared)) = (verdict, declared) {
                        source.settle(Verdict::Certain(declared));
                    }
                    report.accept(trial);
                    break start;
                }
            }
        };
        let page = Page::new(hints.address.as_deref(), start.borrowed.unwrap_or(&self.text), Syntax::Html);
        let outcome = self.run(&mut parser, source, start, &page, visitor, report);
        self.html = parser;
        note_bad_bytes(source, report);
        outcome
    }

    fn read_xml(
        &mut self,
        source: &mut PageText<'_>,
        mut hints: PageHints,
        visitor: &mut dyn Visitor,
        report: &mut Report,
    ) -> io::Result<()> {
        let mut parser = XmlParser::new();
        let mut trial = report.trial();
        let start = self.start(&mut parser, source, &mut trial.report);
        let bad_bytes = |source: &PageText<'_>| {
            source.has_bad_bytes().then(|| format!("some bytes are not {}", source.verdict().encoding().name()))
        };
        if parser.is_xhtml().unwrap_or(hints.format == PageFormat::Xhtml)
            && let Some((at, fault)) =
                parser.take_error().or_else(|| Some((Position::Unknown, bad_bytes(source)?.into())))
        {
            report.note(&ILL_FORMED_XHTML, at, format_args!("{fault}; the page is read as HTML"));
            hints.format = PageFormat::Html;
            source.restart(Verdict::of(source.head(), &hints));
            return self.read_html(source, &hints, visitor, report);
        }
        report.accept(trial);
        let page = Page::new(hints.address.as_deref(), start.borrowed.unwrap_or(&self.text), Syntax::Xml);
        self.run(&mut parser, source, start, &page, visitor, report)?;
        if let Some(fault) = bad_bytes(source) {
            report.note(&XML_ENCODING_ERROR, Position::Unknown, fault);
        }
        if let Some((at, fault)) = parser.take_error() {
            report.note(&XML_ERROR, at, format_args!("not well-formed XML: {fault}"));
        }
        Ok(())
    }

    /// Parses up to the first pause. Nothing is shown yet, so the page can still start over.
    fn start<'a>(&mut self, parser: &mut dyn Parser, source: &mut PageText<'a>, report: &mut Report) -> Start<'a> {
        self.text.clear();
        let borrowed = source.as_is(self.options.window);
        let is_last = borrowed.is_some() || source.fill(&mut self.text, self.options.window);
        self.arena.start_page(self.options.window, is_last.then_some(borrowed.unwrap_or(&self.text).len()));
        let mut at = 0;
        let pause =
            parser.parse(&mut Tree::new(&mut self.arena, borrowed.unwrap_or(&self.text)), &mut at, is_last, report);
        Start { borrowed, is_last, at, pause }
    }

    fn run(
        &mut self,
        parser: &mut dyn Parser,
        source: &mut PageText<'_>,
        start: Start<'_>,
        page: &Page,
        visitor: &mut dyn Visitor,
        report: &mut Report,
    ) -> io::Result<()> {
        let Start { borrowed, mut is_last, mut at, mut pause } = start;
        source.release();
        name_page(page, report);
        let (mut running_hash, mut has_advanced) = (0, false);
        loop {
            let input = borrowed.unwrap_or(&self.text);
            let tree = &mut Tree::new(&mut self.arena, input);
            if matches!(pause, Pause::Done) {
                parser.finish(tree, report);
                return visitor.visit(&Window::new(page, tree, None), report);
            }
            // The text of the first window is about to go.
            page.id(input);
            if at > 0 || matches!(pause, Pause::Full) {
                parser.advance(tree, report, &mut |tree, cut, report| {
                    visitor.visit(&Window::new(page, tree, Some(cut)), report)
                })?;
                (running_hash, has_advanced) = (xxh3_64_with_seed(&(at as u64).to_le_bytes(), running_hash), true);
            }
            if matches!(pause, Pause::Starved) {
                self.arena.lines.drop_input(input, at);
                self.text.drain(..std::mem::take(&mut at));
                if self.text.len() >= limits::TOKEN {
                    parser.shorten(&mut self.text, report);
                }
                // An unfinished token is scanned again, so the text must grow fast enough to repay that.
                let waiting = self.text.len();
                is_last = source.fill(
                    &mut self.text,
                    self.options.window.saturating_sub(waiting).max(waiting.min(limits::TOKEN / 4)),
                );
                running_hash = xxh3_64_with_seed(self.text.as_bytes(), running_hash);
            }
            self.arena.salt = if has_advanced { running_hash } else { 0 };
            pause =
                parser.parse(&mut Tree::new(&mut self.arena, borrowed.unwrap_or(&self.text)), &mut at, is_last, report);
        }
    }

    fn read_pyx(
        &mut self,
        source: &mut PageText<'_>,
        hints: &PageHints,
        visitor: &mut dyn Visitor,
        report: &mut Report,
    ) -> io::Result<()> {
        self.arena.start_page(self.options.window, None);
        let borrowed = source.as_is(WHOLE_LIMIT);
        let mut is_last = borrowed.is_some() || source.fill(&mut self.text, WHOLE_LIMIT);
        source.release();
        let text = borrowed.unwrap_or(&self.text);
        let stated = PageLine::parse(text.trim_ascii_start())
            .and_then(|line| Some(Page::with_id(valid_address(line.address)?, line.id, line.syntax)));
        let mut parser = PyxParser::new(stated.as_ref().map(|page| page.syntax));
        let page = stated.unwrap_or_else(|| Page::new(hints.address.as_deref(), text, Syntax::Xml));
        page.id(text);
        name_page(&page, report);

        // Text from the buffer is copied into the tree, so the buffer can move on while the window stays.
        let tree = &mut Tree::new(&mut self.arena, borrowed.unwrap_or_default());
        let show = &mut |tree: &Tree<'_>, cut: &Cut, report: &mut Report| {
            visitor.visit(&Window::new(&page, tree, Some(cut)), report)
        };
        loop {
            let taken = parser.parse(tree, borrowed.unwrap_or(&self.text), is_last, report, show)?;
            if is_last {
                break;
            }
            self.text.drain(..taken);
            parser.shorten(tree, &mut self.text, report, show)?;
            let size = PYX_PIECE.max(self.text.len() / 4);
            self.text.shrink_to(self.text.len() + 4 * size);
            is_last = source.fill(&mut self.text, size);
        }
        parser.finish(tree, report);
        note_bad_bytes(source, report);
        visitor.visit(&Window::new(&page, tree, None), report)
    }
}

fn name_page(page: &Page, report: &mut Report) {
    report.origin.address.clone_from(&page.address);
}

/// The standard prescribes U+FFFD for these, so strict mode finds no fault in them.
fn note_bad_bytes(source: &PageText<'_>, report: &mut Report) {
    if source.has_bad_bytes() && !report.is_strict() {
        report.note(
            &BAD_BYTES,
            Position::Unknown,
            format_args!("bytes that are not {} became U+FFFD", source.verdict().encoding().name()),
        );
    }
}
