//! Finds and mends mistakes in a page's RDFa, OpenGraph, Microdata and JSON-LD.

use std::process::ExitCode;

use soupline::cli::{self, soupfix::Flags};

fn main() -> ExitCode {
    let flags: Flags = cli::parse();
    cli::run(&flags.common, &flags.pages.inputs, |run| flags.run(flags.pages.pages(), &mut run.output, &mut run.report))
}
