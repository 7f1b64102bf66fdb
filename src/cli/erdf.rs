//! The flags of `erdf`.

use std::io::{self, Write};

use clap::Parser;

use super::extract::ExtractFlags;
use super::{CommonFlags, PageFlags};
use crate::extract::erdf::Erdf;
use crate::input::Pages;
use crate::report::Report;

const EXAMPLES: &str = "\
Examples:
  # The triples of one page
  erdf --base http://example.org/about about.html

  # Everyone's weblog in a crawl
  erdf crawl.warc.gz | sparql-lite 'SELECT ?blog { ?person foaf:weblog ?blog }'

  # Also read pages that declare schemas but forget the profile
  erdf --force --to ttl site/";

/// Extract Embedded RDF (eRDF)
///
/// A page is read if its head has the profile http://purl.org/NET/erdf/profile. It declares
/// prefixes with <link rel="schema.foaf" href="...">, and uses names such as foaf-name in class,
/// rel, rev and meta. A page that does so without the profile gives nothing, and is reported.
///
/// Where the specification's text, examples and stylesheet disagree, the text wins. An image's
/// property is in class, not rel, and an image gets no label. A property class on an anchor describes
/// the enclosing subject with a literal, even beside an id. An anchor's rel gives its target an
/// rdfs:label, unless that is empty; rev alone does not. A class beside an id points at that id,
/// and a type class needs no descendants. Inside an anchor with href, that is the subject.
#[derive(Parser, Clone, Debug)]
#[command(name = "erdf", after_help = EXAMPLES)]
pub struct Flags {
    #[command(flatten)]
    pub extract: ExtractFlags,

    /// Read pages that lack the profile too
    #[arg(long)]
    pub force: bool,

    #[command(flatten)]
    pub pages: PageFlags,

    #[command(flatten)]
    pub common: CommonFlags,
}

impl Flags {
    /// Extracts from `pages` as the flags ask.
    pub fn extract(&self, pages: Pages, out: &mut (dyn Write + Send), report: &mut Report) -> io::Result<()> {
        let extractor = || if self.force { Erdf::forced() } else { Erdf::default() };
        self.extract.job(&self.pages, &self.common).run(pages, &|| vec![Box::new(extractor())], out, report)
    }
}
