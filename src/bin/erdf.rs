//! Extracts Embedded RDF.

use std::process::ExitCode;

use soupline::cli::{self, erdf::Flags};

fn main() -> ExitCode {
    let flags: Flags = cli::parse();
    cli::run(&flags.common, &flags.pages.inputs, |run| {
        flags.extract(flags.pages.pages(), &mut run.output, &mut run.report)
    })
}
