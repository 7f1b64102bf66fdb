//! Merging and smushing RDF graphs.
//!
//! Every input becomes canonical lines, so equal statements are equal bytes and the rest is sorting.
//!
//! ```
//! use soupline::input::Sources;
//! use soupline::merge::{Options, merge};
//! use soupline::report::Report;
//!
//! let file = tempfile::NamedTempFile::with_suffix(".ttl")?;
//! std::fs::write(&file, "<urn:s> <urn:p> 'b', 'a', '\\u0061' .")?;
//! let mut lines = Vec::new();
//! merge(Sources::new(&[file.path().into()]), &Options::default(), &mut lines, &mut Report::default())?;
//! assert_eq!(lines, b"<urn:s> <urn:p> \"a\" .\n<urn:s> <urn:p> \"b\" .\n");
//! # std::io::Result::Ok(())
//! ```

mod identity;
mod parcels;
mod presorted;
mod printer;
mod rename;
mod smush;
mod workers;

use std::io::{self, Write};
use std::sync::Mutex;

pub use smush::Smush;

use self::presorted::Disorder;
use self::printer::{Layout, Printer};
use crate::input::Sources;
use crate::rdf::{self, Format, ReadOptions};
use crate::report::{Class, Kind, Origin, Position, Report};

static NOT_SORTED: Kind = Kind::new(Class::Fault, "not-sorted");

/// What is done to the statements between reading and writing.
#[derive(Clone, Debug, Default)]
pub enum Mode {
    /// Sort them and drop duplicates.
    #[default]
    Sort,
    /// The same, after joining the resources that are one thing.
    Smush(Smush),
    /// Merge inputs that are each in order already. One that is not is an error.
    Presorted,
    /// Pass them on as they come.
    Stream,
}

/// How to merge.
#[derive(Clone)]
pub struct Options {
    /// How the inputs are read.
    pub read: ReadOptions,
    /// Whether a blank node label means the same node in all inputs.
    pub keep_labels: bool,
    /// What is done to the statements.
    pub mode: Mode,
    /// The output's format; `None` writes nothing.
    pub format: Option<Format>,
    /// The budget in bytes, for all workers together.
    pub memory: usize,
    /// The most workers to use.
    pub jobs: usize,
}

/// Sorts to N-Quads with one worker, in 256 MiB.
impl Default for Options {
    fn default() -> Self {
        let (memory, format) = (256 << 20, Some(Format::NQuads));
        Self { read: ReadOptions::for_memory(memory), keep_labels: false, mode: Mode::Sort, format, memory, jobs: 1 }
    }
}

/// What a worker holds besides its share of the sorter: a few blocks, their lines and their notes.
const WORKER_MEMORY: usize = 3 << 20;
/// So many workers fit in the margin above the budget.
const FREE_WORKERS: usize = 4;

/// Writes the merge of `sources` to `out`.
///
/// Trouble with input goes to the report. Errors are those of `out` and of temporary files,
/// and input that is out of order in [`Mode::Presorted`].
pub fn merge(sources: Sources, options: &Options, out: &mut (dyn Write + Send), report: &mut Report) -> io::Result<()> {
    let jobs = options.jobs.clamp(1, FREE_WORKERS + options.memory / (4 * WORKER_MEMORY));
    let memory = options.memory - jobs.saturating_sub(FREE_WORKERS) * WORKER_MEMORY;
    let inputs = &mut rdf::readers(sources, options.keep_labels, &options.read);
    let layout = Layout::new(options.format, matches!(options.mode, Mode::Sort | Mode::Smush(_)));
    let printer = Mutex::new(Printer::new(options.format, layout, matches!(options.mode, Mode::Stream), out));
    match &options.mode {
        Mode::Sort => {
            let sorted = workers::sort(inputs, layout, memory, jobs, report)?;
            match (jobs > 1).then(|| sorted.split()).flatten() {
                Some(ranges) => parcels::print_ranges(&printer, jobs, &ranges)?,
                None => parcels::print_all(&printer, jobs, &mut sorted.merge()?)?,
            }
        }
        Mode::Smush(smush) => {
            let mut sorted = smush.run(inputs, layout, memory, jobs, report)?;
            parcels::print_all(&printer, jobs, &mut sorted)?;
        }
        Mode::Presorted => match presorted::merge(inputs, layout, memory, jobs, &printer, report) {
            // To a check, disorder is a finding and no failure.
            Err(error) if options.format.is_none() && error.get_ref().is_some_and(|error| error.is::<Disorder>()) => {
                report.origin = Origin::default();
                report.note(&NOT_SORTED, Position::Unknown, error);
            }
            outcome => outcome?,
        },
        Mode::Stream => workers::stream(inputs, options.format.map(|_| layout), jobs, &printer, report)?,
    }
    printer::finish(printer, report)
}
