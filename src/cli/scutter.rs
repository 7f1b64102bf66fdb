//! The flags of `scutter`.

use std::io;
use std::num::NonZeroU8;
use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;

use super::html2rdf::SyntaxFlags;
use super::output::{Ending, Output};
use super::rdf::output_format;
use super::web::parse_seconds;
use super::{CommonFlags, Run};
use crate::crawl::{self, Allowance};
use crate::input::{Sources, format_extension};
use crate::rdf::{Format, Sink, Writer};
use crate::web::Fetcher;

const EXAMPLES: &str = "\
Examples:
  # From a blogroll to its feeds, their weblogs and the FOAF files that those link to
  scutter --depth 3 blogroll.rdf --augmented blogroll-plus.rdf -o planet.nq

  # Who knows whom
  scutter https://example.org/foaf.rdf | ntmerge --smush | sparql-lite --to dot 'CONSTRUCT WHERE { ?a foaf:knows ?b }'

  # A long crawl of one domain, which the same command resumes
  scutter --allow '*.example.org' --depth 20 --max-pages 1000000 --state crawl https://www.example.org/ -o all.nq.zst

  # The fate of every URL
  scutter --report fates.jsonl blogroll.opml > planet.nq";

/// Crawl the web of RDF from start URLs or a blogroll
///
/// Follows rdfs:seeAlso, goes from a feed to its site, and follows the links to RDF on that page.
/// Writes the triples of each document, and those that each page embeds, with its URL as their
/// graph. A broken document gives no triples. The closing line is a census of what was met.
///
/// Obeys robots.txt, and sends one request at a time to each host, with a pause after it. A link
/// never leads to a local file, or to a private address that you did not name. Only a start that
/// cannot be read makes the exit status 1.
#[derive(Parser, Clone, Debug)]
#[command(name = "scutter", after_help = EXAMPLES)]
pub struct Flags {
    /// URLs, or files: a blogroll in RDF or OPML, or a URL a line; - or none for standard input
    #[arg(value_name = "START")]
    pub inputs: Vec<PathBuf>,

    /// Follow N links from the start: 1 to a blogroll's feeds, 2 to their sites, 3 to FOAF files, 4 to friends
    #[arg(long, value_name = "N", default_value_t = 5)]
    pub depth: u32,

    /// Request no more than N documents
    #[arg(long, value_name = "N", default_value_t = 1000)]
    pub max_pages: u64,

    /// Stay on the hosts of the start and on this HOST[:PORT], *.DOMAIN or URL prefix, whose address
    /// may be private; may be repeated [default: any public host]
    #[arg(long, value_name = "WHERE", value_delimiter = ',')]
    pub allow: Vec<Allowance>,

    /// Pause this long after each request to a host, or longer if its robots.txt has a Crawl-delay
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = parse_seconds)]
    pub delay: Duration,

    /// Ask up to N hosts at once
    #[arg(long, value_name = "N", default_value = "16")]
    pub connections: NonZeroU8,

    /// Keep the crawl in DIR. Run again, it goes on where it stopped, and writes the whole output
    #[arg(long, value_name = "DIR")]
    pub state: Option<PathBuf>,

    /// Write the blogroll to FILE with an rdfs:seeAlso for each discovery; the extension picks the format
    #[arg(long, value_name = "FILE")]
    pub augmented: Option<PathBuf>,

    /// What to write [default: by the extension of -o, or nq]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub to: Option<Format>,

    #[command(flatten)]
    pub syntaxes: SyntaxFlags,

    #[command(flatten)]
    pub common: CommonFlags,
}

impl Flags {
    /// The common flags, with the hosts of `--allow` among those that links may reach.
    pub fn common(&self) -> CommonFlags {
        let mut common = self.common.clone();
        let hosts = self.allow.iter().map(|allowance| allowance.host.clone());
        common.web.allow_host.extend(hosts.filter(|host| !host.is_any()));
        common
    }

    /// Crawls as the flags ask.
    pub fn crawl(&self, run: &mut Run) -> io::Result<()> {
        let options = crawl::Options {
            depth: self.depth,
            max_pages: self.max_pages,
            allowed: self.allow.clone(),
            delay: self.delay,
            connections: self.connections.get().into(),
            jobs: self.common.jobs(),
            state: self.state.clone(),
            selection: self.syntaxes.selection(),
        };
        let file = self.augmented.as_deref().map(|path| Output::open(Some(path))).transpose()?;
        let format = self.augmented.as_deref().and_then(|path| Format::from_extension(&format_extension(path)));
        let mut augmented = file.clone().map(|file| Writer::document(format.unwrap_or_default(), file));

        let format = output_format(self.to, &self.common).unwrap_or(Format::NQuads);
        let (mut writer, report) = (Writer::document(format, &mut run.output), &mut run.report);
        let sink = augmented.as_mut().map(|writer| writer as &mut dyn Sink);
        let outcome =
            crawl::crawl(Sources::new(&self.inputs), &options, Fetcher::installed(), &mut writer, sink, report)
                .and_then(|()| writer.finish(report).map(drop))
                .and_then(|()| augmented.map_or(Ok(()), |writer| writer.finish(report).map(drop)));
        let closed = file.map_or(Ok(()), |file| file.close(Ending::of(&outcome, report)));
        outcome.and(closed)
    }
}
