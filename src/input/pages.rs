//! From inputs to pages: decides what each input is and takes it apart.

use std::io::{self, BufRead};

use encoding_rs::Encoding;

use super::archive::{Archive, Take};
use super::delimited::{Delimiter, has_more};
use super::{Body, Content, PageFormat, PageHints, RawPage, Source, Sources, Stream};
use crate::markup::{COLLECTION_LINE, PAGE_MARKER};
use crate::report::{Class, Kind, Position, Report};
use crate::web::Accept;

const PYX_PAGES: Delimiter<'_> = Delimiter { pattern: b"\n?page ", gap: 1 };
const NUL: Delimiter<'_> = Delimiter { pattern: b"\0", gap: 1 };
const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

static FURTHER_PAGE: Kind = Kind::new(Class::Loss, "further-page");

/// What an input holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum InputFormat {
    /// One HTML page
    Html,
    /// HTML pages, separated by NUL
    Html0,
    /// One XML page
    Xml,
    /// PYX lines
    Pyx,
    /// A WARC file
    Warc,
    /// An ARC file
    Arc,
}

/// How inputs are taken apart.
#[derive(Clone, Debug, Default)]
pub struct SplitOptions {
    /// What all inputs hold; by default their content tells.
    pub format: Option<InputFormat>,
    /// The address of a page that has none, or the prefix for paths in a folder.
    pub base: Option<String>,
    /// The encoding of all pages that have no byte order mark.
    pub encoding: Option<&'static Encoding>,
    /// Take text whose first line could be PYX for PYX, however little of it `grep` has left.
    pub expects_pyx: bool,
}

/// How an open input is read.
#[derive(Clone, Copy)]
enum Layout {
    Archive(Archive),
    One(PageFormat),
    NulSeparated,
    Pyx { is_collection: bool },
}

struct Input {
    source: Source,
    stream: Stream,
    layout: Layout,
}

type NextStream = Box<dyn FnMut(&mut Report) -> Option<(Source, Stream)> + Send>;

/// The pages in some inputs.
pub struct Pages {
    next_stream: Option<NextStream>,
    are_several: bool,
    /// An input that is open and not yet read.
    current: Option<Input>,
    options: SplitOptions,
    takes_one_page: bool,
}

impl Pages {
    /// The pages in `sources`.
    pub fn new(sources: Sources, options: SplitOptions) -> Self {
        let mut sources = sources.accepting(Accept::Page);
        Self {
            are_several: sources.are_several(),
            ..Self::of_streams(Box::new(move |report| sources.open_next(report)), options)
        }
    }

    /// The pages in several inputs, which `next` opens.
    pub(crate) fn of_streams(next: NextStream, options: SplitOptions) -> Self {
        Self { next_stream: Some(next), are_several: true, current: None, options, takes_one_page: false }
    }

    /// The pages in one input that is already open.
    pub fn of_stream(source: Source, stream: Stream, options: SplitOptions, report: &mut Report) -> Self {
        let current = Input::recognise(source, stream, &options, report);
        Self { next_stream: None, are_several: false, current, options, takes_one_page: false }
    }

    /// Whether [`Self::of_stream`] refused its input.
    pub(crate) fn is_refused(&self) -> bool {
        self.next_stream.is_none() && self.current.is_none()
    }

    /// Whether the input is of a kind that holds any number of pages. This may wait for its start.
    pub fn is_collection(&mut self, report: &mut Report) -> bool {
        if self.are_several {
            return true;
        }
        self.current = self.next_input(report);
        self.current.as_mut().is_some_and(|input| match input.layout {
            Layout::One(_) => false,
            Layout::Archive(_) | Layout::NulSeparated => true,
            Layout::Pyx { is_collection } => {
                is_collection || PYX_PAGES.measure(&mut input.stream).is_some_and(|(_, is_more)| is_more)
            }
        })
    }

