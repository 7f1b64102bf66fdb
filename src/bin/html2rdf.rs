//! Extracts all structured data from web pages as RDF or JSON Lines.

use std::process::ExitCode;

use soupline::cli::{self, html2rdf::Flags};

fn main() -> ExitCode {
    let flags: Flags = cli::parse();
    cli::run(&flags.common, &flags.pages.inputs, |run| {
        flags.extract(flags.pages.pages(), &mut run.output, &mut run.report)
    })
}
