//! Writes the element tree of web pages as RDF.

use std::process::ExitCode;

use soupline::cli::{self, dom2rdf::Flags};

fn main() -> ExitCode {
    let flags: Flags = cli::parse();
    cli::run(&flags.common, &flags.pages.inputs, |run| {
        flags.extract(flags.pages.pages(), &mut run.output, &mut run.report)
    })
}
