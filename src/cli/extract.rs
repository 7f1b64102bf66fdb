//! The flags and the runner that all extracting tools share.

use std::io::{self, Write};
use std::sync::LazyLock;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};

use super::{CommonFlags, PageFlags};
use crate::extract::{Destination, Extraction, Extractor, TypeFilter};
use crate::input::{Pages, Parse, ReadOptions};
use crate::rdf::{Format, Writer};
use crate::report::Report;
use crate::tree::Window;

/// What an extracting tool can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// Triples.
    Rdf(Format),
    /// JSON Lines, an item to a line.
    Items,
}

impl Target {
    /// The target that `--to` names, or else the extension of `-o`, or else N-Triples.
    pub fn choose(to: Option<Self>, common: &CommonFlags) -> Self {
        to.unwrap_or_else(|| match &*common.output_extension() {
            "jsonl" | "ndjson" => Self::Items,
            extension => Self::Rdf(Format::from_extension(extension).unwrap_or_default()),
        })
    }
}

impl ValueEnum for Target {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Target>> = LazyLock::new(|| {
            Format::value_variants().iter().map(|&it| Target::Rdf(it)).chain([Target::Items]).collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Rdf(format) => format.to_possible_value(),
            Self::Items => Some(PossibleValue::new("jsonl").help("JSON Lines: a nested item to a line")),
        }
    }
}

/// The flags of a tool that has no targets of its own.
#[derive(Args, Clone, Debug, Default)]
pub struct ExtractFlags {
    /// What to write; in nq and trig the graph is the page's address [default: by the extension of -o, or nt]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub to: Option<Target>,

    #[command(flatten)]
    pub types: TypeFlags,
}

impl ExtractFlags {
    /// The job that these flags ask for.
    pub fn job(&self, pages: &PageFlags, common: &CommonFlags) -> Job {
        Job::new(Target::choose(self.to, common), &self.types, pages, common)
    }
}

/// The `--type` flag.
#[derive(Args, Clone, Debug, Default)]
pub struct TypeFlags {
    /// Keep only the items of this type, at any depth, with all that they reach:
    /// a local name (Product), a prefixed name (vcard:VCard) or an IRI; may be repeated
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
    pub types: Vec<String>,
}

/// Makes one worker's extractors.
pub type MakeExtractors<'a> = dyn Fn() -> Vec<Box<dyn Extractor>> + Sync + 'a;

/// How to run extractors over pages.
pub struct Job {
    target: Target,
    types: TypeFilter,
    options: ReadOptions,
    workers: usize,
}

impl Job {
    /// A job that writes `target`.
    pub fn new(target: Target, types: &TypeFlags, pages: &PageFlags, common: &CommonFlags) -> Self {
        Self { target, types: TypeFilter::new(&types.types), options: pages.read_options(), workers: common.jobs() }
    }

    /// Writes what the extractors find in `pages`.
    pub fn run(
        &self,
        pages: Pages,
        extractors: &MakeExtractors<'_>,
        out: &mut (dyn Write + Send),
        report: &mut Report,
    ) -> io::Result<()> {
        let extraction = |shows_address| {
            Extraction::new(extractors()).with_types(self.types.clone()).with_address_shown(shows_address)
        };
        let Target::Rdf(format) = self.target else {
            return pages.run(self.workers, out, report, &|mut lane| {
                let mut extraction = extraction(true);
                Box::new(Parse::new(self.options, move |window: &Window<'_>, report: &mut Report| {
                    extraction.run(window, Destination::Items(&mut lane), report)
                }))
            });
        };
        out.write_all(format.header().as_bytes())?;
        pages.run(self.workers, out, report, &|lane| {
            let (mut extraction, mut writer) = (extraction(format.has_graphs()), Writer::body(format, lane));
            Box::new(Parse::new(self.options, move |window: &Window<'_>, report: &mut Report| {
                extraction.run(window, Destination::Triples(&mut writer), report).map(|()| writer.report_drops(report))
            }))
        })?;
        out.write_all(format.footer().as_bytes())
    }
}
