//! The flags of `sparql-lite`.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::{env, fs};

use clap::builder::PossibleValue;
use clap::{Parser, ValueEnum};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::FileType;
use url::Url;

use super::dom2rdf::NamespaceFlag;
use super::html2rdf::SyntaxFlags;
use super::{CommonFlags, PageFlags, Run, parse_size};
use crate::input::{InputFormat, Sources};
use crate::query::{
    CsvCells, Dataset, Inputs, LocalFiles, Location, Opener, Options, PageData, ParseOptions, Query, ResultFormat,
};
use crate::rdf::Format;
use crate::report::{Class, Kind, Position, Report};
use crate::web::is_web_url;

/// How long a query with `FROM <URL>` and no inputs waits for a pipe on standard input.
const PATIENCE: Timespec = Timespec { tv_sec: 2, tv_nsec: 0 };

static SILENT_INPUT: Kind = Kind::new(Class::Hint, "silent-standard-input");

const EXAMPLES: &str = "\
Examples:
  # The names on all hCards in a crawl
  pyx crawl.warc.gz | mf2rdf | sparql-lite 'SELECT ?name { ?card vcard:fn ?name }'

  # The commonest types in a dump
  sparql-lite 'SELECT ?type (COUNT(*) AS ?n) { ?s a ?type } GROUP BY ?type ORDER BY DESC(?n)' data.nq.zst

  # A row for each page, straight from the archive
  sparql-lite --per-graph 'SELECT ?name { [] a schema:Recipe; schema:name ?name }' crawl.warc.gz -o recipes.csv

  # The images of a page, one to a line
  sparql-lite --dom --to text 'SELECT DISTINCT ?src { ?a a html:img; html:src ?src }' page.html

  # A page on the web, with its microformats, eRDF and GRDDL results
  sparql-lite 'SELECT ?blog FROM <http://example.org/> { ?person foaf:weblog ?blog }'

  # A query from a file, with a graph as its answer
  sparql-lite -f people.rq data.ttl --to ttl";

/// Answer a SPARQL query over RDF files or web pages, with no database
///
/// All of SPARQL 1.1 Query but SERVICE. The inputs are RDF in any format, or pages, which go through
/// the extractors of html2rdf. The default graph is the union of all inputs, in which a triple counts
/// once; GRAPH sees the graphs of quads, a graph for each page, and the --named files. With no
/// inputs, or with --fetch, a URL after FROM is fetched.
///
/// The prefixes rdf, rdfs, xsd, owl, foaf, dc, dcterms, schema, og, vcard, ical, rev and html need no
/// declaration. Only triples that the query can match are kept, and what exceeds --memory goes to TMPDIR.
#[derive(Parser, Clone, Debug)]
#[command(
    name = "sparql-lite",
    after_help = EXAMPLES,
    override_usage = "sparql-lite [OPTIONS] QUERY [INPUT]...\n       sparql-lite [OPTIONS] -f FILE.rq [INPUT]..."
)]
pub struct Flags {
    /// The query, unless -f gives it
    #[arg(value_name = "QUERY", required_unless_present = "file")]
    pub query: Option<OsString>,

    /// Files, folders or URLs of RDF, HTML, XML, PYX, WARC or ARC, plain or compressed; - or none for standard input
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,

    /// Read the query from FILE
    #[arg(short, long, value_name = "FILE")]
    pub file: Option<PathBuf>,

    /// Add FILE as a named graph, whose name is its file: URL; may be repeated
    #[arg(long, value_name = "FILE")]
    pub named: Vec<PathBuf>,

    /// Answer for each page or run of quads in turn, with the graph as a first column
    #[arg(long)]
    pub per_graph: bool,

    /// What to write [default: by the extension of -o; or table on a terminal and tsv in a pipe; nt for graphs]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub to: Option<ResultFormat>,

    /// Leave CSV cells that a spreadsheet could take for formulas as they are
    #[arg(long)]
    pub raw_csv: bool,

