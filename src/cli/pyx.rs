//! The flags of `pyx`.

use std::io::{self, Write};

use clap::{Args, Parser, ValueEnum};

use super::{CommonFlags, PageFlags};
use crate::convert::convert;
use crate::input::{Pages, ReadOptions, SplitOptions};
use crate::markup::{Format, Framing, Style};
use crate::report::Report;
use crate::soup::Dialect;

const EXAMPLES: &str = "\
Examples:
  # List every link target in a crawl
  pyx crawl.warc.gz | sed -n 's/^Ahref //p'

  # Count the elements of a page
  pyx page.html | grep '^(' | sort | uniq -c | sort -rn

  # Drop all style attributes, and get XML
  pyx page.html | grep -v '^Astyle ' | pyx --to xml

  # Parse once, keep the result, and extract from it later
  pyx crawl.warc.gz -o crawl.pyx.zst && mf2rdf crawl.pyx.zst";

/// Turn HTML, XML and WARC into PYX lines, and PYX back into XML
///
/// PYX has one line for each parser event, so grep, sed and awk can work on markup. The first
/// character tells the kind: ( start tag, A attribute, ) end tag, - text, C comment, [ CDATA,
/// D doctype, ? instruction. Line feed, carriage return, tab and backslash are escaped with a
/// backslash. Each page opens with "?page ADDRESS ID html|xml".
///
/// Every page tool gives the same bytes for a page's PYX as for the page itself. The PYX of TagSoup
/// and xmlstarlet is read too, and unbalanced PYX still gives well-formed XML.
#[derive(Parser, Clone, Debug)]
#[command(name = "pyx", after_help = EXAMPLES)]
pub struct Flags {
    /// What to write [default: by the extension of -o, or pyx]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub to: Option<Target>,

    #[command(flatten)]
    pub markup: MarkupFlags,

    #[command(flatten)]
    pub pages: PageFlags,

    #[command(flatten)]
    pub common: CommonFlags,
}

/// What `pyx` can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Target {
    /// PYX lines
    Pyx,
    /// XML, as soup2xml --lexical writes it
    Xml,
}

/// The flags that `pyx` and `soup2xml` share.
#[derive(Args, Clone, Debug, Default)]
pub struct MarkupFlags {
    /// Write <pages><page url="...">...</page></pages> even for a single page
    #[arg(long = "pages", conflicts_with = "null")]
    pub collection: bool,

    /// Write each page as a document of its own, ended by a NUL
    #[arg(short = '0', long)]
    pub null: bool,

    /// Parse the content of script and style as markup
    #[arg(long)]
    pub nocdata: bool,

    /// Do not reopen formatting elements that were closed by force
    #[arg(long)]
    pub norestart: bool,
}

impl MarkupFlags {
    pub(super) fn framing(&self) -> Framing {
        match (self.collection, self.null) {
            (true, _) => Framing::Collection,
            (_, true) => Framing::Nul,
            _ => Framing::Document,
        }
    }

    pub(super) fn read_options(&self, pages: &PageFlags) -> ReadOptions {
        ReadOptions {
            dialect: Dialect { markup_in_scripts: self.nocdata, no_reopening: self.norestart },
            ..pages.read_options()
        }
    }
}

impl Flags {
    /// How to take the inputs apart.
    pub fn split_options(&self) -> SplitOptions {
        SplitOptions { expects_pyx: self.format() == Format::Xml, ..self.pages.split_options() }
    }

    /// The language of the output.
    pub fn format(&self) -> Format {
        match (self.to, &*self.common.output_extension()) {
            (Some(Target::Xml), _) | (None, "xml" | "xhtml") => Format::Xml,
            _ => Format::Pyx,
        }
    }

    /// Converts `pages` as the flags ask.
    pub fn convert(&self, pages: Pages, out: &mut (dyn Write + Send), report: &mut Report) -> io::Result<()> {
        let style = Style { format: self.format(), framing: self.markup.framing(), lexical: true, ..Style::default() };
        convert(pages, self.markup.read_options(&self.pages), &style, self.common.jobs(), out, report)
    }
}
