//! The flags of `dom2rdf`.

use std::io::{self, Write};

use clap::{Args, Parser};

use super::extract::ExtractFlags;
use super::{CommonFlags, PageFlags};
use crate::extract::dom::{Dom, Namespace};
use crate::input::Pages;
use crate::report::Report;

const EXAMPLES: &str = "\
Examples:
  # The tree of a page, for reading
  dom2rdf --to ttl page.html

  # The targets of its links
  dom2rdf page.html | sparql-lite 'SELECT DISTINCT ?href { ?a a html:a; html:href ?href }'

  # The same in one step, which makes only the triples that the query needs
  sparql-lite --dom 'SELECT DISTINCT ?href { ?a a html:a; html:href ?href }' page.html

  # A crawl, with a graph for each page and a namespace of your own
  dom2rdf --namespace http://example.org/dom# crawl.warc.gz -o trees.nq.zst";

/// Write the element tree of web pages as RDF
///
/// Each element and comment is a blank node whose type is its tag, with the properties parent,
/// children, children_position, children_level, children_count, text and text_content, and one for
/// each attribute. Values are as the page has them: links are not resolved.
///
/// An attribute named like one of those properties gets @ in front (html:\@text), as does an element
/// named comment. Characters that an IRI cannot hold are percent-encoded.
#[derive(Parser, Clone, Debug)]
#[command(name = "dom2rdf", after_help = EXAMPLES)]
pub struct Flags {
    #[command(flatten)]
    pub namespace: NamespaceFlag,

    #[command(flatten)]
    pub extract: ExtractFlags,

    #[command(flatten)]
    pub pages: PageFlags,

    #[command(flatten)]
    pub common: CommonFlags,
}

impl Flags {
    /// Converts `pages` as the flags ask.
    pub fn extract(&self, pages: Pages, out: &mut (dyn Write + Send), report: &mut Report) -> io::Result<()> {
        let job = self.extract.job(&self.pages, &self.common);
        job.run(pages, &|| vec![Box::new(Dom::new(self.namespace.namespace.clone()))], out, report)
    }
}

/// The `--namespace` flag.
#[derive(Args, Clone, Debug, Default)]
pub struct NamespaceFlag {
    /// The namespace of the element tree's tags, attributes and properties, which queries know as html:
    #[arg(long, value_name = "IRI", default_value_t)]
    pub namespace: Namespace,
}