    /// The memory to use, workers included
    #[arg(long, value_name = "SIZE", default_value = "256M", value_parser = parse_size)]
    pub memory: usize,

    /// Show the plan and read no input
    #[arg(long)]
    pub explain: bool,

    /// What the inputs hold [default: told by their extension and content]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub from: Option<DataFormat>,

    /// Query the element tree of pages, as dom2rdf gives it, and not their structured data
    #[arg(long, conflicts_with = "extractors")]
    pub dom: bool,

    #[command(flatten)]
    pub namespace: NamespaceFlag,

    #[command(flatten)]
    pub syntaxes: SyntaxFlags,

    /// The base of relative IRIs in RDF, the address of a page that has none, or the prefix for paths inside a folder
    #[arg(long, value_name = "URL", value_parser = super::parse_address)]
    pub base: Option<String>,

    /// Read pages in this encoding, whatever they declare; only a byte order mark overrides it
    #[arg(long, value_name = "LABEL", value_parser = super::pages::parse_encoding)]
    pub encoding: Option<&'static encoding_rs::Encoding>,

    #[command(flatten)]
    pub common: CommonFlags,
}

impl Flags {
    /// The inputs that were named. With `-f`, the first argument is one of them.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let first = self.query.iter().filter(|_| self.file.is_some()).map(PathBuf::from);
        first.chain(self.inputs.iter().cloned()).collect()
    }

    /// Does what the flags ask.
    pub fn run(&self, run: &mut Run) -> io::Result<()> {
        let query = self.parse_query()?;
        if self.explain {
            return run.output.write_all(query.explain().as_bytes());
        }
        let mut dataset = self.dataset();
        // Counting the cores takes longer than a small file does.
        let jobs = if query.reads_little(&dataset) { 1 } else { self.common.jobs() };
        let options = Options { jobs, ..self.options(&query, run.output.is_terminal()) };
        if query.graphs().any(|graph| is_url(graph.as_str())) {
            if dataset.are_inputs_implied && !has_standard_input(&mut run.report) {
                dataset.inputs.clear();
            }
            // The graphs of a crawl are named by URLs too, and one that it lacks is no reason to go online.
            if dataset.inputs.is_empty() || self.syntaxes.links.fetch {
                dataset.opener = Arc::new(FilesAndUrls);
            }
        }
        query.answer(&dataset, &options, &mut run.output, &mut run.report)
    }

    fn parse_query(&self) -> io::Result<Query> {
        let (text, base) = match &self.file {
            Some(path) => {
                (read_query(path)?, std::path::absolute(path).ok().and_then(|path| Url::from_file_path(path).ok()))
            }
            None => {
                let text = self.query.as_deref().unwrap_or_default().to_string_lossy().into_owned();
                if Path::new(&text).is_file() {
                    let message =
                        format!("{text} is a file, but the first argument is the query; -f FILE reads one from a file");
                    return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
                }
                (text, env::current_dir().ok().and_then(|path| Url::from_directory_path(path).ok()))
            }
        };
        // Parsing takes out `..` segments, as it does from the addresses of inputs.
        let base = base.and_then(|url| Url::parse(url.as_str()).ok()).map(|url| crate::iri::mend(url.as_str()));
        let prefixes = vec![("html".to_owned(), self.namespace.namespace.to_string())];
        Ok(Query::parse(&text, &ParseOptions { base, prefixes })?)
    }

    /// The data set that the flags describe.
    pub fn dataset(&self) -> Dataset {
        let mut inputs = self.inputs();
        let are_inputs_implied = inputs.is_empty();
        if are_inputs_implied && (self.named.is_empty() || !io::stdin().is_terminal()) {
            inputs.push("-".into());
        }
        let (format, from) = match self.from {
            Some(DataFormat::Rdf(format)) => (Some(format), None),
            Some(DataFormat::Pages(format)) => (None, Some(format)),
            None => (None, None),
        };
        let page_flags = PageFlags { from, base: self.base.clone(), encoding: self.encoding, ..PageFlags::default() };
        let pages = if self.dom {
            PageData::Tree(self.namespace.namespace.clone())
        } else {
            PageData::Embedded(self.syntaxes.selection_for_query())
        };
        let (split, read) = (page_flags.split_options(), page_flags.read_options());
        Dataset { are_inputs_implied, named: self.named.clone(), format, split, read, pages, ..Dataset::new(inputs) }
    }

    /// How the flags ask for `query` to be run; with one worker, unless `-j` is given.
    pub fn options(&self, query: &Query, is_terminal: bool) -> Options {
        let default = match (query.gives_graph(), is_terminal) {
            (true, _) => ResultFormat::Rdf(if self.per_graph { Format::NQuads } else { Format::NTriples }),
            (false, true) => ResultFormat::Table,
            (false, false) => ResultFormat::Tsv,
        };
        let by_extension = || ResultFormat::from_extension(&self.common.output_extension(), query.gives_graph());
        Options {
            format: self.to.or_else(by_extension).unwrap_or(default),
            csv_cells: if self.raw_csv { CsvCells::Raw } else { CsvCells::Guarded },
            per_graph: self.per_graph,
            memory: self.memory,
            jobs: self.common.jobs.map_or(1, usize::from),
            ..Options::default()
        }
    }
}

