//! Pages to XML, HTML or PYX: the work of `soup2xml` and `pyx`.

use std::io::{self, Write};

use crate::input::{Pages, Parse, ReadOptions};
use crate::markup::{Format, Framing, MarkupWriter, Style, Transcoder};
use crate::report::Report;

/// Writes `pages` in `style`. Input that can hold any number of pages gives a collection, unless
/// the style asks for NULs.
pub fn convert(
    mut pages: Pages,
    options: ReadOptions,
    style: &Style,
    jobs: usize,
    out: &mut (dyn Write + Send),
    report: &mut Report,
) -> io::Result<()> {
    let mut style = style.clone();
    if style.framing == Framing::Document {
        if pages.is_collection(report) {
            style.framing = Framing::Collection;
        } else if style.format != Format::Pyx {
            pages.take_only_one();
        }
    }
    let mut out = Transcoder::new(out, style.encoding);
    out.write_all(style.header().as_bytes())?;
    pages.run(jobs, &mut out, report, &|lane| Box::new(Parse::new(options, MarkupWriter::new(lane, style.clone()))))?;
    out.write_all(style.footer().as_bytes())
}
