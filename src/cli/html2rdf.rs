//! The flags of `html2rdf`.

use std::fs;
use std::io::{self, Write};
use std::sync::Arc;

use clap::{Args, Parser};
use serde_json::Value;

use super::extract::ExtractFlags;
use super::web::LinkFlags;
use super::{CommonFlags, PageFlags};
use crate::extract::jsonld::{ContextLoader, LocalContexts};
use crate::extract::microdata::Registry;
use crate::grddl::{self, Agent, Reach};
use crate::input::Pages;
use crate::report::Report;
use crate::selection::{FetchedContexts, Selection, Syntax};
use crate::web::Fetcher;

const EXAMPLES: &str = "\
Examples:
  # All structured data in a crawl, with each page as a graph
  html2rdf --to nq crawl.warc.gz -o data.nq.zst

  # One page's JSON-LD and Microdata, for reading
  html2rdf -e jsonld,microdata --base https://example.org/kettle --to ttl page.html

  # A table of product names
  html2rdf --type Product --to jsonl crawl.warc.gz | jq -r '[.url, .item.name[0]] | @tsv'

  # List what had to be mended
  html2rdf --report repairs.jsonl crawl.warc.gz > data.nt

  # Supply a JSON-LD context that is not built in
  html2rdf --context https://www.w3.org/ns/activitystreams=as.jsonld page.html";

/// Extract all structured data from web pages as RDF or JSON Lines
///
/// Reads JSON-LD, Microdata, RDFa with OpenGraph, microformats and Embedded RDF in one pass over
/// each page, and writes each triple once for the page. The context of schema.org is built in, and
/// nothing that a page links to is fetched without --fetch.
///
/// Common mistakes are mended and counted: broken JSON, IRIs with spaces, language tags like en_US,
/// undeclared well-known prefixes, name= for property=, and the many spellings of schema.org. With
/// --strict the standards are followed to the letter.
#[derive(Parser, Clone, Debug)]
#[command(name = "html2rdf", after_help = EXAMPLES)]
pub struct Flags {
    #[command(flatten)]
    pub syntaxes: SyntaxFlags,

    #[command(flatten)]
    pub extract: ExtractFlags,

    #[command(flatten)]
    pub pages: PageFlags,

    #[command(flatten)]
    pub common: CommonFlags,
}

impl Flags {
    /// Extracts from `pages` as the flags ask.
    pub fn extract(&self, pages: Pages, out: &mut (dyn Write + Send), report: &mut Report) -> io::Result<()> {
        let selection = self.syntaxes.selection();
        self.extract.job(&self.pages, &self.common).run(pages, &|| selection.extractors(), out, report)
    }
}

/// The flags that pick extractors and set them up.
#[derive(Args, Clone, Debug, Default)]
pub struct SyntaxFlags {
    /// The syntaxes to read from pages, separated by commas [default: all but head and grddl]
    #[arg(short, long, value_name = "SYNTAX", value_delimiter = ',', ignore_case = true)]
    pub extractors: Vec<Syntax>,

    /// Use FILE as the JSON-LD context at URL; may be repeated
    #[arg(long, value_name = "URL=FILE", value_parser = read_context)]
    pub context: Vec<(String, Arc<Value>)>,

    /// Add the vocabularies of a Microdata registry in the W3C's JSON format
    #[arg(long, value_name = "FILE", value_parser = read_json)]
    pub microdata_registry: Option<Value>,

    #[command(flatten)]
    pub links: LinkFlags,
}

impl SyntaxFlags {
    /// The extractors that the flags ask for.
    pub fn selection(&self) -> Selection {
        self.select(Reach::NoPage, Reach::NoPage)
    }

    /// The same for a query. Unless `-e` says otherwise, GRDDL is applied to the pages that it may fetch for.
    pub fn selection_for_query(&self) -> Selection {
        let by_default = if self.links.fetch { Reach::AllPages } else { Reach::NamedPages };
        self.select(Reach::NamedPages, if self.extractors.is_empty() { by_default } else { Reach::NoPage })
    }

    /// GRDDL has this `reach` without `--fetch`, and is applied to the pages `unasked` without `-e grddl`.
    fn select(&self, reach: Reach, unasked: Reach) -> Selection {
        let (mut local, mut registry) = (LocalContexts::default(), Registry::default());
        self.context.iter().for_each(|(url, document)| local.insert(url, document.clone()));
        self.microdata_registry.iter().for_each(|more| registry.extend(more));
        let mut syntaxes = Vec::from(if self.extractors.is_empty() { Syntax::DEFAULT } else { &self.extractors });
        let applies_to = if syntaxes.contains(&Syntax::Grddl) { Reach::AllPages } else { unasked };
        let options = grddl::Options { applies_to, ..self.links.grddl(reach) };
        syntaxes.extend((applies_to != Reach::NoPage || !options.stylesheets.is_empty()).then_some(Syntax::Grddl));
        let fetcher = || Fetcher::installed().clone();
        let contexts: Arc<dyn ContextLoader> =
            if self.links.fetch { Arc::new(FetchedContexts::new(local, fetcher())) } else { Arc::new(local) };
        Selection { syntaxes, contexts, registry: registry.into(), grddl: Agent::new(options, fetcher()).into() }
    }
}

/// A URL's query may hold `=`, so the last one splits.
fn read_context(argument: &str) -> Result<(String, Arc<Value>), String> {
    let (url, path) = argument.rsplit_once('=').ok_or("expected URL=FILE")?;
    Ok((super::parse_address(url)?, read_json(path)?.into()))
}

fn read_json(path: &str) -> Result<Value, String> {
    let bytes = fs::read(path).map_err(|error| format!("cannot read {path}: {error}"))?;
    serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| format!("{path} is not JSON: {error}"))
}