fn is_url(iri: &str) -> bool {
    Url::parse(iri).is_ok_and(|url| is_web_url(&url))
}

/// Also fetches the graphs that the inputs do not hold.
struct FilesAndUrls;

impl Opener for FilesAndUrls {
    fn open(&self, location: Location<'_>) -> io::Result<Option<Box<dyn Inputs>>> {
        LocalFiles.open(location)
    }

    fn open_missing(&self, graph: &str) -> Option<Box<dyn Inputs>> {
        is_url(graph).then(|| Box::new(Sources::new(&[graph.into()])) as _)
    }
}

/// Jobs often inherit a pipe that nobody writes to, and must not hang on it.
fn has_standard_input(report: &mut Report) -> bool {
    let input = io::stdin();
    match rustix::fs::fstat(&input).map(|status| (FileType::from_raw_mode(status.st_mode), status.st_size)) {
        Ok((FileType::RegularFile, size)) => size > 0,
        Ok((FileType::Fifo | FileType::Socket, _)) => {
            if poll(&mut [PollFd::new(&input, PollFlags::IN)], Some(&PATIENCE)) == Ok(0) {
                let message = "standard input was silent, so FROM was fetched; name - as an input to wait for it";
                report.note(&SILENT_INPUT, Position::Unknown, message);
            }
            rustix::io::ioctl_fionread(&input).is_ok_and(|waiting| waiting > 0)
        }
        _ => false,
    }
}

fn read_query(path: &Path) -> io::Result<String> {
    let fail = |problem: &dyn std::fmt::Display| {
        io::Error::other(format!("cannot read the query in {}: {problem}", path.display()))
    };
    let mut bytes = Vec::new();
    let file: Box<dyn Read> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(fs::File::open(path).map_err(|error| fail(&error))?) };
    // A dump given here by mistake is refused for its size, without being read whole.
    file.take(2 * Query::SIZE_LIMIT as u64).read_to_end(&mut bytes).map_err(|error| fail(&error))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(fail(&"it is not in UTF-8")),
    }
}

/// What `--from` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataFormat {
    /// RDF.
    Rdf(Format),
    /// Pages.
    Pages(InputFormat),
}

impl ValueEnum for DataFormat {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<DataFormat>> = LazyLock::new(|| {
            let rdf =
                Format::value_variants().iter().copied().filter(|&format| format != Format::Dot).map(DataFormat::Rdf);
            rdf.chain(InputFormat::value_variants().iter().copied().map(DataFormat::Pages)).collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Rdf(format) => format.to_possible_value(),
            Self::Pages(format) => format.to_possible_value(),
        }
        .map(|value| value.help(None))
    }
}
