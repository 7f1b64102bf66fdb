//! The flags of `mf2rdf`.

use std::io::{self, Write};
use std::sync::LazyLock;

use clap::builder::PossibleValue;
use clap::{Parser, ValueEnum};

use super::extract::{self, Job, TypeFlags};
use super::{CommonFlags, PageFlags};
use crate::extract::microformats::{JsonWriter, Microformats, NESTING_NAMESPACE};
use crate::input::{Pages, Parse};
use crate::iri;
use crate::report::Report;

const EXAMPLES: &str = "\
Examples:
  # The names on all the cards in a crawl, classic or microformats2
  mf2rdf crawl.warc.gz | sparql-lite 'SELECT ?name { ?card vcard:fn ?name }'

  # Quads as Web Data Commons has them, with each page as a graph
  mf2rdf crawl.warc.gz --nesting-ns 'http://vocab.sindice.net/any23#' -o crawl.nq.gz

  # Only the events of a page, as Turtle
  mf2rdf --base https://example.org/agenda --type ical:Vevent --to ttl agenda.html

  # Canonical microformats2 JSON
  mf2rdf --base https://example.org/ --to json index.html | jq .items";

/// Extract microformats 1 and 2 as RDF or JSON
///
/// It reads hCard, adr, geo, hCalendar, hListing, hRecipe, hResume, hReview, hReview-aggregate,
/// species, hAtom, hNews, hProduct, XFN, rel-license, rel-tag and all microformats2 items, with
/// the value-class and include patterns.
///
/// The RDF vocabularies are those of Apache Any23 and Web Data Commons. A microformats2 item has the
/// terms of its classic twin; terms with no twin are under http://microformats.org/profile/. CSS
/// utility classes such as h-full give no triples. An item in a property that does not foresee it
/// is tied to the outer item by nesting, nesting_original and nesting_structured.
#[derive(Parser, Clone, Debug)]
#[command(name = "mf2rdf", after_help = EXAMPLES)]
pub struct Flags {
    /// What to write; in nq and trig the graph is the page's address [default: by the extension of -o, or nt]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub to: Option<Target>,

    #[command(flatten)]
    pub types: TypeFlags,

    /// The namespace of the nesting predicates
    #[arg(long, value_name = "IRI", default_value = NESTING_NAMESPACE, value_parser = parse_namespace)]
    pub nesting_ns: String,

    #[command(flatten)]
    pub pages: PageFlags,

    #[command(flatten)]
    pub common: CommonFlags,
}

/// What `mf2rdf` can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// What every extracting tool can.
    Common(extract::Target),
    /// Canonical microformats2 JSON.
    Json,
}

impl ValueEnum for Target {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Target>> = LazyLock::new(|| {
            extract::Target::value_variants()
                .iter()
                .map(|&target| Target::Common(target))
                .chain([Target::Json])
                .collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Common(target) => target.to_possible_value(),
            Self::Json => Some(PossibleValue::new("json").help("Canonical microformats2 JSON: a page to a line")),
        }
    }
}

fn parse_namespace(text: &str) -> Result<String, &'static str> {
    let is_valid = iri::is_valid(&[text, "nesting"].concat());
    is_valid.then(|| text.to_owned()).ok_or("expected an absolute IRI such as http://vocab.sindice.net/any23#")
}

impl Flags {
    /// What is to be written.
    pub fn target(&self) -> Target {
        match self.to {
            Some(target) => target,
            None if self.common.output_extension() == "json" => Target::Json,
            None => Target::Common(extract::Target::choose(None, &self.common)),
        }
    }

    /// Extracts from `pages` as the flags ask.
    pub fn extract(&self, pages: Pages, out: &mut (dyn Write + Send), report: &mut Report) -> io::Result<()> {
        match self.target() {
            Target::Common(target) => {
                let job = Job::new(target, &self.types, &self.pages, &self.common);
                job.run(pages, &|| vec![Box::new(Microformats::new(&self.nesting_ns))], out, report)
            }
            Target::Json if !self.types.types.is_empty() => Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "--type does not apply to canonical JSON; try --to jsonl",
            )),
            Target::Json => {
                let options = self.pages.read_options();
                pages.run(self.common.jobs(), out, report, &|lane| Box::new(Parse::new(options, JsonWriter::new(lane))))
            }
        }
    }
}
