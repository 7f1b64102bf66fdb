//! SPARQL 1.1 over streams of RDF and pages, in bounded memory.
//!
//! `spargebra` parses a query, and `spareval` supplies most of its functions. The operators are
//! ours, because each must stream or spill, and because terms stay as the input spells them.
//!
//! Workers test every triple against the query's patterns and pass on the matches. A query with one
//! pattern runs on them as they come. For any other they are kept in tables, on disk if need be.
//!
//! ```
//! use soupline::query::{Dataset, Options, ParseOptions, Query};
//! use soupline::report::Report;
//!
//! let page = tempfile::NamedTempFile::new()?;
//! std::fs::write(&page, "<p class=vcard><b class=fn>Ann</b>")?;
//! let query = Query::parse("SELECT ?name { ?card vcard:fn ?name }", &ParseOptions::default())?;
//! let (dataset, mut answer) = (Dataset::new(vec![page.path().into()]), Vec::new());
//! query.answer(&dataset, &Options::default(), &mut answer, &mut Report::default())?;
//! assert_eq!(answer, b"?name\n\"Ann\"\n");
//! # std::io::Result::Ok(())
//! ```

mod answer;
mod compile;
mod data;
mod engine;
mod explain;
mod expression;
mod flow;
mod plan;
mod results;
mod size;
mod store;
mod syntax;
mod tokens;

use std::io::{self, Write};
use std::thread;

pub(crate) use data::LocalFiles;
pub use data::{Dataset, Inputs, Location, Opener, PageData};
pub use flow::Cancel;
pub use results::{CsvCells, ResultFormat};
use spargebra::algebra::QueryDataset;

use self::plan::{Output, Program};
use crate::report::Report;

/// Room for the parser's recursion on a query at the limits. Only what is used counts as memory.
const PARSER_STACK: usize = 256 << 20;

/// Why a query is not accepted.
#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    /// It is not SPARQL.
    #[error("syntax error in the query at line {line}, column {column}: {problem}\n{excerpt}")]
    Syntax {
        /// Counted from 1.
        line: usize,
        /// In characters, counted from 1.
        column: usize,
        /// What is wrong there.
        problem: String,
        /// The line, and a caret under the place.
        excerpt: String,
    },
    /// It asks for something that is not done here, such as SERVICE or an update.
    #[error("{0}")]
    Unsupported(String),
    /// It is past a limit.
    #[error("the query is too large (query-size-limit): it has {0}")]
    TooLarge(String),
}

impl From<QueryError> for io::Error {
    fn from(error: QueryError) -> Self {
        Self::new(io::ErrorKind::InvalidInput, error)
    }
}

/// What a query need not declare.
#[derive(Clone, Debug, Default)]
pub struct ParseOptions {
    /// The base of relative IRIs.
    pub base: Option<String>,
    /// Prefixes and their IRIs, beyond or in place of the well-known ones.
    pub prefixes: Vec<(String, String)>,
}

/// How to run a query.
#[derive(Clone, Debug)]
pub struct Options {
    /// The format of the answer, which must suit the query's form.
    pub format: ResultFormat,
    /// Whether CSV cells are guarded.
    pub csv_cells: CsvCells,
    /// Answer once for each page or run of quads, with the graph as a first column.
    pub per_graph: bool,
    /// The bytes of memory that it may use. What does not fit goes to the temporary folder.
    pub memory: usize,
    /// The most workers that read the input.
    pub jobs: usize,
    /// Stops it early.
    pub cancel: Cancel,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            format: ResultFormat::Tsv,
            csv_cells: CsvCells::Guarded,
            per_graph: false,
            memory: 256 << 20,
            jobs: 1,
            cancel: Cancel::default(),
        }
    }
}

impl Options {
    /// The longest line of input or computed term. Several copies of one may be in memory at once.
    fn term_limit(&self) -> usize {
        (self.memory / 16).clamp(2 << 20, 1 << 30)
    }
}

/// A query that is ready to run, any number of times and on any thread.
pub struct Query {
    program: Program,
    from: Option<QueryDataset>,
    variables: Vec<String>,
}

impl Query {
    /// The most bytes in a query.
    pub const SIZE_LIMIT: usize = 4 << 20;

    /// Parses and plans a query.
    pub fn parse(text: &str, options: &ParseOptions) -> Result<Self, QueryError> {
        size::check_length(text)?;
        let tokens = tokens::tokens(text);
        size::check_tokens(&tokens)?;
        let parse = || {
            let (query, variables) = syntax::parse(text, &tokens, options)?;
            Ok(Self { program: compile::compile(&query)?, from: query.dataset().cloned(), variables })
        };
        if size::is_shallow(&tokens) {
            return parse();
        }
        thread::scope(|scope| match thread::Builder::new().stack_size(PARSER_STACK).spawn_scoped(scope, parse) {
            Ok(parser) => parser.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            // Where address space is rationed, the stack that there is will do for all but huge queries.
            Err(_) => parse(),
        })
    }

    /// Whether it is a CONSTRUCT or a DESCRIBE, whose format must be one of RDF.
    pub fn gives_graph(&self) -> bool {
        matches!(self.program.output, Output::Triples(_))
    }

    /// Puts these graphs in place of those after `FROM` and `FROM NAMED`, as the SPARQL Protocol may.
    pub(crate) fn set_graphs(&mut self, default: Vec<oxrdf::NamedNode>, named: Vec<oxrdf::NamedNode>) {
        self.from = Some(QueryDataset { default, named: Some(named) });
    }

    /// The IRIs after `FROM` and `FROM NAMED`.
    pub(crate) fn graphs(&self) -> impl Iterator<Item = &oxrdf::NamedNode> {
        self.from.iter().flat_map(|from| from.default.iter().chain(from.named.iter().flatten()))
    }

    /// Whether all that it reads is one small file, for which no thread is worth starting.
    pub(crate) fn reads_little(&self, dataset: &Dataset) -> bool {
        self.from.is_none()
            && dataset.named.is_empty()
            && matches!(&dataset.inputs[..], [path] if data::is_small_file(path))
    }

    /// The plan, for a person.
    pub fn explain(&self) -> String {
        explain::explain(&self.program, &self.variables)
    }

    /// Answers the query from `dataset`. `out` gets a write for each row, so it should be buffered.
    ///
    /// Trouble with the input is reported, and the rest is used. After an error, what was written is not
    /// the whole answer. Its kind is `InvalidInput` for a format or an input that does not suit the
    /// query, `OutOfMemory` past the budget, and `TimedOut` once cancelled.
    pub fn answer(
        &self,
        dataset: &Dataset,
        options: &Options,
        out: &mut dyn Write,
        report: &mut Report,
    ) -> io::Result<()> {
        answer::answer(self, dataset, options, out, report)
    }
}
