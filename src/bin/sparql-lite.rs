//! Answers a SPARQL query over RDF files or web pages.

use std::process::ExitCode;

use soupline::cli::{self, sparql_lite::Flags};

fn main() -> ExitCode {
    let flags: Flags = cli::parse();
    cli::run(&flags.common, &flags.inputs(), |run| flags.run(run))
}
