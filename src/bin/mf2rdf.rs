//! Extracts microformats 1 and 2 as RDF or JSON.

use std::process::ExitCode;

use soupline::cli::{self, mf2rdf::Flags};

fn main() -> ExitCode {
    let flags: Flags = cli::parse();
    cli::run(&flags.common, &flags.pages.inputs, |run| {
        flags.extract(flags.pages.pages(), &mut run.output, &mut run.report)
    })
}
