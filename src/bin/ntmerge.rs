//! Merges RDF into one sorted graph without duplicates.

use std::process::ExitCode;

use soupline::cli::{self, ntmerge::Flags};

fn main() -> ExitCode {
    let flags: Flags = cli::parse();
    cli::run(&flags.common, &flags.inputs, |run| flags.merge(&mut run.output, &mut run.report))
}