    /// Reports any page after the first as lost, for output that has room for just one.
    pub(crate) fn take_only_one(&mut self) {
        self.takes_one_page = true;
    }

    /// Whether there is certainly no more than one page.
    pub(super) fn is_single(&mut self, report: &mut Report) -> bool {
        !self.are_several && {
            self.current = self.next_input(report);
            self.current.as_ref().is_none_or(|input| matches!(input.layout, Layout::One(_)))
        }
    }

    /// Lends each page to `take`, in order. Trouble with input is reported; an error is `take`'s.
    pub fn for_each(mut self, report: &mut Report, take: &mut Take<'_>) -> io::Result<()> {
        let (mut count, encoding, takes_one_page) = (0u64, self.options.encoding, self.takes_one_page);
        let take = &mut |mut page: RawPage<'_>, report: &mut Report| {
            count += 1;
            if count > 1 && takes_one_page {
                report.note(
                    &FURTHER_PAGE,
                    Position::Unknown,
                    "another page follows a large one; give --pages to get them all",
                );
                return Ok(());
            }
            page.hints.charset = encoding.or(page.hints.charset);
            take(page, report)
        };
        while let Some(input) = self.next_input(report) {
            input.split(self.options.base.as_deref(), report, take)?;
        }
        Ok(())
    }

    fn next_input(&mut self, report: &mut Report) -> Option<Input> {
        while self.current.is_none() {
            let (source, stream) = self.next_stream.as_mut()?(report)?;
            self.current = Input::recognise(source, stream, &self.options, report);
        }
        self.current.take()
    }
}

impl Input {
    /// Refuses an input that holds no pages.
    fn recognise(source: Source, mut stream: Stream, options: &SplitOptions, report: &mut Report) -> Option<Self> {
        let was_damaged = stream.peek(1).is_empty() && stream.has_error();
        if !has_more(&mut stream, report) && was_damaged {
            return None;
        }
        let layout = match options.format {
            Some(InputFormat::Html) => Ok(Layout::One(PageFormat::Html)),
            Some(InputFormat::Html0) => Ok(Layout::NulSeparated),
            Some(InputFormat::Xml) => Ok(Layout::One(PageFormat::Xml)),
            Some(InputFormat::Pyx) => Ok(Layout::Pyx { is_collection: false }),
            Some(InputFormat::Warc) => Ok(Layout::Archive(Archive::Warc)),
            Some(InputFormat::Arc) => Ok(Layout::Archive(Archive::Arc)),
            None => Layout::of(&source, &mut stream, options),
        };
        let mut layout = layout.inspect_err(|what| source.refuse(what, "HTML, XML, PYX or WARC", report)).ok()?;
        if let Layout::Pyx { is_collection } = &mut layout {
            // Pages are found by their bytes, so UTF-16 is decoded first.
            if Encoding::for_bom(stream.peek(UTF8_BOM.len())).is_some() {
                stream = Stream::plain(encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(stream));
            }
            *is_collection = skip_collection_lines(&mut stream);
        }
        Some(Self { source, stream, layout })
    }

    fn split(mut self, base: Option<&str>, report: &mut Report, take: &mut Take<'_>) -> io::Result<()> {
        report.set_source(&self.source.name);
        let stream = &mut self.stream;
        let (delimiter, format) = match self.layout {
            Layout::Archive(archive) => return archive.read(stream, report, take),
            Layout::One(format) => (Delimiter::NONE, format),
            Layout::NulSeparated => (NUL, PageFormat::Html),
            Layout::Pyx { .. } => (PYX_PAGES, PageFormat::Pyx),
        };
        // PYX is UTF-8, whatever a server says of text files.
        let served = self.source.answer().filter(|_| format != PageFormat::Pyx);
        let charset = served.and_then(|served| served.media_type.charset);
        let hints = PageHints { address: self.source.address(base), format, charset };
        let mut take_page = |body: Body<'_>, report: &mut Report| match body {
            Body::Whole(bytes) if !delimiter.pattern.is_empty() && bytes.trim_ascii().is_empty() => Ok(()),
            body => take(RawPage { hints: hints.clone(), body }, report),
        };
        if delimiter.pattern.is_empty() {
            delimiter.next_page(stream, report, take_page)?;
            // Whatever follows damage is no longer part of the page.
            has_more(stream, report);
        } else {
            while has_more(stream, report) {
                delimiter.next_page(stream, report, &mut take_page)?;
            }
        }
        Ok(())
    }
}

