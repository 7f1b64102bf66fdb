//! The flags of `grddl-links`.

use std::io::{self, Write};
use std::sync::Arc;

use clap::Parser;

use super::extract::{Job, Target, TypeFlags};
use super::rdf::output_format;
use super::web::LinkFlags;
use super::{CommonFlags, PageFlags};
use crate::grddl::{Grddl, LinkKind, LinkOutput, Listing, Reach};
use crate::input::Pages;
use crate::rdf::{Format, Writer};
use crate::report::Report;

const EXAMPLES: &str = "\
Examples:
  # The RDF files that a crawl points at
  grddl-links --kind rdf crawl.warc.gz | cut -f3 | sort -u

  # The most used profiles
  grddl-links --kind profile crawl.warc.gz | cut -f3 | sort | uniq -c | sort -rn

  # The links of one page as RDF
  grddl-links --base http://example.org/ --to ttl index.html

  # The GRDDL result, by the built-in transformations
  grddl-links --apply --base http://example.org/ index.html

  # The whole GRDDL result of a page on the web
  grddl-links --apply http://example.org/page

  # Your own stylesheet over a crawl
  grddl-links --transform prices.xsl crawl.warc.gz";

/// List GRDDL profiles, transformations and RDF autodiscovery links, or apply the transformations
///
/// It prints PAGE, KIND and URL with tabs between them. URLs are absolute. Each distinct link comes
/// once for a page, ordered by kind and then by URL.
///
/// A transformation is a link or a with rel="transformation" under the data-view profile, a token
/// of grddl:transformation on the root, or the one that a well-known profile stands for.
#[derive(Parser, Clone, Debug)]
#[command(name = "grddl-links", after_help = EXAMPLES)]
pub struct Flags {
    /// List only links of this kind; may be repeated
    #[arg(long, value_name = "KIND", value_delimiter = ',', ignore_case = true, conflicts_with_all = ["apply", "transform"])]
    pub kind: Vec<LinkKind>,

    /// Write the RDF that the transformations give. Those for eRDF, hCard, hCalendar, hReview, XFN,
    /// Dublin Core, GeoURL, Creative Commons and RDFa are built in. Others are fetched for a page that
    /// you name by URL, or with --fetch
    #[arg(long)]
    pub apply: bool,

    /// Write RDF; jsonl needs --apply [default: by the extension of -o; else lines, or nt with --apply]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub to: Option<Target>,

    #[command(flatten)]
    pub links: LinkFlags,

    #[command(flatten)]
    pub pages: PageFlags,

    #[command(flatten)]
    pub common: CommonFlags,
}

impl Flags {
    /// Lists the links of `pages`, or applies their transformations, as the flags ask.
    pub fn process(&self, pages: Pages, out: &mut (dyn Write + Send), report: &mut Report) -> io::Result<()> {
        let target = Target::choose(self.to, &self.common);
        if self.apply || !self.links.transform.is_empty() {
            let agent = Arc::new(self.links.agent(Reach::NamedPages));
            let job = Job::new(target, &TypeFlags::default(), &self.pages, &self.common);
            return job.run(pages, &|| vec![Box::new(Grddl::new(agent.clone()))], out, report);
        }
        match target {
            _ if self.links.fetch => Err(io::Error::new(io::ErrorKind::InvalidInput, "--fetch needs --apply")),
            Target::Items => Err(io::Error::new(io::ErrorKind::InvalidInput, "jsonl output needs --apply")),
            Target::Rdf(format) => {
                self.list(output_format(self.to.and(Some(format)), &self.common), pages, out, report)
            }
        }
    }

    fn list(
        &self,
        format: Option<Format>,
        pages: Pages,
        out: &mut (dyn Write + Send),
        report: &mut Report,
    ) -> io::Result<()> {
        format.map_or(Ok(()), |format| out.write_all(format.header().as_bytes()))?;
        pages.run(self.common.jobs(), out, report, &|lane| {
            let output = match format {
                Some(format) => LinkOutput::Rdf(Box::new(Writer::body(format, lane))),
                None => LinkOutput::Lines(lane),
            };
            Box::new(Listing::new(self.pages.read_options(), &self.kind, output))
        })?;
        format.map_or(Ok(()), |format| out.write_all(format.footer().as_bytes()))
    }
}
