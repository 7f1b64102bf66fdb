//! XML and PYX readers; XML, HTML and PYX writers.
//!
//! ```
//! use soupline::input::{PageReader, RawPage};
//! use soupline::markup::{MarkupWriter, Style};
//! use soupline::report::Report;
//!
//! let mut xml = Vec::new();
//! let style = Style { omit_declaration: true, no_namespaces: true, ..Style::default() };
//! let page = RawPage::html(b"<b>1<p>2</b>3", None);
//! PageReader::default().read(page, &mut MarkupWriter::new(&mut xml, style), &mut Report::default())?;
//! assert_eq!(xml, b"<html><head></head><body><b>1</b><p><b>2</b>3</p></body></html>\n");
//! # std::io::Result::Ok(())
//! ```

mod buffer;
mod builder;
mod html_writer;
pub(crate) mod names;
mod pyx;
mod pyx_reader;
mod pyx_writer;
mod scopes;
mod style;
mod transcoder;
mod xml_reader;
mod xml_writer;

use std::io::{self, Write};

use self::buffer::Buffer;
pub(crate) use self::html_writer::inner_html;
pub(crate) use self::pyx::{COLLECTION_LINE, PAGE_MARKER, PageLine};
pub(crate) use self::pyx_reader::PyxParser;
pub use self::style::{Bogons, Format, Framing, Style};
pub use self::transcoder::{OutputEncoding, Transcoder};
pub(crate) use self::xml_reader::XML_ERROR;
pub(crate) use self::xml_reader::XmlParser;
pub(crate) use self::xml_writer::{escape_xml_attribute, escape_xml_text, inner_xml};
use crate::report::Report;
use crate::tree::{Visitor, Window};

/// Writes pages as XML, HTML or PYX, in UTF-8.
///
/// It writes each page on its own; [`Style::header`] and [`Style::footer`] go around them all.
pub struct MarkupWriter<W> {
    out: W,
    style: Style,
    buffer: Buffer,
    xml: xml_writer::State,
}

impl<W: Write> MarkupWriter<W> {
    /// A writer to `out`, which needs no buffer of its own.
    pub fn new(out: W, style: Style) -> Self {
        Self { out, style, buffer: Buffer::default(), xml: xml_writer::State::default() }
    }
}

impl<W: Write> Visitor for MarkupWriter<W> {
    fn visit(&mut self, window: &Window<'_>, report: &mut Report) -> io::Result<()> {
        let mut out = self.buffer.onto(&mut self.out);
        if window.is_first() {
            self.style.open_page(window, &mut out);
        }
        match self.style.format {
            Format::Xml => self.xml.write(window, &self.style, &mut out, report),
            Format::Html => html_writer::write(window, &self.style, &mut out),
            Format::Pyx => pyx_writer::write(window, &self.style, &mut out),
        }
        if window.is_last() {
            self.style.close_page(&mut out);
        }
        out.finish()
    }
}
