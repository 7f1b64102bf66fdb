//! The flags of `soup2xml`, which include all of TagSoup's.

use std::io::{self, Write};

use clap::Parser;

use super::pyx::MarkupFlags;
use super::{CommonFlags, PageFlags};
use crate::convert::convert;
use crate::input::{InputFormat, Pages, SplitOptions};
use crate::markup::{Bogons, Format, OutputEncoding, Style};
use crate::report::Report;

const EXAMPLES: &str = "\
Examples:
  # Make a page fit for XML tools
  soup2xml page.html | xmllint --format -

  # Use XPath without namespaces
  soup2xml --nons page.html | xmllint --xpath '//title/text()' -

  # Turn a whole crawl into one compressed XML document
  soup2xml crawl.warc.gz -o crawl.xml.zst

  # Write a.xhtml beside a.html, for every page in a folder
  soup2xml --files site/";

/// Turn any HTML into well-formed XML
///
/// Each page gets the tree that a browser would build, written as namespace-well-formed XML 1.0,
/// whatever went in. A WARC file, a folder or several arguments give one document,
/// <pages><page url="...">...</page></pages>. All of TagSoup's flags are accepted. A bogon is an
/// element that the HTML standard does not know.
#[derive(Parser, Clone, Debug)]
#[command(name = "soup2xml", after_help = EXAMPLES)]
pub struct Flags {
    /// Keep comments, CDATA sections and the doctype
    #[arg(long)]
    pub lexical: bool,

    /// Put elements in no namespace, and cut their prefixes
    #[arg(long)]
    pub nons: bool,

    /// Write _ for each colon in a name
    #[arg(long)]
    pub nocolons: bool,

    /// Drop the tags of bogons and keep their content
    #[arg(long)]
    pub nobogons: bool,

    /// Write bogons empty, with their content after them
    #[arg(long)]
    pub emptybogons: bool,

    /// Let bogons hold anything. The default; overrides --emptybogons
    #[arg(long)]
    pub any: bool,

    /// Write HTML: --method=html --nons --omit-xml-declaration
    #[arg(long)]
    pub html: bool,

    /// With html, write no end tags for void elements and no escapes in script and style
    #[arg(long, value_name = "xml|html")]
    pub method: Option<String>,

    /// Write no XML declaration
    #[arg(long)]
    pub omit_xml_declaration: bool,

    /// Write a doctype with this system identifier
    #[arg(long, value_name = "ID")]
    pub doctype_system: Option<String>,

    /// Write a doctype with this public identifier
    #[arg(long, value_name = "ID")]
    pub doctype_public: Option<String>,

    /// Write in this encoding, with references for the characters that it lacks [default: UTF-8]
    #[arg(long, value_name = "LABEL")]
    pub output_encoding: Option<OutputEncoding>,

    /// Write PYX, as the pyx tool does
    #[arg(long)]
    pub pyx: bool,

    /// Read PYX: --from pyx
    #[arg(long)]
    pub pyxin: bool,

    /// Write each input to a file beside it, with the extension .xhtml. No input is ever overwritten
    #[arg(long, conflicts_with = "output")]
    pub files: bool,

    #[command(flatten)]
    pub markup: MarkupFlags,

    /// Always so: no default attributes are added
    #[arg(long)]
    pub nodefaults: bool,

    /// Always so: the root of an HTML page is html
    #[arg(long)]
    pub norootbogons: bool,

    /// Always so: whitespace between elements is kept
    #[arg(long)]
    pub ignorable: bool,

    /// Always so: one parser serves all pages
    #[arg(long)]
    pub reuse: bool,

    #[command(flatten)]
    pub pages: PageFlags,

    #[command(flatten)]
    pub common: CommonFlags,
}

impl Flags {
    /// How to take the inputs apart.
    pub fn split_options(&self) -> SplitOptions {
        SplitOptions {
            format: self.pyxin.then_some(InputFormat::Pyx).or(self.pages.from),
            ..self.pages.split_options()
        }
    }

    /// How to write the pages.
    pub fn style(&self) -> Style {
        let is_html = self.html || self.method.as_ref().is_some_and(|method| method.eq_ignore_ascii_case("html"));
        let format = match (self.pyx || self.common.output_extension() == "pyx", is_html) {
            (true, _) => Format::Pyx,
            (_, true) => Format::Html,
            _ => Format::Xml,
        };
        let bogons = match (self.nobogons, self.emptybogons && !self.any) {
            (true, _) => Bogons::Unwrap,
            (_, true) => Bogons::Empty,
            _ => Bogons::Keep,
        };
        Style {
            format,
            bogons,
            framing: self.markup.framing(),
            lexical: self.lexical,
            omit_declaration: self.omit_xml_declaration || self.html,
            no_namespaces: self.nons || self.html,
            no_colons: self.nocolons,
            public_id: self.doctype_public.clone(),
            system_id: self.doctype_system.clone(),
            // PYX has no way to spell a character that the encoding lacks.
            encoding: self.output_encoding.filter(|_| format != Format::Pyx).unwrap_or_default(),
        }
    }

    /// Converts `pages` as the flags ask.
    pub fn convert(&self, pages: Pages, out: &mut (dyn Write + Send), report: &mut Report) -> io::Result<()> {
        convert(pages, self.markup.read_options(&self.pages), &self.style(), self.common.jobs(), out, report)
    }
}