impl Layout {
    /// The layout of an input, or what it is instead.
    fn of(source: &Source, stream: &mut Stream, options: &SplitOptions) -> Result<Self, &'static str> {
        let (content, extension) = (Content::of_stream(stream), source.extension());
        let is_named_page = matches!(&*extension, "html" | "htm" | "shtml" | "php" | "asp" | "aspx" | "jsp" | "cfm");
        let could_be_pyx =
            options.expects_pyx && stream.peek(1).first().is_none_or(|first| b"()A-?CD[".contains(first));
        let served_as = source.answer().map_or("", |served| &served.media_type.essence);
        let is_text = !matches!(content, Content::Binary(_) | Content::Rdf);
        match (content, &*extension) {
            // What is served as a page cannot speak for other addresses, as PYX and archives do.
            _ if is_text && served_as == "text/html" => Ok(Self::One(PageFormat::Html)),
            _ if is_text && served_as == "application/xhtml+xml" => Ok(Self::One(PageFormat::Xhtml)),
            (Content::Text, "json" | "jsonld" | "jsonl" | "ndjson") => Err("JSON"),
            (Content::Warc, _) => Ok(Self::Archive(Archive::Warc)),
            (Content::Arc, _) => Ok(Self::Archive(Archive::Arc)),
            (Content::Text | Content::Binary("binary data"), "warc") => Ok(Self::Archive(Archive::Warc)),
            (Content::Binary("binary data"), _) if is_named_page => Ok(Self::One(PageFormat::Html)),
            (Content::Binary(format), _) => Err(format),
            (Content::Rdf, _) => Err("RDF (N-Triples, N-Quads, Turtle or TriG)"),
            (Content::Pyx, _) if !is_named_page || stream.peek(1).starts_with(PAGE_MARKER.trim_end().as_bytes()) => {
                Ok(Self::Pyx { is_collection: false })
            }
            (Content::Text, "pyx") => Ok(Self::Pyx { is_collection: false }),
            (Content::Text, "") if could_be_pyx => Ok(Self::Pyx { is_collection: false }),
            (_, "xhtml" | "xht") => Ok(Self::One(PageFormat::Xhtml)),
            (_, "xml" | "svg" | "rss" | "atom" | "rdf" | "owl" | "xsl" | "xslt" | "xsd") => {
                Ok(Self::One(PageFormat::Xml))
            }
            (Content::Xml, _) => Ok(Self::One(PageFormat::Xhtml)),
            (_, "nt" | "nq" | "ttl" | "trig") if content != Content::Markup => {
                Err("RDF (N-Triples, N-Quads, Turtle or TriG)")
            }
            (Content::Text, _) if source.in_folder.is_some() && !is_named_page => Err("text without markup"),
            _ => Ok(Self::One(PageFormat::Html)),
        }
    }
}

/// Returns whether there were any.
fn skip_collection_lines(stream: &mut Stream) -> bool {
    let marker = COLLECTION_LINE.trim_end().as_bytes();
    let mut is_collection = false;
    loop {
        let length = match stream.peek(COLLECTION_LINE.len()) {
            [b'\r' | b'\n', ..] => 1,
            bytes if matches!(bytes.strip_prefix(marker), Some([] | [b'\r' | b'\n', ..])) => marker.len(),
            _ => return is_collection,
        };
        is_collection |= length > 1;
        stream.consume(length);
    }
}
