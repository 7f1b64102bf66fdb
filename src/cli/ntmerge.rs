//! The flags of `ntmerge`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use clap::Parser;

use super::journal::say;
use super::output::Ending;
use super::rdf::{input_format, output_format};
use super::{CommonFlags, Output, parse_address, parse_size, tool_name};
use crate::input::Sources;
use crate::iri;
use crate::merge::{self, Mode, Options, Smush};
use crate::rdf::vocabulary::PREFIXES;
use crate::rdf::{Format, REJECTED_LINE, ReadOptions, Rejects};
use crate::report::{Class, Journal, Note, Report};

const EXAMPLES: &str = "\
Examples:
  # Merge dumps into one sorted file without duplicates
  ntmerge a.nt b.ttl.gz c.rdf -o all.nt.zst

  # Mend what can be mended, and keep the other bad lines aside
  ntmerge --repair --rejects bad.nq crawl.nq.gz > clean.nq

  # Convert as a stream, or only validate
  ntmerge --no-sort --to ttl people.rdf
  ntmerge --check dumps/

  # Join the people who share a mailbox or weblog, and draw them
  ntmerge --smush --to dot foaf/ | dot -Tsvg > people.svg";

/// Merge RDF into one sorted graph without duplicates
///
/// Reads N-Triples, N-Quads, Turtle, TriG and RDF/XML, and writes canonical lines in the byte order of
/// `LC_ALL=C sort`. Blank nodes of different inputs are kept apart, except Soupline's own global ones.
/// A bad line is reported and costs only itself. What does not fit in memory goes to TMPDIR.
#[derive(Parser, Debug)]
#[command(name = "ntmerge", after_help = EXAMPLES)]
pub struct Flags {
    /// Files and folders, plain or compressed; `-` or nothing is standard input
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,

    /// The format of all inputs [default: by content and extension]
    #[arg(long, value_name = "FORMAT", value_parser = input_format())]
    pub from: Option<Format>,

    /// The format to write [default: by the extension of -o, or else lines that keep their graphs]
    #[arg(long, value_name = "FORMAT")]
    pub to: Option<Format>,

    /// The base for relative IRIs, or the prefix for paths inside a folder [default: the file's address]
    #[arg(long, value_name = "URL", value_parser = parse_address)]
    pub base: Option<String>,

    /// Let a blank node label mean the same node in all inputs, as in shards of one data set
    #[arg(long)]
    pub keep_labels: bool,

    /// Merge inputs that are each sorted already, in constant memory; fail on one that is not
    #[arg(long, conflicts_with_all = ["no_sort", "smushing"])]
    pub sorted: bool,

    /// Only validate and convert, as a stream: order and duplicates stay
    #[arg(long, conflicts_with = "smushing")]
    pub no_sort: bool,

    /// Only validate, and write nothing; with --sorted, check the order too
    #[arg(long, conflicts_with_all = ["output", "smushing"])]
    pub check: bool,

    /// Mend IRIs, language tags and escapes
    #[arg(long)]
    pub repair: bool,

    /// Keep bad lines in FILE; they then do not make the exit status 1
    #[arg(long, value_name = "FILE")]
    pub rejects: Option<PathBuf>,

    /// The memory for all workers together; a line may take a quarter of it
    #[arg(long, value_name = "SIZE", default_value = "256M", value_parser = parse_size)]
    pub memory: usize,

    #[command(flatten)]
    pub smushing: SmushFlags,

    #[command(flatten)]
    pub common: CommonFlags,
}

/// The flags that join identities. `--ifp` and `--same-as` imply `--smush`.
#[derive(clap::Args, Debug)]
#[group(id = "smushing")]
#[command(next_help_heading = "Smushing")]
pub struct SmushFlags {
    /// Join resources that share a value of an inverse-functional property of FOAF, such as mbox or weblog
    #[arg(long)]
    pub smush: bool,

    /// Smush by this property too: an IRI, or a well-known name such as schema:isbn. May be repeated
    #[arg(long, value_name = "IRI", value_parser = parse_property)]
    pub ifp: Vec<String>,

    /// Smush by owl:sameAs too
    #[arg(long)]
    pub same_as: bool,

    /// Smush by --ifp and --same-as alone
    #[arg(long)]
    pub no_foaf: bool,
}

impl SmushFlags {
    fn smush(&self) -> Option<Smush> {
        let foaf = Smush::foaf_properties().filter(|_| !self.no_foaf);
        let smush = Smush { properties: foaf.chain(self.ifp.iter().cloned()).collect(), same_as: self.same_as };
        (self.smush || self.same_as || !self.ifp.is_empty()).then_some(smush)
    }
}

fn parse_property(text: &str) -> Result<String, String> {
    let expand = |(prefix, namespace): &(&str, &str)| {
        Some(format!("{namespace}{}", text.strip_prefix(prefix)?.strip_prefix(':')?))
    };
    let iri = PREFIXES.iter().find_map(expand).unwrap_or_else(|| text.trim_matches(['<', '>']).to_owned());
    if iri::is_valid(&iri) { Ok(iri) } else { Err("expected an absolute IRI or a name such as foaf:nick".to_owned()) }
}

impl Flags {
    /// The library's options, without a place for rejects.
    fn options(&self) -> Options {
        let mode = match self.smushing.smush() {
            Some(smush) => Mode::Smush(smush),
            None if self.sorted => Mode::Presorted,
            None if self.no_sort || self.check => Mode::Stream,
            None => Mode::Sort,
        };
        let read = ReadOptions::for_memory(self.memory);
        Options {
            read: ReadOptions { format: self.from, base: self.base.clone(), repair: self.repair, ..read },
            keep_labels: self.keep_labels,
            mode,
            format: (!self.check).then(|| output_format(self.to, &self.common).unwrap_or(Format::NQuads)),
            memory: self.memory,
            jobs: self.common.jobs(),
        }
    }

    /// Does what the flags ask.
    pub fn merge(&self, out: &mut (dyn Write + Send), report: &mut Report) -> io::Result<()> {
        let (sources, mut options) = (Sources::new(&self.inputs), self.options());
        let Some(path) = &self.rejects else { return merge::merge(sources, &options, out, report) };
        super::output::protect_inputs(Some(path), &self.inputs)?;
        let rejects = Output::open(Some(path))?;
        options.read.rejects = Some(Arc::new(Mutex::new(rejects.clone())) as Rejects);
        if let Some(journal) = report.journal().filter(|_| !self.common.quiet).cloned() {
            *report =
                std::mem::take(report).with_journal(Arc::new(ShowRejects { journal, shown: AtomicUsize::new(0) }));
        }
        let outcome = merge::merge(sources, &options, out, report);
        let closed = rejects.close(if outcome.is_ok() { Ending::Whole } else { Ending::Abandoned });
        outcome.and(closed)
    }
}

/// Names the first rejected lines on standard error, where only losses and faults would be.
struct ShowRejects {
    journal: Arc<dyn Journal>,
    shown: AtomicUsize,
}

impl ShowRejects {
    const LIMIT: usize = 20;
}

impl Journal for ShowRejects {
    fn wants(&self, class: Class) -> bool {
        self.journal.wants(class) || (class == REJECTED_LINE.class && self.shown.load(Ordering::Relaxed) < Self::LIMIT)
    }

    fn record(&self, note: Note) {
        let is_reject = *note.kind == REJECTED_LINE && !note.class.fails_run();
        if is_reject && self.shown.fetch_add(1, Ordering::Relaxed) < Self::LIMIT {
            say(tool_name(), &note.to_string());
        }
        if self.journal.wants(note.class) {
            self.journal.record(note);
        }
    }
}
